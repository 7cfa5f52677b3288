//! Writing each thread's calls as nested `X` events, outermost first.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::json;

use crate::analysis::spans::{CallId, CallPaths, Layout, Order, Span};
use crate::base::error::Result;
use crate::base::limits;
use crate::formats::api::Job;
use crate::formats::shared::timeline_json::{
    self as json, Carrier, Provenance, push_decimal, to_json,
};
use crate::formats::trace::producers::{KIND_CATEGORIES, OWN_CATEGORY};
use crate::model::{Frame, FrameId, Profile, Table, ThreadId, labels};

/// Microseconds are written with three decimal places.
const PLACES: u32 = 3;

pub(super) fn write(job: &mut Job<'_>) -> Result<()> {
    let profile = job.profile;
    let layout = Layout::of(profile, job.options.aggregate)?;
    let order = match layout.order {
        Order::RealTimes if !layout.has_real_spans() => Order::Sequence,
        order => order,
    };
    json::warn_of(json::made_up_length(profile).into_iter().collect(), order, job);
    Provenance::write(job, Carrier::Time, order)?;
    let ids = json::distinct_ids(profile);
    write_names(profile, &layout, &ids, job.out)?;

    let paths = CallPaths::of(profile);
    let endings = event_endings(profile);
    let mut nester = Nester::new(&paths);
    let mut text = Vec::new();
    for thread in layout.threads() {
        let (pid, tid) = ids[thread];
        let opening = format!(",\n{{\"ph\":\"X\",\"pid\":{pid},\"tid\":{tid},\"ts\":");
        let mut write_events = |events: &[Event]| {
            for &Event { call, start, end } in events {
                text.clear();
                text.extend_from_slice(opening.as_bytes());
                push_decimal(&mut text, start, PLACES);
                text.extend_from_slice(b",\"dur\":");
                push_decimal(&mut text, end - start, PLACES);
                let frame = profile.stacks.node(paths.calls[call].1).frame;
                text.extend_from_slice(endings[frame].as_bytes());
                job.out.write_all(&text)?;
            }
            Ok(())
        };
        nester.nest(layout.spans(thread), &mut write_events)?;
    }
    Ok(job.out.write_all(b"\n]}\n")?)
}

/// Opens the list of events with the names of processes and threads.
fn write_names(
    profile: &Profile,
    layout: &Layout,
    ids: &Table<ThreadId, (i64, i64)>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut processes: BTreeMap<i64, &str> = BTreeMap::new();
    let mut events = Vec::new();
    for id in layout.threads() {
        let thread = &profile.threads[id];
        let (pid, tid) = ids[id];
        let process = processes.entry(pid).or_default();
        if !thread.process.is_empty() {
            *process = &thread.process;
        } else if process.is_empty() && pid == tid {
            *process = &thread.name;
        }
        events.push(("thread_name", pid, tid, thread.name.as_str()));
    }
    events.extend(processes.into_iter().map(|(pid, name)| ("process_name", pid, 0, name)));
    let event = |(kind, pid, tid, name): (&str, i64, i64, &str)| {
        let args = json!({"name": name});
        json!({"ph": "M", "cat": "__metadata", "name": kind, "pid": pid, "tid": tid, "ts": 0, "args": args})
    };
    // The list starts with an event of no consequence, so that each later one follows a comma.
    write!(out, "\"traceEvents\":[\n{}", to_json(&event(("version", 0, 0, "profconv"))))?;
    for named in events.into_iter().filter(|(.., name)| !name.is_empty()) {
        write!(out, ",\n{}", to_json(&event(named)))?;
    }
    Ok(())
}

/// The text after the times of each frame's events.
fn event_endings(profile: &Profile) -> Table<FrameId, String> {
    let names = labels::of_functions(profile);
    let ending = |frame: &Frame| {
        let kind = KIND_CATEGORIES.iter().find(|(kind, _)| *kind == frame.kind);
        let kind = kind.map(|(_, category)| format!(",{category}")).unwrap_or_default();
        format!(",\"cat\":\"{OWN_CATEGORY}{kind}\",\"name\":{}}}", to_json(&names[frame.function]))
    };
    profile.frames.values().map(ending).collect()
}

/// One call from its start to its end, in nanoseconds.
#[derive(Clone, Copy)]
struct Event {
    call: CallId,
    start: i64,
    end: i64,
}

/// Joins the spans of a thread into events. An event is written before those within it, so those
/// of one outermost call are held until it ends.
struct Nester<'a> {
    paths: &'a CallPaths,
    events: Vec<Event>,
    /// The places in `events` of the calls that are open, outermost first.
    open: Vec<usize>,
    /// For each call, how many were open once it was entered, or zero if it is not open.
    depths: Table<CallId, u32>,
    entering: Vec<CallId>,
    written: u64,
}

impl<'a> Nester<'a> {
    fn new(paths: &'a CallPaths) -> Self {
        let depths = Table::filled(0, paths.calls.len());
        Self {
            paths,
            events: Vec::new(),
            open: Vec::new(),
            depths,
            entering: Vec::new(),
            written: 0,
        }
    }

    fn nest(
        &mut self,
        spans: impl Iterator<Item = Span>,
        write: &mut impl FnMut(&[Event]) -> Result<()>,
    ) -> Result<()> {
        let mut now = 0;
        for Span { stack, start, end } in spans {
            if start > now {
                self.leave_down_to(0, now, write)?;
            }
            let mut call = self.paths.of_stacks[stack];
            while call != CallId::default() && self.depths[call] == 0 {
                self.entering.push(call);
                call = self.paths.calls[call].0;
            }
            self.leave_down_to(self.depths[call] as usize, now, write)?;
            while let Some(call) = self.entering.pop() {
                self.open.push(self.events.len());
                self.depths[call] = self.open.len() as u32;
                self.events.push(Event { call, start, end });
            }
            limits::TRACE_EVENTS.check(self.written + self.events.len() as u64)?;
            now = end;
        }
        self.leave_down_to(0, now, write)
    }

    fn leave_down_to(
        &mut self,
        depth: usize,
        now: i64,
        write: &mut impl FnMut(&[Event]) -> Result<()>,
    ) -> Result<()> {
        for at in self.open.drain(depth..) {
            self.events[at].end = now;
            self.depths[self.events[at].call] = 0;
        }
        if depth == 0 {
            write(&self.events)?;
            self.written += self.events.len() as u64;
            self.events.clear();
        }
        Ok(())
    }
}
