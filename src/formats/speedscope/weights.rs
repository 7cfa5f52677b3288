//! Decimal weights: kept exactly, and made integers once their unit is known.

use std::hash::Hash;

use hashbrown::HashMap;

use crate::base::error::{Error, Result};
use crate::input::number;
use crate::model::{Unit, Varints, round_keeping_total};

/// Numbers are held in parts this fine, which hides the noise in a float's last digits.
const DIGITS: i32 = 12;
const ONE: i128 = 10_i128.pow(DIGITS as u32);
const LARGEST: i128 = i64::MAX as i128 * ONE;
/// What is within a picosecond of a whole unit of time is whole.
const PICOSECOND: i128 = ONE / 1_000;

/// A JSON number in parts. `None` for other text, or if its whole part does not fit 64 bits.
pub(super) fn parts(text: &[u8]) -> Option<i128> {
    number::shifted(text, DIGITS).filter(|parts| parts.abs() <= LARGEST)
}

/// Numbers in parts, at two bytes for a small whole one.
#[derive(Default)]
pub(super) struct Weights {
    numbers: Varints,
    pub(super) len: usize,
}

impl Weights {
    pub(super) fn push(&mut self, parts: i128) -> Result<()> {
        self.numbers.push((parts / ONE).try_into().map_err(|_| Error::overflow())?);
        self.numbers.push((parts % ONE) as i64);
        self.len += 1;
        Ok(())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = i128> {
        let mut numbers = self.numbers.iter().map(i128::from);
        std::iter::from_fn(move || Some(numbers.next()? * ONE + numbers.next()?))
    }
}

/// A profile's unit: one of the model's, or a thousand of it for seconds.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub(super) unit: Unit,
    factor: i64,
}

impl Scale {
    pub(super) const COUNT: Self = Self { unit: Unit::Count, factor: 1 };

    pub(super) fn named(name: &str) -> Option<Self> {
        match name {
            "none" => Some(Self::COUNT),
            name => Unit::parse(name).map(|(unit, factor)| Self { unit, factor }),
        }
    }

    /// From parts of this unit to parts of one that is no coarser.
    pub(super) fn convert(self, parts: i128, finer: Unit) -> Result<i128> {
        let factor = i128::from(self.factor * self.unit.factor_to(finer));
        parts.checked_mul(factor).filter(|it| it.abs() <= LARGEST).ok_or_else(Error::overflow)
    }

    /// A time in nanoseconds, which only places samples and so may saturate.
    pub(super) fn nanoseconds(self, parts: i128) -> i64 {
        let factor = i128::from(self.factor * self.unit.factor_to(Unit::Nanoseconds));
        (parts.saturating_mul(factor) / ONE).clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// This unit, or as much finer a unit of time as the weights need.
    pub(super) fn unit_for(self, weights: &Weights) -> Unit {
        let Some(own) = self.unit.nanoseconds() else { return self.unit };
        let is_whole_in = |unit: Unit| {
            let length = i128::from(unit.factor_to(Unit::Nanoseconds)) * ONE;
            let excess = |parts: i128| parts % ONE * i128::from(own * self.factor) + PICOSECOND;
            let is_whole = |parts| excess(parts).rem_euclid(length) <= 2 * PICOSECOND;
            weights.iter().all(is_whole)
        };
        let mut candidates = [self.unit, Unit::Microseconds]
            .into_iter()
            .filter(|&unit| self.unit.common_with(unit) == Some(unit));
        candidates.find(|&unit| is_whole_in(unit)).unwrap_or(Unit::Nanoseconds)
    }
}

/// Rounds a series of weights so that the total holds, and each key's sum is off by less than one.
pub(super) struct Rounder<K> {
    /// Only keys with a fraction are here.
    slots: HashMap<K, usize>,
    fractions: Vec<i128>,
}

impl<K: Hash + Eq> Rounder<K> {
    pub(super) fn new() -> Self {
        Self { slots: HashMap::new(), fractions: Vec::new() }
    }

    /// The first pass. Says whether the weight has a fraction.
    pub(super) fn note(&mut self, key: K, parts: i128) -> bool {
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
    pub(super) fn settle(&mut self) {
        let rounded = round_keeping_total(&self.fractions, ONE);
        for (fraction, whole) in self.fractions.iter_mut().zip(rounded) {
            *fraction = (i128::from(whole) * ONE - *fraction).max(0);
        }
    }

    /// The second pass, over the same weights.
    pub(super) fn round(&mut self, key: K, mut parts: i128) -> i64 {
        if parts % ONE != 0
            && let Some(&slot) = self.slots.get(&key)
        {
            parts += self.fractions[slot];
            self.fractions[slot] = parts % ONE;
        }
        (parts / ONE) as i64
    }
}
