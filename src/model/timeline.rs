//! Samples one by one, in about seven bytes each, for outputs and filters that need their order.

use super::metric::MetricId;
use super::samples::RowId;
use super::table::Id;
use super::varint::Varints;

/// Segments are rewritten one at a time, so this is all the extra memory that a rewrite takes.
const SEGMENT_BYTES: usize = 60 << 10;

/// What the times of a timeline mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Clock {
    /// Each sample was taken at its time.
    #[default]
    Instants,
    /// Each sample starts at its time and lasts for its value of this metric.
    Intervals(MetricId),
    /// Only the order is known.
    OrderOnly,
}

/// One sample as it was added.
#[derive(Clone, Debug, Default)]
pub(crate) struct Moment {
    pub(crate) row: RowId,
    /// In nanoseconds, from any origin.
    pub(crate) time: i64,
    pub(crate) values: Vec<(MetricId, i64)>,
}

impl Moment {
    pub(crate) fn value(&self, metric: MetricId) -> i64 {
        self.values.iter().filter(|(id, _)| *id == metric).map(|(_, value)| value).sum()
    }
}

/// Moments, each stored as its difference from the one before.
#[derive(Clone, Debug, Default)]
struct Segment {
    /// The block of the input that it came from.
    block: u64,
    numbers: Varints,
    last: Moment,
}

impl Segment {
    /// A flag beside the row: the list of metrics differs from the last moment's, and follows.
    const NEW_METRICS: i64 = 1;
    /// A flag beside the row: the step in time is stored in microseconds.
    const IN_MICROSECONDS: i64 = 2;

    fn push(&mut self, row: RowId, time: i64, values: &[(MetricId, i64)]) {
        let step = time.wrapping_sub(self.last.time);
        let in_microseconds = step % 1_000 == 0;
        let new_metrics = !values.iter().map(|v| v.0).eq(self.last.values.iter().map(|v| v.0));
        self.numbers.push(
            ((row.index() as i64) << 2)
                | (i64::from(new_metrics) * Self::NEW_METRICS)
                | (i64::from(in_microseconds) * Self::IN_MICROSECONDS),
        );
        self.numbers.push(if in_microseconds { step / 1_000 } else { step });
        self.last.time = time;
        if new_metrics {
            self.numbers.push(values.len() as i64);
            self.last.values.clear();
            for &(metric, _) in values {
                self.numbers.push(metric.index() as i64);
                self.last.values.push((metric, 0));
            }
        }
        for ((_, last), &(_, value)) in self.last.values.iter_mut().zip(values) {
            self.numbers.push(value.wrapping_sub(*last));
            *last = value;
        }
    }

    fn for_each(&self, mut visit: impl FnMut(&Moment)) {
        let mut numbers = self.numbers.iter();
        let mut moment = Moment::default();
        while let Some(head) = numbers.next() {
            let mut next = || numbers.next().unwrap_or_default();
            let scale = if head & Self::IN_MICROSECONDS == 0 { 1 } else { 1_000 };
            moment.row = RowId::from_index((head >> 2) as usize);
            moment.time = moment.time.wrapping_add(next() * scale);
            if head & Self::NEW_METRICS != 0 {
                moment.values.clear();
                for _ in 0..next() {
                    moment.values.push((MetricId::from_index(next() as usize), 0));
                }
            }
            for (_, value) in &mut moment.values {
                *value = value.wrapping_add(next());
            }
            visit(&moment);
        }
    }
}

/// Every sample of a profile, in the order of the input.
#[derive(Clone, Debug, Default)]
pub(crate) struct Timeline {
    segments: Vec<Segment>,
    block: u64,
}

impl Timeline {
    #[inline(never)]
    pub(crate) fn push(&mut self, row: RowId, time: i64, values: &[(MetricId, i64)]) {
        let block = self.block;
        match self.segments.last_mut() {
            Some(open) if open.block == block && open.numbers.bytes() < SEGMENT_BYTES => {
                return open.push(row, time, values);
            }
            Some(full) => full.numbers.shrink_to_fit(),
            None => {}
        }
        let mut segment = Segment { block, ..Segment::default() };
        segment.push(row, time, values);
        self.segments.push(segment);
    }

    /// Marks what follows as part of a block, so that workers' timelines can be interleaved.
    pub(super) fn start_block(&mut self, block: u64) {
        self.block = block;
    }

    /// Puts the blocks in the order of the input. They are one block from then on.
    pub(super) fn join_blocks(&mut self) {
        self.segments.sort_by_key(|segment| segment.block);
        self.segments.iter_mut().for_each(|segment| segment.block = 0);
        self.block = 0;
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.segments.extend(other.segments);
    }

    pub(crate) fn for_each(&self, mut visit: impl FnMut(&Moment)) {
        self.segments.iter().for_each(|segment| segment.for_each(&mut visit));
    }

    /// Edits each moment, and keeps those for which `edit` returns true.
    pub(crate) fn retain_mut(&mut self, mut edit: impl FnMut(&mut Moment) -> bool) {
        let mut edited = Moment::default();
        for segment in &mut self.segments {
            let mut new = Segment { block: segment.block, ..Segment::default() };
            segment.for_each(|moment| {
                edited.row = moment.row;
                edited.time = moment.time;
                edited.values.clone_from(&moment.values);
                if edit(&mut edited) {
                    new.push(edited.row, edited.time, &edited.values);
                }
            });
            new.numbers.shrink_to_fit();
            *segment = new;
        }
    }
}
