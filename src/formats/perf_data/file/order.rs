//! Putting records in order of time.
//!
//! perf copies the buffer of each processor in turn, and then writes a mark. A record cannot be
//! older than all those before the last mark but one, so only two such rounds have to wait.

use super::event::EventId;
use super::stream::RawRecord;

/// Old recordings and those of `--threads` have no marks. This much of them waits at a time.
const UNMARKED_WINDOW_BYTES: usize = 128 << 20;

/// A record of the kernel, with its event and its time.
pub(crate) struct Timed {
    pub(crate) time: u64,
    pub(crate) event: EventId,
    pub(crate) record: RawRecord,
}

#[derive(Default)]
pub(crate) struct TimeOrder {
    waiting: Vec<Timed>,
    waiting_bytes: usize,
    latest: u64,
    /// The latest time before the last mark, once there has been one.
    latest_at_mark: Option<u64>,
    /// Records up to this time were let go without a mark to say that it was safe.
    forced_until: u64,
    /// How many records came after later ones had been let go that way.
    pub(crate) late_count: u64,
}

impl TimeOrder {
    #[inline]
    pub(crate) fn push(&mut self, time: u64, event: EventId, record: RawRecord) {
        self.latest = self.latest.max(time);
        self.late_count += u64::from(time < self.forced_until);
        self.waiting_bytes += record.footprint();
        self.waiting.push(Timed { time, event, record });
    }

    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        self.latest_at_mark.is_none() && self.waiting_bytes > UNMARKED_WINDOW_BYTES
    }

    /// The records that a mark lets go.
    pub(crate) fn end_round(&mut self) -> Vec<Timed> {
        let safe_until = self.latest_at_mark.replace(self.latest).unwrap_or(0);
        self.release(|waiting| waiting.partition_point(|record| record.time <= safe_until))
    }

    /// The older half of the records, to make room.
    pub(crate) fn make_room(&mut self) -> Vec<Timed> {
        let released = self.release(|waiting| waiting.len().div_ceil(2));
        self.forced_until = released.last().map_or(0, |record| record.time);
        released
    }

    /// All records that still wait.
    pub(crate) fn finish(&mut self) -> Vec<Timed> {
        self.release(<[Timed]>::len)
    }

    fn release(&mut self, count_of: impl FnOnce(&[Timed]) -> usize) -> Vec<Timed> {
        // This sort keeps records of equal time in order, and merges the runs that are sorted.
        self.waiting.sort_by_key(|record| record.time);
        let released: Vec<_> = self.waiting.drain(..count_of(&self.waiting)).collect();
        self.waiting_bytes -= released.iter().map(|timed| timed.record.footprint()).sum::<usize>();
        released
    }
}
