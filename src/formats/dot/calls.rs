//! The direct calls between each two functions, from whichever lines they are made.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::{CallEdges, CallId};
use crate::base::error::Result;
use crate::model::{Entry, FunctionId, MetricId, Profile, saturating_sum};

/// What is known of one function's calls of another.
#[derive(Clone, Copy, Default)]
pub(super) struct FunctionCall {
    /// The weight with which they entered the callee while it was not running yet.
    pub(super) weight: Option<i64>,
    pub(super) calls: Option<i64>,
    /// The callee was, at least at times, running already.
    pub(super) is_recursive: bool,
}

/// By caller and callee.
pub(super) fn function_calls(
    profile: &Profile,
    metric: MetricId,
) -> Result<BTreeMap<(FunctionId, FunctionId), FunctionCall>> {
    let mut edges = CallEdges::of(profile)?;
    let costs = edges.costs(metric);
    let counts = profile.calls_metric().map(|calls| edges.costs(calls).calls);
    let estimated: BTreeSet<CallId> = costs.estimated.iter().copied().collect();
    let has_weights = !profile.metrics[metric].counts_calls();
    let plus = |sum: Option<i64>, more| Some(saturating_sum([sum.unwrap_or(0), more]));
    let mut pairs: BTreeMap<_, FunctionCall> = BTreeMap::new();
    for (id, call) in edges.calls.iter() {
        let pair = pairs.entry((profile.frames[call.site].function, call.callee)).or_default();
        let count = counts.as_ref().map_or(0, |counts| counts[id]);
        let is_re_entry = call.entry == Entry::Again;
        pair.is_recursive |= is_re_entry && (count > 0 || costs.calls[id] != 0);
        if count > 0 {
            pair.calls = plus(pair.calls, count);
        }
        if has_weights && !estimated.contains(&id) {
            pair.weight = plus(pair.weight, if is_re_entry { 0 } else { costs.calls[id] });
        }
    }
    Ok(pairs)
}
