//! Adding weight to the builder's stacks, with or without its place in time.

use super::ProfileBuilder;
use crate::base::error::Result;
use crate::model::metric::MetricId;
use crate::model::samples::{LabelSetId, RowId, SampleKey};
use crate::model::stacks::StackId;
use crate::model::symbol::{Symbol, UNKNOWN};
use crate::model::thread::ThreadId;
use crate::model::timeline::Timeline;

impl ProfileBuilder {
    /// Keeps the order of the samples from now on, for as long as each comes with a time.
    pub(crate) fn keep_order(&mut self) {
        self.profile.timeline.get_or_insert_default();
    }

    pub(crate) fn keeps_order(&self) -> bool {
        self.profile.timeline.is_some()
    }

    /// Says which block of the input the next samples are from.
    pub(crate) fn start_block(&mut self, block: u64) {
        self.strays.start_block(block);
        if let Some(timeline) = &mut self.profile.timeline {
            timeline.start_block(block);
        }
    }

    /// Adds weight that has no place in time.
    #[inline]
    pub(crate) fn add(
        &mut self,
        key: impl Into<SampleKey>,
        values: &[(MetricId, i64)],
    ) -> Result<()> {
        self.profile.timeline = None;
        self.add_to_row(key.into(), values).map(drop)
    }

    /// Adds a sample at a time in nanoseconds. The profile's clock says what that time means.
    #[inline(always)]
    pub(crate) fn add_at(
        &mut self,
        key: impl Into<SampleKey>,
        time: i64,
        values: &[(MetricId, i64)],
    ) -> Result<()> {
        let row = self.add_to_row(key.into(), values)?;
        self.note_time(time);
        if let Some(timeline) = &mut self.profile.timeline {
            timeline.push(row, time, values);
        }
        Ok(())
    }

    /// Stretches the recording's duration to include a time in nanoseconds.
    #[inline]
    pub(crate) fn note_time(&mut self, time: i64) {
        self.times = (self.times.0.min(time), self.times.1.max(time));
    }

    /// Says that the times so far were made up, so that they give the profile no duration.
    pub(crate) fn forget_times(&mut self) {
        self.times = (i64::MAX, i64::MIN);
    }

    /// Adds weight whose order is to follow through [`Self::append_timeline`].
    #[inline(always)]
    pub(crate) fn add_to_row(
        &mut self,
        key: SampleKey,
        values: &[(MetricId, i64)],
    ) -> Result<RowId> {
        // Passed whole, the key would go through memory, which stalls even the quick path.
        let SampleKey { stack, thread, labels } = key;
        let row = match self.rows.first(stack, thread, labels) {
            Some(row) => row,
            None => self.later_or_new_row(stack, thread, labels)?,
        };
        for &(metric, value) in values {
            self.add_value(row, metric, value)?;
        }
        Ok(row)
    }

    #[inline(always)]
    pub(in crate::model) fn add_value(
        &mut self,
        row: RowId,
        metric: MetricId,
        value: i64,
    ) -> Result<()> {
        self.profile.metrics[metric].count_in(value)?;
        self.profile.samples.add(row, metric, value);
        Ok(())
    }

    /// The row of a sample that is not the first on its stack. It is made if there is none.
    #[inline(never)]
    fn later_or_new_row(
        &mut self,
        mut stack: StackId,
        thread: ThreadId,
        labels: LabelSetId,
    ) -> Result<RowId> {
        if stack == StackId::ROOT {
            let unknown = self.frame(Symbol::native(UNKNOWN));
            stack = self.stack(StackId::ROOT, unknown);
        }
        let key = SampleKey { stack, thread, labels };
        match self.rows.find(key) {
            Some(row) => Ok(row),
            None => self.check_limits().map(|()| self.rows.insert(&mut self.profile.samples, key)),
        }
    }

    /// Supplies the order of weight that was added by row. `None` means that it has none.
    pub(crate) fn append_timeline(&mut self, more: Option<Timeline>) {
        match (&mut self.profile.timeline, more) {
            (Some(timeline), Some(more)) => timeline.append(more),
            (timeline, _) => *timeline = None,
        }
    }
}
