//! Finding the re-entries of a cycle.
//!
//! First entries alone leave some members with more weight than they spend, and others with less.
//! The difference went round the cycle, and is taken to have gone the shortest way.

use std::cmp::Reverse;
use std::collections::VecDeque;

use super::flows::Flows;
use crate::model::{Children, EdgeId, Link, NodeId, Table, Topology};

/// The steps that the search may take for each call in a cycle, and for a whole cycle.
const STEPS_PER_CALL: usize = 256;
const MOST_STEPS: usize = 1 << 25;

pub(super) struct Router<'a> {
    graph: &'a Topology<'a>,
    /// Each function's calls within its cycle, and their callees.
    circling: Children<NodeId, (EdgeId, NodeId)>,
    /// What enters each function, less what it spends.
    surplus: Table<NodeId, i128>,
    /// The start of the last search that reached each function, and the call by which it did.
    reached: Table<NodeId, (Link<NodeId>, EdgeId)>,
    steps_left: usize,
}

impl<'a> Router<'a> {
    pub(super) fn new(graph: &'a Topology<'a>) -> Self {
        let functions = graph.node_count();
        let calls = graph.nodes().flat_map(|caller| graph.circling(caller));
        let links: Vec<_> =
            calls.map(|id| (graph.edges[id].caller, (id, graph.edges[id].callee))).collect();
        Self {
            graph,
            circling: Children::new(functions, links.into_iter()),
            surplus: Table::filled(0, functions),
            reached: Table::filled(Default::default(), functions),
            steps_left: 0,
        }
    }

    /// Adds the re-entries that let each member of a cycle spend just what enters it.
    pub(super) fn balance(
        &mut self,
        cycle: &[NodeId],
        own: &Table<NodeId, i64>,
        flows: &mut Flows,
    ) {
        let graph = self.graph;
        let sum =
            |edges: &[EdgeId]| edges.iter().map(|&id| i128::from(flows.first[id])).sum::<i128>();
        for &id in cycle {
            self.surplus[id] = i128::from(flows.entries[id] - own[id]) + sum(&graph.incoming[id])
                - sum(&graph.outgoing[id]);
        }
        let calls: usize = cycle.iter().map(|&id| graph.outgoing[id].len()).sum();
        self.steps_left = MOST_STEPS.min(STEPS_PER_CALL * calls);
        let mut sources = cycle.to_vec();
        sources.sort_by_cached_key(|&id| Reverse(self.surplus[id]));
        for source in sources {
            self.send_surplus(source, flows);
        }
    }

    /// Sends a function's surplus to the nearest members that lack weight.
    fn send_surplus(&mut self, source: NodeId, flows: &mut Flows) {
        let mut queue = VecDeque::from([source]);
        while let Some(caller) = queue.pop_front() {
            for at in 0..self.circling[caller].len() {
                if self.surplus[source] <= 0 || self.steps_left == 0 {
                    return;
                }
                self.steps_left -= 1;
                let (edge, callee) = self.circling[caller][at];
                if callee != source && self.reached[callee].0.get() != Some(source) {
                    self.reached[callee] = (Link::to(source), edge);
                    queue.push_back(callee);
                    if self.surplus[callee] < 0 {
                        self.transfer(source, callee, flows);
                    }
                }
            }
        }
    }

    /// Moves what the target lacks along the calls by which the search reached it.
    fn transfer(&mut self, source: NodeId, target: NodeId, flows: &mut Flows) {
        let amount = self.surplus[source].min(-self.surplus[target]);
        self.surplus[source] -= amount;
        self.surplus[target] += amount;
        let amount = i64::try_from(amount).unwrap_or(i64::MAX);
        let mut at = target;
        while at != source {
            let (_, edge) = self.reached[at];
            flows.again[edge] = flows.again[edge].saturating_add(amount);
            self.steps_left = self.steps_left.saturating_sub(1);
            at = self.graph.edges[edge].caller;
        }
    }
}
