//! Booking a log's time and calls to stacks.

use crate::error::{Error, Result};
use crate::model::{Clock, Metric, MetricId, MetricRecipe, ProfileBuilder, StackId, Table, Unit};

const MICROSECONDS_A_SECOND: u64 = 1_000_000;

#[derive(Default)]
struct Tally {
    time: i64,
    calls: i64,
}

pub(super) struct Ledger {
    time: MetricId,
    calls: MetricId,
    /// The length of one unit of `time`.
    nanoseconds: i64,
    stopwatch: Stopwatch,
    /// The sum of all deltas. While it fits, so does every tally.
    now: i64,
    is_timed: bool,
    /// Unless order is kept, sums wait here until the end. Adding to them needs no test for a
    /// delta of zero, which no processor can predict.
    tallies: Option<Table<StackId, Tally>>,
}

impl Ledger {
    pub(super) fn new(profile: &mut ProfileBuilder, is_timed_in_ticks: bool) -> Self {
        let unit = if is_timed_in_ticks { Unit::Nanoseconds } else { Unit::Microseconds };
        Self {
            time: profile.metric(Metric::TIME, unit),
            calls: profile.metric(Metric::CALLS, Unit::Count),
            nanoseconds: unit.factor_to(Unit::Nanoseconds),
            stopwatch: Stopwatch::new(unit),
            now: 0,
            is_timed: false,
            tallies: (!profile.keeps_order()).then(Table::default),
        }
    }

    /// Deltas are microseconds, unless a log gives a rate of its own.
    pub(super) fn set_tick_rate(&mut self, ticks_a_second: Option<u64>) {
        self.stopwatch.set_rate(ticks_a_second.unwrap_or(MICROSECONDS_A_SECOND));
    }

    #[inline(always)]
    pub(super) fn spend(
        &mut self,
        stack: StackId,
        ticks: u32,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let elapsed = self.stopwatch.elapse(ticks)?;
        let then = self.now.checked_add(elapsed).ok_or_else(Error::overflow)?;
        match &mut self.tallies {
            Some(tallies) => tallies.grown_to(stack).time += elapsed,
            None => self.add_in_order(stack, self.time, elapsed, profile)?,
        }
        (self.now, self.is_timed) = (then, true);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn count_call(
        &mut self,
        stack: StackId,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        match &mut self.tallies {
            Some(tallies) => tallies.grown_to(stack).calls += 1,
            None => self.add_in_order(stack, self.calls, 1, profile)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn add_in_order(
        &self,
        stack: StackId,
        metric: MetricId,
        value: i64,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        if value == 0 || !has_weight(stack) {
            return Ok(());
        }
        profile.add_at(stack, self.now.saturating_mul(self.nanoseconds), &[(metric, value)])
    }

    pub(super) fn close(self, profile: &mut ProfileBuilder) -> Result<()> {
        for (stack, &Tally { time, calls }) in self.tallies.unwrap_or_default().iter() {
            if has_weight(stack) && (time, calls) != (0, 0) {
                profile.add(stack, &[(self.time, time), (self.calls, calls)])?;
            }
        }
        if self.is_timed {
            profile.about().clock = Clock::Intervals(self.time);
            profile.note_time(0);
            profile.note_time(self.now.saturating_mul(self.nanoseconds));
            return Ok(());
        }
        // A coverage log measures no time, which is not the same as measuring zero.
        profile.about().clock = Clock::OrderOnly;
        let (name, sources) = (Metric::CALLS.to_owned(), vec![self.calls]);
        profile.redefine_metrics(&[MetricRecipe { name, unit: Unit::Count, sources }])
    }
}

/// Time that passes while no call is open is not weight.
fn has_weight(stack: StackId) -> bool {
    stack != StackId::ROOT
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
        (self.ticks_a_second, self.remainder) = (ticks_a_second, 0);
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
