//! Booking a log's time and calls to stacks.

use crate::base::error::{Error, Result};
use crate::model::{Clock, Metric, MetricId, MetricSum, ProfileBuilder, StackId, Table, Unit};

const MICROSECONDS_A_SECOND: u64 = 1_000_000;

#[derive(Clone, Copy, Default)]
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
    /// The sum of the deltas that are booked.
    now: i64,
    is_timed: bool,
    /// Where order is not kept and deltas are microseconds, sums wait here until the end. Adding to
    /// them needs no test for a delta of zero, which no processor can predict.
    tallies: Option<Table<StackId, Tally>>,
}

impl Ledger {
    pub(super) fn new(profile: &mut ProfileBuilder, is_timed_in_ticks: bool) -> Self {
        let unit = if is_timed_in_ticks { Unit::Nanoseconds } else { Unit::Microseconds };
        Self {
            time: profile.metric(Metric::TIME, unit),
            calls: profile.declare(Metric::calls()),
            nanoseconds: unit.factor_to(Unit::Nanoseconds),
            stopwatch: Stopwatch::new(unit),
            now: 0,
            is_timed: false,
            tallies: (!profile.keeps_order() && !is_timed_in_ticks).then(Table::default),
        }
    }

    /// Deltas are microseconds, unless a log gives a rate of its own.
    pub(super) fn start_log(&mut self) {
        self.stopwatch.set_rate(MICROSECONDS_A_SECOND);
    }

    pub(super) fn set_tick_rate(
        &mut self,
        ticks_a_second: u64,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        self.stopwatch.set_rate(ticks_a_second);
        self.book_tallies(profile)
    }

    #[inline(always)]
    pub(super) fn spend(
        &mut self,
        stack: StackId,
        ticks: u32,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        self.is_timed = true;
        let Some(tallies) = &mut self.tallies else {
            let elapsed = self.stopwatch.elapse(ticks)?;
            return self.book(stack, Tally { time: elapsed, calls: 0 }, profile);
        };
        let time = &mut tallies.grown_to(stack).time;
        *time = time.checked_add(ticks.into()).ok_or_else(Error::overflow)?;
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
            None => self.book(stack, Tally { time: 0, calls: 1 }, profile)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn book(&mut self, stack: StackId, tally: Tally, profile: &mut ProfileBuilder) -> Result<()> {
        let start = self.now.saturating_mul(self.nanoseconds);
        self.now = self.now.saturating_add(tally.time);
        for (metric, value) in [(self.time, tally.time), (self.calls, tally.calls)] {
            // Time that passes while no call is open is not weight.
            if value != 0 && stack != StackId::ROOT {
                profile.add_at(stack, start, &[(metric, value)])?;
            }
        }
        Ok(())
    }

    /// From then on, each record is booked as it comes.
    fn book_tallies(&mut self, profile: &mut ProfileBuilder) -> Result<()> {
        let tallies = self.tallies.take().unwrap_or_default();
        tallies.iter().try_for_each(|(stack, &tally)| self.book(stack, tally, profile))
    }

    pub(super) fn close(mut self, profile: &mut ProfileBuilder) -> Result<()> {
        self.book_tallies(profile)?;
        if self.is_timed {
            profile.about().clock = Clock::Intervals(self.time);
            profile.note_time(0);
            profile.note_time(self.now.saturating_mul(self.nanoseconds));
            return Ok(());
        }
        // A coverage log measures no time, which is not the same as measuring zero.
        profile.about().clock = Clock::OrderOnly;
        profile
            .redefine_metrics(&[MetricSum { metric: Metric::calls(), sources: vec![self.calls] }])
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
