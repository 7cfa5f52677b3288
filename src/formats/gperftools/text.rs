//! The text profiles: a heading, settings, rows of `FIGURES @ ADDRESSES`, and a memory map.

use super::addresses::{AddressStacks, hex};
use super::heading::{Heading, figures};
use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::input::Input;
use crate::input::lines::Lines;
use crate::model::ProfileBuilder;

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Settings,
    Rows,
    MemoryMap,
}

struct Parser {
    heading: Heading,
    section: Section,
    stacks: AddressStacks,
    /// The sum of the rows' first figures.
    listed: i64,
    /// The length of the shortest address in the rows so far, as it was written.
    shortest_address: Option<usize>,
}

pub(super) fn read(input: &mut Input, profile: &mut ProfileBuilder) -> Result<()> {
    let mut lines = Lines::new(input);
    let heading = find_heading(&mut lines, profile)?;
    let mut parser = Parser {
        heading,
        section: Section::Settings,
        stacks: AddressStacks::default(),
        listed: 0,
        shortest_address: None,
    };
    let (mut end, mut has_skipped) = (None, false);
    while let Some(line) = lines.next_line()? {
        end = Some(line.position);
        if Heading::parse(line.bytes).is_some() {
            return Err(super::second_profile().at(line.position));
        }
        let text = line.text();
        let text = text.trim_start();
        let is_cut = !line.terminated && parser.is_cut(text);
        if is_cut || !parser.line(text, profile).map_err(|it| it.at(line.position))? {
            let warning = if line.terminated {
                Warning::skipped("skipped a line that is not figures and a stack")
            } else {
                Warning::cut_off("skipped the last line, which is cut off")
            };
            profile.warn(warning.at(line.position));
            has_skipped = true;
        }
    }
    let Parser { heading, section, stacks, listed, .. } = parser;
    let lacks_rows = heading.total().is_some_and(|total| listed < total);
    if let Some(end) = end.filter(|_| lacks_rows && section == Section::Rows && !has_skipped) {
        profile
            .warn(Warning::cut_off("the rows end before the heading's total is reached").at(end));
    }
    let metrics: Vec<_> =
        heading.metrics().into_iter().map(|(name, unit)| profile.metric(name, unit)).collect();
    stacks.finish(&metrics, profile)
}

fn find_heading(lines: &mut Lines<'_>, profile: &mut ProfileBuilder) -> Result<Heading> {
    while let Some(line) = lines.next_line()? {
        if let Some(heading) = Heading::parse(line.bytes) {
            return Ok(heading);
        }
        if !line.bytes.is_empty() && !line.bytes.trim_ascii_start().starts_with(b"#") {
            profile.warn(Warning::skipped("skipped a line before the heading").at(line.position));
        }
    }
    Err(Error::not_a_profile("there is no heading of a gperftools profile"))
}

impl Parser {
    /// Whether a last line with no line break lacks more than that.
    fn is_cut(&self, line: &str) -> bool {
        match line.split_once('@') {
            Some((before, stack)) if self.section == Section::Rows && figures(before).is_some() => {
                let last = stack.split_ascii_whitespace().next_back().unwrap_or_default();
                self.shortest_address.is_some_and(|shortest| last.len() < shortest)
            }
            _ => self.stacks.is_cut_among_symbols(line),
        }
    }

    /// False if the line means nothing.
    fn line(&mut self, line: &str, profile: &mut ProfileBuilder) -> Result<bool> {
        if matches!(line, "MAPPED_LIBRARIES:" | "--- Memory map: ---") {
            self.section = Section::MemoryMap;
            return Ok(true);
        }
        if line.is_empty() || line.starts_with('#') {
            return Ok(true);
        }
        match (self.section, line.split_once('=')) {
            (Section::MemoryMap, _) => self.stacks.describe(line).map(|_| true),
            (Section::Settings, Some((key, value))) => {
                let (key, value) = (key.trim(), value.trim());
                if let ("ms since reset", Ok(time @ 1..)) = (key, value.parse::<i64>()) {
                    profile.about().duration = time.checked_mul(1_000_000);
                }
                Ok(self.heading.set(key, value))
            }
            // Java's symbols follow the rows with no heading of their own.
            _ if line.starts_with("0x") => self.stacks.describe(line),
            _ => self.row(line),
        }
    }

    /// `3: 96 [7: 224] @ 0x4011a0 0x401230`
    fn row(&mut self, line: &str) -> Result<bool> {
        let Some((before, after)) = line.split_once('@') else { return Ok(false) };
        let addresses: Option<Vec<u64>> = after.split_ascii_whitespace().map(hex).collect();
        let Some((figures, addresses)) = figures(before).zip(addresses) else { return Ok(false) };
        let Some(values) = self.heading.values(&figures)? else { return Ok(false) };
        self.stacks.add(addresses, &values)?;
        self.listed = self.listed.saturating_add(figures.first().copied().unwrap_or(0));
        let lengths = after.split_ascii_whitespace().map(str::len);
        self.shortest_address = lengths.chain(self.shortest_address).min();
        self.section = Section::Rows;
        Ok(true)
    }
}
