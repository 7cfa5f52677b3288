//! Turning enter and leave events into weighted stacks.

use crate::base::error::{Error, Position, Result};
use crate::base::warning::Warning;
use crate::model::{Clock, FrameId, MetricId, ProfileBuilder, SampleKey, StackId, ThreadId};

/// The calls that are open on one thread. Time passes in the innermost, or in none.
pub(crate) struct OpenCalls {
    thread: ThreadId,
    time: MetricId,
    /// The length of one unit of `time`; 1 if it is no unit of time.
    nanoseconds: i64,
    calls: Option<MetricId>,
    stack: StackId,
    depth: usize,
    now: Option<i64>,
}

impl OpenCalls {
    /// Time goes to the metric `time`. With a metric `calls`, each entry counts as one.
    pub(crate) fn new(
        profile: &mut ProfileBuilder,
        thread: ThreadId,
        time: MetricId,
        calls: Option<MetricId>,
    ) -> Self {
        let nanoseconds = profile.so_far().metrics[time].unit.nanoseconds();
        profile.about().clock = nanoseconds.map_or(Clock::OrderOnly, |_| Clock::Intervals(time));
        let nanoseconds = nanoseconds.unwrap_or(1);
        Self { thread, time, nanoseconds, calls, stack: StackId::ROOT, depth: 0, now: None }
    }

    /// Lets time pass, in the unit of the time metric.
    pub(crate) fn advance(&mut self, profile: &mut ProfileBuilder, elapsed: i64) -> Result<()> {
        if elapsed > 0 && self.depth > 0 {
            self.add(profile, (self.time, elapsed))?;
            let start = self.now.unwrap_or(0);
            for time in [start, start.saturating_add(elapsed)] {
                profile.note_time(time.saturating_mul(self.nanoseconds));
            }
        }
        self.now = Some(self.now.unwrap_or(0).saturating_add(elapsed.max(0)));
        Ok(())
    }

    /// Lets time pass until a timestamp. Returns false, and lets none pass, if that is in the past.
    pub(crate) fn advance_to(&mut self, profile: &mut ProfileBuilder, time: i64) -> Result<bool> {
        let elapsed =
            time.checked_sub(*self.now.get_or_insert(time)).ok_or_else(Error::overflow)?;
        self.advance(profile, elapsed)?;
        Ok(elapsed >= 0)
    }

    pub(crate) fn enter(&mut self, profile: &mut ProfileBuilder, frame: FrameId) -> Result<()> {
        self.depth += 1;
        self.stack = profile.stack(self.stack, frame);
        match self.calls {
            Some(calls) => self.add(profile, (calls, 1)),
            None => Ok(()),
        }
    }

    /// Opens a frame that takes time but is not counted as a call.
    pub(crate) fn enter_uncounted(
        &mut self,
        profile: &mut ProfileBuilder,
        frame: FrameId,
    ) -> Result<()> {
        let calls = self.calls.take();
        let outcome = self.enter(profile, frame);
        self.calls = calls;
        outcome
    }

    /// Ends the innermost call and returns its frame, or `None` if no call is open.
    pub(crate) fn leave(&mut self, profile: &ProfileBuilder) -> Option<FrameId> {
        self.depth = self.depth.checked_sub(1)?;
        let node = profile.so_far().stacks.node(self.stack);
        self.stack = node.parent;
        Some(node.frame)
    }

    /// Ends the log. Calls that are still open end with it, and are warned of.
    pub(crate) fn finish(self, profile: &mut ProfileBuilder, end: Position) {
        profile.warn(still_open(self.depth).at(end));
    }

    fn add(&self, profile: &mut ProfileBuilder, value: (MetricId, i64)) -> Result<()> {
        let key = SampleKey::new(self.stack, self.thread);
        if !profile.keeps_order() {
            return profile.add_to_row(key, &[value]).map(drop);
        }
        profile.add_at(key, self.now.unwrap_or(0).saturating_mul(self.nanoseconds), &[value])
    }
}

/// The warning for a log that ends with this many calls open.
pub(crate) fn still_open(calls: usize) -> Warning {
    Warning::repaired("a call was still open at the end, and ends at the last record")
        .times(calls as u64)
}
