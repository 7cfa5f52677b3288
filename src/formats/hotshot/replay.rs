//! Following a log's calls and lines, and giving each delta to what ran before its record.

use super::record::Record;
use super::tables::{Function, Tables};
use crate::error::{Error, Position, Result};
use crate::formats::shared::open_calls::OpenCalls;
use crate::model::{Clock, Metric, MetricId, MetricRecipe, ProfileBuilder, ThreadId, Unit};
use crate::warning::Warning;

const NO_LINE: u32 = 0;
const MICROSECONDS_A_SECOND: u64 = 1_000_000;

struct Activation {
    function: Function,
    /// The line that is running.
    line: u32,
    /// The line of its frame in the stack. Most lines take no time and call nothing, so the stack
    /// follows only when it has to.
    stacked_line: u32,
}

pub(super) struct Replay {
    tables: Tables,
    calls: OpenCalls,
    calls_metric: MetricId,
    activations: Vec<Activation>,
    stopwatch: Stopwatch,
    frames_are_timed: bool,
    lines_are_timed: bool,
}

impl Replay {
    pub(super) fn new(profile: &mut ProfileBuilder, is_timed_in_ticks: bool) -> Self {
        let unit = if is_timed_in_ticks { Unit::Nanoseconds } else { Unit::Microseconds };
        let time = profile.metric(Metric::TIME, unit);
        let calls_metric = profile.metric(Metric::CALLS, Unit::Count);
        Self {
            tables: Tables::default(),
            calls: OpenCalls::new(profile, ThreadId::default(), time, Some(calls_metric)),
            calls_metric,
            activations: Vec::new(),
            stopwatch: Stopwatch::new(unit),
            frames_are_timed: false,
            lines_are_timed: false,
        }
    }

    #[inline(always)]
    pub(super) fn apply(
        &mut self,
        record: Record<'_>,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        match record {
            Record::Enter { code, delta } => {
                self.frames_are_timed |= delta.is_some();
                self.spend(delta, profile)?;
                self.update_stack(true, profile);
                let function = self.tables.function(code, position, profile);
                self.calls.enter(profile, function.frame)?;
                // Until its first statement, a function is on the line of its definition.
                let line = if self.lines_are_timed { code.line } else { NO_LINE };
                self.activations.push(Activation { function, line, stacked_line: NO_LINE });
            }
            Record::Exit { delta } => {
                self.spend(delta, profile)?;
                self.activations.pop();
                if self.calls.leave(profile).is_none() {
                    let message = "skipped the return from a call that began before the log";
                    profile.warn(Warning::skipped(message).at(position));
                }
            }
            Record::Line { line, delta } => {
                self.lines_are_timed = delta.is_some();
                self.spend(delta, profile)?;
                if let Some(running) = self.activations.last_mut() {
                    running.line = line;
                }
            }
            Record::File { number, path } => self.tables.define_file(number, path),
            Record::Function { code, name } => {
                self.tables.define_function(code, name, profile);
                profile.check_limits()?;
            }
            Record::Start => self.start_log(position, profile),
            Record::TickRate(rate) => self.stopwatch.set_rate(rate.get()),
            Record::Other => {}
        }
        Ok(())
    }

    pub(super) fn finish(self, profile: &mut ProfileBuilder, end: Position) -> Result<()> {
        self.calls.finish(profile, end);
        if self.frames_are_timed || self.lines_are_timed {
            return Ok(());
        }
        // A coverage log measures no time, which is not the same as measuring zero.
        profile.about().clock = Clock::OrderOnly;
        let (name, sources) = (Metric::CALLS.to_owned(), vec![self.calls_metric]);
        profile.redefine_metrics(&[MetricRecipe { name, unit: Unit::Count, sources }])
    }

    #[inline(always)]
    fn spend(&mut self, delta: Option<u32>, profile: &mut ProfileBuilder) -> Result<()> {
        let Some(ticks @ 1..) = delta else { return Ok(()) };
        // Where lines have no deltas of their own, this one spans any number of them.
        self.update_stack(self.lines_are_timed, profile);
        self.calls.advance(profile, self.stopwatch.elapse(ticks)?)
    }

    /// Puts the innermost frame at its running line, or at none.
    #[inline(always)]
    fn update_stack(&mut self, with_line: bool, profile: &mut ProfileBuilder) {
        let Some(running) = self.activations.last_mut() else { return };
        let line = if with_line { running.line } else { NO_LINE };
        if std::mem::replace(&mut running.stacked_line, line) != line {
            let frame = self.tables.frame_at(running.function, line, profile);
            self.calls.move_to(profile, frame);
        }
    }

    /// Logs can be joined end to end, and each has its own numbers and its own clock.
    #[cold]
    fn start_log(&mut self, position: Position, profile: &mut ProfileBuilder) {
        let warning = Warning::repaired("a call was still open where the next log starts");
        profile.warn(warning.at(position).times(self.activations.len() as u64));
        while self.calls.leave(profile).is_some() {}
        self.activations.clear();
        self.tables = Tables::default();
        self.stopwatch.set_rate(MICROSECONDS_A_SECOND);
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
