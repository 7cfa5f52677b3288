//! Functions, ranked by their cost.

use std::cmp::Reverse;

use serde::Serialize;

use super::{Ranking, count_cell};
use crate::analysis::Cost;
use crate::analysis::report::costs::{COST_COLUMNS, cost_cells};
use crate::analysis::report::{Column, Costs, Grid, json, position};
use crate::analysis::tally::Tally;
use crate::base::error::Result;
use crate::model::{FunctionId, MetricId, Profile, Symbol, Table};

/// A function and what it costs.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct FunctionRow<'a> {
    /// The function.
    #[serde(flatten, serialize_with = "json::symbol")]
    pub symbol: Symbol<'a>,
    /// Its costs.
    #[serde(flatten)]
    pub costs: Costs<'a>,
}

/// A row for each of these functions, with its costs in these metrics.
pub(in crate::analysis::report) fn rows<'a>(
    profile: &'a Profile,
    functions: &[FunctionId],
    metrics: &[MetricId],
) -> Result<Vec<FunctionRow<'a>>> {
    let mut row_of = Table::filled(None, profile.function_count());
    for (row, &function) in functions.iter().enumerate() {
        row_of[function] = Some(row);
    }
    let mut tally =
        Tally::new(profile, functions.len(), |frame| row_of[profile.frames[frame].function]);
    let costs = Costs::of_rows(profile, metrics, functions.len(), |metric| {
        tally.costs(metric, |row, _| profile.graph.inclusive.get(functions[row], metric))
    })?;
    let row = |(&function, costs)| FunctionRow { symbol: profile.symbol(function), costs };
    Ok(functions.iter().zip(costs).map(row).collect())
}

/// What every function is ranked by: its cost in the default metric, and its calls.
pub(in crate::analysis::report) struct FunctionCosts<'a> {
    profile: &'a Profile,
    costs: Table<FunctionId, Cost>,
    calls: Option<Table<FunctionId, Cost>>,
}

impl<'a> FunctionCosts<'a> {
    pub(in crate::analysis::report) fn new(profile: &'a Profile) -> Self {
        let calls = profile.calls_metric().map(|metric| profile.costs(metric));
        Self { profile, costs: profile.costs(profile.default_metric), calls }
    }

    fn calls(&self, function: FunctionId) -> Option<i64> {
        self.calls.as_ref()?[function].own
    }

    /// The size of what a function is ranked by, since a difference can be negative.
    pub(super) fn rank(&self, function: FunctionId, ranking: Ranking) -> u64 {
        let value = match ranking {
            Ranking::Own => self.costs[function].own,
            Ranking::Inclusive => self.costs[function].inclusive,
            Ranking::Calls => self.calls(function),
            Ranking::Name => None,
        };
        value.unwrap_or(0).unsigned_abs()
    }

    /// All the functions, in order.
    pub(in crate::analysis::report) fn ranked(&self, ranking: Ranking) -> Vec<FunctionId> {
        let mut functions: Vec<FunctionId> = self.costs.ids().collect();
        if ranking != Ranking::Name {
            functions.sort_by_cached_key(|&id| {
                Reverse([ranking, Ranking::Own, Ranking::Inclusive].map(|by| self.rank(id, by)))
            });
        }
        functions
    }

    /// The table of the first functions that have any of what they are ranked by.
    pub(super) fn top_grid(&self, ranking: Ranking, limit: usize) -> Grid {
        let title = match ranking {
            Ranking::Own => "By self cost",
            Ranking::Inclusive => "By inclusive cost",
            Ranking::Calls => "By calls",
            Ranking::Name => "By name",
        };
        let has_any = |&id: &FunctionId| ranking == Ranking::Name || self.rank(id, ranking) != 0;
        self.grid(title, self.ranked(ranking).into_iter().filter(has_any).take(limit))
    }

    pub(super) fn grid(&self, title: &str, functions: impl Iterator<Item = FunctionId>) -> Grid {
        let row = |id| {
            let symbol = self.profile.symbol(id);
            let calls = self.calls(id).filter(|_| !self.profile.default_metric().counts_calls());
            let mut cells = cost_cells(self.profile, self.costs[id]);
            cells.extend([count_cell(calls), symbol.name.to_owned(), position(&symbol)]);
            cells
        };
        let mut columns = COST_COLUMNS.to_vec();
        columns.extend([
            Column::Number("Calls"),
            Column::Function("Function"),
            Column::Path("Position"),
        ]);
        Grid { title: title.to_owned(), columns, rows: functions.map(row).collect() }
    }
}
