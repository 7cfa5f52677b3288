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
mod spread;

use self::arrivals::Arrivals;
use self::counts::Counter;
use crate::base::error::Result;
use crate::base::warning::{Warning, Warnings};
use crate::model::{Profile, ProfileBuilder, SampleKey, Topology};

const FLAT_TABLE: &str = "the input is a flat table, so this shows self time only: each function \
                          stands alone, without what it calls";

/// The same profile with its call graph turned into stacks.
pub(crate) fn estimate_stacks(source: &Profile, warnings: &mut Warnings) -> Result<Profile> {
    let mut builder = ProfileBuilder::like(source);
    let translation = builder.translate(source);
    let stacks = builder.copy_stacks(source, &translation);
    for (row, metric, value) in source.samples.values() {
        let key = source.samples.key(row);
        let key = SampleKey { stack: stacks[key.stack], ..translation.key(key) };
        builder.add(key, &[(metric, value)])?;
    }

    let graph = Topology::of(source)?;
    let with_weight = source.metrics.ids().filter(|&metric| source.metrics[metric].magnitude > 0);
    let (counts, costs): (Vec<_>, Vec<_>) =
        with_weight.partition(|&metric| source.metrics[metric].counts_calls());
    let mut first_arrivals = None;
    for metric in costs {
        let arrivals = spread::spread(&graph, metric, &translation.frames, &mut builder)?;
        first_arrivals.get_or_insert(arrivals);
    }
    if !counts.is_empty() {
        let arrivals = first_arrivals.map(Arrivals::into_vec).unwrap_or_default();
        let counter = Counter::new(&graph, &translation.frames, arrivals, &mut builder);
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
    builder.finish()
}
