//! The stacks of a profile that was recorded with `raw: true`.

use super::{Functions, Metrics, Mode, Report, line};
use crate::base::error::Result;
use crate::base::limits;
use crate::base::warning::Warning;
use crate::model::{Clock, ProfileBuilder, Site, StackId};

/// Consecutive samples of one stack.
struct Run {
    stack: StackId,
    samples: u64,
}

pub(super) fn read(
    report: &Report,
    functions: &Functions,
    metrics: &Metrics,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    let runs = runs(report, functions, profile)?;
    let listed = runs.iter().fold(0, |sum, run| run.samples.saturating_add(sum));
    let end = match times(report, listed) {
        Some(times) => {
            add_one_by_one(report, &runs, &times, metrics, profile)?;
            times.last().copied().unwrap_or(0)
        }
        None => {
            profile.about().clock = Clock::OrderOnly;
            runs.iter()
                .try_for_each(|run| profile.add_at(run.stack, 0, &metrics.of(run.samples)?))?;
            0
        }
    };
    // stackprof counts a sample with no Ruby frame, but leaves it out of `raw`.
    match report.samples.saturating_sub(listed) {
        0 => Ok(()),
        stackless => profile.add_at(StackId::ROOT, end, &metrics.of(stackless)?),
    }
}

/// `raw` repeats a depth, that many frames from the root, and a count. `raw_lines` has the same
/// shape, with lines for frames.
fn runs(report: &Report, functions: &Functions, profile: &mut ProfileBuilder) -> Result<Vec<Run>> {
    let lines =
        if report.raw_lines.len() == report.raw.len() { &report.raw_lines[..] } else { &[] };
    let (mut runs, mut rest) = (Vec::new(), &report.raw[..]);
    while let Some((&depth, after_depth)) = rest.split_first() {
        let parts =
            usize::try_from(depth).ok().and_then(|depth| after_depth.split_at_checked(depth));
        let Some((frames, [samples @ 0..=i64::MAX, after @ ..])) = parts else {
            let message = "`raw` breaks off within a stack; the samples from there go to [unknown]";
            profile.warn(Warning::cut_off(message));
            break;
        };
        limits::STACK_DEPTH.check(frames.len())?;
        let mut stack = StackId::ROOT;
        for (&id, at) in frames.iter().zip(report.raw.len() - after_depth.len()..) {
            let function = functions.get(id, profile);
            let site = Site::at_line(lines.get(at).copied().map_or(0, line));
            let frame = profile.frame_at(function, site);
            stack = profile.stack(stack, frame);
        }
        profile.check_limits()?;
        runs.push(Run { stack, samples: samples.unsigned_abs() });
        rest = after;
    }
    Ok(runs)
}

/// The time of each sample in nanoseconds, if there is one for each.
fn times(report: &Report, samples: u64) -> Option<Vec<i64>> {
    let (stamps, deltas) = (&report.raw_sample_timestamps, &report.raw_timestamp_deltas);
    if stamps.len() as u64 == samples {
        return stamps.iter().map(|stamp| stamp.checked_mul(1_000)).collect();
    }
    let mut now = 0_i64;
    let advance = |delta: &i64| {
        now = now.checked_add(delta.checked_mul(1_000)?)?;
        Some(now)
    };
    (deltas.len() as u64 == samples).then(|| deltas.iter().map(advance).collect())?
}

fn add_one_by_one(
    report: &Report,
    runs: &[Run],
    times: &[i64],
    metrics: &Metrics,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    let deltas = &report.raw_timestamp_deltas;
    // The deltas are wall time in every mode. They cover the signals that Ruby missed, as in a
    // long call to C, which a count of intervals would leave out.
    let is_measured = report.mode == Mode::Wall
        && deltas.len() == times.len()
        && deltas.iter().all(|&delta| delta >= 0);
    let mut values = metrics.of(1)?;
    let stacks = runs.iter().flat_map(|run| (0..run.samples).map(|_| run.stack));
    for (index, (stack, &time)) in stacks.zip(times).enumerate() {
        if let (true, [(_, elapsed), _samples]) = (is_measured, &mut values[..]) {
            *elapsed = deltas[index];
        }
        profile.add_at(stack, time, &values)?;
    }
    Ok(())
}
