//! Collecting the spans of a trace that has no samples: `X` events, and `B` and `E` events.

use std::collections::BTreeMap;

use super::document::Visitor;
use super::event::{self, Event, ThreadKey};
use super::nesting::{self, Span};
use super::pairing::{self, Mark, Side};
use super::producers;
use super::threads::Threads;
use crate::base::error::{Error, Position, Result};
use crate::input::memo::Digest;
use crate::model::{Measure, Metric, ProfileBuilder, Unit};

#[derive(Default)]
pub(super) struct Spans {
    tracks: BTreeMap<ThreadKey, Track>,
    has_fractions: bool,
    /// The latest time of any event, which is how long a span that never ends is known to last.
    trace_end: Option<i64>,
    has_async_events: bool,
}

/// The spans of one thread.
#[derive(Default)]
struct Track {
    spans: Vec<Span>,
    marks: Vec<Mark>,
}

impl Visitor for Spans {
    fn event(
        &mut self,
        event: &Event<'_>,
        at: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        match event.phase() {
            b'B' | b'E' | b'X' if producers::is_summary(event) => {}
            b'B' | b'E' | b'X' => return self.add(event, at, profile),
            b'b' | b'e' | b'S' | b'F' => {
                self.has_async_events = true;
                self.trace_end = self.trace_end.max(event.time());
            }
            b'I' | b'i' | b'C' => self.trace_end = self.trace_end.max(event.time()),
            _ => {}
        }
        Ok(())
    }
}

impl Spans {
    fn add(
        &mut self,
        event: &Event<'_>,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let length = event.duration().filter(|&length| event.phase() == b'X' && length >= 0);
        let start = event.time().filter(|_| !event.has_unreadable_duration());
        let end = start.and_then(|start| start.checked_add(length.unwrap_or(0)));
        let (Some(start), Some(end)) = (start, end) else {
            profile.warn(event::unusable(position));
            return Ok(());
        };
        self.has_fractions |= start % 1_000 != 0 || end % 1_000 != 0;
        self.trace_end = self.trace_end.max(Some(end));
        let track = self.tracks.entry(event.thread()).or_default();
        let name = Digest::of(event.raw_name());
        let side = match (event.phase(), length) {
            (b'E', _) => Side::End((!event.raw_name().is_empty()).then_some(name)),
            (b'B', _) => Side::Begin(name, producers::frame(event, profile)),
            (_, None) => Side::Unfinished(producers::frame(event, profile)),
            (_, Some(_)) => {
                let frame = producers::frame(event, profile);
                profile.budget().reserve(&mut track.spans, 1)?;
                track.spans.push(Span { start, end, position, frame });
                return Ok(());
            }
        };
        profile.budget().reserve(&mut track.marks, 1)?;
        track.marks.push(Mark { time: start, side, position });
        Ok(())
    }

    pub(super) fn finish(self, threads: &Threads, profile: &mut ProfileBuilder) -> Result<()> {
        if self.tracks.is_empty() && self.has_async_events {
            return Err(Error::unsupported(
                "the trace has only async events, which overlap freely and so make no stacks",
            ));
        }
        let unit = if self.has_fractions { Unit::Nanoseconds } else { Unit::Microseconds };
        let time = profile.declare(Metric::time(unit, Measure::WallTime));
        for (key, Track { mut spans, marks }) in self.tracks {
            let thread = threads.intern(&key, profile);
            spans.extend(pairing::pair(marks, self.trace_end.unwrap_or(0), profile));
            nesting::add(spans, thread, time, profile)?;
        }
        Ok(())
    }
}
