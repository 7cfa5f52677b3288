//! Keeping stretches of time.

use std::ops::Range;
use std::time::Duration;

use crate::base::error::{Error, Result};
use crate::base::text::first_few;
use crate::base::warning::Warning;
use crate::model::{Clock, Profile, ProfileBuilder, SampleKey};

pub(super) fn window(profile: Profile, range: &Range<Duration>) -> Result<Profile> {
    let mut first = i64::MAX;
    if let Some(timeline) = &profile.timeline {
        timeline.for_each(|moment| first = first.min(moment.time));
    }
    let instant =
        |offset: Duration| first.saturating_add(offset.as_nanos().try_into().unwrap_or(i64::MAX));
    let stretch = instant(range.start)..instant(range.end);
    keep_stretches(profile, &[stretch])
}

/// Keeps the ranges that have a name. Where they overlap, the time is kept once.
pub(super) fn measure(profile: Profile, name: &str) -> Result<Profile> {
    let all = &profile.about.named_ranges;
    let named = all.iter().filter(|range| range.name == name);
    let mut stretches: Vec<Range<i64>> = named.map(|range| range.times.clone()).collect();
    if stretches.is_empty() {
        let mut names: Vec<&str> = all.iter().map(|range| range.name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        let known = if names.is_empty() { "none".to_owned() } else { first_few(&names) };
        return Err(Error::unsupported(format!(
            "there is no measure `{name}`; the input has {known}"
        )));
    }
    stretches.sort_by_key(|stretch| stretch.start);
    stretches.dedup_by(|later, earlier| {
        let overlaps = later.start <= earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    keep_stretches(profile, &stretches)
}

/// The stretches are in order, and do not overlap.
fn keep_stretches(mut profile: Profile, stretches: &[Range<i64>]) -> Result<Profile> {
    let clock = profile.about.clock;
    let Some(mut timeline) = profile.timeline.take().filter(|_| clock != Clock::OrderOnly) else {
        return Err(Error::unsupported(
            "cannot take a window: this profile has no times for its samples",
        ));
    };
    let mut builder = ProfileBuilder::like(&profile);
    builder.about().duration = None;
    let translation = builder.translate(&profile);
    let stacks = builder.copy_stacks(&profile, &translation);
    let mut outcome = Ok(());
    timeline.retain_mut(|moment| {
        let mut end = moment.time;
        let ahead = &stretches[stretches.partition_point(|stretch| stretch.end <= moment.time)..];
        let Some(next) = ahead.first() else { return false };
        let mut is_inside = next.contains(&moment.time);
        if let Clock::Intervals(metric) = clock
            && let whole @ 1.. = moment.value(metric)
        {
            // An interval is clipped to whole units, so that adjacent windows add up.
            let unit = profile.metrics[metric].unit.nanoseconds().unwrap_or(1);
            let start = moment.time;
            let units_before = |time: i64| (time.saturating_sub(start) / unit).clamp(0, whole);
            let reached = ahead.iter().take_while(|stretch| units_before(stretch.start) < whole);
            // Another time that was spent within the interval, such as CPU time, is spread over it.
            let share = |value: i64| -> i64 {
                let before = |time| {
                    (i128::from(value) * i128::from(units_before(time)) / i128::from(whole)) as i64
                };
                reached.clone().map(|part| before(part.end) - before(part.start)).sum()
            };
            let length = share(whole);
            for (id, value) in &mut moment.values {
                if *id == metric || profile.metrics[*id].unit.nanoseconds().is_some() {
                    *value = share(*value);
                }
            }
            is_inside = length > 0;
            let skipped = units_before(next.start);
            moment.time = moment.time.saturating_add(skipped.saturating_mul(unit));
            end = moment.time.saturating_add(length.saturating_mul(unit));
        }
        if is_inside {
            builder.note_time(moment.time);
            builder.note_time(end);
            let key = profile.samples.key(moment.row);
            let key = SampleKey { stack: stacks[key.stack], ..translation.key(key) };
            match builder.add_to_row(key, &moment.values) {
                Ok(row) => moment.row = row,
                Err(error) => outcome = Err(error),
            }
        }
        is_inside
    });
    outcome?;
    builder.append_timeline(Some(timeline));
    if builder.so_far().samples.len() == 0 {
        let seconds = profile.about.duration.unwrap_or(0) as f64 / 1e9;
        builder.warn(Warning::note(format!(
            "the window holds no samples; the profile is {seconds} s long"
        )));
    }
    builder.finish()
}
