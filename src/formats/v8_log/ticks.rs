//! Making a sample of a tick, whose addresses have been looked up.

use crate::base::error::Result;
use crate::model::{FrameId, Metric, MetricId, ProfileBuilder, StackId, Symbol, UNKNOWN};

/// The states of the virtual machine that say more than an address in its binary does.
const COLLECTING_GARBAGE: i64 = 1;
/// In `Atomics.wait`. Before V8 had that state, this was the number of the next.
const WAITING: i64 = 7;
const IDLE: i64 = 8;
const IDLE_IN_EMBEDDER: i64 = 10;

/// A tick is stamped when another thread logs it, and the timer runs slower than it is asked to.
/// Neither gives a sample's length, so samples are only counted.
pub(super) struct Ticks {
    samples: MetricId,
    unknown: FrameId,
    collector: FrameId,
    idle: FrameId,
    /// The frames of the tick being read, innermost first. `None` is an address in no known code.
    pub(super) frames: Vec<Option<FrameId>>,
}

impl Ticks {
    pub(super) fn new(profile: &mut ProfileBuilder) -> Self {
        let [unknown, collector, idle] = [UNKNOWN, "(garbage collector)", "(idle)"]
            .map(|name| profile.frame(Symbol::native(name)));
        let samples = profile.declare(Metric::samples());
        Self { samples, unknown, collector, idle, frames: Vec::new() }
    }

    /// Adds the tick whose frames are in [`Self::frames`].
    #[inline]
    pub(super) fn add(
        &self,
        microseconds: i64,
        state: i64,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let (running, callers) = self.frames.split_first().unwrap_or((&None, &[]));
        let leaf = match state {
            COLLECTING_GARBAGE => self.collector,
            WAITING | IDLE | IDLE_IN_EMBEDDER => self.idle,
            _ => running.unwrap_or(self.unknown),
        };
        // V8 walks the stack without stopping the program, so an unknown caller is often no frame.
        let frames = callers.iter().rev().flatten().copied().chain([leaf]);
        let stack = profile.extend_stack(StackId::ROOT, frames);
        profile.add_at(stack, microseconds.saturating_mul(1_000), &[(self.samples, 1)])
    }
}
