//! Multiplying every weight by a fraction, and rounding the results fairly.
//!
//! Rounding each weight alone would lose the many small ones, and carrying remainders along one
//! order would move them to a neighbour in it. Here the total is rounded to the nearest, and every
//! function's self cost and every subtree's weight is its exact value rounded down or up.

use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::model::{FunctionId, Id, Profile, ProfileBuilder, SampleKey, StackId, Unit};

/// Fractions are held in fixed point, with this many bits.
const FRACTION_BITS: u32 = 40;
const ONE: i64 = 1 << FRACTION_BITS;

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
        let part = |stack, function, value: i64| {
            let exact = i128::from(value) * numerator;
            let fraction = (exact.rem_euclid(denominator) << FRACTION_BITS) / denominator;
            Part {
                stack,
                function,
                whole: exact.div_euclid(denominator) as i64,
                fraction: fraction as i64,
            }
        };
        let sampled_parts = sampled
            .iter()
            .map(|&(key, value)| part(key.stack, profile.leaf_function(key.stack), value));
        let listed_parts = listed
            .iter()
            .map(|&(frame, value)| part(StackId::ROOT, profile.frames[frame].function, value));
        let mut parts: Vec<Part> = sampled_parts.chain(listed_parts).collect();
        // A microsecond is nothing, but a sample can be much.
        if metric == profile.default_metric
            && details.unit == Unit::Count
            && parts.iter().any(|part| part.fraction != 0)
        {
            builder.warn(Warning::estimated(
                "scaled counts are rounded up or down, to keep the total",
            ));
        }
        round(&mut parts, rounded(details.total)?, &profile);
        for (&(key, _), part) in sampled.iter().zip(&parts) {
            builder.add(
                SampleKey { stack: stacks[key.stack], ..translation.key(key) },
                &[(metric, part.whole)],
            )?;
        }
        for (&(frame, _), part) in listed.iter().zip(&parts[sampled.len()..]) {
            builder.add_own_cost(translation.frames[frame], metric, part.whole)?;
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

struct Part {
    stack: StackId,
    function: FunctionId,
    whole: i64,
    fraction: i64,
}

/// Clears the fractions' bits from the lowest up. The parts that have a bit set are paired twice:
/// within functions and within subtrees. Along the chains that those pairs form, parts go up and
/// down in turn, so a function or a subtree changes only by its one unpaired part.
fn round(parts: &mut [Part], total: i64, profile: &Profile) {
    let excess = |parts: &[Part]| {
        let exact: i128 = parts
            .iter()
            .map(|part| i128::from(part.whole) * i128::from(ONE) + i128::from(part.fraction))
            .sum();
        exact - i128::from(total) * i128::from(ONE)
    };
    let mut coin = 0_u64;
    for bit in (0..FRACTION_BITS).map(|bit| 1 << bit) {
        let odd: Vec<usize> =
            (0..parts.len()).filter(|&at| parts[at].fraction & bit != 0).collect();
        if odd.is_empty() {
            continue;
        }
        let mut by_function = Pairs::new(odd.len(), profile.function_count() + 1);
        let mut by_subtree = Pairs::new(odd.len(), profile.stacks.len());
        for (member, &at) in odd.iter().enumerate() {
            by_function.offer(parts[at].function.index() + 1, member);
            by_subtree.offer(parts[at].stack.index(), member);
        }
        (1..=profile.function_count()).for_each(|function| by_function.pass_on(function, 0));
        profile
            .stacks
            .iter()
            .rev()
            .for_each(|(stack, node)| by_subtree.pass_on(stack.index(), node.parent.index()));

        // With an odd number, one chain is open at both ends and moves the total.
        let (open_end, excess) = (by_subtree.waiting[0], excess(parts));
        for start in open_end.into_iter().chain(0..odd.len()) {
            // A fraction such as a third is cut short, and steps that all went one way would add
            // up to a whole unit.
            coin = coin.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let mut first_step = if coin >> 63 == 0 { bit } else { -bit };
            if Some(start) == open_end && (excess + i128::from(first_step)).abs() >= i128::from(ONE)
            {
                first_step = -first_step;
            }
            let (mut next, mut step) = (Some(start), first_step);
            while let Some(member) = next.filter(|&member| parts[odd[member]].fraction & bit != 0) {
                parts[odd[member]].fraction += step;
                next = if step == first_step { &by_function } else { &by_subtree }.partners[member];
                step = -step;
            }
        }
    }
    parts.iter_mut().for_each(|part| part.whole += part.fraction / ONE);
}

/// Pairs members off within nested groups, of which group 0 holds all.
struct Pairs {
    partners: Vec<Option<usize>>,
    waiting: Vec<Option<usize>>,
}

impl Pairs {
    fn new(members: usize, groups: usize) -> Self {
        Self { partners: vec![None; members], waiting: vec![None; groups] }
    }

    fn offer(&mut self, group: usize, member: usize) {
        match self.waiting[group].take() {
            Some(other) => {
                (self.partners[member], self.partners[other]) = (Some(other), Some(member))
            }
            None => self.waiting[group] = Some(member),
        }
    }

    fn pass_on(&mut self, group: usize, outer: usize) {
        if let Some(member) = self.waiting[group].take() {
            self.offer(outer, member);
        }
    }
}
