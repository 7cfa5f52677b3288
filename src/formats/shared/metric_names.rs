//! What a metric measures, in formats that give it nothing but a name and a unit.

use crate::model::{Measure, Metric, Unit};

/// The metrics with these names and units, each with the meaning that profilers give its name.
pub(crate) fn metrics_named(columns: &[(&str, Unit)]) -> Vec<Metric> {
    let counts_of = |event: &str| Metric::samples_of(event).name;
    let events: hashbrown::HashMap<String, &str> =
        columns.iter().map(|&(name, _)| (counts_of(name), name)).collect();
    let is_counted = |name: &str| columns.iter().any(|&(other, _)| other == counts_of(name));
    // Beside several events, plain `samples` are those of the one that has no count of its own.
    let has_several_events = columns.iter().any(|(name, _)| events.contains_key(*name));
    let mut names = columns.iter().map(|&(name, _)| name);
    let first_event = names
        .find(|&name| name != Metric::SAMPLES && !events.contains_key(name) && !is_counted(name))
        .filter(|_| has_several_events);
    let metric = |&(name, unit): &(&str, Unit)| match (events.get(name), first_event) {
        (Some(event), _) if unit == Unit::Count => Metric::samples_of(event),
        (_, Some(event)) if name == Metric::SAMPLES && unit == Unit::Count => {
            Metric::samples_of_first(event)
        }
        _ => metric_named(name, unit),
    };
    columns.iter().map(metric).collect()
}

/// The metric with this name and unit, with the meaning that profilers give the name.
pub(crate) fn metric_named(name: &str, unit: Unit) -> Metric {
    let is_time = unit.nanoseconds().is_some();
    let measure = match name {
        Metric::CALLS if unit == Unit::Count => Measure::Calls,
        Metric::SAMPLES if unit == Unit::Count => Measure::Samples,
        "cpu" | "cpu-clock" | "task-clock" if is_time => Measure::CpuTime,
        "wall" if is_time => Measure::WallTime,
        "delay" | "off_cpu" | "offcpu-time" if is_time => Measure::Waiting,
        "allocated_space" | "allocated_objects" | "alloc_space" | "alloc_objects"
        | "inuse_space" | "inuse_objects" => Measure::Allocation,
        _ => Measure::Unstated,
    };
    Metric::new(name, unit, measure)
}
