//! Lines and tables, laid out for a terminal or as Markdown. Every name stays plain text.

use unicode_width::UnicodeWidthStr;

use crate::base::text::printable;

/// A longer cell pushes the rest of its own row along, rather than widening every row.
const WIDEST_COLUMN: usize = 60;

#[derive(Clone, Copy)]
pub(crate) enum Column {
    Number(&'static str),
    Text(&'static str),
}

/// A table. A column in which every cell is empty is left out.
pub(crate) struct Grid {
    pub(crate) title: String,
    pub(crate) columns: Vec<Column>,
    pub(crate) rows: Vec<Vec<String>>,
}

#[derive(Default)]
pub(crate) struct Page {
    pub(crate) lines: Vec<String>,
    pub(crate) grids: Vec<Grid>,
}

impl Page {
    pub(crate) fn to_text(&self) -> String {
        let mut text: String =
            self.lines.iter().map(|line| format!("{}\n", printable(line))).collect();
        for grid in self.grids.iter().filter(|grid| !grid.rows.is_empty()) {
            let gap = if text.is_empty() { "" } else { "\n" };
            text += &format!("{gap}{}\n", printable(&grid.title));
            for cells in grid.aligned(|cell| printable(cell).into_owned()) {
                text += &format!("  {}\n", cells.join("  ").trim_end());
            }
        }
        text
    }

    pub(crate) fn to_markdown(&self) -> String {
        let mut text: String =
            self.lines.iter().map(|line| format!("- {}\n", markdown(line))).collect();
        for grid in self.grids.iter().filter(|grid| !grid.rows.is_empty()) {
            text += &format!("\n### {}\n\n", markdown(&grid.title));
            let mut rows = grid.aligned(markdown);
            let rule = |(title, (_, column)): (&String, (usize, Column))| {
                "-".repeat(title.width().max(4) - 1)
                    + if matches!(column, Column::Number(_)) { ":" } else { "-" }
            };
            rows.insert(1, rows[0].iter().zip(grid.used_columns()).map(rule).collect());
            text.extend(rows.iter().map(|cells| format!("| {} |\n", cells.join(" | "))));
        }
        text
    }
}

impl Grid {
    fn used_columns(&self) -> impl Iterator<Item = (usize, Column)> {
        let all = self.columns.iter().copied().enumerate();
        all.filter(|&(at, _)| self.rows.iter().any(|row| !row[at].is_empty()))
    }

    /// The heading and the rows, each cell padded to its column's width.
    fn aligned(&self, escape: impl Fn(&str) -> String) -> Vec<Vec<String>> {
        let mut lines = vec![Vec::new(); self.rows.len() + 1];
        for (at, column) in self.used_columns() {
            let (Column::Number(title) | Column::Text(title)) = column;
            let cells = std::iter::once(title).chain(self.rows.iter().map(|row| row[at].as_str()));
            let cells: Vec<String> = cells.map(&escape).collect();
            let width = cells.iter().map(|cell| cell.width()).max().unwrap_or(0).min(WIDEST_COLUMN);
            for (line, cell) in lines.iter_mut().zip(cells) {
                let padding = " ".repeat(width.saturating_sub(cell.width()));
                line.push(if matches!(column, Column::Number(_)) {
                    padding + &cell
                } else {
                    cell + &padding
                });
            }
        }
        lines
    }
}

fn markdown(text: &str) -> String {
    let text = printable(text);
    let is_word = |neighbour: Option<char>| neighbour.is_some_and(char::is_alphanumeric);
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            // Within a word it means nothing.
            '_' if is_word(text[..at].chars().next_back())
                && is_word(text[at + 1..].chars().next()) =>
            {
                escaped.push(c)
            }
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => escaped.extend(['\\', c]),
            c => escaped.push(c),
        }
    }
    escaped
}
