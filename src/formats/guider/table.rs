//! A table of functions, each with the backtraces that led to it.
//!
//! ```text
//!   33.3% | fib[/srv/till] <Cnt: 300>
//!             40.0% |  <- fib[/srv/till] * 2 <- step[/srv/till]
//!                      <- main[/srv/till] <Cnt: 120>
//!
//!   10256K( 2048/ 0/ 8208)| memset | AVR: 1.563 / MIN: 1.560 / MAX: 1.568 | /lib/libc.so
//!     + 10256K( 2048/ 0/ 8208)| <- fill [/srv/till] <- main [/srv/till]
//! ```

use super::figure::{Figure, split_count};
use super::frames::{self, Run};
use super::tally::Tally;
use super::title::{Code, Measure, Title};
use crate::base::error::{Position, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::input::lines::Line;
use crate::model::{ProfileBuilder, Symbol, ThreadId, UNLISTED, Unit, apportion};

const BAD_LINE: &str = "skipped a line that is not a function or its backtrace";

pub(super) struct Table {
    measure: Measure,
    thread: ThreadId,
    total: Option<Figure>,
    code: Code,
    has_cells: bool,
    promises_counts: bool,
    rows: Vec<Row>,
    /// Whether a backtrace that comes now is the last row's.
    row_is_open: bool,
    wrapped: Wrapped,
    /// Whether the last line was a rule, as at the end of a whole table.
    is_ruled_off: bool,
    /// A line that was damage if the table goes on after it, and otherwise came after the table.
    doubtful_line: Option<Position>,
}

struct Row {
    function: Entry,
    backtraces: Vec<Entry>,
}

struct Entry {
    figure: Figure,
    frames: Vec<Run>,
    position: Position,
}

/// What a line that starts with `<-` continues.
#[derive(Default)]
enum Wrapped {
    #[default]
    Nothing,
    Backtrace(Backtrace),
    /// Where pages were freed, or a backtrace that has been skipped.
    Unwanted,
}

struct Backtrace {
    figure: Figure,
    text: String,
    position: Position,
    /// funcrec's table of kernel ticks has whole stacks for rows.
    is_row: bool,
}

impl Table {
    pub(super) fn new(title: &Title<'_>, measure: Measure, profile: &mut ProfileBuilder) -> Self {
        Self {
            measure,
            thread: profile.thread(title.thread()),
            total: title.total(),
            code: title.code(),
            has_cells: title.has_cells(),
            promises_counts: title.promises_counts(),
            rows: Vec::new(),
            row_is_open: false,
            wrapped: Wrapped::Nothing,
            is_ruled_off: false,
            doubtful_line: None,
        }
    }

    pub(super) fn is_ruled_off(&self) -> bool {
        self.is_ruled_off
    }

    pub(super) fn has_rows(&self) -> bool {
        !self.rows.is_empty()
    }

    pub(super) fn read_line(
        &mut self,
        text: &str,
        line: &Line<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        match (&mut self.wrapped, text.starts_with("<-")) {
            (Wrapped::Backtrace(backtrace), true) => {
                backtrace.text.extend([" ", text]);
                return limits::RECORD_BYTES.check(backtrace.text.len());
            }
            (Wrapped::Unwanted, true) => return Ok(()),
            _ => {}
        }
        if text.bytes().all(|byte| byte == b'-') {
            self.close_backtrace(profile);
            (self.row_is_open, self.is_ruled_off) = (false, true);
        } else if text.starts_with("[FREE]") {
            self.close_backtrace(profile);
            self.wrapped = Wrapped::Unwanted;
        } else if self.take_row(text, line, profile).is_some() {
            self.is_ruled_off = false;
        } else {
            self.skip(text, line, profile);
            return Ok(());
        }
        if let Some(position) = self.doubtful_line.take() {
            profile.warn(Warning::skipped(BAD_LINE).at(position));
        }
        profile.check_limits()
    }

    /// Starts a function or a backtrace. `None` if the line is neither.
    fn take_row(
        &mut self,
        text: &str,
        line: &Line<'_>,
        profile: &mut ProfileBuilder,
    ) -> Option<()> {
        let (figure, rest) = text.split_once('|')?;
        let (rest, position) = (rest.trim_start(), line.position);
        let (is_marked, figure) = figure.strip_prefix('+').map_or((false, figure), |it| (true, it));
        let is_chain = rest.starts_with("<-");
        let is_row = !is_marked && (self.has_cells || !is_chain);
        self.close_backtrace(profile);
        let whole = match is_row {
            true => self.total,
            false => Some(self.rows.last().filter(|_| self.row_is_open)?.function.figure),
        };
        let share = whole.and_then(|whole| Figure::parse_share(figure, whole.value));
        let figure = share
            .or_else(|| Figure::parse(figure.split('(').next()?).filter(|_| self.has_cells))?;
        if is_marked || is_chain {
            let backtrace = Backtrace { figure, text: rest.to_owned(), position, is_row };
            self.wrapped = Wrapped::Backtrace(backtrace);
            return Some(());
        }
        let (label, count) = split_count(rest);
        if count.is_none() && self.promises_counts && !line.terminated {
            return None;
        }
        let (name, path) =
            if self.has_cells { split_cells(label) } else { frames::split_path(label) };
        let frames = vec![Run::once(frames::frame(name, path, self.code, profile))];
        self.open_row(Entry { figure: count.unwrap_or(figure), frames, position });
        Some(())
    }

    fn open_row(&mut self, function: Entry) {
        self.rows.push(Row { function, backtraces: Vec::new() });
        self.row_is_open = true;
    }

    fn close_backtrace(&mut self, profile: &mut ProfileBuilder) {
        let Wrapped::Backtrace(backtrace) = std::mem::take(&mut self.wrapped) else { return };
        let (text, count) = split_count(&backtrace.text);
        let entry = Entry {
            figure: count.unwrap_or(backtrace.figure),
            frames: frames::parse_backtrace(text, self.code, profile),
            position: backtrace.position,
        };
        match self.rows.last_mut() {
            Some(row) if !backtrace.is_row => row.backtraces.push(entry),
            _ => self.open_row(entry),
        }
    }

    fn skip(&mut self, text: &str, line: &Line<'_>, profile: &mut ProfileBuilder) {
        let was_row = text.contains("Cnt: ") || text.contains("% |") || text.contains("<- ");
        let is_among_rows = !self.rows.is_empty() && !self.is_ruled_off;
        if was_row || is_among_rows {
            let warning = match line.terminated {
                true => Warning::skipped(BAD_LINE),
                false => cut_off(),
            };
            profile.warn(warning.at(line.position));
        } else {
            let is_decor = text.starts_with("==") || text.contains('|');
            self.doubtful_line = (!is_decor).then_some(line.position);
        }
        if was_row {
            // The backtraces of a row that is lost must not pass to the row before it.
            self.close_backtrace(profile);
            self.row_is_open &= text.contains("<- ");
            self.wrapped = Wrapped::Unwanted;
        }
    }

    pub(super) fn finish(
        mut self,
        end: Position,
        tally: &mut Tally,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        if !self.is_ruled_off {
            profile.warn(cut_off().at(end));
        }
        // A backtrace that has not reached its count lacks its outer frames.
        let is_uncounted = |last: &Backtrace| split_count(&last.text).1.is_none();
        let lacks_count = matches!(&self.wrapped, Wrapped::Backtrace(last) if is_uncounted(last));
        if !(self.promises_counts && lacks_count) {
            self.close_backtrace(profile);
        }
        tally.weights(&self.measure)?;
        let target = (&self.measure, self.thread);
        let (weights, unlisted) = self.row_weights(profile);
        for (row, weight) in self.rows.iter().zip(weights) {
            let shares = row.backtrace_weights(weight, profile);
            let without_callers = weight - shares.iter().sum::<i64>();
            tally.add(target, [&row.function.frames, &[]], without_callers, profile)?;
            for (backtrace, share) in row.backtraces.iter().zip(shares) {
                tally.add(target, [&row.function.frames, &backtrace.frames], share, profile)?;
            }
        }
        let frames = [Run::once(profile.frame(Symbol::native(UNLISTED)))];
        tally.add(target, [&frames, &[]], unlisted, profile)
    }

    /// The weight of each row, and what the total holds beyond them.
    fn row_weights(&self, profile: &mut ProfileBuilder) -> (Vec<i64>, i64) {
        let functions = self.rows.iter().map(|row| &row.function);
        let (weights, sum) = weights_of(functions, profile);
        let total = self.total.unwrap_or(sum);
        // A total in bytes is rounded more coarsely than its rows, and some have the wrong unit.
        let is_reliable = self.measure.unit == Unit::Count;
        match (sum.agrees_with(total), is_reliable) {
            (true, true) => (apportion(total.value, &weights), 0),
            (true, false) => (weights, 0),
            (false, _) if sum.value < total.value => (weights, total.value - sum.value),
            (false, is_reliable) => {
                if let Some(first) = self.rows.first().filter(|_| is_reliable) {
                    let warning = Warning::repaired("a table's rows add up to more than its total");
                    profile.warn(warning.at(first.function.position));
                }
                (weights, 0)
            }
        }
    }
}

impl Row {
    /// They add up to the row's weight at most.
    fn backtrace_weights(&self, weight: i64, profile: &mut ProfileBuilder) -> Vec<i64> {
        let (weights, sum) = weights_of(self.backtraces.iter(), profile);
        let is_whole = sum.agrees_with(self.function.figure);
        if !is_whole && sum.value > weight {
            let warning = Warning::repaired("scaled down backtraces that exceed their function");
            profile.warn(warning.at(self.function.position));
        }
        if is_whole || sum.value > weight { apportion(weight, &weights) } else { weights }
    }
}

/// The entries' values and their sum. Says so if any of them is not exact.
fn weights_of<'a>(
    entries: impl Iterator<Item = &'a Entry> + Clone,
    profile: &mut ProfileBuilder,
) -> (Vec<i64>, Figure) {
    for entry in entries.clone().filter(|entry| entry.figure.error > 0) {
        let warning = Warning::estimated("a weight comes from a rounded percentage or size");
        profile.warn(warning.at(entry.position));
    }
    let figures = entries.map(|entry| entry.figure);
    (figures.clone().map(|figure| figure.value).collect(), Figure::sum(figures))
}

/// The function and the binary in `memset | AVR: 1.563 / MIN: 1.560 | /lib/libc.so | memset.c:9`.
fn split_cells(text: &str) -> (&str, &str) {
    let mut cells = text.split("| ").map(str::trim).filter(|cell| !cell.starts_with("AVR:"));
    let mut next = || cells.next().unwrap_or_default();
    (next(), next().trim_end_matches([' ', '|']))
}

/// `Usage | Function [Path]`
pub(super) fn is_heading(text: &str) -> bool {
    text.split_once('|')
        .is_some_and(|(first, _)| first.trim_start_matches([' ', '_']).starts_with("Usage"))
}

fn cut_off() -> Warning {
    Warning::cut_off("a table is cut off; the rows that it lacks are [unlisted]")
}
