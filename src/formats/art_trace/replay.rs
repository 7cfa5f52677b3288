//! Following each thread's calls. The time between two of its records is the innermost method's.

use hashbrown::HashMap;

use super::key::Key;
use super::records::{Action, Event, Header, Layout};
use crate::base::error::{Position, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::formats::shared::open_calls::still_open;
use crate::formats::shared::open_names::OpenNames;
use crate::model::{
    Clock, Measure, Metric, MetricId, ProfileBuilder, SampleKey, StackId, Symbol, Thread, ThreadId,
    ThreadRole, UNKNOWN, Unit,
};

/// Where the microseconds of versions 1 to 3 start again from zero, after 71 minutes.
const WRAP: i64 = 1 << 32;
/// How far past the stated end a time may be, since the clocks of two cores can differ.
const SLACK_NANOSECONDS: i64 = 1_000_000_000;

pub(super) struct Replay<'a> {
    key: &'a Key,
    /// The metric of each event's `time`.
    time: MetricId,
    /// Present in a trace with two clocks.
    cpu_time: Option<MetricId>,
    /// The length of one unit of time.
    nanoseconds: i64,
    /// The latest time that a record can have.
    latest: i64,
    may_wrap: bool,
    /// By the id that the records have, which is all that fits in 16 bits of a longer one.
    full_thread_ids: HashMap<u32, u32>,
    threads: HashMap<u32, ThreadState>,
}

struct ThreadState {
    id: ThreadId,
    /// The methods that are running, each with the stack that ends in it.
    open: OpenNames<u64, StackId>,
    time: i64,
    cpu_time: i64,
}

impl<'a> Replay<'a> {
    pub(super) fn new(header: &Header, key: &'a Key, profile: &mut ProfileBuilder) -> Self {
        let (unit, nanoseconds, has_cpu_time) = match header.layout {
            Layout::Fixed { .. } => (Unit::Microseconds, 1_000, header.has_two_clocks),
            Layout::Blocks { ticks_per_second } => {
                (Unit::Nanoseconds, 1, header.has_two_clocks && ticks_per_second == 0)
            }
        };
        let cpu_time = has_cpu_time.then(|| profile.metric_of("cpu", unit, Measure::CpuTime));
        let measure = if header.has_two_clocks { Measure::WallTime } else { key.clock };
        let name = match measure {
            Measure::CpuTime => "cpu",
            Measure::WallTime => "wall",
            _ => Metric::TIME,
        };
        let time = profile.metric_of(name, unit, measure);
        // Each thread's CPU time starts at zero, and so gives no moment of the recording.
        profile.about().clock =
            if measure == Measure::WallTime { Clock::Intervals(time) } else { Clock::OrderOnly };
        profile.about().duration = key.elapsed_nanoseconds;
        let latest = key
            .elapsed_nanoseconds
            .map_or(i64::MAX, |elapsed| elapsed.saturating_add(SLACK_NANOSECONDS))
            / nanoseconds;
        let is_fixed = matches!(header.layout, Layout::Fixed { .. });
        let mut full_ids: Vec<u32> = key.threads.keys().copied().filter(|_| is_fixed).collect();
        full_ids.sort_unstable();
        Self {
            key,
            time,
            cpu_time,
            nanoseconds,
            latest,
            may_wrap: is_fixed && latest >= WRAP,
            full_thread_ids: full_ids.into_iter().map(|id| (id & 0xffff, id)).collect(),
            threads: HashMap::new(),
        }
    }

    pub(super) fn apply(
        &mut self,
        event: Event,
        at: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        if event.time.max(event.cpu_time) > self.latest.max(0) as u64 {
            let message = "skipped a record whose time is after the end of the trace";
            profile.warn(Warning::skipped(message).at(at));
            return Ok(());
        }
        let thread = self.threads.entry(event.thread).or_insert_with(|| {
            let id = self.full_thread_ids.get(&event.thread).unwrap_or(&event.thread);
            ThreadState {
                id: profile.thread(describe_thread(*id, self.key)),
                open: OpenNames::default(),
                time: event.time as i64,
                cpu_time: event.cpu_time as i64,
            }
        });
        let start = thread.time;
        let elapsed = advance(&mut thread.time, event.time as i64, self.may_wrap);
        let cpu_elapsed = advance(&mut thread.cpu_time, event.cpu_time as i64, self.may_wrap);
        let running = thread.open.last().map(|&(_, stack)| stack);
        if let Some(stack) = running {
            if elapsed < 0 || cpu_elapsed < 0 {
                let message = "a thread's clock goes back, and the step counts as no time";
                profile.warn(Warning::repaired(message).at(at));
            }
            let key = SampleKey::new(stack, thread.id);
            let start = start.saturating_mul(self.nanoseconds);
            let time = (self.time, elapsed.max(0));
            match self.cpu_time {
                _ if elapsed <= 0 && cpu_elapsed <= 0 => {}
                Some(cpu) => profile.add_at(key, start, &[time, (cpu, cpu_elapsed.max(0))])?,
                None => profile.add_at(key, start, &[time])?,
            }
        }
        match event.action {
            Action::Enter(method) => {
                let frame = self.key.methods.get(&method).copied().unwrap_or_else(|| {
                    let message = "the trace enters a method that it does not name";
                    profile.warn(Warning::repaired(message).at(at));
                    profile.frame(Symbol::native(UNKNOWN))
                });
                limits::STACK_DEPTH.check(thread.open.len())?;
                thread.open.push(method, profile.stack(running.unwrap_or(StackId::ROOT), frame));
            }
            Action::Exit(method) => thread.leave(method, at, profile),
        }
        limits::THREADS.check(self.threads.len())
    }

    pub(super) fn finish(self, end: Position, profile: &mut ProfileBuilder) {
        let open = self.threads.values().map(|thread| thread.open.len()).sum();
        profile.warn(still_open(open).at(end));
    }
}

impl ThreadState {
    /// An exit from an outer method ends those within it.
    fn leave(&mut self, method: Option<u64>, at: Position, profile: &mut ProfileBuilder) {
        let method = method.or(self.open.last().map(|&(innermost, _)| innermost));
        let Some(method) = method.filter(|&method| self.open.contains(method)) else {
            let message = "a call began before the trace, so its own time is not known";
            return profile.warn(Warning::repaired(message).at(at));
        };
        while self.open.pop().is_some_and(|(left, _)| left != method) {
            profile.warn(Warning::repaired("a call has no exit, and ends with its caller").at(at));
        }
    }
}

/// Sets a clock to a reading, and gives the time that has passed.
fn advance(clock: &mut i64, reading: i64, may_wrap: bool) -> i64 {
    let mut elapsed = reading - if may_wrap { clock.rem_euclid(WRAP) } else { *clock };
    if may_wrap && elapsed < -WRAP / 2 {
        elapsed += WRAP;
    }
    *clock = clock.saturating_add(elapsed);
    elapsed
}

/// Recent runtimes number the threads themselves, so only its name tells the main one.
fn describe_thread(id: u32, key: &Key) -> Thread {
    let name = key.threads.get(&id).cloned().unwrap_or_default();
    let role = if name == "main" { ThreadRole::Main } else { ThreadRole::Unstated };
    Thread { pid: key.pid, tid: Some(id.into()), name, role, ..Thread::default() }
}
