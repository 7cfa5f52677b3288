//! Who calls whom and at what cost, from stacks and from a given call graph alike.
//!
//! A call either enters its callee for the first time in a stack, or re-enters it. The first
//! entries of a function add up to its inclusive cost, however it recurses. A re-entry has the
//! weight that ran within it, all of which some first entry has too.
//!
//! ```text
//! main;f 3          main -> f   first entry   10
//! main;f;g;f 7      f -> g      first entry    7
//!                   g -> f      re-entry       7
//! ```

use crate::base::error::Result;
use crate::model::{
    Call, EdgeId, Entry, FrameId, FunctionId, MetricId, Profile, SampleKey, StackId, Table,
    Topology, id, saturating_sum,
};

id!(pub(crate) CallId);

/// The calls of a profile, ready to be weighed in any metric.
pub(crate) struct CallEdges<'a> {
    profile: &'a Profile,
    /// Distinct, and sorted by their site, so those of one caller are adjacent.
    pub(crate) calls: Table<CallId, Call>,
    /// The call that ends each stack but the outermost ones.
    call_of_stack: Table<StackId, CallId>,
    /// Whether a stack's weight is its call's. A re-entry that recurs counts at one depth only.
    is_weighed: Table<StackId, bool>,
    graph: Option<GraphCalls<'a>>,
    /// Zero and false between calls of [`Self::sampled_costs`], which saves clearing them.
    weights: Table<StackId, i64>,
    is_reached: Table<StackId, bool>,
}

/// The figures of one metric. For the metric `calls`, the cost of a call is its count.
pub(crate) struct EdgeCosts {
    pub(crate) own: Table<FrameId, i64>,
    pub(crate) calls: Table<CallId, i64>,
    /// The weight of the stacks that start in each function.
    pub(crate) from_root: Table<FunctionId, i64>,
    /// What a call graph gives each function beyond its known callers. Empty without a graph.
    pub(crate) from_unknown: Table<FunctionId, i64>,
    /// The calls that came with no cost, and were given one by their count.
    pub(crate) estimated: Vec<CallId>,
}

/// Where the edges of a given call graph are among the calls.
struct GraphCalls<'a> {
    topology: Topology<'a>,
    as_stated: Table<EdgeId, CallId>,
    /// The edge as a re-entry, if it is in a cycle. Few inputs say which of those are re-entries.
    as_re_entry: Table<EdgeId, Option<CallId>>,
    /// The edges that are no first entry in the default metric, whose counts are of re-entries.
    is_re_entry: Table<EdgeId, bool>,
}

impl<'a> CallEdges<'a> {
    pub(crate) fn of(profile: &'a Profile) -> Result<Self> {
        let stacks = &profile.stacks;
        let depths = recursion_depths(profile);
        let call_of = |stack: StackId| {
            let site = stacks.node(stacks.node(stack).parent).frame;
            let call = Call::new(site, profile.leaf_function(stack));
            if depths[stack] > 1 { call.as_re_entry() } else { call }
        };
        let called = || stacks.iter().filter(|(_, node)| node.parent != StackId::ROOT);
        let mut found: Vec<(Call, Source)> =
            called().map(|(stack, _)| (call_of(stack), Source::Stack(stack))).collect();
        let topology = (!profile.graph.is_empty()).then(|| Topology::of(profile)).transpose()?;
        let mut graph = topology.map(|topology| GraphCalls::new(topology, &mut found));

        found.sort_unstable_by_key(|&(call, _)| call);
        let mut calls = Table::default();
        let mut call_of_stack = Table::filled(CallId::default(), stacks.len());
        for same in found.chunk_by(|a, b| a.0 == b.0) {
            let call = calls.push(same[0].0);
            for &(_, source) in same {
                match (source, &mut graph) {
                    (Source::Stack(stack), _) => call_of_stack[stack] = call,
                    (Source::Edge(edge), Some(graph)) => graph.as_stated[edge] = call,
                    (Source::ReEntry(edge), Some(graph)) => graph.as_re_entry[edge] = Some(call),
                    (_, None) => {}
                }
            }
        }

        // Each call is weighed at the least depth at which it has weight, so once in a stack.
        let weights = stacks.roll_up(profile.stack_weights(profile.default_metric));
        let mut least = Table::filled((true, u32::MAX), calls.len());
        for (stack, _) in called() {
            let known = &mut least[call_of_stack[stack]];
            *known = (weights[stack] == 0, depths[stack]).min(*known);
        }
        let mut is_weighed = Table::filled(false, stacks.len());
        called().for_each(|(id, _)| is_weighed[id] = depths[id] == least[call_of_stack[id]].1);
        Ok(Self {
            profile,
            calls,
            call_of_stack,
            is_weighed,
            graph,
            weights: Table::filled(0, stacks.len()),
            is_reached: Table::filled(false, stacks.len()),
        })
    }

    /// The figures of the whole profile.
    pub(crate) fn costs(&mut self, metric: MetricId) -> EdgeCosts {
        let mut costs = self.sampled_costs(metric, |_| true);
        self.add_graph_costs(metric, &mut costs);
        costs
    }

