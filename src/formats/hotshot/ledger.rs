//! Booking a log's time and calls to stacks.

use crate::base::error::{Error, Result};
use crate::model::{Clock, Measure, Metric, MetricId, MetricSum, ProfileBuilder, StackId, Unit};

const MICROSECONDS_A_SECOND: u64 = 1_000_000;

pub(super) struct Ledger {
    time: MetricId,
    calls: MetricId,
    /// The length of one unit of `time`.
    nanoseconds: i64,
    stopwatch: Stopwatch,
    /// The sum of the deltas so far, in nanoseconds.
    now: i64,
}

impl Ledger {
    pub(super) fn new(unit: Unit, profile: &mut ProfileBuilder) -> Self {
        Self {
            time: profile.declare(Metric::time(unit, Measure::WallTime)),
            calls: profile.declare(Metric::calls()),
            nanoseconds: unit.factor_to(Unit::Nanoseconds),
            stopwatch: Stopwatch::new(unit),
            now: 0,
        }
    }

    /// Deltas are microseconds, unless a log gives a rate of its own.
    pub(super) fn start_log(&mut self) {
        self.set_tick_rate(MICROSECONDS_A_SECOND);
    }

    pub(super) fn set_tick_rate(&mut self, ticks_a_second: u64) {
        self.stopwatch.set_rate(ticks_a_second);
    }

    #[inline(always)]
    pub(super) fn spend(
        &mut self,
        stack: StackId,
        ticks: u32,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let elapsed = self.stopwatch.elapse(ticks)?;
        // Time that passes while no call is open is not weight.
        if stack != StackId::ROOT {
            profile.add_at(stack, self.now, &[(self.time, elapsed)])?;
        }
        self.now = self.now.saturating_add(elapsed.saturating_mul(self.nanoseconds));
        Ok(())
    }

    #[inline(always)]
    pub(super) fn count_call(&self, stack: StackId, profile: &mut ProfileBuilder) -> Result<()> {
        profile.add_at(stack, self.now, &[(self.calls, 1)])
    }

    pub(super) fn close(self, profile: &mut ProfileBuilder) {
        profile.about().clock = Clock::Intervals(self.time);
        profile.note_time(0);
        profile.note_time(self.now);
    }

    /// Ends a coverage log, which measures no time. That is not the same as measuring zero.
    pub(super) fn close_untimed(self, profile: &mut ProfileBuilder) -> Result<()> {
        profile.about().clock = Clock::OrderOnly;
        let calls_alone = MetricSum { metric: Metric::calls(), sources: vec![self.calls] };
        profile.redefine_metrics(&[calls_alone])
    }
}

/// Turns ticks into the unit of time, and carries the fractions so that the total holds.
struct Stopwatch {
    units_a_second: u64,
    ticks_a_second: u64,
    remainder: u64,
}

impl Stopwatch {
    fn new(unit: Unit) -> Self {
        let units_a_second = Unit::Microseconds.factor_to(unit) as u64 * MICROSECONDS_A_SECOND;
        Self { units_a_second, ticks_a_second: MICROSECONDS_A_SECOND, remainder: 0 }
    }

    fn set_rate(&mut self, ticks_a_second: u64) {
        self.ticks_a_second = ticks_a_second;
        self.remainder = 0;
    }

    #[inline]
    fn elapse(&mut self, ticks: u32) -> Result<i64> {
        if self.ticks_a_second == self.units_a_second {
            return Ok(ticks.into());
        }
        let scaled = (u64::from(ticks) * self.units_a_second).checked_add(self.remainder);
        let scaled = scaled.ok_or_else(Error::overflow)?;
        self.remainder = scaled % self.ticks_a_second;
        (scaled / self.ticks_a_second).try_into().map_err(|_| Error::overflow())
    }
}
