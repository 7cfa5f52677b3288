//! How much weight passes along each call, such that what enters a function also leaves it or
//! stays as its self cost.

use std::cmp::Reverse;
use std::collections::VecDeque;

use crate::model::{EdgeId, Fit, MetricId, NodeId, Table, Topology, apportion, saturating_sum};

/// The steps that the search for re-entries may take, for each call in a cycle.
const SEARCH_STEPS: usize = 256;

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
        let mut router = Router::new(graph);
        for group in graph.groups() {
            let leaving = group.iter().flat_map(|&id| graph.leaving(id));
            let width = group.iter().map(|&id| own[id]).sum::<i64>()
                + leaving.map(|edge| flows.first[edge]).sum::<i64>();
            flows.enter(graph, group, width, &fit);
            if group.len() > 1 {
                for edge in group.iter().flat_map(|&id| graph.circling(id)) {
                    flows.first[edge] = fit.calls[edge].min(width);
                }
                router.balance(group, &own, &mut flows);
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

/// Finds the re-entries of a cycle. First entries alone leave some members with more weight than
/// they spend, and others with less; the difference went round the cycle.
struct Router<'a> {
    graph: &'a Topology<'a>,
    /// What enters each function, less what it spends.
    surplus: Table<NodeId, i128>,
    /// The start of the last search that reached each function, and the call by which it did.
    reached: Table<NodeId, Option<(NodeId, EdgeId)>>,
    steps_left: usize,
}

impl<'a> Router<'a> {
    fn new(graph: &'a Topology<'a>) -> Self {
        let functions = graph.node_count();
        let surplus = Table::filled(0, functions);
        let reached = Table::filled(None, functions);
        Self { graph, surplus, reached, steps_left: 0 }
    }

    /// Adds the re-entries that let each member of a cycle spend just what enters it.
    fn balance(&mut self, cycle: &[NodeId], own: &Table<NodeId, i64>, flows: &mut Flows) {
        let graph = self.graph;
        let sum =
            |edges: &[EdgeId]| edges.iter().map(|&id| i128::from(flows.first[id])).sum::<i128>();
        for &id in cycle {
            self.surplus[id] = i128::from(flows.entries[id] - own[id]) + sum(&graph.incoming[id])
                - sum(&graph.outgoing[id]);
        }
        self.steps_left =
            SEARCH_STEPS * cycle.iter().map(|&id| graph.outgoing[id].len()).sum::<usize>();
        let mut sources = cycle.to_vec();
        sources.sort_by_key(|&id| Reverse(self.surplus[id]));
        for source in sources {
            self.send_surplus(source, flows);
        }
    }

    /// Sends a function's surplus to the nearest members that lack weight.
    fn send_surplus(&mut self, source: NodeId, flows: &mut Flows) {
        let graph = self.graph;
        let mut queue = VecDeque::from([source]);
        while let Some(caller) = queue.pop_front() {
            for &edge in &graph.outgoing[caller] {
                if self.surplus[source] <= 0 || self.steps_left == 0 {
                    return;
                }
                self.steps_left -= 1;
                let callee = graph.edges[edge].callee;
                let is_seen = self.reached[callee].is_some_and(|(start, _)| start == source);
                if graph.is_in_cycle(edge) && callee != source && !is_seen {
                    self.reached[callee] = Some((source, edge));
                    queue.push_back(callee);
                    self.transfer(source, callee, flows);
                }
            }
        }
    }

    /// Moves what the target lacks along the calls by which the search reached it.
    fn transfer(&mut self, source: NodeId, target: NodeId, flows: &mut Flows) {
        let amount = self.surplus[source].min(-self.surplus[target]);
        if amount <= 0 {
            return;
        }
        self.surplus[source] -= amount;
        self.surplus[target] += amount;
        let amount = i64::try_from(amount).unwrap_or(i64::MAX);
        let mut at = target;
        while let Some((_, edge)) = self.reached[at].filter(|_| at != source) {
            flows.again[edge] = flows.again[edge].saturating_add(amount);
            self.steps_left = self.steps_left.saturating_sub(1);
            at = self.graph.edges[edge].caller;
        }
    }
}
