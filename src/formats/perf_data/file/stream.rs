//! Cutting a run of bytes into records, and unpacking those that `perf record -z` compressed.
//!
//! Bytes are read in blocks, and a record is a share in its block, so that it can wait for its turn
//! in time without being copied.

use std::io::{self, Read};
use std::ops::Range;
use std::rc::Rc;

use zstd::stream::raw::{Decoder, Operation};

use super::cursor::{ByteOrder, Cursor, Words};
use super::record::kind;
use crate::base::error::{Error, ErrorKind, Position, Result};
use crate::base::limits;
use crate::base::warning::{Warning, Warnings};

const BLOCK_BYTES: usize = 256 << 10;
const HEADER_BYTES: usize = 8;
/// After damage, reading goes on where this many headers in a row make sense.
const HEADERS_TO_TRUST: usize = 3;

/// The start of every record.
#[derive(Clone, Copy)]
pub(super) struct RecordHeader {
    kind: u32,
    pub(super) misc: u16,
    /// Includes the header.
    size: u16,
}

impl RecordHeader {
    #[inline]
    pub(super) fn parse(bytes: &mut Cursor<'_>) -> Option<Self> {
        Some(Self { kind: bytes.u32()?, misc: bytes.u16()?, size: bytes.u16()? })
    }

    #[inline]
    pub(super) fn body_size(self) -> Option<usize> {
        usize::from(self.size).checked_sub(HEADER_BYTES)
    }

    #[inline]
    fn is_plausible(self) -> bool {
        let is_whole_words = self.size.is_multiple_of(8) || self.kind >= kind::FIRST_OF_PERF;
        kind::is_possible(self.kind) && self.body_size().is_some() && is_whole_words
    }
}

/// A record that has not been decoded.
pub(crate) struct RawRecord {
    block: Rc<Vec<u8>>,
    body: Range<u32>,
    order: ByteOrder,
    pub(crate) kind: u32,
    pub(super) misc: u16,
    /// Where it is in its file, or where the compressed record that holds it is.
    pub(crate) offset: u64,
}

impl RawRecord {
    #[inline]
    pub(super) fn body(&self) -> Cursor<'_> {
        Cursor::new(&self.block[self.body.start as usize..self.body.end as usize], self.order)
    }

    #[inline]
    pub(crate) fn words(&self) -> Words<'_> {
        self.body().into_words()
    }

    /// The memory that it takes while it is kept.
    pub(super) fn footprint(&self) -> usize {
        self.body.len() + HEADER_BYTES + size_of::<Self>()
    }
}

/// Bytes that are yet to be cut into records.
#[derive(Default)]
struct Buffer {
    block: Rc<Vec<u8>>,
    start: usize,
    order: ByteOrder,
}

enum Next {
    Record(RawRecord),
    Incomplete,
    Damaged,
}

impl Buffer {
    fn rest(&self) -> &[u8] {
        &self.block[self.start..]
    }

    #[inline]
    fn next(&mut self, offset: u64) -> Next {
        let Some(header) = RecordHeader::parse(&mut Cursor::new(self.rest(), self.order)) else {
            return Next::Incomplete;
        };
        if !header.is_plausible() {
            return Next::Damaged;
        }
        let end = self.start + usize::from(header.size);
        if end > self.block.len() {
            return Next::Incomplete;
        }
        let body = (self.start + HEADER_BYTES) as u32..end as u32;
        self.start = end;
        let RecordHeader { kind, misc, .. } = header;
        Next::Record(RawRecord {
            block: self.block.clone(),
            body,
            order: self.order,
            kind,
            misc,
            offset,
        })
    }

    /// Starts a new block with what is left and what `source` has. Gives the number of new bytes.
    fn refill(&mut self, source: impl Read, limit: usize) -> io::Result<usize> {
        let mut block = Vec::with_capacity(self.rest().len() + limit);
        block.extend_from_slice(self.rest());
        let added = source.take(limit as u64).read_to_end(&mut block)?;
        self.block = Rc::new(block);
        self.start = 0;
        Ok(added)
    }

    /// Whether the bytes ahead are records, as far as they go.
    fn is_at_records(&self) -> bool {
        let mut rest = self.rest();
        for _ in 0..HEADERS_TO_TRUST {
            let header = RecordHeader::parse(&mut Cursor::new(rest, self.order));
            let Some(header) = header else { return rest.is_empty() };
            match rest.get(usize::from(header.size)..) {
                Some(after) if header.is_plausible() => rest = after,
                _ => return false,
            }
        }
        true
    }
}

/// The records within compressed records. One zstd stream runs through all of those.
struct Unpacker {
    decoder: Decoder<'static>,
    /// What the decoder has not yet taken of the latest compressed record.
    packed: Vec<u8>,
    offset: u64,
    scratch: Vec<u8>,
    plain: Buffer,
    plain_total: u64,
}

impl Unpacker {
    fn next(&mut self) -> Result<Next> {
        loop {
            match self.plain.next(self.offset) {
                Next::Incomplete => {}
                other => return Ok(other),
            }
            let Ok(status) = self.decoder.run_on_buffers(&self.packed, &mut self.scratch) else {
                return Ok(Next::Damaged);
            };
            self.packed.drain(..status.bytes_read);
            if status.bytes_written == 0 && self.packed.is_empty() {
                return Ok(Next::Incomplete);
            }
            self.plain.refill(&self.scratch[..], status.bytes_written)?;
            self.plain_total += status.bytes_written as u64;
            let earned = self.offset.saturating_mul(limits::EXPANSION_RATIO);
            if self.plain_total > earned.max(limits::FREE_EXPANSION) {
                let ratio = limits::EXPANSION_RATIO;
                let cause = format!("over the limit of {ratio} times growth by decompression");
                return Err(Error::new(ErrorKind::Limit, cause).at(Position::Byte(self.offset)));
            }
        }
    }
}

