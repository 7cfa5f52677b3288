//! The lines of a table of functions, each with the backtraces that led to it.
//!
//! ```text
//!   33.3% | fib[/srv/till] <Cnt: 300>
//!             40.0% |  <- fib[/srv/till] * 2 <- step[/srv/till]
//!                      <- main[/srv/till] <Cnt: 120>
//!
//!   10256K( 2048/ 0/ 8208)| memset | AVR: 1.563 / MIN: 1.560 / MAX: 1.568 | /lib/libc.so
//!     + 10256K( 2048/ 0/ 8208)| <- fill [/srv/till] <- main [/srv/till]
//! ```

use super::figure::{Figure, split_count, total_time};
use super::frames::{self, Run};
use super::rows::{Entry, Row, Rows};
use super::tally::{self, Tally};
use super::title::{Code, Title};
use crate::base::error::{Position, Result};
use crate::base::warning::Warning;
use crate::input::lines::Line;
use crate::model::{Metric, ProfileBuilder};

pub(super) struct Table {
    rows: Rows,
    code: Code,
    has_cells: bool,
    promises_counts: bool,
    /// The `Tot` of a row is the time within its calls, and not that between them.
    has_times: bool,
    /// A backtrace that comes now is the last row's.
    row_is_open: bool,
    wrapped: Wrapped,
    /// The last line was one that can end a whole table.
    is_ruled_off: bool,
}

/// What a line that starts with `<-` continues.
#[derive(Default)]
enum Wrapped {
    #[default]
    Nothing,
    Backtrace(Backtrace),
    /// The stack that freed some pages, which has no weight of its own.
    Freeing,
}

/// A backtrace whose last line may still be to come.
struct Backtrace {
    figure: Figure,
    text: String,
    position: Position,
    /// It is a row itself, as in funcrec's table of kernel ticks.
    is_row: bool,
}

impl Table {
    pub(super) fn new(title: &Title<'_>, metric: Metric, profile: &mut ProfileBuilder) -> Self {
        let has_times = metric == tally::system_calls();
        let thread = profile.thread(title.thread());
        Self {
            rows: Rows { metric, thread, total: title.total(), rows: Vec::new() },
            code: title.code(),
            has_cells: title.has_cells(),
            promises_counts: title.promises_counts(),
            has_times,
            row_is_open: false,
            wrapped: Wrapped::Nothing,
            is_ruled_off: false,
        }
    }

    pub(super) fn is_ruled_off(&self) -> bool {
        self.is_ruled_off
    }

    pub(super) fn read_line(&mut self, text: &str, line: &Line<'_>, profile: &mut ProfileBuilder) {
        if self.take(text, line, profile) {
            return profile.note_record();
        }
        // The missing rule shows that cut, and gives its warning.
        if !line.terminated && !self.is_ruled_off {
            return;
        }
        let warning = Warning::skipped("skipped a line that is not a function or its backtrace");
        profile.note_stray(warning.at(line.position));
        // If this was a row, its backtraces must not pass to the row before it.
        if !text.contains("<- ") {
            self.close_backtrace(profile);
            self.row_is_open = false;
        }
    }

    /// Takes in a line of the table. Returns false if the line is none.
    fn take(&mut self, text: &str, line: &Line<'_>, profile: &mut ProfileBuilder) -> bool {
        if text.starts_with("<-") {
            if let Wrapped::Backtrace(backtrace) = &mut self.wrapped {
                backtrace.text.extend([" ", text]);
            }
            return !matches!(self.wrapped, Wrapped::Nothing);
        }
        if text.starts_with("---more---") {
            // The terminal was full. A backtrace that it cut lacks its outer frames.
            self.wrapped = Wrapped::Nothing;
            self.is_ruled_off = true;
            let message = "Guider cut a table at the terminal's height; the rest is [unlisted]";
            profile.warn(Warning::cut_off(message).at(line.position));
        } else if is_rule(text, '-') {
            self.close_backtrace(profile);
            self.row_is_open = false;
            self.is_ruled_off = true;
        } else if text.starts_with("[FREE]") {
            self.close_backtrace(profile);
            self.wrapped = Wrapped::Freeing;
        } else if is_heading(text) {
            self.has_times &= !text.contains("<Interval>");
        } else if self.take_row(text, line, profile).is_some() {
            self.is_ruled_off = false;
        } else {
            return is_rule(text, '=') || text == "None" || text.starts_with("[PMU]");
        }
        true
    }

