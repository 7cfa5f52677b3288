//! From the spans of one thread to stacks.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use crate::base::error::{Position, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::formats::shared::open_calls::OpenCalls;
use crate::model::{FrameId, MetricId, ProfileBuilder, ThreadId};

/// Times are in nanoseconds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Span {
    pub(super) start: i64,
    pub(super) end: i64,
    pub(super) position: Position,
    pub(super) frame: FrameId,
}

/// Parents come first: of two that start together the longer, and of equals the one written first.
impl Ord for Span {
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |span: &Self| (span.start, Reverse(span.end), span.position, span.frame);
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for Span {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Gives each moment to the spans that are open then.
pub(super) fn add(
    mut spans: Vec<Span>,
    thread: ThreadId,
    time: MetricId,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    let unit = profile.so_far().metrics[time].unit.nanoseconds().unwrap_or(1);
    let mut calls = OpenCalls::new(profile, thread, time, None);
    spans.sort_unstable_by(|first, second| second.cmp(first));
    // A span that outlasts its parent is split there, and its remainder waits its turn.
    let mut remainders = BinaryHeap::<Reverse<Span>>::new();
    let mut splits = 0_u64;
    // The ends of the open spans, outermost first.
    let mut ends: Vec<i64> = Vec::new();
    loop {
        let is_remainder = remainders
            .peek()
            .is_some_and(|remainder| spans.last().is_none_or(|span| remainder.0 < *span));
        let next =
            if is_remainder { remainders.pop().map(|remainder| remainder.0) } else { spans.pop() };
        while let Some(end) = ends.pop_if(|end| next.is_none_or(|next| *end <= next.start)) {
            calls.advance_to(profile, end / unit)?;
            calls.leave(profile);
        }
        let Some(span) = next else { return Ok(()) };
        let end = ends.last().map_or(span.end, |&parent| parent.min(span.end));
        if end < span.end {
            splits += 1;
            limits::SPAN_SPLITS.check(splits).map_err(|error| error.at(span.position))?;
            remainders.push(Reverse(Span { start: end, ..span }));
            let warning =
                Warning::repaired("a span outlasts the one that it starts in, and is split there");
            profile.warn(warning.at(span.position).times((!is_remainder).into()));
        }
        calls.advance_to(profile, span.start / unit)?;
        calls.enter(profile, span.frame).map_err(|error| error.at(span.position))?;
        ends.push(end);
    }
}
