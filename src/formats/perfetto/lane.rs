//! Putting a lane's marks in time order, and giving each moment to the spans that are open then.
//!
//! The first reading notes the earliest time in each batch of marks. The second then knows how
//! early the marks still to come can be, and holds back only those that they might pass.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use crate::base::budget::Budget;
use crate::base::error::{Position, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::formats::shared::open_calls::OpenCalls;
use crate::model::{FrameId, ProfileBuilder};

const BATCH_MARKS: u64 = 64;

/// What the first reading learns of a lane.
#[derive(Clone, Default)]
pub(super) struct Batches {
    pub(super) has_beginnings: bool,
    marks: u64,
    earliest: Vec<i64>,
}

impl Batches {
    pub(super) fn note(&mut self, time: i64, budget: &Budget) -> Result<()> {
        match self.earliest.last_mut().filter(|_| !self.marks.is_multiple_of(BATCH_MARKS)) {
            Some(earliest) => *earliest = time.min(*earliest),
            None => budget.reserve(&mut self.earliest, 1).map(|()| self.earliest.push(time))?,
        }
        self.marks += 1;
        Ok(())
    }
}

/// A mark that waits its turn. The fields are in the order in which marks are sorted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Waiting {
    time: i64,
    /// Of two spans that begin together and state their ends, the longer is the parent.
    end: Option<Reverse<i64>>,
    number: u64,
    /// `None` for an end.
    frame: Option<FrameId>,
    at: Position,
}

pub(super) struct Lane {
    /// For each batch, the earliest time in it and in all after it.
    horizons: Vec<i64>,
    marks: u64,
    /// Marks that came in order, as nearly all do, and those that came late.
    punctual: VecDeque<Waiting>,
    late: BinaryHeap<Reverse<Waiting>>,
    /// The most that have waited at once, which is what the budget has been charged.
    most_waiting: usize,
    calls: OpenCalls,
    /// For each open span, outermost first, its end if that is known.
    ends: Vec<Option<i64>>,
    /// The depths of those whose end is not.
    endless: Vec<usize>,
}

impl Lane {
    pub(super) fn new(batches: Batches, calls: OpenCalls) -> Self {
        let mut horizons = batches.earliest;
        for later in (1..horizons.len()).rev() {
            horizons[later - 1] = horizons[later - 1].min(horizons[later]);
        }
        Self {
            horizons,
            marks: 0,
            punctual: VecDeque::new(),
            late: BinaryHeap::new(),
            most_waiting: 0,
            calls,
            ends: Vec::new(),
            endless: Vec::new(),
        }
    }

    /// Takes the beginning of a span, with its end if it states one, or with no frame an end.
    pub(super) fn add(
        &mut self,
        time: i64,
        frame: Option<FrameId>,
        end: Option<i64>,
        at: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let mark = Waiting { time, end: end.map(Reverse), number: self.marks, frame, at };
        match self.punctual.back() {
            Some(last) if mark < *last => self.late.push(Reverse(mark)),
            _ => self.punctual.push_back(mark),
        }
        if self.punctual.len() + self.late.len() > self.most_waiting {
            self.most_waiting += 1;
            profile.budget().hold(size_of::<Waiting>())?;
        }
        self.marks += 1;
        if !self.marks.is_multiple_of(BATCH_MARKS) {
            return Ok(());
        }
        self.release(self.horizons.get((self.marks / BATCH_MARKS) as usize).copied(), profile)
    }

    pub(super) fn finish(
        mut self,
        trace_end: i64,
        at: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        self.release(None, profile)?;
        self.pass_time(trace_end, at, profile)?;
        let message = "a span never ends, and lasts until the trace's last event";
        profile.warn(Warning::repaired(message).at(at).times(self.ends.len() as u64));
        Ok(())
    }

    /// Plays the marks that are earlier than the horizon, or all.
    fn release(&mut self, horizon: Option<i64>, profile: &mut ProfileBuilder) -> Result<()> {
        loop {
            let punctual = self.punctual.front().copied();
            let late = self.late.peek().map(|late| late.0);
            let next = punctual.into_iter().chain(late).min();
            let Some(mark) = next.filter(|mark| horizon.is_none_or(|time| mark.time < time)) else {
                return Ok(());
            };
            if next == late {
                self.late.pop();
            } else {
                self.punctual.pop_front();
            }
            self.play(mark, profile)?;
        }
    }

    fn play(&mut self, mark: Waiting, profile: &mut ProfileBuilder) -> Result<()> {
        self.pass_time(mark.time, mark.at, profile)?;
        if let Some(frame) = mark.frame {
            limits::STACK_DEPTH.check(self.ends.len())?;
            if mark.end.is_none() {
                self.endless.push(self.ends.len());
            }
            self.ends.push(mark.end.map(|end| end.0));
            return self.calls.enter(profile, frame);
        }
        match self.endless.pop() {
            Some(depth) => self.ends[depth] = Some(mark.time),
            None => {
                let message = "a span ends that never began within the trace, and is left out";
                profile.warn(Warning::repaired(message).at(mark.at));
            }
        }
        Ok(())
    }

    /// Lets time pass, and ends the spans whose ends it reaches.
    fn pass_time(&mut self, time: i64, at: Position, profile: &mut ProfileBuilder) -> Result<()> {
        while let Some(Some(end)) = self.ends.pop_if(|end| end.is_some_and(|end| end <= time)) {
            if !self.calls.advance_to(profile, end)? {
                let message = "a span outlasts the one that it starts in, which ends with it";
                profile.warn(Warning::repaired(message).at(at));
            }
            self.calls.leave(profile);
        }
        self.calls.advance_to(profile, time).map(drop)
    }
}
