//! The text profiles: a heading, settings, rows of `FIGURES @ ADDRESSES`, and a memory map.
//!
//! ```text
//! --- contentionz 1 ---
//! sampling period = 10
//!   4000  3 @ 0x401200 0x401100
//! --- Memory map: ---
//!   00400000-00402000: /srv/shop
//! ```

use super::address_space::{AddressSpace, hex, may_be_cut_symbol};
use super::stacks::{AddressStacks, Leaf};
use crate::base::error::{Error, Position, Result};
use crate::base::warning::{Warning, WarningKind};
use crate::formats::api::Context;
use crate::formats::shared::pprof_heading::{Heading, figures};
use crate::input::lines::{Line, Lines};
use crate::model::{MetricId, ProfileBuilder, StackId, Symbol, UNLISTED};

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Settings,
    Rows,
    MemoryMap,
}

/// `3: 96 [7: 224] @ 0x4011a0 0x401230`
struct Row {
    figures: Vec<i64>,
    addresses: Vec<u64>,
    position: Position,
}

struct Parser {
    heading: Heading,
    section: Section,
    /// How to scale a row can depend on all the others, so they are held until the end.
    rows: Vec<Row>,
    space: AddressSpace,
    /// Once a line is skipped, a total that the rows fall short of needs no warning of its own.
    has_skipped: bool,
}

pub(super) fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    input.treat_as_text();
    let mut lines = Lines::new(input);
    let (heading, heading_position) = find_heading(&mut lines, profile)?;
    let mut parser = Parser {
        heading,
        section: Section::Settings,
        rows: Vec::new(),
        space: AddressSpace::default(),
        has_skipped: false,
    };
    while let Some(line) = lines.next_line()? {
        parser.read_line(line, profile).map_err(|error| error.at(line.position))?;
    }
    parser.finish(heading_position, profile)
}

fn find_heading(
    lines: &mut Lines<'_>,
    profile: &mut ProfileBuilder,
) -> Result<(Heading, Position)> {
    while let Some(line) = lines.next_line()? {
        if let Some(heading) = Heading::parse(line.bytes) {
            profile.note_record();
            return Ok((heading, line.position));
        }
        if !line.bytes.is_empty() && !line.bytes.trim_ascii_start().starts_with(b"#") {
            let warning = Warning::skipped("skipped a line before the heading");
            profile.note_stray(warning.at(line.position));
        }
    }
    Err(Error::not_a_profile("there is no heading of a gperftools profile"))
}

impl Parser {
    fn read_line(&mut self, line: Line<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        if Heading::parse(line.bytes).is_some() {
            return Err(super::second_profile());
        }
        let text = line.text();
        let text = text.trim_start();
        if !line.terminated && self.may_be_cut(text) {
            self.has_skipped = true;
            profile.warn(super::cut_last_line().at(line.position));
        } else if self.read_record(text, line.position, profile)? {
            profile.note_record();
        } else if !text.is_empty() {
            self.has_skipped = true;
            let warning = Warning::skipped("skipped a line that is no row, setting or mapping");
            profile.note_stray(warning.at(line.position));
        }
        Ok(())
    }

    /// Nothing but its line break shows that a row's last address is whole.
    fn may_be_cut(&self, line: &str) -> bool {
        let starts_like_row = line.starts_with(|first: char| first.is_ascii_digit());
        let is_row = self.section != Section::MemoryMap && !line.starts_with("0x");
        starts_like_row && is_row || may_be_cut_symbol(line)
    }

    /// False if the line is no part of the format.
    fn read_record(
        &mut self,
        line: &str,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<bool> {
        if matches!(line, "MAPPED_LIBRARIES:" | "--- Memory map: ---") {
            self.section = Section::MemoryMap;
            return Ok(true);
        }
        if line.starts_with('#') {
            return Ok(true);
        }
        // Java's symbols follow the rows with no heading of their own.
        if self.section == Section::MemoryMap || line.starts_with("0x") {
            return self.space.read_line(line, profile.budget());
        }
        if let (Section::Settings, Some((key, value))) = (self.section, line.split_once('=')) {
            return Ok(self.read_setting(key.trim(), value.trim(), position, profile));
        }
        let Some(row) = self.parse_row(line, position) else { return Ok(false) };
        profile.budget().hold(size_of_val(&*row.figures) + size_of_val(&*row.addresses))?;
        profile.budget().reserve(&mut self.rows, 1)?;
        self.rows.push(row);
        self.section = Section::Rows;
        Ok(true)
    }

    fn read_setting(
        &mut self,
        key: &str,
        value: &str,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> bool {
        match (key, value.parse::<i64>()) {
            ("ms since reset", Ok(time @ 1..)) => {
                profile.about().duration = time.checked_mul(1_000_000);
            }
            ("discarded samples", Ok(count @ 1..)) => {
                let warning = Warning::new(WarningKind::Lost, "the profiler discarded a sample");
                profile.warn(warning.times(count.unsigned_abs()).at(position));
            }
            _ => {}
        }
        self.heading.set(key, value)
    }

    fn parse_row(&self, line: &str, position: Position) -> Option<Row> {
        let (before, after) = line.split_once('@')?;
        let figures = figures(before).filter(|it| it.len() == self.heading.figures_in_a_row())?;
        let addresses = after.split_ascii_whitespace().map(hex).collect::<Option<_>>()?;
        Some(Row { figures, addresses, position })
    }

    fn finish(mut self, heading_position: Position, profile: &mut ProfileBuilder) -> Result<()> {
        if let Heading::Contention(contention) = &mut self.heading {
            contention.settle_go_scale(self.rows.iter().map(|row| row.figures[1]), profile);
        }
        let metrics = self.heading.metrics().into_iter().map(|metric| profile.declare(metric));
        let metrics: Vec<MetricId> = metrics.collect();
        profile.about().period = Some(self.heading.period());
        self.add_unlisted(&metrics, heading_position, profile)?;

        let mut stacks = AddressStacks::new(Leaf::ReturnAddress);
        for Row { figures, addresses, position } in self.rows {
            let values = self.heading.values(&figures).map_err(|error| error.at(position))?;
            stacks.add(addresses, &values, profile.budget()).map_err(|error| error.at(position))?;
        }
        stacks.finish(&self.space, &metrics, profile)
    }

    /// Adds what the heading's totals hold beyond the rows. gperftools leaves out the rows that do
    /// not fit its buffer.
    fn add_unlisted(
        &self,
        metrics: &[MetricId],
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let rows = self.rows.iter().map(|row| &row.figures[..]);
        let Some(figures) = self.heading.beyond(rows) else { return Ok(()) };
        if !self.has_skipped {
            let is_whole = self.section == Section::MemoryMap;
            let kind = if is_whole { WarningKind::Repaired } else { WarningKind::CutOff };
            let message = "the rows fall short of the heading's total; the rest is [unlisted]";
            profile.warn(Warning::new(kind, message).at(position));
        }
        let unlisted = profile.frame(Symbol::native(UNLISTED));
        let stack = profile.stack(StackId::ROOT, unlisted);
        let values: Vec<_> = metrics.iter().copied().zip(self.heading.values(&figures)?).collect();
        profile.add(stack, &values)
    }
}
