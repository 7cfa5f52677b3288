//! Who calls a function, and what it calls.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::{amount_cells, count_cell};
use crate::analysis::report::{Column, Grid, json, position};
use crate::base::error::{Error, Result};
use crate::model::{FunctionId, Profile, StackId, Symbol};
use crate::transform::Pattern;

#[derive(Serialize)]
pub(super) struct Neighbourhood<'a> {
    #[serde(skip)]
    pub(super) function: FunctionId,
    #[serde(flatten, serialize_with = "json::symbol")]
    symbol: Symbol<'a>,
    callers: Vec<Neighbour<'a>>,
    callees: Vec<Neighbour<'a>>,
}

#[derive(Serialize)]
struct Neighbour<'a> {
    #[serde(flatten, serialize_with = "json::symbol")]
    symbol: Symbol<'a>,
    #[serde(flatten)]
    edge: Edge,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Edge {
    /// The default metric's weight in stacks that hold this call, each counted once.
    #[serde(skip_serializing_if = "Option::is_none")]
    weight: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    calls: Option<i64>,
}

pub(super) fn of<'a>(
    profile: &'a Profile,
    pattern: &Pattern,
    functions: &[FunctionId],
    limit: usize,
) -> Result<Vec<Neighbourhood<'a>>> {
    if functions.is_empty() {
        return Err(Error::unsupported(format!("no function matches `{pattern}`")));
    }
    if profile.samples.len() == 0 && profile.graph.calls.is_empty() {
        return Err(Error::unsupported(
            "this input is a flat table, which does not say who calls whom",
        ));
    }
    let mut neighbours: BTreeMap<FunctionId, [Vec<Neighbour<'_>>; 2]> = BTreeMap::new();
    for ((caller, callee), edge) in edges(profile) {
        neighbours.entry(callee).or_default()[0]
            .push(Neighbour { symbol: profile.symbol(caller), edge });
        neighbours.entry(caller).or_default()[1]
            .push(Neighbour { symbol: profile.symbol(callee), edge });
    }
    let neighbourhood = |&function: &FunctionId| {
        let [callers, callees] =
            neighbours.remove(&function).unwrap_or_default().map(|mut list| {
                list.sort_by_key(|neighbour| {
                    Reverse((neighbour.edge.weight, neighbour.edge.calls))
                });
                list.truncate(limit);
                list
            });
        Neighbourhood { function, symbol: profile.symbol(function), callers, callees }
    };
    Ok(functions.iter().map(neighbourhood).collect())
}

fn edges(profile: &Profile) -> BTreeMap<(FunctionId, FunctionId), Edge> {
    let add = |sum: &mut Option<i64>, more: i64| *sum = Some(sum.unwrap_or(0).saturating_add(more));
    let weights = profile.stacks.roll_up(profile.stack_weights(profile.default_metric));
    let calls = profile.calls_metric().map(|metric| profile.stack_weights(metric));
    let mut edges: BTreeMap<_, Edge> = BTreeMap::new();
    // A subtree's ids are a range, so a repeat of a call below itself is one before the range's end.
    let mut last_below = profile.stacks.derive(StackId::ROOT, |stack, _| stack);
    for (stack, node) in profile.stacks.iter().rev() {
        last_below[stack] = last_below[stack].max(stack);
        last_below[node.parent] = last_below[node.parent].max(last_below[stack]);
    }
    let mut counted_until = BTreeMap::new();
    for (stack, node) in profile.stacks.iter().filter(|(_, node)| node.parent != StackId::ROOT) {
        let pair = (profile.leaf_function(node.parent), profile.leaf_function(stack));
        let (edge, until) =
            (edges.entry(pair).or_default(), counted_until.entry(pair).or_insert(StackId::ROOT));
        // Call counts stay with their function.
        if stack > *until && !profile.default_metric().counts_calls() {
            add(&mut edge.weight, weights[stack]);
            *until = last_below[stack];
        }
        if let Some(count @ 1..) = calls.as_ref().map(|calls| calls[stack]) {
            add(&mut edge.calls, count);
        }
    }
    for (&(call, metric), &cost) in &profile.graph.calls {
        let edge = edges.entry((profile.frames[call.site].function, call.callee)).or_default();
        if profile.metrics[metric].counts_calls() {
            add(&mut edge.calls, cost);
        } else if metric == profile.default_metric {
            add(&mut edge.weight, cost);
        }
    }
    edges
}

impl Neighbourhood<'_> {
    pub(super) fn grids(&self, profile: &Profile) -> [Grid; 2] {
        let row = |Neighbour { symbol, edge }: &Neighbour<'_>| {
            let mut cells = amount_cells(profile, edge.weight).to_vec();
            cells.extend([count_cell(edge.calls), symbol.name.to_owned(), position(symbol)]);
            cells
        };
        let mut columns = ["Cost", "%", "Calls"].map(Column::Number).to_vec();
        columns.extend(["Function", "Position"].map(Column::Text));
        [("Callers", &self.callers), ("Callees", &self.callees)].map(|(title, list)| Grid {
            title: format!("{title} of {}", crate::model::labels::label(&self.symbol)),
            columns: columns.clone(),
            rows: list.iter().map(row).collect(),
        })
    }
}
