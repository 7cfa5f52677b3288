//! btrace: calls of the chosen functions, perhaps with their callers, perhaps with their returns.
//!
//! ```text
//!                main/0x55c16e07b188 [/srv/till]
//! 0.007710         fib(0x2)/0x55c16e07b138 [/srv/till]
//! 0.007809         fib[RET]=0x3(3)/0.000099 -> main/0x55c16e07a000 [/srv/till]
//! ```
//!
//! Returns are asked for function by function, so only the whole trace tells which entries open a
//! span of time. The events are therefore kept until the end.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::frames;
use super::table::is_rule;
use super::tally;
use super::title::Code;
use super::trace_line::{Step, TraceLine, is_notice};
use crate::base::error::{Position, Result};
use crate::base::warning::Warning;
use crate::formats::shared::open_calls::still_open;
use crate::formats::shared::open_names::OpenNames;
use crate::input::lines::Line;
use crate::model::{
    Clock, FrameId, FunctionId, Metric, MetricId, ProfileBuilder, SampleKey, StackId, Symbol,
    ThreadId,
};

#[derive(Default)]
pub(super) struct Trace {
    events: Vec<Event>,
    /// Callers, and the columns that they start at. The next entry says whose they are.
    callers: Vec<(FrameId, usize)>,
    /// The names of the functions that have returns.
    timed: HashSet<FunctionId>,
    is_indented: bool,
    /// Within a report the calls lie between two rules, and on a terminal between none.
    has_opening_rule: bool,
    has_closing_rule: bool,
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

    pub(super) fn is_ruled_off(&self) -> bool {
        self.has_closing_rule
    }

    pub(super) fn is_whole(&self) -> bool {
        self.callers.is_empty() && (self.has_closing_rule || !self.has_opening_rule)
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
            self.read_other_line(text.trim_start(), line, profile);
            return Ok(());
        };
        profile.note_record();
        let frame = frames::frame(name, path, Code::Native, profile);
        let Some(stamp) = stamp else {
            // Each caller is indented more than the one before it.
            if column == 0 && self.callers.last().is_some_and(|&(_, before)| before == 0) {
                profile.warn(unplaced_caller(position));
            }
            profile.budget().reserve(&mut self.callers, 1)?;
            self.callers.push((frame, column));
            return Ok(());
        };
        profile.budget().reserve(&mut self.events, self.callers.len() + 1)?;
        let thread = profile.thread(stamp.thread());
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
        Ok(())
    }

    fn read_other_line(&mut self, text: &str, line: &Line<'_>, profile: &mut ProfileBuilder) {
        if is_rule(text, '=') {
            self.has_opening_rule = true;
            self.has_closing_rule = false;
        } else if is_rule(text, '-') {
            self.has_closing_rule = true;
            profile.note_record();
        } else if !is_notice(text) {
            let is_cut = !self.is_whole() || text.starts_with(|c: char| c.is_ascii_digit());
            let warning = if is_cut && !line.terminated {
                Warning::cut_off("skipped the last line, which is not a whole call")
            } else {
                Warning::skipped("skipped a line that is not a call or a return")
            };
            profile.note_stray(warning.at(line.position));
        }
    }

    pub(super) fn finish(self, end: Position, profile: &mut ProfileBuilder) -> Result<()> {
        let time = (!self.timed.is_empty()).then(|| profile.declare(tally::elapsed_time()));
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
        let open = flows.values().map(|flow| flow.spans.len()).sum();
        profile.warn(still_open(open).at(end));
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
                flow.nest(frame, indent, profile);
                Ok(())
            }
            Action::Caller { .. } => {
                profile.warn(unplaced_caller(event.position));
                Ok(())
            }
            Action::Entry { frame, indent, name } => {
                let stack = if self.is_indented {
                    flow.nest(frame, indent, profile)
                } else {
                    let caller = flow.spans.last().map_or(StackId::ROOT, |&(_, stack)| stack);
                    profile.stack(caller, frame)
                };
                if self.timed.contains(&name) {
                    flow.spans.push(name, stack);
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

fn unplaced_caller(position: Position) -> Warning {
    Warning::skipped("skipped a caller, whose place was lost with the indentation").at(position)
}

/// The calls that one thread is within.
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

    /// Puts a frame on top of the last one that is indented less, and returns its stack.
    fn nest(&mut self, frame: FrameId, indent: isize, profile: &mut ProfileBuilder) -> StackId {
        while self.outline.pop_if(|(outer, _)| *outer >= indent).is_some() {}
        let stack = profile.stack(self.outline.last().map_or(StackId::ROOT, |it| it.1), frame);
        self.outline.push((indent, stack));
        stack
    }

    fn leave(&mut self, name: FunctionId, position: Position, profile: &mut ProfileBuilder) {
        if !self.spans.contains(name) {
            let warning = Warning::repaired(
                "a return has no entry, so its call's time stays with the caller",
            );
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
