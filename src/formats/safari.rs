//! The script samples of a timeline recording from Safari's Web Inspector.
//!
//! ```text
//! {"version":1,"recording":{"records":[],
//!   "sampleStackTraces":[{"timestamp":4.51,"stackFrames":[{"name":"gamma","url":"a.js","line":20}]}],
//!   "sampleDurations":[0.0015]}}
//! ```
//!
//! Versions that sample workers too have `"samples":[{"target":{},"stackTraces":[],"durations":[]}]`.

use serde::Deserialize;

use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::input::Probe;
use crate::input::json::Json;
use crate::model::{
    FrameId, Measure, Metric, ProfileBuilder, SampleKey, Site, StackId, Symbol, Thread, ThreadId,
    ThreadRole, Unit,
};

pub(super) const FORMAT: Format = Format {
    name: "safari",
    summary: "Safari timeline recordings",
    page: include_str!("../../formats/safari.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::Threads, Detail::TimeOrder],
    reader: Some(Reader::new(Syntax::Json, detect, read)),
    writer: None,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StackTrace {
    /// In seconds.
    timestamp: f64,
    /// Innermost first.
    stack_frames: Vec<StackFrame>,
}

/// Lines and columns count from 1, and are -1 in native code.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct StackFrame {
    name: String,
    url: String,
    line: i64,
    column: i64,
    expression_location: Option<Location>,
}

#[derive(Deserialize)]
struct Location {
    line: i64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Target {
    identifier: Option<String>,
    r#type: Option<String>,
    name: Option<String>,
}

/// The samples of the page or of one worker. Times are in nanoseconds.
#[derive(Default)]
struct Track {
    thread: ThreadId,
    samples: Vec<(i64, StackId)>,
    durations: Vec<i64>,
}

fn detect(probe: &Probe<'_>) -> Match {
    let keys = ["\"instrumentTypes\"", "\"sampleStackTraces\"", "\"stackFrames\""];
    Match::Certain.when(probe.has_key("recording") && keys.iter().any(|key| probe.contains(key)))
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let mut json = Json::new(input);
    let mut tracks = vec![Track::default()];
    match read_document(&mut json, &mut tracks, profile) {
        Err(_) if json.ended_early() => {
            let message = "the recording is cut off; every sample that has its duration is kept";
            profile.warn(Warning::cut_off(message).at(json.position()));
        }
        Ok(()) if tracks.iter().any(|track| track.samples.len() != track.durations.len()) => {
            return Err(Error::malformed("the samples and their durations differ in number"));
        }
        outcome => outcome?,
    }
    json.finish(profile)?;
    profile.about().is_of_one_thread = tracks.len() == 1;
    let time = profile.declare(Metric::time(Unit::Nanoseconds, Measure::WallTime));
    let samples = profile.declare(Metric::samples());
    for track in tracks {
        for ((at, stack), duration) in track.samples.into_iter().zip(track.durations) {
            if duration < 0 {
                return Err(Error::malformed("a sample has a negative duration"));
            }
            let key = SampleKey::new(stack, track.thread);
            profile.add_at(key, at, &[(time, duration), (samples, 1)])?;
        }
    }
    Ok(())
}

/// The first track takes the samples of a recording that names no targets.
fn read_document(
    json: &mut Json<'_>,
    tracks: &mut Vec<Track>,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    let mut open_objects = 1_u64;
    json.expect(b'{')?;
    while open_objects > 0 {
        match json.next_key()?.as_deref() {
            None => open_objects -= 1,
            Some("recording") if json.take(b'{')? => open_objects += 1,
            Some("sampleStackTraces") => tracks[0].read_stacks(json, profile)?,
            Some("sampleDurations") => tracks[0].read_durations(json, profile)?,
            Some("samples") if json.take(b'[')? => {
                while json.next_element()? {
                    let mut track = Track::default();
                    let outcome = track.read(json, profile);
                    profile.budget().reserve(tracks, 1)?;
                    tracks.push(track);
                    outcome?;
                }
            }
            Some(_) => json.skip()?,
        }
    }
    Ok(())
}

impl Track {
    fn read(&mut self, json: &mut Json<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        json.expect(b'{')?;
        while let Some(key) = json.next_key()? {
            match key.as_str() {
                "target" => self.thread = profile.thread(json.parse::<Target>()?.thread()),
                "stackTraces" => self.read_stacks(json, profile)?,
                "durations" => self.read_durations(json, profile)?,
                _ => json.skip()?,
            }
        }
        Ok(())
    }

    fn read_stacks(&mut self, json: &mut Json<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        json.expect(b'[')?;
        while json.next_element()? {
            let trace: StackTrace = json.parse()?;
            limits::STACK_DEPTH.check(trace.stack_frames.len())?;
            let mut stack = StackId::ROOT;
            for frame in trace.stack_frames.iter().rev() {
                let frame = frame.intern(profile);
                stack = profile.stack(stack, frame);
            }
            profile.check_limits()?;
            profile.budget().reserve(&mut self.samples, 1)?;
            self.samples.push(((trace.timestamp * 1e9).round() as i64, stack));
        }
        Ok(())
    }

    fn read_durations(&mut self, json: &mut Json<'_>, profile: &ProfileBuilder) -> Result<()> {
        json.numbers(9, profile.budget(), |duration| self.durations.push(duration))
    }
}

impl StackFrame {
    fn intern(&self, profile: &mut ProfileBuilder) -> FrameId {
        // Some versions write the -1 as an unsigned number.
        let known = |place: i64| i32::try_from(place).unwrap_or(0).max(0).unsigned_abs();
        let script = Symbol::script(&self.name, &self.url, known(self.line));
        let function = profile.function(Symbol { column: known(self.column), ..script });
        let line = self.expression_location.as_ref().map_or(0, |running| known(running.line));
        profile.frame_at(function, Site::at_line(line))
    }
}

impl Target {
    fn thread(self) -> Thread {
        let name = self.name.unwrap_or_default();
        if self.r#type.as_deref() != Some("worker") {
            return Thread { role: ThreadRole::Main, ..Thread::named(name) };
        }
        // Workers that run one script have one name.
        let name = format!("{name} {}", self.identifier.unwrap_or_default());
        Thread { role: ThreadRole::Worker, ..Thread::named(name.trim()) }
    }
}
