//! Decimal weights: kept exactly, and made integers once their unit is known.

use crate::base::error::{Error, Result};
use crate::formats::shared::rounder::{DIGITS, ONE};
use crate::input::number;
use crate::model::{Unit, Varints};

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

    pub(super) fn bytes(&self) -> usize {
        self.numbers.bytes()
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
            weights.iter().all(|parts| {
                let fraction_in_nanoseconds = parts % ONE * i128::from(own * self.factor);
                (fraction_in_nanoseconds + PICOSECOND).rem_euclid(length) <= 2 * PICOSECOND
            })
        };
        let is_no_coarser = |unit: Unit| self.unit.common_with(unit) == Some(unit);
        let fits = |&unit: &Unit| is_no_coarser(unit) && is_whole_in(unit);
        [self.unit, Unit::Microseconds].into_iter().find(fits).unwrap_or(Unit::Nanoseconds)
    }
}
