//! Weighing the samples of one profile: each lasts until the next in time.
//!
//! Samples are summed by location as they come, so memory follows the tree and not the recording.

use std::ops::Range;

use super::location::{self, Location, Locations};
use super::metrics::Metrics;
use super::sample_log::{PlacedLog, SampleLog, Template, VmState};
use super::tree::{self, Slot, Tree};
use crate::base::error::{Error, Position, Result};
use crate::base::warning::Warning;
use crate::model::{ProfileBuilder, SampleKey, Table, ThreadId, apportion};

/// Deltas can be negative, so this many samples are held back in case an earlier one follows.
const HELD_BACK: usize = 4 << 10;
/// Samples are weighed this many at a time.
const BATCH: usize = HELD_BACK * 8;

/// How much a recording keeps of its samples.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::formats) enum Keep {
    Sums,
    EachSample,
}

/// The sum of the samples at one location.
#[derive(Clone, Copy, Default)]
struct Tally {
    samples: i64,
    nanoseconds: i64,
}

/// One of V8's profiles. All times are in nanoseconds.
#[derive(Default)]
pub(in crate::formats) struct Recording {
    pub(in crate::formats) tree: Tree,
    /// The time that the first delta counts from.
    pub(in crate::formats) start: i64,
    pub(in crate::formats) end: Option<i64>,
    /// The time of the last sample that was added, counted from `start`. Once the recording is
    /// closed, it is the time at which that sample ends.
    now: i64,
    /// The time of the earliest sample, counted from `start`.
    first: Option<i64>,
    unweighed: Vec<(i64, Location)>,
    locations: Locations,
    tallies: Table<Location, Tally>,
    log: Option<SampleLog>,
    /// Where the recording is in its file, which is set when it is closed.
    position: Option<Position>,
    has_negative_deltas: bool,
    has_fractions: bool,
    /// Some samples came without a time of their own.
    is_untimed: bool,
    has_overflowed: bool,
    /// The samples that belong further back than those that were held.
    late_samples: u64,
}

/// Taking samples in.
impl Recording {
    pub(in crate::formats) fn new(keep: Keep) -> Self {
        Self { log: (keep == Keep::EachSample).then(SampleLog::default), ..Self::default() }
    }

    pub(in crate::formats) fn has_samples(&self) -> bool {
        self.tallies.len() > 0 || !self.unweighed.is_empty()
    }

    /// Adds a sample `delta` after the one before. Without a `line`, the node's ticks supply one.
    #[inline(always)]
    pub(in crate::formats) fn add_after(&mut self, delta: i64, node: i64, line: Option<u32>) {
        let slot = self.tree.slot(node);
        let line = line.unwrap_or_else(|| self.tree.take_ticks(slot, 1).0);
        let location = self.locations.intern(slot, line);
        self.has_negative_deltas |= delta < 0;
        self.now = self.checked_sum(self.now, delta);
        self.unweighed.push((self.now, location));
        if self.unweighed.len() == BATCH {
            self.weigh_all_but(HELD_BACK);
        }
    }

    pub(super) fn add_at(&mut self, time: i64, node: i64) {
        let delta = self.checked_sum(time, self.now.saturating_neg());
        self.add_after(delta, node, None);
    }

    /// Adds samples that have no times. They share the recording's length evenly.
    pub(super) fn add_untimed(&mut self, slot: Slot, mut samples: i64) {
        while samples > 0 {
            let (line, ticks) = self.tree.take_ticks(slot, samples);
            let location = self.locations.intern(slot, line);
            let earlier = self.tallies.grown_to(location).samples;
            self.tallies[location].samples = self.checked_sum(earlier, ticks);
            self.is_untimed = true;
            self.log = None;
            samples -= ticks;
        }
    }

    /// An overflow is reported when the recording is closed, so that adding a sample cannot fail.
    #[inline]
    fn checked_sum(&mut self, first: i64, second: i64) -> i64 {
        let (sum, has_overflowed) = first.overflowing_add(second);
        self.has_overflowed |= has_overflowed;
        sum
    }

    /// Weighs the earliest samples, keeping at least one for the next to end.
    #[inline(never)]
    fn weigh_all_but(&mut self, kept: usize) {
        let mut samples = std::mem::take(&mut self.unweighed);
        if self.has_negative_deltas {
            // The earliest that was held has ended the one before it already.
            let floor = self.first.map_or(i64::MIN, |_| samples[0].0);
            for (time, _) in samples.iter_mut().filter(|(time, _)| *time < floor) {
                *time = floor;
                self.late_samples += 1;
            }
            samples.sort_by_key(|&(time, _)| time);
        }
        self.first = self.first.or(samples.first().map(|&(time, _)| time));
        let weighed = samples.len().saturating_sub(kept);
        for (&(time, location), &(next_time, _)) in samples[..weighed].iter().zip(&samples[1..]) {
            let length = self.checked_sum(next_time, time.saturating_neg());
            self.weigh(location, length);
        }
        samples.drain(..weighed);
        self.unweighed = samples;
    }

