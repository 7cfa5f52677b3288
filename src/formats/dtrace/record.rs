//! The keys and stacks that come before a count.

use bstr::ByteSlice;

use crate::error::Result;
use crate::limits;
use crate::model::{FrameId, FrameKind, ProfileBuilder, SampleKey, Site, StackId, Thread};

#[derive(Clone, Default)]
pub(super) struct Record {
    keys: Vec<u8>,
    /// Innermost first.
    pub(super) frames: Vec<FrameId>,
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

    /// Keeps the last stack, and the one before if just one of the two is the kernel's. Any others
    /// belong to records whose counts are lost. Returns whether there were any.
    pub(super) fn drop_strays(&mut self, profile: &ProfileBuilder) -> bool {
        self.end_stack();
        let end = |back: usize| self.stack_ends.iter().rev().nth(back).copied().unwrap_or_default();
        let is_kernels = |back: usize| {
            let stack = &self.frames[end(back + 1).frames..end(back).frames];
            stack.iter().any(|&frame| is_kernel(frame, profile))
        };
        let kept = if is_kernels(0) == is_kernels(1) { 1 } else { 2 };
        let strays = end(kept);
        if strays.frames == 0 {
            return false;
        }
        self.frames.drain(..strays.frames);
        self.keys = self.keys[strays.keys..].trim_ascii_start().to_vec();
        self.stack_ends.drain(..self.stack_ends.len() - kept);
        self.stack_ends.iter_mut().for_each(|end| end.frames -= strays.frames);
        true
    }

    pub(super) fn intern(&mut self, profile: &mut ProfileBuilder) -> Result<SampleKey> {
        limits::STACK_DEPTH.check(self.frames.len())?;
        let split = self.stack_ends.first().map_or(0, |end| end.frames);
        let (first, second) = self.frames.split_at_mut(split);
        // The kernel runs on top of the process, whichever stack the key has first.
        if let (false, true) = (mark_kernel(first, profile), mark_kernel(second, profile)) {
            self.frames.rotate_left(split);
        }
        let stack = profile.extend_stack(StackId::ROOT, self.frames.iter().rev().copied());
        Ok(SampleKey::new(
            stack,
            profile.thread(Thread::named(String::from_utf8_lossy(&self.keys))),
        ))
    }
}

fn is_kernel(frame: FrameId, profile: &ProfileBuilder) -> bool {
    profile.so_far().frames[frame].kind == FrameKind::Kernel
}

/// Drivers and file systems have modules of their own, and are known by being called from the
/// kernel proper. Returns whether the stack has any kernel frame.
fn mark_kernel(frames: &mut [FrameId], profile: &mut ProfileBuilder) -> bool {
    let Some(outermost) = frames.iter().rposition(|&frame| is_kernel(frame, profile)) else {
        return false;
    };
    for frame in &mut frames[..outermost] {
        let old = profile.so_far().frames[*frame];
        if old.kind == FrameKind::Ordinary {
            *frame = profile.frame_at(old.function, Site::of_kind(FrameKind::Kernel));
        }
    }
    true
}
