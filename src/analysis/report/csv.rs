//! Reports as RFC 4180 rows, in which a spreadsheet takes text as text and numbers as numbers.

use std::io::{self, Write};

use csv::{Terminator, Writer, WriterBuilder};

use super::Costs;
use crate::base::text::printable;
use crate::model::{Profile, Symbol};

/// The titles of what [`Sheet::symbol`] writes.
pub(super) const SYMBOL_TITLES: [&str; 5] = ["function", "module", "file", "line", "column"];

/// Writes a table, one cell at a time.
pub(super) struct Sheet<'a>(Writer<&'a mut dyn Write>);

pub(super) fn write(
    out: &mut dyn Write,
    fill: impl FnOnce(&mut Sheet<'_>) -> io::Result<()>,
) -> io::Result<()> {
    let mut sheet = Sheet(WriterBuilder::new().terminator(Terminator::CRLF).from_writer(out));
    fill(&mut sheet)?;
    sheet.0.flush()
}

impl Sheet<'_> {
    fn cell(&mut self, text: &str) -> io::Result<()> {
        self.0.write_field(text).map_err(as_io_error)
    }

    pub(super) fn end_row(&mut self) -> io::Result<()> {
        self.0.write_record(None::<&[u8]>).map_err(as_io_error)
    }

    /// Text that a spreadsheet would run or convert gets the apostrophe that marks a cell as text.
    pub(super) fn text(&mut self, text: &str) -> io::Result<()> {
        let text = printable(text);
        if needs_mark(&text) { self.cell(&format!("'{text}")) } else { self.cell(&text) }
    }

    /// An unknown number leaves the cell empty.
    pub(super) fn number(&mut self, number: Option<i64>) -> io::Result<()> {
        let mut digits = itoa::Buffer::new();
        self.cell(number.map_or("", |number| digits.format(number)))
    }

    /// A line or a column, of which zero means unknown.
    pub(super) fn ordinal(&mut self, number: u32) -> io::Result<()> {
        self.number((number != 0).then_some(number.into()))
    }

    pub(super) fn symbol(&mut self, symbol: &Symbol<'_>) -> io::Result<()> {
        [symbol.name, symbol.module, symbol.file].iter().try_for_each(|text| self.text(text))?;
        self.ordinal(symbol.line)?;
        self.ordinal(symbol.column)
    }

    /// Writes the header row: these titles, then those of what [`Self::end_with_costs`] writes.
    pub(super) fn header(&mut self, titles: &[&str], profile: &Profile) -> io::Result<()> {
        titles.iter().try_for_each(|text| self.text(text))?;
        for metric in profile.metrics() {
            self.text(&format!("self {metric}"))?;
            if !metric.counts_calls() {
                self.text(&format!("inclusive {metric}"))?;
            }
        }
        self.end_row()
    }

    pub(super) fn end_with_costs(
        &mut self,
        costs: &Costs<'_>,
        profile: &Profile,
    ) -> io::Result<()> {
        // The values are in the order of the metrics, less those that are unknown.
        let mut own = costs.own.iter().peekable();
        let mut inclusive = costs.inclusive.iter().peekable();
        for metric in profile.metrics() {
            let is_of_metric = |(name, _): &(&str, i64)| *name == metric.name;
            self.number(own.next_if(is_of_metric).map(|(_, value)| value))?;
            if !metric.counts_calls() {
                self.number(inclusive.next_if(is_of_metric).map(|(_, value)| value))?;
            }
        }
        self.end_row()
    }
}

/// Whether a spreadsheet would take the text for a formula, a number, a date or a truth value.
fn needs_mark(text: &str) -> bool {
    let text = text.trim_start();
    let is_part_of_number = |c: char| c.is_ascii_digit() || " .,:/-+%$()eE".contains(c);
    text.starts_with(['=', '+', '-', '@', '\''])
        || text.contains(|c: char| c.is_ascii_digit()) && text.chars().all(is_part_of_number)
        || ["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Keeps the kind of a failed write, by which a closed pipe is known.
fn as_io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => io::Error::other(error),
    }
}
