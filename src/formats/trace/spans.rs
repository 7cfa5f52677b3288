//! Collecting spans: `X` events, and `B` and `E` events paired up.

use std::collections::BTreeMap;

use super::event::{Event, ThreadKey};
use super::nesting::{self, Span};
use super::threads::Threads;
use crate::base::error::{Position, Result};
use crate::base::limits;
use crate::base::warning::{Warning, WarningKind};
use crate::formats::shared::open_names::OpenNames;
use crate::model::{FrameId, FrameKind, Metric, ProfileBuilder, Site, Symbol, Unit};

/// An end can be written just before its beginning when they have the same time. This many at a
/// time are given that chance.
const MOST_EARLY_ENDS: usize = 64;

#[derive(Default)]
pub(super) struct Spans {
    threads: BTreeMap<ThreadKey, Track>,
    has_fractions: bool,
    count: u64,
}

#[derive(Default)]
struct Track {
    spans: Vec<Span>,
    marks: Vec<Mark>,
}

#[derive(Clone, Copy)]
struct Mark {
    time: i64,
    side: Side,
    position: Position,
}

#[derive(Clone, Copy)]
enum Side {
    Begin(FrameId),
    /// An end need not be named.
    End(Option<FrameId>),
    /// An `X` event that was still running when the trace ended.
    Unfinished(FrameId),
}

impl Spans {
    /// Takes a `B`, `E` or `X` event. Returns false if it lacks something.
    pub(super) fn add(
        &mut self,
        event: &Event<'_>,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<bool> {
        let Some(time) = event.time() else { return Ok(false) };
        self.count += 1;
        limits::STACKS.check(self.count).and(limits::THREADS.check(self.threads.len()))?;
        profile.check_limits()?;
        self.has_fractions |= time % 1_000 != 0;
        let (track, frame) =
            (self.threads.entry(event.thread()).or_default(), frame(event.name(), profile));
        let side = match (event.phase(), event.duration()) {
            (b'X', Some(length @ 0..)) => {
                let Some(end) = time.checked_add(length) else { return Ok(false) };
                self.has_fractions |= end % 1_000 != 0;
                track.spans.push(Span { start: time, end, position, frame });
                return Ok(true);
            }
            (b'X', _) => Side::Unfinished(frame),
            (b'B', _) => Side::Begin(frame),
            _ => Side::End((!event.name().is_empty()).then_some(frame)),
        };
        track.marks.push(Mark { time, side, position });
        Ok(true)
    }

    pub(super) fn finish(self, threads: &Threads, profile: &mut ProfileBuilder) -> Result<()> {
        let time = profile.metric(
            Metric::TIME,
            if self.has_fractions { Unit::Nanoseconds } else { Unit::Microseconds },
        );
        for (key, track) in self.threads {
            let (thread, spans) = (threads.intern(&key, profile)?, Pairing::run(track, profile));
            nesting::add(spans, thread, time, profile)?;
        }
        Ok(())
    }
}

fn frame(name: &str, profile: &mut ProfileBuilder) -> FrameId {
    let is_gc = matches!(name, "MinorGC" | "MajorGC" | "GCEvent")
        || ["V8.GC", "BlinkGC.", "CppGC.", "[GC"].iter().any(|start| name.starts_with(start));
    let function = profile.function(Symbol::native(name));
    profile.frame_at(function, Site { kind: is_gc.then_some(FrameKind::Gc), ..Site::default() })
}

/// Pairs the marks of one thread.
#[derive(Default)]
struct Pairing {
    spans: Vec<Span>,
    open: OpenNames<FrameId, Span>,
    /// Named ends at the present time that do not fit the innermost open span.
    early_ends: Vec<(FrameId, Mark)>,
    /// How many more ends there are than beginnings.
    surplus_ends: i64,
}

