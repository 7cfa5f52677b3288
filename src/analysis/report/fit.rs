//! Making a page's tables fit a terminal.
//!
//! Names lose their arguments and paths their common start, wherever rows then still differ. What
//! is too wide even so is cut, with `…` in place of the part that tells least: folders first, then
//! packages. Where names would be past reading, the last columns of figures make way.

use std::borrow::Cow;

use hashbrown::{HashMap, HashSet};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::page::{GAP, WIDEST_COLUMN, split_indentation};
use super::{Column, Grid, Page};
use crate::base::text::{base_name, printable};
use crate::symbols::{brief_name, short_name};

/// Figures are left out rather than have a column of text cut narrower than this.
const NARROWEST_READABLE: usize = 16;
/// A column is cut no narrower than this, even if its table then overflows.
const NARROWEST: usize = 8;

pub(super) fn fit(mut page: Page, columns: usize) -> Page {
    let folder = std::env::current_dir().map(|path| path.to_string_lossy().into_owned());
    let folder = folder.unwrap_or_default();
    for grid in &mut page.grids {
        for cell in grid.rows.iter_mut().flatten() {
            *cell = printable(cell).into_owned();
        }
        for (at, column) in grid.columns.clone().into_iter().enumerate() {
            match column {
                Column::Path(_) => shorten_paths(grid, at, &folder),
                Column::Function(_) => shorten(grid, at, short_cell),
                _ => {}
            }
        }
        cut_to_width(grid, columns);
        grid.title = cut_middle(&printable(&grid.title), columns.max(NARROWEST));
    }
    page
}

fn short_cell(cell: &str) -> String {
    let (indentation, name) = split_indentation(cell);
    format!("{indentation}{}", short_name(name))
}

/// Replaces a column's cells by their short forms, except in rows that would then look alike.
fn shorten(grid: &mut Grid, at: usize, short: impl Fn(&str) -> String) {
    let shorts: Vec<String> = grid.rows.iter().map(|row| short(&row[at])).collect();
    let alike = rows_made_alike(grid, at, &shorts);
    for (number, (row, short)) in grid.rows.iter_mut().zip(shorts).enumerate() {
        if !alike.contains_key(&number) {
            row[at] = short;
        }
    }
}

/// The rows that would look like a different one, figures aside, if a column's cells were replaced.
/// Each comes with the number of such a row.
fn rows_made_alike(grid: &Grid, at: usize, replacements: &[String]) -> HashMap<usize, usize> {
    let naming: Vec<usize> = (0..grid.columns.len())
        .filter(|&other| other != at && !matches!(grid.columns[other], Column::Number(_)))
        .collect();
    let mut looks: HashMap<Vec<&str>, Vec<usize>> = HashMap::new();
    for (number, (row, replacement)) in grid.rows.iter().zip(replacements).enumerate() {
        let mut look: Vec<&str> = naming.iter().map(|&other| row[other].as_str()).collect();
        look.push(split_indentation(replacement).1);
        looks.entry(look).or_default().push(number);
    }
    let whole = |number: usize| split_indentation(&grid.rows[number][at]).1;
    let mut alike = HashMap::new();
    for mut numbers in looks.into_values() {
        // In sorted order, the text that is most like another is beside it.
        numbers.sort_by_key(|&number| whole(number));
        let texts: Vec<&[usize]> = numbers.chunk_by(|&a, &b| whole(a) == whole(b)).collect();
        for pair in texts.windows(2) {
            for (own, other) in [(pair[0], pair[1]), (pair[1], pair[0])] {
                for &number in own {
                    let shared = |&other: &usize| shared_start(whole(number), whole(other));
                    let known = alike.entry(number).or_insert(other[0]);
                    *known = std::cmp::max_by_key(*known, other[0], shared);
                }
            }
        }
    }
    alike
}

/// Makes paths relative to `folder`, and takes from other absolute paths and from URLs the start
/// that those of one origin share.
fn shorten_paths(grid: &mut Grid, at: usize, folder: &str) {
    let cells: HashSet<String> = grid.rows.iter().map(|row| row[at].clone()).collect();
    let mut starts: HashMap<&str, &str> = HashMap::new();
    for path in cells.iter().map(|cell| local_path(cell)) {
        if let (None, Some(origin)) = (below(path, folder), origin_of(path)) {
            let start = starts.entry(origin).or_insert(path);
            *start = folder_of(&path[..shared_start(start, path)]);
        }
    }
    shorten(grid, at, |cell| {
        let path = local_path(cell);
        let start = origin_of(path).and_then(|origin| starts.get(origin));
        // Without its first slash alone, a path would look relative and be no shorter.
        let rest = start.filter(|it| it.len() > 1).and_then(|start| path.strip_prefix(start));
        below(path, folder).or(rest.filter(|rest| !rest.is_empty())).unwrap_or(path).to_owned()
    });
}

fn local_path(path: &str) -> &str {
    path.strip_prefix("file://").unwrap_or(path)
}

fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    path.strip_prefix(folder)?.strip_prefix(['/', '\\']).filter(|_| !folder.is_empty())
}

/// A URL's scheme and host, or an absolute path's root. A relative path has neither.
fn origin_of(path: &str) -> Option<&str> {
    let host = path.find("://").map_or(0, |at| at + 3);
    let end = host + path[host..].find(['/', '\\'])?;
    (host > 0 || end == 0 || path[..end].ends_with(':')).then(|| &path[..=end])
}

/// A path up to its last separator, which is kept.
fn folder_of(path: &str) -> &str {
    path.rfind(['/', '\\']).map_or("", |at| &path[..=at])
}

