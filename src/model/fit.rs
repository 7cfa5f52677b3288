//! Costs for the calls of a graph, such that those into each function add up to its inclusive cost.
//!
//! Given costs do not: under recursion they count the same weight several times, and some inputs
//! only count their calls. After fitting, a call costs what it would under the first-entry rule.

use super::metric::MetricId;
use super::rounding::apportion;
use super::symbol::FunctionId;
use super::table::Table;
use super::topology::{EdgeId, Topology, saturating_sum};

/// A function's callers may fall short of its inclusive cost by one part in this many through
/// rounding alone. Such a remainder is no evidence of another caller.
const ROUNDING: i64 = 100;

/// The fitted costs in one metric, none of them negative. For `calls` they are the counts.
pub(crate) struct Fit {
    pub(crate) calls: Table<EdgeId, i64>,
    /// What reaches each function from no known caller.
    pub(crate) entries: Table<FunctionId, i64>,
    /// Some call had no cost, and was given one by its count.
    pub(crate) is_estimated: bool,
}

impl Topology<'_> {
    /// How often each call was made, and how often each function was called beyond that.
    /// Zero where nobody counted.
    pub(crate) fn counts(&self) -> Fit {
        let mut counts = self.empty_fit();
        let Some(metric) = self.profile.calls_metric() else { return counts };
        counts.entries = self.own_costs(metric);
        counts.entries.values_mut().for_each(|count| *count = (*count).max(0));
        for &(edge, count) in self.given[metric].calls.iter().filter(|(_, count)| *count > 0) {
            counts.calls[edge] = count;
            let uncounted = &mut counts.entries[self.edges[edge].callee];
            *uncounted = (*uncounted - count).max(0);
        }
        counts
    }

    pub(crate) fn fit(&self, metric: MetricId) -> Fit {
        if self.profile.metrics[metric].counts_calls() {
            return self.counts();
        }
        let mut inclusive = Table::filled(None, self.profile.function_count());
        for &(function, cost) in &self.given[metric].inclusive {
            inclusive[function] = Some(cost.max(0));
        }
        let mut fitter = Fitter {
            graph: self,
            own: self.own_costs(metric),
            inclusive,
            given: self.call_costs(metric),
            counts: self.counts(),
            fit: self.empty_fit(),
        };
        self.groups.iter().for_each(|group| fitter.fit_group(group));
        fitter.fit
    }

    fn empty_fit(&self) -> Fit {
        Fit {
            calls: Table::filled(0, self.edges.len()),
            entries: Table::filled(0, self.profile.function_count()),
            is_estimated: false,
        }
    }
}

struct Fitter<'a> {
    graph: &'a Topology<'a>,
    own: Table<FunctionId, i64>,
    inclusive: Table<FunctionId, Option<i64>>,
    given: Table<EdgeId, Option<i64>>,
    counts: Fit,
    fit: Fit,
}

impl Fitter<'_> {
    /// Fits the calls into a cycle or a single function. Those out of it are fitted already.
    fn fit_group(&mut self, group: &[FunctionId]) {
        let graph = self.graph;
        let members = || group.iter().copied();
        let leaving = members().flat_map(|id| graph.leaving(id)).map(|edge| self.fit.calls[edge]);
        let within = saturating_sum(members().map(|id| self.own[id].max(0)).chain(leaving));
        let whole = match members().filter_map(|id| self.inclusive[id]).max() {
            Some(stated) if group.len() == 1 => stated,
            stated => within.max(stated.unwrap_or(0)),
        };
        // What the calls with a cost leave of the whole is shared evenly by all other calls.
        let entering = || members().flat_map(|id| graph.entering(id));
        let explained = saturating_sum(entering().filter_map(|edge| self.cost(edge)));
        let costless = entering().filter(|&edge| self.given[edge].is_none());
        let uncounted = members().map(|id| self.counts.entries[id]);
        let calls = saturating_sum(costless.map(|edge| self.count(edge)).chain(uncounted));
        let unexplained = i128::from((whole - explained).max(0));
        let cost_of =
            |count: i64| (unexplained * i128::from(count) / i128::from(calls.max(1))) as i64;
        for function in members() {
            self.fit_function(function, self.inclusive[function].unwrap_or(whole), cost_of);
        }
    }

    /// Hands out an inclusive cost, first to the callers that cannot have been re-entries.
    fn fit_function(&mut self, function: FunctionId, inclusive: i64, cost_of: impl Fn(i64) -> i64) {
        let graph = self.graph;
        let callers = &graph.incoming[function];
        let uncounted = self.counts.entries[function];
        let mut left = inclusive;
        let (inner, outer): (Vec<_>, Vec<_>) =
            callers.iter().partition(|&&edge| graph.is_in_cycle(edge));

        left -= self.grant(&outer, left, Self::cost);
        left -= self.grant(&outer, left, |fitter, edge| {
            fitter.given[edge].is_none().then(|| cost_of(fitter.count(edge)))
        });
        let from_outside = cost_of(uncounted).min(left);
        left -= from_outside;
        left -= self.grant(&inner, left, Self::cost);

        let costless = |edges: &[EdgeId]| -> Vec<EdgeId> {
            edges.iter().copied().filter(|&edge| self.given[edge].is_none()).collect()
        };
        let takers = match costless(&inner) {
            inner if inner.is_empty() && uncounted == 0 => costless(&outer),
            inner => inner,
        };
        if left > 0 && !takers.is_empty() {
            let counts: Vec<i64> = takers.iter().map(|&edge| self.count(edge)).collect();
            self.add(&takers, &apportion(std::mem::take(&mut left), &counts));
        } else if left > 0 && uncounted == 0 && left <= inclusive / ROUNDING {
            let costs: Vec<i64> = callers.iter().map(|&edge| self.fit.calls[edge]).collect();
            self.add(callers, &apportion(std::mem::take(&mut left), &costs));
        }
        self.fit.entries[function] = from_outside + left;
    }

    /// Gives calls what they ask for, scaled down if that is above `most`. Returns the sum.
    fn grant(
        &mut self,
        edges: &[EdgeId],
        most: i64,
        ask: impl Fn(&Self, EdgeId) -> Option<i64>,
    ) -> i64 {
        let mut costs: Vec<i64> = edges.iter().map(|&edge| ask(self, edge).unwrap_or(0)).collect();
        if costs.iter().map(|&cost| i128::from(cost)).sum::<i128>() > i128::from(most) {
            costs = apportion(most, &costs);
        }
        self.add(edges, &costs);
        costs.iter().sum()
    }

    fn add(&mut self, edges: &[EdgeId], costs: &[i64]) {
        for (&edge, &cost) in edges.iter().zip(costs) {
            self.fit.calls[edge] += cost;
            self.fit.is_estimated |= cost > 0 && self.given[edge].is_none();
        }
    }

    fn cost(&self, edge: EdgeId) -> Option<i64> {
        self.given[edge].map(|cost| cost.max(0))
    }

    /// A call that is in the graph was made at least once.
    fn count(&self, edge: EdgeId) -> i64 {
        self.counts.calls[edge].max(1)
    }
}
