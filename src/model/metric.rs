//! What is measured, and in which unit.

use std::fmt;

use super::table::id;

id!(
    /// A metric of one [`ProfileBuilder`](crate::ProfileBuilder).
    pub MetricId
);

/// The unit of a [`Metric`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unit {
    /// Samples, calls, cycles or other events.
    Count,
    /// Memory or traffic.
    Bytes,
    /// Time in nanoseconds.
    Nanoseconds,
    /// Time in microseconds.
    Microseconds,
    /// Time in milliseconds.
    Milliseconds,
}

impl Unit {
    pub(crate) const ALL: [Self; 5] =
        [Self::Count, Self::Bytes, Self::Nanoseconds, Self::Microseconds, Self::Milliseconds];

    /// The name that outputs use, such as `microseconds`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Count => "count",
            Self::Bytes => "bytes",
            Self::Nanoseconds => "nanoseconds",
            Self::Microseconds => "microseconds",
            Self::Milliseconds => "milliseconds",
        }
    }

    /// The length of one unit of time in nanoseconds, or `None` for other units.
    pub fn nanoseconds(self) -> Option<i64> {
        match self {
            Self::Nanoseconds => Some(1),
            Self::Microseconds => Some(1_000),
            Self::Milliseconds => Some(1_000_000),
            Self::Count | Self::Bytes => None,
        }
    }

    /// The unit that holds values of both exactly, if they measure the same kind of thing.
    pub(crate) fn common_with(self, other: Self) -> Option<Self> {
        match (self.nanoseconds(), other.nanoseconds()) {
            (Some(own), Some(others)) => Some(if own <= others { self } else { other }),
            _ => (self == other).then_some(self),
        }
    }

    /// What turns a value in this unit into one in a unit that is no coarser.
    pub(crate) fn factor_to(self, finer: Self) -> i64 {
        self.nanoseconds().zip(finer.nanoseconds()).map_or(1, |(own, finer)| own / finer)
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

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
    pub(super) fn count_in(&mut self, value: i64) -> crate::Result<()> {
        let magnitude = value.checked_abs().and_then(|size| self.magnitude.checked_add(size));
        self.magnitude = magnitude.ok_or_else(crate::Error::overflow)?;
        self.total += value;
        Ok(())
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.unit)
    }
}
