//! The call graph, which is all that a profile has without `raw: true`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Functions, Metrics, Report, line};
use crate::base::error::Result;
use crate::model::{Call, FunctionId, ProfileBuilder, Site, Symbol, UNKNOWN};

/// The samples of one line of a method.
#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
pub(super) enum LineSamples {
    InclusiveAndOwn([u64; 2]),
    /// From version 1.0 of the format.
    Own(u64),
}

pub(super) fn read(
    report: &Report,
    functions: &Functions,
    metrics: &Metrics,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    let add_own = |function, line, samples, profile: &mut ProfileBuilder| -> Result<()> {
        let frame = profile.frame_at(function, Site::at_line(line));
        let mut costs = metrics.of(samples)?.into_iter();
        costs.try_for_each(|(metric, cost)| profile.add_own_cost(frame, metric, cost))
    };
    let mut listed = 0_u64;
    let mut inclusive: BTreeMap<FunctionId, u64> = BTreeMap::new();
    for (&id, method) in &report.frames {
        let function = functions.get(id, profile);
        let mut without_line = method.samples;
        for (&number, &samples) in &method.lines {
            let (LineSamples::InclusiveAndOwn([_, own]) | LineSamples::Own(own)) = samples;
            if let own @ 1.. = own.min(without_line) {
                add_own(function, line(number), own, profile)?;
                without_line -= own;
            }
        }
        add_own(function, 0, without_line, profile)?;
        listed = listed.saturating_add(method.samples);
        let sum = inclusive.entry(function).or_default();
        *sum = sum.saturating_add(method.total_samples.max(method.samples));

        let site = profile.frame_at(function, Site::default());
        for (&callee, &samples) in &method.edges {
            let call = Call::new(site, functions.get(callee, profile));
            for (metric, cost) in metrics.of(samples)? {
                profile.add_call_cost(call, metric, cost)?;
            }
        }
    }
    if let stackless @ 1.. = report.samples.saturating_sub(listed) {
        let unknown = profile.function(Symbol::native(UNKNOWN));
        add_own(unknown, 0, stackless, profile)?;
        inclusive.insert(unknown, stackless);
    }
    for (function, samples) in inclusive {
        // Before version 1.2 of the format, each level of a recursion counted.
        for (metric, cost) in metrics.of(samples.min(report.samples.max(listed)))? {
            profile.add_inclusive_cost(function, metric, cost)?;
        }
    }
    Ok(())
}
