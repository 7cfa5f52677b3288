//! From the tables of a report to a call graph.

use hashbrown::{HashMap, HashSet};

use super::functions::{Functions, is_line};
use super::report::{Entry, Report};
use super::rows::{Index, Label, Relative};
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::model::{Call, FrameId, Measure, Metric, MetricId, ProfileBuilder, Unit};

pub(super) fn assemble(report: &Report, profile: &mut ProfileBuilder) -> Result<()> {
    let cost = if report.in_cycles {
        profile.metric_of("cycles", Unit::Count, Measure::Event)
    } else {
        profile.declare(Metric::time(Unit::Microseconds, Measure::CpuTime))
    };
    let has_counts = report.flat.iter().any(|row| row.calls.is_some())
        || report.entries.iter().any(|it| it.primary.calls.is_some() || !it.callees.is_empty());
    let calls = has_counts.then(|| profile.declare(Metric::calls()));
    let functions = Functions::of(report, profile);
    warn_of_missing_entries(report, &functions, profile);
    let is_by_line = report.entries.iter().any(|it| is_line(&it.primary.label.name));
    let mut graph = GraphBuilder { profile, functions: &functions, cost, calls, is_by_line };

    for (row, &frame) in report.flat.iter().zip(&functions.of_flat_row) {
        graph.add_own(frame, row.own, row.calls)?;
    }
    let in_flat: HashSet<FrameId> = functions.of_flat_row.iter().copied().collect();
    let cycle_costs = cycle_costs(report);
    let mut inclusive = Vec::new();
    for entry in report.entries.iter().filter(|entry| !entry.primary.label.name.is_empty()) {
        let frame = functions.of_entry[&entry.primary.index];
        if !in_flat.contains(&frame) {
            graph.add_own(frame, entry.primary.own, entry.primary.calls)?;
        }
        let entered = graph.add_calls(frame, entry, &cycle_costs)?;
        // gprof leaves out of a member's figure what it calls within its cycle.
        inclusive.push((frame, entered.max(entry.primary.whole_cost())));
    }
    if is_by_line {
        return Ok(());
    }
    // Rounded figures can pass the sum of other rounded figures.
    let total = profile.so_far().metrics[cost].total;
    for (frame, sum) in inclusive {
        let function = profile.so_far().frames[frame].function;
        profile.add_inclusive_cost(function, cost, sum.min(total))?;
    }
    if cycle_costs.values().any(|&cost| cost > 0) {
        profile.warn(Warning::estimated(
            "gprof does not time the calls within a cycle, so the inclusive costs of mutually \
             recursive functions are lower bounds",
        ));
    }
    Ok(())
}

/// The cost of each cycle as a whole, by its number.
fn cycle_costs(report: &Report) -> HashMap<i64, i64> {
    let primaries = report.entries.iter().map(|entry| &entry.primary);
    let nameless = primaries.filter(|primary| primary.label.name.is_empty());
    nameless.filter_map(|primary| Some((primary.label.cycle?, primary.whole_cost()))).collect()
}

/// A caller or callee with a number in square brackets has an entry, unless that is lost.
fn warn_of_missing_entries(
    report: &Report,
    functions: &Functions<'_>,
    profile: &mut ProfileBuilder,
) {
    let last = report.entries.iter().map(|entry| entry.primary.index).max();
    // gprof prints no entry for a function that has neither calls nor time.
    let callers = report.entries.iter().flat_map(|entry| &entry.callers);
    let callees = report.entries.iter().flat_map(|entry| &entry.callees);
    let timed = callers.filter(|caller| caller.cost.is_some_and(|cost| cost > 0));
    let relatives = timed.chain(callees.filter(|callee| callee.count > 0));
    let missing = relatives.filter_map(|relative| match relative.label.index {
        Some(Index::Entry(index)) if !functions.of_entry.contains_key(&index) => Some(index),
        _ => None,
    });
    match missing.min() {
        Some(index) if Some(index) < last => {
            profile.warn(Warning::skipped(format!("skipped the missing entry [{index}]")));
        }
        Some(_) => profile.warn(Warning::cut_off("the call graph is cut off")),
        None => {}
    }
}

/// gprof shares a function's cost among its callers by their counts. Doing so again keeps the
/// digits that its two decimals drop.
fn share(whole: i64, caller: &Relative) -> Option<i64> {
    let out_of = caller.out_of?.max(caller.count).max(1);
    Some((i128::from(whole) * i128::from(caller.count) / i128::from(out_of)) as i64)
}

struct GraphBuilder<'a> {
    profile: &'a mut ProfileBuilder,
    functions: &'a Functions<'a>,
    cost: MetricId,
    calls: Option<MetricId>,
    /// The report is of `gprof -l`, which gives a call the cost of its callee's first line alone.
    is_by_line: bool,
}

impl GraphBuilder<'_> {
    fn add_own(&mut self, frame: FrameId, cost: i64, calls: Option<i64>) -> Result<()> {
        self.profile.add_own_cost(frame, self.cost, cost)?;
        match self.calls.zip(calls) {
            Some((metric, calls)) => self.profile.add_own_cost(frame, metric, calls),
            None => Ok(()),
        }
    }

    /// Adds the calls of an entry, and returns the cost of those into it from outside its cycle.
    fn add_calls(
        &mut self,
        frame: FrameId,
        entry: &Entry,
        cycle_costs: &HashMap<i64, i64>,
    ) -> Result<i64> {
        let Entry { primary, callers, callees } = entry;
        let whole = match primary.label.cycle {
            Some(cycle) => cycle_costs.get(&cycle).copied(),
            None => Some(primary.whole_cost()),
        };
        let mut entered: i64 = 0;
        for caller in callers {
            let cost = whole.and_then(|whole| share(whole, caller)).or(caller.cost);
            entered = entered.saturating_add(cost.unwrap_or(0));
            let site = self.frame(&caller.label);
            self.add_call(site, frame, caller.count, cost)?;
        }
        let lists_itself = callers.iter().any(|caller| caller.label.index == primary.label.index);
        if let Some(count) = primary.recursive_calls.filter(|_| !lists_itself) {
            self.add_call(frame, frame, count, None)?;
        }
        // A callee that has an entry lists this call among its callers.
        for callee in callees.iter().filter(|it| self.functions.entry_of(&it.label).is_none()) {
            let target = self.frame(&callee.label);
            self.add_call(frame, target, callee.count, callee.cost)?;
        }
        Ok(entered)
    }

    fn frame(&mut self, label: &Label) -> FrameId {
        let entry = self.functions.entry_of(label);
        entry.unwrap_or_else(|| self.functions.homes.frame_named(&label.name, self.profile))
    }

    fn add_call(
        &mut self,
        site: FrameId,
        callee: FrameId,
        count: i64,
        cost: Option<i64>,
    ) -> Result<()> {
        let call = Call::new(site, self.profile.so_far().frames[callee].function);
        if let Some(calls) = self.calls {
            self.profile.add_call_cost(call, calls, count)?;
        }
        match cost.filter(|_| !self.is_by_line) {
            Some(cost) => self.profile.add_call_cost(call, self.cost, cost),
            None => Ok(()),
        }
    }
}
