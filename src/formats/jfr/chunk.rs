//! A recording is a series of chunks, each with a header, events, and all that they refer to.

use bstr::ByteSlice;

use super::cursor::Cursor;
use super::metadata::{self, ClassId};
use super::value::Pools;
use crate::base::budget::Budget;
use crate::base::error::{Error, Position, Result};
use crate::base::warning::Warning;
use crate::model::ProfileBuilder;

pub(super) const MAGIC: &[u8] = b"FLR\0";
pub(super) const HEADER_BYTES: usize = 68;

const METADATA: ClassId = ClassId(0);
const CHECKPOINT: ClassId = ClassId(1);

pub(super) struct Header {
    /// Zero if the JVM died before it first flushed the chunk.
    pub(super) size: i64,
    /// The offset of the last checkpoint in the chunk.
    last_checkpoint: i64,
    /// The offset of the metadata in the chunk.
    metadata: i64,
    /// When the chunk began, in nanoseconds since 1970.
    pub(super) start_nanoseconds: i64,
    pub(super) duration: i64,
    start_ticks: i64,
    ticks_per_second: i64,
}

impl Header {
    /// After the magic: two bytes each of major and minor version, then big-endian longs.
    pub(super) fn parse(bytes: &[u8; HEADER_BYTES]) -> Result<Self> {
        let major = u16::from_be_bytes([bytes[4], bytes[5]]);
        if !(1..=2).contains(&major) {
            return Err(Error::unsupported(format!(
                "version {major} of the JFR format is not read; record with OpenJDK 8u262 or later"
            )));
        }
        let long = |n: usize| i64::from_be_bytes(std::array::from_fn(|at| bytes[8 * n + at]));
        Ok(Self {
            size: long(1),
            last_checkpoint: long(2),
            metadata: long(3),
            start_nanoseconds: long(4),
            duration: long(5),
            start_ticks: long(6),
            ticks_per_second: long(7),
        })
    }

    /// The moment of a tick, in nanoseconds since 1970.
    pub(super) fn time(&self, ticks: i64) -> Option<i64> {
        self.length(ticks.checked_sub(self.start_ticks)?)?.checked_add(self.start_nanoseconds)
    }

    /// The length of a number of ticks, in nanoseconds.
    pub(super) fn length(&self, ticks: i64) -> Option<i64> {
        let scaled = i128::from(ticks) * 1_000_000_000;
        scaled.checked_div(self.ticks_per_second.into())?.try_into().ok()
    }
}

pub(super) struct Chunk<'a> {
    pub(super) header: Header,
    /// All of the chunk that the file has, from the start of its header.
    pub(super) bytes: &'a [u8],
    /// Where the chunk starts in the file.
    pub(super) offset: u64,
    pub(super) is_cut_off: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Event<'a> {
    pub(super) class: ClassId,
    pub(super) body: Cursor<'a>,
    pub(super) start: usize,
    end: usize,
}

impl Event<'_> {
    /// Whether it is one of the two kinds that the metadata does not describe.
    pub(super) fn is_table(&self) -> bool {
        matches!(self.class, METADATA | CHECKPOINT)
    }
}

impl<'a> Chunk<'a> {
    pub(super) fn position(&self, at: usize) -> Position {
        Position::Byte(self.offset + at as u64)
    }

    /// An event is its size, which counts itself, its class, and its fields.
    fn event_at(&self, start: usize) -> Option<Event<'a>> {
        let size = usize::try_from(Cursor(self.bytes.get(start..)?).varint()?).ok()?;
        let end = start.checked_add(size)?;
        let mut body = Cursor(self.bytes.get(start..end)?);
        body.skip_varints(1)?;
        let class = ClassId(body.varint()?);
        Some(Event { class, body, start, end })
    }

    /// The events up to the end, or to an event whose size is wrong.
    pub(super) fn events(&self) -> impl Iterator<Item = Event<'a>> {
        std::iter::successors(self.event_at(HEADER_BYTES), |event| self.event_at(event.end))
    }

    /// The checkpoints from last to first, by the link that each has to the one before.
    fn linked_checkpoints(&self) -> impl Iterator<Item = Event<'a>> {
        let at =
            |start: i64| self.event_at(start.try_into().ok()?).filter(|it| it.class == CHECKPOINT);
        std::iter::successors(at(self.header.last_checkpoint), move |later| {
            let mut body = later.body;
            // The link comes after the start time and the duration.
            body.skip_varints(2)?;
            let step = body.varint()?;
            at((later.start as i64).checked_add(step as i64)?).filter(|it| it.end <= later.start)
        })
    }

    /// Whether the event at this offset is one that the end of a cut chunk runs through.
    fn is_cut_within(&self, start: usize) -> bool {
        let rest = self.bytes.get(start..).unwrap_or_default();
        let is_beyond = |size| size > rest.len() as u64;
        // Another file may have been joined to the cut one. The JDK also ends a chunk with a copy
        // of its header, which has nothing after it.
        let holds_chunk = rest.find(MAGIC).is_some_and(|at| rest.len() - at > 2 * HEADER_BYTES);
        self.is_cut_off && Cursor(rest).varint().is_none_or(is_beyond) && !holds_chunk
    }

    /// `None` if no metadata can be read. Walking the events finds the tables of a chunk that is
    /// cut off, and the header's links find those that lie beyond damage.
    pub(super) fn pools(
        &self,
        budget: &Budget,
        profile: &mut ProfileBuilder,
    ) -> Result<Option<Pools<'a>>> {
        let mut checkpoints = Vec::new();
        let mut last_metadata = None;
        let mut reached = HEADER_BYTES;
        for event in self.events() {
            match event.class {
                METADATA => last_metadata = Some(event),
                CHECKPOINT => {
                    budget.reserve(&mut checkpoints, 1)?;
                    checkpoints.push(event);
                }
                _ => {}
            }
            reached = event.end;
        }
        if reached < self.bytes.len() && !self.is_cut_within(reached) {
            let message = "skipped the rest of a chunk's events, after one of impossible size";
            profile.warn(Warning::skipped(message).at(self.position(reached)));
            for event in self.linked_checkpoints() {
                budget.reserve(&mut checkpoints, 1)?;
                checkpoints.push(event);
            }
            checkpoints.sort_by_key(|event| event.start);
            checkpoints.dedup_by_key(|event| event.start);
        }
        let linked = self.header.metadata.try_into().ok().and_then(|start| self.event_at(start));
        let candidates = linked.filter(|it| it.class == METADATA).into_iter().chain(last_metadata);
        let Some(classes) = candidates.map(|it| it.body).find_map(metadata::parse) else {
            return Ok(None);
        };
        let mut pools = Pools::new(classes, self.bytes.len());
        for event in checkpoints {
            if !pools.add_checkpoint(event.body, budget)? {
                let message = "skipped damaged constants; what they name stands as unknown";
                profile.warn(Warning::skipped(message).at(self.position(event.start)));
            }
        }
        Ok(Some(pools))
    }
}
