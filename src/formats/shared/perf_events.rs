//! How perf's events become metrics, for both `perf script` text and `perf.data`.
//!
//! A reader counts each spelling of an event apart, under interim metrics. Which spellings are one
//! event can only be told once the whole input has been seen.

use std::ops::Range;

use crate::base::error::Result;
use crate::model::{Measure, Metric, MetricId, MetricSum, ProfileBuilder, Unit};

const MODIFIERS: &[u8] = b"ukhIGHpPSDWebRX";
/// Terms between slashes that say how to sample, not what.
const SAMPLING_TERMS: &[&str] = &[
    "freq",
    "period",
    "time",
    "call-graph",
    "stack-size",
    "max-stack",
    "inherit",
    "no-inherit",
    "overwrite",
    "no-overwrite",
];

/// An event as perf names it, such as `cycles:ppp`, and what the input has of it.
#[derive(Clone)]
pub(crate) struct Spelling {
    pub(crate) text: String,
    pub(crate) has_periods: bool,
    pub(crate) samples: u64,
    /// The positions in the input of its first and last samples.
    pub(crate) stretch: Range<u64>,
}

/// The metrics for a spelling's periods and for its samples.
pub(crate) fn interim_metrics(spelling: &str, profile: &mut ProfileBuilder) -> [MetricId; 2] {
    ["periods", "samples"].map(|part| profile.metric(&format!("{part} of {spelling}"), Unit::Count))
}

pub(crate) fn is_tracepoint(event: &[u8]) -> bool {
    event.split(|&byte| byte == b':').nth(1).is_some_and(|part| !is_modifiers(part))
}

fn is_modifiers(text: &[u8]) -> bool {
    text.iter().all(|byte| MODIFIERS.contains(byte))
}

impl Spelling {
    /// `cycles:ppp`, `cycles/freq=99/u` and `cpu/cycles/` are all `cycles`.
    fn name_and_modifiers(&self) -> (String, &str) {
        let text = self.text.as_str();
        let (name, modifiers) = text
            .rsplit_once([':', '/'])
            .filter(|(_, last)| is_modifiers(last.as_bytes()))
            .unwrap_or((text, ""));
        let Some((unit, terms)) = name.split_once('/') else { return (name.to_owned(), modifiers) };
        let selects =
            |term: &&str| !SAMPLING_TERMS.contains(&term.split('=').next().unwrap_or(term));
        let name =
            match terms.trim_end_matches('/').split(',').filter(selects).collect::<Vec<_>>()[..] {
                [] | [""] => unit.to_owned(),
                [event] if unit == "cpu" && !event.contains('=') => event.to_owned(),
                ref terms => format!("{unit}/{}/", terms.join(",")),
            };
        (name, modifiers)
    }

    /// Whether both watched the same code at the same time, so that their sum would count it twice.
    /// A lone sample shows nothing, and `:u` and `:k` share a run between them.
    fn doubles(&self, other: &Self) -> bool {
        let levels = |spelling: &Self| {
            let stated =
                ['u', 'k', 'h'].map(|level| spelling.name_and_modifiers().1.contains(level));
            if stated.contains(&true) { stated } else { [true; 3] }
        };
        self.samples.min(other.samples) > 1
            && self.stretch.start < other.stretch.end
            && other.stretch.start < self.stretch.end
            && levels(self).into_iter().zip(levels(other)).any(|(ours, theirs)| ours && theirs)
    }
}

/// Replaces the interim metrics by one for each event, and one for each event's samples.
/// The first spelling's event becomes the default.
pub(crate) fn name_metrics(spellings: &[Spelling], profile: &mut ProfileBuilder) -> Result<()> {
    let plain_names: Vec<String> =
        spellings.iter().map(|spelling| spelling.name_and_modifiers().0).collect();
    let mut events: Vec<(&str, &str, Vec<&Spelling>)> = Vec::new();
    for (spelling, plain) in spellings.iter().zip(&plain_names) {
        let mut namesakes = spellings
            .iter()
            .zip(&plain_names)
            .filter(|(other, name)| *name == plain && other.text != spelling.text);
        let name = if namesakes.any(|(other, _)| spelling.doubles(other)) {
            &spelling.text
        } else {
            plain
        };
        match events.iter_mut().find(|(known, ..)| known == name) {
            Some((.., members)) => members.push(spelling),
            None => events.push((name, plain, vec![spelling])),
        }
    }
    let mut recipes = Vec::new();
    for (rank, (name, plain, members)) in events.iter().enumerate() {
        let (periods, samples) =
            members.iter().map(|member| interim_metrics(&member.text, profile).into()).unzip();
        let has_periods = members.iter().any(|member| member.has_periods);
        let is_clock = matches!(*plain, "cpu-clock" | "task-clock");
        let name = if name.is_empty() { "period" } else { name };
        // Without periods, a clock's samples say nothing of time.
        if has_periods || events.len() > 1 || !is_clock && !plain.is_empty() {
            let unit = if is_clock && has_periods { Unit::Nanoseconds } else { Unit::Count };
            let measure = if unit == Unit::Count { Measure::Event } else { Measure::CpuTime };
            recipes.push(MetricSum { metric: Metric::new(name, unit, measure), sources: periods });
        }
        let metric =
            if rank == 0 { Metric::samples_of_first(name) } else { Metric::samples_of(name) };
        let counter = MetricSum { metric, sources: samples };
        if has_periods || events.len() > 1 && rank == 0 {
            recipes.push(counter);
        } else if rank == 0 {
            recipes.insert(0, counter);
        }
    }
    if events.len() > 1 {
        profile.about().events = events.iter().map(|(name, ..)| (*name).to_owned()).collect();
    }
    profile.redefine_metrics(&recipes)
}
