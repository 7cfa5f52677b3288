//! From the lines of a file to its snapshots.

use bstr::ByteSlice;

use super::tree::{Row, Tree};
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::input::lines::{Line, Lines};
use crate::input::{Input, number};
use crate::model::ProfileBuilder;

#[derive(Default)]
pub(super) struct Snapshot {
    pub(super) number: i64,
    /// The heap, the allocator's overhead and the stacks, by whose sum Massif finds the peak.
    pub(super) size: i64,
    pub(super) is_peak: bool,
    pub(super) tree: Tree,
    /// What `heap_tree=` said, if that line has come.
    has_tree: Option<bool>,
}

impl Snapshot {
    fn is_whole(&self) -> bool {
        self.has_tree.is_some_and(|has_tree| !has_tree || self.tree.is_whole())
    }
}

/// What a line says.
enum Record<'a> {
    /// The command, whose arguments may hold line breaks.
    Command,
    /// The line after the command.
    TimeUnit,
    Start(i64),
    Bytes(i64),
    Tree {
        is_present: bool,
        is_peak: bool,
    },
    Row(Row<'a>),
    Other,
}

impl<'a> Record<'a> {
    fn of(line: Line<'a>) -> Result<Option<Self>> {
        let text = line.bytes.trim_ascii_start();
        if let Some(row) = Row::parse(text)? {
            let is_whole = line.terminated || row.has_whole_label();
            return Ok(is_whole.then_some(Self::Row(row)));
        }
        let (key, rest) = text.split_at(text.find_byteset(b":=").unwrap_or(text.len()));
        let value = rest.get(1..).unwrap_or_default();
        Ok(match key {
            [b'#', ..] | b"desc" | b"time" => Some(Self::Other),
            b"cmd" => Some(Self::Command),
            b"time_unit" => Some(Self::TimeUnit),
            b"snapshot" if line.terminated => number::weight(value)?.map(Self::Start),
            b"mem_heap_B" | b"mem_heap_extra_B" | b"mem_stacks_B" => {
                number::weight(value)?.map(Self::Bytes)
            }
            b"heap_tree" if matches!(value, b"empty" | b"detailed" | b"peak") => {
                Some(Self::Tree { is_present: value != b"empty", is_peak: value == b"peak" })
            }
            _ => None,
        })
    }
}

pub(super) struct Snapshots<'a> {
    lines: Lines<'a>,
    current: Option<Snapshot>,
    is_in_command: bool,
}

impl<'a> Snapshots<'a> {
    pub(super) fn new(input: &'a mut Input) -> Self {
        Self { lines: Lines::new(input), current: None, is_in_command: false }
    }

    pub(super) fn next(&mut self, profile: &mut ProfileBuilder) -> Result<Option<Snapshot>> {
        while let Some(line) = self.lines.next_line()? {
            let position = line.position;
            let record = Record::of(line).map_err(|error| error.at(position))?;
            if self.is_in_command && !matches!(record, Some(Record::TimeUnit | Record::Start(_))) {
                continue;
            }
            self.is_in_command = matches!(record, Some(Record::Command));
            match (record, &mut self.current) {
                _ if line.bytes.is_empty() => continue,
                // Comments are no evidence of data, since anything may print a rule.
                (Some(Record::Other), _) => continue,
                (Some(Record::Command | Record::TimeUnit), _) => {}
                (Some(Record::Start(number)), _) => match self.start(number, profile) {
                    None => continue,
                    ended => return Ok(ended),
                },
                (Some(Record::Bytes(bytes)), Some(snapshot @ Snapshot { has_tree: None, .. })) => {
                    snapshot.size = snapshot.size.saturating_add(bytes);
                }
                (
                    Some(Record::Tree { is_present, is_peak }),
                    Some(snapshot @ Snapshot { has_tree: None, .. }),
                ) => {
                    snapshot.has_tree = Some(is_present);
                    snapshot.is_peak = is_peak;
                }
                (Some(Record::Row(row)), Some(Snapshot { has_tree: Some(true), tree, .. }))
                    if tree.has_room_for(&row) =>
                {
                    tree.push(&row, profile.budget()).map_err(|error| error.at(position))?;
                }
                (Some(_), _) => {
                    let message = "skipped a line that does not fit its snapshot";
                    profile.warn(Warning::skipped(message).at(position));
                }
                (None, _) => {
                    profile.note_stray(line.bad("skipped a line that is no part of a snapshot"));
                    continue;
                }
            }
            profile.note_record();
        }
        if self.current.as_ref().is_some_and(|last| !last.is_whole()) {
            profile
                .warn(Warning::cut_off("the last snapshot is cut off").at(self.lines.position()));
        }
        Ok(self.current.take())
    }

    /// Starts a snapshot, and returns the one before it.
    fn start(&mut self, number: i64, profile: &mut ProfileBuilder) -> Option<Snapshot> {
        profile.note_record();
        let ended = self.current.replace(Snapshot { number, ..Snapshot::default() })?;
        if !ended.is_whole() {
            let message = "skipped the end of a snapshot, whose lines are missing";
            profile.warn(Warning::skipped(message).at(self.lines.position()));
        }
        if number <= ended.number {
            let message = "skipped all but the largest of several runs in one file";
            profile.warn(Warning::skipped(message).at(self.lines.position()));
        }
        Some(ended)
    }
}
