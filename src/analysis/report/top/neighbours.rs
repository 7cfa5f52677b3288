//! Who calls a function, and what it calls.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{amount_cells, count_cell};
use crate::analysis::CallEdges;
use crate::analysis::function_calls::by_caller_and_callee;
use crate::analysis::report::{Column, Grid, json, position};
use crate::base::error::{Error, Result};
use crate::model::{FunctionId, Profile, Symbol};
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
    /// The default metric's weight with which the call entered a function that was not running yet,
    /// so that a function's callers add up to its inclusive cost at most.
    #[serde(skip_serializing_if = "Option::is_none")]
    weight: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    calls: Option<i64>,
    /// The call is, at least at times, of a function that is running already.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    recursive: bool,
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
    for ((caller, callee), edge) in edges(profile)? {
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

fn edges(profile: &Profile) -> Result<BTreeMap<(FunctionId, FunctionId), Edge>> {
    let mut calls = CallEdges::of(profile)?;
    let mut edges: BTreeMap<_, Edge> = BTreeMap::new();
    for metric in
        BTreeSet::from_iter(profile.calls_metric().into_iter().chain([profile.default_metric]))
    {
        let costs = calls.costs(metric);
        for (ends, sum) in by_caller_and_callee(profile, &calls, metric, &costs) {
            let edge = edges.entry(ends).or_default();
            edge.recursive |= sum.is_recursive;
            if profile.metrics[metric].counts_calls() {
                edge.calls = sum.cost;
            } else {
                edge.weight = sum.cost;
            }
        }
    }
    Ok(edges)
}

impl Neighbourhood<'_> {
    pub(super) fn grids(&self, profile: &Profile) -> [Grid; 2] {
        let row = |Neighbour { symbol, edge }: &Neighbour<'_>| {
            let mut cells = amount_cells(profile, edge.weight).to_vec();
            if edge.recursive && edge.weight.unwrap_or(0) == 0 {
                cells = vec!["recursive".to_owned(), String::new()];
            }
            cells.extend([count_cell(edge.calls), symbol.name.to_owned(), position(symbol)]);
            cells
        };
        let mut columns = ["Cost", "%", "Calls"].map(Column::Number).to_vec();
        columns.extend([Column::Function("Function"), Column::Path("Position")]);
        [("Callers", &self.callers), ("Callees", &self.callees)].map(|(title, list)| Grid {
            title: format!(
                "{title} of {}",
                crate::base::redact::name(&crate::model::labels::label(&self.symbol))
            ),
            columns: columns.clone(),
            rows: list.iter().map(row).collect(),
        })
    }
}
