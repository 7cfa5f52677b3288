//! Lines and tables, laid out as text or as Markdown. Every name stays plain text.

use std::borrow::Cow;

use unicode_width::UnicodeWidthStr;

use crate::base::redact;
use crate::base::text::printable;

/// A longer cell pushes the rest of its own row along, rather than widening every row.
pub(super) const WIDEST_COLUMN: usize = 60;
/// What comes before each row of text, and between its cells.
pub(super) const GAP: &str = "  ";

/// A column's title, and what its cells hold.
#[derive(Clone, Copy)]
pub(crate) enum Column {
    Number(&'static str),
    Text(&'static str),
    /// Names of functions, each perhaps after the lines that draw a tree.
    Function(&'static str),
    /// Paths or URLs, each perhaps with a line and a column.
    Path(&'static str),
    /// Names of threads or processes.
    Thread(&'static str),
    /// Lines of source code.
    Code(&'static str),
}

/// A table. A column in which every cell is empty is left out.
pub(crate) struct Grid {
    pub(crate) title: String,
    pub(crate) columns: Vec<Column>,
    pub(crate) rows: Vec<Vec<String>>,
}

/// A report for people: its main finding if it has one, some lines, and then tables.
#[derive(Default)]
pub(crate) struct Page {
    pub(crate) headline: Option<String>,
    pub(crate) lines: Vec<String>,
    /// Our own advice, which may name an option and so must not be taken for a command line.
    pub(crate) hint: Option<String>,
    pub(crate) grids: Vec<Grid>,
}

impl Page {
    pub(crate) fn to_text(&self) -> String {
        let lines = self.headline.iter().chain(&self.lines).chain(&self.hint);
        let mut text: String = lines.map(|line| format!("{}\n", printable(line))).collect();
        for grid in self.grids.iter().filter(|grid| !grid.rows.is_empty()) {
            let gap = if text.is_empty() { "" } else { "\n" };
            text += &format!("{gap}{}\n", printable(&grid.title));
            for cells in grid.aligned(|_, cell| printable(cell).into_owned()) {
                text += &format!("{GAP}{}\n", cells.join(GAP).trim_end());
            }
        }
        text
    }

    pub(crate) fn to_markdown(&self) -> String {
        let sentence = |text: &str| escaped(&redact::name(text));
        let mut text = String::new();
        text.extend(self.headline.iter().map(|line| format!("## {}\n\n", sentence(line))));
        text.extend(self.lines.iter().map(|line| format!("- {}\n", sentence(line))));
        text.extend(self.hint.iter().map(|hint| format!("- {}\n", escaped(hint))));
        for grid in self.grids.iter().filter(|grid| !grid.rows.is_empty()) {
            text += &format!("\n### {}\n\n", sentence(&grid.title));
            let mut rows = grid.aligned(markdown_cell);
            let rule = |(title, (_, column)): (&String, (usize, Column))| {
                let end = if matches!(column, Column::Number(_)) { ":" } else { "-" };
                "-".repeat(title.width().max(4) - 1) + end
            };
            rows.insert(1, rows[0].iter().zip(grid.used_columns()).map(rule).collect());
            text.extend(rows.iter().map(|cells| format!("| {} |\n", cells.join(" | "))));
        }
        text
    }
}

impl Column {
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Number(title)
            | Self::Text(title)
            | Self::Function(title)
            | Self::Path(title)
            | Self::Thread(title)
            | Self::Code(title) => title,
        }
    }
}

impl Grid {
    /// The columns that are shown, each with its place in a row.
    pub(super) fn used_columns(&self) -> impl Iterator<Item = (usize, Column)> {
        let all = self.columns.iter().copied().enumerate();
        all.filter(|&(at, _)| self.rows.iter().any(|row| !row[at].is_empty()))
    }

    /// The heading and the rows, each cell rendered and then padded to its column's width.
    fn aligned(&self, render: impl Fn(Column, &str) -> String) -> Vec<Vec<String>> {
        let mut lines = vec![Vec::new(); self.rows.len() + 1];
        for (at, column) in self.used_columns() {
            let mut cells = vec![column.title().to_owned()];
            cells.extend(self.rows.iter().map(|row| render(column, &row[at])));
            let width = cells.iter().map(|cell| cell.width()).max().unwrap_or(0).min(WIDEST_COLUMN);
            for (line, cell) in lines.iter_mut().zip(cells) {
                let padding = " ".repeat(width.saturating_sub(cell.width()));
                let is_number = matches!(column, Column::Number(_));
                line.push(if is_number { padding + &cell } else { cell + &padding });
            }
        }
        lines
    }
}

/// Splits a cell into its indentation, with any lines that draw a tree, and the rest.
pub(super) fn split_indentation(cell: &str) -> (&str, &str) {
    let rest = cell.trim_start_matches([' ', '│', '├', '└', '─']);
    cell.split_at(cell.len() - rest.len())
}

fn markdown_cell(column: Column, cell: &str) -> String {
    let (indentation, text) = split_indentation(cell);
    let text = match column {
        Column::Number(_) | Column::Code(_) => Cow::Borrowed(text),
        Column::Text(_) | Column::Function(_) => redact::name(text),
        Column::Path(_) => redact::path(text),
        Column::Thread(_) => redact::thread_name(text),
    };
    // Markdown would collapse ordinary spaces.
    indentation.replace(' ', "\u{a0}") + &escaped(&text)
}

/// Text that Markdown shows as it is.
fn escaped(text: &str) -> String {
    let text = printable(text);
    let is_word = |neighbour: Option<char>| neighbour.is_some_and(char::is_alphanumeric);
    let is_within_word = |at: usize| {
        is_word(text[..at].chars().next_back()) && is_word(text[at + 1..].chars().next())
    };
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            // Within a word, an underscore starts no emphasis.
            '_' if is_within_word(at) => escaped.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => escaped.extend(['\\', c]),
            c => escaped.push(c),
        }
    }
    escaped
}