enum Compression {
    NotSeen,
    Running(Box<Unpacker>),
    /// A stream cannot be decompressed past damage.
    Broken,
}

/// The records of one file or pipe, in the order in which they were written.
pub(crate) struct Stream<'a> {
    source: Box<dyn Read + 'a>,
    buffer: Buffer,
    /// The offset of the first byte that `source` has yet to give.
    source_offset: u64,
    compression: Compression,
}

impl<'a> Stream<'a> {
    /// `source` starts at a record, which is at `offset` in its file.
    pub(crate) fn new(source: impl Read + 'a, offset: u64, order: ByteOrder) -> Self {
        let buffer = Buffer { order, ..Buffer::default() };
        Self {
            source: Box::new(source),
            buffer,
            source_offset: offset,
            compression: Compression::NotSeen,
        }
    }

    fn offset(&self) -> u64 {
        self.source_offset - self.buffer.rest().len() as u64
    }

    /// False at the end of the source.
    fn refill(&mut self) -> Result<bool> {
        let added = self.buffer.refill(&mut self.source, BLOCK_BYTES)?;
        self.source_offset += added as u64;
        Ok(added > 0)
    }

    /// The next record that is whole. What is cut or damaged gets a warning.
    #[inline]
    pub(crate) fn next(&mut self, warnings: &mut Warnings) -> Result<Option<RawRecord>> {
        loop {
            if let Compression::Running(unpacker) = &mut self.compression {
                match unpacker.next()? {
                    Next::Record(record) => return Ok(Some(record)),
                    Next::Incomplete => {}
                    Next::Damaged => self.give_up_decompressing(warnings),
                }
            }
            match self.buffer.next(self.offset()) {
                Next::Record(record) => match record.kind {
                    kind::COMPRESSED | kind::COMPRESSED2 => self.unpack(&record, warnings)?,
                    kind::TRACING_DATA => self.skip(record.body().u32().unwrap_or(0) as usize)?,
                    _ => return Ok(Some(record)),
                },
                Next::Incomplete if self.refill()? => {}
                Next::Incomplete => {
                    self.check_end(warnings);
                    return Ok(None);
                }
                Next::Damaged => self.skip_damage(warnings)?,
            }
        }
    }

    fn unpack(&mut self, record: &RawRecord, warnings: &mut Warnings) -> Result<()> {
        if let Compression::NotSeen = self.compression {
            self.compression = Compression::Running(Box::new(Unpacker {
                decoder: Decoder::new()?,
                packed: Vec::new(),
                offset: 0,
                scratch: vec![0; BLOCK_BYTES],
                plain: Buffer { order: self.buffer.order, ..Buffer::default() },
                plain_total: 0,
            }));
        }
        let Compression::Running(unpacker) = &mut self.compression else { return Ok(()) };
        unpacker.offset = record.offset;
        let mut body = record.body();
        // The second version is padded to whole words, and so states its length.
        let length = if record.kind == kind::COMPRESSED2 {
            body.u64()
        } else {
            Some(body.rest.len() as u64)
        };
        match length.and_then(|length| body.bytes(length)) {
            Some(packed) => unpacker.packed.extend_from_slice(packed),
            None => self.give_up_decompressing(warnings),
        }
        Ok(())
    }

    fn give_up_decompressing(&mut self, warnings: &mut Warnings) {
        if let Compression::Running(unpacker) = &self.compression {
            let message = "compressed records are damaged, and none after them can be read";
            warnings.push(Warning::skipped(message).at(Position::Byte(unpacker.offset)));
            self.compression = Compression::Broken;
        }
    }

    /// Passes over bytes that follow a record without being part of it.
    fn skip(&mut self, mut count: usize) -> Result<()> {
        while count > self.buffer.rest().len() {
            count -= self.buffer.rest().len();
            self.buffer.start = self.buffer.block.len();
            if !self.refill()? {
                return Ok(());
            }
        }
        self.buffer.start += count;
        Ok(())
    }

    #[cold]
    fn skip_damage(&mut self, warnings: &mut Warnings) -> Result<()> {
        let warning = Warning::skipped("these bytes are not a record of perf");
        warnings.push(warning.at(Position::Byte(self.offset())));
        self.give_up_decompressing(warnings);
        let mut has_more = true;
        loop {
            self.skip(1)?;
            if has_more && self.buffer.rest().len() < HEADERS_TO_TRUST << u16::BITS {
                has_more = self.refill()?;
            }
            if self.buffer.is_at_records() {
                return Ok(());
            }
        }
    }

    fn check_end(&self, warnings: &mut Warnings) {
        let has_packed_part = match &self.compression {
            Compression::Running(unpacker) => !unpacker.plain.rest().is_empty(),
            Compression::NotSeen | Compression::Broken => false,
        };
        if has_packed_part || !self.buffer.rest().is_empty() {
            let warning = Warning::cut_off("the recording is cut within a record");
            warnings.push(warning.at(Position::Byte(self.offset())));
        }
    }
}
