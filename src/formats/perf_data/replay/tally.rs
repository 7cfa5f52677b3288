//! The weight of a recording, summed by stacks of locations that have no names yet.

use std::ops::Range;

use hashbrown::HashMap;

use super::modules::Location;
use crate::base::budget::Budget;
use crate::base::error::{Error, Position, Result};
use crate::base::relay::Consumer;
use crate::formats::perf_data::file::EventId;
use crate::model::{FrameId, Id, StackId, StackInterner, StackNode, Stacks, Table, ThreadId, id};

id!(pub(crate) RowId);

/// The last stack is remembered for this many threads at once.
pub(super) const RECENT_THREADS: usize = 64;
/// Roughly what a node of the tree or a row takes, with its place in a hash table.
const BYTES_PER_NODE: usize = 48;
const BYTES_PER_ROW: usize = 64;

/// Where the last stack of a thread is remembered.
#[inline]
pub(super) fn recent_slot(thread: ThreadId) -> usize {
    thread.index() % RECENT_THREADS
}

/// Samples on their way to the tally.
#[derive(Default)]
pub(crate) struct Batch {
    pub(super) entries: Vec<Entry>,
    /// The frames that each entry adds, outermost first.
    pub(super) frames: Vec<FrameId>,
}

/// One event's sample. Its stack is given as a change to the last one of its [`recent_slot`].
pub(super) struct Entry {
    pub(super) thread: ThreadId,
    pub(super) event: EventId,
    pub(super) time: Option<i64>,
    pub(super) period: u64,
    /// Where its record is in the file.
    pub(super) offset: u64,
    /// How many outer frames stay, and how many frames of the batch go on top of those.
    pub(super) kept: usize,
    pub(super) added: usize,
}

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
    pub(crate) stacks: Stacks,
    stack_ids: StackInterner,
    /// For each [`recent_slot`], its last stack and all that stack's callers, outermost first.
    recent: Vec<Vec<StackId>>,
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
    fn add(&mut self, key: Key, time: Option<i64>, period: u64) -> Result<()> {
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

impl Consumer for Tally {
    type Batch = Batch;

    fn consume(&mut self, batch: Batch) -> Result<()> {
        let known_nodes = self.stacks.len();
        let mut frames = batch.frames.iter();
        for &Entry { thread, event, time, period, offset, kept, added } in &batch.entries {
            let recent = &mut self.recent[recent_slot(thread)];
            recent.truncate(kept);
            let mut stack = recent.last().copied().unwrap_or(StackId::ROOT);
            for &frame in frames.by_ref().take(added) {
                stack = self.stack_ids.intern(&mut self.stacks, StackNode { parent: stack, frame });
                recent.push(stack);
            }
            let outcome = self.add(Key { stack, thread, event }, time, period);
            outcome.map_err(|error| error.at(Position::Byte(offset)))?;
        }
        self.budget.hold((self.stacks.len() - known_nodes) * BYTES_PER_NODE)
    }
}
