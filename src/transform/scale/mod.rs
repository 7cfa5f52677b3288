//! Multiplying every weight by a fraction, and rounding the results fairly.
//!
//! Rounding each weight alone would lose the many small ones, and carrying remainders along one
//! order would move them to a neighbour in it. Here the total is rounded to the nearest, and every
//! function's self cost and every subtree's weight is its exact value rounded down or up.

mod rounding;

use self::rounding::{Nesting, Part};
use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::model::{
    FrameId, MetricId, Profile, ProfileBuilder, SampleKey, StackId, Subtree, Table, Unit,
};

/// What weights are multiplied by.
#[derive(Clone, Copy)]
pub(crate) struct Fraction {
    pub(crate) numerator: u64,
    pub(crate) denominator: u64,
}

impl Fraction {
    /// The product, as nearly as a float has it.
    pub(crate) fn of(self, value: i64) -> f64 {
        value as f64 * self.numerator as f64 / self.denominator as f64
    }

    /// The product, rounded to the nearest.
    fn rounded(self, value: i64) -> Result<i64> {
        let denominator = i128::from(self.denominator);
        let product = i128::from(value) * i128::from(self.numerator);
        i64::try_from((product + denominator / 2).div_euclid(denominator))
            .map_err(|_| Error::overflow())
    }

    fn part(self, value: i64) -> Part {
        Part::new(i128::from(value) * i128::from(self.numerator), self.denominator.into())
    }
}

/// The result has no time order, since its samples are no longer those that were taken.
pub(crate) fn scale(profile: Profile, fraction: Fraction) -> Result<Profile> {
    if fraction.numerator == fraction.denominator {
        return Ok(profile);
    }
    let mut builder = ProfileBuilder::like(&profile);
    builder.about().duration = profile.about.duration.map(|it| fraction.rounded(it)).transpose()?;
    let translation = builder.translate(&profile);
    let stacks = builder.copy_stacks(&profile, &translation);
    let mut listed: Table<MetricId, Vec<(FrameId, i64)>> =
        Table::filled(Vec::new(), profile.metrics.len());
    for (frame, metric, cost) in profile.graph.own.iter() {
        listed[metric].push((frame, cost));
    }
    let mut subtree = Subtree::new(&profile.stacks);
    for (id, metric) in profile.metrics.iter() {
        // While the sum of absolute values fits, so does every part.
        fraction.rounded(metric.magnitude)?;
        let sampled: Vec<(SampleKey, i64)> = profile.samples.weights(id).collect();
        let values = sampled.iter().map(|it| it.1).chain(listed[id].iter().map(|it| it.1));
        let mut parts: Vec<Part> = values.map(|value| fraction.part(value)).collect();
        if !parts.iter().all(Part::is_whole) {
            // A microsecond is nothing, but a sample can be much.
            if id == profile.default_metric && metric.unit == Unit::Count {
                let message = "scaled counts are rounded up or down, to keep the total";
                builder.warn(Warning::estimated(message));
            }
            let sampled =
                sampled.iter().map(|(key, _)| (key.stack, profile.leaf_function(key.stack)));
            let listed = listed[id].iter().map(|it| (StackId::ROOT, profile.frames[it.0].function));
            let (stacks, functions): (Vec<_>, Vec<_>) = sampled.chain(listed).unzip();
            let nestings = [Nesting::flat(&functions), Nesting::of_stacks(&stacks, &mut subtree)];
            rounding::round(&mut parts, fraction.rounded(metric.total)?, &nestings);
        }
        for (&(key, _), part) in sampled.iter().zip(&parts) {
            let key = SampleKey { stack: stacks[key.stack], ..translation.key(key) };
            builder.add(key, &[(id, part.whole)])?;
        }
        for (&(frame, _), part) in listed[id].iter().zip(&parts[sampled.len()..]) {
            builder.add_own_cost(translation.frames[frame], id, part.whole)?;
        }
    }
    for (function, metric, cost) in profile.graph.inclusive.iter() {
        let function = translation.functions[function];
        builder.add_inclusive_cost(function, metric, fraction.rounded(cost)?)?;
    }
    for (call, metric, cost) in profile.graph.calls.iter() {
        builder.add_call_cost(translation.call(call), metric, fraction.rounded(cost)?)?;
    }
    builder.finish()
}
