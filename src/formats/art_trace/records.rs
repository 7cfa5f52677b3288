//! The binary part of a trace: its header, and the records of fixed size of versions 1 to 3.

use super::blocks;
use super::key::split_method_line;
use crate::base::error::{Error, Position, Result};
use crate::input::Input;
use crate::input::records::{self, Ending, Step};

const HEADER_BYTES: usize = 32;
/// Added to the version of a trace that was written while it was recorded.
const STREAMED: u64 = 0xf0;

pub(super) enum Item<'a> {
    Event(Event),
    Method(u64, &'a [u8]),
    Thread(u32, &'a [u8]),
    Key(&'a [u8]),
}

#[derive(Clone, Copy)]
pub(super) struct Event {
    pub(super) thread: u32,
    pub(super) action: Action,
    /// The only time, or the wall time of a trace with two clocks.
    pub(super) time: u64,
    /// The thread's CPU time in a trace with two clocks, and otherwise zero.
    pub(super) cpu_time: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    Enter(u64),
    /// By a return or by an exception. One layout does not name the method.
    Exit(Option<u64>),
}

impl Action {
    /// Takes apart a method's id that has the action in its lowest two bits.
    pub(super) fn of(word: u64) -> Option<Self> {
        match word & 3 {
            0 => Some(Self::Enter(word)),
            1 | 2 => Some(Self::Exit(Some(word & !3))),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Layout {
    /// Versions 1 to 3, in 32-bit microseconds.
    Fixed { thread_bytes: usize, record_bytes: usize, is_streamed: bool },
    /// Versions 4 and 5, in nanoseconds, or in ticks if the header gives their rate.
    Blocks { ticks_per_second: u64 },
}

pub(super) struct Header {
    pub(super) layout: Layout,
    pub(super) has_two_clocks: bool,
}

impl Header {
    pub(super) fn read(input: &mut Input) -> Result<Self> {
        let at = Position::Byte(input.offset());
        let bytes = input.peek(HEADER_BYTES)?;
        if !b"SLOW".starts_with(&bytes[..bytes.len().min(4)]) {
            return Err(Error::malformed("the key is not followed by the records' header").at(at));
        }
        let cut_off = || Error::malformed("the trace is cut off before its first record").at(at);
        let field = |offset, width| number(bytes, offset, width).ok_or_else(cut_off);
        let is_streamed = field(4, 2)? & STREAMED == STREAMED;
        let version = field(4, 2)? - if is_streamed { STREAMED } else { 0 };
        let fixed = |thread_bytes, record_bytes: u64| {
            let layout =
                Layout::Fixed { thread_bytes, record_bytes: record_bytes as usize, is_streamed };
            let header = Self { layout, has_two_clocks: record_bytes >= 14 };
            field(6, 2).map(|length| (header, length as usize))
        };
        let (header, length) = match version {
            1 if !is_streamed => fixed(1, 9)?,
            2 => fixed(2, 10)?,
            3 if field(16, 2)? >= 10 => fixed(2, field(16, 2)?)?,
            3 => return Err(Error::malformed("the header's size of a record is too small").at(at)),
            4 | 5 => {
                let layout = Layout::Blocks { ticks_per_second: field(22, 8)? };
                (Self { layout, has_two_clocks: version == 5 }, HEADER_BYTES)
            }
            _ => {
                let cause = format!("this method trace has version {version}, and 1 to 5 are read");
                return Err(Error::unsupported(cause).at(at));
            }
        };
        if input.peek(length)?.len() < length {
            return Err(cut_off());
        }
        input.advance(length);
        Ok(header)
    }

    /// Whether the names and the key are among the records.
    pub(super) fn has_own_names(&self) -> bool {
        !matches!(self.layout, Layout::Fixed { is_streamed: false, .. })
    }

    /// Visits all that follows the header.
    pub(super) fn walk(
        &self,
        input: &mut Input,
        mut visit: impl FnMut(Item<'_>, Position) -> Result<()>,
    ) -> Result<Ending> {
        records::for_each(input, |bytes, at| {
            let parsed = match self.layout {
                Layout::Fixed { is_streamed: true, .. } if bytes.starts_with(&[0, 0]) => {
                    definition(bytes)
                }
                Layout::Fixed { thread_bytes, record_bytes, .. } => bytes
                    .get(..record_bytes)
                    .ok_or(Step::NeedsMore)
                    .and_then(|record| self.event(record, thread_bytes).ok_or(Step::NoRecord))
                    .map(|event| (Item::Event(event), record_bytes)),
                Layout::Blocks { ticks_per_second } if bytes[0] == blocks::EVENTS => {
                    let visit = |event| visit(Item::Event(event), at);
                    return blocks::events(bytes, self.has_two_clocks, ticks_per_second, visit);
                }
                Layout::Blocks { .. } => blocks::definition(bytes),
            };
            parsed.map_or_else(Ok, |(item, length)| visit(item, at).map(|()| Step::Took(length)))
        })
    }

    fn event(&self, record: &[u8], thread_bytes: usize) -> Option<Event> {
        let word = |index: usize| number(record, thread_bytes + 4 * index, 4);
        // No thread has the id 0, so a run of zeros is not taken for records.
        let thread = number(record, 0, thread_bytes).filter(|&thread| thread != 0)? as u32;
        let (cpu_time, time) =
            if self.has_two_clocks { (word(1)?, word(2)?) } else { (0, word(1)?) };
        Some(Event { thread, action: Action::of(word(0)?)?, time, cpu_time })
    }
}

/// What a streamed trace has in the place of a record of thread 0, and its length.
fn definition(bytes: &[u8]) -> Result<(Item<'_>, usize), Step> {
    match bytes.get(2).ok_or(Step::NeedsMore)? {
        1 => {
            let (line, end) = counted_text(bytes, 3, 2)?;
            let (id, description) = split_method_line(line).ok_or(Step::NoRecord)?;
            Ok((Item::Method(id, description), end))
        }
        2 => {
            let (name, end) = counted_text(bytes, 5, 2)?;
            Ok((Item::Thread(number(bytes, 3, 2).ok_or(Step::NeedsMore)? as u32, name), end))
        }
        3 => counted_text(bytes, 3, 4).map(|(text, end)| (Item::Key(text), end)),
        _ => Err(Step::NoRecord),
    }
}

/// The little-endian number of up to eight bytes at an offset.
#[inline]
pub(super) fn number(bytes: &[u8], offset: usize, width: usize) -> Option<u64> {
    let digits = bytes.get(offset..offset + width)?;
    Some(digits.iter().rev().fold(0, |number, &digit| number << 8 | u64::from(digit)))
}

/// The bytes that follow their length at an offset, and the offset of their end.
pub(super) fn counted_text(
    bytes: &[u8],
    offset: usize,
    width: usize,
) -> Result<(&[u8], usize), Step> {
    let length = number(bytes, offset, width).ok_or(Step::NeedsMore)? as usize;
    let text = bytes[offset + width..].get(..length).ok_or(Step::NeedsMore)?;
    Ok((text, offset + width + length))
}
