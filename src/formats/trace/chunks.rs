//! Putting the chunks of one profile together. Its nodes and its clock carry over between them.

use std::collections::VecDeque;

use serde::de::{self, Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::event::{ThreadKey, nanoseconds};
use crate::base::error::{Position, Result};
use crate::formats::v8::node::Node;
use crate::formats::v8::recording::Recording;
use crate::formats::v8::standalone::unequal_lengths;
use crate::model::ProfileBuilder;

/// Events are not sorted, so chunks with up to this many samples wait for an earlier one.
const HELD_BACK: usize = 64 << 10;
/// What a sample takes in a recording's log, at most and roughly.
const BYTES_PER_SAMPLE: usize = 8;

/// The `args.data` of a `Profile` or a `ProfileChunk`.
#[derive(Default, serde::Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct ChunkData<'a> {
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

impl ChunkData<'_> {
    pub(super) fn start_time(&self) -> Option<i64> {
        nanoseconds(self.start_time?.get().as_bytes())
    }

    fn end_time(&self) -> Option<i64> {
        nanoseconds(self.end_time?.get().as_bytes())
    }
}

/// Nanoseconds, read from microseconds.
#[derive(Clone, Copy)]
struct Delta(i64);

impl<'de> Deserialize<'de> for Delta {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A float is exact for any delta under 100 days.
        let nanoseconds = f64::deserialize(deserializer)? * 1e3;
        if nanoseconds.abs() < 9e18 {
            Ok(Self((nanoseconds + 0.5_f64.copysign(nanoseconds)) as i64))
        } else {
            Err(de::Error::custom("too large"))
        }
    }
}

/// The samples of one chunk.
struct Chunk {
    time: Option<i64>,
    nodes: Vec<i64>,
    deltas: Vec<Delta>,
    lines: Vec<i64>,
}

pub(super) struct ChunkedProfile {
    recording: Recording,
    /// The thread of the `Profile` event. Chunks come from the sampler's thread.
    pub(super) thread: Option<ThreadKey>,
    /// Where the profile's first event is.
    pub(super) position: Position,
    pub(super) sample_count: u64,
    /// The chunks that are held back, in order of time.
    waiting: VecDeque<Chunk>,
    waiting_samples: usize,
}

impl ChunkedProfile {
    pub(super) fn new(recording: Recording, position: Position) -> Self {
        let waiting = VecDeque::new();
        Self { recording, thread: None, position, sample_count: 0, waiting, waiting_samples: 0 }
    }

    pub(super) fn start(&mut self, thread: ThreadKey, time: i64) {
        self.thread = Some(thread);
        self.recording.start = time;
    }

    pub(super) fn add(
        &mut self,
        data: ChunkData<'_>,
        time: Option<i64>,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        self.recording.end = self.recording.end.max(data.end_time());
        for node in &data.cpu_profile.nodes {
            self.recording.tree.add(node, node.call_frame.intern(profile));
        }
        let nodes = data.cpu_profile.samples;
        profile.warn(unequal_lengths(nodes.len(), data.time_deltas.len()).at(position));
        profile.budget().hold(nodes.len() * BYTES_PER_SAMPLE)?;
        if !nodes.is_empty() {
            self.sample_count += nodes.len() as u64;
            self.waiting_samples += nodes.len();
            let at = self.waiting.partition_point(|earlier| time.is_none() || earlier.time <= time);
            self.waiting
                .insert(at, Chunk { time, nodes, deltas: data.time_deltas, lines: data.lines });
            self.release_all_but(HELD_BACK);
        }
        Ok(())
    }

    fn release_all_but(&mut self, kept_samples: usize) {
        while self.waiting_samples > kept_samples
            && let Some(chunk) = self.waiting.pop_front()
        {
            self.waiting_samples -= chunk.nodes.len();
            for (at, &node) in chunk.nodes.iter().enumerate() {
                let line = chunk.lines.get(at).map(|&line| line.try_into().unwrap_or(0));
                let delta = chunk.deltas.get(at).map_or(0, |delta| delta.0);
                self.recording.add_after(delta, node, line);
            }
        }
    }

    pub(super) fn close(mut self, profile: &mut ProfileBuilder) -> Result<Recording> {
        self.release_all_but(0);
        self.recording.close(self.position, profile)?;
        Ok(self.recording)
    }
}