impl Pairing {
    fn run(Track { spans, mut marks }: Track, profile: &mut ProfileBuilder) -> Vec<Span> {
        marks.sort_by_key(|mark| mark.time);
        let last = spans
            .iter()
            .map(|span| span.end)
            .chain(marks.last().map(|mark| mark.time))
            .max()
            .unwrap_or(0);
        let surplus = |mark: &Mark| match mark.side {
            Side::Begin(_) => -1,
            Side::End(_) => 1,
            Side::Unfinished(_) => 0,
        };
        let mut pairing =
            Self { spans, surplus_ends: marks.iter().map(surplus).sum(), ..Self::default() };
        let mut unfinished = Vec::new();
        for simultaneous in marks.chunk_by(|first, second| first.time == second.time) {
            for &mark in simultaneous {
                let span =
                    |frame| Span { start: mark.time, end: last, position: mark.position, frame };
                match mark.side {
                    Side::Begin(frame) => pairing.begin(span(frame), profile),
                    Side::End(frame) => pairing.end(frame, mark, profile),
                    Side::Unfinished(frame) => unfinished.push(span(frame)),
                }
            }
            pairing.settle_early_ends(profile);
        }
        unfinished.extend(std::iter::from_fn(|| pairing.open.pop()).map(|(_, span)| span));
        // In a trace that is cut off this is to be expected, and the cut has had its warning.
        let is_cut =
            profile.so_far().warnings().iter().any(|warning| warning.kind == WarningKind::CutOff);
        for span in unfinished {
            let warning =
                Warning::repaired("a span never ends, and lasts until its thread's last event");
            profile.warn(warning.at(span.position).times((!is_cut).into()));
            pairing.spans.push(span);
        }
        pairing.spans
    }

    fn begin(&mut self, span: Span, profile: &mut ProfileBuilder) {
        if !self.take_early_end(span.frame) {
            self.settle_early_ends(profile);
            self.open.push(span.frame, span);
        }
    }

    fn end(&mut self, name: Option<FrameId>, mark: Mark, profile: &mut ProfileBuilder) {
        match (name, self.open.last()) {
            (Some(name), innermost) if innermost.is_none_or(|&(open, _)| open != name) => {
                if self.early_ends.len() == MOST_EARLY_ENDS {
                    self.settle_early_ends(profile);
                }
                self.early_ends.push((name, mark));
            }
            (_, Some(_)) => {
                self.close(mark.time);
                while self
                    .open
                    .last()
                    .map(|&(open, _)| open)
                    .is_some_and(|frame| self.take_early_end(frame))
                {
                    self.close(mark.time);
                }
            }
            (_, None) => self.skip_end(mark, profile),
        }
    }

    fn take_early_end(&mut self, frame: FrameId) -> bool {
        self.early_ends
            .iter()
            .position(|&(name, _)| name == frame)
            .map(|at| self.early_ends.remove(at))
            .is_some()
    }

    /// An end for an outer span ends those within it. One with an unknown name ends the innermost,
    /// unless the thread has ends to spare.
    fn settle_early_ends(&mut self, profile: &mut ProfileBuilder) {
        for (name, mark) in std::mem::take(&mut self.early_ends) {
            if self.open.contains(name) {
                while self.close(mark.time).is_some_and(|closed| closed != name) {}
            } else if self.surplus_ends > 0 || self.close(mark.time).is_none() {
                self.skip_end(mark, profile);
                continue;
            }
            profile.warn(
                Warning::repaired("an end does not name the innermost open span").at(mark.position),
            );
        }
    }

    fn skip_end(&mut self, mark: Mark, profile: &mut ProfileBuilder) {
        self.surplus_ends -= 1;
        profile
            .warn(Warning::skipped("skipped the end of a span that never began").at(mark.position));
    }

    fn close(&mut self, time: i64) -> Option<FrameId> {
        let (_, span) = self.open.pop()?;
        self.spans.push(Span { end: time, ..span });
        Some(span.frame)
    }
}
