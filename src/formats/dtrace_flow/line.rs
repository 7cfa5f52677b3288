//! A trace's heading, and the rows that it describes.

use crate::base::text::offset_in;
use crate::input::number;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Column {
    Cpu,
    Task,
    Time,
    Delta,
    File,
    FileAndLine,
    Type,
}

/// What a row says has happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Enter,
    Leave,
    /// A shell's builtin or command starts, and no row will say when it ends.
    CommandStarts,
    /// A shell's builtin or command ends, and no row has said when it started.
    CommandEnds,
    /// A line or an instruction runs within the open call.
    Progress,
}

/// The time of a row, in microseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum When {
    At(i64),
    /// Since the thread's last row.
    After(i64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Task {
    pub(super) pid: Option<i64>,
    pub(super) tid: Option<i64>,
}

#[derive(Debug)]
pub(super) struct Row<'a> {
    pub(super) task: Task,
    pub(super) when: When,
    pub(super) step: Step,
    pub(super) file: &'a str,
    pub(super) kind: &'a str,
    pub(super) name: &'a str,
}

/// The columns to the left of the arrows.
#[derive(Debug)]
pub(super) struct Columns(Vec<Column>);

impl Columns {
    /// `C TIME(us)  FILE  DELTA(us) -- FUNC`
    pub(super) fn parse(line: &str) -> Option<Self> {
        let (names, label) = line.split_once(" -- ")?;
        let mut columns = Vec::new();
        for name in names.split_whitespace() {
            let column = match name {
                "C" | "CPU" => Column::Cpu,
                "PID" | "PID/TID" => Column::Task,
                "TIME(us)" => Column::Time,
                "DELTA(us)" => Column::Delta,
                "FILE" => Column::File,
                "FILE:LINE" => Column::FileAndLine,
                "TYPE" => Column::Type,
                _ => return None,
            };
            if columns.contains(&column) {
                return None;
            }
            columns.push(column);
        }
        let is_timed = columns.contains(&Column::Time) || columns.contains(&Column::Delta);
        (is_timed && label.split_whitespace().count() == 1).then_some(Self(columns))
    }

    /// `0 3064660319556  shop.py  667   -> load`
    pub(super) fn parse_row<'a>(&self, line: &'a str) -> Option<Row<'a>> {
        let (mut cells, arrow, name) = split_at_arrow(line)?;
        // A file's name may hold spaces, so it is what the columns on both sides leave over.
        let is_file = |column: &Column| matches!(column, Column::File | Column::FileAndLine);
        let mut sides = self.0.splitn(2, is_file);
        let left = sides.next()?;
        let right = sides.next();
        let mut values = Values::default();
        for &column in left {
            let (cell, rest) = cells.split_once(char::is_whitespace).unwrap_or((cells, ""));
            values.set(column, cell)?;
            cells = rest.trim_start();
        }
        for &column in right.unwrap_or_default().iter().rev() {
            let (rest, cell) = cells.rsplit_once(char::is_whitespace).unwrap_or(("", cells));
            values.set(column, cell)?;
            cells = rest.trim_end();
        }
        let file = match right {
            None if !cells.is_empty() => return None,
            // For one language the line is the definition, for the next the call or the return.
            _ if self.0.contains(&Column::FileAndLine) => cells.rsplit_once(':')?.0,
            _ => cells,
        };
        // Tcl's commands have `>` and `<`. Only the shell has a file beside those arrows.
        let (step, implied_kind) = match (arrow, right.is_some()) {
            ("->", _) => (Step::Enter, ""),
            ("<-", _) => (Step::Leave, ""),
            (">", false) => (Step::Enter, "cmd"),
            ("<", _) => (Step::Leave, "cmd"),
            (">", true) => (self.shell_step(), "builtin"),
            ("|", _) => (self.shell_step(), "cmd"),
            _ => (Step::Progress, ""),
        };
        let kind = values.kind.unwrap_or(implied_kind);
        // A system call has no file, and a ditto mark or the program's name stands in its place.
        let file = if kind == "syscall" { "" } else { file };
        let when = values.time.map(When::At).or(values.delta.map(When::After))?;
        Some(Row { task: values.task, when, step, file, kind, name })
    }

    /// `sh_flow.d` prints a command as it starts, and `sh_flowtime.d` as it ends.
    fn shell_step(&self) -> Step {
        if self.0.contains(&Column::Delta) { Step::CommandEnds } else { Step::CommandStarts }
    }
}

/// The cells of a row that have been read so far.
#[derive(Default)]
struct Values<'a> {
    task: Task,
    time: Option<i64>,
    delta: Option<i64>,
    kind: Option<&'a str>,
}

impl<'a> Values<'a> {
    /// `None` if the cell cannot be of this column.
    fn set(&mut self, column: Column, cell: &'a str) -> Option<()> {
        let whole = |text: &str| number::integer::<i64>(text.as_bytes()).filter(|&it| it >= 0);
        match column {
            Column::Cpu => drop(whole(cell)?),
            Column::Task => {
                self.task = match cell.split_once('/') {
                    Some((pid, tid)) => Task { pid: Some(whole(pid)?), tid: Some(whole(tid)?) },
                    None => Task { pid: Some(whole(cell)?), tid: None },
                };
            }
            Column::Time => self.time = Some(whole(cell)?),
            Column::Delta => self.delta = Some(whole(cell)?),
            Column::Type => self.kind = Some(cell),
            Column::File | Column::FileAndLine => return None,
        }
        Some(())
    }
}

/// Splits a row into its cells, its arrow and the name after that.
fn split_at_arrow(line: &str) -> Option<(&str, &str, &str)> {
    let is_arrow = |word: &&str| matches!(*word, "->" | "<-" | ">" | "<" | "|" | "--");
    let arrow = line.split_whitespace().find(is_arrow)?;
    let (cells, rest) = line.split_at(offset_in(line, arrow));
    Some((cells.trim(), arrow, rest[arrow.len()..].trim()))
}

/// Whether a line has a CPU, a further number and an arrow, as the rows of every script do.
pub(super) fn resembles_row(line: &str) -> bool {
    let Some((cells, "->" | "<-", name)) = split_at_arrow(line) else { return false };
    let is_number = |cell: &&str| cell.split('/').all(|part| number::is_digits(part.as_bytes()));
    let numbers = cells.split_whitespace().take_while(is_number).count();
    numbers >= 2 && !name.is_empty() && !cells.ends_with(':')
}

/// `[... 22800 lines truncated ...]`
pub(super) fn is_elision(line: &str) -> bool {
    line.starts_with("[...") || line == "..."
}
