//! Knowing the stack of a sample's callers from their text, without going through its lines.
//!
//! Callers are all the frames of a sample but the first. Far more samples share those than share a
//! leaf address, and a sample that is new mostly has its outer callers in common with the last.

use std::ops::Range;

use crate::input::memo::Memo;
use crate::model::{StackId, Stacks};

/// What the text of some callers stands for.
#[derive(Clone, Copy)]
pub(super) struct Known {
    pub(super) stack: StackId,
    /// Each line is one frame whatever its neighbours are, so the last lines are the outer frames.
    pub(super) is_line_by_line: bool,
}

/// The lines at the end of a sample that the sample before it has too.
#[derive(Clone, Copy)]
pub(super) struct SharedEnd {
    /// How many bytes of the block are left where they start, and where they end.
    pub(super) left_at_start: usize,
    pub(super) left_at_end: usize,
    pub(super) stack: StackId,
}

#[derive(Clone, Default)]
pub(super) struct Callers {
    pub(super) by_text: Memo<Known>,
    /// Where in the block the callers of a recent sample are, and their stack.
    recent: Option<(Range<usize>, StackId)>,
}

impl Callers {
    pub(super) fn start_block(&mut self) {
        self.recent = None;
    }

    /// Notes the callers at a range of the block, for the samples that follow.
    #[inline]
    pub(super) fn note(&mut self, text: Range<usize>, known: Known) {
        if known.is_line_by_line {
            self.recent = Some((text, known.stack));
        }
    }

    /// The whole lines at the end of `text` that recent callers end in, if there are any. `rest`
    /// is what follows `text`.
    pub(super) fn shared_end(
        &self,
        text: &[u8],
        rest: &[u8],
        block: &[u8],
        stacks: &Stacks,
    ) -> Option<SharedEnd> {
        let (range, stack) = self.recent.clone()?;
        let recent = &block[range];
        let equal = &text[text.len() - common_suffix(text, recent)..];
        let length = if equal.len() == text.len() && equal.len() == recent.len() {
            equal.len()
        } else {
            equal.len() - memchr::memchr(b'\n', equal)? - 1
        };
        let own_frames = memchr::memchr_iter(b'\n', &recent[..recent.len() - length]).count();
        (length > 0).then(|| SharedEnd {
            left_at_start: rest.len() + length,
            left_at_end: rest.len(),
            stack: (0..own_frames).fold(stack, |stack, _| stacks.node(stack).parent),
        })
    }
}

/// The number of bytes at the end of two texts that are the same.
fn common_suffix(first: &[u8], second: &[u8]) -> usize {
    const CHUNK: usize = 32;
    let chunks = [first, second].map(|text| text.as_rchunks::<CHUNK>().1);
    let pairs = chunks[0].iter().rev().zip(chunks[1].iter().rev());
    let known = pairs.take_while(|(a, b)| a == b).count() * CHUNK;
    let pairs = first.iter().rev().skip(known).zip(second.iter().rev().skip(known));
    known + pairs.take_while(|(a, b)| a == b).count()
}
