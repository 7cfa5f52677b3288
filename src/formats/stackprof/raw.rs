//! The stacks of a profile that was recorded with `raw: true`.
//!
//! `raw` repeats a depth, that many frames from the root, and a count: `[2, 80, 88, 5]` is five
//! samples in which 80 calls 88. `raw_lines` has the same shape, with lines for frames.

use std::ops::Range;

use super::{Functions, Metrics, Report, line};
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::model::{Clock, ProfileBuilder, Site, StackId};

/// Consecutive samples of one stack.
struct Run {
    /// Where its frames are in `raw`.
    frames: Range<usize>,
    samples: u64,
}

/// The runs of `raw`, up to its end or to the first that is not whole.
fn runs(raw: &[i64]) -> impl Iterator<Item = Run> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let depth = usize::try_from(*raw.get(next)?).ok()?;
        let frames = next + 1..(next + 1).checked_add(depth)?;
        let samples = u64::try_from(*raw.get(frames.end)?).ok()?;
        next = frames.end + 1;
        Some(Run { frames, samples })
    })
}

pub(super) fn sample_count(report: &Report) -> u64 {
    runs(&report.raw).fold(0, |sum, run| run.samples.saturating_add(sum))
}

pub(super) fn read(
    report: &Report,
    functions: &Functions,
    metrics: &Metrics,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    let listed = sample_count(report);
    let length = runs(&report.raw).last().map_or(0, |run| run.frames.end + 1);
    if length < report.raw.len() {
        let message = "skipped the stacks after a break in `raw`; their samples are [unknown]";
        profile.warn(Warning::skipped(message));
    }
    let times = times(report, listed);
    if times.is_none() {
        profile.about().clock = Clock::OrderOnly;
    }
    let mut values = metrics.of(1)?;
    let mut first_sample = 0;
    for run in runs(&report.raw) {
        let stack = stack(report, run.frames, functions, profile);
        let Some(times) = &times else {
            profile.add_at(stack, 0, &metrics.of(run.samples)?)?;
            continue;
        };
        let samples = first_sample..first_sample + run.samples as usize;
        first_sample = samples.end;
        for sample in samples {
            if let Some(elapsed) = metrics.elapsed {
                values[0] = (elapsed, report.raw_timestamp_deltas[sample]);
            }
            profile.add_at(stack, times[sample], &values)?;
        }
    }
    // stackprof counts a sample with no Ruby frame, but leaves it out of `raw`.
    let end = times.and_then(|times| times.last().copied()).unwrap_or(0);
    match report.samples.saturating_sub(listed) {
        0 => Ok(()),
        stackless => profile.add_at(StackId::ROOT, end, &metrics.of(stackless)?),
    }
}

fn stack(
    report: &Report,
    frames: Range<usize>,
    functions: &Functions,
    profile: &mut ProfileBuilder,
) -> StackId {
    let has_lines = report.raw_lines.len() == report.raw.len();
    let mut stack = StackId::ROOT;
    for at in frames {
        let function = functions.get(report.raw[at], profile);
        let running_line = if has_lines { line(report.raw_lines[at]) } else { 0 };
        let frame = profile.frame_at(function, Site::at_line(running_line));
        stack = profile.stack(stack, frame);
    }
    stack
}

/// The time of each sample in nanoseconds, if there is one for each.
fn times(report: &Report, samples: u64) -> Option<Vec<i64>> {
    let nanoseconds = |microseconds: i64| microseconds.saturating_mul(1_000);
    let stamps = &report.raw_sample_timestamps;
    if stamps.len() as u64 == samples {
        return Some(stamps.iter().copied().map(nanoseconds).collect());
    }
    let mut now = 0_i64;
    let advance = |&delta: &i64| {
        now = now.saturating_add(nanoseconds(delta));
        now
    };
    Some(report.deltas()?.iter().map(advance).collect())
}
