//! From the inclusive figures of a run's calls to a call graph with self costs.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::{ARROW, split_recursion};
use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::model::{Call, FrameId, FunctionId, Measure, Metric, ProfileBuilder, Symbol, Unit};

/// One of the numbers that a call can have.
struct Figure {
    key: &'static str,
    name: &'static str,
    unit: Unit,
    measure: Measure,
    /// It is the change in a level, which can fall.
    is_signed: bool,
}

const fn cost(key: &'static str, name: &'static str, unit: Unit, measure: Measure) -> Figure {
    Figure { key, name, unit, measure, is_signed: false }
}

const fn change(key: &'static str, name: &'static str) -> Figure {
    Figure { is_signed: true, ..cost(key, name, Unit::Bytes, Measure::Allocation) }
}

const FIGURES: [Figure; 10] = [
    cost("wt", Metric::TIME, Unit::Microseconds, Measure::WallTime),
    cost("ct", Metric::CALLS, Unit::Count, Measure::Calls),
    cost("cpu", "cpu_time", Unit::Microseconds, Measure::CpuTime),
    cost("ut", "user_time", Unit::Microseconds, Measure::CpuTime),
    cost("st", "system_time", Unit::Microseconds, Measure::CpuTime),
    change("mu", "memory"),
    change("pmu", "peak_memory"),
    cost("mem.aa", "allocated", Unit::Bytes, Measure::Allocation),
    cost("mem.na", "allocations", Unit::Count, Measure::Allocation),
    cost("mem.nf", "frees", Unit::Count, Measure::Allocation),
];

/// All the calls from one function to another, at one depth of recursion.
struct Edge<'a> {
    /// A root has none.
    caller: Option<FrameId>,
    callee: FrameId,
    /// The callee was already running, so its inclusive cost has these figures already.
    is_recursive: bool,
    figures: &'a Map<String, Value>,
}

pub(super) fn add(run: &Map<String, Value>, profile: &mut ProfileBuilder) -> Result<()> {
    let edges = edges(run, profile);
    let called: hashbrown::HashSet<FrameId> = edges.iter().map(|edge| edge.callee).collect();
    let lacks_call = |edge: &Edge<'_>| edge.caller.is_some_and(|caller| !called.contains(&caller));
    if edges.iter().any(lacks_call) {
        profile
            .warn(Warning::skipped("skipped missing calls: a function has callees and no caller"));
    }
    let is_present =
        |figure: &&Figure| edges.iter().any(|edge| edge.figures.contains_key(figure.key));
    FIGURES.iter().filter(is_present).try_for_each(|figure| add_figure(figure, &edges, profile))
}

fn edges<'a>(run: &'a Map<String, Value>, profile: &mut ProfileBuilder) -> Vec<Edge<'a>> {
    let edge = |(key, figures): (&String, &'a Value)| {
        let Some(figures) = figures.as_object() else {
            profile.warn(Warning::skipped("skipped a call that has no figures"));
            return None;
        };
        let (caller, callee) = key.split_once(ARROW).unzip();
        let callee = callee.unwrap_or(key);
        let mut frame = |name| profile.frame(Symbol::script(split_recursion(name).0, "", 0));
        let is_recursive = split_recursion(callee).1;
        Some(Edge { caller: caller.map(&mut frame), callee: frame(callee), is_recursive, figures })
    };
    run.iter().filter_map(edge).collect()
}

/// A function's self cost is what its callers spent in it, less what it spent in its callees.
fn add_figure(figure: &Figure, edges: &[Edge<'_>], profile: &mut ProfileBuilder) -> Result<()> {
    let metric = profile.declare(Metric::new(figure.name, figure.unit, figure.measure));
    let is_count = figure.measure == Measure::Calls;
    let mut own_costs: BTreeMap<FrameId, i128> = BTreeMap::new();
    for edge in edges {
        let value = whole_number(edge.figures.get(figure.key), profile)?;
        let callee: FunctionId = profile.so_far().frames[edge.callee].function;
        *own_costs.entry(edge.callee).or_default() += i128::from(value);
        if !is_count && !edge.is_recursive {
            profile.add_inclusive_cost(callee, metric, value)?;
        }
        if let Some(caller) = edge.caller {
            profile.add_call_cost(Call::new(caller, callee), metric, value)?;
            *own_costs.entry(caller).or_default() -= if is_count { 0 } else { i128::from(value) };
        }
    }
    for (frame, mut cost) in own_costs {
        if cost < 0 && !figure.is_signed {
            let message = "took a self cost as zero, as the function's callees cost more than it";
            profile.warn(Warning::repaired(message));
            cost = 0;
        }
        profile.add_own_cost(frame, metric, cost.try_into().map_err(|_| Error::overflow())?)?;
    }
    Ok(())
}

/// The average that `xhprof_aggregate_runs` makes of several runs has fractions.
fn whole_number(value: Option<&Value>, profile: &mut ProfileBuilder) -> Result<i64> {
    let Some(value) = value else { return Ok(0) };
    if let Some(whole) = value.as_i64() {
        return Ok(whole);
    }
    let Some(number) = value.as_f64() else {
        profile.warn(Warning::skipped("skipped a figure that is no number"));
        return Ok(0);
    };
    if number.fract() != 0.0 {
        profile.warn(Warning::estimated("rounded an averaged figure to a whole number"));
    }
    if number.abs() < i64::MAX as f64 { Ok(number.round() as i64) } else { Err(Error::overflow()) }
}
