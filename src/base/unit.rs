//! The units of weights, and the one table of their spellings.

use std::fmt;

/// The unit of a [`Metric`](crate::Metric).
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
