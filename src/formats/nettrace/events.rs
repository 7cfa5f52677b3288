//! The events of one block. A compressed header has only the fields that differ from those of the
//! event before it.

use super::cursor::Cursor;
use super::header::Version;

/// Flags of a compressed header, each of which says that some fields are present.
const HAS_METADATA_ID: u8 = 1;
const HAS_SEQUENCE: u8 = 2;
const HAS_THREAD: u8 = 4;
const HAS_STACK: u8 = 8;
/// An activity's id in version 4, and a list of labels in version 6.
const HAS_ACTIVITY: u8 = 16;
const HAS_RELATED_ACTIVITY: u8 = 32;
const HAS_PAYLOAD_SIZE: u8 = 128;
const GUID_BYTES: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Event<'a> {
    pub(super) metadata_id: u32,
    /// The thread that wrote it, which for a sample is the sampler.
    pub(super) writer: u64,
    /// Counts the events that its writer has tried to write, from 1.
    pub(super) sequence: u32,
    /// The thread that it describes: an id in version 4, and an index in version 6.
    pub(super) thread: u64,
    pub(super) stack: u32,
    pub(super) ticks: u64,
    pub(super) payload: Cursor<'a>,
}

pub(super) struct Events<'a> {
    rest: Cursor<'a>,
    version: Version,
    is_compressed: bool,
    current: Event<'a>,
}

impl<'a> Events<'a> {
    pub(super) fn of(mut body: Cursor<'a>, version: Version) -> Option<Self> {
        let header_size = body.u16()?;
        let flags = body.take(header_size.checked_sub(2)?)?.u16()?;
        let payload = Cursor(&[]);
        let current = Event {
            metadata_id: 0,
            writer: 0,
            sequence: 0,
            thread: 0,
            stack: 0,
            ticks: 0,
            payload,
        };
        Some(Self { rest: body, version, is_compressed: flags & 1 == 1, current })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// `None` if the rest of the block is no event.
    #[inline]
    pub(super) fn next(&mut self) -> Option<&Event<'a>> {
        if self.is_compressed { self.read_compressed() } else { self.read_plain() }?;
        Some(&self.current)
    }

    #[inline]
    fn read_compressed(&mut self) -> Option<()> {
        let Self { rest, current: event, version, .. } = self;
        let flags = rest.u8()?;
        let has = |flag: u8| flags & flag != 0;
        if has(HAS_METADATA_ID) {
            event.metadata_id = rest.varint()?.try_into().ok()?;
        }
        if has(HAS_SEQUENCE) {
            event.sequence = event.sequence.wrapping_add(rest.varint()? as u32);
            event.writer = rest.varint()?;
            let _processor = rest.varint()?;
        }
        event.sequence = event.sequence.wrapping_add(1);
        if has(HAS_THREAD) {
            event.thread = rest.varint()?;
        }
        if has(HAS_STACK) {
            event.stack = rest.varint()?.try_into().ok()?;
        }
        event.ticks = event.ticks.wrapping_add(rest.varint()?);
        if *version == Version::Four {
            let guids = usize::from(has(HAS_ACTIVITY)) + usize::from(has(HAS_RELATED_ACTIVITY));
            rest.take(guids * GUID_BYTES)?;
        } else if has(HAS_ACTIVITY) {
            rest.varint()?;
        }
        let size =
            if has(HAS_PAYLOAD_SIZE) { rest.varint()? } else { event.payload.0.len() as u64 };
        event.payload = rest.take(size)?;
        Some(())
    }

    fn read_plain(&mut self) -> Option<()> {
        const IS_SORTED: u32 = 1 << 31;
        let size = self.rest.u32()?;
        let mut row = self.rest.take(size)?;
        let metadata_id = row.u32()? & !IS_SORTED;
        let sequence = row.u32()?;
        let thread = row.u64()?;
        let writer = row.u64()?;
        let _processor = row.u32()?;
        let stack = row.u32()?;
        let ticks = row.u64()?;
        if self.version == Version::Four {
            row.take(2 * GUID_BYTES)?;
            self.rest.take((size.wrapping_neg() as usize % 4).min(self.rest.0.len()))?;
        } else {
            let _labels = row.u32()?;
        }
        let payload_size = row.u32()?;
        let payload = row.take(payload_size)?;
        self.current = Event { metadata_id, writer, sequence, thread, stack, ticks, payload };
        Some(())
    }
}
