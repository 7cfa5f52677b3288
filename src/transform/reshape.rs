//! Moving weight to other stacks. Every total stays as it was, except that the call counts of a
//! function go with it when it is taken out.

use super::{Pattern, app_code};
use crate::base::advice::Advice;
use crate::base::error::{Error, Result};
use crate::model::{
    Destination, FrameId, FunctionId, MetricId, Profile, ProfileBuilder, StackId, Symbol, Table,
    Thread, ThreadRoots, UNKNOWN,
};

const NO_APP_FRAME: &str = "[no app frame]";
/// Takes the roots that are too small to keep, which have no parent to go to.
const OTHER: &str = "[other]";

/// Moves each stack's samples to the stack that `plan` makes for it, given the new frame ids.
pub(super) fn restack(
    mut profile: Profile,
    plan: impl FnOnce(
        &Profile,
        &mut ProfileBuilder,
        &Table<FrameId, FrameId>,
    ) -> Result<Table<StackId, Destination>>,
) -> Result<Profile> {
    let mut builder = ProfileBuilder::like(&profile);
    let translation = builder.translate(&profile);
    let destinations = plan(&profile, &mut builder, &translation.frames)?;
    builder.move_samples(&mut profile, &translation, |key| Some(destinations[key.stack]))?;
    builder.finish()
}

/// Leaves only the nodes that `keeps` allows. Weight with no frame left goes to `orphanage`.
fn keep_nodes(
    profile: Profile,
    orphanage: &str,
    keeps: impl Fn(StackId, FrameId) -> bool,
) -> Result<Profile> {
    restack(profile, |profile, builder, frames| {
        let mut destinations =
            Table::filled(Destination::from(StackId::ROOT), profile.stacks.len());
        for (stack, node) in profile.stacks.iter() {
            let parent = destinations[node.parent].stack;
            destinations[stack] = if keeps(stack, node.frame) {
                builder.stack(parent, frames[node.frame]).into()
            } else {
                Destination { stack: parent, calls: None }
            };
        }
        let orphanage = builder.frame(Symbol::native(orphanage));
        let orphanage = builder.stack(StackId::ROOT, orphanage);
        destinations
            .values_mut()
            .filter(|to| to.stack == StackId::ROOT)
            .for_each(|to| to.stack = orphanage);
        // Where call counts are the weight, they too have to stay in the total.
        if profile.default_metric().counts_calls() {
            destinations.values_mut().for_each(|to| to.calls = to.calls.or(Some(orphanage)));
        }
        Ok(destinations)
    })
}

pub(super) fn hide(mut profile: Profile, pattern: &Pattern) -> Result<Profile> {
    let hidden = pattern.frames(&mut profile, "hide");
    keep_nodes(profile, UNKNOWN, |_, frame| !hidden[frame])
}

/// Charges inlined code to the function that holds it, at the line of the call.
pub(crate) fn no_inline(profile: Profile) -> Result<Profile> {
    let is_inlined: Table<FrameId, bool> =
        profile.frames.values().map(|frame| frame.inlined).collect();
    if !is_inlined.values().any(|&is_inlined| is_inlined) {
        return Ok(profile);
    }
    keep_nodes(profile, UNKNOWN, |_, frame| !is_inlined[frame])
}

