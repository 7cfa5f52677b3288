//! The named ranges of a profile, as `info` lists them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Column, Grid, readable};
use crate::model::{Profile, Unit};

/// All the ranges that have one name.
#[derive(Serialize)]
pub(super) struct MeasureRow<'a> {
    name: &'a str,
    count: i64,
    /// When the first range starts, counted from the first sample.
    start_nanoseconds: i64,
    /// The sum of the ranges' lengths.
    duration_nanoseconds: i64,
}

/// One row for each name, the earliest first.
pub(super) fn rows(profile: &Profile) -> Vec<MeasureRow<'_>> {
    let mut by_name = BTreeMap::new();
    for range in &profile.about.named_ranges {
        let row = by_name.entry(&range.name).or_insert(MeasureRow {
            name: &range.name,
            count: 0,
            start_nanoseconds: range.offset,
            duration_nanoseconds: 0,
        });
        let length = range.times.end.saturating_sub(range.times.start);
        row.count += 1;
        row.start_nanoseconds = row.start_nanoseconds.min(range.offset);
        row.duration_nanoseconds = row.duration_nanoseconds.saturating_add(length);
    }
    let mut rows: Vec<_> = by_name.into_values().collect();
    rows.sort_by_key(|row| row.start_nanoseconds);
    rows
}

pub(super) fn grid(rows: &[MeasureRow<'_>]) -> Grid {
    let cells = |row: &MeasureRow<'_>| {
        vec![
            readable(row.start_nanoseconds, Unit::Nanoseconds),
            readable(row.duration_nanoseconds, Unit::Nanoseconds),
            readable(row.count, Unit::Count),
            row.name.to_owned(),
        ]
    };
    let mut columns = ["Start", "Duration", "Count"].map(Column::Number).to_vec();
    columns.push(Column::Text("Name"));
    Grid { title: "Measures".to_owned(), columns, rows: rows.iter().map(cells).collect() }
}
