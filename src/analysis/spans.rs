//! The default metric laid out in time, for viewers that draw each weight as a length.

use hashbrown::HashMap;

use super::sequence;
use crate::base::error::{Error, Result};
use crate::model::{Clock, FunctionId, Id, Profile, StackId, Table, ThreadId, Varints, id};

/// A count or a byte is drawn this many nanoseconds long.
const NANOSECONDS_PER_COUNT: i64 = 1_000;

/// What the places of a layout mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    /// Samples are where they were taken, counted from the first.
    RealTimes,
    /// Each thread's samples follow one another in the order in which they were taken.
    Sequence,
    /// The order is not known, so equal stacks are summed and laid out one after another.
    Meaningless,
}

/// A stack's weight, and the time in nanoseconds at which it was taken if the order has real times.
#[derive(Clone, Copy)]
pub(crate) struct TimedSample {
    pub(crate) stack: StackId,
    pub(crate) time: i64,
    pub(crate) weight: i64,
}

/// A stretch of time on one stack, in nanoseconds.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub(crate) stack: StackId,
    pub(crate) start: i64,
    pub(crate) end: i64,
}

/// The samples of each thread in order, at a few bytes each.
pub(crate) struct Layout {
    pub(crate) order: Order,
    threads: Table<ThreadId, Track>,
    /// The time of the first sample of all.
    origin: i64,
    clock: Clock,
    /// The length of one unit of weight, if that is a time.
    nanoseconds: Option<i64>,
}

#[derive(Clone, Default)]
struct Track {
    numbers: Varints,
    last_time: i64,
}

impl Layout {
    /// With `aggregate`, the order is left out even where the profile has it.
    pub(crate) fn of(profile: &Profile, aggregate: bool) -> Result<Self> {
        let metric = profile.default_metric();
        let nanoseconds = metric.unit.nanoseconds();
        let mut threads = Table::filled(Track::default(), profile.threads.len());
        let mut push = |thread: ThreadId, stack: StackId, time: i64, weight: i64| {
            let track: &mut Track = &mut threads[thread];
            track.numbers.push(stack.index() as i64);
            track.numbers.push(time.wrapping_sub(std::mem::replace(&mut track.last_time, time)));
            track.numbers.push(weight);
        };
        let mut origin = i64::MAX;
        let mut last = i64::MIN;
        let order = match profile.timeline.as_ref().filter(|_| !aggregate) {
            Some(timeline) => {
                timeline.for_each(|moment| {
                    origin = origin.min(moment.time);
                    last = last.max(moment.time);
                });
                sequence::visit_in_time_order(profile, timeline, |key, time, weight| {
                    push(key.thread, key.stack, time, weight);
                });
                if profile.about.clock == Clock::OrderOnly {
                    Order::Sequence
                } else {
                    Order::RealTimes
                }
            }
            None => {
                for (key, weight) in profile.samples.weights(profile.default_metric) {
                    push(key.thread, key.stack, 0, weight);
                }
                Order::Meaningless
            }
        };
        // No span can end later than this, so the sums below need no checks.
        let length = metric.total.checked_mul(nanoseconds.unwrap_or(NANOSECONDS_PER_COUNT));
        let stretch = if origin < last { last.checked_sub(origin) } else { Some(0) };
        length.zip(stretch).and_then(|(a, b)| a.checked_add(b)).ok_or_else(Error::overflow)?;
        Ok(Self { order, threads, origin, clock: profile.about.clock, nanoseconds })
    }

    /// The threads that have weight.
    pub(crate) fn threads(&self) -> impl Iterator<Item = ThreadId> {
        self.threads.ids().filter(|&thread| self.threads[thread].numbers.bytes() > 0)
    }

    pub(crate) fn samples(&self, thread: ThreadId) -> impl Iterator<Item = TimedSample> {
        let mut numbers = self.threads[thread].numbers.iter();
        let mut time = self.origin.wrapping_neg();
        std::iter::from_fn(move || {
            let stack = StackId::from_index(numbers.next()? as usize);
            time = time.wrapping_add(numbers.next()?);
            Some(TimedSample { stack, time, weight: numbers.next()? })
        })
    }

    /// Whether [`Self::spans`] are at real times. Counts are not, since their lengths are made up.
    pub(crate) fn has_real_spans(&self) -> bool {
        self.order == Order::RealTimes && self.nanoseconds.is_some()
    }

    /// Each sample as a span of exactly its weight. None overlaps another, so one that was taken
    /// before the previous ends is put after it.
    pub(crate) fn spans(&self, thread: ThreadId) -> impl Iterator<Item = Span> {
        let mut previous = Span { stack: StackId::ROOT, start: 0, end: 0 };
        self.samples(thread).map(move |TimedSample { stack, time, weight }| {
            // A timer's jitter is no gap, and would cut every call into slivers.
            let jitter =
                if self.clock == Clock::Instants { previous.end - previous.start } else { 0 };
            let is_after_gap = self.has_real_spans() && time - previous.end >= jitter.max(1);
            let start = if is_after_gap { time } else { previous.end };
            let end = start + weight * self.nanoseconds.unwrap_or(NANOSECONDS_PER_COUNT);
            previous = Span { stack, start, end };
            previous
        })
    }
}

id!(
    /// The default id is the root, which is no call.
    pub(crate) CallId
);

/// The tree of calls: stacks merged wherever they differ only in running lines or addresses.
pub(crate) struct CallPaths {
    /// Each call's caller, and a stack that ends in its function. Callers come first.
    pub(crate) calls: Table<CallId, (CallId, StackId)>,
    pub(crate) of_stacks: Table<StackId, CallId>,
}

impl CallPaths {
    pub(crate) fn of(profile: &Profile) -> Self {
        let mut calls = Table::filled(Default::default(), 1);
        let mut of_stacks = Table::filled(CallId::default(), profile.stacks.len());
        let mut known: HashMap<(CallId, FunctionId), CallId> = HashMap::new();
        // Where each function has one frame, stacks are calls already.
        let has_one_frame_each = profile.frames.len() == profile.function_count();
        for (stack, node) in profile.stacks.iter() {
            let caller = of_stacks[node.parent];
            of_stacks[stack] = if has_one_frame_each {
                calls.push((caller, stack))
            } else {
                let call = known.entry((caller, profile.leaf_function(stack)));
                *call.or_insert_with(|| calls.push((caller, stack)))
            };
        }
        Self { calls, of_stacks }
    }
}
