//! How much weight passes along each call, such that what enters a function also leaves it or
//! stays as its self cost.

use super::re_entries::Router;
use crate::model::{EdgeId, Fit, MetricId, NodeId, Table, Topology, apportion, saturating_sum};

/// All figures are widths: a negative self cost takes as much room as a positive one.
pub(super) struct Flows {
    /// What starts in each function, at the root of a stack.
    pub(super) entries: Table<NodeId, i64>,
    /// What passes along each call into a function that is not yet on the stack.
    pub(super) first: Table<EdgeId, i64>,
    /// What passes along a call of a cycle on its way back to where it is spent.
    pub(super) again: Table<EdgeId, i64>,
}

impl Flows {
    pub(super) fn of(graph: &Topology<'_>, metric: MetricId) -> Self {
        let mut own = Table::filled(0, graph.node_count());
        graph.given[metric].own.iter().for_each(|&(node, _, cost)| own[node] += cost.abs());
        let fit = graph.fit(metric);
        let mut flows = Self {
            entries: Table::filled(0, own.len()),
            first: Table::filled(0, graph.edges.len()),
            again: Table::filled(0, graph.edges.len()),
        };
        let mut router = None;
        for group in graph.groups() {
            let leaving = group.iter().flat_map(|&id| graph.leaving(id));
            let width = group.iter().map(|&id| own[id]).sum::<i64>()
                + leaving.map(|edge| flows.first[edge]).sum::<i64>();
            flows.enter(graph, group, width, &fit);
            if group.len() > 1 {
                for edge in group.iter().flat_map(|&id| graph.circling(id)) {
                    flows.first[edge] = fit.calls[edge].min(width);
                }
                router.get_or_insert_with(|| Router::new(graph)).balance(group, &own, &mut flows);
            }
        }
        flows
    }

    /// Divides the width of a group among the ways into it: by cost, or failing that by count.
    fn enter(&mut self, graph: &Topology<'_>, group: &[NodeId], width: i64, costs: &Fit) {
        if width == 0 {
            return;
        }
        let edges: Vec<EdgeId> = group.iter().flat_map(|&id| graph.entering(id)).collect();
        let shares = |fit: &Fit, least: i64| -> Vec<i64> {
            let calls = edges.iter().map(|&edge| fit.calls[edge].max(least));
            calls.chain(group.iter().map(|&id| fit.entries[id])).collect()
        };
        let shares = match shares(costs, 0) {
            shares if saturating_sum(shares.iter().copied()) > 0 => shares,
            _ => shares(graph.counts(), 1),
        };
        let mut parts = apportion(width, &shares).into_iter();
        edges.iter().zip(&mut parts).for_each(|(&edge, part)| self.first[edge] = part);
        group.iter().zip(parts).for_each(|(&id, part)| self.entries[id] = part);
    }
}
