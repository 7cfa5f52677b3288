//! V8's profiles within a trace: a `Profile` event and its chunks, or one `CpuProfile` event.
//!
//! ```text
//! {"name":"ProfileChunk","ph":"P","id":"0x1","pid":7,"tid":9,"ts":5011000,
//!  "args":{"data":{"cpuProfile":{"nodes":[...],"samples":[3,3,2]},"timeDeltas":[990,1010,1000]}}}
//! ```

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::activity_log::{ActivityLog, ActivityLogs};
use super::attribution::Attribution;
use super::chunks::{ChunkData, ChunkedProfile};
use super::event::{self, Event, Key, ThreadKey};
use super::threads::Threads;
use crate::base::error::{Position, Result};
use crate::base::warning::Warning;
use crate::formats::v8::metrics::Metrics;
use crate::formats::v8::recording::{Keep, Recording};
use crate::formats::v8::sample_log::Sample;
use crate::formats::v8::standalone;
use crate::input::Input;
use crate::input::json::{Json, most_objects};
use crate::model::{ProfileBuilder, ThreadId};

/// The most that an object of a profile takes in memory, while it is parsed and afterwards.
const BYTES_PER_OBJECT: usize = 100;
/// What a profile takes in memory before it has any nodes.
const BYTES_PER_PROFILE: usize = 4 << 10;

#[derive(Default)]
pub(super) struct Profiles {
    /// By process and id, since neither is unique alone: a page and its workers are one process.
    running: BTreeMap<(Key, Key), ChunkedProfile>,
    /// The profiles that can get no more chunks.
    ended: Vec<ChunkedProfile>,
    has_samples: bool,
}

#[derive(Default, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct WholeData<'a> {
    #[serde(borrow)]
    cpu_profile: Option<&'a RawValue>,
}

/// Whether an event belongs to a profile. A program's own span may have one of their names.
#[inline]
pub(super) fn is_part(event: &Event<'_>) -> bool {
    match event.raw_name() {
        b"Profile" | b"ProfileChunk" => event.phase() == b'P' || event.id() != Key::Absent,
        b"CpuProfile" => event.arg("data").is_some(),
        _ => false,
    }
}

impl Profiles {
    pub(super) fn has_samples(&self) -> bool {
        self.has_samples
    }

    /// Takes an event for which [`is_part`] holds.
    pub(super) fn add(
        &mut self,
        event: &Event<'_>,
        at: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let args = event.args_text();
        profile.budget().hold(most_objects(&args).saturating_mul(BYTES_PER_OBJECT))?;
        let added = if event.raw_name() == b"CpuProfile" {
            event::data_of(&args).map(|data| self.add_whole(event, data, at, profile))
        } else {
            event::data_of(&args).map(|data| self.add_chunk(event, data, at, profile))
        };
        added.unwrap_or_else(|| {
            profile.warn(event::unusable(at));
            Ok(())
        })
    }

    fn add_chunk(
        &mut self,
        event: &Event<'_>,
        data: ChunkData<'_>,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let thread = event.thread();
        let id = Some(event.id()).filter(|id| *id != Key::Absent).unwrap_or(thread.tid.clone());
        let key = (thread.pid.clone(), id);
        let starts = event.raw_name() == b"Profile";
        if starts && self.running.get(&key).is_some_and(|earlier| earlier.thread.is_some()) {
            self.ended.extend(self.running.remove(&key));
        }
        if !self.running.contains_key(&key) {
            profile.budget().hold(BYTES_PER_PROFILE)?;
        }
        let new = || ChunkedProfile::new(Recording::new(Keep::EachSample), position);
        let chunked = self.running.entry(key).or_insert_with(new);
        if starts {
            chunked.start(thread, data.start_time().or(event.time()).unwrap_or(0));
        }
        chunked.add(data, event.time(), position, profile)?;
        self.has_samples |= chunked.thread.is_some() && chunked.sample_count > 0;
        Ok(())
    }

    fn add_whole(
        &mut self,
        event: &Event<'_>,
        data: WholeData<'_>,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let Some(text) = data.cpu_profile else { return Ok(()) };
        profile.budget().hold(BYTES_PER_PROFILE)?;
        let mut input = Input::from_bytes(text.get().into());
        match standalone::read(&mut Json::new(&mut input), Keep::EachSample, position, profile) {
            Ok(recording) => {
                self.has_samples |= recording.has_samples();
                let mut whole = ChunkedProfile::new(recording, position);
                whole.thread = Some(event.thread());
                self.ended.push(whole);
            }
            Err(_) => profile.warn(event::unusable(position)),
        }
        Ok(())
    }

    pub(super) fn finish(
        self,
        threads: &Threads,
        mut activities: ActivityLogs,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let mut by_thread: BTreeMap<ThreadKey, Vec<Recording>> = BTreeMap::new();
        for chunked in self.ended.into_iter().chain(self.running.into_values()) {
            match chunked.thread.clone() {
                Some(thread) => by_thread.entry(thread).or_default().push(chunked.close(profile)?),
                None => {
                    let message = "left out a sample of a profile that never starts";
                    let orphans = Warning::repaired(message).times(chunked.sample_count);
                    profile.warn(orphans.at(chunked.position));
                }
            }
        }
        if !self.has_samples {
            return Ok(());
        }
        let logs = by_thread.keys().map(|thread| activities.take(thread));
        let logs: Vec<ActivityLog> = logs.collect::<Result<_>>()?;
        let recordings = || by_thread.values().flatten();
        let has_fractions = logs.iter().any(|log| log.has_fractions)
            || recordings().any(|one| one.has_fractions() || one.times().start % 1_000 != 0);
        let metrics = Metrics::declare(recordings(), has_fractions, profile);
        for ((key, recordings), log) in by_thread.into_iter().zip(logs) {
            add_thread(recordings, &log, threads.intern(&key, profile), metrics, profile)?;
        }
        Ok(())
    }
}

/// Adds the recordings of one thread. `console.profile()` samples a thread that is being sampled
/// already, so any moment counts only in the first recording that covers it.
fn add_thread(
    mut recordings: Vec<Recording>,
    activities: &ActivityLog,
    thread: ThreadId,
    metrics: Metrics,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    recordings.sort_by_key(|recording| (recording.times().start, !recording.times().end));
    let mut timed = Vec::new();
    for recording in recordings {
        if recording.has_each_sample() {
            timed.push(recording.into_placed_log(profile)?);
        } else {
            recording.add_to(profile, thread, metrics)?;
        }
    }
    let mut attribution = Attribution::new(profile, thread, metrics, activities.intervals());
    let mut last_counted: Option<Sample> = None;
    for log in &timed {
        let mut samples = log.samples();
        let mut next = samples.find_map(|sample| part_after(last_counted, sample));
        while let Some(sample) = next {
            next = samples.next();
            attribution.add(sample, next.as_ref())?;
            last_counted = Some(sample);
        }
    }
    Ok(())
}

/// What a sample adds to a recording whose last sample was `earlier`.
fn part_after(earlier: Option<Sample>, sample: Sample) -> Option<Sample> {
    match earlier {
        Some(earlier) if sample.time < earlier.end() || sample.time == earlier.time => {
            let length = sample.end().saturating_sub(earlier.end());
            (length > 0).then_some(Sample { time: earlier.end(), length, count: 0, ..sample })
        }
        _ => Some(sample),
    }
}
