//! Counts with fractions, such as seconds. Weights are integers, so these take a finer unit.

use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::input::number;
use crate::model::{Metric, MetricId, ProfileBuilder, Unit, round_keeping_total};

/// While reading, fractions are summed in billionths.
const DIGITS: i32 = 9;
const ONE: i128 = 10_i128.pow(DIGITS as u32);

/// One column of counts, as two interim metrics.
#[derive(Clone, Copy)]
pub(super) struct Column {
    pub(super) whole: MetricId,
    fraction: MetricId,
}

impl Column {
    pub(super) fn new(metric: &Metric, profile: &mut ProfileBuilder) -> Self {
        let whole = profile.declare(metric.clone());
        Self {
            whole,
            fraction: profile.metric(&format!("fractions of {}", metric.name), Unit::Count),
        }
    }

    /// Appends the values that the text of a count stands for.
    #[inline]
    pub(super) fn parse(self, count: &[u8], values: &mut Vec<(MetricId, i64)>) -> Result<()> {
        if let Some(count) = number::weight(count)? {
            values.push((self.whole, count));
            return Ok(());
        }
        let exact = number::shifted(count, DIGITS).ok_or_else(Error::overflow)?;
        let whole = i64::try_from(exact / ONE).map_err(|_| Error::overflow())?;
        values.extend([(self.whole, whole), (self.fraction, (exact % ONE) as i64)]);
        Ok(())
    }
}

/// Moves any fractions into the whole counts, and renames the metrics if that takes a finer unit.
///
/// That unit is nearly always millionths, so that two runs of one producer can be compared.
pub(super) fn settle(
    columns: &[Column],
    metrics: &mut [Metric],
    profile: &mut ProfileBuilder,
) -> Result<()> {
    let total = |metric| i128::from(profile.so_far().metrics[metric].total);
    if columns.iter().all(|column| total(column.fraction) == 0) {
        return Ok(());
    }
    let totals = columns.iter().map(|column| total(column.whole) * ONE + total(column.fraction));
    let (scale, parts) = match totals.max().unwrap_or(0) / (ONE / 1_000) {
        0 => (1_000_000_000, "billionths"),
        1..1_000_000_000_000_000 => (1_000_000, "millionths"),
        // No share of so large a total is moved by rounding.
        _ => return rescale(columns, 1, profile),
    };
    for metric in metrics {
        *metric =
            Metric::new(&format!("{parts} of {}", metric.noun()), Unit::Count, metric.measure);
    }
    profile.about().has_no_unit = false;
    profile.warn(Warning::note(format!("the counts have fractions, so they are given in {parts}")));
    rescale(columns, scale, profile)
}

/// Rebuilds the profile with each count times `scale`, rounded so that the total holds.
fn rescale(columns: &[Column], scale: i128, builder: &mut ProfileBuilder) -> Result<()> {
    // Ties go to the earlier row, so the rows must first be in an order that is the input's alone.
    let sorted = std::mem::take(builder).finish()?;
    *builder = ProfileBuilder::like(&sorted);
    let translation = builder.translate(&sorted);
    let stacks = builder.copy_stacks(&sorted, &translation);
    let value = |row, metric| i128::from(sorted.samples.value(row, metric));
    for column in columns {
        let rows = || sorted.samples.rows();
        let exact: Vec<i128> = rows()
            .map(|(row, _)| value(row, column.whole) * ONE + value(row, column.fraction))
            .collect();
        for ((_, key), count) in rows().zip(round_keeping_total(&exact, ONE / scale)) {
            builder.add(stacks[key.stack], &[(column.whole, count)])?;
        }
    }
    Ok(())
}
