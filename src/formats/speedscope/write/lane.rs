//! Laying each thread's samples along the axis that speedscope draws.
//!
//! Where the metric is time and the samples have times, that axis is one clock for all threads.
//! It starts at the profile's first sample, as a window does.

use crate::analysis::sequence;
use crate::model::{Clock, Id, Profile, StackId, Table, ThreadId, Varints};

/// A lane of instants may fall this many samples behind the clock before a gap puts it right.
const MOST_LAG: i64 = 20;

/// What the axis means.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Axis {
    /// Equal stacks are summed, in no order.
    Sums,
    /// Samples are in time order, with nothing between them.
    Order,
    Clock,
}

/// A stack, and the stretch of the axis that it covers.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) start: i64,
    pub(super) stack: StackId,
    pub(super) weight: i64,
}

impl Entry {
    pub(super) fn end(&self) -> i64 {
        self.start.saturating_add(self.weight)
    }
}

/// The entries of one thread, which never overlap.
#[derive(Clone, Default)]
pub(super) struct Lane {
    /// The gap before each entry but the last, its stack and its weight.
    packed: Varints,
    /// Where the packed entries end.
    packed_end: i64,
    last: Option<Entry>,
    /// The time at which the last sample was really taken.
    last_time: i64,
    pub(super) total: i64,
}

impl Lane {
    pub(super) fn end(&self) -> i64 {
        self.last.map_or(0, |last| last.end())
    }

    pub(super) fn has_gaps(&self) -> bool {
        self.end() > self.total
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Entry> {
        let mut numbers = self.packed.iter();
        let mut end = 0_i64;
        let packed = std::iter::from_fn(move || {
            let start = end + numbers.next()?;
            let stack = StackId::from_index(numbers.next()? as usize);
            let entry = Entry { start, stack, weight: numbers.next()? };
            end = entry.end();
            Some(entry)
        });
        packed.chain(self.last)
    }

    /// Adds an entry at `start`, or straight after the last if that ends later.
    fn push(&mut self, start: i64, stack: StackId, weight: i64) {
        let entry = Entry { start: start.max(self.end()), stack, weight };
        self.total += weight;
        if let Some(previous) = self.last.replace(entry) {
            self.packed.push(previous.start - self.packed_end);
            self.packed.push(previous.stack.index() as i64);
            self.packed.push(previous.weight);
            self.packed_end = previous.end();
        }
    }

    /// Adds a stretch of time whose start is exact. One that continues the last is joined to it.
    fn push_interval(&mut self, start: i64, stack: StackId, weight: i64) {
        match &mut self.last {
            Some(last) if last.stack == stack && start <= last.end() => {
                last.weight += weight;
                self.total += weight;
            }
            _ => self.push(start, stack, weight),
        }
    }

    /// Adds a sample that was taken at `time`. Timers jitter, and a gap after each late sample
    /// would cut calls into slivers, so one is left only where the thread paused.
    fn push_instant(&mut self, time: i64, stack: StackId, weight: i64) {
        let since_last = time - std::mem::replace(&mut self.last_time, time);
        let follows_on = self.last.is_some_and(|last| {
            let usual = last.weight.max(weight);
            since_last / 2 < usual && (time - last.end()) / MOST_LAG < usual
        });
        self.push(if follows_on { 0 } else { time }, stack, weight);
    }
}

/// The lane of each thread in the default metric.
pub(super) fn lanes(profile: &Profile, aggregate: bool) -> (Axis, Table<ThreadId, Lane>) {
    if let Some(lanes) = (!aggregate).then(|| on_the_clock(profile)).flatten() {
        return (Axis::Clock, lanes);
    }
    let (axis, sequences) = match (!aggregate).then(|| sequence::in_time_order(profile)).flatten() {
        Some(sequences) => (Axis::Order, sequences),
        None => (Axis::Sums, sequence::aggregated(profile)),
    };
    let lane = |sequence: sequence::Sequence| {
        let mut lane = Lane::default();
        sequence.iter().for_each(|(stack, weight)| lane.push(0, stack, weight));
        lane
    };
    (axis, sequences.into_values().map(lane).collect())
}

/// `None` unless the metric is time and each sample has a time.
fn on_the_clock(profile: &Profile) -> Option<Table<ThreadId, Lane>> {
    let unit = profile.default_metric().unit.nanoseconds()?;
    let clock = profile.about.clock;
    let timeline = profile.timeline.as_ref().filter(|_| clock != Clock::OrderOnly)?;
    let mut origin = i64::MAX;
    timeline.for_each(|moment| origin = origin.min(moment.time));
    let mut lanes = Table::filled(Lane::default(), profile.threads.len());
    sequence::visit_in_time_order(profile, timeline, |key, time, weight| {
        let time = time.saturating_sub(origin) / unit;
        if clock == Clock::Intervals(profile.default_metric) {
            lanes[key.thread].push_interval(time, key.stack, weight);
        } else {
            lanes[key.thread].push_instant(time, key.stack, weight);
        }
    });
    // Times that are far from real could push the end of a lane past what a number can hold.
    lanes.values().all(|lane| lane.end() < i64::MAX).then_some(lanes)
}