    /// The figures of some of the samples. Only stacks that have weight in the metric are visited.
    pub(crate) fn sampled_costs(
        &mut self,
        metric: MetricId,
        is_wanted: impl Fn(SampleKey) -> bool,
    ) -> EdgeCosts {
        let profile = self.profile;
        let mut costs = EdgeCosts {
            own: Table::filled(0, profile.frames.len()),
            calls: Table::filled(0, self.calls.len()),
            from_root: Table::filled(0, profile.function_count()),
            from_unknown: Table::default(),
            estimated: Vec::new(),
        };
        // Each stack comes after its parent.
        let mut reached = Vec::new();
        for (key, weight) in profile.samples.weights(metric).filter(|&(key, _)| is_wanted(key)) {
            costs.own[profile.stacks.node(key.stack).frame] += weight;
            self.weights[key.stack] += weight;
            let known = reached.len();
            let mut stack = key.stack;
            while stack != StackId::ROOT && !std::mem::replace(&mut self.is_reached[stack], true) {
                reached.push(stack);
                stack = profile.stacks.node(stack).parent;
            }
            reached[known..].reverse();
        }
        let counts_calls = profile.metrics[metric].counts_calls();
        for stack in reached.into_iter().rev() {
            self.is_reached[stack] = false;
            let weight = std::mem::take(&mut self.weights[stack]);
            let parent = profile.stacks.node(stack).parent;
            if parent == StackId::ROOT {
                costs.from_root[profile.leaf_function(stack)] += weight;
                continue;
            }
            if counts_calls || self.is_weighed[stack] {
                costs.calls[self.call_of_stack[stack]] += weight;
            }
            if !counts_calls {
                self.weights[parent] += weight;
            }
        }
        costs
    }

    /// Adds the figures that came as a call graph.
    pub(crate) fn add_graph_costs(&self, metric: MetricId, costs: &mut EdgeCosts) {
        if let Some(graph) = &self.graph {
            graph.add_costs(metric, costs);
        }
    }
}

/// What a call was found in.
#[derive(Clone, Copy)]
enum Source {
    Stack(StackId),
    Edge(EdgeId),
    ReEntry(EdgeId),
}

impl<'a> GraphCalls<'a> {
    /// Adds the graph's calls to `found`. Their ids are to be filled in once those are sorted.
    fn new(topology: Topology<'a>, found: &mut Vec<(Call, Source)>) -> Self {
        let fit = topology.fit(topology.profile.default_metric);
        let mut is_re_entry = Table::filled(false, topology.edges.len());
        for (id, edge) in topology.edges.iter() {
            let call = Call::new(edge.site, topology.function(edge.callee));
            found.push((call, Source::Edge(id)));
            let is_stated = edge.entry == Entry::Again || edge.caller == edge.callee;
            if is_stated || topology.is_in_cycle(id) {
                found.push((call.as_re_entry(), Source::ReEntry(id)));
                is_re_entry[id] = is_stated || fit.calls[id] == 0;
            }
        }
        Self {
            as_stated: Table::filled(CallId::default(), topology.edges.len()),
            as_re_entry: Table::filled(None, topology.edges.len()),
            is_re_entry,
            topology,
        }
    }

    fn add_costs(&self, metric: MetricId, costs: &mut EdgeCosts) {
        let graph = &self.topology;
        for &(_, frame, cost) in &graph.given[metric].own {
            costs.own[frame] += cost;
        }
        let fit = graph.fit(metric);
        let given = graph.call_costs(metric);
        let counts_calls = graph.profile.metrics[metric].counts_calls();
        let inclusive = graph.sums_by_callee(&fit);
        let counts = graph.counts();
        let all_counts = graph.sums_by_callee(counts);
        for (id, edge) in graph.edges.iter() {
            let re_entry = self.as_re_entry[id].filter(|_| self.is_re_entry[id]);
            let (call, cost) = match re_entry {
                Some(call) if counts_calls => (call, fit.calls[id]),
                Some(call) if fit.calls[id] == 0 => {
                    let whole = inclusive[edge.callee];
                    let by_count = || share(whole, counts.calls[id], all_counts[edge.callee]);
                    let most = whole.min(inclusive[edge.caller]);
                    (call, given[id].unwrap_or_else(by_count).clamp(0, most))
                }
                _ => (self.as_stated[id], fit.calls[id]),
            };
            costs.calls[call] = saturating_sum([costs.calls[call], cost]);
            if given[id].is_none() && cost > 0 {
                costs.estimated.push(call);
            }
        }
        costs.from_unknown = graph.nodes().map(|node| fit.entries[node]).collect();
    }
}

/// The part of a function's cost that `count` of its `all` calls have, if each costs the same.
fn share(cost: i64, count: i64, all: i64) -> i64 {
    (i128::from(cost) * i128::from(count) / i128::from(all.max(count).max(1))) as i64
}

/// For each stack, how many times its innermost function is in it.
pub(crate) fn recursion_depths(profile: &Profile) -> Table<StackId, u32> {
    let mut depths = Table::filled(0, profile.stacks.len());
    let mut open: Table<FunctionId, u32> = Table::filled(0, profile.function_count());
    // Stacks are in depth-first order, so each one's parent is on the way up from the last.
    let mut last = StackId::ROOT;
    for (stack, node) in profile.stacks.iter() {
        while last != node.parent {
            open[profile.leaf_function(last)] -= 1;
            last = profile.stacks.node(last).parent;
        }
        let depth = &mut open[profile.leaf_function(stack)];
        *depth += 1;
        depths[stack] = *depth;
        last = stack;
    }
    depths
}
