//! Putting the stacks of a graph that was drawn with `--reverse` the right way round.

use std::cmp::Ordering;

use super::page::Drawing;
use crate::base::error::{Error, Result};
use crate::model::{FrameId, Id, ProfileBuilder, SampleKey, StackId};

/// The functions in which a thread starts, on Linux, on macOS and in Java.
const THREAD_ENTRIES: [&str; 10] = [
    "_start",
    "clone",
    "clone3",
    "__clone",
    "__clone3",
    "start_thread",
    "thread_start",
    "java.lang.Thread.run",
    "java.util.concurrent.ForkJoinWorkerThread.run",
    "jdk.internal.vm.Continuation.enterSpecial",
];

pub(super) fn set_upright(
    weights: &mut [(SampleKey, i64)],
    drawing: Drawing,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    if !is_reversed(weights, drawing, profile)? {
        return Ok(());
    }
    profile.so_far().stacks.check_frames_of(weights.iter().map(|(key, _)| key.stack))?;
    for (key, _) in weights {
        let frames: Vec<FrameId> = profile.so_far().stacks.frames_leaf_first(key.stack).collect();
        key.stack = profile.extend_stack(StackId::ROOT, frames);
        profile.check_limits()?;
    }
    Ok(())
}

/// Where the page does not say, the stacks show it by the end at which their threads start.
fn is_reversed(
    weights: &[(SampleKey, i64)],
    drawing: Drawing,
    profile: &ProfileBuilder,
) -> Result<bool> {
    if matches!(drawing, Drawing::Upright | Drawing::Reversed) {
        return Ok(drawing == Drawing::Reversed);
    }
    let profile = profile.so_far();
    let is_entry = |stack: StackId| {
        let name = profile.symbol(profile.leaf_function(stack)).name;
        THREAD_ENTRIES.contains(&name) || name.ends_with(".main")
    };
    let mut stands_on_entry = vec![false];
    for (stack, node) in profile.stacks.iter() {
        let is_base = node.parent == StackId::ROOT;
        let inherited = stands_on_entry[node.parent.index()];
        stands_on_entry.push(if is_base { is_entry(stack) } else { inherited });
    }
    let weight_where = |holds: &dyn Fn(StackId) -> bool| {
        let stacks =
            weights.iter().filter(|(key, _)| key.stack != StackId::ROOT && holds(key.stack));
        stacks.map(|&(_, weight)| i128::from(weight)).sum::<i128>()
    };
    let at_base = weight_where(&|stack| stands_on_entry[stack.index()]);
    let at_tip = weight_where(&is_entry);
    match (drawing, at_tip.cmp(&at_base)) {
        (Drawing::Icicle, Ordering::Equal) => Err(Error::unsupported(
            "the page was drawn with --reverse or with --inverted, and its stacks do not show \
             which; draw it with neither, or pass the recording",
        )),
        (Drawing::Icicle, order) => Ok(order.is_gt()),
        (_, order) => Ok(order.is_gt() && at_tip * 2 > weight_where(&|_| true)),
    }
}
