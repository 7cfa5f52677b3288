//! The header, which says where the events, the records and the features of a file are.
//!
//! ```text
//! "PERFILE2"  header size  event size  events  records  unused  bitmap of features
//! ```
//!
//! Each part is an offset and a size. The stream of a pipe has only the first two fields.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use super::cursor::{ByteOrder, Cursor};
use super::event::Event;
use super::features::{self, Description};
use crate::base::error::{Error, Position, Result};
use crate::base::warning::Warning;

const PIPE_HEADER_BYTES: u64 = 16;
const FILE_HEADER_BYTES: u64 = 104;
/// An offset and a size.
const SECTION_BYTES: u64 = 16;
/// Every version of perf sets this feature's bit, which shows how the bitmap is laid out.
const HOST_NAME_BIT: u64 = 1 << 3;

/// The ways in which a recording can be laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    File(ByteOrder),
    Pipe(ByteOrder),
    /// The format of perf before Linux 3.2.
    FirstVersion,
}

impl Layout {
    /// How many bytes [`Self::of`] needs, which in a pipe is all that precedes the records.
    pub(crate) const PREFIX_BYTES: usize = PIPE_HEADER_BYTES as usize;

    /// `None` if this is not the start of a recording.
    pub(crate) fn of(start: &[u8]) -> Option<Self> {
        let (magic, rest) = start.split_first_chunk()?;
        let order = match magic {
            b"PERFILE2" => ByteOrder::Little,
            b"2ELIFREP" => ByteOrder::Big,
            b"PERFFILE" => return Some(Self::FirstVersion),
            _ => return None,
        };
        let is_pipe = Cursor::new(rest, order).u64() == Some(PIPE_HEADER_BYTES);
        Some(if is_pipe { Self::Pipe(order) } else { Self::File(order) })
    }
}

/// Where the parts of a file are.
pub(crate) struct Header {
    order: ByteOrder,
    event_size: u64,
    events: Range<u64>,
    /// It is empty if perf was killed before it could write the size.
    records: Range<u64>,
    /// Has a bit for each feature. Only the first 64 are of interest.
    features: u64,
}

impl Header {
    /// `None` if `start` is not the whole header of a file.
    pub(crate) fn parse(start: &[u8]) -> Option<Self> {
        let Layout::File(order) = Layout::of(start)? else { return None };
        let mut fields = Cursor::new(&start[8..], order);
        let size = fields.u64()?;
        let event_size = fields.u64()?;
        let events = section(&mut fields)?;
        let records = section(&mut fields)?;
        section(&mut fields)?;
        let mut features = if size < FILE_HEADER_BYTES { 0 } else { fields.u64()? };
        // The bitmap is made of the machine's own words, which may have 32 bits.
        if order == ByteOrder::Big && features & HOST_NAME_BIT == 0 {
            features = features.rotate_left(32);
        }
        Some(Self { order, event_size, events, records, features })
    }

    pub(crate) fn read(file: &mut (impl Read + Seek)) -> Result<Self> {
        let length = file.seek(SeekFrom::End(0))?;
        let start = read_range(file, 0..length.min(FILE_HEADER_BYTES))?.unwrap_or_default();
        Self::parse(&start).ok_or_else(|| damaged("the header is cut off or damaged", 0))
    }

    /// Whether there are more records in files named `data.N` beside this one.
    pub(crate) fn is_in_directory(&self) -> bool {
        self.features >> features::DIRECTORY & 1 == 1
    }

    /// Where the records are. Without a size they reach to the end of the file.
    pub(crate) fn records(&self) -> Range<u64> {
        if self.records.is_empty() { self.records.start..u64::MAX } else { self.records.clone() }
    }

    /// Reads the events and the features. The warning says what is missing of them.
    pub(crate) fn describe(
        &self,
        file: &mut (impl Read + Seek),
    ) -> Result<(Description, Option<Warning>)> {
        let mut description = Description { order: self.order, ..Description::default() };
        self.read_events(file, &mut description)?;
        let length = file.seek(SeekFrom::End(0))?;
        let warning = if self.records.is_empty() {
            let message = "the recording is cut: perf was stopped before it finished the file";
            Some(Warning::cut_off(message).at(Position::Byte(length)))
        } else {
            self.read_features(file, &mut description)?.map(|loss| match loss {
                Loss::Cut => Warning::cut_off(
                    "the file is cut, and has lost its build ids and the names of its events",
                )
                .at(Position::Byte(length)),
                Loss::Damaged(offset) => {
                    Warning::skipped("the description of the recording is damaged")
                        .at(Position::Byte(offset))
                }
            })
        };
        Ok((description, warning))
    }

    fn read_events(&self, file: &mut (impl Read + Seek), into: &mut Description) -> Result<()> {
        let error = || damaged("the list of events is cut off or damaged", self.events.start);
        let list = read_range(file, self.events.clone())?.ok_or_else(error)?;
        let mut list = Cursor::new(&list, self.order);
        // The lists of ids do not overlap, so together they are no longer than the file.
        let mut bytes_left = file.seek(SeekFrom::End(0))?;
        while !list.rest.is_empty() {
            let attr_size = self.event_size.checked_sub(SECTION_BYTES);
            let mut attr = attr_size.and_then(|size| list.part(size)).ok_or_else(error)?;
            let event = Event::parse(&mut attr).ok_or_else(error)?;
            let ids = section(&mut list).ok_or_else(error)?;
            bytes_left = bytes_left.checked_sub(ids.end - ids.start).ok_or_else(error)?;
            let ids = read_range(file, ids)?.ok_or_else(error)?;
            into.events.add(event, Cursor::new(&ids, self.order).into_words());
        }
        Ok(())
    }

    /// After the records comes the section of each feature whose bit is set.
    fn read_features(
        &self,
        file: &mut (impl Read + Seek),
        into: &mut Description,
    ) -> Result<Option<Loss>> {
        let start = self.records.end;
        let size = u64::from(self.features.count_ones()) * SECTION_BYTES;
        let Some(table) = read_range(file, start..start.saturating_add(size))? else {
            return Ok(Some(Loss::Cut));
        };
        let mut table = Cursor::new(&table, self.order);
        let mut loss = None;
        for feature in (0..64).filter(|feature| self.features >> feature & 1 == 1) {
            let range = section(&mut table).filter(|range| range.start >= start);
            let Some(range) = range else { return Ok(Some(Loss::Damaged(start))) };
            if !features::USED.contains(&feature) {
                continue;
            }
            let Some(bytes) = read_range(file, range.clone())? else { return Ok(Some(Loss::Cut)) };
            if into.add_feature(feature, Cursor::new(&bytes, self.order)).is_none() {
                loss = Some(Loss::Damaged(range.start));
            }
        }
        Ok(loss)
    }
}

/// Why features could not be read.
enum Loss {
    Cut,
    Damaged(u64),
}

fn section(fields: &mut Cursor<'_>) -> Option<Range<u64>> {
    let offset = fields.u64()?;
    Some(offset..offset.checked_add(fields.u64()?)?)
}

/// `None` if the file ends before the range does.
fn read_range(file: &mut (impl Read + Seek), range: Range<u64>) -> Result<Option<Vec<u8>>> {
    if range.end > file.seek(SeekFrom::End(0))? {
        return Ok(None);
    }
    file.seek(SeekFrom::Start(range.start))?;
    let mut bytes = Vec::new();
    file.take(range.end - range.start).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

fn damaged(cause: &str, offset: u64) -> Error {
    Error::malformed(cause).at(Position::Byte(offset))
}
