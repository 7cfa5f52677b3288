//! The self costs and calls to write, from stacks and from a given graph alike.
//!
//! Viewers take a function's inclusive cost to be the sum of the calls into it. So a call has a
//! cost only where it enters its callee for the first time in a stack.

use crate::base::error::Result;
use crate::base::limits;
use crate::model::{
    Call, FrameId, FunctionId, Id, MetricId, Profile, StackId, Table, Topology, saturating_sum,
};

/// The figures of one event. For the metric `calls`, the cost of a call is its count.
pub(super) struct Column {
    pub(super) own: Table<FrameId, i64>,
    /// In step with [`Figures::calls`].
    pub(super) calls: Vec<i64>,
    pub(super) from_root: Table<FunctionId, i64>,
    pub(super) from_unknown_caller: Table<FunctionId, i64>,
    /// The weight that came without stacks.
    pub(super) graph_total: i64,
    /// The input gives no inclusive cost.
    pub(super) is_self_only: bool,
}

pub(super) struct Figures {
    /// Distinct and sorted.
    pub(super) calls: Vec<Call>,
    pub(super) columns: Vec<Column>,
    counts: Option<usize>,
    pub(super) needs_root: bool,
    pub(super) needs_unknown_caller: bool,
    pub(super) is_estimated: bool,
}

impl Figures {
    pub(super) fn of(profile: &Profile, events: &[MetricId]) -> Result<Self> {
        let graph = if profile.graph.is_empty() { None } else { Some(Topology::of(profile)?) };
        let (calls, rows) = distinct_calls(profile, graph.as_ref());
        limits::OUTPUT_VALUES
            .check((calls.len() + profile.frames.len()).saturating_mul(events.len()))?;
        let (stack_rows, edge_rows) = rows.split_at(profile.stacks.len());
        let first_entries = profile.first_entries();
        let column = |&metric: &MetricId| {
            Column::of_stacks(profile, metric, &first_entries, stack_rows, calls.len())
        };
        let mut figures = Self {
            columns: events.iter().map(column).collect(),
            calls,
            counts: events.iter().position(|&metric| profile.metrics[metric].counts_calls()),
            needs_root: true,
            needs_unknown_caller: false,
            is_estimated: false,
        };
        match graph {
            Some(graph) => figures.add_graph(&graph, events, edge_rows),
            None => figures.needs_root = figures.stacks_need_root(profile),
        }
        Ok(figures)
    }

    /// The measured call counts, if there are any.
    pub(super) fn counts(&self) -> Option<&Column> {
        self.counts.map(|at| &self.columns[at])
    }

    /// Only a call can state a function's count and its first line, or add to other calls of it.
    fn stacks_need_root(&self, profile: &Profile) -> bool {
        let mut is_called = Table::filled(false, profile.function_count());
        self.calls.iter().for_each(|call| is_called[call.callee] = true);
        let outermost = profile.stacks.iter().filter(|(_, node)| node.parent == StackId::ROOT);
        outermost.map(|(stack, _)| profile.leaf_function(stack)).any(|function| {
            is_called[function]
                || profile.symbol(function).line != 0
                || self.counts().is_some_and(|counts| counts.from_root[function] != 0)
        })
    }

    fn add_graph(&mut self, graph: &Topology<'_>, events: &[MetricId], edge_rows: &[u32]) {
        for (column, &metric) in self.columns.iter_mut().zip(events) {
            let (given, fit) = (&graph.given[metric], graph.fit(metric));
            for &(frame, cost) in &given.own {
                column.own[frame] += cost;
                column.graph_total += cost;
            }
            for (&row, &cost) in edge_rows.iter().zip(fit.calls.values()) {
                let sum = &mut column.calls[row as usize];
                *sum = sum.saturating_add(cost);
            }
            column.is_self_only = given.inclusive.is_empty()
                && column.graph_total == graph.profile.metrics[metric].total
                && !graph.profile.metrics[metric].counts_calls();
            self.is_estimated |= fit.is_estimated;
            self.needs_unknown_caller |= graph.edges.len() == 0 && !given.inclusive.is_empty()
                || saturating_sum(fit.entries.values().copied()) > column.graph_total;
            column.from_unknown_caller = fit.entries;
        }
        if !self.needs_unknown_caller {
            for column in &mut self.columns {
                let entries = std::mem::take(&mut column.from_unknown_caller);
                entries.iter().for_each(|(function, cost)| column.from_root[function] += cost);
            }
        }
    }
}

impl Column {
    fn of_stacks(
        profile: &Profile,
        metric: MetricId,
        first_entries: &Table<StackId, bool>,
        rows: &[u32],
        row_count: usize,
    ) -> Self {
        let mut column = Self {
            own: Table::filled(0, profile.frames.len()),
            calls: vec![0; row_count],
            from_root: Table::filled(0, profile.function_count()),
            from_unknown_caller: Table::default(),
            graph_total: 0,
            is_self_only: false,
        };
        let mut weights = profile.stack_weights(metric);
        profile.stacks.iter().for_each(|(stack, node)| column.own[node.frame] += weights[stack]);
        let counts_calls = profile.metrics[metric].counts_calls();
        if !counts_calls {
            weights = profile.stacks.roll_up(weights);
        }
        for (stack, node) in profile.stacks.iter() {
            if node.parent == StackId::ROOT {
                column.from_root[profile.leaf_function(stack)] += weights[stack];
            } else if counts_calls || first_entries[stack] {
                column.calls[rows[stack.index()] as usize] += weights[stack];
            }
        }
        column
    }
}

/// The sorted calls, and the place among them of every stack and then of every edge.
fn distinct_calls(profile: &Profile, graph: Option<&Topology<'_>>) -> (Vec<Call>, Vec<u32>) {
    let stacks = &profile.stacks;
    let mut sources: Vec<(Call, u32)> = Vec::with_capacity(stacks.len());
    for (stack, node) in stacks.iter().filter(|(_, node)| node.parent != StackId::ROOT) {
        let (site, callee) = (stacks.node(node.parent).frame, profile.leaf_function(stack));
        sources.push((Call { site, callee }, stack.index() as u32));
    }
    let mut source_count = stacks.len();
    for edge in graph.iter().flat_map(|graph| graph.edges.values()) {
        sources.push((Call { site: edge.site, callee: edge.callee }, source_count as u32));
        source_count += 1;
    }
    sources.sort_unstable_by_key(|(call, _)| {
        (call.site.index() as u64) << 32 | call.callee.index() as u64
    });
    let (mut calls, mut rows) = (Vec::new(), vec![0; source_count]);
    for (call, source) in sources {
        if calls.last() != Some(&call) {
            calls.push(call);
        }
        rows[source as usize] = calls.len() as u32 - 1;
    }
    (calls, rows)
}
