//! Counts, sizes and percentages, each with how far its printing may have moved it.

use crate::input::number;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Figure {
    pub(super) value: i64,
    /// The true value is within this much of `value`.
    pub(super) error: i64,
}

impl Figure {
    pub(super) fn exact(count: u32) -> Self {
        Self { value: count.into(), error: 0 }
    }

    /// `1,768`, `10256K` or `11.4M`.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let text = text.trim().replace(',', "");
        let scaled = ["K", "M", "G", "T"].iter().zip(1..).find_map(|(prefix, power)| {
            text.strip_suffix(prefix).map(|digits| (digits, 1024_i64.pow(power)))
        });
        let (digits, unit) = scaled.unwrap_or((&text, 1));
        let value = scale(parse_tenths(digits)?, unit, 10)?;
        Some(Self { value, error: if digits.contains('.') { unit / 20 } else { 0 } })
    }

    /// `35.6%` of a whole. One decimal is enough to tell the count out of a thousand or fewer.
    pub(super) fn parse_share(text: &str, whole: i64) -> Option<Self> {
        let thousandths = parse_tenths(text.trim().strip_suffix('%')?)?;
        let error = if whole > 1000 { whole / 2000 + 1 } else { 0 };
        Some(Self { value: scale(thousandths, whole, 1000)?, error })
    }

    pub(super) fn sum(figures: impl Iterator<Item = Self>) -> Self {
        figures.fold(Self::default(), |sum, figure| Self {
            value: sum.value.saturating_add(figure.value),
            error: sum.error.saturating_add(figure.error),
        })
    }

    /// Whether rounding can account for the difference between the two.
    pub(super) fn agrees_with(self, other: Self) -> bool {
        (self.value - other.value).abs() <= self.error.saturating_add(other.error)
    }
}

fn parse_tenths(text: &str) -> Option<i64> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    number::decimal(text.as_bytes(), 1).filter(|_| is_plain)
}

/// `value * factor / divisor`, rounded.
fn scale(value: i64, factor: i64, divisor: i128) -> Option<i64> {
    ((i128::from(value) * i128::from(factor) + divisor / 2) / divisor).try_into().ok()
}

/// Takes the statistics off the end of a row, and gives the count among them.
///
/// `<Cnt: 1,768>`, `<Tot: 0.02, Max: 0.01> <Cnt: 302>` and `[Cnt: 634, Tot: 0.83]` all occur.
pub(super) fn split_count(text: &str) -> (&str, Option<Figure>) {
    let Some((rest, statistics)) =
        text.rsplit_once("<Cnt: ").or_else(|| text.rsplit_once("[Cnt: "))
    else {
        return (text, None);
    };
    let count = statistics.split_once(", ").or_else(|| statistics.split_once(['>', ']']));
    let rest = rest.rsplit_once("<Tot: ").map_or(rest, |(rest, _)| rest);
    (rest.trim_end(), count.and_then(|(count, _)| Figure::parse(count)))
}

/// The `Tot` among the statistics at the end of a row, in microseconds.
pub(super) fn total_time(text: &str) -> Option<i64> {
    let (_, rest) = text.rsplit_once("Tot: ")?;
    let seconds = rest.split([',', '>', ']']).next()?;
    number::decimal(seconds.as_bytes(), 6).filter(|&time| time >= 0)
}
