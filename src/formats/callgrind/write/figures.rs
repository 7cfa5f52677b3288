//! The self costs and calls to write, arranged so that viewers work out the right inclusive costs.
//!
//! Viewers take a function's inclusive cost to be the sum of the calls into it, and KCachegrind
//! hides a call that costs nothing. So a recursive call of `f` goes, with its cost, to a stand-in
//! `f'2` that has no cost or calls of its own. So does a call that closes a cycle, and an added
//! function makes that call of `f` itself.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use hashbrown::HashMap;

use crate::analysis::{CallEdges, CallId, EdgeCosts};
use crate::model::{Entry, FunctionId, MetricId, Profile, Table, saturating_sum};

/// The figures of one part of the file: the idle samples, or all the rest.
pub(super) struct Figures {
    /// One for each event.
    pub(super) columns: Vec<EdgeCosts>,
    /// The column of the measured call counts.
    counts: Option<usize>,
    /// The calls of this part that close a cycle.
    pub(super) closing: BTreeSet<CallId>,
    /// The level of the stand-in that each of those, and each recursive call, goes to.
    pub(super) levels: HashMap<CallId, u32>,
}

impl Figures {
    pub(super) fn new(
        profile: &Profile,
        events: &[MetricId],
        edges: &CallEdges<'_>,
        columns: Vec<EdgeCosts>,
        closing: &BTreeSet<CallId>,
    ) -> Self {
        let counts = events.iter().position(|&metric| profile.metrics[metric].counts_calls());
        let mut figures =
            Self { columns, counts, closing: BTreeSet::new(), levels: HashMap::new() };
        let is_made = |&call: &CallId| figures.has_any(|column| column.calls[call]);
        figures.closing = closing.iter().copied().filter(is_made).collect();
        figures.assign_levels(edges);
        figures
    }

    pub(super) fn counts(&self) -> Option<&EdgeCosts> {
        self.counts.map(|column| &self.columns[column])
    }

    /// Whether a figure is other than zero in any event.
    pub(super) fn has_any(&self, figure: impl Fn(&EdgeCosts) -> i64) -> bool {
        self.columns.iter().any(|column| figure(column) != 0)
    }

    /// Whether the stacks need a function above them all. Only a call can state a function's count
    /// and its first line, or add to other calls of it.
    pub(super) fn needs_root(&self, profile: &Profile, edges: &CallEdges<'_>) -> bool {
        let is_called =
            Table::marking(profile.function_count(), edges.calls.values().map(|call| call.callee));
        let needs_call = |function| {
            is_called[function]
                || profile.symbol(function).line != 0
                || self.counts().is_some_and(|counts| counts.from_root[function] != 0)
        };
        is_called.ids().any(|id| self.has_any(|column| column.from_root[id]) && needs_call(id))
    }

    /// Recursive calls may lie within each other. A further stand-in is opened whenever one would
    /// otherwise cost more than its function.
    fn assign_levels(&mut self, edges: &CallEdges<'_>) {
        let mut calls: Vec<CallId> = edges.calls.ids().collect();
        calls.retain(|&call| self.has_any(|column| column.calls[call]));
        let is_recursive = |call: CallId| edges.calls[call].entry == Entry::Again;
        if self.closing.is_empty() && !calls.iter().copied().any(is_recursive) {
            return;
        }
        calls.sort_by_key(|&call| (edges.calls[call].callee, Reverse(self.columns[0].calls[call])));
        for calls in calls.chunk_by(|&a, &b| edges.calls[a].callee == edges.calls[b].callee) {
            let first: Vec<CallId> =
                calls.iter().copied().filter(|&it| !is_recursive(it)).collect();
            let inclusive = self.inclusive_costs(edges.calls[calls[0]].callee, &first);
            let mut level = 2;
            let mut room = inclusive.clone();
            for &call in calls.iter().filter(|&it| is_recursive(*it) || self.closing.contains(it)) {
                let costs = || self.columns.iter().map(|column| column.calls[call]);
                if room != inclusive && costs().zip(&room).any(|(cost, &room)| cost > room) {
                    level += 1;
                    room.clone_from(&inclusive);
                }
                room.iter_mut().zip(costs()).for_each(|(room, cost)| *room -= cost.min(*room));
                self.levels.insert(call, level);
            }
        }
    }

    /// A function's inclusive cost in each event, given its first entries. Counts have no bound.
    fn inclusive_costs(&self, function: FunctionId, first_entries: &[CallId]) -> Vec<i64> {
        let inclusive = |column: &EdgeCosts| {
            let unknown = column.from_unknown.get(function).copied().unwrap_or(0);
            let called = first_entries.iter().map(|&call| column.calls[call]);
            saturating_sum(called.chain([column.from_root[function], unknown]))
        };
        let mut costs: Vec<i64> = self.columns.iter().map(inclusive).collect();
        if let Some(counts) = self.counts {
            costs[counts] = i64::MAX;
        }
        costs
    }
}
