//! The metrics of a trace, and what each kind of event adds to them.

use std::collections::BTreeSet;

use super::cursor::Cursor;
use super::header::Header;
use super::metadata::Source;
use super::rounds::Rounds;
use crate::base::error::Result;
use crate::model::{
    Clock, Label, LabelSetId, Measure, Metric, MetricId, Period, ProfileBuilder, SampleKey, Unit,
};

/// Sources that watch the same work have separate metrics, since their sum would count it twice.
pub(super) struct Weights {
    header: Header,
    /// The weight and the count of each source.
    metrics: [(MetricId, MetricId); 4],
    rounds: Rounds,
    in_managed_code: LabelSetId,
    in_external_code: LabelSetId,
}

impl Weights {
    pub(super) fn declare(
        sources: &BTreeSet<Source>,
        header: Header,
        profile: &mut ProfileBuilder,
    ) -> Self {
        let mut metrics = [Default::default(); 4];
        for &source in sources {
            let (weight, count) = match source {
                Source::Cpu => (Metric::new("cpu", Unit::Count, Measure::Event), "cpu_samples"),
                Source::ThreadSample => {
                    (Metric::time(Unit::Nanoseconds, Measure::WallTime), Metric::SAMPLES)
                }
                Source::ContextSwitch => {
                    (Metric::new("off_cpu_time", Unit::Nanoseconds, Measure::Waiting), "switches")
                }
                Source::AllocationTick => {
                    (Metric::new("alloc_space", Unit::Bytes, Measure::Allocation), "alloc_samples")
                }
            };
            metrics[source as usize] =
                (profile.declare(weight), profile.metric_of(count, Unit::Count, Measure::Samples));
        }
        let (time, samples) = metrics[Source::ThreadSample as usize];
        let interval = header.interval.filter(|&interval| interval > 0);
        let event = match sources.first() {
            Some(Source::Cpu) => Some("cpu"),
            Some(Source::ThreadSample) => {
                profile.about().clock = Clock::Intervals(time);
                Some("wall")
            }
            _ => None,
        };
        let period = |(event, value): (&str, _)| Period {
            event: event.into(),
            unit: Unit::Nanoseconds,
            value,
        };
        profile.about().period = event.zip(interval).map(period);
        let [in_managed_code, in_external_code] =
            ["managed", "external"].map(|code| profile.labels(vec![Label::text("code", code)]));
        let rounds = Rounds::new(time, samples, interval.unwrap_or(0));
        Self { header, metrics, rounds, in_managed_code, in_external_code }
    }

    /// Adds an event. `None` if its payload is damaged.
    #[inline]
    pub(super) fn add(
        &mut self,
        source: Source,
        mut key: SampleKey,
        ticks: u64,
        mut payload: Cursor<'_>,
        profile: &mut ProfileBuilder,
    ) -> Option<Result<()>> {
        let time = self.header.time(ticks);
        let value = match source {
            Source::ThreadSample => {
                key.labels = match payload.u32() {
                    Some(1) => self.in_external_code,
                    Some(2) => self.in_managed_code,
                    _ => LabelSetId::default(),
                };
                return Some(self.rounds.push(key, time, profile));
            }
            Source::Cpu => payload.varint()?.try_into().ok()?,
            Source::ContextSwitch => self.header.nanoseconds(payload.varint()?),
            Source::AllocationTick => {
                let (bytes, class) = allocation(payload, self.header.pointer_size)?;
                key.labels = profile.labels(vec![Label::text("class", class)]);
                bytes
            }
        };
        let (weight, count) = self.metrics[source as usize];
        Some(profile.add_at(key, time, &[(weight, value), (count, 1)]))
    }

    /// Says that no sample follows the last one directly.
    pub(super) fn break_off(&mut self, profile: &mut ProfileBuilder) -> Result<()> {
        self.rounds.break_off(profile)
    }
}

/// The bytes that were allocated since the last tick, and the class of the last object.
fn allocation(mut payload: Cursor<'_>, pointer_size: usize) -> Option<(i64, String)> {
    let _short_amount_heap_and_runtime = payload.take(10)?;
    let bytes = payload.u64()?.try_into().ok()?;
    let _class_id = payload.take(pointer_size)?;
    Some((bytes, payload.utf16()?))
}
