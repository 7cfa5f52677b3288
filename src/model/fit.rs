//! Costs for the calls of a graph, such that those into each function add up to its inclusive cost.
//!
//! Given costs do not: under recursion they count the same weight several times, and some inputs
//! only count their calls. After fitting, a call has the weight with which it entered a function
//! that was not yet on the stack.

use super::metric::MetricId;
use super::rounding::apportion;
use super::table::Table;
use super::topology::{EdgeId, NodeId, Topology, saturating_sum};

/// A function's callers may fall short of its inclusive cost by one part in this many through
/// rounding alone. Such a remainder is no evidence of another caller.
const ROUNDING: i64 = 100;

/// The fitted costs in one metric, none of them negative. For `calls` they are the counts.
#[derive(Clone)]
pub(crate) struct Fit {
    pub(crate) calls: Table<EdgeId, i64>,
    /// What reaches each function from no known caller.
    pub(crate) entries: Table<NodeId, i64>,
}

impl Topology<'_> {
    /// How often each call was made, and how often each function was called beyond that.
    /// Zero where nobody counted.
    pub(crate) fn counts(&self) -> &Fit {
        self.counts.get_or_init(|| {
            let mut counts = self.empty_fit();
            let Some(metric) = self.profile.calls_metric() else { return counts };
            counts.entries = self.own_costs(metric);
            counts.entries.values_mut().for_each(|count| *count = (*count).max(0));
            for &(edge, count) in &self.given[metric].calls {
                counts.calls[edge] = count.max(0);
            }
            for (edge, &count) in self.edges.values().zip(counts.calls.values()) {
                let uncounted = &mut counts.entries[edge.callee];
                *uncounted = (*uncounted - count).max(0);
            }
            counts
        })
    }

    pub(crate) fn fit(&self, metric: MetricId) -> Fit {
        if self.profile.metrics[metric].counts_calls() {
            return self.counts().clone();
        }
        let mut inclusive = Table::filled(None, self.node_count());
        for &(function, cost) in &self.given[metric].inclusive {
            inclusive[function] = Some(cost.max(0));
        }
        let mut fitter = Fitter {
            graph: self,
            own: self.own_costs(metric),
            inclusive,
            given: self.entry_costs(metric),
            counts: self.counts(),
            fit: self.empty_fit(),
        };
        self.groups().for_each(|group| fitter.fit_group(group));
        fitter.fit
    }

    /// All that reaches each function: its inclusive cost, or for counts all its calls.
    pub(crate) fn sums_by_callee(&self, fit: &Fit) -> Table<NodeId, i64> {
        let mut sums = fit.entries.clone();
        for (id, edge) in self.edges.iter() {
            sums[edge.callee] = sums[edge.callee].saturating_add(fit.calls[id]);
        }
        sums
    }

    fn empty_fit(&self) -> Fit {
        Fit {
            calls: Table::filled(0, self.edges.len()),
            entries: Table::filled(0, self.node_count()),
        }
    }
}

/// The cost of a call that has none, if every such call into a group costs the same.
#[derive(Clone, Copy)]
struct EvenShare {
    /// What the calls with a cost leave of the group's.
    cost: i64,
    count: i64,
}

impl EvenShare {
    fn of(self, count: i64) -> i64 {
        if self.cost == 0 {
            return 0;
        }
        (i128::from(self.cost) * i128::from(count) / i128::from(self.count.max(1))) as i64
    }
}

struct Fitter<'a> {
    graph: &'a Topology<'a>,
    own: Table<NodeId, i64>,
    inclusive: Table<NodeId, Option<i64>>,
    given: Table<EdgeId, Option<i64>>,
    counts: &'a Fit,
    fit: Fit,
}

