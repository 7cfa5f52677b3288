//! The first line of a text profile, and how it says to turn sampled figures into estimates.

use crate::base::error::{Error, Result};
use crate::input::number;
use crate::model::Unit;

const JAVA_HEAP_RATE: i64 = 512 << 10;

pub(super) enum Heading {
    Heap {
        rate: i64,
        has_allocations: bool,
        objects: i64,
    },
    JavaHeap,
    Contention {
        period: i64,
        delay: Delay,
    },
    /// Go's goroutines or threads.
    Count {
        name: String,
        total: i64,
    },
}

/// What a contention profile measures waiting in.
#[derive(Clone, Copy)]
pub(super) enum Delay {
    Cycles { per_second: Option<i64> },
    Time(Unit),
}

/// The figures before the `@` of `3: 96 [7: 224] @` or `5760 2 @`.
pub(super) fn figures(text: &str) -> Option<Vec<i64>> {
    let words = text.split([' ', '\t', ':', '[', ']']).filter(|word| !word.is_empty());
    words.take(5).map(|word| word.parse().ok()).collect()
}

impl Heading {
    /// ```text
    /// heap profile: 3: 96 [7: 224] @ heap_v2/524288
    /// --- contentionz 1 ---
    /// goroutine profile: total 4
    /// ```
    pub(super) fn parse(line: &[u8]) -> Option<Self> {
        let line = line.trim_ascii();
        if let Some(rest) = line.strip_prefix(b"heap profile:") {
            return Self::heap(std::str::from_utf8(rest).ok()?);
        }
        for name in ["goroutine", "threadcreate"] {
            if let Some(rest) = line.strip_prefix(name.as_bytes()) {
                let total = number::integer(rest.strip_prefix(b" profile: total ")?)?;
                return Some(Self::Count { name: name.to_owned(), total });
            }
        }
        match line {
            b"--- heapz 1 ---" => Some(Self::JavaHeap),
            b"--- contentionz 1 ---" | b"--- contention:" | b"--- mutex:" => {
                Some(Self::Contention { period: 1, delay: Delay::Cycles { per_second: None } })
            }
            _ => None,
        }
    }

    fn heap(text: &str) -> Option<Self> {
        let (totals, kind) = text.split_once('@')?;
        let [objects, bytes, all_objects, all_bytes] = figures(totals)?[..] else { return None };
        let (kind, rate) = kind.trim().split_once('/').unwrap_or((kind.trim(), "0"));
        let rate = match kind {
            "heap_v2" | "heapz_v2" => rate.parse().ok()?,
            // This older heading gives twice the mean distance between samples.
            "heap" => rate.parse::<i64>().ok()? / 2,
            "heapprofile" | "growth" | "growthz" | "fragmentation" | "fragmentationz" => 0,
            _ => return None,
        };
        let differs = |all, in_use| all != in_use && all != 0;
        let has_allocations = differs(all_objects, objects) || differs(all_bytes, bytes);
        Some(Self::Heap { rate, has_allocations, objects })
    }

    /// Takes in a line such as `sampling period = 100`. False if it makes no sense.
    pub(super) fn set(&mut self, key: &str, value: &str) -> bool {
        let Self::Contention { period, delay } = self else { return true };
        match (key, value.parse::<i64>()) {
            ("sampling period", Ok(value)) => *period = value.max(1),
            ("cycles/second", Ok(value)) => {
                *delay = Delay::Cycles { per_second: (value > 0).then_some(value) };
            }
            ("resolution", _) => match Unit::parse(value) {
                Some((unit, 1)) => *delay = Delay::Time(unit),
                _ => return false,
            },
            ("format" | "ms since reset" | "discarded samples", _) => {}
            _ => return false,
        }
        true
    }

    /// The names are pprof's.
    pub(super) fn metrics(&self) -> Vec<(&str, Unit)> {
        let in_use = [("inuse_objects", Unit::Count), ("inuse_space", Unit::Bytes)];
        match self {
            Self::Heap { has_allocations: true, .. } => {
                [[("alloc_objects", Unit::Count), ("alloc_space", Unit::Bytes)], in_use].concat()
            }
            Self::Heap { .. } => vec![("objects", Unit::Count), ("space", Unit::Bytes)],
            Self::JavaHeap => in_use.to_vec(),
            Self::Contention { delay, .. } => {
                let delay = match *delay {
                    Delay::Cycles { per_second: None } => ("cycles", Unit::Count),
                    Delay::Cycles { .. } => ("delay", Unit::Nanoseconds),
                    Delay::Time(unit) => ("delay", unit),
                };
                vec![("contentions", Unit::Count), delay]
            }
            Self::Count { name, .. } => vec![(name, Unit::Count)],
        }
    }

    /// What the first figures of all rows should add up to.
    pub(super) fn total(&self) -> Option<i64> {
        match *self {
            Self::Heap { objects: total, .. } | Self::Count { total, .. } => Some(total),
            Self::JavaHeap | Self::Contention { .. } => None,
        }
    }

    /// A row's value in each metric. `None` if it has the wrong number of figures.
    pub(super) fn values(&self, figures: &[i64]) -> Result<Option<Vec<i64>>> {
        Ok(Some(match (self, figures) {
            (&Self::Heap { rate, has_allocations, .. }, &[objects, bytes, all, all_bytes]) => {
                let in_use = unsampled(objects, bytes, rate)?;
                if has_allocations {
                    [unsampled(all, all_bytes, rate)?, in_use].concat()
                } else {
                    in_use.to_vec()
                }
            }
            (Self::JavaHeap, &[bytes, objects]) => {
                unsampled(objects, bytes, JAVA_HEAP_RATE)?.to_vec()
            }
            (&Self::Contention { period, delay }, &[waited, count]) => {
                let scaled = |value: i64| value.checked_mul(period).ok_or_else(Error::overflow);
                let waited = match delay {
                    Delay::Cycles { per_second: Some(rate) } => {
                        truncated(waited as f64 * period as f64 / (rate as f64 / 1e9))?
                    }
                    _ => scaled(waited)?,
                };
                vec![scaled(count)?, waited]
            }
            (Self::Count { .. }, &[count]) => vec![count],
            _ => return Ok(None),
        }))
    }
}

/// Samples are a Poisson process over bytes, so an object is seen with odds `1 - e^(-size/rate)`.
fn unsampled(objects: i64, bytes: i64, rate: i64) -> Result<[i64; 2]> {
    if rate <= 1 || objects == 0 || bytes == 0 {
        return Ok([objects, bytes]);
    }
    let (objects, bytes) = (objects as f64, bytes as f64);
    let scale = 1.0 / (1.0 - (-(bytes / objects) / rate as f64).exp());
    Ok([truncated(objects * scale)?, truncated(bytes * scale)?])
}

/// pprof cuts off each row's fraction, and the figures are to be the same as its.
fn truncated(value: f64) -> Result<i64> {
    (value.abs() < i64::MAX as f64).then_some(value as i64).ok_or_else(Error::overflow)
}
