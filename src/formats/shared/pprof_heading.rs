//! The first line of a text profile from gperftools or Go, and how it says to turn sampled figures
//! into estimates.
//!
//! ```text
//! heap profile: 3: 96 [7: 224] @ heap_v2/524288
//! --- contentionz 1 ---
//! goroutine profile: total 4
//! ```

use bstr::ByteSlice;

use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::input::{Probe, number};
use crate::model::{Measure, Metric, Period, ProfileBuilder, Unit};

/// The mean number of bytes between two samples of a Java heap, whose profile does not state it.
const JAVA_HEAP_RATE: i64 = 512 << 10;
/// A coincidence that is rarer than one in this many is not worth a warning.
const NEGLIGIBLE_ODDS: f64 = 1_000.0;

pub(crate) enum Heading {
    Heap(Heap),
    JavaHeap,
    Contention(Contention),
    /// Go's goroutines, its threads, or whatever a program counts.
    Count {
        name: String,
        total: i64,
    },
}

pub(crate) struct Heap {
    /// The mean number of bytes between samples, or zero if every allocation was recorded.
    rate: i64,
    /// Objects and bytes in use, then objects and bytes ever allocated.
    totals: [i64; 4],
}

pub(crate) struct Contention {
    /// One contention in this many was recorded.
    period: i64,
    /// Whether this is Go's mutex profile, whose figures may include the period already.
    is_go_mutex: bool,
    /// What turns recorded figures into estimates.
    scale: i64,
    delay: Delay,
}

/// What a contention profile measures waiting in.
#[derive(Clone, Copy)]
enum Delay {
    Cycles { per_second: Option<i64> },
    Time(Unit),
}

/// The figures before the `@` of `3: 96 [7: 224] @` or `5760 2 @`.
pub(crate) fn figures(text: &str) -> Option<Vec<i64>> {
    let words = text.split([' ', '\t', ':', '[', ']']).filter(|word| !word.is_empty());
    words.take(5).map(|word| word.parse().ok()).collect()
}

/// Whether a heading is followed by the comments in which Go names the frames of a row.
pub(crate) fn has_named_frames(probe: &Probe<'_>) -> bool {
    let is_frame = |line: &[u8]| {
        let comment = line.trim_ascii_start().strip_prefix(b"#");
        let frame = comment.and_then(|comment| comment.trim_ascii_start().strip_prefix(b"0x"));
        frame.is_some_and(|frame| frame.contains_str("+0x") || number::is_hex(frame))
    };
    let mut lines = probe.lines().filter(|line| !line.is_empty());
    lines.any(|line| Heading::parse(line).is_some()) && lines.take(16).any(is_frame)
}

impl Heading {
    pub(crate) fn parse(line: &[u8]) -> Option<Self> {
        let line = line.trim_ascii();
        if let Some(rest) = line.strip_prefix(b"heap profile:") {
            return Heap::parse(str::from_utf8(rest).ok()?).map(Self::Heap);
        }
        if let Some((name, total)) = line.split_once_str(" profile: total ") {
            let name = str::from_utf8(name).ok().filter(|name| !name.contains(' '))?.to_owned();
            return Some(Self::Count { name, total: number::integer(total)? });
        }
        match line {
            b"--- heapz 1 ---" => Some(Self::JavaHeap),
            b"--- contentionz 1 ---" | b"--- contention:" | b"--- mutex:" => {
                Some(Self::Contention(Contention {
                    period: 1,
                    is_go_mutex: line == b"--- mutex:",
                    scale: 1,
                    delay: Delay::Cycles { per_second: None },
                }))
            }
            _ => None,
        }
    }

    /// Takes in a line such as `sampling period = 100`. False if it is no setting of this profile.
    pub(crate) fn set(&mut self, key: &str, value: &str) -> bool {
        match self {
            Self::Contention(contention) => contention.set(key, value),
            Self::JavaHeap => matches!(key, "format" | "resolution"),
            Self::Heap(_) | Self::Count { .. } => false,
        }
    }

