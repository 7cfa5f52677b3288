//! The weight of a recording, summed by stacks of locations that have no names yet.

use std::ops::Range;

use hashbrown::HashMap;

use super::modules::Location;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::formats::perf_data::file::EventId;
use crate::model::{FrameId, Id, StackId, StackInterner, StackNode, Stacks, Table, ThreadId, id};

id!(pub(crate) RowId);

/// The last stack is remembered for this many threads at once.
const RECENT_THREADS: usize = 64;
/// Roughly what a node of the tree or a row takes, with its place in a hash table.
const BYTES_PER_NODE: usize = 48;
const BYTES_PER_ROW: usize = 64;

/// What the samples of one row have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub(crate) stack: StackId,
    pub(crate) thread: ThreadId,
    pub(crate) event: EventId,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Weight {
    pub(crate) periods: i64,
    pub(crate) samples: i64,
}

/// One sample, for outputs that show the order of time.
pub(crate) struct Moment {
    pub(crate) key: Key,
    pub(crate) time: i64,
    pub(crate) period: i64,
}

/// How often an event was sampled, and between which of all samples.
#[derive(Clone, Default)]
pub(crate) struct EventCount {
    pub(crate) samples: u64,
    pub(crate) stretch: Range<u64>,
    /// The period, if all its samples have the same.
    pub(crate) constant_period: Option<i64>,
}

pub(crate) struct Tally {
    /// The frames of [`Self::stacks`].
    pub(crate) locations: Table<FrameId, Location>,
    location_ids: HashMap<Location, FrameId>,
    pub(crate) stacks: Stacks,
    stack_ids: StackInterner,
    /// A thread's last stack, outermost first. Its next one mostly starts with the same callers.
    recent: Vec<Vec<(Location, StackId)>>,
    /// In order of arrival, which is nearly that of their stacks.
    pub(crate) rows: Table<RowId, (Key, Weight)>,
    /// Most stacks have one row, which is found without hashing.
    first_rows: Table<StackId, Option<RowId>>,
    later_rows: HashMap<Key, RowId>,
    pub(crate) timeline: Option<Vec<Moment>>,
    /// The times of the first and the last sample.
    pub(crate) times: Option<(i64, i64)>,
    pub(crate) events: Table<EventId, EventCount>,
    sample_count: u64,
    budget: Budget,
}

impl Tally {
    pub(super) fn new(keeps_order: bool, budget: Budget) -> Self {
        Self {
            locations: Table::default(),
            location_ids: HashMap::new(),
            stacks: Stacks::default(),
            stack_ids: StackInterner::default(),
            recent: vec![Vec::new(); RECENT_THREADS],
            rows: Table::default(),
            first_rows: Table::default(),
            later_rows: HashMap::new(),
            timeline: keeps_order.then(Vec::new),
            times: None,
            events: Table::default(),
            sample_count: 0,
            budget,
        }
    }

    /// The stack of some frames, which are given innermost first.
    #[inline]
    pub(super) fn stack(&mut self, thread: ThreadId, frames: &[Location]) -> Result<StackId> {
        let recent = &mut self.recent[thread.index() % RECENT_THREADS];
        let pairs = recent.iter().zip(frames.iter().rev());
        let shared = pairs.take_while(|((known, _), location)| known == *location).count();
        recent.truncate(shared);

        let known_nodes = self.stacks.len();
        let mut stack = recent.last().map_or(StackId::ROOT, |&(_, stack)| stack);
        for &location in frames.iter().rev().skip(shared) {
            let new_id = || self.locations.push(location);
            let frame = *self.location_ids.entry(location).or_insert_with(new_id);
            stack = self.stack_ids.intern(&mut self.stacks, StackNode { parent: stack, frame });
            recent.push((location, stack));
        }
        if self.stacks.len() > known_nodes {
            self.budget.hold((self.stacks.len() - known_nodes) * BYTES_PER_NODE)?;
        }
        Ok(stack)
    }

    #[inline]
    fn row(&mut self, key: Key) -> RowId {
        let new_row = (key, Weight::default());
        let first = self.first_rows.grown_to(key.stack);
        let first = *first.get_or_insert_with(|| self.rows.push(new_row));
        if self.rows[first].0 == key {
            return first;
        }
        *self.later_rows.entry(key).or_insert_with(|| self.rows.push(new_row))
    }

    /// Adds a sample. One without a time of its own is put with the latest.
    #[inline]
    pub(super) fn add(&mut self, key: Key, time: Option<i64>, period: u64) -> Result<()> {
        let period = i64::try_from(period).map_err(|_| Error::overflow())?;
        let row = self.row(key);
        let (_, weight) = &mut self.rows[row];
        if weight.samples == 0 {
            self.budget.hold(BYTES_PER_ROW)?;
        }
        weight.periods = weight.periods.checked_add(period).ok_or_else(Error::overflow)?;
        weight.samples += 1;

        let count = self.events.grown_to(key.event);
        if count.samples == 0 {
            count.stretch.start = self.sample_count;
            count.constant_period = Some(period);
        }
        count.constant_period.take_if(|known| *known != period);
        count.stretch.end = self.sample_count;
        count.samples += 1;
        self.sample_count += 1;

        if let Some(time) = time {
            let (first, last) = self.times.unwrap_or((time, time));
            self.times = Some((first.min(time), last.max(time)));
        }
        if let Some(timeline) = &mut self.timeline {
            let time = time.or(self.times.map(|(_, last)| last)).unwrap_or(0);
            self.budget.reserve(timeline, 1)?;
            timeline.push(Moment { key, time, period });
        }
        Ok(())
    }
}
