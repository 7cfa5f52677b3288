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

    /// The unit that a producer's spelling stands for, such as `us`, `Seconds` or `KB`, and how many
    /// of it one of those is. Sizes go up by 1,024.
    pub(crate) fn parse(spelling: &str) -> Option<(Self, i64)> {
        let spelling = spelling.to_lowercase();
        let singular = spelling.strip_suffix('s').filter(|stem| stem.chars().count() > 2);
        Some(match singular.unwrap_or(&spelling) {
            "count" => (Self::Count, 1),
            "nanosecond" | "nsec" | "ns" => (Self::Nanoseconds, 1),
            "microsecond" | "usec" | "us" | "\u{b5}s" | "\u{3bc}s" => (Self::Microseconds, 1),
            "millisecond" | "msec" | "ms" => (Self::Milliseconds, 1),
            "second" | "sec" | "s" => (Self::Milliseconds, 1_000),
            "minute" | "min" => (Self::Milliseconds, 60_000),
            "hour" | "hr" | "hrs" | "h" => (Self::Milliseconds, 3_600_000),
            "byte" | "b" => (Self::Bytes, 1),
            "kilobyte" | "kbyte" | "kb" | "kib" => (Self::Bytes, 1 << 10),
            "megabyte" | "mbyte" | "mb" | "mib" => (Self::Bytes, 1 << 20),
            "gigabyte" | "gbyte" | "gb" | "gib" => (Self::Bytes, 1 << 30),
            "terabyte" | "tbyte" | "tb" | "tib" => (Self::Bytes, 1 << 40),
            _ => return None,
        })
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
