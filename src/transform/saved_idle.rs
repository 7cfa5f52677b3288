//! Idle time for saved folded stacks, where the other side of a comparison has functions that are
//! idle only at times, as one that blocks is.
//!
//! Folded text cannot say which of such a function's samples were idle. Each saved stack is given
//! the share of idle weight that the same stack has on the other side.

use hashbrown::HashMap;

use crate::model::{FrameId, FrameKind, FunctionId, Profile, ProfileBuilder, Site, StackId, Table};

pub(super) struct SavedIdle {
    /// Whether each function of the other side has both idle frames and others.
    is_idle_at_times: Table<FunctionId, bool>,
}

/// The weight of one stack on the other side, and how much of the saved stack's has been split.
#[derive(Default)]
struct Share {
    idle: i128,
    total: i128,
    split: i128,
}

/// The share of each saved stack that ends in a function which is idle at times.
pub(super) struct IdleShares {
    /// Each saved stack with its functions alone, by which the two sides meet.
    outlines: Table<StackId, StackId>,
    shares: HashMap<StackId, Share>,
}

impl SavedIdle {
    pub(super) fn of(other: &Profile) -> Self {
        let mut is_ever_busy = Table::filled(false, other.function_count());
        for frame in other.frames.values() {
            is_ever_busy[frame.function] |= frame.kind != FrameKind::Idle;
        }
        let mut is_idle_at_times = Table::filled(false, other.function_count());
        for frame in other.frames.values().filter(|frame| frame.kind == FrameKind::Idle) {
            is_idle_at_times[frame.function] = is_ever_busy[frame.function];
        }
        Self { is_idle_at_times }
    }

    /// The kind for a saved frame that has the label of this frame of the other side.
    pub(super) fn kind_of(&self, frame: FrameId, other: &Profile) -> FrameKind {
        let frame = other.frames[frame];
        if self.is_idle_at_times[frame.function] { FrameKind::Ordinary } else { frame.kind }
    }

    /// `saved` holds the restored stacks, whose functions are those of `other`.
    pub(super) fn shares(&self, saved: &Profile, other: &Profile) -> Option<IdleShares> {
        if !self.is_idle_at_times.values().any(|&at_times| at_times) {
            return None;
        }
        let mut builder = ProfileBuilder::new();
        let others_outlines = outlines(other, &mut builder);
        let mut shares: HashMap<StackId, Share> = HashMap::new();
        for (key, weight) in other.samples.weights(other.default_metric) {
            let leaf = other.frames[other.stacks.node(key.stack).frame];
            if self.is_idle_at_times[leaf.function] && weight > 0 {
                let share = shares.entry(others_outlines[key.stack]).or_default();
                share.total += i128::from(weight);
                share.idle += if leaf.kind == FrameKind::Idle { weight.into() } else { 0 };
            }
        }
        Some(IdleShares { outlines: outlines(saved, &mut builder), shares })
    }
}

impl IdleShares {
    /// The idle part of a saved stack's weight, and the stack that takes it.
    pub(super) fn split(
        &mut self,
        stack: StackId,
        weight: i64,
        saved: &mut ProfileBuilder,
    ) -> Option<(StackId, i64)> {
        let share = self.shares.get_mut(&self.outlines[stack])?;
        // Rounding the running sum keeps the total exact when several threads have the stack.
        let before = share.split * share.idle / share.total;
        share.split += i128::from(weight);
        let idle_weight = (share.split * share.idle / share.total - before) as i64;
        let caller = saved.so_far().stacks.node(stack).parent;
        let function = saved.so_far().leaf_function(stack);
        let frame = saved.frame_at(function, Site::of_kind(FrameKind::Idle));
        Some((saved.stack(caller, frame), idle_weight))
    }
}

fn outlines(profile: &Profile, builder: &mut ProfileBuilder) -> Table<StackId, StackId> {
    let frames: Table<FunctionId, FrameId> =
        profile.symbols().map(|(_, symbol)| builder.frame(symbol)).collect();
    let call =
        |caller, frame: FrameId| builder.stack(caller, frames[profile.frames[frame].function]);
    profile.stacks.derive(StackId::ROOT, call)
}
