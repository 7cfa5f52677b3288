//! One table of a report: which lines are its rows, and what its total holds beyond them.

use super::figures::{Figures, Quantity};
use super::line::Layout;
use crate::base::error::{Position, Result};
use crate::input::lines::Line;
use crate::model::{ProfileBuilder, Symbol, UNLISTED};

pub(super) struct Table {
    layout: Layout,
    quantity: Quantity,
    pub(super) start: Position,
    pub(super) total: Option<i64>,
    sum_of_rows: i64,
    last_figure: i64,
    /// The length of the heading. Figures are aligned to the right, so a whole row is as long.
    width: usize,
    /// The heading still has the runs of blanks that pasting may reduce to one.
    is_padded: bool,
    last_row_was_aligned: bool,
    /// Other text has come since the last row, so the table may have ended.
    pub(super) is_interrupted: bool,
}

impl Table {
    pub(super) fn new(layout: Layout, quantity: Quantity, heading: Line<'_>) -> Self {
        Self {
            layout,
            quantity,
            start: heading.position,
            total: None,
            sum_of_rows: 0,
            last_figure: i64::MIN,
            width: heading.bytes.len(),
            is_padded: has_padding(&heading.text()),
            last_row_was_aligned: false,
            is_interrupted: false,
        }
    }

    /// Adds the figure of a row. Returns false if the line is no row of this table.
    pub(super) fn add_row(
        &mut self,
        text: &str,
        line: Line<'_>,
        figures: &mut Figures,
        profile: &mut ProfileBuilder,
    ) -> Result<bool> {
        let Some((subject, value)) = self.layout.parse_row(text)? else { return Ok(false) };
        let lacks_digits =
            !line.terminated && self.last_row_was_aligned && line.bytes.len() < self.width;
        if lacks_digits || self.is_interrupted && !self.goes_on_with(text, value) {
            return Ok(false);
        }
        self.is_interrupted = false;
        self.last_row_was_aligned = line.bytes.len() == self.width && has_padding(text);
        self.last_figure = value;
        if subject.is_total() {
            self.total = Some(value);
        } else {
            figures.add(self.quantity, subject.frame(profile), value)?;
            self.sum_of_rows = self.sum_of_rows.saturating_add(value);
        }
        Ok(true)
    }

    /// Whether DTrace could have printed this row next: it pads each one, and sorts them by figure.
    fn goes_on_with(&self, row: &str, figure: i64) -> bool {
        if self.is_padded { has_padding(row) } else { figure >= self.last_figure }
    }

    pub(super) fn close(self, figures: &mut Figures, profile: &mut ProfileBuilder) -> Result<()> {
        let rest = self.total.unwrap_or(0).saturating_sub(self.sum_of_rows);
        // Rows can exceed the total: Ruby's count of calls leaves out object creation.
        if self.total.is_none() || rest <= 0 || self.quantity == Quantity::InclusiveTime {
            return Ok(());
        }
        figures.add(self.quantity, profile.frame(Symbol::native(UNLISTED)), rest)
    }
}

fn has_padding(line: &str) -> bool {
    line.trim_start().contains("  ")
}
