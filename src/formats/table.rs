//! The table of formats, as a terminal shows it.

use super::api::{Detail, Format};
use crate::analysis::report::{Column, Grid, Page};

const DETAILS: [(&str, Detail); 5] = [
    ("Stacks", Detail::Stacks),
    ("Lines", Detail::Lines),
    ("Calls", Detail::Calls),
    ("Threads", Detail::Threads),
    ("Order", Detail::TimeOrder),
];

impl Format {
    /// A table for a terminal, with a row for each format: whether it is read and written, and
    /// what it keeps.
    pub fn table() -> String {
        let mut rows: Vec<Vec<String>> = Self::all().map(Self::row).collect();
        rows.sort();
        let mut titles = vec!["Name", "Read", "Write"];
        titles.extend(DETAILS.map(|(title, _)| title));
        titles.push("What it is");
        let grid = Grid {
            title: "Formats, and what each keeps. `profconv formats NAME` says how to record one."
                .to_owned(),
            columns: titles.into_iter().map(Column::Text).collect(),
            rows,
        };
        Page { grids: vec![grid], ..Page::default() }.to_text()
    }

    fn row(&self) -> Vec<String> {
        let mark = |holds: bool| if holds { "yes" } else { "-" };
        let mut cells = vec![self.name, mark(self.is_readable()), mark(self.is_writable())];
        cells.extend(DETAILS.map(|(_, detail)| mark(self.keeps(detail))));
        cells.push(self.summary);
        cells.into_iter().map(str::to_owned).collect()
    }
}
