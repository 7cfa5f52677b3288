//! The second pass over a trace, which gives each sample its thread and its stack.

use hashbrown::HashMap;

use super::blocks::{self, Block, Kind, Next};
use super::cursor::Cursor;
use super::events::{Event, Events};
use super::header::{Header, Version};
use super::losses::Losses;
use super::metadata::{Meaning, Metadata, Source};
use super::methods::{Methods, Survey};
use super::processes::Process;
use super::stacks::{Epoch, Stacks};
use super::weights::Weights;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::warning::{Warning, WarningKind};
use crate::input::Input;
use crate::model::{ProfileBuilder, SampleKey, Thread, ThreadId};

/// A flag of a sequence point in version 6: the indexes of threads start afresh.
const FORGETS_THREADS: u32 = 1;

pub(super) fn read(survey: Survey, input: &mut Input, profile: &mut ProfileBuilder) -> Result<()> {
    let header = Header::read(input)?;
    profile.about().start = header.start;
    let needs_methods = survey.sources.contains(&Source::ThreadSample);
    let mut replay = Replay {
        header,
        metadata: Metadata::default(),
        weights: Weights::declare(&survey.sources, header, profile),
        methods: survey.into_methods(profile)?,
        processes: HashMap::new(),
        changes: 0,
        stacks: Stacks::new(header.pointer_size, profile),
        threads: HashMap::new(),
        losses: Losses::default(),
    };
    let ending = loop {
        let block = match blocks::next(input, header.version)? {
            Next::Block(block) => block,
            Next::End(warning) => break warning,
        };
        match replay.read_block(&block, profile) {
            Ok(()) => {}
            Err(Failure::Fatal(error)) => return Err(error.at(block.position)),
            Err(Failure::Damaged) => {
                let warning = Warning::skipped("skipped the rest of a block that is damaged");
                profile.warn(warning.at(block.position));
                replay.weights.break_off(profile)?;
            }
        }
        replay.check_limits(profile).map_err(|error| error.at(block.position))?;
    };
    if ending.count == 0 && needs_methods && !replay.methods.has_rundown {
        profile.warn(Warning::note("the trace has no rundown, so precompiled methods are unknown"));
    }
    profile.warn(ending);
    let lost =
        Warning::new(WarningKind::Lost, "the recorder dropped an event, for want of a buffer");
    profile.warn(lost.times(replay.losses.total()));
    replay.weights.break_off(profile)
}

