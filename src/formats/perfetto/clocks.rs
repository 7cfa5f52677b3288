//! Putting the timestamps of a trace's many clocks on one, by snapshots that read several at once.

use std::ops::Range;

use hashbrown::HashMap;

use super::proto::{Clock, ClockSnapshot};
use crate::base::budget::Budget;
use crate::base::error::Result;

pub(super) const MONOTONIC: u32 = 3;
/// The clock of a timestamp that names none, and of the trace unless it names another.
pub(super) const BOOTTIME: u32 = 6;
/// Each sequence gives these ids a meaning of its own.
const PRIVATE_IDS: Range<u32> = 64..128;

/// A clock's id, with the sequence if the id is private.
type ClockKey = (u32, Option<u32>);

fn key(clock: u32, sequence: u32) -> ClockKey {
    (clock, PRIVATE_IDS.contains(&clock).then_some(sequence))
}

#[derive(Default)]
pub(super) struct Clocks {
    primary: Option<u32>,
    known: HashMap<ClockKey, KnownClock>,
}

#[derive(Default)]
struct KnownClock {
    nanoseconds_per_unit: i64,
    /// Present if each timestamp is a step from the one before: the last reading, in nanoseconds.
    running: Option<i64>,
    /// From each of these readings on, what to add to get the trace's time. A clock that stops
    /// while the device sleeps has several.
    offsets: Vec<(i64, i64)>,
}

impl Clocks {
    pub(super) fn learn(
        &mut self,
        snapshot: &ClockSnapshot,
        sequence: u32,
        budget: &Budget,
    ) -> Result<()> {
        if snapshot.primary_trace_clock != 0 {
            self.primary.get_or_insert(snapshot.primary_trace_clock);
        }
        let primary = self.primary.unwrap_or(BOOTTIME);
        let reading_of = |clock: &Clock| clock.timestamp.saturating_mul(unit_of(clock));
        // The clock that says best what the trace's time was.
        let anchor = snapshot.clocks.iter().min_by_key(|clock| {
            let is_known = self.known.contains_key(&key(clock.clock_id, sequence));
            (clock.clock_id != primary, PRIVATE_IDS.contains(&clock.clock_id), !is_known)
        });
        let Some(anchor) = anchor else { return Ok(()) };
        let now = match self.known.get(&key(anchor.clock_id, sequence)) {
            Some(known) if anchor.clock_id != primary => known.trace_time(reading_of(anchor)),
            _ => reading_of(anchor),
        };
        for clock in &snapshot.clocks {
            let reading = reading_of(clock);
            let known = self.known.entry(key(clock.clock_id, sequence)).or_default();
            if known.nanoseconds_per_unit == 0 {
                budget.hold(size_of::<(ClockKey, KnownClock)>())?;
            }
            known.nanoseconds_per_unit = unit_of(clock);
            known.running = clock.is_incremental.then_some(reading);
            // A clock that has been set back makes its later snapshots meaningless.
            while known.offsets.pop_if(|&mut (start, _)| start >= reading).is_some() {}
            let offset = now.saturating_sub(reading);
            if known.offsets.last().is_none_or(|&(_, last)| last != offset) {
                budget.reserve(&mut known.offsets, 1)?;
                known.offsets.push((reading, offset));
            }
        }
        Ok(())
    }

    /// The trace's time for a timestamp. A clock that no snapshot has read counts as the trace's.
    #[inline]
    pub(super) fn convert(&mut self, clock: u32, sequence: u32, timestamp: i64) -> i64 {
        let Some(known) = self.known.get_mut(&key(clock, sequence)) else { return timestamp };
        let mut reading = timestamp.wrapping_mul(known.nanoseconds_per_unit);
        if let Some(running) = &mut known.running {
            *running = running.wrapping_add(reading);
            reading = *running;
        }
        known.trace_time(reading)
    }
}

fn unit_of(clock: &Clock) -> i64 {
    clock.unit_multiplier_ns.max(1)
}

impl KnownClock {
    fn trace_time(&self, reading: i64) -> i64 {
        let later = self.offsets.partition_point(|&(start, _)| start <= reading);
        let offset = self.offsets.get(later.saturating_sub(1)).map_or(0, |&(_, offset)| offset);
        reading.saturating_add(offset)
    }
}
