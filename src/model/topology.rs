//! A call graph indexed for walking: who calls whom, and which functions form cycles.
//!
//! Functions are numbered anew as nodes, callees first, and calls are numbered by their callee. So a
//! walk of the graph goes straight through its tables.

use std::cell::OnceCell;

use super::children::Children;
use super::cycles::{Cycles, GroupId};
use super::fit::Fit;
use super::graph::{Call, Entry};
use super::metric::MetricId;
use super::profile::Profile;
use super::renumbering::Renumbering;
use super::symbol::{FrameId, FunctionId};
use super::table::{Id, Table, id};
use crate::base::error::Result;
use crate::base::limits;

id!(
    /// A function, by its place in the graph.
    pub(crate) NodeId
);
id!(pub(crate) EdgeId);
id!(
    /// A call, by its place in the profile's list.
    ListedId
);

/// A call, with the function that makes it.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub(crate) caller: NodeId,
    pub(crate) site: FrameId,
    pub(crate) callee: NodeId,
    pub(crate) entry: Entry,
}

/// What the graph states in one metric.
#[derive(Clone, Default)]
pub(crate) struct Given {
    pub(crate) own: Vec<(NodeId, FrameId, i64)>,
    pub(crate) inclusive: Vec<(NodeId, i64)>,
    pub(crate) calls: Vec<(EdgeId, i64)>,
}

/// The [`CallGraph`](super::graph::CallGraph) of a finished profile, indexed.
pub(crate) struct Topology<'a> {
    pub(crate) profile: &'a Profile,
    nodes: Renumbering<FunctionId, NodeId>,
    pub(crate) edges: Table<EdgeId, Edge>,
    /// The calls of each function, less direct recursion, which adds no cost.
    pub(crate) incoming: Children<NodeId, EdgeId>,
    /// The calls that each function makes, less direct recursion, in the profile's order.
    pub(crate) outgoing: Children<NodeId, EdgeId>,
    pub(crate) given: Table<MetricId, Given>,
    members: Children<GroupId, NodeId>,
    is_in_cycle: Table<EdgeId, bool>,
    group_count: usize,
    /// Every metric's fit needs the call counts, so they are worked out once.
    pub(super) counts: OnceCell<Fit>,
}

impl<'a> Topology<'a> {
    pub(crate) fn of(profile: &'a Profile) -> Result<Self> {
        let functions = profile.function_count();
        let calls = profile.graph.calls.distinct_keys();
        let listed: Table<ListedId, (FunctionId, Call)> =
            calls.map(|call| (profile.frames[call.site].function, call)).collect();
        let rows = functions + listed.len();
        limits::OUTPUT_VALUES.check(rows.saturating_mul(profile.metrics.len()))?;

        let links = listed.values().map(|&(caller, call)| (caller, call.callee));
        let cycles = Cycles::of(functions, links);
        let nodes: Renumbering<FunctionId, NodeId> =
            Renumbering::new(functions, cycles.callees_first);
        let group_of = nodes.table(|function| cycles.group_of[function]);
        let group_count = cycles.sizes.len();

        let edge = |(caller, Call { site, callee, entry })| Edge {
            caller: nodes.new_ids[caller],
            site,
            callee: nodes.new_ids[callee],
            entry,
        };
        let listed: Table<ListedId, Edge> = listed.into_values().map(edge).collect();
        let by_callee = Children::new(functions, listed.iter().map(|(id, edge)| (edge.callee, id)));
        let edge_ids = Renumbering::new(listed.len(), by_callee.into_vec());
        let edges = edge_ids.table(|id| listed[id]);
        let incoming = edges.iter().filter(|(_, edge)| edge.caller != edge.callee);
        let outgoing = listed.iter().filter(|(_, edge)| edge.caller != edge.callee);
        let outgoing = outgoing.map(|(id, edge)| (edge.caller, edge_ids.new_ids[id]));
        Ok(Self {
            profile,
            incoming: Children::new(functions, incoming.map(|(id, edge)| (edge.callee, id))),
            outgoing: Children::new(functions, outgoing),
            given: by_metric(profile, &nodes.new_ids, &edge_ids.new_ids),
            members: Children::new(group_count, group_of.iter().map(|(id, &group)| (group, id))),
            is_in_cycle: edges
                .values()
                .map(|it| group_of[it.caller] == group_of[it.callee])
                .collect(),
            nodes,
            edges,
            group_count,
            counts: OnceCell::new(),
        })
    }

