//! Making spans of the `B` and `E` events of one thread, some of which may be missing.

use super::nesting::Span;
use crate::base::error::Position;
use crate::base::warning::{Warning, WarningKind};
use crate::formats::shared::open_names::OpenNames;
use crate::input::memo::Digest;
use crate::model::{FrameId, ProfileBuilder};

/// An end can be written just before its beginning when they have the same time. This many at a
/// time are given that chance.
const MOST_EARLY_ENDS: usize = 64;

/// One side of a span.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub(super) time: i64,
    pub(super) side: Side,
    pub(super) position: Position,
}

/// An end has no arguments to make a frame of, so sides are matched by the digests of their names.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Begin(Digest, FrameId),
    /// An end need not be named.
    End(Option<Digest>),
    /// An `X` event that was still running when the trace ended.
    Unfinished(FrameId),
}

/// The spans that some marks make. One that never ends lasts until `trace_end`.
pub(super) fn pair(
    mut marks: Vec<Mark>,
    trace_end: i64,
    profile: &mut ProfileBuilder,
) -> Vec<Span> {
    marks.sort_by_key(|mark| mark.time);
    let surplus = |mark: &Mark| match mark.side {
        Side::Begin(..) => -1,
        Side::End(_) => 1,
        Side::Unfinished(_) => 0,
    };
    let mut pairing =
        Pairing { surplus_ends: marks.iter().map(surplus).sum(), ..Pairing::default() };
    let mut unfinished = Vec::new();
    for simultaneous in marks.chunk_by(|first, second| first.time == second.time) {
        for &mark in simultaneous {
            let span =
                |frame| Span { start: mark.time, end: trace_end, position: mark.position, frame };
            match mark.side {
                Side::Begin(name, frame) => pairing.begin(name, span(frame), profile),
                Side::End(name) => pairing.end(name, mark, profile),
                Side::Unfinished(frame) => unfinished.push(span(frame)),
            }
        }
        pairing.settle_early_ends(profile);
    }
    while let Some((_, span)) = pairing.open.pop() {
        unfinished.push(span);
    }
    // In a trace that is cut off this is to be expected, and the cut has had its warning.
    let warnings = profile.so_far().warnings();
    if !warnings.iter().any(|warning| warning.kind == WarningKind::CutOff) {
        for span in &unfinished {
            let message = "a span never ends, and lasts until the trace's last event";
            profile.warn(Warning::repaired(message).at(span.position));
        }
    }
    pairing.spans.extend(unfinished);
    pairing.spans
}

#[derive(Default)]
struct Pairing {
    spans: Vec<Span>,
    open: OpenNames<Digest, Span>,
    /// Named ends at the present time that do not fit the innermost open span.
    early_ends: Vec<(Digest, Mark)>,
    /// How many more ends there are than beginnings.
    surplus_ends: i64,
}

impl Pairing {
    fn innermost(&self) -> Option<Digest> {
        self.open.last().map(|&(name, _)| name)
    }

    fn begin(&mut self, name: Digest, span: Span, profile: &mut ProfileBuilder) {
        if !self.take_early_end(name) {
            self.settle_early_ends(profile);
            self.open.push(name, span);
        }
    }

    fn end(&mut self, name: Option<Digest>, mark: Mark, profile: &mut ProfileBuilder) {
        match (name, self.innermost()) {
            (Some(name), innermost) if innermost != Some(name) => {
                if self.early_ends.len() == MOST_EARLY_ENDS {
                    self.settle_early_ends(profile);
                }
                self.early_ends.push((name, mark));
            }
            (_, Some(_)) => {
                self.close(mark.time);
                while self.innermost().is_some_and(|name| self.take_early_end(name)) {
                    self.close(mark.time);
                }
            }
            (_, None) => self.skip_end(mark, profile),
        }
    }

    /// Uses up a waiting end with this name, if there is one.
    fn take_early_end(&mut self, name: Digest) -> bool {
        let found = self.early_ends.iter().position(|&(waiting, _)| waiting == name);
        found.map(|at| self.early_ends.remove(at)).is_some()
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
            let message = "an end does not name the innermost open span";
            profile.warn(Warning::repaired(message).at(mark.position));
        }
    }

    fn skip_end(&mut self, mark: Mark, profile: &mut ProfileBuilder) {
        self.surplus_ends -= 1;
        let message = "a span ends that never began within the trace, and is left out";
        profile.warn(Warning::repaired(message).at(mark.position));
    }

    /// Ends the innermost span, and gives its name.
    fn close(&mut self, time: i64) -> Option<Digest> {
        let (name, span) = self.open.pop()?;
        self.spans.push(Span { end: time, ..span });
        Some(name)
    }
}
