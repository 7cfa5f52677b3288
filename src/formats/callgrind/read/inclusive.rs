//! Inclusive costs, which the format leaves to be worked out from the calls.

use std::collections::{BTreeMap, BTreeSet};

use super::Creator;
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::model::{EdgeId, FunctionId, MetricId, ProfileBuilder, Table, Topology, saturating_sum};

/// Valgrind's calls include a few events that it books to no line. More than one part in this many
/// is a contradiction.
const SLACK: i64 = 100;

/// `entries` has the costs of the calls from the functions that our writer adds.
pub(super) fn add_inclusive_costs(
    profile: &mut ProfileBuilder,
    metrics: &BTreeSet<MetricId>,
    entries: &BTreeMap<(MetricId, FunctionId), i64>,
    creator: Creator,
) -> Result<()> {
    let graph = Topology::of(profile.so_far())?;
    let mut calls_overlap =
        !creator.is_thorough() && graph.groups.iter().any(|group| group.len() > 1);
    // A damaged file has lost some self costs, so its calls are bound to seem too large.
    let is_whole = graph.profile.warnings().is_empty();
    let mut is_contradictory = false;
    let mut columns = Vec::new();
    for &metric in metrics {
        if creator == Creator::Profconv {
            columns.push((metric, as_written(&graph, metric, entries)));
            continue;
        }
        let (mut costs, overlap) = within_bounds(&graph, metric);
        let is_default = metric == graph.profile.default_metric;
        calls_overlap |= is_default && is_whole && overlap;
        // Where some costs are negative, a part can well be larger than the total.
        let most = graph.profile.metrics[metric].magnitude;
        for group in &graph.groups {
            for &id in group {
                // Outside cycles nothing is counted twice, so an excess is what the file says.
                let is_given =
                    is_whole && group.len() == 1 && costs[id].saturating_sub(most) > most / SLACK;
                is_contradictory |= is_default && is_given;
                if !is_given {
                    costs[id] = most.min(costs[id]);
                }
            }
        }
        columns.push((metric, costs));
    }
    if is_contradictory {
        profile.warn(Warning::note(
            "some calls cost more than the whole profile; they are shown as the file gives them",
        ));
    }
    if calls_overlap {
        profile.warn(Warning::estimated(
            "the calls among mutually recursive functions overlap, so the inclusive costs of \
             those functions are upper bounds",
        ));
    }
    for (metric, costs) in columns {
        costs.iter().try_for_each(|(id, &cost)| profile.add_inclusive_cost(id, metric, cost))?;
    }
    Ok(())
}

/// In our own files the calls into a function add up exactly, if there are any.
fn as_written(
    graph: &Topology<'_>,
    metric: MetricId,
    entries: &BTreeMap<(MetricId, FunctionId), i64>,
) -> Table<FunctionId, i64> {
    let calls = graph.call_costs(metric);
    let sum = |edges: &[EdgeId]| saturating_sum(edges.iter().filter_map(|&edge| calls[edge]));
    let inclusive = |(id, &own): (FunctionId, &i64)| match entries.get(&(metric, id)) {
        None if graph.incoming[id].is_empty() => own.saturating_add(sum(&graph.outgoing[id])),
        entry => sum(&graph.incoming[id]).saturating_add(entry.copied().unwrap_or(0)),
    };
    graph.own_costs(metric).iter().map(inclusive).collect()
}

/// The calls into a function, but no less than it spends, and no more than its whole cycle does.
/// Also whether some were more than that, which shows that re-entries were counted.
fn within_bounds(graph: &Topology<'_>, metric: MetricId) -> (Table<FunctionId, i64>, bool) {
    let mut overlap = false;
    let calls = graph.call_costs(metric);
    let mut costs = graph.own_costs(metric);
    for group in &graph.groups {
        for &id in group {
            let leaving = graph.leaving(id).filter_map(|edge| calls[edge]);
            costs[id] = costs[id].saturating_add(saturating_sum(leaving));
        }
        let whole = saturating_sum(group.iter().map(|&id| costs[id]));
        let has_way_in = group.iter().any(|&id| graph.entering(id).next().is_some());
        for &id in group {
            let called = saturating_sum(graph.incoming[id].iter().filter_map(|&edge| calls[edge]));
            overlap |= group.len() > 1 && called.saturating_sub(whole) > whole / SLACK;
            costs[id] = match group.len() {
                1 if called == 0 => costs[id],
                1 => called.max(costs[id]),
                // Only re-entered, in a cycle that nothing calls: the run began here.
                _ if called == 0 && !has_way_in => whole,
                _ => called.min(whole).max(costs[id]),
            };
        }
    }
    (costs, overlap)
}
