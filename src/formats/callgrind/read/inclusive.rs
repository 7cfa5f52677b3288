//! Inclusive costs, which the format leaves to be worked out from the calls.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::creator::Creator;
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::model::{Cycles, Entry, FunctionId, GroupId, MetricId, Profile, ProfileBuilder, Table};

/// Valgrind's calls include a few events that it books to no line. More than one part in this many
/// is a contradiction.
const SLACK: i64 = 100;

/// The costs of the calls from the functions that our writer adds.
pub(super) type RootCalls = HashMap<(MetricId, FunctionId), i64>;

pub(super) fn add_inclusive_costs(
    profile: &mut ProfileBuilder,
    metrics: &BTreeSet<MetricId>,
    root_calls: &RootCalls,
    creator: Creator,
) -> Result<()> {
    let graph = Graph::of(profile.so_far(), metrics);
    let mut findings = Findings::default();
    for &metric in metrics {
        let costs = match creator {
            Creator::Profconv => graph.as_written(metric, root_calls),
            _ => graph.within_total(profile.so_far(), metric, &mut findings),
        };
        costs.iter().try_for_each(|(id, &cost)| profile.add_inclusive_cost(id, metric, cost))?;
    }
    if findings.exceeds_total {
        profile.warn(Warning::note(
            "some calls cost more than the whole profile; they are shown as the file gives them",
        ));
    }
    let has_cycles = graph.cycles.sizes.values().any(|&size| size > 1);
    if findings.calls_overlap || has_cycles && !creator.marks_re_entries() {
        profile.warn(Warning::estimated(
            "the calls among mutually recursive functions overlap, so the inclusive costs of \
             those functions are upper bounds",
        ));
    }
    Ok(())
}

/// What the calls of an undamaged file show, in its default metric.
#[derive(Default)]
struct Findings {
    /// Calls within a cycle cost more than the cycle, so re-entries are among them.
    calls_overlap: bool,
    exceeds_total: bool,
}

/// A function's costs in one metric. Direct recursion and stated re-entries add to neither.
#[derive(Clone, Copy, Default)]
struct Costs {
    /// Its self cost, and its calls that leave its cycle.
    spent: i64,
    /// The calls of it.
    called: i64,
}

struct Graph {
    cycles: Cycles,
    has_callers: Table<FunctionId, bool>,
    has_way_in: Table<GroupId, bool>,
    /// Empty for a metric that has no inclusive costs.
    costs: Table<MetricId, Table<FunctionId, Costs>>,
}

impl Graph {
    fn of(profile: &Profile, metrics: &BTreeSet<MetricId>) -> Self {
        let functions = profile.function_count();
        let function = |frame| profile.frames[frame].function;
        let links = profile.graph.calls.distinct_keys().map(|it| (function(it.site), it.callee));
        let links: Vec<_> = links.filter(|(caller, callee)| caller != callee).collect();
        let cycles = Cycles::of(functions, links.iter().copied());
        let group_of = &cycles.group_of;
        let entering = links.iter().filter(|&&(from, to)| group_of[from] != group_of[to]);
        let is_entered = Table::marking(functions, entering.map(|&(_, callee)| callee));

        let length = |metric| if metrics.contains(&metric) { functions } else { 0 };
        let mut costs: Table<MetricId, Table<FunctionId, Costs>> =
            profile.metrics.ids().map(|it| Table::filled(Costs::default(), length(it))).collect();
        let add = |sum: &mut i64, cost| *sum = sum.saturating_add(cost);
        for (frame, metric, cost) in profile.graph.own.iter() {
            if costs[metric].len() > 0 {
                add(&mut costs[metric][function(frame)].spent, cost);
            }
        }
        for (call, metric, cost) in profile.graph.calls.iter() {
            let caller = function(call.site);
            if costs[metric].len() > 0 && caller != call.callee && call.entry != Entry::Again {
                add(&mut costs[metric][call.callee].called, cost);
                if group_of[caller] != group_of[call.callee] {
                    add(&mut costs[metric][caller].spent, cost);
                }
            }
        }
        Self {
            has_callers: Table::marking(functions, links.iter().map(|&(_, callee)| callee)),
            has_way_in: Table::marking(
                cycles.sizes.len(),
                is_entered.marked().map(|id| group_of[id]),
            ),
            cycles,
            costs,
        }
    }

    /// In our own files the first entries of a function add up exactly, if there are any.
    fn as_written(&self, metric: MetricId, root_calls: &RootCalls) -> Table<FunctionId, i64> {
        let inclusive = |(id, costs): (FunctionId, &Costs)| match root_calls.get(&(metric, id)) {
            None if !self.has_callers[id] => costs.spent,
            from_root => costs.called.saturating_add(from_root.copied().unwrap_or(0)),
        };
        self.costs[metric].iter().map(inclusive).collect()
    }

    /// The calls into each function, but no less than it spends, and no more than its whole cycle
    /// does. That is cut to the total, unless the file plainly says more.
    fn within_total(
        &self,
        profile: &Profile,
        metric: MetricId,
        findings: &mut Findings,
    ) -> Table<FunctionId, i64> {
        let Cycles { group_of, sizes, .. } = &self.cycles;
        let mut wholes: Table<GroupId, i64> = Table::filled(0, sizes.len());
        for (id, costs) in self.costs[metric].iter().filter(|&(id, _)| sizes[group_of[id]] > 1) {
            wholes[group_of[id]] = wholes[group_of[id]].saturating_add(costs.spent);
        }
        // A damaged file has lost some self costs, so its calls are bound to seem too large.
        let is_whole = profile.warnings().is_empty();
        let is_telling = is_whole && metric == profile.default_metric;
        // Where some costs are negative, a part can well be larger than the total.
        let most = profile.metrics[metric].magnitude;
        let exceeds = |cost: i64, bound: i64| cost.saturating_sub(bound) > bound / SLACK;
        let inclusive = |(id, &Costs { spent, called }): (FunctionId, &Costs)| {
            let group = group_of[id];
            if sizes[group] == 1 {
                let cost = if called == 0 { spent } else { called.max(spent) };
                // Outside cycles nothing is counted twice, so an excess is what the file says.
                findings.exceeds_total |= is_telling && exceeds(cost, most);
                return if is_whole && exceeds(cost, most) { cost } else { cost.min(most) };
            }
            let whole = wholes[group];
            findings.calls_overlap |= is_telling && exceeds(called, whole);
            // Only re-entered, in a cycle that nothing calls: the run began here.
            let is_start = called == 0 && !self.has_way_in[group];
            most.min(if is_start { whole } else { called.min(whole).max(spent) })
        };
        self.costs[metric].iter().map(inclusive).collect()
    }
}
