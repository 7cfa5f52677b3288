//! The calls between the functions that have a box, direct or through others that have none.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};

use super::boxes::Side;
use crate::analysis::recursion_depths;
use crate::base::error::Result;
use crate::base::warning::Warnings;
use crate::model::{FunctionId, MetricId, Profile, StackId, Symbol, Table};
use crate::transform::estimate_stacks;

/// A call with less than this share of the total is minor.
const LEAST_SHARE: f64 = 0.002;
/// So few arrows make no tangle.
const FEW_ARROWS: usize = 30;

/// How a caller reaches a callee.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Route {
    Direct,
    /// Through functions that have no box.
    Indirect,
    /// Through such functions, in an input whose stacks had to be estimated.
    Estimated,
}

pub(super) struct Arrow {
    /// The places of the caller and the callee in the list of boxes.
    pub(super) ends: [usize; 2],
    pub(super) route: Route,
    /// The weight with which the call enters a function that is not running yet.
    pub(super) weight: Option<i64>,
    pub(super) old_weight: Option<i64>,
    pub(super) calls: Option<i64>,
    /// The callee is, at least at times, running already.
    pub(super) is_recursive: bool,
}

impl Arrow {
    pub(super) fn size(&self) -> u64 {
        let sizes = [self.weight, self.old_weight].map(|it| it.unwrap_or(0).unsigned_abs());
        sizes[0].max(sizes[1])
    }
}

/// Every arrow among these functions, the heaviest first.
pub(super) fn between(
    profile: &Profile,
    functions: &[FunctionId],
    new: &Side,
    old: Option<&Side>,
) -> Result<Vec<Arrow>> {
    let mut places = Table::filled(None, profile.function_count());
    functions.iter().enumerate().for_each(|(place, &function)| places[function] = Some(place));
    let mut arrows = direct(&places, new, old);
    let has_detours = |side: &Side| side.edges.keys().any(|&(caller, _)| places[caller].is_none());
    if has_detours(new) || old.is_some_and(has_detours) {
        arrows.extend(indirect(profile, functions, new, old)?);
    }
    arrows.sort_by_key(|arrow| (Reverse(arrow.size()), arrow.ends, arrow.route));
    Ok(arrows)
}

/// Keeps the heaviest arrow into each box, so that none floats free, and the heavy ones of the
/// rest. A function's calls of itself cross nothing, and stay too. The heaviest must come first.
pub(super) fn drop_minor(arrows: &mut Vec<Arrow>, boxes: usize, total: i64) {
    if arrows.len() <= FEW_ARROWS {
        return;
    }
    let mut is_reached = HashSet::new();
    let mut room = boxes.max(FEW_ARROWS);
    arrows.retain(|arrow| {
        let [caller, callee] = arrow.ends;
        if caller == callee || is_reached.insert(callee) {
            return true;
        }
        // A recursive call has no weight of its own to be judged by.
        let is_light = arrow.weight.is_some() && (arrow.size() as f64) < LEAST_SHARE * total as f64;
        let is_kept = room > 0 && (!is_light || arrow.is_recursive && arrow.route == Route::Direct);
        room -= usize::from(is_kept);
        is_kept
    });
}

fn direct(places: &Table<FunctionId, Option<usize>>, new: &Side, old: Option<&Side>) -> Vec<Arrow> {
    let pairs = new.edges.keys().chain(old.iter().flat_map(|old| old.edges.keys()));
    let mut arrows = BTreeMap::new();
    for pair @ &(caller, callee) in pairs {
        let Some((from, to)) = places[caller].zip(places[callee]) else { continue };
        let edge = new.edges.get(pair);
        let old_edge = old.and_then(|old| old.edges.get(pair));
        let arrow = Arrow {
            ends: [from, to],
            route: Route::Direct,
            weight: edge.and_then(|edge| edge.weight),
            old_weight: old_edge.and_then(|edge| edge.weight),
            calls: edge.and_then(|edge| edge.calls),
            is_recursive: edge.into_iter().chain(old_edge).any(|edge| edge.is_recursive),
        };
        // Such a call was made only in the samples of another metric.
        if arrow.weight != Some(0)
            || arrow.size() > 0
            || arrow.calls.is_some()
            || arrow.is_recursive
        {
            arrows.insert(arrow.ends, arrow);
        }
    }
    arrows.into_values().collect()
}

fn indirect(
    profile: &Profile,
    functions: &[FunctionId],
    new: &Side,
    old: Option<&Side>,
) -> Result<Vec<Arrow>> {
    let (with_stacks, route) = if profile.graph.is_empty() {
        (Cow::Borrowed(profile), Route::Indirect)
    } else {
        // Only these arrows are estimated, and the picture marks them, so nothing warns.
        (Cow::Owned(estimate_stacks(profile, &mut Warnings::default())?), Route::Estimated)
    };
    // An estimated profile numbers its functions anew.
    let by_symbol: HashMap<Symbol<'_>, usize> =
        functions.iter().enumerate().map(|(place, &id)| (profile.symbol(id), place)).collect();
    let places = with_stacks.symbols().map(|(_, symbol)| by_symbol.get(&symbol).copied()).collect();
    let new_detours = detours(&with_stacks, &places, new.metric);
    let old_detours = old.map(|old| detours(&with_stacks, &places, old.metric));
    let mut all_ends: BTreeSet<[usize; 2]> = new_detours.keys().copied().collect();
    all_ends.extend(old_detours.iter().flat_map(|old| old.keys()));
    // Call counts stay with their function, so they give a detour no weight.
    let has_weights = !profile.metrics[new.metric].counts_calls();
    let arrow = |ends| {
        let new = new_detours.get(&ends).copied().unwrap_or_default();
        let old = old_detours.as_ref().map(|old| old.get(&ends).copied().unwrap_or_default());
        Arrow {
            ends,
            route,
            weight: has_weights.then_some(new.weight),
            old_weight: old.map(|old| old.weight),
            calls: None,
            is_recursive: new.is_recursive || old.is_some_and(|old| old.is_recursive),
        }
    };
    Ok(all_ends.into_iter().map(arrow).collect())
}

/// The calls from one box to another that pass through functions without a box.
#[derive(Clone, Copy, Default)]
struct Detour {
    weight: i64,
    is_recursive: bool,
}

fn detours(
    profile: &Profile,
    places: &Table<FunctionId, Option<usize>>,
    metric: MetricId,
) -> BTreeMap<[usize; 2], Detour> {
    let weights = profile.stacks.roll_up(profile.stack_weights(metric));
    let depths = recursion_depths(profile);
    let place_of = |stack| places[profile.leaf_function(stack)];
    let mut nearest_box: Table<StackId, Option<usize>> = Table::filled(None, profile.stacks.len());
    let mut detours: BTreeMap<_, Detour> = BTreeMap::new();
    for (stack, node) in profile.stacks.iter() {
        nearest_box[stack] = place_of(stack).or(nearest_box[node.parent]);
        if let Some((caller, callee)) = nearest_box[node.parent].zip(place_of(stack))
            && place_of(node.parent).is_none()
            && weights[stack] != 0
        {
            let detour = detours.entry([caller, callee]).or_default();
            if depths[stack] == 1 {
                detour.weight += weights[stack];
            } else {
                detour.is_recursive = true;
            }
        }
    }
    detours
}