    pub(crate) fn node_count(&self) -> usize {
        self.nodes.old_ids.len()
    }

    /// The nodes, in the order of their functions.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.new_ids.values().copied()
    }

    pub(crate) fn node(&self, function: FunctionId) -> NodeId {
        self.nodes.new_ids[function]
    }

    pub(crate) fn function(&self, node: NodeId) -> FunctionId {
        self.nodes.old_ids[node]
    }

    /// Each cycle, and each function that is in none. Callees come before their callers.
    pub(crate) fn groups(&self) -> impl DoubleEndedIterator<Item = &[NodeId]> {
        (0..self.group_count).map(|group| self.members.of(GroupId::from_index(group)))
    }

    #[inline]
    pub(crate) fn is_in_cycle(&self, edge: EdgeId) -> bool {
        self.is_in_cycle[edge]
    }

    /// The calls of a function from outside its cycle.
    pub(crate) fn entering(&self, function: NodeId) -> impl Iterator<Item = EdgeId> + Clone {
        self.incoming[function].iter().copied().filter(|&edge| !self.is_in_cycle(edge))
    }

    /// A function's calls that leave its cycle.
    pub(crate) fn leaving(&self, function: NodeId) -> impl Iterator<Item = EdgeId> {
        self.outgoing[function].iter().copied().filter(|&edge| !self.is_in_cycle(edge))
    }

    /// A function's calls of the other members of its cycle.
    pub(crate) fn circling(&self, function: NodeId) -> impl Iterator<Item = EdgeId> {
        self.outgoing[function].iter().copied().filter(|&edge| self.is_in_cycle(edge))
    }

    pub(crate) fn own_costs(&self, metric: MetricId) -> Table<NodeId, i64> {
        let mut costs = Table::filled(0, self.node_count());
        self.given[metric].own.iter().for_each(|&(node, _, cost)| costs[node] += cost);
        costs
    }

    /// The self cost of each frame of each function.
    pub(crate) fn own_frames(&self, metric: MetricId) -> Children<NodeId, (FrameId, i64)> {
        let links = self.given[metric].own.iter().map(|&(node, frame, cost)| (node, (frame, cost)));
        Children::new(self.node_count(), links)
    }

    /// The cost of each call, where the graph states one.
    pub(crate) fn call_costs(&self, metric: MetricId) -> Table<EdgeId, Option<i64>> {
        let mut costs = Table::filled(None, self.edges.len());
        self.given[metric].calls.iter().for_each(|&(edge, cost)| costs[edge] = Some(cost));
        costs
    }

    /// What each call may add to its callee's inclusive cost. A stated re-entry adds nothing.
    pub(crate) fn entry_costs(&self, metric: MetricId) -> Table<EdgeId, Option<i64>> {
        let mut costs = self.call_costs(metric);
        let re_entries = self.edges.iter().filter(|(_, edge)| edge.entry == Entry::Again);
        re_entries.for_each(|(edge, _)| costs[edge] = Some(0));
        costs
    }
}

/// Sorts the graph's figures by metric.
fn by_metric(
    profile: &Profile,
    nodes: &Table<FunctionId, NodeId>,
    edges: &Table<ListedId, EdgeId>,
) -> Table<MetricId, Given> {
    let mut given: Table<MetricId, Given> = Table::filled(Given::default(), profile.metrics.len());
    let mut last = None;
    let mut passed = 0;
    for (call, metric, cost) in profile.graph.calls.iter() {
        passed += usize::from(last.replace(call) != Some(call));
        given[metric].calls.push((edges[ListedId::from_index(passed - 1)], cost));
    }
    for (frame, metric, cost) in profile.graph.own.iter() {
        given[metric].own.push((nodes[profile.frames[frame].function], frame, cost));
    }
    for (function, metric, cost) in profile.graph.inclusive.iter() {
        given[metric].inclusive.push((nodes[function], cost));
    }
    given
}

/// Costs of calls overlap, so unlike self costs they can add up to more than 64 bits hold.
pub(crate) fn saturating_sum(costs: impl IntoIterator<Item = i64>) -> i64 {
    costs.into_iter().fold(0, i64::saturating_add)
}
