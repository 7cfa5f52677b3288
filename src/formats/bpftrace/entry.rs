//! One entry of a map: its keys, some of which are stacks, and its value.

use crate::base::error::{Position, Result};
use crate::formats::shared::bpf_stack::{self, FrameLine};
use crate::input::memo::Digest;
use crate::input::number;
use crate::model::{ProfileBuilder, SampleKey, StackId, Thread};

/// An entry, as far as it has been read.
pub(super) struct Entry {
    pub(super) map: String,
    /// The indentation of its first line.
    pub(super) indent: usize,
    pub(super) position: Position,
    /// The keys that are not stacks.
    keys: Vec<String>,
    pub(super) frames: Vec<String>,
    /// Where in `frames` each stack starts.
    stack_starts: Vec<usize>,
}

impl Entry {
    pub(super) fn new(map: &str, indent: usize, position: Position) -> Self {
        Self {
            map: map.to_owned(),
            indent,
            position,
            keys: Vec::new(),
            frames: Vec::new(),
            stack_starts: Vec::new(),
        }
    }

    /// Reads what stands before, between or after the stacks. Gives the value, if that follows.
    pub(super) fn read_keys<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let (keys, value) = text.rsplit_once("]:").unzip();
        let keys = keys.unwrap_or(text).split(',').map(str::trim);
        let named = keys.filter(|key| !matches!(*key, "" | "(" | ")")).collect::<Vec<_>>();
        if !named.is_empty() {
            self.keys.push(named.join(", "));
        }
        if value.is_none() {
            self.stack_starts.push(self.frames.len());
        }
        value.map(str::trim_start)
    }

    /// The keys that are not stacks, as one name.
    pub(super) fn thread_name(&self) -> String {
        self.keys.join(", ")
    }

    /// Stands for the map and all the keys, offsets included.
    pub(super) fn digest(&self) -> Digest {
        let text =
            format!("{} {:?} {:?} {:?}", self.map, self.keys, self.frames, self.stack_starts);
        Digest::of(text.as_bytes())
    }

    pub(super) fn intern(&self, profile: &mut ProfileBuilder) -> SampleKey {
        let frames: Vec<_> = self.frames.iter().map(|line| FrameLine::parse(line)).collect();
        let ends = self.stack_starts.iter().copied().skip(1).chain([frames.len()]);
        let mut stacks: Vec<_> =
            self.stack_starts.iter().zip(ends).map(|(&start, end)| &frames[start..end]).collect();
        // The first stack is the innermost, as in `@[kstack, ustack]`, unless another is the kernel's.
        stacks.sort_by_cached_key(|stack| bpf_stack::kernel_depth(stack) == 0);
        let mut stack = StackId::ROOT;
        for frames in stacks.into_iter().rev() {
            stack = bpf_stack::extend(stack, frames, 0, profile);
        }
        SampleKey::new(stack, profile.thread(Thread::named(self.thread_name())))
    }
}

/// `@bytes[app,` gives the map's name and what follows the bracket.
pub(super) fn split_opening(line: &str) -> Option<(&str, &str)> {
    let (map, keys) = line.split_once('[')?;
    let is_name = map.strip_prefix('@')?.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name.then_some((map, keys))
}

/// `12`, or the total of `stats()`: `count 3, average 4, total 12` or `{ ..., .total = 12 }`.
pub(super) fn weight(value: &str) -> Result<Option<i64>> {
    let total = value.rsplit_once("total").map(|(_, total)| total.trim_matches([' ', '=', '}']));
    let value = total.unwrap_or(value);
    let (sign, digits) = value.strip_prefix('-').map_or((1, value), |digits| (-1, digits));
    Ok(number::weight(digits.as_bytes())?.map(|size| sign * size))
}

/// The number of events in a row of `hist()` or `lhist()`: `[2, 4)   5 |@@@@@   |`.
pub(super) fn bucket_count(row: &str) -> Result<Option<i64>> {
    let figures = row.split_once(" |").filter(|_| row.starts_with(['[', '(']));
    let count = figures.and_then(|(figures, _)| figures.rsplit([' ', ')', ']']).next());
    count.map_or(Ok(None), |count| number::weight(count.as_bytes()))
}
