//! The lines before one count: frames, and the threads that they belong to.

use super::Banner;
use crate::base::error::Result;
use crate::formats::shared::bpf_stack::{self, FrameLine, without_python_quotes};
use crate::model::{
    Label, LabelValue, Measure, Metric, ProfileBuilder, SampleKey, StackId, Symbol, Thread, Unit,
};

/// The frame between a blocked stack and the stack that woke it, as in bcc's folded output.
const WAKEUP: &str = "--";

#[derive(Default)]
pub(super) struct Record<'a> {
    /// Innermost first.
    frames: Vec<&'a str>,
    /// How many frames stand before the delimiter of `-d`.
    in_kernel: usize,
    /// From `offwaketime`, outermost first.
    waker_frames: Vec<&'a str>,
    /// The thread that the frames ran on. Its line comes last.
    thread: Option<Thread>,
    /// The role and name of the other thread in a wakeup. Its line comes first.
    other: Option<(&'a str, &'a str)>,
}

/// Whether a line is the last before the count in the output of `profile` and `offcputime`.
pub(super) fn ends_stack(line: &str) -> bool {
    dashed_thread(line).is_some()
}

pub(super) fn names_thread(line: &str) -> bool {
    dashed_thread(line).is_some() || split_role(line).is_some()
}

/// `-                app (41)`
fn dashed_thread(line: &str) -> Option<Thread> {
    let (name, id) = line.strip_prefix("-    ")?.strip_suffix(')')?.rsplit_once('(')?;
    Some(thread(name, Some(id.parse().ok()?)))
}

/// `--               --`, or in early versions single dashes.
fn is_wakeup_separator(line: &str) -> bool {
    matches!(line.split_once(' '), Some((dashes @ ("-" | "--"), rest)) if rest.trim_start() == dashes)
}

/// `app [41]`
fn bracketed_thread(line: &str) -> Option<Thread> {
    let (name, id) = line.strip_suffix(']')?.rsplit_once('[')?;
    Some(thread(name, Some(id.parse().ok()?)))
}

/// `waker:           app`
fn split_role(line: &str) -> Option<(&str, &str)> {
    let (role, rest) = line.split_once(": ")?;
    matches!(role, "waker" | "target").then(|| (role, rest.trim_start()))
}

fn thread(name: &str, pid: Option<i64>) -> Thread {
    Thread { pid, ..Thread::named(without_python_quotes(name.trim())) }
}

impl<'a> Record<'a> {
    /// `stackcount` sets its thread apart from the frames by indenting it like the count.
    pub(super) fn read_line(&mut self, line: &'a str, is_set_apart: bool) {
        if matches!(line, "-" | "--") {
            self.in_kernel = self.frames.len();
        } else if is_wakeup_separator(line) {
            self.waker_frames = std::mem::take(&mut self.frames);
            self.in_kernel = 0;
        } else if let Some((role, name)) = split_role(line) {
            if self.other.is_none() && self.frames.is_empty() {
                self.other = Some((role, name));
            } else {
                // Only `offwaketime`, where the target comes last, puts an id after the name.
                let with_id = name.rsplit_once(' ').filter(|_| role == "target");
                let with_id = with_id.and_then(|(name, id)| Some((name, id.parse().ok()?)));
                self.thread =
                    Some(with_id.map_or(thread(name, None), |(name, id)| thread(name, Some(id))));
            }
        } else if let Some(thread) =
            dashed_thread(line).or_else(|| bracketed_thread(line).filter(|_| is_set_apart))
        {
            self.thread = Some(thread);
        } else {
            // `[Missed User Stack] -14` ends in an error number.
            let missed = line.split_inclusive(']').next().filter(|_| line.starts_with("[Missed "));
            self.frames.push(missed.unwrap_or(line));
        }
    }

    pub(super) fn add(
        mut self,
        count: i64,
        banner: Option<Banner>,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let Banner { is_microseconds, is_kernel_only } = banner.unwrap_or_default();
        if is_microseconds && self.thread.is_none() {
            // Early versions of `offcputime` end the stack with the bare name of the thread.
            self.thread = self.frames.pop().map(|name| thread(name, None));
        }
        let mut frames: Vec<_> = self.frames.iter().copied().map(FrameLine::parse).collect();
        let is_wakeuptime = self.other.is_some_and(|(role, _)| role == "target");
        if is_wakeuptime && is_outermost_first(&frames) {
            frames.reverse();
        }
        let in_kernel = if is_kernel_only { frames.len() } else { self.in_kernel };
        let mut stack = bpf_stack::extend(StackId::ROOT, &frames, in_kernel, profile);
        if !self.waker_frames.is_empty() {
            let wakeup = profile.frame(Symbol::native(WAKEUP));
            let waker: Vec<_> = self.waker_frames.into_iter().rev().map(FrameLine::parse).collect();
            stack = bpf_stack::extend(profile.stack(stack, wakeup), &waker, 0, profile);
        }
        let label = self.other.map(|(role, name)| Label {
            key: role.to_owned(),
            value: LabelValue::Text(without_python_quotes(name).to_owned()),
        });
        let metric = if is_microseconds || label.is_some() {
            profile.declare(Metric::time(Unit::Microseconds, Measure::Waiting))
        } else {
            profile.about().has_no_unit |= banner.is_none();
            profile.metric(Metric::SAMPLES, Unit::Count)
        };
        let thread = profile.thread(self.thread.unwrap_or_default());
        let labels = profile.labels(Vec::from_iter(label));
        profile.add(SampleKey { stack, thread, labels }, &[(metric, count)])
    }
}

/// Versions of `wakeuptime` differ in which way round they print a stack.
fn is_outermost_first(frames: &[FrameLine<'_>]) -> bool {
    let is_entry = |frame: Option<&FrameLine<'_>>| frame.is_some_and(FrameLine::is_kernel_entry);
    is_entry(frames.first()) && !is_entry(frames.last())
}
