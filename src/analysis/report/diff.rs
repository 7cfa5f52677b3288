//! What changed between two profiles, function by function.

use std::cmp::Reverse;
use std::io::{self, Write};

use serde::Serialize;

use super::csv::{SYMBOL_TITLES, Sheet};
use super::{Column, Grid, Layout, Page, Report, Style, json, position};
use crate::analysis::Cost;
use crate::analysis::gate::Verdict;
use crate::base::amount::{percent, readable};
use crate::base::warning::Warning;
use crate::model::{FunctionId, MetricId, Profile, Symbol, Table, Unit};
use crate::transform::Overlay;

/// What changed between two profiles. Get one from [`Comparison::diff`](crate::Comparison::diff).
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Diff<'a> {
    /// What the gate found, if a limit was set.
    #[serde(flatten)]
    pub verdict: Option<&'a Verdict>,
    /// The name of the metric that is compared.
    pub metric: &'a str,
    /// The unit of every figure.
    #[serde(serialize_with = "json::unit")]
    pub unit: Unit,
    /// The total.
    pub total: Change,
    /// The functions that changed, the largest change in self cost first.
    pub functions: Vec<FunctionChange<'a>>,
    /// What had to be assumed for the sides to be compared.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub notes: &'a [String],
    /// What was skipped, repaired or estimated on either side.
    pub warnings: &'a [Warning],
    #[serde(skip)]
    limit: usize,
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

    /// The change as an amount, such as `+200 µs`.
    fn signed(self, unit: Unit) -> String {
        format!("{}{}", if self.change > 0 { "+" } else { "" }, readable(self.change, unit))
    }

    /// The change as a percentage of the old figure, such as `+10.00%`.
    fn relative(self) -> String {
        let sign = if self.change > 0 && self.old != 0 { "+" } else { "" };
        format!("{sign}{}", percent(self.change, self.old.saturating_abs()))
    }
}

impl<'a> FunctionChange<'a> {
    /// A side's cost is `None` if the function did not run there.
    fn new(symbol: Symbol<'a>, old: Option<Cost>, new: Option<Cost>) -> Self {
        let status = match (old, new) {
            (None, Some(_)) => Some(Status::Added),
            (Some(_), None) => Some(Status::Removed),
            _ => None,
        };
        // A function that is absent costs nothing, but one that is present may not say.
        let old = old.unwrap_or(NO_COST);
        let new = new.unwrap_or(NO_COST);
        let own = Change::new(old.own.unwrap_or(0), new.own.unwrap_or(0));
        let inclusive = old.inclusive.zip(new.inclusive).map(|(old, new)| Change::new(old, new));
        Self { symbol, own, inclusive, status }
    }

    /// How much its self cost and its inclusive cost changed, in either direction.
    fn sizes(&self) -> [u64; 2] {
        [Some(self.own), self.inclusive].map(|cost| cost.map_or(0, |it| it.change.unsigned_abs()))
    }
}

impl Status {
    fn word(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
        }
    }
}

const NO_COST: Cost = Cost { own: Some(0), inclusive: Some(0) };

/// The cost of each function on one side, or `None` if it did not run there.
fn costs_where_run(profile: &Profile, side: MetricId) -> Table<FunctionId, Option<Cost>> {
    let has_cost = |cost: &Cost| [cost.own, cost.inclusive].iter().any(|it| it.unwrap_or(0) != 0);
    let mut costs: Table<FunctionId, Option<Cost>> =
        profile.costs(side).values().map(|&cost| Some(cost).filter(has_cost)).collect();
    // A caller in a graph may have neither cost of its own nor a known inclusive one.
    for (call, metric, cost) in profile.graph.calls.iter() {
        if metric == side && cost != 0 {
            costs[profile.frames[call.site].function].get_or_insert_default();
        }
    }
    costs
}

impl<'a> Diff<'a> {
    /// The `limit` largest changes in self cost, then in inclusive cost.
    pub(crate) fn new(overlay: &'a Overlay, limit: usize) -> Self {
        let Overlay { profile, before, after, metric, notes, .. } = overlay;
        let old = costs_where_run(profile, *before);
        let new = costs_where_run(profile, *after);
        let rows = profile.symbols().map(|(id, it)| FunctionChange::new(it, old[id], new[id]));
        let mut functions: Vec<_> = rows.filter(|row| row.sizes() != [0, 0]).collect();
        functions.sort_by_key(|row| Reverse(row.sizes()));
        functions.truncate(limit);
        Self {
            verdict: None,
            metric: &metric.name,
            unit: metric.unit,
            total: Change::new(profile.metrics[*before].total, profile.metrics[*after].total),
            functions,
            notes,
            warnings: &[],
            limit,
        }
    }

    /// The change of the total, such as `2.00 ms to 2.20 ms time (+200 µs, +10.00%)`.
    fn headline(&self) -> String {
        let old = readable(self.total.old, self.unit);
        let new = readable(self.total.new, self.unit);
        let change = self.total.signed(self.unit);
        format!("{old} to {new} {} ({change}, {})", self.metric, self.total.relative())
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
        super::write_in_style(self, style, out)
    }
}

impl Layout for Diff<'_> {
    fn page(&self) -> Page {
        let mut page = self.verdict.map(|it| it.page(self.unit, self.limit)).unwrap_or_default();
        page.lines.push(format!("Total: {}", self.headline()));
        page.lines.extend_from_slice(self.notes);
        // Beside the tables that know the noise, this one would only point at the wrong functions.
        if page.grids.iter().all(|grid| grid.rows.is_empty()) {
            page.lines.extend(self.functions.is_empty().then(|| "No function changed".to_owned()));
            page.grids.push(self.grid());
        }
        page
    }

    fn warnings(&self) -> &[Warning] {
        self.warnings
    }

    fn write_rows(&self, sheet: &mut Sheet<'_>) -> io::Result<()> {
        SYMBOL_TITLES.iter().chain(&["status"]).try_for_each(|title| sheet.text(title))?;
        for cost in ["self", "inclusive"] {
            for figure in ["old", "new", "change in"] {
                sheet.text(&format!("{figure} {cost} {} ({})", self.metric, self.unit))?;
            }
        }
        sheet.end_row()?;
        for row in &self.functions {
            sheet.symbol(&row.symbol)?;
            sheet.text(row.status.map_or("", Status::word))?;
            for cost in [Some(row.own), row.inclusive] {
                sheet.number(cost.map(|cost| cost.old))?;
                sheet.number(cost.map(|cost| cost.new))?;
                sheet.number(cost.map(|cost| cost.change))?;
            }
            sheet.end_row()?;
        }
        Ok(())
    }
}

impl Diff<'_> {
    fn grid(&self) -> Grid {
        let cells = |row: &FunctionChange<'_>| {
            vec![
                row.own.signed(self.unit),
                row.status.map_or_else(|| row.own.relative(), |status| status.word().to_owned()),
                readable(row.own.old, self.unit),
                readable(row.own.new, self.unit),
                row.inclusive.map(|cost| cost.signed(self.unit)).unwrap_or_default(),
                row.symbol.name.to_owned(),
                position(&row.symbol),
            ]
        };
        let mut columns = ["Self change", "%", "Old self", "New self", "Inclusive change"]
            .map(Column::Number)
            .to_vec();
        columns.extend([Column::Function("Function"), Column::Path("Position")]);
        let rows = self.functions.iter().map(cells).collect();
        Grid { title: "Largest changes".to_owned(), columns, rows }
    }
}
