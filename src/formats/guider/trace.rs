//! btrace: calls of the chosen functions, perhaps with their callers, perhaps with their returns.
//!
//! Returns are asked for function by function, so only the whole trace tells which entries open a
//! span of time. The events are therefore kept until the end.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::frames;
use super::title::Code;
use super::trace_line::{Step, TraceLine};
use crate::base::error::{Position, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::formats::shared::open_names::OpenNames;
use crate::input::lines::Line;
use crate::model::{
    Clock, FrameId, FunctionId, Metric, MetricId, ProfileBuilder, SampleKey, StackId, Symbol,
    Thread, ThreadId, Unit,
};

#[derive(Default)]
pub(super) struct Trace {
    events: Vec<Event>,
    /// Callers, and the columns that they start at. The next entry says whose they are.
    callers: Vec<(FrameId, usize)>,
    /// The names of the functions that have returns.
    timed: HashSet<FunctionId>,
    is_indented: bool,
    /// A trace within a report lies between two rules, and the second has not come yet.
    awaits_rule: bool,
}

struct Event {
    thread: ThreadId,
    time: i64,
    position: Position,
    action: Action,
}

/// A name is a function without its binary, which a return does not give.
enum Action {
    Caller { frame: FrameId, indent: isize },
    Entry { frame: FrameId, indent: isize, name: FunctionId },
    Return { name: FunctionId },
}

impl Trace {
    pub(super) fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    pub(super) fn read_line(
        &mut self,
        text: &str,
        line: &Line<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let position = line.position;
        let Some(TraceLine { stamp, column, is_indented, step, name, path }) =
            TraceLine::parse(text)
        else {
            let text = text.trim_start();
            if text.starts_with("====") || text.starts_with("----") {
                self.awaits_rule = text.starts_with('=') && self.is_empty();
            } else if !(self.is_empty() && self.callers.is_empty() || is_remark(text)) {
                let warning = match line.terminated {
                    true => Warning::skipped("skipped a line that is not a call or a return"),
                    false => Warning::cut_off("skipped the last line, which is not a whole call"),
                };
                profile.warn(warning.at(position));
            }
            return Ok(());
        };
        let frame = frames::frame(name, path, Code::Native, profile);
        let Some(stamp) = stamp else {
            self.callers.push((frame, column));
            return profile.check_limits();
        };
        let task = stamp.task.map(|(name, tid)| Thread { tid: Some(tid), ..Thread::named(name) });
        let thread = profile.thread(task.unwrap_or_default());
        let event = |action| Event { thread, time: stamp.time, position, action };
        // The stamp grows wider at ten seconds, and the indentation moves with it.
        let indent = |column: usize| column as isize - stamp.width as isize;
        let name = profile.function(Symbol::native(name));
        if step == Step::Return {
            self.timed.insert(name);
            self.events.push(event(Action::Return { name }));
        } else {
            let caller = |(frame, column)| event(Action::Caller { frame, indent: indent(column) });
            self.events.extend(self.callers.drain(..).map(caller));
            self.events.push(event(Action::Entry { frame, indent: indent(column), name }));
            self.is_indented |= is_indented;
        }
        limits::STACKS.check(self.events.len())?;
        profile.check_limits()
    }

    pub(super) fn finish(self, end: Position, profile: &mut ProfileBuilder) -> Result<()> {
        let time =
            (!self.timed.is_empty()).then(|| profile.metric(Metric::TIME, Unit::Microseconds));
        let calls = profile.declare(Metric::calls());
        profile.about().clock = time.map_or(Clock::Instants, Clock::Intervals);
        let mut flows: BTreeMap<ThreadId, Flow> = BTreeMap::new();
        for event in &self.events {
            let flow = flows.entry(event.thread).or_default();
            let mut apply = || {
                time.map_or(Ok(()), |time| flow.pass_time(event, time, profile))?;
                self.apply(event, flow, calls, profile)
            };
            apply().map_err(|error| error.at(event.position))?;
        }
        let open = flows.values().map(|flow| flow.spans.len() as u64).sum();
        let message = "a call was still open at the end, and ends at the last record";
        profile.warn(Warning::cut_off(message).at(end).times(open));
        if self.awaits_rule || !self.callers.is_empty() {
            profile.warn(Warning::cut_off("the trace is cut off").at(end));
        }
        Ok(())
    }

    fn apply(
        &self,
        event: &Event,
        flow: &mut Flow,
        calls: MetricId,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        match event.action {
            Action::Caller { frame, indent } if self.is_indented => {
                flow.nest(frame, indent, profile).map(drop)
            }
            Action::Caller { .. } => {
                let message = "skipped a caller, whose place was lost with the indentation";
                profile.warn(Warning::skipped(message).at(event.position));
                Ok(())
            }
            Action::Entry { frame, indent, name } => {
                let stack = match self.is_indented {
                    true => flow.nest(frame, indent, profile)?,
                    false => {
                        profile.stack(flow.spans.last().map_or(StackId::ROOT, |it| it.1), frame)
                    }
                };
                if self.timed.contains(&name) {
                    flow.spans.push(name, stack);
                    limits::STACK_DEPTH.check(flow.spans.len())?;
                }
                let key = SampleKey::new(stack, event.thread);
                profile.add_at(key, event.time.saturating_mul(1_000), &[(calls, 1)])
            }
            Action::Return { name } => {
                flow.leave(name, event.position, profile);
                Ok(())
            }
        }
    }
}

/// Where one thread is.
#[derive(Default)]
struct Flow {
    /// The frames of the last entry's stack, with the indentation of each.
    outline: Vec<(isize, StackId)>,
    /// The calls whose returns are to come.
    spans: OpenNames<FunctionId, StackId>,
    now: i64,
}

impl Flow {
    /// Time goes to the innermost call that is known to be running.
    fn pass_time(
        &mut self,
        event: &Event,
        time: MetricId,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let start = std::mem::replace(&mut self.now, event.time);
        match self.spans.last() {
            Some(&(_, stack)) if start < event.time => {
                profile.note_time(event.time.saturating_mul(1_000));
                let key = SampleKey::new(stack, event.thread);
                profile.add_at(key, start.saturating_mul(1_000), &[(time, event.time - start)])
            }
            _ => Ok(()),
        }
    }

    fn nest(
        &mut self,
        frame: FrameId,
        indent: isize,
        profile: &mut ProfileBuilder,
    ) -> Result<StackId> {
        while self.outline.pop_if(|(outer, _)| *outer >= indent).is_some() {}
        let stack = profile.stack(self.outline.last().map_or(StackId::ROOT, |it| it.1), frame);
        self.outline.push((indent, stack));
        profile.check_limits().map(|()| stack)
    }

    fn leave(&mut self, name: FunctionId, position: Position, profile: &mut ProfileBuilder) {
        if !self.spans.contains(name) {
            let warning = Warning::skipped("skipped a return from a call that has no entry");
            return profile.warn(warning.at(position));
        }
        while let Some((innermost, _)) = self.spans.pop() {
            if innermost == name {
                break;
            }
            let warning = Warning::repaired("a call has no return, and ends with its caller");
            profile.warn(warning.at(position));
        }
    }
}

/// Guider's own lines among the calls: signals, exits, log messages and progress.
fn is_remark(text: &str) -> bool {
    ["--- ", "+++ ", "[", "0% |"].iter().any(|start| text.starts_with(start))
}
