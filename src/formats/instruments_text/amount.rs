//! Weights as Instruments displays them: `4.93 s  99.9%`, `713.0ms`, `1,50 MB`, `2.10 Gc`.

use crate::input::number;
use crate::model::Unit;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quantity {
    Nanoseconds,
    Bytes,
    Cycles,
}

#[derive(Clone, Copy)]
pub(super) struct Amount {
    /// `None` for a zero with no unit.
    pub(super) quantity: Option<Quantity>,
    pub(super) value: i64,
    /// The worth of the last digit.
    pub(super) rounding: i64,
}

/// Numbers are read in millionths of their unit.
const DIGITS: u32 = 6;

impl Amount {
    /// `usual_unit` is for a column whose heading gives the unit.
    pub(super) fn parse(cell: &str, usual_unit: &str) -> Option<Self> {
        let (cell, _) = split_percent(cell)?;
        if matches!(cell, "-" | "0") {
            return Some(Self { quantity: None, value: 0, rounding: 0 });
        }
        let (digits, unit) = cell.split_at(cell.find(char::is_alphabetic).unwrap_or(cell.len()));
        let (quantity, size) = unit_named(if unit.is_empty() { usual_unit } else { unit })?;
        let digits = with_decimal_point(digits.trim_end());
        let millionths = number::decimal(digits.as_bytes(), DIGITS as i32).filter(|&n| n >= 0)?;
        let one = 10_i128.pow(DIGITS);
        let rounded = (i128::from(millionths) * i128::from(size) + one / 2) / one;
        let value = i64::try_from(rounded).ok()?;
        let decimals = digits.split_once('.').map_or("", |(_, decimals)| decimals);
        // Instruments picks a finer unit for a small weight, so `0 s` is exact.
        let rounding =
            if value == 0 { 0 } else { decimals.bytes().fold(size, |worth, _| worth / 10) };
        Some(Self { quantity: Some(quantity), value, rounding })
    }
}

/// The percentage after a weight, if the cell has one.
pub(super) fn percent(cell: &str) -> Option<f64> {
    with_decimal_point(split_percent(cell)?.1).parse().ok()
}

/// `4.93 s  99.9%` gives `4.93 s` and `99.9`. The second is empty if there is no percentage.
fn split_percent(cell: &str) -> Option<(&str, &str)> {
    let Some(rest) = cell.trim().strip_suffix('%') else { return Some((cell.trim(), "")) };
    let (weight, percent) = rest.trim_end().rsplit_once(char::is_whitespace)?;
    Some((weight.trim_end(), percent))
}

/// What a unit measures, and how many nanoseconds, bytes or cycles it is.
fn unit_named(name: &str) -> Option<(Quantity, i64)> {
    Some(match name {
        "" | "c" | "cycles" => (Quantity::Cycles, 1),
        "Kc" | "kc" | "K" | "k" => (Quantity::Cycles, 1_000),
        "Mc" | "M" => (Quantity::Cycles, 1_000_000),
        "Gc" | "G" => (Quantity::Cycles, 1_000_000_000),
        "Tc" | "T" => (Quantity::Cycles, 1_000_000_000_000),
        _ => match Unit::parse(name)? {
            (Unit::Bytes, size) => (Quantity::Bytes, size),
            (unit, size) => (Quantity::Nanoseconds, unit.nanoseconds()? * size),
        },
    })
}

/// Numbers follow the user's language. Instruments shows at most two decimals, so a mark with
/// three digits after it separates thousands.
fn with_decimal_point(digits: &str) -> String {
    let is_mark = |c: char| matches!(c, '.' | ',' | '\'' | '’') || c.is_whitespace();
    match digits.rsplit_once(['.', ',']) {
        Some((whole, decimals)) if decimals.len() < 3 => {
            format!("{}.{decimals}", whole.replace(is_mark, ""))
        }
        _ => digits.replace(is_mark, ""),
    }
}