pub(super) fn app_only(mut profile: Profile, pattern: Option<&Pattern>) -> Result<Profile> {
    let is_app = match pattern {
        Some(pattern) => pattern.frames(&mut profile, "app"),
        None => app_code::frames(&profile),
    };
    let refusal = |cause: &str| Err(Error::unsupported(cause).advise(Advice::NameOwnCode));
    let is_placed =
        |(_, symbol): (_, Symbol<'_>)| !symbol.file.is_empty() || !symbol.module.is_empty();
    if pattern.is_none() && is_app.len() > 0 {
        if !is_app.values().any(|&is_app| is_app) {
            return refusal("every frame is of a library, a runtime or the system");
        }
        if is_app.values().all(|&is_app| is_app) && !profile.symbols().any(is_placed) {
            return refusal("the input names no file or module, so libraries cannot be told apart");
        }
    }
    keep_nodes(profile, NO_APP_FRAME, |_, frame| is_app[frame])
}

/// Keeps the subtrees that are large enough in any of these metrics.
pub(super) fn min_percent(profile: Profile, percent: f64, metrics: &[MetricId]) -> Result<Profile> {
    // One function at several lines is one box in a viewer, so it is those boxes that are sized.
    let mut outline = ProfileBuilder::new();
    let box_frames: Table<FunctionId, FrameId> =
        profile.symbols().map(|(_, symbol)| outline.frame(symbol)).collect();
    let boxes = profile.stacks.derive(StackId::ROOT, |parent, frame| {
        outline.stack(parent, box_frames[profile.frames[frame].function])
    });
    let weighty = metrics.iter().filter(|&&metric| profile.metrics[metric].magnitude > 0);
    // Without any weight, nothing is small beside the total.
    let mut is_large = Table::filled(weighty.clone().count() == 0, outline.so_far().stacks.len());
    for &metric in weighty {
        let mut sizes = Table::filled(0_i64, is_large.len());
        for (stack, weight) in profile.stack_weights(metric).iter() {
            sizes[boxes[stack]] += weight.abs();
        }
        let sizes = outline.so_far().stacks.roll_up(sizes);
        // In billionths of a percent, so that a subtree of exactly 0.7% is not lost to a float.
        let least =
            ((percent.clamp(0.0, 101.0) * 1e9).round() as i128) * i128::from(sizes[StackId::ROOT]);
        for (stack, &size) in sizes.iter() {
            is_large[stack] |= i128::from(size) * 100_000_000_000 >= least;
        }
    }
    keep_nodes(profile, OTHER, |stack, _| is_large[boxes[stack]])
}

pub(super) fn collapse_recursion(profile: Profile) -> Result<Profile> {
    restack(profile, |profile, builder, frames| {
        let mut destinations =
            Table::filled(Destination::from(StackId::ROOT), profile.stacks.len());
        // The collapsed stack is `path[..length]`. Each visit overwrites one entry, and leaving
        // its subtree puts that back, so the whole pass is linear.
        let mut path: Vec<(FunctionId, StackId)> = Vec::new();
        let mut place: Table<FunctionId, usize> =
            Table::filled(usize::MAX, profile.function_count());
        let mut visits: Vec<Visit> = Vec::new();
        for (stack, node) in profile.stacks.iter() {
            while let Some(left) = visits.pop_if(|visit| visit.stack != node.parent) {
                place[path[left.at].0] = left.old_place;
                path[left.at] = left.overwritten;
            }
            let (function, length) = (
                profile.frames[node.frame].function,
                visits.last().map_or(0, |visit| visit.at + 1),
            );
            let is_open = place[function] < length && path[place[function]].0 == function;
            let at = if is_open { place[function] } else { length };
            let caller = at.checked_sub(1).map_or(StackId::ROOT, |above| path[above].1);
            let entry = (function, builder.stack(caller, frames[node.frame]));
            if at == path.len() {
                path.push(entry);
            }
            let (overwritten, old_place) = (
                std::mem::replace(&mut path[at], entry),
                std::mem::replace(&mut place[function], at),
            );
            visits.push(Visit { stack, at, overwritten, old_place });
            destinations[stack] = entry.1.into();
        }
        Ok(destinations)
    })
}

/// What it takes to undo one step down the tree in [`collapse_recursion`].
struct Visit {
    stack: StackId,
    at: usize,
    overwritten: (FunctionId, StackId),
    old_place: usize,
}

pub(super) fn invert(mut profile: Profile) -> Result<Profile> {
    profile.about.history.is_inverted ^= true;
    restack(profile, |profile, builder, frames| {
        let mut destinations =
            Table::filled(Destination::from(StackId::ROOT), profile.stacks.len());
        let mut stacks: Vec<StackId> = profile.samples.rows().map(|(_, key)| key.stack).collect();
        stacks.dedup();
        profile.stacks.check_frames_of(stacks.iter().copied())?;
        for stack in stacks {
            let inverted = builder.extend_stack(
                StackId::ROOT,
                profile.stacks.frames_leaf_first(stack).map(|frame| frames[frame]),
            );
            let called = builder.stack(StackId::ROOT, frames[profile.stacks.node(stack).frame]);
            destinations[stack] = Destination { stack: inverted, calls: Some(called) };
            builder.check_limits()?;
        }
        Ok(destinations)
    })
}

/// Moves each call count to a stack of its function alone.
pub(crate) fn calls_without_callers(profile: Profile) -> Result<Profile> {
    restack(profile, |profile, builder, frames| {
        Ok(profile.stacks.derive(Destination::from(StackId::ROOT), |parent, frame| Destination {
            stack: builder.stack(parent.stack, frames[frame]),
            calls: Some(builder.stack(StackId::ROOT, frames[frame])),
        }))
    })
}

pub(super) fn merge_threads(mut profile: Profile) -> Result<Profile> {
    profile.threads.values_mut().for_each(|thread| *thread = Thread::default());
    profile.about.thread_roots = ThreadRoots::IfSeveral;
    let mut builder = ProfileBuilder::like(&profile);
    builder.absorb(profile)?;
    builder.finish()
}