/// The length in bytes of what two texts start with alike.
fn shared_start(a: &str, b: &str) -> usize {
    a.chars().zip(b.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
}

fn cut_to_width(grid: &mut Grid, columns: usize) {
    while table_width(&widths(grid, columns, NARROWEST_READABLE)) > columns
        && let Some(at) = least_needed_figures(grid)
    {
        grid.rows.iter_mut().for_each(|row| row[at].clear());
    }
    let used: Vec<(usize, Column)> = grid.used_columns().collect();
    for ((at, column), width) in used.into_iter().zip(widths(grid, columns, NARROWEST)) {
        cut_column(grid, at, column, width);
    }
}

fn table_width(widths: &[usize]) -> usize {
    widths.iter().map(|width| GAP.len() + width).sum()
}

/// A further share, or else the last figures. The first two columns and line numbers always stay.
fn least_needed_figures(grid: &Grid) -> Option<usize> {
    let can_go = |&(at, column): &(usize, Column)| {
        at >= 2 && matches!(column, Column::Number(title) if title != "Line")
    };
    let figures = grid.used_columns().filter(can_go);
    figures.max_by_key(|&(at, column)| (column.title() == "%", at)).map(|(at, _)| at)
}

/// The width of each column that is shown, with text narrowed until the table fits, if it can.
fn widths(grid: &Grid, columns: usize, narrowest: usize) -> Vec<usize> {
    let used: Vec<(usize, Column)> = grid.used_columns().collect();
    let widest = |(at, column): (usize, Column), width_of: fn(&str) -> usize| {
        grid.rows.iter().map(|row| width_of(&row[at])).fold(column.title().width(), usize::max)
    };
    let mut widths = Vec::new();
    for (place, &column) in used.iter().enumerate() {
        // Only the last column can be wider than this and leave the rows aligned.
        let most = if place + 1 == used.len() { columns } else { WIDEST_COLUMN };
        widths.push(widest(column, |cell| cell.width()).min(most.max(NARROWEST)));
    }
    let without_folders = |&(at, column): &(usize, Column)| match column {
        Column::Path(_) => widest((at, column), |path| "…/".width() + base_name(path).width()),
        _ => usize::MAX,
    };
    let without_room = |&(_, column): &(usize, Column)| match column {
        Column::Number(_) => usize::MAX,
        _ => narrowest.max(column.title().width()),
    };
    let stages: [Vec<usize>; 2] =
        [used.iter().map(without_folders).collect(), used.iter().map(without_room).collect()];
    for least in stages {
        while table_width(&widths) > columns {
            let can_shrink = (0..used.len()).filter(|&place| widths[place] > least[place]);
            let Some(widest) = can_shrink.max_by_key(|&place| widths[place]) else { break };
            widths[widest] -= 1;
        }
    }
    widths
}

fn cut_column(grid: &mut Grid, at: usize, column: Column, width: usize) {
    let cut = |cell: &str| match column {
        _ if cell.width() <= width => cell.to_owned(),
        Column::Path(_) => cut_path(cell, width),
        Column::Function(_) => {
            let (indentation, name) = split_indentation(cell);
            let indentation = end_of(indentation, width / 2);
            format!("{indentation}{}", cut_name(name, width - indentation.width()))
        }
        _ => cut_end(cell, width).into_owned(),
    };
    let mut cells: Vec<String> = grid.rows.iter().map(|row| cut(&row[at])).collect();
    if !matches!(column, Column::Code(_)) {
        for (number, other) in rows_made_alike(grid, at, &cells) {
            let (indentation, own) = split_indentation(&grid.rows[number][at]);
            let indentation = end_of(indentation, width / 2);
            let other = split_indentation(&grid.rows[other][at]).1;
            let name = cut_to_differ(own, other, width - indentation.width());
            cells[number] = format!("{indentation}{name}");
        }
    }
    grid.rows.iter_mut().zip(cells).for_each(|(row, cell)| row[at] = cell);
}

/// Keeps the end of a path, in whole folders.
fn cut_path(path: &str, width: usize) -> String {
    let end = end_of(path, width - 1);
    format!("…{}", &end[end.find(['/', '\\']).unwrap_or(0)..])
}

/// Keeps a function's own name and its type, if it has packages or namespaces to lose.
fn cut_name(name: &str, width: usize) -> String {
    let brief = brief_name(name).qualified;
    if name.width() <= width || brief == name || !name.ends_with(&brief) {
        return cut_middle(name, width);
    }
    format!("…{}", end_of(&brief, width - 1))
}

/// Keeps the start of a text, and the word at which it first differs from the other.
fn cut_to_differ(text: &str, other: &str, width: usize) -> String {
    let shared = &text[..shared_start(text, other)];
    let word = &shared[shared.trim_end_matches(char::is_alphanumeric).len()..];
    let (start, rest) = text.split_at(shared.len() - end_of(word, width / 4).len());
    let start = cut_end(start, width / 2);
    format!("{start}{}", cut_end(rest, width - start.width()))
}

fn cut_end(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    format!("{}…", start_of(text, width.saturating_sub(1))).into()
}

/// Keeps more of the end, since that is where a qualified name has the function's own.
fn cut_middle(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let start = start_of(text, width / 3);
    format!("{start}…{}", end_of(text, width.saturating_sub(start.width() + 1)))
}

fn start_of(text: &str, width: usize) -> &str {
    &text[..bytes_within(text.chars(), width)]
}

fn end_of(text: &str, width: usize) -> &str {
    &text[text.len() - bytes_within(text.chars().rev(), width)..]
}

/// The length in bytes of as many of these characters as fit a width.
fn bytes_within(characters: impl Iterator<Item = char>, width: usize) -> usize {
    let mut used = 0;
    let fitting = characters.take_while(|c| {
        used += c.width().unwrap_or(0);
        used <= width
    });
    fitting.map(char::len_utf8).sum()
}