    #[inline(always)]
    fn weigh(&mut self, location: Location, length: i64) {
        self.has_fractions |= length % 1_000 != 0;
        let tally = self.tallies.grown_to(location);
        let (nanoseconds, has_overflowed) = tally.nanoseconds.overflowing_add(length);
        *tally = Tally { samples: tally.samples + 1, nanoseconds };
        self.has_overflowed |= has_overflowed;
        if let Some(log) = &mut self.log {
            log.push(location, length);
        }
    }

    /// Weighs what is left. The last sample lasts until the end time, and is empty without one.
    pub(in crate::formats) fn close(
        &mut self,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        self.position = Some(position);
        let end = self.end.map(|end| end.saturating_sub(self.start));
        if !self.unweighed.is_empty() {
            self.weigh_all_but(1);
        }
        if let Some((time, location)) = std::mem::take(&mut self.unweighed).pop() {
            self.now = end.map_or(time, |end| end.max(time));
            self.weigh(location, self.now.saturating_sub(time));
        }
        if self.has_overflowed {
            return Err(Error::overflow().at(position));
        }
        if let Some(length @ 1..) = end.filter(|_| self.is_untimed) {
            self.share_evenly(length);
            let message = "the samples have no times, so they share the profile's length evenly";
            profile.warn(Warning::estimated(message));
        }
        let message = "a sample is far out of time order, and was moved";
        profile.warn(Warning::repaired(message).at(position).times(self.late_samples));
        Ok(())
    }

    fn share_evenly(&mut self, length: i64) {
        let counts: Vec<i64> = self.tallies.values().map(|tally| tally.samples).collect();
        let shares = apportion(length / 1_000, &counts);
        for (tally, microseconds) in self.tallies.values_mut().zip(shares) {
            tally.nanoseconds = microseconds * 1_000;
        }
        self.first = Some(0);
        self.now = length;
    }
}

/// Giving samples out, once the recording is closed.
impl Recording {
    /// From the first sample to the end of the last.
    pub(in crate::formats) fn times(&self) -> Range<i64> {
        let first = self.first.unwrap_or(self.now);
        self.start.saturating_add(first)..self.start.saturating_add(self.now)
    }

    /// Whether the length of some sample is no whole number of microseconds.
    pub(in crate::formats) fn has_fractions(&self) -> bool {
        self.has_fractions
    }

    pub(in crate::formats) fn has_each_sample(&self) -> bool {
        self.log.is_some()
    }

    /// Adds all samples to the profile, one by one if they were kept so.
    pub(in crate::formats) fn add_to(
        self,
        profile: &mut ProfileBuilder,
        thread: ThreadId,
        metrics: Metrics,
    ) -> Result<()> {
        if self.has_each_sample() {
            for sample in self.into_placed_log(profile)?.samples() {
                let key = SampleKey::new(sample.stack, thread);
                metrics.add_at(profile, key, sample.time..sample.end(), 1)?;
            }
            return Ok(());
        }
        let templates = self.place(profile)?;
        for (location, tally) in self.tallies.iter().filter(|(_, tally)| tally.samples > 0) {
            let key = SampleKey::new(templates[location].stack, thread);
            metrics
                .with_values(tally.nanoseconds, tally.samples, |values| profile.add(key, values))?;
        }
        if self.first.is_some() {
            profile.note_time(self.times().start);
            profile.note_time(self.times().end);
        }
        Ok(())
    }

    /// Gives the stacks to the profile, and the samples to the caller.
    pub(in crate::formats) fn into_placed_log(
        self,
        profile: &mut ProfileBuilder,
    ) -> Result<PlacedLog> {
        let templates = self.place(profile)?;
        Ok(PlacedLog { templates, start: self.times().start, log: self.log.unwrap_or_default() })
    }

    /// The template of each location that has samples.
    fn place(&self, profile: &mut ProfileBuilder) -> Result<Table<Location, Template>> {
        let position = self.position.unwrap_or(Position::Line(1));
        let placed = self.tree.place(profile).map_err(|error| error.at(position))?;
        let mut templates = Table::filled(Template::default(), self.tallies.len());
        for (location, tally) in self.tallies.iter().filter(|(_, tally)| tally.samples > 0) {
            let (slot, line) = self.locations.slot_and_line(location);
            let node = placed[slot];
            if !node.is_whole {
                profile.warn(tree::missing_node().at(position).times(tally.samples.unsigned_abs()));
            }
            templates[location] = Template {
                stack: location::at_line(node.stack, line, profile),
                stack_without_line: node.stack,
                state: VmState::of(node.stack, profile.so_far()),
            };
        }
        Ok(templates)
    }
}