    /// The metrics, under the names that pprof gives them.
    pub(crate) fn metrics(&self) -> Vec<Metric> {
        let memory = |objects, space| {
            let objects = Metric::new(objects, Unit::Count, Measure::Allocation);
            vec![objects, Metric::new(space, Unit::Bytes, Measure::Allocation)]
        };
        let in_use = memory("inuse_objects", "inuse_space");
        match self {
            Self::Heap(heap) if heap.has_freed_memory() => {
                [memory("alloc_objects", "alloc_space"), in_use].concat()
            }
            Self::Heap(_) => memory("objects", "space"),
            Self::JavaHeap => in_use,
            Self::Contention(contention) => contention.metrics(),
            Self::Count { name, .. } => vec![Metric::new(name, Unit::Count, Measure::Unstated)],
        }
    }

    pub(crate) fn period(&self) -> Period {
        let (event, unit, value) = match self {
            Self::Heap(heap) => ("space", Unit::Bytes, heap.rate.max(1)),
            Self::JavaHeap => ("space", Unit::Bytes, JAVA_HEAP_RATE),
            Self::Contention(contention) => ("contentions", Unit::Count, contention.period),
            Self::Count { name, .. } => (name.as_str(), Unit::Count, 1),
        };
        Period { event: event.to_owned(), unit, value }
    }

    pub(crate) fn figures_in_a_row(&self) -> usize {
        match self {
            Self::Heap(_) => 4,
            Self::JavaHeap | Self::Contention(_) => 2,
            Self::Count { .. } => 1,
        }
    }

    /// What the heading's totals hold beyond these rows, as the figures of one more row.
    pub(crate) fn beyond<'a>(&self, rows: impl Iterator<Item = &'a [i64]>) -> Option<Vec<i64>> {
        let totals = match self {
            Self::Heap(heap) => &heap.totals[..],
            Self::Count { total, .. } => std::slice::from_ref(total),
            Self::JavaHeap | Self::Contention(_) => return None,
        };
        let mut sums = vec![0_i64; totals.len()];
        for row in rows {
            sums.iter_mut().zip(row).for_each(|(sum, &figure)| *sum = sum.saturating_add(figure));
        }
        let lack = |(total, sum): (&i64, i64)| total.saturating_sub(sum).max(0);
        let mut figures: Vec<i64> = totals.iter().zip(sums).map(lack).collect();
        // Go can add a byte to its total, so bytes are missing only where objects are.
        figures.chunks_mut(2).filter(|pair| pair[0] == 0).for_each(|pair| pair.fill(0));
        figures.iter().any(|&figure| figure > 0).then_some(figures)
    }

    /// A row's value in each metric.
    pub(crate) fn values(&self, figures: &[i64]) -> Result<Vec<i64>> {
        match (self, figures) {
            (Self::Heap(heap), &[objects, bytes, all_objects, all_bytes]) => {
                let in_use = unsampled(objects, bytes, heap.rate)?;
                if !heap.has_freed_memory() {
                    return Ok(in_use);
                }
                Ok([unsampled(all_objects, all_bytes, heap.rate)?, in_use].concat())
            }
            (Self::JavaHeap, &[bytes, objects]) => unsampled(objects, bytes, JAVA_HEAP_RATE),
            (Self::Contention(contention), &[waited, count]) => contention.values(waited, count),
            _ => Ok(figures.to_vec()),
        }
    }
}

impl Heap {
    /// `3: 96 [7: 224] @ heap_v2/524288`
    fn parse(text: &str) -> Option<Self> {
        let (totals, kind) = text.split_once('@')?;
        let (kind, rate) = kind.trim().split_once('/').unwrap_or((kind.trim(), "0"));
        let rate = match kind {
            "heap_v2" | "heapz_v2" => rate.parse().ok()?,
            // This older heading gives twice the mean distance between samples.
            "heap" => rate.parse::<i64>().ok()? / 2,
            "heapprofile" | "growth" | "growthz" | "fragmentation" | "fragmentationz" => 0,
            _ => return None,
        };
        Some(Self { rate, totals: figures(totals)?.try_into().ok()? })
    }

