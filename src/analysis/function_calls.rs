//! The calls between each two functions, from whichever lines they are made.

use std::collections::{BTreeMap, BTreeSet};

use super::{CallEdges, CallId, EdgeCosts};
use crate::model::{Entry, FunctionId, MetricId, Profile};

/// What the calls from one function to another amount to in one metric.
#[derive(Clone, Copy, Default)]
pub(crate) struct CallCost {
    /// The weight of their first entries, or for the metric `calls` their number. It is `None` if
    /// the input does not say.
    pub(crate) cost: Option<i64>,
    /// Some of them enter a function that is running already.
    pub(crate) is_recursive: bool,
}

/// Sums the `costs` of a metric by caller and callee.
pub(crate) fn by_caller_and_callee(
    profile: &Profile,
    edges: &CallEdges<'_>,
    metric: MetricId,
    costs: &EdgeCosts,
) -> BTreeMap<(FunctionId, FunctionId), CallCost> {
    let counts_calls = profile.metrics[metric].counts_calls();
    let estimated: BTreeSet<CallId> = costs.estimated.iter().copied().collect();
    let mut sums: BTreeMap<_, CallCost> = BTreeMap::new();
    for (id, call) in edges.calls.iter() {
        let sum = sums.entry((profile.frames[call.site].function, call.callee)).or_default();
        let cost = costs.calls[id];
        let is_re_entry = call.entry == Entry::Again;
        sum.is_recursive |= is_re_entry && cost != 0;
        let is_known = if counts_calls { cost > 0 } else { !estimated.contains(&id) };
        if is_known {
            let more = if is_re_entry && !counts_calls { 0 } else { cost };
            sum.cost = Some(sum.cost.unwrap_or(0).saturating_add(more));
        }
    }
    sums
}
