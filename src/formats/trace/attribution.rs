//! Sharing out the time of a thread's samples between its scripts and the browser's work.
//!
//! V8 samples scripts only. While a script waits for a layout that it has forced, the samples name
//! the script, and while the browser paints they say `(program)`. The spans say what ran:
//!
//! ```text
//! samples  resize  resize  resize  (program)  (program)
//! spans            [ Layout      ]            [ Paint ]
//! time     resize  resize;Layout   (program)  Paint
//! ```
//!
//! The count of each sample stays on the stack that V8 gave it.

use super::activity::{Activity, Role};
use super::activity_log::Interval;
use crate::base::error::Result;
use crate::formats::v8::metrics::Metrics;
use crate::formats::v8::sample_log::{Sample, VmState};
use crate::model::{
    FrameId, FrameKind, ProfileBuilder, SampleKey, Site, StackId, Symbol, Table, ThreadId,
};

/// A sweep through the samples and the activities of one thread, in order of time.
pub(super) struct Attribution<'a, I: Iterator<Item = Interval>> {
    profile: &'a mut ProfileBuilder,
    thread: ThreadId,
    metrics: Metrics,
    /// The next span to begin, and those after it.
    upcoming: Option<Interval>,
    later: I,
    open: Vec<OpenSpan>,
    /// The script that is on the stack, as far as samples and spans tell, or the root.
    script: StackId,
    frames: Table<Activity, Option<FrameId>>,
}

#[derive(Clone, Copy)]
struct OpenSpan {
    end: i64,
    role: Role,
    /// For the browser's work, the stack that takes its time.
    work: Option<StackId>,
    /// The script that was on the stack when the span began, and is again when it ends.
    script_before: StackId,
    /// This span or one around it is a call of a script.
    is_in_script: bool,
}

impl<'a, I: Iterator<Item = Interval>> Attribution<'a, I> {
    pub(super) fn new(
        profile: &'a mut ProfileBuilder,
        thread: ThreadId,
        metrics: Metrics,
        mut intervals: I,
    ) -> Self {
        Self {
            profile,
            thread,
            metrics,
            upcoming: intervals.next(),
            later: intervals,
            open: Vec::new(),
            script: StackId::ROOT,
            frames: Table::default(),
        }
    }

    /// Adds a sample, and divides its length wherever a span begins or ends.
    pub(super) fn add(&mut self, sample: Sample, next: Option<&Sample>) -> Result<()> {
        self.advance_to(sample.time, Some(&sample));
        self.note_script(&sample);
        let own_stack = self.own_stack(&sample);
        let mut stretch = Stretch { stack: sample.stack, start: sample.time, count: sample.count };
        let mut now = sample.time;
        while now < sample.end() {
            let stack = self.work_during(&sample).unwrap_or(own_stack);
            if stack != stretch.stack {
                self.book(stretch, now)?;
                stretch = Stretch { stack, start: now, count: 0 };
            }
            now = self.next_boundary().min(sample.end());
            self.advance_to(now, next);
        }
        self.book(stretch, now)
    }

    fn note_script(&mut self, sample: &Sample) {
        let is_in_script = self.open.last().is_some_and(|span| span.is_in_script);
        match sample.state {
            VmState::Script => self.script = sample.stack_without_line,
            VmState::GarbageCollection => {}
            // V8 also says `(program)` when it fails to walk a stack.
            VmState::Program if is_in_script => {}
            VmState::Program | VmState::Idle => self.script = StackId::ROOT,
        }
    }

    /// The stack that takes the time of a sample outside the browser's spans.
    fn own_stack(&mut self, sample: &Sample) -> StackId {
        if sample.state != VmState::GarbageCollection {
            return sample.stack;
        }
        // Where a span gives the length of the collection, the rest is the script's again.
        let has_span = self.open.last().is_some_and(|span| span.role == Role::GarbageCollection);
        let (caller, frame) = if !has_span {
            (self.script, self.profile.so_far().stacks.node(sample.stack).frame)
        } else if self.script == StackId::ROOT {
            (StackId::ROOT, self.profile.frame(Symbol::script("(program)", "", 0)))
        } else {
            return self.script;
        };
        self.profile.stack(caller, frame)
    }

    fn work_during(&self, sample: &Sample) -> Option<StackId> {
        let span = self.open.last()?;
        let runs_script = span.role == Role::Parsing
            && span.script_before == StackId::ROOT
            && !span.is_in_script
            && sample.state == VmState::Script
            && self.script != StackId::ROOT;
        span.work.filter(|_| !runs_script)
    }

    fn next_boundary(&self) -> i64 {
        let next_start = self.upcoming.map_or(i64::MAX, |interval| interval.start);
        self.open.last().map_or(next_start, |span| span.end.min(next_start))
    }

    /// Ends and begins the spans up to a time. `next` is the first sample from then on.
    fn advance_to(&mut self, time: i64, next: Option<&Sample>) {
        loop {
            let starting = self.upcoming.filter(|interval| interval.start <= time);
            let reached = starting.map_or(time, |interval| interval.start);
            while let Some(span) = self.open.pop_if(|span| span.end <= reached) {
                if matches!(span.role, Role::Task | Role::Script) {
                    self.script = span.script_before;
                }
            }
            let Some(interval) = starting else { return };
            self.upcoming = self.later.next();
            self.begin(interval, next);
        }
    }

    fn begin(&mut self, interval: Interval, next: Option<&Sample>) {
        let parent = self.open.last().copied();
        let end = parent.map_or(interval.end.0, |parent| parent.end.min(interval.end.0));
        let role = interval.activity.role();
        let is_in_script = parent.is_some_and(|parent| parent.is_in_script);
        if role == Role::Task && !is_in_script {
            self.script = StackId::ROOT;
        }
        let work = match role {
            Role::Task | Role::Script => None,
            Role::Work | Role::Parsing | Role::GarbageCollection => {
                if role != Role::Parsing || is_in_script {
                    self.learn_caller(end, next);
                }
                let caller = parent.and_then(|parent| parent.work).unwrap_or(self.script);
                let frame = self.frame(interval.activity);
                Some(self.profile.stack(caller, frame))
            }
        };
        let is_in_script = is_in_script || role == Role::Script;
        self.open.push(OpenSpan { end, role, work, script_before: self.script, is_in_script });
    }

    /// A sample within some work names the script that caused it. An earlier one may not.
    fn learn_caller(&mut self, end: i64, next: Option<&Sample>) {
        let script_start = self.upcoming.filter(|nested| nested.activity.role() == Role::Script);
        let end = script_start.map_or(end, |script| script.start.min(end));
        if let Some(sample) = next.filter(|sample| sample.time < end) {
            self.note_script(sample);
        }
    }

    fn frame(&mut self, activity: Activity) -> FrameId {
        *self.frames.grown_to(activity).get_or_insert_with(|| {
            let function = self.profile.function(Symbol::script(activity.name(), "", 0));
            let kind = (activity.role() == Role::GarbageCollection).then_some(FrameKind::Gc);
            self.profile.frame_at(function, Site { kind, ..Site::default() })
        })
    }

    fn book(&mut self, Stretch { stack, start, count }: Stretch, end: i64) -> Result<()> {
        if count == 0 && start == end {
            return Ok(());
        }
        let key = SampleKey::new(stack, self.thread);
        self.metrics.add_at(self.profile, key, start..end, count)
    }
}

/// Time that goes to one stack, and the number of samples that go with it.
#[derive(Clone, Copy)]
struct Stretch {
    stack: StackId,
    start: i64,
    count: i64,
}
