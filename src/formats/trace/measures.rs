//! The ranges that a page marks with `performance.measure`.
//!
//! ```text
//! {"cat":"blink.user_timing","id2":{"local":"0x57"},"name":"checkout","ph":"b","pid":7,"ts":1200}
//! {"cat":"blink.user_timing","id2":{"local":"0x57"},"name":"checkout","ph":"e","pid":7,"ts":1950}
//! ```

use std::collections::BTreeMap;

use super::event::{Event, Key};
use crate::model::ProfileBuilder;

#[derive(Default)]
pub(super) struct Measures {
    /// By name, process and id. Chrome uses an id again once its range has ended.
    times: BTreeMap<(String, Key, Key), Times>,
}

#[derive(Default)]
struct Times {
    starts: Vec<i64>,
    ends: Vec<i64>,
}

impl Measures {
    /// Takes a `b` or `e` event, and keeps it if it is one of a measure.
    pub(super) fn add(&mut self, event: &Event<'_>) {
        let is_measure = event.has_category("blink.user_timing");
        let Some(time) = event.time().filter(|_| is_measure) else { return };
        let key = (event.name().into_owned(), event.thread().pid, event.id());
        let times = self.times.entry(key).or_default();
        if event.phase() == b'b' { times.starts.push(time) } else { times.ends.push(time) }
    }

    /// Adds the ranges to a profile that has all its samples.
    pub(super) fn finish(self, profile: &mut ProfileBuilder) {
        for ((name, ..), Times { mut starts, mut ends }) in self.times {
            starts.sort_unstable();
            ends.sort_unstable();
            let mut ends = ends.into_iter();
            for start in starts {
                if let Some(end) = ends.find(|&end| end >= start) {
                    profile.add_named_range(&name, start..end);
                }
            }
        }
    }
}