enum Failure {
    /// The rest of the block cannot be read, but the next block can.
    Damaged,
    Fatal(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

fn whole<T>(part: Option<T>) -> Result<T, Failure> {
    part.ok_or(Failure::Damaged)
}

#[derive(Default)]
struct ThreadRow {
    thread: Thread,
    /// Set with its first sample, by when its process has a name.
    id: Option<ThreadId>,
}

struct Replay {
    header: Header,
    metadata: Metadata,
    weights: Weights,
    methods: Methods,
    processes: HashMap<Option<i64>, Process>,
    /// How often an address has changed its meaning.
    changes: u64,
    stacks: Stacks,
    /// By the number that events give them.
    threads: HashMap<u64, ThreadRow>,
    losses: Losses,
}

impl Replay {
    fn read_block(
        &mut self,
        block: &Block<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<(), Failure> {
        let mut body = block.body;
        match block.kind {
            Kind::Events => {
                let mut events = whole(Events::of(body, self.header.version))?;
                while !events.is_empty() {
                    self.take(whole(events.next())?, profile)?;
                }
            }
            Kind::Metadata => whole(self.metadata.read_block(body, self.header.version))?,
            Kind::Stacks => whole(self.stacks.read_block(body))?,
            Kind::SequencePoint => self.read_sequence_point(body, profile)?,
            Kind::Threads => {
                while !body.is_empty() {
                    let (index, thread) = whole(thread_row(&mut body, self.header.pid))?;
                    profile.budget().hold(thread.name.len())?;
                    self.threads.insert(index, ThreadRow { thread, id: None });
                }
            }
            Kind::RemovedThreads => {
                while !body.is_empty() {
                    let index = self.read_bound(&mut body, profile)?;
                    self.losses.remove(index);
                    self.threads.remove(&index);
                }
            }
            Kind::Other => {}
        }
        Ok(())
    }

    fn check_limits(&mut self, profile: &ProfileBuilder) -> Result<()> {
        self.stacks.charge(profile.budget())?;
        limits::THREADS.check(self.threads.len().max(self.losses.writers()))
    }

    #[inline]
    fn take(&mut self, event: &Event<'_>, profile: &mut ProfileBuilder) -> Result<(), Failure> {
        let meaning = whole(self.metadata.meaning(event.metadata_id))?;
        let has_weight = matches!(meaning, Meaning::Weight(_));
        if self.losses.note_event(event.writer, event.sequence, has_weight) {
            self.weights.break_off(profile)?;
        }
        match meaning {
            Meaning::Weight(source) => {
                let key = whole(self.key(event, profile))?;
                whole(self.weights.add(source, key, event.ticks, event.payload, profile))??;
            }
            Meaning::Process(kind) => {
                let pid = whole(self.threads.get(&event.thread))?.thread.pid;
                profile.budget().hold(event.payload.0.len() + size_of::<Process>())?;
                whole(self.processes.entry(pid).or_default().take(kind, event.payload, profile))?;
                self.changes += 1;
            }
            Meaning::MethodLoad | Meaning::MethodListed | Meaning::Module | Meaning::Other => {}
        }
        Ok(())
    }

    /// `None` if the event's thread or stack is not defined.
    #[inline]
    fn key(&mut self, event: &Event<'_>, profile: &mut ProfileBuilder) -> Option<SampleKey> {
        let row = match self.header.version {
            Version::Four => self.threads.entry(event.thread).or_insert_with(|| {
                let tid = Some(event.thread as i64);
                ThreadRow {
                    thread: Thread { pid: self.header.pid, tid, ..Thread::default() },
                    id: None,
                }
            }),
            Version::Six => self.threads.get_mut(&event.thread)?,
        };
        let pid = row.thread.pid;
        let process = self.processes.get(&pid);
        let thread = *row.id.get_or_insert_with(|| {
            let name = process.map(|process| process.name.clone());
            profile.thread(Thread { process: name.unwrap_or_default(), ..row.thread.clone() })
        });
        self.changes += u64::from(self.methods.advance_to(event.ticks));
        let find = |address: u64, is_return| match process {
            // A call that never returns may be the last instruction of its function.
            Some(process) => process.find(address.saturating_sub(u64::from(is_return))),
            None => self.methods.find(address),
        };
        let epoch = Epoch { pid, changes: self.changes };
        Some(SampleKey::new(self.stacks.resolve(event.stack, epoch, find, profile)?, thread))
    }

    fn read_sequence_point(
        &mut self,
        mut body: Cursor<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<(), Failure> {
        self.stacks.clear();
        let _ticks = whole(body.u64())?;
        let flags = if self.header.version == Version::Six { whole(body.u32())? } else { 0 };
        for _ in 0..whole(body.u32())? {
            self.read_bound(&mut body, profile)?;
        }
        if flags & FORGETS_THREADS != 0 {
            self.losses.remove_all();
            self.threads = HashMap::new();
        }
        Ok(())
    }

    /// Reads a thread and the sequence number that it has reached, and gives the thread.
    fn read_bound(
        &mut self,
        body: &mut Cursor<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<u64, Failure> {
        let (writer, sequence) = whole(match self.header.version {
            Version::Four => body.u64().zip(body.u32()),
            Version::Six => body.varint().zip(body.varint().map(|sequence| sequence as u32)),
        })?;
        if self.losses.note_bound(writer, sequence) {
            self.weights.break_off(profile)?;
        }
        Ok(writer)
    }
}

/// A thread of version 6 and its index. It is in the process `pid` unless it names another.
fn thread_row(body: &mut Cursor<'_>, pid: Option<i64>) -> Option<(u64, Thread)> {
    let mut row = body.sized()?;
    let index = row.varint()?;
    let mut thread = Thread { pid, ..Thread::default() };
    loop {
        match row.u8() {
            Some(1) => thread.name = row.utf8()?.into(),
            Some(2) => thread.pid = Some(row.varint()? as i64),
            Some(3) => thread.tid = Some(row.varint()? as i64),
            Some(4) => _ = (row.utf8()?, row.utf8()?),
            _ => return Some((index, thread)),
        }
    }
}
