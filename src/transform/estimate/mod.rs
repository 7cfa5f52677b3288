//! Stacks for weight that came without them.
//!
//! For each metric, [`flows`] works out how much weight passes along each call, and [`spread`]
//! follows that weight down from the roots. Weight is only ever divided, in integers, so each
//! self cost arrives whole. [`counts`] then puts call counts on the same stacks.
//! `formats/callgrind.md` describes the result.

mod arrivals;
mod counts;
mod flows;
mod outlets;
mod re_entries;
mod spread;

use self::arrivals::Arrivals;
use self::counts::Counter;
use crate::base::error::Result;
use crate::base::warning::{Warning, Warnings};
use crate::model::{Id, NodeId, Profile, Restacking, Topology};

const FLAT_TABLE: &str = "the input is a flat table, so this shows self time only: each function \
                          stands alone, without what it calls";

/// The functions whose frames are fetched when a walk, callers first, comes to this one. Fetching
/// for many at a time takes hardly longer than for one.
fn lookahead(function: NodeId) -> impl Iterator<Item = NodeId> {
    const AT_ONCE: usize = 128;
    let at = function.index();
    let count = if at.is_multiple_of(AT_ONCE) { AT_ONCE.min(at) } else { 0 };
    (at - count..at).map(NodeId::from_index)
}

/// The same profile with its call graph turned into stacks.
pub(crate) fn estimate_stacks(source: &Profile, warnings: &mut Warnings) -> Result<Profile> {
    let mut builder = Restacking::over(source)?;
    let graph = Topology::of(source)?;
    let with_weight = source.metrics.ids().filter(|&metric| source.metrics[metric].magnitude > 0);
    let (counts, costs): (Vec<_>, Vec<_>) =
        with_weight.partition(|&metric| source.metrics[metric].counts_calls());
    let mut first_arrivals = None;
    for metric in costs {
        first_arrivals.get_or_insert(spread::spread(&graph, metric, &mut builder)?);
    }
    if !counts.is_empty() {
        let arrivals = first_arrivals.unwrap_or_else(|| Arrivals::none(graph.node_count()));
        let mut counter = Counter::new(&graph, arrivals, &mut builder)?;
        counts.into_iter().try_for_each(|metric| counter.add(metric, &mut builder))?;
    }
    if graph.edges.values().any(|edge| edge.caller != edge.callee) {
        warnings.push(Warning::estimated(
            "the input is a call graph, so its stacks are estimated, and so is any part that they select",
        ));
    } else if !source.default_metric().counts_calls() {
        let mut known = source.warnings().iter().chain(warnings.as_slice());
        if known.all(|warning| warning.message != FLAT_TABLE) {
            warnings.push(Warning::note(FLAT_TABLE));
        }
    }
    drop(graph);
    builder.finish()
}
