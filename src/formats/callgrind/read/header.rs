//! The `key: value` lines, which open a part of the file and close it with its totals.

use hashbrown::{HashMap, HashSet};

use super::creator::Creator;
use super::fields::{amount, fields};
use super::sums::EventId;
use super::tables::add;
use crate::base::error::Result;
use crate::base::text::from_bytes;
use crate::base::warning::Warning;
use crate::formats::callgrind::marks::{MEASURE, RECURSION_NOTE, SELF_ONLY_NOTE, measure_named};
use crate::formats::shared::caveats::{self, Caveat};
use crate::input::lines::Line;
use crate::model::{Measure, ProfileBuilder, Table};

/// The format knows three: `instr`, `bb` and `line`.
const MOST_POSITIONS: usize = 16;

/// A cost for each event. It ends after the last event that has one.
type Totals = Table<EventId, i64>;

/// What the headers of all the parts so far have said.
#[derive(Default)]
pub(super) struct Header {
    pub(super) creator: Creator,
    /// One of our files says that its names may end in a level of recursion.
    pub(super) has_levels: bool,
    pub(super) events: Table<EventId, String>,
    event_ids: HashMap<String, EventId>,
    pub(super) long_names: HashMap<String, String>,
    pub(super) measures: HashMap<String, Measure>,
    /// The events of whose inclusive costs the calls in the file say nothing.
    pub(super) self_only: HashSet<String>,
    /// The event of each column of costs in the current part.
    pub(super) columns: Vec<EventId>,
    /// The last value of each column of positions, to which the next may be relative.
    pub(super) positions: Vec<u64>,
    pub(super) line_column: Option<usize>,
    /// What the totals of the parts hold beyond their lines.
    pub(super) unlisted: Totals,
    has_command: bool,
    /// There is a `version:`, `creator:` or `positions:` line, none of which Cachegrind writes.
    is_versioned: bool,
    part: Part,
}

/// A file is one or more parts, each with its own header and totals.
#[derive(Default)]
struct Part {
    own: Totals,
    summary: Totals,
    /// It has begun, and the line that ends it has not come yet.
    is_open: bool,
    switches_fibers: bool,
}

