//! Multiplying every weight by a fraction, with each total rounded once.

use std::collections::BTreeMap;

use crate::error::{Error, Result};
use crate::model::{FunctionId, Profile, ProfileBuilder, SampleKey, round_keeping_total};

/// The result has no time order, since its samples are no longer those that were taken.
pub(crate) fn scale(profile: Profile, numerator: u64, denominator: u64) -> Result<Profile> {
    if numerator == denominator {
        return Ok(profile);
    }
    let (numerator, denominator) = (i128::from(numerator), i128::from(denominator));
    let rounded = |value: i64| {
        let quotient = (i128::from(value) * numerator + denominator / 2).div_euclid(denominator);
        i64::try_from(quotient).map_err(|_| Error::overflow())
    };
    let mut builder = ProfileBuilder::like(&profile);
    builder.about().duration = profile.about.duration.map(rounded).transpose()?;
    let translation = builder.translate(&profile);
    let stacks = builder.copy_stacks(&profile, &translation);
    for (metric, details) in profile.metrics.iter() {
        rounded(details.magnitude)?;
        let sampled: Vec<_> = profile.samples.weights(metric).collect();
        let listed: Vec<_> = profile
            .graph
            .own
            .iter()
            .filter(|(key, _)| key.1 == metric)
            .map(|(key, &cost)| (key.0, cost))
            .collect();
        let sampled_parts =
            sampled.iter().map(|&(key, value)| (profile.leaf_function(key.stack), value));
        let listed_parts =
            listed.iter().map(|&(frame, value)| (profile.frames[frame].function, value));
        let scaled = scale_by_function(sampled_parts.chain(listed_parts), numerator, denominator);
        for (&(key, _), &value) in sampled.iter().zip(&scaled) {
            builder.add(
                SampleKey { stack: stacks[key.stack], ..translation.key(key) },
                &[(metric, value)],
            )?;
        }
        for (&(frame, _), &value) in listed.iter().zip(&scaled[sampled.len()..]) {
            builder.add_own_cost(translation.frames[frame], metric, value)?;
        }
    }
    for (&(function, metric), &cost) in &profile.graph.inclusive {
        builder.add_inclusive_cost(translation.functions[function], metric, rounded(cost)?)?;
    }
    for (&(call, metric), &cost) in &profile.graph.calls {
        builder.add_call_cost(translation.call(call), metric, rounded(cost)?)?;
    }
    builder.finish()
}

/// Rounds each function's self cost first and then shares that among its parts. Rounding the parts
/// directly could take every half from one function and give it to another.
fn scale_by_function(
    parts: impl Iterator<Item = (FunctionId, i64)>,
    numerator: i128,
    denominator: i128,
) -> Vec<i64> {
    let mut exact = Vec::new();
    let mut members: BTreeMap<FunctionId, Vec<usize>> = BTreeMap::new();
    for (function, value) in parts {
        members.entry(function).or_default().push(exact.len());
        exact.push(i128::from(value) * numerator);
    }
    let sums: Vec<i128> =
        members.values().map(|parts| parts.iter().map(|&at| exact[at]).sum()).collect();
    let mut scaled: Vec<i64> =
        exact.iter().map(|value| value.div_euclid(denominator) as i64).collect();
    for (parts, target) in members.values_mut().zip(round_keeping_total(&sums, denominator)) {
        let missing = target - parts.iter().map(|&at| scaled[at]).sum::<i64>();
        parts.sort_by_key(|&at| std::cmp::Reverse(exact[at].rem_euclid(denominator)));
        parts.iter().take(missing as usize).for_each(|&at| scaled[at] += 1);
    }
    scaled
}
