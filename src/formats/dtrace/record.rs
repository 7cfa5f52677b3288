//! The keys and stacks that come before a count.

use bstr::ByteSlice;
use hashbrown::HashSet;

use super::frame::{self, StackLine};
use crate::base::text;
use crate::model::{FrameId, FrameKind, ProfileBuilder, SampleKey, Site, StackId, Thread};

#[derive(Clone, Default)]
pub(super) struct Record {
    /// The words of the keys that are not stacks, joined by spaces.
    keys: Vec<u8>,
    /// Innermost first.
    frames: Vec<FrameId>,
    /// A key such as `[stack(), ustack()]` has several stacks.
    stack_ends: Vec<StackEnd>,
}

/// How much of the record there was when a stack ended.
#[derive(Clone, Copy, Default)]
struct StackEnd {
    frames: usize,
    keys: usize,
}

impl Record {
    pub(super) fn clear(&mut self) {
        self.keys.clear();
        self.frames.clear();
        self.stack_ends.clear();
    }

    pub(super) fn is_empty(&self) -> bool {
        self.frames.is_empty() && self.keys.is_empty()
    }

    pub(super) fn has_frames(&self) -> bool {
        !self.frames.is_empty()
    }

    pub(super) fn end_stack(&mut self) {
        if self.frames.len() > self.stack_ends.last().map_or(0, |end| end.frames) {
            self.stack_ends.push(StackEnd { frames: self.frames.len(), keys: self.keys.len() });
        }
    }

    pub(super) fn add_key(&mut self, key: &[u8]) {
        for word in key.fields_with(|c| c.is_ascii_whitespace()) {
            self.end_stack();
            self.keys.extend(if self.keys.is_empty() { &b""[..] } else { b" " });
            self.keys.extend(word);
        }
    }

    /// Adds the next frame, which is the caller of the last.
    #[inline]
    pub(super) fn add_frame(&mut self, line: StackLine, profile: &mut ProfileBuilder) {
        match line {
            StackLine::Frame(frame) => self.frames.push(frame),
            StackLine::Note(note) => {
                if let Some(interpreter) = self.frames.last_mut() {
                    *interpreter = frame::at_line_of(*interpreter, note, profile);
                }
                self.frames.push(note);
            }
        }
    }

    /// A key has at most the kernel's stack and the process's, which share no module. Drops the
    /// stacks before those, whose counts are lost, and returns whether there were any.
    pub(super) fn drop_uncounted_stacks(&mut self, profile: &ProfileBuilder) -> bool {
        self.end_stack();
        if self.stack_ends.len() < 2 {
            return false;
        }
        let end = |back: usize| self.stack_ends.iter().rev().nth(back).copied().unwrap_or_default();
        let profile = profile.so_far();
        let modules = |back: usize| -> HashSet<&str> {
            let stack = &self.frames[end(back + 1).frames..end(back).frames];
            let modules =
                stack.iter().map(|&it| profile.symbol(profile.frames[it].function).module);
            modules.filter(|module| !module.is_empty()).collect()
        };
        let kept = if modules(0).is_disjoint(&modules(1)) { 2 } else { 1 };
        let dropped = end(kept);
        self.frames.drain(..dropped.frames);
        self.keys = self.keys[dropped.keys..].trim_ascii_start().to_vec();
        self.stack_ends.drain(..self.stack_ends.len() - kept);
        self.stack_ends.iter_mut().for_each(|end| end.frames -= dropped.frames);
        dropped.frames > 0
    }

    pub(super) fn intern(&mut self, profile: &mut ProfileBuilder) -> SampleKey {
        let split = self.stack_ends.first().map_or(0, |end| end.frames);
        let (first, second) = self.frames.split_at_mut(split);
        let first_is_kernel = mark_kernel(first, profile);
        let second_is_kernel = mark_kernel(second, profile);
        // The kernel runs on top of the process, whichever stack the key has first.
        if second_is_kernel && !first_is_kernel {
            self.frames.rotate_left(split);
        }
        let stack = profile.extend_stack(StackId::ROOT, self.frames.iter().rev().copied());
        SampleKey::new(stack, profile.thread(Thread::named(text::from_bytes(&self.keys))))
    }
}

/// Drivers and file systems have modules of their own, and are known by being called from the
/// kernel proper. Returns whether the stack has any kernel frame.
fn mark_kernel(frames: &mut [FrameId], profile: &mut ProfileBuilder) -> bool {
    let is_kernel = |frame: &FrameId| profile.so_far().frames[*frame].kind == FrameKind::Kernel;
    let Some(outermost) = frames.iter().rposition(is_kernel) else { return false };
    for frame in &mut frames[..outermost] {
        let old = profile.so_far().frames[*frame];
        if old.kind == FrameKind::Ordinary {
            *frame = profile.frame_at(old.function, Site::of_kind(FrameKind::Kernel));
        }
    }
    true
}
