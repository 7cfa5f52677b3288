//! The samples of a recording one by one, in about four bytes each.

use super::location::Location;
use crate::model::{FrameKind, Id, Profile, StackId, Table, Varints};

/// A length of time as it is stored. Nearly all are whole microseconds, which take fewer bytes.
pub(in crate::formats) enum PackedTime {
    Microseconds(i64),
    Nanoseconds(i64),
}

impl PackedTime {
    /// Comes before a number of nanoseconds. A number of microseconds is stored alone.
    const NANOSECONDS_FOLLOW: i64 = -1;

    #[inline]
    fn of(nanoseconds: i64) -> Self {
        if nanoseconds >= 0 && nanoseconds % 1_000 == 0 {
            Self::Microseconds(nanoseconds / 1_000)
        } else {
            Self::Nanoseconds(nanoseconds)
        }
    }

    #[inline(always)]
    pub(in crate::formats) fn push(nanoseconds: i64, numbers: &mut Varints) {
        match Self::of(nanoseconds) {
            Self::Microseconds(count) => numbers.push(count),
            Self::Nanoseconds(count) => {
                numbers.push(Self::NANOSECONDS_FOLLOW);
                numbers.push(count);
            }
        }
    }

    /// Reads back what [`Self::push`] stored, in nanoseconds.
    #[inline(always)]
    pub(in crate::formats) fn next(numbers: &mut impl Iterator<Item = i64>) -> Option<i64> {
        match numbers.next()? {
            Self::NANOSECONDS_FOLLOW => numbers.next(),
            microseconds => Some(microseconds * 1_000),
        }
    }
}

/// What V8 was doing when it took a sample.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::formats) enum VmState {
    #[default]
    Script,
    /// Running no script, but not idle.
    Program,
    Idle,
    GarbageCollection,
}

impl VmState {
    pub(super) fn of(stack: StackId, profile: &Profile) -> Self {
        if stack == StackId::ROOT {
            return Self::Program;
        }
        let frame = profile.frames[profile.stacks.node(stack).frame];
        match frame.kind {
            FrameKind::Gc => Self::GarbageCollection,
            FrameKind::Idle => Self::Idle,
            _ if profile.symbol(frame.function).name == "(program)" => Self::Program,
            _ => Self::Script,
        }
    }
}

/// Times are in nanoseconds.
#[derive(Clone, Copy)]
pub(in crate::formats) struct Sample {
    pub(in crate::formats) stack: StackId,
    pub(in crate::formats) stack_without_line: StackId,
    pub(in crate::formats) state: VmState,
    pub(in crate::formats) time: i64,
    pub(in crate::formats) length: i64,
    /// One, or zero for what is left of a sample that has been counted elsewhere.
    pub(in crate::formats) count: i64,
}

impl Sample {
    #[inline]
    pub(in crate::formats) fn end(&self) -> i64 {
        self.time.saturating_add(self.length)
    }
}

/// The location and the length of each sample. Each starts where the one before it ends.
#[derive(Default)]
pub(super) struct SampleLog(Varints);

impl SampleLog {
    #[inline]
    pub(super) fn push(&mut self, location: Location, length: i64) {
        self.0.push(location.index() as i64);
        PackedTime::push(length, &mut self.0);
    }
}

/// What all the samples at one location have in common. It is small, to stay in the cache.
#[derive(Clone, Copy, Default)]
pub(super) struct Template {
    pub(super) stack: StackId,
    pub(super) stack_without_line: StackId,
    pub(super) state: VmState,
}

/// A log whose locations have their stacks in a profile.
pub(in crate::formats) struct PlacedLog {
    pub(super) log: SampleLog,
    pub(super) templates: Table<Location, Template>,
    pub(super) start: i64,
}

impl PlacedLog {
    pub(in crate::formats) fn samples(&self) -> impl Iterator<Item = Sample> {
        let mut numbers = self.log.0.iter();
        let mut time = self.start;
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let Template { stack, stack_without_line, state } =
                    self.templates[Location::from_index(numbers.next()? as usize)];
                let length = PackedTime::next(&mut numbers)?;
                let sample = Sample { stack, stack_without_line, state, time, length, count: 1 };
                time = sample.end();
                Some(sample)
            },
        )
    }
}
