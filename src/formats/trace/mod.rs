//! The Trace Event format, of which a DevTools trace is one kind.
//!
//! Weights come from the first of these that the trace has, and never from two: V8's profiles,
//! the format's own samples, spans. Samples come late and spans are most of the bytes, so the
//! first pass skips spans, and a second reads them only if it has to.

mod document;
mod event;
mod nesting;
mod profiles;
mod spans;
mod stack_samples;
mod threads;

use self::document::Visitor;
use self::event::Event;
use self::profiles::Profiles;
use self::spans::Spans;
use self::stack_samples::StackSamples;
use self::threads::Threads;
use super::api::Match;
use crate::base::error::{Position, Result};
use crate::base::warning::Warnings;
use crate::input::json::Json;
use crate::input::{Input, Probe};
use crate::model::ProfileBuilder;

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
    input.allow_restart()?;
    let mut pass = FirstPass::new(weights);
    let warnings = document::walk(&mut Json::new(input), &mut pass, profile)?;
    let FirstPass { threads, profiles, samples, .. } = pass;
    let has_v8_samples = profiles.has_samples();
    if weights == Weights::WithoutV8 || !has_v8_samples && !threads.are_from_devtools() {
        profile.about().formats = vec![super::trace_event::FORMAT.name];
    }
    profiles.finish(&threads, profile)?;
    if has_v8_samples || samples.has_any() {
        report(warnings, profile);
        return if has_v8_samples { Ok(()) } else { samples.finish(&threads, profile) };
    }
    input.restart()?;
    let (spans, scratch) = Default::default();
    let mut pass = SecondPass { spans, first_again: FirstPass::new(weights), scratch };
    let warnings = document::walk(&mut Json::new(input), &mut pass, profile)?;
    report(warnings, profile);
    input.breakage().into_iter().for_each(|breakage| profile.warn(breakage.clone()));
    pass.spans.finish(&threads, profile)
}

fn report(warnings: Warnings, profile: &mut ProfileBuilder) {
    warnings.into_vec().into_iter().for_each(|warning| profile.warn(warning));
}

struct FirstPass {
    weights: Weights,
    threads: Threads,
    profiles: Profiles,
    samples: StackSamples,
}

impl FirstPass {
    fn new(weights: Weights) -> Self {
        let (threads, profiles, samples) = Default::default();
        Self { weights, threads, profiles, samples }
    }
}

impl Visitor for FirstPass {
    const PHASES: &[u8] = b"PMIi";

    fn event(
        &mut self,
        event: &Event<'_>,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<bool> {
        match event.name() {
            "Profile" | "ProfileChunk" | "CpuProfile"
                if self.weights == Weights::SamplesElseSpans =>
            {
                self.profiles.add(event, position, profile)
            }
            _ if event.phase() == b'P' && event.sf.is_some() => self.samples.add(event, position),
            _ => {
                self.threads.learn_from(event);
                Ok(true)
            }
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

    fn needs_second_pass(&self) -> bool {
        !self.profiles.has_samples()
    }
}

/// Reads the spans. It also repeats the first pass, to meet each piece of damage exactly once.
struct SecondPass {
    spans: Spans,
    first_again: FirstPass,
    scratch: ProfileBuilder,
}

impl Visitor for SecondPass {
    const PHASES: &[u8] = b"BEXPMIi";

    fn event(
        &mut self,
        event: &Event<'_>,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<bool> {
        match event.phase() {
            b'B' | b'E' | b'X' => self.spans.add(event, position, profile),
            _ => self.first_again.event(event, position, &mut self.scratch),
        }
    }

    fn member(&mut self, key: &str, json: &mut Json<'_>, _: &mut ProfileBuilder) -> Result<()> {
        self.first_again.member(key, json, &mut self.scratch)
    }

    fn needs_second_pass(&self) -> bool {
        false
    }
}
