//! What the text and the JSON have in common, and how it becomes a profile.

use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::model::{
    FrameId, FrameKind, Measure, Metric, Period, ProfileBuilder, Site, StackId, Symbol, UNLISTED,
    Unit, apportion, round_keeping_total,
};

/// The whole, in the tenths of a percent that `-p` gives.
const WHOLE_SHARE: i64 = 1_000;

/// Ticks and bytes, or shares of them.
pub(super) type Costs = [i64; 2];

/// A cost-centre stack with its own figures, none of which is negative.
pub(super) struct Row {
    pub(super) stack: StackId,
    pub(super) entries: i64,
    pub(super) costs: Costs,
}

#[derive(Default)]
pub(super) struct Tree {
    pub(super) rows: Vec<Row>,
    /// The rows' costs are tenths of a percent of the totals.
    pub(super) has_shares: bool,
    pub(super) totals: [Option<i64>; 2],
    pub(super) tick_microseconds: Option<i64>,
}

impl Tree {
    pub(super) fn add_to(mut self, profile: &mut ProfileBuilder) -> Result<()> {
        let unlisted = profile.frame(Symbol::native(UNLISTED));
        let stack = profile.stack(StackId::ROOT, unlisted);
        let costs = [self.settle(0, profile)?, self.settle(1, profile)?];
        self.rows.push(Row { stack, entries: 0, costs });
        if self.has_shares {
            profile.warn(Warning::estimated(
                "time and allocation are worked out from rounded percentages; `+RTS -P` records them exactly",
            ));
        }
        let tick = self.tick_microseconds.filter(|&tick| tick > 0);
        let time =
            tick.map(|_| profile.declare(Metric::time(Unit::Microseconds, Measure::CpuTime)));
        let samples = profile.declare(Metric::samples());
        let alloc = profile.metric_of("alloc", Unit::Bytes, Measure::Allocation);
        let calls = profile.declare(Metric::calls());
        profile.about().period =
            tick.map(|value| Period { event: "cpu".to_owned(), unit: Unit::Microseconds, value });
        for Row { stack, entries, costs: [ticks, bytes] } in self.rows {
            let mut values = vec![(samples, ticks), (alloc, bytes), (calls, entries)];
            if let Some((time, tick)) = time.zip(tick) {
                values.push((time, ticks.checked_mul(tick).ok_or_else(Error::overflow)?));
            }
            if values.iter().any(|&(_, value)| value > 0) {
                profile.add(stack, &values)?;
            }
        }
        Ok(())
    }

    /// Makes one of the costs absolute, and returns what its total holds beyond the rows.
    fn settle(&mut self, column: usize, profile: &mut ProfileBuilder) -> Result<i64> {
        let costs: Vec<i64> = self.rows.iter().map(|row| row.costs[column]).collect();
        let sum = costs.iter().try_fold(0_i64, |sum, &cost| sum.checked_add(cost));
        let sum = sum.ok_or_else(Error::overflow)?;
        let Some(total) = self.totals[column] else { return Ok(0) };
        // Each share is off by at most half of its last digit.
        let (expected, rounding) = match self.has_shares {
            true if total > 0 => (WHOLE_SHARE, costs.len().div_ceil(2) as i64),
            _ => (total, 0),
        };
        if sum < expected - rounding {
            let message = "the tree falls short of the report's totals; the rest is [unlisted]";
            profile.warn(Warning::cut_off(message));
        } else if sum - rounding > expected {
            profile.warn(Warning::skipped("kept rows that exceed the report's totals"));
        }
        if !self.has_shares {
            return Ok((total - sum).max(0));
        }
        let amounts = amounts_of(&costs, sum, total);
        self.rows.iter_mut().zip(&amounts).for_each(|(row, &amount)| row.costs[column] = amount);
        Ok((total - amounts.iter().sum::<i64>()).max(0))
    }
}

/// Shares that add up to less than the whole are not stretched, since what is missing belongs to
/// the many rows that show 0.0.
fn amounts_of(shares: &[i64], sum: i64, total: i64) -> Vec<i64> {
    let parts = shares.iter().map(|&share| i128::from(share) * i128::from(total));
    let whole = i128::from(WHOLE_SHARE);
    if sum > WHOLE_SHARE && total > WHOLE_SHARE || sum > 2 * WHOLE_SHARE {
        apportion(total, shares)
    } else if total > WHOLE_SHARE {
        round_keeping_total(&parts.collect::<Vec<_>>(), whole)
    } else {
        // With so few ticks, only one count rounds to each share.
        parts.map(|part| ((part + whole / 2) / whole) as i64).collect()
    }
}

/// `source` is `Shop.hs:3:1-55`, `Shop.hs:(3,1)-(9,20)`, or a remark such as `<entire-module>`.
pub(super) fn cost_centre(
    label: &str,
    module: &str,
    source: &str,
    profile: &mut ProfileBuilder,
) -> FrameId {
    let (file, line, column) = position(source).unwrap_or_default();
    let symbol = Symbol { column, ..Symbol::script(label, file, line).in_module(module) };
    let kind = match (label, module) {
        ("GC", "GC") => Some(FrameKind::Gc),
        ("IDLE", "IDLE") => Some(FrameKind::Idle),
        _ => None,
    };
    let function = profile.function(symbol);
    profile.frame_at(function, Site { kind, ..Site::default() })
}

fn position(source: &str) -> Option<(&str, u32, u32)> {
    let (rest, last) = source.rsplit_once(':')?;
    let start = last.split('-').next()?;
    let (file, line, column) = match start.strip_prefix('(') {
        Some(pair) => pair.strip_suffix(')')?.split_once(',').map(|(line, at)| (rest, line, at))?,
        None => rest.rsplit_once(':').map(|(file, line)| (file, line, start))?,
    };
    Some((file, line.parse().ok()?, column.parse().ok()?))
}
