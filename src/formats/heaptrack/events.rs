//! The lines that allocate and release, which are nearly all of a large file.
//!
//! They are a few bytes each, and refer to kinds all over a large table. Taken one by one, most of
//! the time goes to finding lines and waiting for memory, so they are read in batches.

use super::fields::{Fields, split_number};
use super::heap::{Change, Event, Heap};
use crate::input::lines::Lines;

/// Enough look-ups to overlap, and few enough that their kinds stay in the nearest cache.
const BATCH_LINES: usize = 256;

impl Event {
    /// The event of a line without its ending: `+ 1f` or `- 1f`.
    pub(super) fn parse(line: &[u8]) -> Option<Self> {
        let (change, digits) = split_change(line)?;
        Fields::new(digits).exactly().map(|[kind]| Self { change, kind })
    }
}

#[inline]
fn split_change(text: &[u8]) -> Option<(Change, &[u8])> {
    match text {
        [b'+', b' ', rest @ ..] => Some((Change::Allocate, rest)),
        [b'-', b' ', rest @ ..] => Some((Change::Release, rest)),
        _ => None,
    }
}

/// Events that have been found, each with the length of its line.
#[derive(Default)]
pub(super) struct Batch(Vec<(Event, usize)>);

impl Batch {
    /// Applies the events that come next, and says whether there were any. It stops at a line that
    /// is in any way unusual, which is left to be read and reported like any other.
    pub(super) fn replay(&mut self, lines: &mut Lines<'_>, heap: &mut Heap) -> bool {
        self.fill(lines.buffered());
        heap.prefetch(self.0.iter().map(|(event, _)| event.kind));
        let mut count = 0;
        let mut bytes = 0;
        for &(event, length) in &self.0 {
            if !matches!(heap.apply(event), Ok(Ok(()))) {
                break;
            }
            count += 1;
            bytes += length;
        }
        lines.skip(count, bytes);
        count > 0
    }

    fn fill(&mut self, mut text: &[u8]) {
        self.0.clear();
        while self.0.len() < BATCH_LINES
            && let Some((change, digits)) = split_change(text)
            && let Some((kind, [b'\n', rest @ ..])) = split_number(digits)
        {
            self.0.push((Event { change, kind }, text.len() - rest.len()));
            text = rest;
        }
    }
}
