//! The tables of locations and functions. They can be large, so they are kept as ids and
//! encoded a stretch at a time.

use std::io;
use std::ops::Range;

use prost::Message;

use super::proto;
use crate::input::protobuf::field_key;
use crate::model::{FrameId, FunctionId, Id, Profile, Table, id};

id!(
    /// A pprof function, whose number in the file is one more.
    pub(super) EntryId
);

/// Its texts are numbers of strings.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct FunctionEntry {
    pub(super) function: FunctionId,
    pub(super) name: u32,
    pub(super) system_name: u32,
    /// The file that its lines are in.
    pub(super) file: u32,
    /// The file of its definition.
    pub(super) home: u32,
}

struct LocationEntry {
    outermost: FrameId,
    mapping: u32,
    /// Its lines end here, and start where those of the one before it end.
    lines_end: u32,
}

pub(super) struct CodeTables<'a> {
    profile: &'a Profile,
    pub(super) functions: Table<EntryId, FunctionEntry>,
    locations: Vec<LocationEntry>,
    lines: Vec<(FrameId, EntryId)>,
}

impl<'a> CodeTables<'a> {
    pub(super) fn new(profile: &'a Profile) -> Self {
        Self {
            profile,
            functions: Table::default(),
            locations: Vec::with_capacity(profile.frames.len()),
            lines: Vec::with_capacity(profile.frames.len()),
        }
    }

    /// Adds a line to the location that comes next.
    pub(super) fn add_line(&mut self, frame: FrameId, function: EntryId) {
        self.lines.push((frame, function));
    }

    /// Returns the number of the location.
    pub(super) fn add_location(&mut self, outermost: FrameId, mapping: u32) -> u32 {
        let lines_end = self.lines.len() as u32;
        self.locations.push(LocationEntry { outermost, mapping, lines_end });
        self.locations.len() as u32
    }

    pub(super) fn location_count(&self) -> usize {
        self.locations.len()
    }

    pub(super) fn encode_locations(&self, rows: Range<usize>, out: &mut Vec<u8>) -> io::Result<()> {
        let profile = self.profile;
        let mut lines = Vec::new();
        for row in rows {
            let LocationEntry { outermost, mapping, lines_end } = self.locations[row];
            let start = row.checked_sub(1).map_or(0, |last| self.locations[last].lines_end);
            let line = |&(frame, function): &(FrameId, EntryId)| proto::Line {
                function: function.index() as u64 + 1,
                line: profile.frames[frame].line.into(),
                column: profile.address(frame).map_or(0, |address| address.column.into()),
            };
            lines.clear();
            lines.extend(self.lines[start as usize..lines_end as usize].iter().map(line));
            let frame = profile.frames[outermost];
            let address = profile.address(outermost).unwrap_or_default();
            let location = proto::Location {
                id: row as u64 + 1,
                mapping: mapping.into(),
                address: address.value,
                lines,
                is_folded: address.is_folded,
                inlined: frame.inlined,
                kind: Some(proto::Kind::from(frame.kind).into()),
            };
            encode_field(proto::LOCATION_FIELD, &location, out)?;
            lines = location.lines;
        }
        Ok(())
    }

    pub(super) fn encode_functions(&self, rows: Range<usize>, out: &mut Vec<u8>) -> io::Result<()> {
        for row in rows {
            let entry = &self.functions[EntryId::from_index(row)];
            let symbol = self.profile.symbol(entry.function);
            let function = proto::Function {
                id: row as u64 + 1,
                name: entry.name.into(),
                system_name: entry.system_name.into(),
                file: entry.file.into(),
                start_line: if entry.file == entry.home { symbol.line.into() } else { 0 },
                definition: Some(proto::Definition {
                    origin: proto::Origin::from(symbol.origin).into(),
                    file: entry.home.into(),
                    line: symbol.line,
                    column: symbol.column,
                }),
            };
            encode_field(proto::FUNCTION_FIELD, &function, out)?;
        }
        Ok(())
    }
}

fn encode_field(number: u8, message: &impl Message, out: &mut Vec<u8>) -> io::Result<()> {
    out.push(field_key(number));
    message.encode_length_delimited(out).map_err(io::Error::other)
}
