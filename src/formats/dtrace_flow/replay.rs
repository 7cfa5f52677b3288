//! Pairing each thread's entries and returns.

use std::collections::BTreeMap;

use super::line::{Row, Step, Task, When};
use crate::base::error::{Error, Position, Result};
use crate::base::warning::Warning;
use crate::formats::shared::open_calls::OpenCalls;
use crate::formats::shared::open_names::OpenNames;
use crate::input::lines::Line;
use crate::model::{
    FrameId, FunctionId, Measure, Metric, MetricId, ProfileBuilder, Symbol, Thread, Unit,
};

/// A row with its text interned.
pub(super) struct Event {
    pub(super) when: When,
    task: Task,
    step: Step,
    frame: FrameId,
    /// The function without its file, which a return need not share with its entry.
    name: FunctionId,
    position: Position,
    /// The row is the last, and has no line break.
    may_be_cut: bool,
}

pub(super) struct Replay {
    time: MetricId,
    calls: MetricId,
    flows: BTreeMap<Task, Flow>,
    /// Returns without entries are expected after a gap, which has had its warning.
    follows_gap: bool,
}

/// What is running on one thread.
struct Flow {
    calls: OpenCalls,
    names: OpenNames<FunctionId>,
    /// A shell's command, which runs until the next event.
    command: Option<FrameId>,
}

impl Replay {
    pub(super) fn new(profile: &mut ProfileBuilder) -> Self {
        let time = profile.declare(Metric::time(Unit::Microseconds, Measure::WallTime));
        let calls = profile.declare(Metric::calls());
        Self { time, calls, flows: BTreeMap::new(), follows_gap: false }
    }

    pub(super) fn apply(&mut self, event: &Event, profile: &mut ProfileBuilder) -> Result<()> {
        let flow = self.flows.entry(event.task).or_insert_with(|| {
            let Task { pid, tid } = event.task;
            let thread = profile.thread(Thread { pid, tid, ..Thread::default() });
            let calls = OpenCalls::new(profile, thread, self.time, Some(self.calls));
            Flow { calls, names: OpenNames::default(), command: None }
        });
        let at_event = |error: Error| error.at(event.position);
        flow.pass_time(event, profile).map_err(at_event)?;
        match event.step {
            Step::Enter => flow.enter(event, profile).map_err(at_event)?,
            Step::Leave if flow.names.contains(event.name) => flow.leave(event, profile),
            Step::Leave if event.may_be_cut => {
                let message = "skipped the last line, which returns from no open call";
                profile.warn(Warning::cut_off(message).at(event.position));
            }
            Step::Leave if !self.follows_gap => {
                let message = "a return has no entry, so its call's time stays with the caller";
                profile.warn(Warning::repaired(message).at(event.position));
            }
            Step::CommandStarts => flow.command = Some(event.frame),
            Step::Leave | Step::CommandEnds | Step::Progress => {}
        }
        Ok(())
    }

    /// Nobody knows what ran in the rows that were left out, so their time goes to no call.
    pub(super) fn skip_gap(&mut self, position: Position, profile: &mut ProfileBuilder) {
        let message = "rows are left out; the calls that were open end before the gap";
        profile.warn(Warning::cut_off(message).at(position));
        self.flows.clear();
        self.follows_gap = true;
    }

    pub(super) fn start_trace(&mut self, position: Position, profile: &mut ProfileBuilder) {
        let open = self.flows.values().map(|flow| flow.names.len() as u64).sum();
        let warning = Warning::repaired("a call was still open where the next trace starts");
        profile.warn(warning.at(position).times(open));
        self.flows.clear();
        self.follows_gap = false;
    }

    pub(super) fn finish(self, profile: &mut ProfileBuilder, end: Position) {
        self.flows.into_values().for_each(|flow| flow.calls.finish(profile, end));
    }
}

/// The warning for a row that comes too late to be sorted, so that its call cannot be timed.
pub(super) fn out_of_order(position: Position) -> Warning {
    Warning::skipped("skipped the time of a row that is far out of order; sort the rows by TIME")
        .at(position)
}

impl Event {
    pub(super) fn new(row: &Row<'_>, line: &Line<'_>, profile: &mut ProfileBuilder) -> Self {
        let symbol = |file| Symbol::script(row.name, file, 0).in_module(row.kind);
        Self {
            when: row.when,
            task: row.task,
            step: row.step,
            frame: profile.frame(symbol(row.file)),
            name: profile.function(symbol("")),
            position: line.position,
            may_be_cut: !line.terminated,
        }
    }
}

impl Flow {
    /// Gives the time since the last event to what ran in between.
    fn pass_time(&mut self, event: &Event, profile: &mut ProfileBuilder) -> Result<()> {
        let ending = (event.step == Step::CommandEnds).then_some(event.frame);
        let command = self.command.take().or(ending);
        if let Some(frame) = command {
            self.calls.enter_uncounted(profile, frame)?;
        }
        match event.when {
            When::After(delta) => self.calls.advance(profile, delta)?,
            When::At(time) => {
                if !self.calls.advance_to(profile, time)? {
                    profile.warn(out_of_order(event.position));
                }
            }
        }
        if command.is_some() {
            self.calls.leave(profile);
        }
        Ok(())
    }

    fn enter(&mut self, event: &Event, profile: &mut ProfileBuilder) -> Result<()> {
        self.names.push(event.name, ());
        self.calls.enter(profile, event.frame)
    }

    /// Ends the innermost call of the event's name, and any that an exception has left within it.
    fn leave(&mut self, event: &Event, profile: &mut ProfileBuilder) {
        while let Some((name, ())) = self.names.pop() {
            self.calls.leave(profile);
            if name == event.name {
                break;
            }
            let message = "a call has no return, and ends with its caller";
            profile.warn(Warning::repaired(message).at(event.position));
        }
    }
}
