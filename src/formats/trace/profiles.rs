//! V8's profiles within a trace: a `Profile` event and its chunks, or one `CpuProfile` event.

use std::collections::{BTreeMap, VecDeque};

use serde::de::{self, Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::event::{Event, Key, ThreadKey, nanoseconds};
use super::threads::Threads;
use crate::base::error::{Position, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::formats::v8::node::Node;
use crate::formats::v8::recording::{Metrics, Recording};
use crate::formats::v8::standalone::{self, unequal_lengths};
use crate::input::Input;
use crate::input::json::Json;
use crate::model::ProfileBuilder;

/// Events are not sorted, so chunks with up to this many samples wait for an earlier one.
const HELD_BACK: usize = 64 << 10;
/// The node, and its call frame.
const OBJECTS_PER_NODE: usize = 2;

#[derive(Default)]
pub(super) struct Profiles {
    /// By process and id, since neither is unique alone: a page and its workers are one process.
    chunked: BTreeMap<(Key, Key), Chunked>,
    /// Those that can get no more chunks.
    ended: Vec<Chunked>,
    has_samples: bool,
    /// In all profiles together.
    nodes: usize,
}

struct Chunked {
    recording: Recording,
    /// From the `Profile` event; chunks come from the sampler's thread.
    thread: Option<ThreadKey>,
    position: Position,
    /// By time.
    waiting: VecDeque<Chunk>,
    waiting_samples: usize,
    samples: u64,
}

struct Chunk {
    time: Option<i64>,
    nodes: Vec<i64>,
    deltas: Vec<Delta>,
    lines: Vec<i64>,
}

#[derive(Default, serde::Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct ChunkData<'a> {
    #[serde(borrow)]
    cpu_profile: Increment<'a>,
    time_deltas: Vec<Delta>,
    /// The running line of each sample, counted from 1.
    lines: Vec<i64>,
    start_time: Option<&'a RawValue>,
    end_time: Option<&'a RawValue>,
}

#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct Increment<'a> {
    #[serde(borrow)]
    nodes: Vec<Node<'a>>,
    samples: Vec<i64>,
}

#[derive(Default, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct WholeData<'a> {
    #[serde(borrow)]
    cpu_profile: Option<&'a RawValue>,
}

/// Nanoseconds, read from microseconds.
#[derive(Clone, Copy)]
struct Delta(i64);

impl<'de> Deserialize<'de> for Delta {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Exact for any delta under 100 days.
        let nanoseconds = (f64::deserialize(deserializer)? * 1e3).round();
        if nanoseconds.abs() < 9e18 {
            Ok(Self(nanoseconds as i64))
        } else {
            Err(de::Error::custom("too large"))
        }
    }
}

impl Profiles {
    pub(super) fn has_samples(&self) -> bool {
        self.has_samples
    }

    /// Returns false if the event's data has the wrong shape.
    pub(super) fn add(
        &mut self,
        event: &Event<'_>,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<bool> {
        limits::RECORDINGS.check(self.chunked.len() + self.ended.len())?;
        // A node takes many times its text, so they are counted before they are parsed.
        let objects = event.objects_in_args();
        self.nodes += objects / OBJECTS_PER_NODE;
        limits::TREE_NODES
            .check(objects / OBJECTS_PER_NODE)
            .and(limits::STACKS.check(self.nodes))?;
        if event.name() == "CpuProfile" {
            return self.add_whole(event, position, profile);
        }
        // A program's own span may have either name.
        if event.phase() != b'P' && event.id.is_none() {
            return Ok(true);
        }
        let Some(data) = event.data::<ChunkData<'_>>() else { return Ok(false) };
        let (thread, starts) = (event.thread(), event.name() == "Profile");
        let key = (
            thread.pid.clone(),
            if event.id.is_some() { Key::of(event.id) } else { thread.tid.clone() },
        );
        if starts && self.chunked.get(&key).is_some_and(|earlier| earlier.thread.is_some()) {
            self.ended.extend(self.chunked.remove(&key));
        }
        let chunked = self
            .chunked
            .entry(key)
            .or_insert_with(|| Chunked::new(Recording::new(profile), position));
        if starts {
            chunked.thread = Some(thread);
            chunked.recording.start = nanoseconds(data.start_time).or(event.time()).unwrap_or(0);
        }
        chunked.recording.end = chunked.recording.end.max(nanoseconds(data.end_time));
        for node in &data.cpu_profile.nodes {
            chunked.recording.tree.add(node, node.call_frame.intern(profile));
        }
        profile.warn(
            unequal_lengths(data.cpu_profile.samples.len(), data.time_deltas.len()).at(position),
        );
        chunked.add(Chunk {
            time: event.time(),
            nodes: data.cpu_profile.samples,
            deltas: data.time_deltas,
            lines: data.lines,
        });
        self.has_samples |= chunked.thread.is_some() && chunked.samples > 0;
        Ok(true)
    }

    fn add_whole(
        &mut self,
        event: &Event<'_>,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<bool> {
        let Some(WholeData { cpu_profile }) = event.data() else { return Ok(false) };
        let Some(text) = cpu_profile else { return Ok(true) };
        let mut input = Input::from_bytes(text.get().into());
        let Ok(recording) = standalone::read(&mut Json::new(&mut input), position, profile) else {
            return Ok(false);
        };
        self.has_samples |= recording.has_samples();
        self.ended
            .push(Chunked { thread: Some(event.thread()), ..Chunked::new(recording, position) });
        Ok(true)
    }

    pub(super) fn finish(self, threads: &Threads, profile: &mut ProfileBuilder) -> Result<()> {
        let mut started = Vec::new();
        for mut chunked in self.ended.into_iter().chain(self.chunked.into_values()) {
            chunked.release_all_but(0);
            chunked.recording.close(chunked.position, profile)?;
            let orphans = Warning::skipped("skipped a sample of a profile that never starts")
                .at(chunked.position);
            match chunked.thread {
                Some(thread) => started.push((
                    chunked.recording,
                    threads.intern(&thread, profile)?,
                    chunked.position,
                )),
                None => profile.warn(orphans.times(chunked.samples)),
            }
        }
        if !self.has_samples {
            return Ok(());
        }
        let metrics = Metrics::declare(started.iter().map(|(recording, ..)| recording), profile);
        started.into_iter().try_for_each(|(recording, thread, position)| {
            recording.add_to(profile, thread, metrics, position)
        })
    }
}

impl Chunked {
    fn new(recording: Recording, position: Position) -> Self {
        Self {
            recording,
            thread: None,
            position,
            waiting: VecDeque::new(),
            waiting_samples: 0,
            samples: 0,
        }
    }

    fn add(&mut self, chunk: Chunk) {
        if !chunk.nodes.is_empty() {
            self.samples += chunk.nodes.len() as u64;
            self.waiting_samples += chunk.nodes.len();
            let at = self
                .waiting
                .partition_point(|earlier| chunk.time.is_none() || earlier.time <= chunk.time);
            self.waiting.insert(at, chunk);
            self.release_all_but(HELD_BACK);
        }
    }

    fn release_all_but(&mut self, samples: usize) {
        while self.waiting_samples > samples
            && let Some(chunk) = self.waiting.pop_front()
        {
            self.waiting_samples -= chunk.nodes.len();
            for (at, &node) in chunk.nodes.iter().enumerate() {
                let line = chunk.lines.get(at).map(|&line| line.try_into().unwrap_or(0));
                self.recording.add_after(
                    chunk.deltas.get(at).map_or(0, |delta| delta.0),
                    node,
                    line,
                );
            }
        }
    }
}
