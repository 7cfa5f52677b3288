//! The Trace Event format, of which a DevTools trace is one kind.
//!
//! ```text
//! {"traceEvents":[
//! {"name":"Layout","ph":"X","pid":7,"tid":7,"ts":5002000,"dur":3000},
//! {"name":"Profile","ph":"P","id":"0x1","pid":7,"tid":7,"args":{"data":{"startTime":5000000}}},
//! ```
//!
//! Weights come from the first of these that the trace has, and never from two: V8's profiles,
//! the format's own samples, spans. Samples come late and spans are most of the bytes, so the first
//! pass keeps only the browser's own spans, and a second reads all spans if it has to.

mod activity;
mod activity_log;
mod attribution;
mod chunks;
mod document;
mod event;
mod measures;
mod nesting;
mod pairing;
pub(super) mod producers;
mod profiles;
mod spans;
mod stack_samples;
mod threads;

use self::activity_log::ActivityLogs;
use self::document::Visitor;
use self::event::{Event, Key};
use self::measures::Measures;
use self::profiles::Profiles;
use self::spans::Spans;
use self::stack_samples::StackSamples;
use self::threads::Threads;
use super::api::Match;
use super::shared::timeline_json::Provenance;
use crate::base::error::{Position, Result};
use crate::input::json::Json;
use crate::input::{Input, Probe};
use crate::model::ProfileBuilder;

/// Where the weights of a trace come from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Weights {
    SamplesElseSpans,
    /// Leaves V8's profiles aside, to show the spans of a trace that has both.
    WithoutV8,
}

pub(super) fn detect(probe: &Probe<'_>) -> Match {
    let is_event_list = probe.json.as_ref().is_some_and(|json| json.is_array && json.has_key("ph"));
    Match::Certain
        .when(is_event_list || probe.has_key("traceEvents") || probe.has_key("stackFrames"))
}

pub(super) fn read(
    input: &mut Input,
    weights: Weights,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    let provenance = Provenance::of(&input.probe()?);
    input.allow_restart()?;
    let mut pass = FirstPass {
        weights,
        threads: Threads::default(),
        profiles: Profiles::default(),
        activities: ActivityLogs::new(profile.budget()),
        samples: StackSamples::default(),
        measures: Measures::default(),
    };
    for warning in document::walk(&mut Json::new(input), &mut pass, profile)?.into_vec() {
        profile.warn(warning);
    }
    let FirstPass { threads, profiles, activities, samples, measures, .. } = pass;
    let has_v8_samples = profiles.has_samples();
    if weights == Weights::WithoutV8 || !has_v8_samples && !threads.are_from_devtools() {
        profile.about().formats = vec![super::trace_event::FORMAT.name];
    }
    profiles.finish(&threads, activities, profile)?;
    if !has_v8_samples && samples.has_any() {
        samples.finish(&threads, profile)?;
    } else if !has_v8_samples {
        read_spans(input, &threads, profile)?;
    }
    measures.finish(profile);
    provenance.map_or(Ok(()), |provenance| provenance.restore(profile))
}

fn read_spans(input: &mut Input, threads: &Threads, profile: &mut ProfileBuilder) -> Result<()> {
    input.restart()?;
    let mut spans = Spans::default();
    // The first pass has reported the same damage.
    document::walk(&mut Json::new(input), &mut spans, profile)?;
    if let Some(breakage) = input.breakage() {
        profile.warn(breakage.clone());
    }
    spans.finish(threads, profile)
}

/// Collects everything but the spans that would be weights.
struct FirstPass {
    weights: Weights,
    threads: Threads,
    profiles: Profiles,
    activities: ActivityLogs,
    samples: StackSamples,
    measures: Measures,
}

impl FirstPass {
    /// Takes an event other than a sample or a part of a profile.
    #[inline(always)]
    fn take_context(&mut self, event: &Event<'_>) -> Result<()> {
        match event.phase() {
            b'X' | b'B' | b'E' => self.activities.add(event)?,
            b'b' | b'e' => self.measures.add(event),
            b'M' | b'I' | b'i' => self.threads.learn_from(event),
            _ => {}
        }
        Ok(())
    }
}

impl Visitor for FirstPass {
    #[inline(always)]
    fn quick_event(&mut self, text: &[u8]) -> Result<Option<usize>> {
        match Event::parse(text) {
            Some((event, length)) if event.phase() != b'P' && !profiles::is_part(&event) => {
                self.take_context(&event).map(|()| Some(length))
            }
            _ => Ok(None),
        }
    }

    fn event(
        &mut self,
        event: &Event<'_>,
        at: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        if profiles::is_part(event) && self.weights == Weights::SamplesElseSpans {
            self.profiles.add(event, at, profile)
        } else if event.phase() == b'P' && event.stack_frame() != Key::Absent {
            self.samples.add(event, at, profile)
        } else {
            self.take_context(event)
        }
    }

    fn member(
        &mut self,
        key: &str,
        json: &mut Json<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        match key {
            "stackFrames" if json.peek()? == Some(b'{') => self.samples.read_frames(json, profile),
            "samples" if json.peek()? == Some(b'[') => self.samples.read_samples(json, profile),
            _ => json.skip(),
        }
    }

    fn needs_another_pass(&self) -> bool {
        !self.profiles.has_samples()
    }
}