impl Header {
    /// Reads a line such as `events: Ir Dr Dw`. Returns false if it is unknown or malformed.
    pub(super) fn read_line(
        &mut self,
        key: &[u8],
        value: &[u8],
        line: &Line<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<bool> {
        profile.budget().hold(line.bytes.len())?;
        let text = from_bytes(value);
        self.is_versioned |= matches!(key, b"version" | b"creator" | b"positions");
        match key {
            b"creator" => self.creator = Creator::of(&text),
            b"cmd" => self.has_command = true,
            b"events" if !text.is_empty() => self.begin_part(&text, profile)?,
            b"positions" if text.split_whitespace().count() <= MOST_POSITIONS => {
                self.positions = vec![0; text.split_whitespace().count()];
                self.line_column = text.split_whitespace().position(|name| name == "line");
            }
            b"event" => {
                if let Some((name, long_name)) = text.split_once(':') {
                    self.long_names.insert(name.trim().to_owned(), long_name.trim().to_owned());
                }
            }
            b"desc" => self.read_description(&text, profile),
            b"summary" | b"totals" => return self.read_totals(key, value, line, profile),
            b"version" | b"pid" | b"thread" | b"part" => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Reads a comment in which our writer says what an event measures, and passes over any other.
    pub(super) fn read_comment(&mut self, comment: &[u8]) {
        let text = from_bytes(comment);
        if let Some((event, measure)) =
            text.strip_prefix(MEASURE).and_then(|it| it.split_once(": "))
        {
            self.measures.extend(measure_named(measure).map(|it| (event.to_owned(), it)));
        }
    }

    fn read_description(&mut self, text: &str, profile: &mut ProfileBuilder) {
        self.has_levels |= text == RECURSION_NOTE;
        self.self_only.extend(text.strip_prefix(SELF_ONLY_NOTE).map(str::to_owned));
        if let Some(Caveat::StillHolds(warning)) = caveats::from_comment(text) {
            profile.warn(warning);
        }
    }

    fn begin_part(&mut self, events: &str, profile: &ProfileBuilder) -> Result<()> {
        self.columns.clear();
        for name in events.split_whitespace() {
            profile.budget().hold(4 * size_of::<String>())?;
            let new = || self.events.push(name.to_owned());
            self.columns.push(*self.event_ids.entry_ref(name).or_insert_with(new));
        }
        if self.positions.is_empty() {
            self.positions = vec![0];
            self.line_column = Some(0);
        }
        if self.has_command && !self.is_versioned {
            self.creator = Creator::Cachegrind;
        }
        self.positions.fill(0);
        self.part = Part { is_open: true, ..Part::default() };
        Ok(())
    }

    fn read_totals(
        &mut self,
        key: &[u8],
        value: &[u8],
        line: &Line<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<bool> {
        let mut costs = Vec::new();
        if !self.read_costs(fields(value), &mut costs)? {
            // Some writers put the summary first, where it has no events to go with.
            return Ok(key == b"summary" && self.creator != Creator::Cachegrind);
        }
        let mut stated = Totals::default();
        costs.into_iter().try_for_each(|(event, cost)| add(stated.grown_to(event), cost))?;
        let is_checksum = self.creator.checksum_key() == Some(key);
        let differs = |&event: &EventId| cost(&self.part.own, event) != cost(&stated, event);
        if is_checksum && self.part.is_open && self.columns.iter().any(differs) {
            if !line.terminated {
                return Ok(false);
            }
            let message = "skipped costs that are lost or changed, as the file's own totals show";
            profile.warn(Warning::skipped(message).at(line.position));
        }
        match self.creator {
            // Its summary is the time of the whole process, and the peak of memory. Nothing else
            // tells how long the switches between fibers took.
            Creator::Xdebug if self.part.switches_fibers => {
                self.close_part(&stated.into_values().take(1).collect())?;
            }
            Creator::Xdebug => self.part.is_open = false,
            _ if is_checksum || key == b"totals" => self.close_part(&stated)?,
            _ => self.part.summary = stated,
        }
        Ok(true)
    }

    /// Replaces `costs` by those in the fields. Returns false if they do not fit the columns.
    pub(super) fn read_costs<'a>(
        &self,
        fields: impl Iterator<Item = &'a [u8]>,
        costs: &mut Vec<(EventId, i64)>,
    ) -> Result<bool> {
        costs.clear();
        for (column, field) in fields.enumerate() {
            match (self.columns.get(column), amount(field)?) {
                (Some(&event), Some(cost)) => costs.push((event, cost)),
                (None, Some(0)) => {}
                _ => return Ok(false),
            }
        }
        Ok(!self.columns.is_empty())
    }

    /// Adds self costs to the sum that the part's totals are checked against.
    pub(super) fn count_in(&mut self, costs: &[(EventId, i64)]) -> Result<()> {
        costs.iter().try_for_each(|&(event, cost)| add(self.part.own.grown_to(event), cost))
    }

    pub(super) fn note_fiber_switch(&mut self) {
        self.part.switches_fibers = true;
    }

    pub(super) fn is_part_open(&self) -> bool {
        self.part.is_open
    }

    /// Ends a part that is cut off. Its summary, which comes first, tells how much is missing.
    pub(super) fn close_cut_part(&mut self) -> Result<()> {
        let summary = std::mem::take(&mut self.part.summary);
        if self.part.own.len() > 0 { self.close_part(&summary) } else { Ok(()) }
    }

    fn close_part(&mut self, stated: &Totals) -> Result<()> {
        let part = std::mem::take(&mut self.part);
        for (event, &total) in stated.iter().filter(|_| part.is_open) {
            let missing = total.saturating_sub(cost(&part.own, event)).max(0);
            add(self.unlisted.grown_to(event), missing)?;
        }
        Ok(())
    }
}

fn cost(totals: &Totals, event: EventId) -> i64 {
    totals.get(event).copied().unwrap_or(0)
}
