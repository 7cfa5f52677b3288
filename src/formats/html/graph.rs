//! The figures of an input without stacks: as it gave them, and as `top` and `list` show them.
//!
//! No selection on the page cuts a call graph, so its calls are fitted once, here.

use super::schema::{Graph, Integer};
use crate::analysis::CallEdges;
use crate::analysis::function_calls::by_caller_and_callee;
use crate::base::error::Result;
use crate::model::{Entry, Id, Profile, Topology};

pub(super) fn of(profile: &Profile) -> Result<Graph> {
    let given = &profile.graph;
    let mut graph = Graph::default();
    for (frame, metric, cost) in given.own.iter() {
        graph.own.push((frame.index(), metric.index(), Integer(cost)));
    }
    for (function, metric, cost) in given.inclusive.iter() {
        graph.inclusive.push((function.index(), metric.index(), Integer(cost)));
    }
    for (call, metric, cost) in given.calls.iter() {
        let is_re_entry = call.entry == Entry::Again;
        let site = call.site.index();
        graph.calls.push((site, call.callee.index(), metric.index(), Integer(cost), is_re_entry));
    }
    if !given.calls.is_empty() {
        add_fitted_calls(profile, &mut graph)?;
    }
    Ok(graph)
}

fn add_fitted_calls(profile: &Profile, graph: &mut Graph) -> Result<()> {
    let mut edges = CallEdges::of(profile)?;
    for metric in profile.metrics.ids() {
        // The page adds the samples that are selected.
        let mut costs = edges.sampled_costs(metric, |_| false);
        edges.add_graph_costs(metric, &mut costs);
        for ((caller, callee), sum) in by_caller_and_callee(profile, &edges, metric, &costs) {
            if sum.cost.is_some_and(|cost| cost != 0) || sum.is_recursive {
                let cost = sum.cost.map(Integer);
                let metric = metric.index();
                graph.edges.push((caller.index(), callee.index(), metric, cost, sum.is_recursive));
            }
        }
    }
    let topology = Topology::of(profile)?;
    let circling = topology.edges.iter().filter(|&(id, _)| topology.is_in_cycle(id));
    graph.recursive_sites = circling.map(|(_, edge)| edge.site.index()).collect();
    Ok(())
}
