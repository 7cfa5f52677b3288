//! Passing samples on to the tally, which has a thread of its own if there is a core for it.
//!
//! Decoding records and growing the tree of stacks take about as long as each other.

use hashbrown::HashMap;

use super::modules::Location;
use super::tally::{Batch, Entry, RECENT_THREADS, Tally, recent_slot};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::relay::Relay;
use crate::formats::perf_data::file::EventId;
use crate::model::{FrameId, Table, ThreadId};

const BATCH_ENTRIES: usize = 1024;
/// Roughly what a location takes, with its place in a hash table.
const BYTES_PER_LOCATION: usize = 48;

/// What a sample adds, apart from its stack.
pub(super) struct Observation {
    pub(super) thread: ThreadId,
    pub(super) time: Option<i64>,
    /// The period of its event, or of each event of its group.
    pub(super) periods: Vec<(EventId, u64)>,
    /// Where its record is in the file.
    pub(super) offset: u64,
}

pub(crate) struct Counter {
    locations: Table<FrameId, Location>,
    location_ids: HashMap<Location, FrameId>,
    /// A thread's last stack, outermost first. Its next one mostly starts with the same callers.
    recent: Vec<Vec<Location>>,
    batch: Batch,
    tally: Relay<Tally>,
    budget: Budget,
}

impl Counter {
    pub(crate) fn new(keeps_order: bool, budget: &Budget, jobs: usize) -> Self {
        Self {
            locations: Table::default(),
            location_ids: HashMap::new(),
            recent: vec![Vec::new(); RECENT_THREADS],
            batch: Batch::default(),
            tally: Relay::new(Tally::new(keeps_order, budget.clone()), jobs),
            budget: budget.clone(),
        }
    }

    /// Adds a sample, whose frames are given innermost first.
    #[inline]
    pub(super) fn add(&mut self, observation: &Observation, frames: &[Location]) -> Result<()> {
        let &Observation { thread, time, offset, .. } = observation;
        for &(event, period) in &observation.periods {
            let kept = self.list_new_frames(thread, frames)?;
            let added = frames.len() - kept;
            self.batch.entries.push(Entry { thread, event, time, period, offset, kept, added });
        }
        if self.batch.entries.len() >= BATCH_ENTRIES { self.pass_on() } else { Ok(()) }
    }

    /// Lists the frames that the thread's last stack lacks, and gives the number of the others.
    #[inline]
    fn list_new_frames(&mut self, thread: ThreadId, frames: &[Location]) -> Result<usize> {
        let recent = &mut self.recent[recent_slot(thread)];
        let pairs = recent.iter().zip(frames.iter().rev());
        let kept = pairs.take_while(|(known, location)| known == location).count();
        recent.truncate(kept);

        let known_locations = self.locations.len();
        for &location in frames.iter().rev().skip(kept) {
            let new_id = || self.locations.push(location);
            self.batch.frames.push(*self.location_ids.entry(location).or_insert_with(new_id));
            recent.push(location);
        }
        if self.locations.len() > known_locations {
            self.budget.hold((self.locations.len() - known_locations) * BYTES_PER_LOCATION)?;
        }
        Ok(kept)
    }

    fn pass_on(&mut self) -> Result<()> {
        self.tally.send(std::mem::take(&mut self.batch))
    }

    pub(super) fn finish(mut self) -> Result<Tally> {
        let sent = self.pass_on();
        let mut tally = self.tally.finish(sent)?;
        tally.locations = self.locations;
        Ok(tally)
    }
}
