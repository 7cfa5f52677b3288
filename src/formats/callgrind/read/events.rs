//! The metric that an event stands for.

use super::Creator;
use crate::model::{Metric, Unit};

pub(super) struct Meaning {
    pub(super) name: String,
    pub(super) unit: Unit,
    /// Turns the event's values into the unit.
    pub(super) factor: i64,
}

/// `long_name` is from the event's `event:` line, such as `time (microseconds)`.
pub(super) fn meaning(event: &str, long_name: Option<&str>, creator: Creator) -> Meaning {
    let stated = long_name.filter(|_| creator.is_thorough()).and_then(split_unit);
    let (name, (unit, factor)) = match (stated.or_else(|| split_unit(event)), event, creator) {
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