    /// Whether the figures in square brackets are more than zeros, or a copy of those before them.
    fn has_freed_memory(&self) -> bool {
        let [objects, bytes, all_objects, all_bytes] = self.totals;
        let differs = |all, in_use| all != in_use && all != 0;
        differs(all_objects, objects) || differs(all_bytes, bytes)
    }
}

impl Contention {
    /// Go has multiplied its mutex figures by the period since version 1.20, and the file names no
    /// version. Only an older one can write a count that is no multiple of the period.
    pub(crate) fn settle_go_scale(
        &mut self,
        mut counts: impl ExactSizeIterator<Item = i64>,
        profile: &mut ProfileBuilder,
    ) {
        let period = self.period;
        let rows = counts.len();
        if !self.is_go_mutex || period == 1 || !counts.all(|count| count % period == 0) {
            return;
        }
        self.scale = 1;
        if (period as f64).powf(rows as f64) < NEGLIGIBLE_ODDS {
            profile.warn(Warning::note(format!(
                "every count is a multiple of the period, so this is read as from Go 1.20 or later, \
                 which has scaled it; if an older Go wrote it, multiply the figures by {period}"
            )));
        }
    }

    fn set(&mut self, key: &str, value: &str) -> bool {
        match (key, value.parse::<i64>()) {
            ("sampling period", Ok(period)) => {
                self.period = period.max(1);
                self.scale = self.period;
            }
            ("cycles/second", Ok(rate)) => {
                self.delay = Delay::Cycles { per_second: (rate > 0).then_some(rate) };
            }
            ("resolution", _) => match Unit::parse(value) {
                Some((unit, 1)) => self.delay = Delay::Time(unit),
                _ => return false,
            },
            ("format", _) | ("ms since reset" | "discarded samples", Ok(_)) => {}
            _ => return false,
        }
        true
    }

    fn metrics(&self) -> Vec<Metric> {
        let (name, unit) = match self.delay {
            Delay::Cycles { per_second: None } => ("cycles", Unit::Count),
            Delay::Cycles { .. } => ("delay", Unit::Nanoseconds),
            Delay::Time(unit) => ("delay", unit),
        };
        let count = Metric::new("contentions", Unit::Count, Measure::Unstated);
        vec![count, Metric::new(name, unit, Measure::Waiting)]
    }

    fn values(&self, waited: i64, count: i64) -> Result<Vec<i64>> {
        let scaled = |value: i64| value.checked_mul(self.scale).ok_or_else(Error::overflow);
        let waited = match self.delay {
            Delay::Cycles { per_second: Some(rate) } => {
                truncated(waited as f64 * self.scale as f64 / (rate as f64 / 1e9))?
            }
            _ => scaled(waited)?,
        };
        Ok(vec![scaled(count)?, waited])
    }
}

/// Samples are a Poisson process over bytes, so an object is seen with odds `1 - e^(-size/rate)`.
fn unsampled(objects: i64, bytes: i64, rate: i64) -> Result<Vec<i64>> {
    if rate <= 1 || objects == 0 || bytes == 0 {
        return Ok(vec![objects, bytes]);
    }
    let size = bytes as f64 / objects as f64;
    let scale = 1.0 / (1.0 - (-size / rate as f64).exp());
    Ok(vec![truncated(objects as f64 * scale)?, truncated(bytes as f64 * scale)?])
}

/// pprof cuts off each row's fraction, and the figures are to be the same as its.
fn truncated(value: f64) -> Result<i64> {
    (value.abs() < i64::MAX as f64).then_some(value as i64).ok_or_else(Error::overflow)
}
