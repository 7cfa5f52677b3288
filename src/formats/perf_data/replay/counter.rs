//! Passing samples on to the tally, which has a thread of its own if there is a core for it.
//!
//! Decoding records and growing the tree of stacks take about as long as each other.

use std::sync::mpsc::{self, SyncSender};
use std::thread::JoinHandle;

use hashbrown::HashMap;

use super::modules::Location;
use super::tally::{Batch, Entry, RECENT_THREADS, Tally, recent_slot};
use crate::base::address_space;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::formats::perf_data::file::EventId;
use crate::model::{FrameId, Table, ThreadId};

const BATCH_ENTRIES: usize = 1024;
/// Records are let go a round at a time, so batches come in bursts.
const WAITING_BATCHES: usize = 16;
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

enum Receiver {
    Here(Box<Tally>),
    OnThread(SyncSender<Batch>, JoinHandle<Result<Tally>>),
}

pub(crate) struct Counter {
    locations: Table<FrameId, Location>,
    location_ids: HashMap<Location, FrameId>,
    /// A thread's last stack, outermost first. Its next one mostly starts with the same callers.
    recent: Vec<Vec<Location>>,
    batch: Batch,
    receiver: Receiver,
    budget: Budget,
}

impl Counter {
    pub(crate) fn new(keeps_order: bool, budget: &Budget, jobs: usize) -> Self {
        let new_tally = || Tally::new(keeps_order, budget.clone());
        let has_core = jobs.min(address_space::most_threads()) > 1;
        let on_thread = has_core.then(|| start_thread(new_tally())).flatten();
        Self {
            locations: Table::default(),
            location_ids: HashMap::new(),
            recent: vec![Vec::new(); RECENT_THREADS],
            batch: Batch::default(),
            receiver: on_thread.unwrap_or_else(|| Receiver::Here(Box::new(new_tally()))),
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
        let batch = std::mem::take(&mut self.batch);
        match &mut self.receiver {
            Receiver::Here(tally) => tally.add_batch(&batch),
            // The thread stops listening only after an error, which it gives when it is joined.
            Receiver::OnThread(sender, _) => sender.send(batch).or(Ok(())),
        }
    }

    pub(super) fn finish(mut self) -> Result<Tally> {
        self.pass_on()?;
        let mut tally = match self.receiver {
            Receiver::Here(tally) => *tally,
            Receiver::OnThread(sender, thread) => {
                drop(sender);
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?
            }
        };
        tally.locations = self.locations;
        Ok(tally)
    }
}

/// `None` if no thread can be started.
fn start_thread(mut tally: Tally) -> Option<Receiver> {
    let (sender, batches) = mpsc::sync_channel::<Batch>(WAITING_BATCHES);
    let run = move || -> Result<Tally> {
        batches.iter().try_for_each(|batch| tally.add_batch(&batch))?;
        Ok(tally)
    };
    Some(Receiver::OnThread(sender, std::thread::Builder::new().spawn(run).ok()?))
}
