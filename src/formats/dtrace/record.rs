//! The keys and stacks that come before a count.

use bstr::ByteSlice;
use hashbrown::HashSet;

use crate::base::error::Result;
use crate::base::limits;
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

    /// Keeps the last stack, and the one before if the two can be a kernel's and a process's. Any
    /// others belong to records whose counts are lost. Returns whether there were any.
    pub(super) fn drop_strays(&mut self, profile: &ProfileBuilder) -> bool {
        self.end_stack();
        if self.stack_ends.len() < 2 {
            return false;
        }
        let end = |back: usize| self.stack_ends.iter().rev().nth(back).copied().unwrap_or_default();
        let regions = |back: usize| {
            let (stack, profile) = (end(back + 1).frames..end(back).frames, profile.so_far());
            let symbols =
                self.frames[stack].iter().map(|&it| profile.symbol(profile.frames[it].function));
            symbols
                .map(|it| Region::of(it.module.as_bytes(), it.name.as_bytes()))
                .collect::<Vec<_>>()
        };
        let kept = if share_a_region(&regions(0), &regions(1)) { 1 } else { 2 };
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

/// Roughly where a frame's code is. A kernel's stack and a process's have none in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Region<'a> {
    Module(&'a [u8]),
    /// The first digits of an address at the top of memory. On illumos, processes are there too.
    High(&'a [u8]),
    Unnamed,
}

impl<'a> Region<'a> {
    pub(super) fn of(module: &'a [u8], name: &'a [u8]) -> Self {
        match module {
            b"" if name.starts_with(b"0xffff") => Self::High(&name[..name.len().min(8)]),
            b"" => Self::Unnamed,
            module => Self::Module(module),
        }
    }
}

pub(super) fn share_a_region(first: &[Region<'_>], second: &[Region<'_>]) -> bool {
    let known: HashSet<&Region<'_>> = first.iter().collect();
    second.iter().any(|region| known.contains(region))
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
