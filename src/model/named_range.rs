//! Stretches of time that the profiled program has named.

use std::ops::Range;

use super::builder::ProfileBuilder;

/// One stretch, such as a page marks with `performance.measure`. Times are in nanoseconds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct NamedRange {
    pub(crate) name: String,
    /// By the clock of the timeline.
    pub(crate) times: Range<i64>,
    /// How long after the recording's first sample it starts.
    pub(crate) offset: i64,
}

impl ProfileBuilder {
    /// Adds a range to a profile that has all its samples.
    pub(crate) fn add_named_range(&mut self, name: &str, times: Range<i64>) {
        let offset = times.start.saturating_sub(self.times.0);
        self.profile.about.named_ranges.push(NamedRange { name: name.to_owned(), times, offset });
    }
}
