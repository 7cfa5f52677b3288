//! The metric that an event stands for.

use super::creator::Creator;
use super::header::Header;
use super::sums::EventId;
use crate::base::error::{Error, Result};
use crate::formats::shared::metric_names::metrics_named;
use crate::model::{Measure, Metric, MetricId, ProfileBuilder, Table, Unit};

/// Where the costs of an event go.
pub(super) struct Column {
    pub(super) metric: MetricId,
    /// Turns the event's values into the metric's unit.
    factor: i64,
    pub(super) counts_calls: bool,
    pub(super) has_inclusive_costs: bool,
}

impl Column {
    pub(super) fn scale(&self, cost: i64) -> Result<i64> {
        cost.checked_mul(self.factor).ok_or_else(Error::overflow)
    }
}

/// Declares a metric for each event.
pub(super) fn columns(header: &Header, profile: &mut ProfileBuilder) -> Table<EventId, Column> {
    let meanings: Vec<Meaning> = header.events.values().map(|it| meaning(it, header)).collect();
    let names: Vec<(&str, Unit)> = meanings.iter().map(|it| (it.name.as_str(), it.unit)).collect();
    let mut columns = Table::default();
    for ((mut metric, meaning), event) in
        metrics_named(&names).into_iter().zip(&meanings).zip(header.events.values())
    {
        metric.measure = measure(event, metric.unit, header).unwrap_or(metric.measure);
        let counts_calls = metric.counts_calls();
        columns.push(Column {
            metric: profile.declare(metric),
            factor: meaning.factor,
            counts_calls,
            has_inclusive_costs: !counts_calls && !header.self_only.contains(event),
        });
    }
    columns
}

/// What the file or its creator says that an event measures.
fn measure(event: &str, unit: Unit, header: &Header) -> Option<Measure> {
    match (header.creator, unit) {
        (Creator::Profconv, _) => header.measures.get(event).copied(),
        (Creator::Xdebug, Unit::Bytes) => Some(Measure::Allocation),
        (Creator::Xdebug, _) if unit.nanoseconds().is_some() => Some(Measure::WallTime),
        (Creator::Callgrind | Creator::Cachegrind, Unit::Count) => Some(Measure::Event),
        _ => None,
    }
}

struct Meaning {
    name: String,
    unit: Unit,
    factor: i64,
}

fn meaning(event: &str, header: &Header) -> Meaning {
    let creator = header.creator;
    // An `event:` line gives a long name, such as `time (microseconds)`.
    let long_name = header.long_names.get(event);
    let stated = long_name.filter(|_| matches!(creator, Creator::Callgrind | Creator::Profconv));
    let with_unit = stated.and_then(|name| split_unit(name)).or_else(|| split_unit(event));
    let (name, (unit, factor)) = match (with_unit, event, creator) {
        (Some((name, unit)), ..) => (name, unit),
        // Before version 3, Xdebug named no units.
        (None, "Time", Creator::Xdebug) => (event, (Unit::Microseconds, 1)),
        (None, "Memory", Creator::Xdebug) => (event, (Unit::Bytes, 1)),
        (None, ..) => match unit_of(event) {
            Some(unit) if unit.0.nanoseconds().is_some() && event.len() > 1 => (Metric::TIME, unit),
            Some(unit @ (Unit::Bytes, _)) if event.len() > 2 => (event, unit),
            _ => (event, (Unit::Count, 1)),
        },
    };
    let name = if creator == Creator::Xdebug { name.to_lowercase() } else { name.to_owned() };
    Meaning { name, unit, factor }
}

/// `Time_(10ns)`, `cpu(ms)`, `time (microseconds)`, `sysTime (elapsed ms)`
fn split_unit(text: &str) -> Option<(&str, (Unit, i64))> {
    let (name, unit) = text.strip_suffix(')')?.rsplit_once('(')?;
    Some((name.strip_suffix([' ', '_']).unwrap_or(name), unit_of(unit.rsplit(' ').next()?)?))
}

fn unit_of(text: &str) -> Option<(Unit, i64)> {
    if text == "10ns" { Some((Unit::Nanoseconds, 10)) } else { Unit::parse(text) }
}
