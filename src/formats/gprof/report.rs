//! Finding the tables of a report among gprof's explanations of them.

use bstr::ByteSlice;

use super::rows::{self, FlatRow, Primary, Relative};
use crate::base::error::{Error, Position, Result};
use crate::base::warning::Warning;
use crate::input::Input;
use crate::input::lines::{Line, Lines};
use crate::model::ProfileBuilder;

/// Seconds are read as microseconds, so that a hundredth can be shared among many callers.
const SECONDS_SHIFT: i32 = 6;
/// The lines with which a report can begin, in the GNU and in the traditional layout.
const TITLES: [&str; 5] =
    ["Flat profile:", "Call graph", "call graph profile:", "granularity:", "Each sample counts"];
/// The percentages of a whole flat profile add up to this many hundredths at least. They can miss
/// 100%, since a bin of gprof's histogram may lie partly outside every function.
const LEAST_WHOLE_SHARE: i64 = 9_500;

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
    /// The source file of each static function that the closing index gives one, by its number.
    pub(super) files: Vec<(i64, String)>,
}

impl Report {
    pub(super) fn read(input: &mut Input, profile: &mut ProfileBuilder) -> Result<Self> {
        let mut parser = Parser { shift: SECONDS_SHIFT, ..Parser::default() };
        let mut lines = Lines::new(input);
        let mut end = Position::Line(1);
        while let Some(line) = lines.next_line()? {
            end = line.position;
            profile.budget().hold(size_of::<Entry>() + line.bytes.len())?;
            parser.read_line(&line, profile);
            if parser.mixes_units {
                let cause = "one report is in seconds and another in cycles; read them apart";
                return Err(Error::malformed(cause).at(end));
            }
        }
        if parser.is_cut_short() {
            profile.warn(Warning::cut_off("the report is cut off within a table").at(end));
        }
        Ok(parser.report)
    }
}

/// The part of the report that a line is in.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Section {
    #[default]
    BeforeReport,
    /// Titles and explanations, whose wording differs from one port of gprof to the next.
    Explanation,
    /// The lines between a table's heading and its first row.
    TableStart(Heading),
    Table(Heading),
    /// An empty line has followed the rows of this table, which may have ended.
    AfterTable(Heading),
    Index,
}

#[derive(Default)]
struct Parser {
    report: Report,
    section: Section,
    /// Costs are multiplied by ten to the power of this.
    shift: i32,
    /// The callers of the entry whose primary line is still to come.
    callers: Vec<Relative>,
    /// A primary line has come, and the rule that closes its entry has not.
    in_entry: bool,
    /// What the heading of the last flat profile said.
    unit_is_cycles: Option<bool>,
    mixes_units: bool,
}

impl Parser {
    fn read_line(&mut self, line: &Line<'_>, profile: &mut ProfileBuilder) {
        let text = line.text();
        let text = text.trim_start();
        if text.is_empty() {
            if let Section::Table(table) = self.section {
                self.section = Section::AfterTable(table);
            }
        } else if self.open_section(line, text) {
            profile.note_record();
        } else if let Err(warning) = self.take(text, line.position, profile) {
            let is_cut = !line.terminated && matches!(self.section, Section::Table(_));
            let cut = Warning::cut_off("skipped the last line, which is cut off");
            profile.note_stray(if is_cut { cut } else { warning }.at(line.position));
        }
    }

    /// Returns whether the line is a title or a heading.
    fn open_section(&mut self, line: &Line<'_>, text: &str) -> bool {
        self.section = if let Some(heading) = Heading::of(line.bytes) {
            if let Heading::Flat { in_cycles } = heading {
                let earlier = self.unit_is_cycles.replace(in_cycles);
                self.mixes_units |= earlier.is_some_and(|earlier| earlier != in_cycles);
                self.report.in_cycles |= in_cycles;
            }
            self.shift = if self.report.in_cycles { 0 } else { SECONDS_SHIFT };
            Section::TableStart(heading)
        } else if TITLES.iter().any(|title| text.starts_with(title)) {
            Section::Explanation
        } else if text == "Index by function name" {
            Section::Index
        } else {
            return false;
        };
        true
    }

    /// Takes in any other line that is not empty, or returns the warning for skipping it.
    fn take(
        &mut self,
        text: &str,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<(), Warning> {
        use Section::{AfterTable, BeforeReport, Explanation, Index, Table, TableStart};
        if matches!(self.section, TableStart(_)) && self.read_multiplier(text) {
            return Ok(());
        }
        if let TableStart(table) | Table(table) | AfterTable(table) = self.section
            && self.add_row(table, text, position, profile)
        {
            self.section = Table(table);
            profile.note_record();
            return Ok(());
        }
        match self.section {
            _ if rows::is_row(text) => {
                let warning = Warning::skipped("skipped a row whose table has lost its heading");
                profile.warn(warning.at(position));
            }
            Table(_) => return Err(Warning::skipped("skipped a line that is no row of its table")),
            // The traditional heading has a third line, which names the callees' columns.
            TableStart(_) if text.ends_with("children") => {}
            Index if text.starts_with(['[', '(']) => self.report.files.extend(rows::files(text)),
            BeforeReport if text.contains("cumulative") || text.ends_with("parents") => {}
            BeforeReport | Index => {
                return Err(Warning::skipped("skipped text that is not gprof's"));
            }
            TableStart(_) | AfterTable(_) | Explanation => self.section = Explanation,
        }
        Ok(())
    }

    /// Reads `(K)     (K)`, below the heading of a table of cycles. False for any other line.
    fn read_multiplier(&mut self, text: &str) -> bool {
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

    /// Returns whether the line is a row of the table.
    fn add_row(
        &mut self,
        table: Heading,
        text: &str,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> bool {
        if table == Heading::Graph {
            return self.add_graph_row(text);
        }
        let Some(row) = FlatRow::of(text, self.shift) else { return false };
        let is_first = matches!(self.section, Section::TableStart(_));
        let before = self.report.flat.last().filter(|_| !is_first).map_or(0, |row| row.cumulative);
        // Each of the three figures is rounded to a hundredth.
        let rounding = 10_i64.pow(self.shift as u32) / 50 + 1;
        if row.cumulative - before - rounding > row.own {
            let message = "skipped rows that are missing, as the cumulative column shows";
            profile.warn(Warning::skipped(message).at(position));
        }
        self.report.flat.push(row);
        true
    }

    fn add_graph_row(&mut self, text: &str) -> bool {
        if text.bytes().all(|byte| byte == b'-') {
            self.callers.clear();
            self.in_entry = false;
        } else if let Some(primary) = Primary::of(text, self.shift) {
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

    fn is_cut_short(&self) -> bool {
        let shares = self.report.flat.iter().map(|row| row.share);
        let is_partial = (1..LEAST_WHOLE_SHARE).contains(&shares.fold(0, i64::saturating_add));
        let ends_in_flat = matches!(self.section, Section::Table(Heading::Flat { .. }));
        self.in_entry || !self.callers.is_empty() || ends_in_flat && is_partial
    }
}
