//! Self cost per source line.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Ranking, TopOptions, amount_cells};
use crate::analysis::report::json::{PerMetric, is_zero};
use crate::analysis::report::{Column, Grid};
use crate::base::error::{Error, Result};
use crate::model::{FunctionId, MetricId, Profile};

#[derive(Serialize)]
pub(super) struct LineRow<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    file: &'a str,
    /// Left out for the part of a function's cost that has no line.
    #[serde(skip_serializing_if = "is_zero")]
    line: u32,
    #[serde(rename = "self")]
    own: PerMetric<'a>,
    #[serde(skip)]
    shown: i64,
}

pub(super) fn hottest<'a>(
    profile: &'a Profile,
    functions: &[FunctionId],
    request: &TopOptions,
) -> Result<Vec<LineRow<'a>>> {
    // Another tool's label says where the function was running, not where it is defined.
    let line_of = |frame| match (
        profile.frames[frame].line,
        profile.symbol(profile.frames[frame].function),
    ) {
        (0, symbol) if symbol.origin == crate::model::Origin::AsWritten && symbol.column == 0 => {
            symbol.line
        }
        (line, _) => line,
    };
    if profile.frames.ids().all(|frame| line_of(frame) == 0) {
        return Err(Error::unsupported(
            "costs by line need the lines that were running, and this input has none \
             (for perf, add `-F +srcline`; for hotshot, record with `lineevents=1`)",
        ));
    }
    if profile.default_metric().counts_calls() {
        return Err(Error::unsupported("calls belong to whole functions, and not to lines"));
    }
    let wanted: BTreeSet<FunctionId> = functions.iter().copied().collect();
    let mut sums: BTreeMap<_, BTreeMap<MetricId, i64>> = BTreeMap::new();
    let sampled = profile.samples.values().map(|(row, metric, value)| {
        ((profile.stacks.node(profile.samples.key(row).stack).frame, metric), value)
    });
    for ((frame, metric), value) in
        sampled.chain(profile.graph.own.iter().map(|(&key, &value)| (key, value)))
    {
        let function = profile.frames[frame].function;
        if wanted.contains(&function) && !profile.metrics[metric].counts_calls() {
            let line = sums.entry((profile.running_file(frame), line_of(frame), function));
            *line.or_default().entry(metric).or_default() += value;
        }
    }
    let row = |((file, line, function), values): (_, BTreeMap<MetricId, i64>)| LineRow {
        name: profile.symbol(function).name,
        file,
        line,
        own: PerMetric(
            values
                .iter()
                .map(|(&id, &value)| (profile.metrics[id].name.as_str(), value))
                .filter(|(_, value)| *value != 0)
                .collect(),
        ),
        shown: values.get(&profile.default_metric).copied().unwrap_or(0),
    };
    let mut rows: Vec<LineRow<'_>> = sums.into_iter().map(row).collect();
    if request.ranking != Some(Ranking::Name) {
        rows.sort_by_key(|row| Reverse(row.shown.unsigned_abs()));
    }
    rows.truncate(request.limit);
    Ok(rows)
}

pub(super) fn grid(profile: &Profile, rows: &[LineRow<'_>]) -> Grid {
    let cells = |row: &LineRow<'_>| {
        let place = match (row.file, row.line) {
            ("", 0) => "(no line)".to_owned(),
            (file, 0) => format!("{file} (no line)"),
            (file, line) => format!("{file}:{line}"),
        };
        [amount_cells(profile, Some(row.shown)), [place, row.name.to_owned()]].concat()
    };
    Grid {
        title: "By source line".to_owned(),
        columns: vec![
            Column::Number("Self"),
            Column::Number("%"),
            Column::Text("Line"),
            Column::Text("Function"),
        ],
        rows: rows.iter().filter(|row| row.shown != 0).map(cells).collect(),
    }
}
