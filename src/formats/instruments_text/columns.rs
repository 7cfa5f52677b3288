//! The heading of a call tree, and the cells of the rows beneath it.

use super::amount::{self, Amount};

const WEIGHT_HEADINGS: [&str; 4] = ["Weight", "Running Time", "Bytes Used", "Cycles"];

/// Where the weights are among a row's cells.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    inclusive: usize,
    /// The column of self weights, with the unit that its heading gives, if any.
    own: Option<(usize, &'static str)>,
}

pub(super) struct Cells<'a> {
    pub(super) inclusive: Amount,
    /// The row's share of the whole recording.
    pub(super) percent: Option<f64>,
    pub(super) own: Option<Amount>,
    /// The name, with its indentation.
    pub(super) symbol: &'a str,
}

impl Columns {
    /// `Weight⇥Self Weight⇥⇥Symbol Name`
    pub(super) fn of_heading(line: &str) -> Option<Self> {
        let (cells, symbol) = line.trim().rsplit_once('\t')?;
        if !symbol.trim().starts_with("Symbol Name") {
            return None;
        }
        let cells = cells.split('\t').map(str::trim);
        let inclusive = cells.clone().position(|cell| WEIGHT_HEADINGS.contains(&cell))?;
        let own = cells.enumerate().find_map(|(at, cell)| match cell {
            "Self (ms)" => Some((at, "ms")),
            "Self" if line.contains("Running Time") => Some((at, "ms")),
            "Self" | "Self Weight" | "Self Bytes" | "Self Cycles" => Some((at, "")),
            _ => None,
        });
        Some(Self { inclusive, own })
    }

    /// `17.0ms    0.3%⇥1⇥ ⇥    parse()`
    pub(super) fn split(self, line: &str) -> Option<Cells<'_>> {
        let (cells, symbol) = line.trim_start().rsplit_once('\t')?;
        // No name has control characters, and bytes that overwrote a line break often do.
        if symbol.contains(char::is_control) {
            return None;
        }
        let cell = |column| cells.split('\t').nth(column);
        let own = match self.own {
            Some((column, unit)) => Some(Amount::parse(cell(column)?, unit)?),
            None => None,
        };
        let weight = cell(self.inclusive)?;
        let inclusive = Amount::parse(weight, "")?;
        Some(Cells { inclusive, percent: amount::percent(weight), own, symbol })
    }
}
