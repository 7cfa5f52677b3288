//! Finding the tables of a report among its explanations.

use bstr::ByteSlice;

use super::rows::{FlatRow, Primary, Relative};
use crate::base::error::Result;
use crate::base::limits;
use crate::base::warning::Warning;
use crate::input::Input;
use crate::input::lines::{Line, Lines};
use crate::model::ProfileBuilder;

/// Seconds are read as microseconds, so that a hundredth can be shared among many callers.
const SECONDS_SHIFT: i32 = 6;

/// The line that names the columns of a table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Heading {
    /// ` time   seconds   seconds    calls  ms/call  ms/call  name`
    Flat { in_cycles: bool },
    /// `index % time    self  children    called     name`
    Graph,
}

impl Heading {
    pub(super) fn of(line: &[u8]) -> Option<Self> {
        if line.len() > 200 || !line.ends_with(b"name") && !line.ends_with(b"index") {
            return None;
        }
        let words: Vec<&[u8]> = line.fields_with(char::is_whitespace).collect();
        match words[..] {
            [b"time" | b"%", _, unit, b"calls", own, _, b"name"] if own.ends_with(b"/call") => {
                Some(Self::Flat { in_cycles: unit == b"cycles" })
            }
            [b"index", .., b"self", b"children", b"called", b"name"]
            | [b"index", b"%time", b"self", _, b"called+self", b"name", b"index"] => {
                Some(Self::Graph)
            }
            _ => None,
        }
    }
}

/// One function's part of the call graph.
pub(super) struct Entry {
    pub(super) callers: Vec<Relative>,
    pub(super) primary: Primary,
    pub(super) callees: Vec<Relative>,
}

#[derive(Default)]
pub(super) struct Report {
    /// Simulators for embedded targets count cycles in place of seconds.
    pub(super) in_cycles: bool,
    pub(super) flat: Vec<FlatRow>,
    pub(super) entries: Vec<Entry>,
}

impl Report {
    pub(super) fn read(input: &mut Input, profile: &mut ProfileBuilder) -> Result<Self> {
        let mut parser = Parser::default();
        let mut lines = Lines::new(input);
        let mut last = None;
        while let Some(line) = lines.next_line()? {
            if !parser.line(&line) {
                let warning = if line.terminated {
                    Warning::skipped("skipped a line that is no row of its table")
                } else {
                    Warning::cut_off("skipped the last line, which is cut off")
                };
                profile.warn(warning.at(line.position));
            }
            limits::STACKS.check(parser.rows).map_err(|error| error.at(line.position))?;
            last = Some(line.position);
        }
        if let Some(position) = last.filter(|_| parser.in_entry || !parser.callers.is_empty()) {
            profile.warn(Warning::cut_off("the call graph ends within an entry").at(position));
        }
        Ok(parser.report)
    }
}

#[derive(Default)]
struct Parser {
    report: Report,
    table: Option<Heading>,
    shift: i32,
    has_rows: bool,
    /// A blank line has followed the rows, so other text is gprof's explanation and no damage.
    is_past_rows: bool,
    /// Those of the entry whose primary line is still to come.
    callers: Vec<Relative>,
    in_entry: bool,
    rows: usize,
}

impl Parser {
    /// False for a line that stands among the rows of a table and is none.
    fn line(&mut self, line: &Line<'_>) -> bool {
        if let Some(heading) = Heading::of(line.bytes) {
            self.report.in_cycles |= heading == Heading::Flat { in_cycles: true };
            self.shift = if self.report.in_cycles { 0 } else { SECONDS_SHIFT };
            (self.table, self.has_rows, self.is_past_rows) = (Some(heading), false, false);
            return true;
        }
        let text = line.text();
        let text = text.trim_start();
        if text.is_empty() {
            self.is_past_rows = self.has_rows;
            return true;
        }
        let Some(table) = self.table else { return true };
        if !self.has_rows && self.multiplier(text) {
            return true;
        }
        let is_row = match table {
            Heading::Flat { .. } => self.flat_row(text),
            Heading::Graph => self.graph_row(text),
        };
        if is_row {
            (self.has_rows, self.is_past_rows) = (true, false);
            self.rows += 1;
        }
        is_row
            || self.is_past_rows
            || !self.has_rows && !text.starts_with(|c: char| c.is_ascii_digit())
    }

    /// `(K)     (K)`, below the heading of a table of cycles.
    fn multiplier(&mut self, text: &str) -> bool {
        self.shift = match text.split_whitespace().next() {
            Some("(K)") => 3,
            Some("(M)") => 6,
            Some("(G)") => 9,
            Some("(T)") => 12,
            _ => return false,
        };
        self.report.in_cycles = true;
        true
    }

    fn flat_row(&mut self, text: &str) -> bool {
        FlatRow::of(text, self.shift).map(|row| self.report.flat.push(row)).is_some()
    }

    fn graph_row(&mut self, text: &str) -> bool {
        if text.bytes().all(|byte| byte == b'-') {
            self.callers.clear();
            self.in_entry = false;
        } else if let Some(primary) = Primary::of(text, self.shift).filter(|it| it.label.is_indexed)
        {
            let callers = std::mem::take(&mut self.callers);
            self.report.entries.push(Entry { callers, primary, callees: Vec::new() });
            self.in_entry = true;
        } else if let Some(relative) = Relative::of(text, self.shift) {
            match self.report.entries.last_mut().filter(|_| self.in_entry) {
                Some(entry) => entry.callees.push(relative),
                None => self.callers.push(relative),
            }
        } else {
            return text == "<spontaneous>";
        }
        true
    }
}
