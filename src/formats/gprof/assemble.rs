//! From the tables of a report to a call graph.

use hashbrown::{HashMap, HashSet};

use super::report::{Entry, Report};
use super::rows::{Primary, Relative};
use crate::base::error::Result;
use crate::base::limits::NameBudget;
use crate::model::{Call, Metric, MetricId, ProfileBuilder, Symbol, Unit};

pub(super) fn assemble(report: &Report, profile: &mut ProfileBuilder) -> Result<()> {
    let cost = match report.in_cycles {
        true => profile.metric("cycles", Unit::Count),
        false => profile.metric(Metric::TIME, Unit::Microseconds),
    };
    let has_counts = report.flat.iter().any(|row| row.calls.is_some())
        || report.entries.iter().any(|it| it.primary.calls.is_some() || !it.callees.is_empty());
    let calls = has_counts.then(|| profile.declare(Metric::calls()));
    let mut graph = Graph { profile, cost, calls, names: NameBudget::default() };

    for row in &report.flat {
        graph.add_own(&row.name, row.own, row.calls)?;
    }
    let in_flat: HashSet<&str> = report.flat.iter().map(|row| row.name.as_str()).collect();
    let functions =
        || report.entries.iter().filter_map(|it| Some((it.primary.label.name.as_deref()?, it)));
    let in_graph: HashSet<&str> = functions().map(|(name, _)| name).collect();
    let cycles: HashMap<i64, i64> = (report.entries.iter().map(|entry| &entry.primary))
        .filter(|primary| primary.label.name.is_none())
        .filter_map(|primary| Some((primary.label.cycle?, whole_cost(primary))))
        .collect();

    let mut inclusive: HashMap<&str, i64> = HashMap::new();
    for (name, entry) in functions() {
        if !in_flat.contains(name) {
            graph.add_own(name, entry.primary.own, entry.primary.calls)?;
        }
        let entered = graph.add_callers(name, entry, &cycles)?;
        // gprof leaves out of a member's figure what it calls within its cycle.
        let sum = inclusive.entry(name).or_default();
        *sum = sum.saturating_add(entered.max(whole_cost(&entry.primary)));
        for callee in entry.callees.iter().filter(|it| !in_graph.contains(it.name.as_str())) {
            graph.add_call(name, &callee.name, callee.count, callee.cost)?;
        }
    }
    // Rounded figures can pass the sum of other rounded figures.
    let total = profile.so_far().metrics[cost].total;
    for (name, sum) in inclusive {
        let function = profile.function(Symbol::native(name));
        profile.add_inclusive_cost(function, cost, sum.min(total))?;
    }
    Ok(())
}

fn whole_cost(primary: &Primary) -> i64 {
    primary.own.saturating_add(primary.children)
}

/// gprof shares a function's cost among its callers by their counts. Doing so again keeps the
/// digits that its two decimals drop.
fn share(whole: i64, caller: &Relative) -> Option<i64> {
    let out_of = caller.out_of?.max(caller.count).max(1);
    Some((i128::from(whole) * i128::from(caller.count) / i128::from(out_of)) as i64)
}

struct Graph<'a> {
    profile: &'a mut ProfileBuilder,
    cost: MetricId,
    calls: Option<MetricId>,
    names: NameBudget,
}

impl Graph<'_> {
    fn add_own(&mut self, name: &str, cost: i64, calls: Option<i64>) -> Result<()> {
        let frame = self.profile.frame(Symbol::native(name));
        self.profile.add_own_cost(frame, self.cost, cost)?;
        let calls = self.calls.zip(calls);
        calls.map_or(Ok(()), |(metric, calls)| self.profile.add_own_cost(frame, metric, calls))
    }

    /// Returns the cost of the calls from outside the function's cycle.
    fn add_callers(
        &mut self,
        name: &str,
        entry: &Entry,
        cycles: &HashMap<i64, i64>,
    ) -> Result<i64> {
        let Entry { primary, callers, .. } = entry;
        let whole = match primary.label.cycle {
            Some(cycle) => cycles.get(&cycle).copied(),
            None => Some(whole_cost(primary)),
        };
        let mut entered: i64 = 0;
        for caller in callers {
            let cost = whole.and_then(|whole| share(whole, caller)).or(caller.cost);
            entered = entered.saturating_add(cost.unwrap_or(0));
            self.add_call(&caller.name, name, caller.count, cost)?;
        }
        if let Some(count) = primary.recursive_calls
            && callers.iter().all(|caller| caller.name != name)
        {
            self.add_call(name, name, count, None)?;
        }
        Ok(entered)
    }

    fn add_call(
        &mut self,
        caller: &str,
        callee: &str,
        count: i64,
        cost: Option<i64>,
    ) -> Result<()> {
        self.names.spend(caller.len() + callee.len())?;
        let site = self.profile.frame(Symbol::native(caller));
        let call = Call { site, callee: self.profile.function(Symbol::native(callee)) };
        if let Some(calls) = self.calls {
            self.profile.add_call_cost(call, calls, count)?;
        }
        cost.map_or(Ok(()), |cost| self.profile.add_call_cost(call, self.cost, cost))
    }
}
