//! Refusing views that look like a call tree and are not one, since their rows would count the
//! same weight several times.

use crate::base::error::{Error, Result};
use crate::formats::shared::indented_tree::Row;

/// Percentages are shown to a tenth, so each can be this much too high.
const PERCENT_ROUNDING: f64 = 0.1;

#[derive(Default)]
pub(super) struct ShapeCheck {
    /// The indentation of the rows that have no parent.
    root_indent: Option<usize>,
    /// The least that the percentages of those rows add up to.
    root_percent: f64,
    previous: Option<Expectation>,
}

/// What the weights of a row say of the row after it.
enum Expectation {
    /// It has no parent, and weight that is not its own, so a child must follow.
    Child { indent: usize },
    /// It is an outermost function and owns all its weight, so no child of any weight can follow.
    NoChild { indent: usize, rounding: i64 },
}

impl ShapeCheck {
    pub(super) fn check(
        &mut self,
        row: &Row,
        percent: Option<f64>,
        is_outermost_function: bool,
    ) -> Result<()> {
        match self.previous.take() {
            Some(Expectation::Child { indent }) if row.indent <= indent => return Err(flat()),
            Some(Expectation::NoChild { indent, rounding })
                if row.indent > indent && row.inclusive > rounding =>
            {
                return Err(inverted());
            }
            _ => {}
        }
        let indent = row.indent;
        let is_root = self.root_indent.is_none_or(|root_indent| indent <= root_indent);
        if is_root {
            self.root_indent = Some(indent);
            self.root_percent += percent.map_or(0.0, |percent| percent - PERCENT_ROUNDING);
        }
        if self.root_percent > 100.0 {
            return Err(flat());
        }
        self.previous = match row.own {
            Some(own) if is_root && row.inclusive - own > row.rounding => {
                Some(Expectation::Child { indent })
            }
            Some(own) if is_outermost_function && own == row.inclusive => {
                Some(Expectation::NoChild { indent, rounding: row.rounding })
            }
            _ => None,
        };
        Ok(())
    }
}

fn flat() -> Error {
    Error::malformed(
        "the rows are no tree: their indentation is lost, or Top Functions was on; \
         copy the call tree again",
    )
}

fn inverted() -> Error {
    Error::unsupported("the call tree is inverted; turn off Invert Call Tree and copy it again")
}
