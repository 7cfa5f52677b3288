//! Holding each thread's activities until its samples are known, in about five bytes each.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use hashbrown::HashMap;

use super::activity::Activity;
use super::event::{Event, ThreadKey};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::formats::v8::sample_log::PackedTime;
use crate::model::{Id, Varints};

/// Events come in any order, so this many are sorted at a time, and the runs merged at the end.
const RUN_LENGTH: usize = 16 << 10;

/// One span of an activity, in nanoseconds. The order puts a span before those within it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Interval {
    pub(super) start: i64,
    pub(super) end: Reverse<i64>,
    pub(super) activity: Activity,
}

pub(super) struct ActivityLogs {
    threads: HashMap<ThreadKey, ActivityLog>,
    /// Events come in runs of one thread, so the log of the latest is kept out of the map.
    current: (ThreadKey, ActivityLog),
    budget: Budget,
}

/// The activities of one thread.
#[derive(Default)]
pub(super) struct ActivityLog {
    unsorted: Vec<Interval>,
    runs: Vec<Varints>,
    /// The `B` and `E` events of older versions of Chrome, with their times.
    marks: Vec<(i64, Mark)>,
    pub(super) has_fractions: bool,
}

#[derive(Clone, Copy)]
enum Mark {
    Begin(Option<Activity>),
    End,
}

impl ActivityLogs {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { threads: HashMap::new(), current: Default::default(), budget: budget.clone() }
    }

    /// Takes an `X`, `B` or `E` event, and keeps it if it may be an activity.
    #[inline(always)]
    pub(super) fn add(&mut self, event: &Event<'_>) -> Result<()> {
        let activity = Activity::named(event.raw_name());
        if activity.is_none() && event.phase() == b'X' {
            return Ok(());
        }
        let Some(time) = event.time() else { return Ok(()) };
        self.switch_to(event.thread());
        let log = &mut self.current.1;
        let mark = match (event.phase(), activity) {
            (b'X', Some(activity)) => {
                let end = time.saturating_add(event.duration().unwrap_or(0));
                return log
                    .push(Interval { start: time, end: Reverse(end), activity }, &self.budget);
            }
            (b'B', _) => Mark::Begin(activity),
            _ => Mark::End,
        };
        self.budget.reserve(&mut log.marks, 1)?;
        log.marks.push((time, mark));
        Ok(())
    }

    #[inline(always)]
    fn switch_to(&mut self, thread: ThreadKey) {
        if thread == self.current.0 {
            return;
        }
        let log = self.threads.remove(&thread).unwrap_or_default();
        let (earlier, its_log) = std::mem::replace(&mut self.current, (thread, log));
        self.threads.insert(earlier, its_log);
    }

    /// Takes out the whole log of a thread.
    pub(super) fn take(&mut self, thread: &ThreadKey) -> Result<ActivityLog> {
        self.switch_to(thread.clone());
        let mut log = std::mem::take(&mut self.current.1);
        log.pair_marks(&self.budget)?;
        log.pack_run(&self.budget)?;
        Ok(log)
    }
}

impl ActivityLog {
    #[inline]
    fn push(&mut self, interval: Interval, budget: &Budget) -> Result<()> {
        if interval.start < interval.end.0 {
            budget.reserve(&mut self.unsorted, 1)?;
            self.unsorted.push(interval);
        }
        if self.unsorted.len() == RUN_LENGTH { self.pack_run(budget) } else { Ok(()) }
    }

    fn pair_marks(&mut self, budget: &Budget) -> Result<()> {
        let mut marks = std::mem::take(&mut self.marks);
        marks.sort_by_key(|&(time, _)| time);
        let mut open = Vec::new();
        for (time, mark) in marks {
            if let Mark::Begin(activity) = mark {
                open.push((time, activity));
            } else if let Some((start, Some(activity))) = open.pop() {
                self.push(Interval { start, end: Reverse(time), activity }, budget)?;
            }
        }
        Ok(())
    }

    fn pack_run(&mut self, budget: &Budget) -> Result<()> {
        self.unsorted.sort_unstable();
        let mut run = Varints::default();
        let mut previous_start = 0;
        for Interval { start, end: Reverse(end), activity } in self.unsorted.drain(..) {
            self.has_fractions |= start % 1_000 != 0 || end % 1_000 != 0;
            PackedTime::push(start.wrapping_sub(previous_start), &mut run);
            PackedTime::push(end.wrapping_sub(start), &mut run);
            run.push(activity.index() as i64);
            previous_start = start;
        }
        run.shrink_to_fit();
        budget.hold(run.bytes())?;
        self.runs.push(run);
        Ok(())
    }

    /// All intervals in order.
    pub(super) fn intervals(&self) -> impl Iterator<Item = Interval> {
        let mut runs: Vec<_> = self.runs.iter().map(unpacked).collect();
        let heads = runs.iter_mut().enumerate();
        let mut heads: BinaryHeap<_> =
            heads.filter_map(|(run, rest)| Some(Reverse((rest.next()?, run)))).collect();
        std::iter::from_fn(move || {
            let mut earliest = heads.peek_mut()?;
            let Reverse((interval, run)) = *earliest;
            match runs[run].next() {
                Some(next) => *earliest = Reverse((next, run)),
                None => drop(PeekMut::pop(earliest)),
            }
            Some(interval)
        })
    }
}

fn unpacked(run: &Varints) -> impl Iterator<Item = Interval> {
    let mut numbers = run.iter();
    let mut start = 0_i64;
    std::iter::from_fn(move || {
        start = start.wrapping_add(PackedTime::next(&mut numbers)?);
        let end = Reverse(start.wrapping_add(PackedTime::next(&mut numbers)?));
        Some(Interval { start, end, activity: Activity::from_index(numbers.next()? as usize) })
    })
}
