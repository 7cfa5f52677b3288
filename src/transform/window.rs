//! Keeping a stretch of time.

use std::ops::Range;
use std::time::Duration;

use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::model::{Clock, Profile, ProfileBuilder, SampleKey};

pub(super) fn window(mut profile: Profile, range: &Range<Duration>) -> Result<Profile> {
    let clock = profile.about.clock;
    let Some(mut timeline) = profile.timeline.take().filter(|_| clock != Clock::OrderOnly) else {
        return Err(Error::unsupported(
            "cannot take a window: this profile has no times for its samples",
        ));
    };
    let mut first = i64::MAX;
    timeline.for_each(|moment| first = first.min(moment.time));
    let instant =
        |offset: Duration| first.saturating_add(offset.as_nanos().try_into().unwrap_or(i64::MAX));
    let (from, to) = (instant(range.start), instant(range.end));

    let mut builder = ProfileBuilder::like(&profile);
    builder.about().duration = None;
    let translation = builder.translate(&profile);
    let stacks = builder.copy_stacks(&profile, &translation);
    let mut outcome = Ok(());
    timeline.retain_mut(|moment| {
        let mut end = moment.time;
        let mut is_inside = (from..to).contains(&moment.time);
        if let Clock::Intervals(metric) = clock
            && let Some((_, length)) = moment.values.iter_mut().find(|(id, _)| *id == metric)
        {
            // An interval is clipped to whole units, so that adjacent windows add up.
            let unit = profile.metrics[metric].unit.nanoseconds().unwrap_or(1);
            let units_before =
                |time: i64| (time.saturating_sub(moment.time) / unit).clamp(0, *length);
            let (skipped, reached) = (units_before(from), units_before(to));
            (*length, is_inside) = (reached - skipped, reached > skipped);
            end = moment.time.saturating_add(reached.saturating_mul(unit));
            moment.time = moment.time.saturating_add(skipped.saturating_mul(unit));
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
