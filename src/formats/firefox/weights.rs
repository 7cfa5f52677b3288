//! Tables of samples, and what their weights measure.

use super::document::Meta;
use super::stacks::Stacks;
use super::table::{Key, Table};
use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::model::{
    Clock, Metric, MetricId, ProfileBuilder, SampleKey, StackId, ThreadId, Unit,
    round_keeping_total,
};

/// Weights are held in millionths, which for milliseconds are nanoseconds.
const ONE: i128 = 1_000_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Measure {
    /// Numbers of samples, each of which stands for so many nanoseconds, if that is known.
    Samples(Option<i128>),
    Milliseconds,
    Bytes,
    /// Bytes, under this metric's name. Negative weights are frees, and are no cost.
    Allocations(&'static str),
}

impl Measure {
    pub(super) fn of_samples(samples: &Table, meta: &Meta) -> Result<Self> {
        match samples.weight_type.as_deref() {
            None | Some("samples") => {
                let interval = meta.interval.filter(|_| meta.times_are_milliseconds());
                Ok(Self::Samples(interval.map(millionths).transpose()?.filter(|&time| time > 0)))
            }
            Some("tracing-ms") => Ok(Self::Milliseconds),
            Some("bytes") => Ok(Self::Bytes),
            Some(_) => Err(Error::unsupported("weightType is not samples, tracing-ms or bytes")),
        }
    }
}

/// The rows of one table of one thread.
pub(super) struct Track {
    measure: Measure,
    thread: ThreadId,
    stacks: Vec<StackId>,
    weights: Vec<i128>,
    /// In nanoseconds. `None` unless every row has one.
    times: Option<Vec<i64>>,
}

impl Track {
    /// `start` is the millisecond that the table's times count from, if they are times at all.
    pub(super) fn read(
        table: &Table,
        measure: Measure,
        thread: ThreadId,
        start: Option<f64>,
        stacks: &Stacks,
        profile: &mut ProfileBuilder,
    ) -> Result<Self> {
        let rows = 0..table.len(Key::Stack);
        let stack = |row| {
            let Some(index) = table.index(Key::Stack, row) else { return StackId::ROOT };
            stacks.sampled(index).unwrap_or_else(|| {
                let message = "a sample names a missing stack; its weight goes to [unknown]";
                profile.warn(Warning::repaired(message));
                StackId::ROOT
            })
        };
        let stacks = rows.clone().map(stack).collect();
        if table.has(Key::Weight) && table.len(Key::Weight) != rows.len() {
            return Err(Error::malformed("a thread's samples and weights differ in number"));
        }
        let weight = |row| match millionths(table.number(Key::Weight, row).unwrap_or(1.0))? {
            ..0 if matches!(measure, Measure::Allocations(_)) => Ok(0),
            weight => Ok(weight),
        };
        let weights = rows.clone().map(weight).collect::<Result<_>>()?;
        let times = start.and_then(|start| {
            let mut now = 0.0;
            let time = |row| {
                let after_delta = || Some(now + table.number(Key::TimeDeltas, row)?);
                now = table.number(Key::Time, row).or_else(after_delta)?;
                millionths(start + now).ok()?.try_into().ok()
            };
            rows.map(time).collect()
        });
        Ok(Self { measure, thread, stacks, weights, times })
    }

    /// Whether the track's times are all whole numbers of `unit`.
    fn fits(&self, unit: Unit) -> bool {
        let is_whole = |time: &i128| time % nanoseconds(unit) == 0;
        match self.measure {
            Measure::Samples(interval) => interval.iter().all(is_whole),
            Measure::Milliseconds => self.weights.iter().all(is_whole),
            Measure::Bytes | Measure::Allocations(_) => true,
        }
    }

    /// The weights as integers, and the metrics that they go to, each with its factor.
    fn columns(
        &self,
        time_unit: Unit,
        profile: &mut ProfileBuilder,
    ) -> (Vec<i64>, Vec<(MetricId, i128)>) {
        let mut divisor = ONE;
        let metrics = match self.measure {
            Measure::Samples(interval) => {
                let time = interval.map(|interval| {
                    (profile.metric(Metric::TIME, time_unit), interval / nanoseconds(time_unit))
                });
                time.into_iter().chain([(profile.declare(Metric::samples()), 1)]).collect()
            }
            Measure::Milliseconds => {
                divisor = nanoseconds(time_unit);
                vec![(profile.metric(Metric::TIME, time_unit), 1)]
            }
            Measure::Bytes => vec![(profile.metric("size", Unit::Bytes), 1)],
            Measure::Allocations(name) => vec![(profile.metric(name, Unit::Bytes), 1)],
        };
        let fractions = self.weights.iter().filter(|&weight| weight % divisor != 0).count();
        let message = "rounded a fractional weight, so that the total holds";
        profile.warn(Warning::repaired(message).times(fractions as u64));
        (round_keeping_total(&self.weights, divisor), metrics)
    }
}

/// Adds all tracks at once, because the finest of them decides the unit of time.
pub(super) fn add(tracks: &[Track], profile: &mut ProfileBuilder) -> Result<()> {
    let mut tracks: Vec<&Track> = tracks.iter().filter(|track| !track.stacks.is_empty()).collect();
    // The first metric is the default, which should be time whatever the order of the threads.
    tracks.sort_by_key(|track| track.measure);
    let time_unit = [Unit::Milliseconds, Unit::Microseconds]
        .into_iter()
        .find(|&unit| tracks.iter().all(|track| track.fits(unit)))
        .unwrap_or(Unit::Nanoseconds);
    let is_timed = tracks.iter().all(|track| track.times.is_some());
    profile.about().clock = if is_timed { Clock::Instants } else { Clock::OrderOnly };
    let mut values = Vec::new();
    for track in tracks {
        let (weights, metrics) = track.columns(time_unit, profile);
        for (row, (&stack, weight)) in track.stacks.iter().zip(weights).enumerate() {
            values.clear();
            for &(metric, factor) in &metrics {
                let value = (i128::from(weight) * factor).try_into();
                values.push((metric, value.map_err(|_| Error::overflow())?));
            }
            let time = track.times.as_ref().filter(|_| is_timed).map_or(0, |times| times[row]);
            profile.add_at(SampleKey::new(stack, track.thread), time, &values)?;
        }
    }
    Ok(())
}

/// The result fits 64 bits.
fn millionths(number: f64) -> Result<i128> {
    // Scaling the fraction alone keeps large whole numbers exact.
    let fraction = (number.fract() * ONE as f64).round() as i128;
    let exact = (number as i128).saturating_mul(ONE).saturating_add(fraction);
    i64::try_from(exact).map(i128::from).map_err(|_| Error::overflow())
}

fn nanoseconds(unit: Unit) -> i128 {
    unit.nanoseconds().unwrap_or(1).into()
}
