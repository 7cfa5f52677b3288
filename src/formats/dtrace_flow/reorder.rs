//! Putting events back in order of time. DTrace prints one CPU's buffer after another, so the rows
//! of a thread that moves between CPUs come shuffled.

use std::collections::BTreeMap;

use super::line::When;
use super::replay::Event;

/// Buffers are emptied at least once a second, so no row is later than this many microseconds.
const WINDOW: i64 = 2_000_000;
/// No consumer falls this far behind, so a row that is later still shows a garbled time.
const LONGEST_DELAY: i64 = 60_000_000;
/// More events than this do not wait, which bounds the memory that a dense trace takes.
const MOST_EVENTS: usize = 1 << 19;

#[derive(Default)]
pub(super) struct Reorder {
    /// The waiting events, keyed by their time and then by the order of their arrival.
    events: BTreeMap<(i64, u64), Event>,
    arrivals: u64,
    /// No event before this time is still to come.
    settled: i64,
}

impl Reorder {
    /// Whether a waiting event is impossibly far ahead of this one.
    pub(super) fn is_far_ahead_of(&self, event: &Event) -> bool {
        let When::At(time) = event.when else { return false };
        let latest = self.events.last_key_value().map(|(&(latest, _), _)| latest);
        latest.is_some_and(|latest| latest.saturating_sub(time) > LONGEST_DELAY)
    }

    pub(super) fn push(&mut self, event: Event) {
        // Rows without a time cannot be sorted, so each is settled as it comes.
        let (time, settled) = match event.when {
            When::At(time) => (time, time - WINDOW),
            When::After(_) => (0, 0),
        };
        self.settled = settled;
        self.arrivals += 1;
        self.events.insert((time, self.arrivals), event);
    }

    pub(super) fn take_settled(&mut self) -> impl Iterator<Item = Event> {
        std::iter::from_fn(|| {
            let is_full = self.events.len() > MOST_EVENTS;
            let first = self.events.first_entry()?;
            (is_full || first.key().0 <= self.settled).then(|| first.remove())
        })
    }

    pub(super) fn take_all(&mut self) -> impl Iterator<Item = Event> {
        std::mem::take(&mut self.events).into_values()
    }
}
