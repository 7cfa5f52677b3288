//! What is measured, and in which unit.

use std::fmt;

use super::table::id;
use crate::base::error::{Error, Result};
use crate::base::unit::Unit;

id!(
    /// A metric of one [`ProfileBuilder`](crate::ProfileBuilder).
    pub MetricId
);

/// One quantity that a profile measures.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Metric {
    /// Such as `time`, `samples`, `calls` or the name of a hardware event.
    pub name: String,
    /// The unit of all its values.
    pub unit: Unit,
    /// The sum over the whole profile.
    pub total: i64,
    /// The sum of absolute values. While this fits, no partial sum can overflow.
    pub(crate) magnitude: i64,
}

impl Metric {
    pub(crate) const TIME: &str = "time";
    pub(crate) const SAMPLES: &str = "samples";
    pub(crate) const CALLS: &str = "calls";

    /// The name for the samples of an event that is not a profile's first.
    pub(crate) fn samples_of(event: &str) -> String {
        format!("{event} {}", Self::SAMPLES)
    }

    /// The event in a name from [`Self::samples_of`].
    pub(crate) fn event_in(name: &str) -> Option<&str> {
        name.strip_suffix(Self::SAMPLES)?.strip_suffix(' ')
    }

    pub(crate) fn new(name: &str, unit: Unit) -> Self {
        Self { name: name.to_owned(), unit, total: 0, magnitude: 0 }
    }

    /// Whether it holds measured call counts, which never roll up to a caller.
    pub(crate) fn counts_calls(&self) -> bool {
        self.name == Self::CALLS && self.unit == Unit::Count
    }

    pub(crate) fn has_negatives(&self) -> bool {
        self.total != self.magnitude
    }

    /// The word to put after a value: the unit, or for a count the thing counted.
    pub(crate) fn noun(&self) -> &str {
        if self.unit == Unit::Count { &self.name } else { self.unit.name() }
    }

    #[inline]
    pub(super) fn count_in(&mut self, value: i64) -> Result<()> {
        let magnitude = value.checked_abs().and_then(|size| self.magnitude.checked_add(size));
        self.magnitude = magnitude.ok_or_else(Error::overflow)?;
        self.total += value;
        Ok(())
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.unit)
    }
}
