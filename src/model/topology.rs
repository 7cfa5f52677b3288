//! A call graph indexed for walking: who calls whom, and which functions form cycles.

use std::cell::OnceCell;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::fit::Fit;
use super::graph::{Call, Entry};
use super::metric::MetricId;
use super::profile::Profile;
use super::stacks::Children;
use super::symbol::{FrameId, FunctionId};
use super::table::{Id, Table, id};
use crate::base::error::Result;
use crate::base::limits;

id!(pub(crate) EdgeId);
id!(
    /// A cycle of mutually recursive functions, or one function that is in no cycle.
    GroupId
);

/// A call, with the function that makes it.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub(crate) caller: FunctionId,
    pub(crate) site: FrameId,
    pub(crate) callee: FunctionId,
    pub(crate) entry: Entry,
}

/// What the graph states in one metric.
#[derive(Clone, Default)]
pub(crate) struct Given {
    pub(crate) own: Vec<(FrameId, i64)>,
    pub(crate) inclusive: Vec<(FunctionId, i64)>,
    pub(crate) calls: Vec<(EdgeId, i64)>,
}

/// The [`CallGraph`](super::graph::CallGraph) of a profile, indexed.
pub(crate) struct Topology<'a> {
    pub(crate) profile: &'a Profile,
    pub(crate) edges: Table<EdgeId, Edge>,
    /// The calls of each function, less direct recursion, which adds no cost.
    pub(crate) incoming: Children<FunctionId, EdgeId>,
    /// The calls that each function makes, less direct recursion.
    pub(crate) outgoing: Children<FunctionId, EdgeId>,
    pub(crate) given: Table<MetricId, Given>,
    members: Children<GroupId, FunctionId>,
    is_in_cycle: Table<EdgeId, bool>,
    group_count: usize,
    /// Every metric's fit needs the call counts, so they are worked out once.
    pub(super) counts: OnceCell<Fit>,
}

impl<'a> Topology<'a> {
    pub(crate) fn of(profile: &'a Profile) -> Result<Self> {
        let (edges, given) = by_metric(profile);
        let functions = profile.function_count();
        limits::OUTPUT_VALUES.check((functions + edges.len()).saturating_mul(given.len()))?;

        let links = edges.iter().filter(|(_, edge)| edge.caller != edge.callee);
        let incoming = Children::new(functions, links.clone().map(|(id, edge)| (edge.callee, id)));
        let outgoing = Children::new(functions, links.clone().map(|(id, edge)| (edge.caller, id)));
        let mut graph = DiGraph::<(), ()>::with_capacity(functions, edges.len());
        let nodes: Table<FunctionId, NodeIndex> =
            (0..functions).map(|_| graph.add_node(())).collect();
        for (_, edge) in links {
            graph.add_edge(nodes[edge.caller], nodes[edge.callee], ());
        }
        let groups: Table<GroupId, Vec<NodeIndex>> = kosaraju_scc(&graph).into_iter().collect();
        let memberships = groups.iter().flat_map(|(group, nodes)| {
            nodes.iter().map(move |node| (group, FunctionId::from_index(node.index())))
        });
        let mut group_of = Table::filled(GroupId::default(), functions);
        memberships.clone().for_each(|(group, member)| group_of[member] = group);
        let is_in_cycle =
            edges.values().map(|it| group_of[it.caller] == group_of[it.callee]).collect();
        Ok(Self {
            profile,
            edges,
            incoming,
            outgoing,
            given,
            members: Children::new(groups.len(), memberships),
            is_in_cycle,
            group_count: groups.len(),
            counts: OnceCell::new(),
        })
    }

    /// Each cycle, and each function that is in none. Callees come before their callers.
    pub(crate) fn groups(&self) -> impl DoubleEndedIterator<Item = &[FunctionId]> {
        (0..self.group_count).map(|group| self.members.of(GroupId::from_index(group)))
    }

    #[inline]
    pub(crate) fn is_in_cycle(&self, edge: EdgeId) -> bool {
        self.is_in_cycle[edge]
    }

    /// The calls of a function from outside its cycle.
    pub(crate) fn entering(&self, function: FunctionId) -> impl Iterator<Item = EdgeId> + Clone {
        self.incoming[function].iter().copied().filter(|&edge| !self.is_in_cycle(edge))
    }

    /// A function's calls that leave its cycle.
    pub(crate) fn leaving(&self, function: FunctionId) -> impl Iterator<Item = EdgeId> {
        self.outgoing[function].iter().copied().filter(|&edge| !self.is_in_cycle(edge))
    }

    /// A function's calls of the other members of its cycle.
    pub(crate) fn circling(&self, function: FunctionId) -> impl Iterator<Item = EdgeId> {
        self.outgoing[function].iter().copied().filter(|&edge| self.is_in_cycle(edge))
    }

    pub(crate) fn own_costs(&self, metric: MetricId) -> Table<FunctionId, i64> {
        let mut costs = Table::filled(0, self.profile.function_count());
        for &(frame, cost) in &self.given[metric].own {
            costs[self.profile.frames[frame].function] += cost;
        }
        costs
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

/// Numbers the calls, and sorts the graph's figures by metric.
fn by_metric(profile: &Profile) -> (Table<EdgeId, Edge>, Table<MetricId, Given>) {
    let mut edges = Table::default();
    let mut given: Table<MetricId, Given> = Table::filled(Given::default(), profile.metrics.len());
    let mut last: Option<(Call, EdgeId)> = None;
    for (&(call, metric), &cost) in &profile.graph.calls {
        let edge = match last {
            Some((same, edge)) if same == call => edge,
            _ => {
                let Call { site, callee, entry } = call;
                edges.push(Edge { caller: profile.frames[site].function, site, callee, entry })
            }
        };
        given[metric].calls.push((edge, cost));
        last = Some((call, edge));
    }
    for (&(frame, metric), &cost) in &profile.graph.own {
        given[metric].own.push((frame, cost));
    }
    for (&(function, metric), &cost) in &profile.graph.inclusive {
        given[metric].inclusive.push((function, cost));
    }
    (edges, given)
}

/// Costs of calls overlap, so unlike self costs they can add up to more than 64 bits hold.
pub(crate) fn saturating_sum(costs: impl IntoIterator<Item = i64>) -> i64 {
    costs.into_iter().fold(0, i64::saturating_add)
}
