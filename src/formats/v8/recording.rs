//! Weighing the samples of one profile: each lasts until the next in time.
//!
//! Samples are summed by node as they come, so memory follows the tree and not the recording.

use super::tree::{Placed, Slot, Tree};
use crate::base::error::{Error, Position, Result};
use crate::base::warning::Warning;
use crate::model::{
    Id, Interner, Metric, MetricId, ProfileBuilder, RowId, SampleKey, Site, StackId, Table,
    ThreadId, Timeline, Unit, apportion, id,
};

/// Deltas can be negative, so this many samples are held back in case an earlier one follows.
const HELD_BACK: usize = 4 << 10;

id!(LineId);

/// Where a sample was: at a node, or at one of its lines. Packed, since there is one per sample.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Spot(u32);

impl Spot {
    fn of_node(slot: Slot) -> Self {
        Self((slot.index() as u32) << 1)
    }

    fn of_line(line: LineId) -> Self {
        Self((line.index() as u32) << 1 | 1)
    }

    fn place(self, lines: &Table<LineId, (Slot, u32)>) -> (Slot, u32) {
        let index = (self.0 >> 1) as usize;
        if self.0 & 1 == 0 {
            (Slot::from_index(index), 0)
        } else {
            lines[LineId::from_index(index)]
        }
    }
}

impl Id for Spot {
    fn from_index(index: usize) -> Self {
        Self(index as u32)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Default)]
struct Tally {
    samples: i64,
    nanoseconds: i64,
}

#[derive(Default)]
pub(in crate::formats) struct Recording {
    pub(in crate::formats) tree: Tree,
    /// What the times of the samples count from. All times are in nanoseconds.
    pub(in crate::formats) start: i64,
    pub(in crate::formats) end: Option<i64>,
    /// The time of the last sample that was added, from `start`.
    now: i64,
    first: Option<i64>,
    unweighed: Vec<(i64, Spot)>,
    is_unsorted: bool,
    tallies: Table<Spot, Tally>,
    lines: Table<LineId, (Slot, u32)>,
    line_ids: Interner<LineId>,
    timeline: Option<Timeline>,
    has_fractions: bool,
    /// Some samples came without a time of their own.
    is_untimed: bool,
    overflowed: bool,
    /// Samples that belong further back than those that were held.
    late_samples: u64,
}

/// The metrics of all the recordings in a file.
#[derive(Clone, Copy)]
pub(in crate::formats) struct Metrics {
    time: Option<MetricId>,
    nanoseconds_per_unit: i64,
    samples: MetricId,
}

impl Metrics {
    /// The recordings must have been closed.
    pub(in crate::formats) fn declare<'a>(
        recordings: impl Iterator<Item = &'a Recording> + Clone,
        profile: &mut ProfileBuilder,
    ) -> Self {
        let unit = if recordings.clone().any(|recording| recording.has_fractions) {
            Unit::Nanoseconds
        } else {
            Unit::Microseconds
        };
        let has_time = recordings
            .flat_map(|recording| recording.tallies.values())
            .any(|tally| tally.nanoseconds > 0);
        let time = has_time.then(|| profile.metric(Metric::TIME, unit));
        Self {
            time,
            nanoseconds_per_unit: unit.nanoseconds().unwrap_or(1),
            samples: profile.declare(Metric::samples()),
        }
    }

    fn values(self, samples: i64, nanoseconds: i64) -> impl Iterator<Item = (MetricId, i64)> {
        self.time
            .map(|time| (time, nanoseconds / self.nanoseconds_per_unit))
            .into_iter()
            .chain([(self.samples, samples)])
    }
}

impl Recording {
    pub(in crate::formats) fn new(profile: &ProfileBuilder) -> Self {
        Self { timeline: profile.keeps_order().then(Timeline::default), ..Self::default() }
    }

    pub(in crate::formats) fn has_samples(&self) -> bool {
        self.tallies.len() > 0 || !self.unweighed.is_empty()
    }

    /// Adds a sample `delta` after the one before. Without a `line`, the node's ticks supply one.
    #[inline(always)]
    pub(in crate::formats) fn add_after(&mut self, delta: i64, node: i64, line: Option<u32>) {
        let slot = self.tree.slot(node);
        let line = line.unwrap_or_else(|| self.tree.take_ticks(slot, 1).0);
        let spot = self.spot(slot, line);
        self.is_unsorted |= delta < 0;
        self.now = self.checked_sum(self.now, delta);
        self.unweighed.push((self.now, spot));
        if self.unweighed.len() == HELD_BACK * 8 {
            self.weigh_all_but(HELD_BACK);
        }
    }

    pub(in crate::formats) fn add_at(&mut self, time: i64, node: i64) {
        let delta = self.checked_sum(time, self.now.saturating_neg());
        self.add_after(delta, node, None);
    }

    #[inline]
    fn checked_sum(&mut self, first: i64, second: i64) -> i64 {
        let (sum, overflowed) = first.overflowing_add(second);
        self.overflowed |= overflowed;
        sum
    }

    #[inline(always)]
    fn spot(&mut self, slot: Slot, line: u32) -> Spot {
        if line == 0 {
            Spot::of_node(slot)
        } else {
            Spot::of_line(self.line_ids.intern(&mut self.lines, (slot, line)))
        }
    }

