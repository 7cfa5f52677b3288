//! A call graph indexed for walking: who calls whom, and which functions form cycles.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::graph::Call;
use super::metric::MetricId;
use super::profile::Profile;
use super::symbol::{FrameId, FunctionId};
use super::table::{Id, Table, id};
use crate::base::error::Result;
use crate::base::limits;

id!(pub(crate) EdgeId);

/// A call, with the function that makes it.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub(crate) caller: FunctionId,
    pub(crate) site: FrameId,
    pub(crate) callee: FunctionId,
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
    /// Without a function's calls of itself, which carry no weight that it does not have already.
    pub(crate) incoming: Table<FunctionId, Vec<EdgeId>>,
    /// Likewise without them.
    pub(crate) outgoing: Table<FunctionId, Vec<EdgeId>>,
    /// Each cycle, and each function that is in none. Callees come before their callers.
    pub(crate) groups: Vec<Vec<FunctionId>>,
    group_of: Table<FunctionId, usize>,
    pub(crate) given: Table<MetricId, Given>,
}

impl<'a> Topology<'a> {
    pub(crate) fn of(profile: &'a Profile) -> Result<Self> {
        let (edges, given) = by_metric(profile);
        let functions = profile.function_count();
        limits::OUTPUT_VALUES.check((functions + edges.len()).saturating_mul(given.len()))?;

        let mut incoming: Table<FunctionId, Vec<EdgeId>> = Table::filled(Vec::new(), functions);
        let mut outgoing = incoming.clone();
        let mut graph = DiGraph::<(), ()>::with_capacity(functions, edges.len());
        let nodes: Table<FunctionId, NodeIndex> =
            (0..functions).map(|_| graph.add_node(())).collect();
        for (id, edge) in edges.iter().filter(|(_, edge)| edge.caller != edge.callee) {
            incoming[edge.callee].push(id);
            outgoing[edge.caller].push(id);
            graph.add_edge(nodes[edge.caller], nodes[edge.callee], ());
        }
        let function = |node: NodeIndex| FunctionId::from_index(node.index());
        let groups: Vec<Vec<FunctionId>> = kosaraju_scc(&graph)
            .into_iter()
            .map(|group| group.into_iter().map(function).collect())
            .collect();
        let mut group_of = Table::filled(0, functions);
        for (at, group) in groups.iter().enumerate() {
            group.iter().for_each(|&member| group_of[member] = at);
        }
        Ok(Self { profile, edges, incoming, outgoing, groups, group_of, given })
    }

    pub(crate) fn is_in_cycle(&self, edge: EdgeId) -> bool {
        self.group_of[self.edges[edge].caller] == self.group_of[self.edges[edge].callee]
    }

    /// The calls of a function from outside its cycle.
    pub(crate) fn entering(&self, function: FunctionId) -> impl Iterator<Item = EdgeId> {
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

    pub(crate) fn call_costs(&self, metric: MetricId) -> Table<EdgeId, Option<i64>> {
        let mut costs = Table::filled(None, self.edges.len());
        self.given[metric].calls.iter().for_each(|&(edge, cost)| costs[edge] = Some(cost));
        costs
    }
}

fn by_metric(profile: &Profile) -> (Table<EdgeId, Edge>, Table<MetricId, Given>) {
    let mut edges = Table::default();
    let mut given: Table<MetricId, Given> = Table::filled(Given::default(), profile.metrics.len());
    let mut last: Option<(Call, EdgeId)> = None;
    for (&(call, metric), &cost) in &profile.graph.calls {
        let edge = match last {
            Some((same, edge)) if same == call => edge,
            _ => {
                let caller = profile.frames[call.site].function;
                edges.push(Edge { caller, site: call.site, callee: call.callee })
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
