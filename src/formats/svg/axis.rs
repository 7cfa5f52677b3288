//! The time axis of a flame chart.
//!
//! A bar's width is its weight, so time in which nothing was recorded takes no room. A tick stands
//! wherever a thread's clock passes a round number, and the ticks are even only where the work is.

use super::chart::Sample;
use crate::base::amount::readable;
use crate::model::{Clock, Profile, Table, ThreadId, Unit};

/// The most ticks in a file. Few show at once, and the rest are there for zooming.
const MOST_TICKS: i64 = 2_000;
/// The room for one tick's text, in pixels. `flame.js` has the same figure.
const TICK_PIXELS: f64 = 80.0;

/// A round time, and the place in the chart at which a thread reaches it.
pub(super) struct Tick {
    /// The weight to the left of it.
    pub(super) place: f64,
    /// Its time as a multiple of the finest step. The rounder that is, the sooner it shows.
    pub(super) number: i64,
    pub(super) text: String,
}

pub(super) struct Axis {
    pub(super) ticks: Vec<Tick>,
    /// What the numbers mean.
    pub(super) legend: &'static str,
}

/// A stretch of the chart over which the clock runs evenly.
struct Stretch {
    start: i64,
    length: i64,
    weight: i64,
}

impl Axis {
    pub(super) fn new(profile: &Profile, threads: &Table<ThreadId, Vec<Sample>>) -> Self {
        let metric = profile.default_metric();
        if profile.about.clock == Clock::OrderOnly {
            let length = metric.total.saturating_mul(metric.unit.nanoseconds().unwrap_or(1));
            let whole = Stretch { start: 0, length, weight: metric.total };
            let unit = metric.unit.nanoseconds().map_or(metric.unit, |_| Unit::Nanoseconds);
            let legend = "the input has an order but no clock, so the axis is the running total";
            return Self { ticks: ticks(&[whole], unit), legend };
        }
        let firsts = threads.values().filter_map(|samples| samples.first());
        let origin = firsts.map(|sample| sample.time).min().unwrap_or(0);
        let stretches: Vec<Stretch> =
            threads.values().flat_map(|samples| stretches(samples, origin, metric.unit)).collect();
        let legend = "the axis is time since the first sample, and skips what was not recorded";
        Self { ticks: ticks(&stretches, Unit::Nanoseconds), legend }
    }

    /// Whether each tick shows when the whole chart is this many pixels wide.
    pub(super) fn shown(&self, total: i64, pixels: f64) -> Vec<bool> {
        let room = (pixels / TICK_PIXELS).max(1.0) as usize;
        let multiples = |stride: i64| self.ticks.iter().filter(move |it| it.number % stride == 0);
        // Each thread that starts at zero has a tick at any stride, so those do not count.
        let is_sparse =
            |&stride: &i64| multiples(stride).filter(|it| it.number != 0).count() <= room;
        let stride = round_numbers().find(is_sparse).unwrap_or(i64::MAX);
        let mut free_from = 0.0;
        let show = |tick: &Tick| {
            let x = tick.place * pixels / total as f64;
            let fits = x >= free_from && x + TICK_PIXELS * 0.7 <= pixels;
            if fits && tick.number % stride == 0 {
                free_from = x + TICK_PIXELS * 0.7;
                return true;
            }
            false
        };
        self.ticks.iter().map(show).collect()
    }
}

/// An instant lasts until the next, unless the thread plainly slept in between.
fn stretches(samples: &[Sample], origin: i64, unit: Unit) -> impl Iterator<Item = Stretch> {
    let gap_after = |at: usize| Some(samples.get(at + 1)?.time.saturating_sub(samples[at].time));
    let mut gaps: Vec<i64> = (0..samples.len()).filter_map(gap_after).collect();
    let middle = gaps.len() / 2;
    let usual_gap = if gaps.is_empty() { 1 } else { *gaps.select_nth_unstable(middle).1 };
    samples.iter().enumerate().map(move |(at, sample)| {
        let expected = usual_gap.max(sample.weight.saturating_mul(unit.nanoseconds().unwrap_or(0)));
        let gap = gap_after(at).filter(|&gap| gap / 2 <= expected).unwrap_or(expected);
        let start = sample.time.saturating_sub(origin);
        Stretch { start, length: sample.length.unwrap_or(gap), weight: sample.weight }
    })
}

fn ticks(stretches: &[Stretch], unit: Unit) -> Vec<Tick> {
    let covered = stretches.iter().fold(0_i64, |sum, it| sum.saturating_add(it.length.max(0)));
    // A power of ten, so that every round multiple of it is round too.
    let mut steps = (0..19).map(|power| 10_i64.pow(power));
    let step = steps.find(|&step| covered / step <= MOST_TICKS).unwrap_or(i64::MAX);
    let mut ticks = Vec::new();
    let mut left = 0;
    for &Stretch { start, length, weight } in stretches {
        let first = start / step + i64::from(start % step != 0);
        let times = (first..).map_while(|number| Some((number, number.checked_mul(step)?)));
        for (number, time) in times.take_while(|&(_, time)| time - start < length) {
            let place = left as f64 + weight as f64 * (time - start) as f64 / length as f64;
            ticks.push(Tick { place, number, text: text(time, unit) });
        }
        left += weight;
    }
    // Very many threads can each reach the same times.
    let kept = ticks.len().div_ceil(2 * MOST_TICKS as usize).max(1);
    ticks.into_iter().step_by(kept).collect()
}

/// 1, 2, 5, 10, 20, 50 and so on.
fn round_numbers() -> impl Iterator<Item = i64> {
    (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i64.pow(power)))
}

/// Unlike a cost, a tick keeps every digit, since its neighbour may differ only in the last.
fn text(value: i64, unit: Unit) -> String {
    let scales = [(1_000_000_000, "s"), (1_000_000, "ms"), (1_000, "µs")];
    match scales.iter().find(|(size, _)| unit == Unit::Nanoseconds && value >= *size) {
        Some((size, name)) => format!("{} {name}", value as f64 / *size as f64),
        None if value == 0 => "0".to_owned(),
        None => readable(value, unit),
    }
}
