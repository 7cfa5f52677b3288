//! Inclusive costs, which the format leaves to be worked out from the calls.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::creator::Creator;
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::model::{EdgeId, FunctionId, MetricId, ProfileBuilder, Table, Topology, saturating_sum};

/// Valgrind's calls include a few events that it books to no line. More than one part in this many
/// is a contradiction.
const SLACK: i64 = 100;

/// The costs of the calls from the functions that our writer adds.
pub(super) type RootCalls = HashMap<(MetricId, FunctionId), i64>;

pub(super) fn add_inclusive_costs(
    profile: &mut ProfileBuilder,
    metrics: &BTreeSet<MetricId>,
    root_calls: &RootCalls,
    creator: Creator,
) -> Result<()> {
    let graph = Topology::of(profile.so_far())?;
    let mut findings = Findings::default();
    let mut columns = Vec::new();
    for &metric in metrics {
        let costs = match creator {
            Creator::Profconv => as_written(&graph, metric, root_calls),
            _ => within_total(&graph, metric, &mut findings),
        };
        columns.push((metric, costs));
    }
    let has_cycles = graph.groups().any(|group| group.len() > 1);
    if findings.exceeds_total {
        profile.warn(Warning::note(
            "some calls cost more than the whole profile; they are shown as the file gives them",
        ));
    }
    if findings.calls_overlap || has_cycles && !creator.marks_re_entries() {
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

/// What the calls of an undamaged file show, in its default metric.
#[derive(Default)]
struct Findings {
    /// Calls within a cycle cost more than the cycle, so re-entries are among them.
    calls_overlap: bool,
    exceeds_total: bool,
}

/// In our own files the first entries of a function add up exactly, if there are any.
fn as_written(
    graph: &Topology<'_>,
    metric: MetricId,
    root_calls: &RootCalls,
) -> Table<FunctionId, i64> {
    let calls = graph.entry_costs(metric);
    let sum = |edges: &[EdgeId]| saturating_sum(edges.iter().filter_map(|&edge| calls[edge]));
    let inclusive = |(id, &own): (FunctionId, &i64)| match root_calls.get(&(metric, id)) {
        None if graph.incoming[id].is_empty() => own.saturating_add(sum(&graph.outgoing[id])),
        from_root => sum(&graph.incoming[id]).saturating_add(from_root.copied().unwrap_or(0)),
    };
    graph.own_costs(metric).iter().map(inclusive).collect()
}

/// The costs of [`within_cycles`], cut to the total unless the file plainly says more.
fn within_total(
    graph: &Topology<'_>,
    metric: MetricId,
    findings: &mut Findings,
) -> Table<FunctionId, i64> {
    // A damaged file has lost some self costs, so its calls are bound to seem too large.
    let is_whole = graph.profile.warnings().is_empty();
    let is_default = metric == graph.profile.default_metric;
    let (mut costs, overlap) = within_cycles(graph, metric);
    findings.calls_overlap |= is_default && is_whole && overlap;
    // Where some costs are negative, a part can well be larger than the total.
    let most = graph.profile.metrics[metric].magnitude;
    for group in graph.groups() {
        for &id in group {
            // Outside cycles nothing is counted twice, so an excess is what the file says.
            if is_whole && group.len() == 1 && costs[id].saturating_sub(most) > most / SLACK {
                findings.exceeds_total |= is_default;
            } else {
                costs[id] = most.min(costs[id]);
            }
        }
    }
    costs
}

/// The calls into each function, but no less than it spends, and no more than its whole cycle does.
/// Also returns whether some were more than that.
fn within_cycles(graph: &Topology<'_>, metric: MetricId) -> (Table<FunctionId, i64>, bool) {
    let mut overlap = false;
    let calls = graph.entry_costs(metric);
    let mut costs = graph.own_costs(metric);
    for group in graph.groups() {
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