impl Fitter<'_> {
    /// Fits the calls into a cycle or a single function. Those out of it are fitted already.
    fn fit_group(&mut self, group: &[NodeId]) {
        let graph = self.graph;
        let members = || group.iter().copied();
        let whole = match members().filter_map(|id| self.inclusive[id]).max() {
            Some(stated) if group.len() == 1 => stated,
            stated => self.spent_in(group).max(stated.unwrap_or(0)),
        };
        let entering = || members().flat_map(|id| graph.entering(id));
        let explained = saturating_sum(entering().filter_map(|edge| self.cost(edge)));
        let mut share = EvenShare { cost: (whole - explained).max(0), count: 0 };
        if share.cost > 0 {
            let costless = entering().filter(|&edge| self.given[edge].is_none());
            let uncounted = members().map(|id| self.counts.entries[id]);
            share.count = saturating_sum(costless.map(|edge| self.count(edge)).chain(uncounted));
        }
        for function in members() {
            self.fit_function(function, self.inclusive[function].unwrap_or(whole), share);
        }
    }

    /// The self costs of a group, and the costs of the calls that leave it.
    fn spent_in(&self, group: &[NodeId]) -> i64 {
        let leaving = group.iter().flat_map(|&id| self.graph.leaving(id));
        let own = group.iter().map(|&id| self.own[id].max(0));
        saturating_sum(own.chain(leaving.map(|edge| self.fit.calls[edge])))
    }

    /// Hands out an inclusive cost, first to the callers that cannot have been re-entries.
    fn fit_function(&mut self, function: NodeId, inclusive: i64, share: EvenShare) {
        let graph = self.graph;
        let outer = graph.entering(function);
        let inner =
            graph.incoming[function].iter().copied().filter(|&edge| graph.is_in_cycle(edge));
        let mut left = inclusive;
        left -= self.grant(outer.clone(), left, Self::cost);
        if left == 0 {
            return;
        }
        left -= self.grant(outer, left, |fitter, edge| {
            fitter.given[edge].is_none().then(|| share.of(fitter.count(edge)))
        });
        let from_outside = share.of(self.counts.entries[function]).min(left);
        left -= from_outside;
        left -= self.grant(inner, left, Self::cost);
        if left > 0 && self.spread_rest(function, left, inclusive) {
            left = 0;
        }
        self.fit.entries[function] = from_outside + left;
    }

    /// Gives what no call has asked for to those without a cost, or to all if rounding left it.
    /// Returns false if it must have come from an unknown caller.
    fn spread_rest(&mut self, function: NodeId, rest: i64, inclusive: i64) -> bool {
        let graph = self.graph;
        let callers = &graph.incoming[function];
        let has_unknown_callers = self.counts.entries[function] > 0;
        let costless = callers.iter().copied().filter(|&edge| self.given[edge].is_none());
        let (inner, outer): (Vec<_>, Vec<_>) = costless.partition(|&edge| graph.is_in_cycle(edge));
        let takers = if inner.is_empty() && !has_unknown_callers { outer } else { inner };
        if !takers.is_empty() {
            let counts: Vec<i64> = takers.iter().map(|&edge| self.count(edge)).collect();
            self.add(takers, apportion(rest, &counts));
        } else if !has_unknown_callers && rest <= inclusive / ROUNDING {
            let costs: Vec<i64> = callers.iter().map(|&edge| self.fit.calls[edge]).collect();
            self.add(callers.iter().copied(), apportion(rest, &costs));
        } else {
            return false;
        }
        true
    }

    /// Gives calls what they ask for, scaled down if that is above `most`. Returns the sum.
    fn grant(
        &mut self,
        edges: impl Iterator<Item = EdgeId> + Clone,
        most: i64,
        ask: impl Fn(&Self, EdgeId) -> Option<i64>,
    ) -> i64 {
        let asked = edges.clone().map(|edge| ask(self, edge).unwrap_or(0));
        let sum: i128 = asked.clone().map(i128::from).sum();
        if sum > i128::from(most) {
            let costs = apportion(most, &asked.collect::<Vec<_>>());
            self.add(edges, costs);
            return most;
        }
        for edge in edges {
            self.fit.calls[edge] += ask(self, edge).unwrap_or(0);
        }
        sum as i64
    }

    fn add(&mut self, edges: impl IntoIterator<Item = EdgeId>, costs: Vec<i64>) {
        edges.into_iter().zip(costs).for_each(|(edge, cost)| self.fit.calls[edge] += cost);
    }

    fn cost(&self, edge: EdgeId) -> Option<i64> {
        self.given[edge].map(|cost| cost.max(0))
    }

    /// A call that is in the graph was made at least once.
    fn count(&self, edge: EdgeId) -> i64 {
        self.counts.calls[edge].max(1)
    }
}
