//! Making whole numbers of fractional weights, in two passes over them.

use std::hash::Hash;

use hashbrown::HashMap;

use crate::base::warning::Warning;
use crate::model::round_keeping_total;

/// Weights are given in parts with this many decimals, which hides the noise in a float's last.
pub(crate) const DIGITS: i32 = 12;
/// A weight of one, in parts.
pub(crate) const ONE: i128 = 10_i128.pow(DIGITS as u32);

/// The warning for a count that had a fraction.
pub(crate) fn rounded() -> Warning {
    Warning::repaired("rounded a fractional weight, so that the total holds")
}

/// Rounds a series of weights so that the total holds, and each key's sum is off by less than one.
pub(crate) struct Rounder<K> {
    /// For each key that has had a fraction, where its sum of them is in `fractions`.
    slots: HashMap<K, usize>,
    fractions: Vec<i128>,
}

impl<K: Hash + Eq> Rounder<K> {
    pub(crate) fn new() -> Self {
        Self { slots: HashMap::new(), fractions: Vec::new() }
    }

    /// The first pass. Says whether the weight has a fraction.
    pub(crate) fn note(&mut self, key: K, parts: i128) -> bool {
        let fraction = parts % ONE;
        if fraction != 0 {
            let slot = *self.slots.entry(key).or_insert_with(|| {
                self.fractions.push(0);
                self.fractions.len() - 1
            });
            self.fractions[slot] += fraction;
        }
        fraction != 0
    }

    /// Ends the first pass: each key that is to be rounded up starts with what it lacks.
    pub(crate) fn settle(&mut self) {
        let rounded = round_keeping_total(&self.fractions, ONE);
        for (fraction, whole) in self.fractions.iter_mut().zip(rounded) {
            *fraction = (i128::from(whole) * ONE - *fraction).max(0);
        }
    }

    /// The second pass, over the same weights.
    pub(crate) fn round(&mut self, key: K, mut parts: i128) -> i64 {
        if parts % ONE != 0
            && let Some(&slot) = self.slots.get(&key)
        {
            parts += self.fractions[slot];
            self.fractions[slot] = parts % ONE;
        }
        (parts / ONE) as i64
    }
}