    /// Starts a function or a backtrace. `None` if the line is neither.
    fn take_row(
        &mut self,
        text: &str,
        line: &Line<'_>,
        profile: &mut ProfileBuilder,
    ) -> Option<()> {
        let (figure, rest) = text.split_once('|')?;
        let rest = rest.trim_start();
        let position = line.position;
        let is_marked = figure.starts_with('+');
        let is_chain = rest.starts_with("<-");
        let is_row = !is_marked && (self.has_cells || !is_chain);
        self.close_backtrace(profile);
        let whole = if is_row {
            self.rows.total
        } else {
            Some(self.rows.rows.last().filter(|_| self.row_is_open)?.function.figure)
        };
        let figure = self.parse_figure(figure.trim_start_matches('+'), whole)?;
        if is_marked || is_chain {
            let backtrace = Backtrace { figure, text: rest.to_owned(), position, is_row };
            self.wrapped = Wrapped::Backtrace(backtrace);
            return Some(());
        }
        let (label, count) = split_count(rest);
        if count.is_none() && self.promises_counts {
            return None;
        }
        let (name, path) =
            if self.has_cells { split_cells(label) } else { frames::split_path(label) };
        let frames = vec![Run::once(frames::frame(name, path, self.code, profile))];
        let function = Entry { figure: count.unwrap_or(figure), frames, position };
        let time = total_time(rest).filter(|_| self.has_times);
        self.open_row(Row { time, ..Row::new(function) });
        Some(())
    }

    /// The first cell of a line: a percentage of `whole`, or in funcrec a count or a size too.
    fn parse_figure(&self, cell: &str, whole: Option<Figure>) -> Option<Figure> {
        let share = whole.and_then(|whole| Figure::parse_share(cell, whole.value));
        share.or_else(|| Figure::parse(cell.split('(').next()?).filter(|_| self.has_cells))
    }

    fn open_row(&mut self, row: Row) {
        self.rows.rows.push(row);
        self.row_is_open = true;
    }

    fn close_backtrace(&mut self, profile: &mut ProfileBuilder) {
        let Wrapped::Backtrace(backtrace) = std::mem::take(&mut self.wrapped) else { return };
        let (text, count) = split_count(&backtrace.text);
        if count.is_none() && self.promises_counts {
            let warning = Warning::skipped("skipped a backtrace that lacks its last line");
            return profile.warn(warning.at(backtrace.position));
        }
        let entry = Entry {
            figure: count.unwrap_or(backtrace.figure),
            frames: frames::parse_backtrace(text, self.code, profile),
            position: backtrace.position,
        };
        match self.rows.rows.last_mut() {
            Some(row) if !backtrace.is_row => row.backtraces.push(entry),
            _ => self.open_row(Row::new(entry)),
        }
    }

    /// Adds the table's weight, and returns whether the table was whole.
    pub(super) fn finish(
        mut self,
        tally: &mut Tally,
        profile: &mut ProfileBuilder,
    ) -> Result<bool> {
        // A backtrace that is cut before its count lacks its outer frames.
        let is_uncounted = |last: &Backtrace| split_count(&last.text).1.is_none();
        let lacks_count = matches!(&self.wrapped, Wrapped::Backtrace(last) if is_uncounted(last));
        if !(self.promises_counts && lacks_count) {
            self.close_backtrace(profile);
        }
        self.rows.add_to(tally, profile)?;
        Ok(self.is_ruled_off)
    }
}

/// The function and the binary in `memset | AVR: 1.563 / MIN: 1.560 | /lib/libc.so | memset.c:9`.
fn split_cells(text: &str) -> (&str, &str) {
    let mut cells = text.split("| ").map(str::trim).filter(|cell| !cell.starts_with("AVR:"));
    let function = cells.next().unwrap_or_default();
    let binary = cells.next().unwrap_or_default();
    (function, binary.trim_end_matches([' ', '|']))
}

/// Whether a line is one character, repeated.
pub(super) fn is_rule(text: &str, character: char) -> bool {
    text.len() > 1 && text.chars().all(|other| other == character)
}

/// `Usage | Function [Path]`
pub(super) fn is_heading(text: &str) -> bool {
    text.split_once('|')
        .is_some_and(|(first, _)| first.trim_start_matches([' ', '_']).starts_with("Usage"))
}

/// `87.5% | fib[/srv/till] <Cnt: 1,050>`
pub(super) fn is_counted_row(text: &str) -> bool {
    text.contains("% | ") && split_count(text).1.is_some()
}
