//! The metrics that all the recordings of a file share.

use std::ops::Range;

use super::recording::Recording;
use crate::base::error::Result;
use crate::model::{Measure, Metric, MetricId, ProfileBuilder, SampleKey, Unit};

#[derive(Clone, Copy)]
pub(in crate::formats) struct Metrics {
    /// There is none if no sample has a length.
    time: Option<MetricId>,
    /// Time is in nanoseconds, and otherwise in microseconds.
    has_fractions: bool,
    samples: MetricId,
}

impl Metrics {
    /// The recordings must have been closed. V8 samples by the clock, so their time is wall time.
    pub(in crate::formats) fn declare<'a>(
        recordings: impl IntoIterator<Item = &'a Recording>,
        has_fractions: bool,
        profile: &mut ProfileBuilder,
    ) -> Self {
        let unit = if has_fractions { Unit::Nanoseconds } else { Unit::Microseconds };
        let has_time = recordings.into_iter().any(|recording| !recording.times().is_empty());
        let time = has_time.then(|| profile.declare(Metric::time(unit, Measure::WallTime)));
        Self { time, has_fractions, samples: profile.declare(Metric::samples()) }
    }

    /// Adds a stretch of time in nanoseconds, and the samples that were taken in it.
    #[inline]
    pub(in crate::formats) fn add_at(
        self,
        profile: &mut ProfileBuilder,
        key: SampleKey,
        times: Range<i64>,
        count: i64,
    ) -> Result<()> {
        profile.note_time(times.end);
        let length = times.end.saturating_sub(times.start);
        self.with_values(
            length,
            count,
            #[inline(always)]
            |values| profile.add_at(key, times.start, values),
        )
    }

    /// Shows `add` the value of each metric.
    #[inline(always)]
    pub(super) fn with_values<T>(
        self,
        nanoseconds: i64,
        count: i64,
        add: impl FnOnce(&[(MetricId, i64)]) -> T,
    ) -> T {
        let length = if self.has_fractions { nanoseconds } else { nanoseconds / 1_000 };
        match self.time {
            Some(time) => add(&[(time, length), (self.samples, count)]),
            None => add(&[(self.samples, count)]),
        }
    }
}
