//! The tracks, threads and processes of a trace, and the lanes in which their spans nest.

use hashbrown::HashMap;

use super::proto::{ProcessDescriptor, ThreadDescriptor, TracePacket, TrackDescriptor};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::limits;
use crate::base::text::from_bytes;
use crate::model::{Table, Thread, id};

/// About what an entry of a table takes in memory, beside its name.
const ENTRY_BYTES: usize = 96;
/// How far up to look for a track's process. Parents can form a cycle.
const MOST_ANCESTORS: usize = 16;

id!(
    /// One stack of spans. All the tracks of a thread share one.
    pub(super) LaneId
);

/// A thread, by as much as is known of its ids.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Task {
    pub(super) pid: Option<i64>,
    pub(super) tid: Option<i64>,
}

impl Task {
    pub(super) fn described_by(thread: &ThreadDescriptor) -> Self {
        Self { pid: Some(thread.pid.into()), tid: Some(thread.tid) }
    }
}

/// Where an event says that it happened.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Track(u64),
    Thread(Task),
    /// A thread that wrote to the kernel's buffer. Not all of its events give the process.
    Atrace(Task),
}

struct Track {
    name: String,
    parent: Option<u64>,
    /// The thread or the process that it is the own track of.
    owner: Task,
}

#[derive(Default)]
pub(super) struct Tracks {
    tracks: HashMap<u64, Track>,
    thread_names: HashMap<Task, String>,
    process_names: HashMap<i64, String>,
    process_of_thread: HashMap<i64, i64>,
    lane_at: HashMap<Place, LaneId>,
    lanes: Table<LaneId, Place>,
}

impl Tracks {
    #[inline]
    pub(super) fn learn(&mut self, packet: &TracePacket, budget: &Budget) -> Result<()> {
        if let Some(track) = &packet.track_descriptor {
            self.learn_track(track, budget)?;
        }
        if let Some(thread) = &packet.thread_descriptor {
            self.name_thread(Task::described_by(thread), &thread.thread_name, budget)?;
        }
        if let Some(process) = &packet.process_descriptor {
            self.learn_process(process, budget)?;
        }
        let Some(tree) = &packet.process_tree else { return Ok(()) };
        for process in &tree.processes {
            let command = process.cmdline.first().map_or(&[][..], Vec::as_slice);
            self.name_process(process.pid, command, budget)?;
        }
        for thread in &tree.threads {
            if self.process_of_thread.insert(thread.tid, thread.tgid.into()).is_none() {
                budget.hold(ENTRY_BYTES)?;
            }
            let task = Task { pid: Some(thread.tgid.into()), tid: Some(thread.tid) };
            self.name_thread(task, &thread.name, budget)?;
        }
        Ok(())
    }

    fn learn_track(&mut self, track: &TrackDescriptor, budget: &Budget) -> Result<()> {
        let name = if track.name.is_empty() { &track.static_name } else { &track.name };
        let mut owner = Task::default();
        if let Some(thread) = &track.thread {
            owner = Task::described_by(thread);
            let own_name = if thread.thread_name.is_empty() { name } else { &thread.thread_name };
            self.name_thread(owner, own_name, budget)?;
        } else if let Some(process) = &track.process {
            owner.pid = Some(process.pid.into());
            self.learn_process(process, budget)?;
        }
        let new = Track { name: from_bytes(name).into_owned(), parent: track.parent_uuid, owner };
        match self.tracks.insert(track.uuid, new) {
            Some(old) => budget.hold(name.len().saturating_sub(old.name.len())),
            None => budget.hold(ENTRY_BYTES + name.len()),
        }
    }

    fn learn_process(&mut self, process: &ProcessDescriptor, budget: &Budget) -> Result<()> {
        let command = process.cmdline.first().filter(|_| process.process_name.is_empty());
        let name = command.unwrap_or(&process.process_name);
        self.name_process(process.pid, name, budget)
    }

    /// Chrome's name for a process can be its whole command line, whose options are no name.
    fn name_process(&mut self, pid: i32, name: &[u8], budget: &Budget) -> Result<()> {
        let end = memchr::memmem::find(name, b" --").unwrap_or(name.len());
        set_name(&mut self.process_names, pid.into(), &name[..end], budget)
    }

    fn name_thread(&mut self, task: Task, name: &[u8], budget: &Budget) -> Result<()> {
        set_name(&mut self.thread_names, task, name, budget)
    }

    /// A place keeps the lane that it first got, so that both readings agree.
    #[inline]
    pub(super) fn lane_of(&mut self, place: Place) -> Result<LaneId> {
        let key = match place {
            Place::Atrace(task) => Place::Atrace(Task { pid: None, ..task }),
            other => other,
        };
        if let Some(&lane) = self.lane_at.get(&key) {
            return Ok(lane);
        }
        limits::THREADS.check(self.lanes.len())?;
        let shared = self.task_at(place).map_or(place, Place::Thread);
        let lane = *self.lane_at.entry(shared).or_insert_with(|| self.lanes.push(shared));
        self.lane_at.insert(key, lane);
        Ok(lane)
    }

    fn task_at(&self, place: Place) -> Option<Task> {
        match place {
            Place::Track(uuid) => Some(self.tracks.get(&uuid)?.owner).filter(|it| it.tid.is_some()),
            Place::Thread(task) | Place::Atrace(task) => Some(task),
        }
    }

    pub(super) fn is_of_thread(&self, lane: LaneId) -> bool {
        self.task_at(self.lanes[lane]).is_some()
    }

    /// A lane's thread, or else its track in the guise of one.
    pub(super) fn thread_of_lane(&self, lane: LaneId) -> Thread {
        let place = self.lanes[lane];
        let (Place::Track(uuid), None) = (place, self.task_at(place)) else {
            return self.thread(self.task_at(place).unwrap_or_default());
        };
        let track = self.tracks.get(&uuid);
        let lineage = || {
            let parent_of = |track: &&Track| self.tracks.get(&track.parent?);
            std::iter::successors(track, parent_of).take(MOST_ANCESTORS)
        };
        let pid = lineage().find_map(|track| track.owner.pid);
        let name = lineage().map(|track| &track.name).find(|name| !name.is_empty());
        Thread { name: name.cloned().unwrap_or_default(), ..self.thread(Task { pid, tid: None }) }
    }

    pub(super) fn thread(&self, Task { pid, tid }: Task) -> Thread {
        let pid = pid.or_else(|| self.process_of_thread.get(&tid?).copied());
        Thread {
            pid,
            tid,
            name: self.thread_names.get(&Task { pid, tid }).cloned().unwrap_or_default(),
            process: pid.and_then(|pid| self.process_names.get(&pid).cloned()).unwrap_or_default(),
            ..Thread::default()
        }
    }
}

/// The last name that is not empty holds.
fn set_name<K: std::hash::Hash + Eq>(
    names: &mut HashMap<K, String>,
    key: K,
    name: &[u8],
    budget: &Budget,
) -> Result<()> {
    if name.is_empty() {
        return Ok(());
    }
    let old = names.insert(key, from_bytes(name).into_owned());
    budget.hold(old.map_or(ENTRY_BYTES + name.len(), |old| name.len().saturating_sub(old.len())))
}
