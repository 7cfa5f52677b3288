//! Source lines, ranked by their cost.

use std::cmp::Reverse;
use std::io;

use serde::Serialize;

use super::functions::FunctionCosts;
use super::{Ranking, TopOptions};
use crate::analysis::lines::{self, LineCosts, SharedLines, SourceLine};
use crate::analysis::report::costs::COST_COLUMNS;
use crate::analysis::report::csv::Sheet;
use crate::analysis::report::{Column, Costs, Grid};
use crate::base::error::Result;
use crate::base::json::is_zero;
use crate::model::{FunctionId, Profile};

/// A source line and what it costs.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct LineRow<'a> {
    /// The function that runs it. If several do, this is the one with the most self cost.
    pub name: &'a str,
    /// The other functions that run it, such as other instantiations of a template.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_names: Vec<&'a str>,
    /// The file, or empty.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub file: &'a str,
    /// The line, or zero for the part of a function's cost that has none.
    #[serde(skip_serializing_if = "is_zero")]
    pub line: u32,
    /// Its costs.
    #[serde(flatten)]
    pub costs: Costs<'a>,
}

/// The hottest lines of these functions.
pub(super) fn rows<'a>(
    profile: &'a Profile,
    functions: &[FunctionId],
    function_costs: &FunctionCosts<'_>,
    options: &TopOptions,
) -> Result<Vec<LineRow<'a>>> {
    let all = lines::of_functions(profile, functions, SharedLines::Joined)?;
    let costs = LineCosts::new(profile, &all)?.of(profile.default_metric);
    let shown = options.first_rows(all, costs);

    let mut metrics = options.metrics(profile);
    metrics.retain(|&metric| !profile.metrics[metric].counts_calls());
    let mut line_costs = LineCosts::new(profile, &shown)?;
    let costs = Costs::of_rows(profile, &metrics, shown.len(), |metric| line_costs.of(metric))?;
    let row = |(line, costs): (SourceLine<'a>, _)| {
        let mut functions = line.functions;
        functions.sort_by_key(|&id| Reverse(function_costs.rank(id, Ranking::Own)));
        let mut names = functions.into_iter().map(|id| profile.symbol(id).name);
        let name = names.next().unwrap_or_default();
        LineRow { name, other_names: names.collect(), file: line.file, line: line.line, costs }
    };
    Ok(shown.into_iter().zip(costs).map(row).collect())
}

pub(super) fn grid(profile: &Profile, rows: &[LineRow<'_>]) -> Grid {
    let cells = |row: &LineRow<'_>| {
        let place = match (row.file, row.line) {
            ("", 0) => "(no line)".to_owned(),
            ("", line) => format!("line {line}"),
            (file, 0) => format!("{file} (no line)"),
            (file, line) => format!("{file}:{line}"),
        };
        let others = match row.other_names.len() {
            0 => String::new(),
            count => format!("and {count} more"),
        };
        let mut cells = row.costs.cells(profile);
        cells.extend([place, row.name.to_owned(), others]);
        cells
    };
    let has_cost = |row: &&LineRow<'_>| {
        let cost = row.costs.by_default(profile);
        [cost.own, cost.inclusive].iter().any(|value| value.unwrap_or(0) != 0)
    };
    let mut columns = COST_COLUMNS.to_vec();
    columns.extend([Column::Path("Line"), Column::Function("Function"), Column::Number("")]);
    let rows = rows.iter().filter(has_cost).map(cells).collect();
    Grid { title: "By source line".to_owned(), columns, rows }
}

pub(super) fn write_rows(
    profile: &Profile,
    rows: &[LineRow<'_>],
    sheet: &mut Sheet<'_>,
) -> io::Result<()> {
    sheet.header(&["function", "file", "line"], profile)?;
    for row in rows {
        sheet.text(row.name)?;
        sheet.text(row.file)?;
        sheet.ordinal(row.line)?;
        sheet.end_with_costs(&row.costs, profile)?;
    }
    Ok(())
}
