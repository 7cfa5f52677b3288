//! The report of `+RTS -p` and `-P`: totals, a flat table that is passed over, and the tree.

use bstr::ByteSlice;

use super::tree::{Row, Tree, cost_centre};
use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::formats::shared::indented_tree::skip_line;
use crate::input::lines::{Line, Lines};
use crate::input::{Input, number};
use crate::model::{ProfileBuilder, StackId, Unit};

pub(super) fn is_title(line: &[u8]) -> bool {
    line.ends_with(b")") && line.contains_str("Time and Allocation Profiling Report")
}

pub(super) fn read(input: &mut Input, profile: &mut ProfileBuilder) -> Result<Tree> {
    let mut parser = Parser::default();
    let mut lines = Lines::new(input);
    while let Some(line) = lines.next_line()? {
        parser.read_line(line, profile).map_err(|error| error.at(line.position))?;
    }
    if parser.tree.rows.is_empty() {
        return Err(Error::malformed("there is no tree of cost centres; the file may be cut off"));
    }
    if parser.tree.totals.contains(&None) {
        return Err(Error::malformed("the totals above the tree are missing"));
    }
    Ok(parser.tree)
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    BeforeTitle,
    Summary,
    Tree,
}

#[derive(Default)]
struct Parser {
    section: Section,
    tree: Tree,
    /// The indentation and the stack of each row that may have more children.
    callers: Vec<(usize, StackId)>,
    /// A row is as long as the first, since every column is padded.
    row_width: usize,
    /// The last row inherits more than its own cost, so the next must be its child.
    awaits_child: bool,
}

impl Parser {
    fn read_line(&mut self, line: Line<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        let text = line.text();
        match (self.section, is_title(line.bytes)) {
            _ if text.is_empty() => return Ok(()),
            (Section::BeforeTitle, true) => self.section = Section::Summary,
            (_, true) => {
                return Err(Error::malformed(
                    "a second report follows; pass each as a file of its own",
                ));
            }
            (Section::BeforeTitle, false) => {
                let warning = Warning::skipped("skipped a line before the report's title");
                profile.note_stray(warning.at(line.position));
                return Ok(());
            }
            (Section::Summary, false) => self.read_summary(text.trim_start()),
            (Section::Tree, false) => {
                let is_cut = !line.terminated && text.chars().count() < self.row_width;
                if is_cut || !self.read_row(&text, profile)? {
                    skip_line(line, profile);
                    return Ok(());
                }
            }
        }
        profile.note_record();
        Ok(())
    }

    /// ```text
    /// total time  =        0.02 secs   (23 ticks @ 1000 us, 1 processor)
    /// total alloc =  59,542,424 bytes  (excludes profiling overheads)
    /// ```
    fn read_summary(&mut self, text: &str) {
        let separators = [' ', '\t', '(', ')'];
        let words: Vec<&str> = text.split(separators).filter(|word| !word.is_empty()).collect();
        let count = |word: &str| number::weight(word.replace(',', "").as_bytes()).ok().flatten();
        match words[..] {
            ["total", "time", "=", _, "secs", ticks, "ticks", "@", length, unit, ..] => {
                self.tree.totals[0] = count(ticks);
                let unit =
                    Unit::parse(unit.trim_end_matches(',')).and_then(|it| it.0.nanoseconds());
                self.tree.tick_microseconds =
                    count(length).zip(unit).and_then(|(it, unit)| it.checked_mul(unit / 1_000));
            }
            ["total", "alloc", "=", bytes, ..] => self.tree.totals[1] = count(bytes),
            ["COST", "CENTRE", ..] if words.contains(&"entries") => {
                self.section = Section::Tree;
                self.tree.has_shares = !words.contains(&"ticks");
            }
            _ => {}
        }
    }

    /// The source may hold spaces, and is absent before GHC 8, so the figures are taken from the
    /// right. False if the line is no row.
    fn read_row(&mut self, text: &str, profile: &mut ProfileBuilder) -> Result<bool> {
        let mut rest = text.trim_start();
        let indent = text.len() - rest.len();
        let mut figure = |decimals: i32| {
            let (before, word) = rest.rsplit_once([' ', '\t'])?;
            rest = before.trim_end();
            let is_shaped = word.contains('.') == (decimals > 0);
            number::decimal(word.as_bytes(), decimals).filter(|&value| is_shaped && value >= 0)
        };
        let exact = if self.tree.has_shares { [Some(0); 2] } else { [0, 0].map(&mut figure) };
        let [Some(bytes), Some(ticks)] = exact else { return Ok(false) };
        let figures = [1, 1, 1, 1, 0, 0].map(figure);
        let [Some(all_alloc), Some(all_time), Some(alloc), Some(time), Some(entries), Some(_)] =
            figures
        else {
            return Ok(false);
        };
        let Some((label, rest)) = rest.split_once([' ', '\t']) else { return Ok(false) };
        let rest = rest.trim_start();
        let (module, source) = rest.split_once([' ', '\t']).unwrap_or((rest, ""));
        let frame = cost_centre(label, module, source.trim_start(), profile);
        let is_child = self.callers.last().is_some_and(|&(above, _)| above < indent);
        if self.awaits_child && !is_child {
            let message =
                "skipped a row's children, which are missing or have lost their indentation";
            profile.warn(Warning::skipped(message));
        }
        self.awaits_child = all_time > time || all_alloc > alloc;
        while self.callers.pop_if(|(above, _)| *above >= indent).is_some() {}
        if self.callers.is_empty() && !self.tree.rows.is_empty() {
            return Err(Error::malformed("the tree has a second root, so its indentation is lost"));
        }
        let caller = self.callers.last().map_or(StackId::ROOT, |&(_, stack)| stack);
        let stack = profile.stack(caller, frame);
        self.callers.push((indent, stack));
        if self.tree.rows.is_empty() {
            self.row_width = text.chars().count();
        }
        let costs = if self.tree.has_shares { [time, alloc] } else { [ticks, bytes] };
        profile.budget().reserve(&mut self.tree.rows, 1)?;
        self.tree.rows.push(Row { stack, entries, costs });
        Ok(true)
    }
}