    /// Weighs the earliest samples, keeping at least one for the next to end.
    #[inline(never)]
    fn weigh_all_but(&mut self, kept: usize) {
        let mut samples = std::mem::take(&mut self.unweighed);
        if self.is_unsorted {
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
        for pair in samples.windows(2).take(weighed) {
            let length = self.checked_sum(pair[1].0, pair[0].0.saturating_neg());
            self.weigh(pair[0], length);
        }
        samples.drain(..weighed);
        self.unweighed = samples;
    }

    #[inline(always)]
    fn weigh(&mut self, (time, spot): (i64, Spot), length: i64) {
        self.has_fractions |= length % 1_000 != 0;
        let tally = self.tallies.grown_to(spot);
        let (nanoseconds, overflowed) = tally.nanoseconds.overflowing_add(length);
        *tally = Tally { samples: tally.samples + 1, nanoseconds };
        self.overflowed |= overflowed;
        if let Some(timeline) = &mut self.timeline {
            // Microseconds pack smaller. The sign tells which unit it is until the metric is known.
            timeline.push(
                RowId::from_index(spot.index()),
                time,
                &[(
                    MetricId::default(),
                    if length % 1_000 == 0 { length / 1_000 } else { length.saturating_neg() },
                )],
            );
        }
    }

    /// Adds samples that have no times. They share the recording's length evenly.
    pub(in crate::formats) fn add_untimed(&mut self, slot: Slot, mut samples: i64) {
        while samples > 0 {
            let (line, ticks) = self.tree.take_ticks(slot, samples);
            let spot = self.spot(slot, line);
            let earlier = self.tallies.grown_to(spot).samples;
            self.tallies[spot].samples = self.checked_sum(earlier, ticks);
            (samples, self.is_untimed, self.timeline) = (samples - ticks, true, None);
        }
    }

    /// Weighs what is left. The last sample lasts until the end time, and is empty without one.
    pub(in crate::formats) fn close(
        &mut self,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let end = self.end.map(|end| end.saturating_sub(self.start));
        if !self.unweighed.is_empty() {
            self.weigh_all_but(1);
        }
        if let Some(last) = std::mem::take(&mut self.unweighed).pop() {
            self.weigh(last, end.map_or(0, |end| end.saturating_sub(last.0).max(0)));
            self.now = end.unwrap_or(i64::MIN).max(last.0);
        }
        if self.overflowed {
            return Err(Error::overflow().at(position));
        }
        if let Some(length @ 1..) = end.filter(|_| self.is_untimed) {
            let counts: Vec<i64> = self.tallies.values().map(|tally| tally.samples).collect();
            for (tally, share) in self.tallies.values_mut().zip(apportion(length / 1_000, &counts))
            {
                tally.nanoseconds = share * 1_000;
            }
            (self.first, self.now) = (Some(0), length);
            profile.warn(Warning::estimated(
                "the samples have no times, so they share the profile's length evenly",
            ));
        }
        let message = "a sample is far out of time order, and was moved";
        profile.warn(Warning::repaired(message).at(position).times(self.late_samples));
        Ok(())
    }

    /// Adds a closed recording to the profile.
    pub(in crate::formats) fn add_to(
        self,
        profile: &mut ProfileBuilder,
        thread: ThreadId,
        metrics: Metrics,
        position: Position,
    ) -> Result<()> {
        let placed = self.tree.place(profile).map_err(|error| error.at(position))?;
        self.add_placed(&placed, profile, thread, metrics, position)
    }

    /// The same, for a recording whose tree is shared and has been placed.
    pub(in crate::formats) fn add_placed(
        mut self,
        placed: &Table<Slot, Placed>,
        profile: &mut ProfileBuilder,
        thread: ThreadId,
        metrics: Metrics,
        position: Position,
    ) -> Result<()> {
        let (mut rows, mut values, mut orphans) =
            (Table::<Spot, RowId>::default(), Vec::new(), 0_u64);
        for (spot, tally) in self.tallies.iter().filter(|(_, tally)| tally.samples > 0) {
            let (slot, line) = spot.place(&self.lines);
            let node = placed[slot];
            orphans = orphans.saturating_add(if node.is_whole {
                0
            } else {
                tally.samples.unsigned_abs()
            });
            let stack = at_line(node.stack, line, profile);
            values.clear();
            values.extend(metrics.values(tally.samples, tally.nanoseconds));
            *rows.grown_to(spot) = profile.add_to_row(SampleKey::new(stack, thread), &values)?;
        }
        let message = "a sample names a node that is missing, which stands as [unknown]";
        profile.warn(Warning::repaired(message).at(position).times(orphans));
        for time in self.first.into_iter().flat_map(|first| [first, self.now]) {
            profile.note_time(self.start.saturating_add(time));
        }
        if let Some(timeline) = &mut self.timeline {
            timeline.retain_mut(|moment| {
                let packed = moment.value(MetricId::default());
                (moment.row, moment.time) = (
                    rows[Spot::from_index(moment.row.index())],
                    self.start.saturating_add(moment.time),
                );
                moment.values.clear();
                moment
                    .values
                    .extend(metrics.values(1, if packed < 0 { -packed } else { packed * 1_000 }));
                true
            });
        }
        profile.append_timeline(self.timeline);
        Ok(())
    }
}

/// The same stack with its innermost frame running at a line.
fn at_line(stack: StackId, line: u32, profile: &mut ProfileBuilder) -> StackId {
    if line == 0 || stack == StackId::ROOT {
        return stack;
    }
    let (parent, function) =
        (profile.so_far().stacks.node(stack).parent, profile.so_far().leaf_function(stack));
    let frame = profile.frame_at(function, Site::at_line(line));
    profile.stack(parent, frame)
}
