//! What changed between two profiles, function by function.

use std::cmp::Reverse;
use std::io::{self, Write};

use serde::Serialize;

use super::{Column, Grid, Page, Report, Style, json, position};
use crate::analysis::Cost;
use crate::base::amount::{percent, readable};
use crate::model::{FunctionId, MetricId, Profile, Symbol, Table, Unit};
use crate::transform::Overlay;

/// What changed between two profiles. Get one from [`Comparison::diff`](crate::Comparison::diff).
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Diff<'a> {
    /// The name of the metric that is compared.
    pub metric: &'a str,
    /// The unit of every figure.
    #[serde(serialize_with = "json::unit")]
    pub unit: Unit,
    /// The total.
    pub total: Change,
    /// The functions that changed, the largest change in self cost first.
    pub functions: Vec<FunctionChange<'a>>,
    #[serde(skip)]
    notes: &'a [String],
}

/// How one function changed.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct FunctionChange<'a> {
    /// The function, placed where the new profile has it.
    #[serde(flatten, serialize_with = "json::symbol")]
    pub symbol: Symbol<'a>,
    /// Its self cost.
    #[serde(rename = "self")]
    pub own: Change,
    /// Its inclusive cost, if both sides know that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inclusive: Option<Change>,
    /// Set if it ran on one side only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
}

/// The side on which alone a function ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Only the new profile has it.
    Added,
    /// Only the old profile has it.
    Removed,
}

/// One figure on both sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// In the old profile.
    pub old: i64,
    /// In the new profile.
    pub new: i64,
    /// New minus old.
    pub change: i64,
}

impl Change {
    fn new(old: i64, new: i64) -> Self {
        Self { old, new, change: new.saturating_sub(old) }
    }

    fn signed(self, unit: Unit) -> String {
        format!("{}{}", if self.change > 0 { "+" } else { "" }, readable(self.change, unit))
    }

    fn relative(self) -> String {
        format!(
            "{}{}",
            if self.change > 0 && self.old != 0 { "+" } else { "" },
            percent(self.change, self.old)
        )
    }
}

const NO_COST: Cost = Cost { own: Some(0), inclusive: Some(0) };

/// The cost of each function that ran on one side.
fn presences(profile: &Profile, side: MetricId) -> Table<FunctionId, Option<Cost>> {
    let has_cost = |cost: &Cost| [cost.own, cost.inclusive].iter().any(|it| it.unwrap_or(0) != 0);
    let mut costs: Table<FunctionId, Option<Cost>> =
        profile.costs(side).values().map(|&cost| Some(cost).filter(has_cost)).collect();
    // A caller in a graph may have neither cost of its own nor a known inclusive one.
    for (&(call, metric), &cost) in &profile.graph.calls {
        if metric == side && cost != 0 {
            costs[profile.frames[call.site].function].get_or_insert_default();
        }
    }
    costs
}

impl<'a> Diff<'a> {
    /// The `limit` largest changes in self cost, then in inclusive cost.
    pub(crate) fn new(comparison: &'a Overlay, limit: usize) -> Self {
        let Overlay { profile, before, after, .. } = comparison;
        let [old, new] = [before, after].map(|&metric| presences(profile, metric));
        let row = |(id, symbol)| {
            let [was_there, is_there] = [&old, &new].map(|side| side[id].is_some());
            // A function that is absent costs nothing, but one that is present may not say.
            let [old, new]: [Cost; 2] = [&old, &new].map(|side| side[id].unwrap_or(NO_COST));
            let inclusive = old.inclusive.zip(new.inclusive);
            let status = (was_there != is_there).then_some(if is_there {
                Status::Added
            } else {
                Status::Removed
            });
            let own = Change::new(old.own.unwrap_or(0), new.own.unwrap_or(0));
            FunctionChange {
                symbol,
                own,
                inclusive: inclusive.map(|(old, new)| Change::new(old, new)),
                status,
            }
        };
        let sizes = |row: &FunctionChange<'_>| {
            (
                row.own.change.unsigned_abs(),
                row.inclusive.map_or(0, |cost| cost.change.unsigned_abs()),
            )
        };
        let mut functions: Vec<FunctionChange<'_>> =
            profile.symbols().map(row).filter(|row| sizes(row) != (0, 0)).collect();
        functions.sort_by_key(|row| Reverse(sizes(row)));
        functions.truncate(limit);
        let total = Change::new(profile.metrics[*before].total, profile.metrics[*after].total);
        Self {
            metric: &comparison.metric.name,
            unit: comparison.metric.unit,
            total,
            functions,
            notes: &comparison.notes,
        }
    }

    fn headline(&self) -> String {
        let (total, unit) = (self.total, self.unit);
        let (old, new) = (readable(total.old, unit), readable(total.new, unit));
        format!("{old} to {new} {} ({}, {})", self.metric, total.signed(unit), total.relative())
    }

    /// For a graph that is as wide as the new profile, and so has no room for what is gone.
    pub(crate) fn subtitle(&self) -> String {
        let gone = self.functions.iter().filter(|row| row.status == Some(Status::Removed));
        let mut names: Vec<&str> = gone.clone().take(3).map(|row| row.symbol.name).collect();
        names.extend(gone.clone().nth(3).map(|_| "and more"));
        let gone = if names.is_empty() {
            String::new()
        } else {
            format!("; removed: {}", names.join(", "))
        };
        format!("{}; self cost is red if up, blue if down{gone}", self.headline())
    }
}

impl Report for Diff<'_> {
    fn write(&self, style: Style, out: &mut dyn Write) -> io::Result<()> {
        super::write_in_style(self, Self::page, style, out)
    }
}

impl Diff<'_> {
    fn page(&self) -> Page {
        let mut lines = vec![format!("Total: {}", self.headline())];
        lines.extend_from_slice(self.notes);
        lines.extend(self.functions.is_empty().then(|| "No function changed".to_owned()));
        let cells = |row: &FunctionChange<'_>| {
            let relative = match row.status {
                Some(Status::Added) => "added".to_owned(),
                Some(Status::Removed) => "removed".to_owned(),
                None => row.own.relative(),
            };
            let inclusive = row.inclusive.map(|cost| cost.signed(self.unit)).unwrap_or_default();
            let (old, new) = (readable(row.own.old, self.unit), readable(row.own.new, self.unit));
            vec![
                row.own.signed(self.unit),
                relative,
                old,
                new,
                inclusive,
                row.symbol.name.to_owned(),
                position(&row.symbol),
            ]
        };
        let mut columns = ["Self change", "%", "Old self", "New self", "Inclusive change"]
            .map(Column::Number)
            .to_vec();
        columns.extend(["Function", "Position"].map(Column::Text));
        Page {
            lines,
            grids: vec![Grid {
                title: "Largest changes".to_owned(),
                columns,
                rows: self.functions.iter().map(cells).collect(),
            }],
        }
    }
}
