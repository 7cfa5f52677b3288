//! Cutting a trace into blocks, one of which is in memory at a time.
//!
//! ```text
//! Version 4:  05 05 01 VERSION VERSION LENGTH "EventBlock" 06  SIZE  PADDING  BODY  06
//! Version 6:  SIZE (3 bytes)  KIND  BODY
//! ```

use super::cursor::Cursor;
use super::header::Version;
use crate::base::error::{Position, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::input::Input;

const END_OF_OBJECTS: u8 = 1;
pub(super) const END_OBJECT: u8 = 6;
/// Two tags that begin an object and its type, and the type's own type, which is null.
const BEGIN_OBJECT: &[u8] = &[5, 5, 1];
/// What comes before a block's body is shorter than this.
const MOST_HEAD_BYTES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Events,
    Metadata,
    SequencePoint,
    Stacks,
    Threads,
    RemovedThreads,
    Other,
}

pub(super) struct Block<'a> {
    pub(super) kind: Kind,
    pub(super) body: Cursor<'a>,
    pub(super) position: Position,
}

/// What comes next in a trace.
pub(super) enum Next<'a> {
    Block(Block<'a>),
    /// There are no more blocks. The warning occurs no times if the trace is whole.
    End(Warning),
}

/// What comes before a body.
enum Head {
    Block { kind: Kind, size: usize },
    End,
}

pub(super) fn next(input: &mut Input, version: Version) -> Result<Next<'_>> {
    let offset = input.offset();
    let position = Position::Byte(offset);
    let cut_off = || {
        let message = "the trace is cut off; the methods that its end would name stand as unknown";
        Next::End(Warning::cut_off(message).at(position))
    };
    let garbled = || {
        Next::End(Warning::skipped("skipped the rest of the file, which is no block").at(position))
    };
    let start = input.peek(MOST_HEAD_BYTES)?;
    let mut rest = Cursor(start);
    let head = match version {
        Version::Four => object_head(&mut rest, offset),
        Version::Six => block_head(&mut rest),
    };
    let head_size = start.len() - rest.0.len();
    let (kind, size) = match head {
        Some(Head::Block { kind, size }) if size as u64 <= limits::RECORD_BYTES.most => {
            (kind, size)
        }
        Some(Head::End) => {
            input.advance(head_size);
            return Ok(Next::End(trailer(input)?));
        }
        None if start.len() < MOST_HEAD_BYTES => return Ok(cut_off()),
        _ => return Ok(garbled()),
    };
    let tail: &[u8] = if version == Version::Four { &[END_OBJECT] } else { &[] };
    let length = head_size + size + tail.len();
    match input.peek(length)?.get(..length) {
        None => return Ok(cut_off()),
        Some(whole) if !whole.ends_with(tail) => return Ok(garbled()),
        Some(_) => {}
    }
    let body = Cursor(&input.advance(length)[head_size..][..size]);
    Ok(Next::Block(Block { kind, body, position }))
}

/// Judges what follows the end. Anything but a few words is more blocks, or a second trace.
fn trailer(input: &mut Input) -> Result<Warning> {
    const MOST_TEXT_BYTES: usize = 4 << 10;
    let position = Position::Byte(input.offset());
    let rest = input.peek(MOST_TEXT_BYTES)?;
    let warning = if rest.len() < MOST_TEXT_BYTES && !rest.contains(&0) {
        let has_text = !rest.trim_ascii().is_empty();
        Warning::surrounding("skipped text after the trace").times(has_text.into())
    } else {
        Warning::skipped("skipped data after the end of the trace")
    };
    Ok(warning.at(position))
}

fn object_head(bytes: &mut Cursor<'_>, offset: u64) -> Option<Head> {
    if bytes.0.first() == Some(&END_OF_OBJECTS) {
        return bytes.u8().map(|_| Head::End);
    }
    let available = bytes.0.len();
    let kind = match object_type(bytes)? {
        b"EventBlock" => Kind::Events,
        b"MetadataBlock" => Kind::Metadata,
        b"StackBlock" => Kind::Stacks,
        b"SPBlock" => Kind::SequencePoint,
        _ => return None,
    };
    let size = bytes.u32()? as usize;
    // The body starts at a multiple of four in the file.
    let end = offset + (available - bytes.0.len()) as u64;
    bytes.take(end.next_multiple_of(4) - end)?;
    Some(Head::Block { kind, size })
}

/// Reads the start of an object, and gives the name of its type.
pub(super) fn object_type<'a>(bytes: &mut Cursor<'a>) -> Option<&'a [u8]> {
    bytes.take(BEGIN_OBJECT.len()).filter(|tags| tags.0 == BEGIN_OBJECT)?;
    let _versions = bytes.u64()?;
    let length = bytes.u32()?;
    let name = bytes.take(length)?.0;
    (bytes.u8()? == END_OBJECT).then_some(name)
}

fn block_head(bytes: &mut Cursor<'_>) -> Option<Head> {
    let (kind, size) = kind_and_size(bytes)?;
    let kind = match kind {
        0 => return bytes.take(size).map(|_| Head::End),
        2 => Kind::Events,
        3 => Kind::Metadata,
        4 => Kind::SequencePoint,
        5 => Kind::Stacks,
        6 => Kind::Threads,
        7 => Kind::RemovedThreads,
        _ => Kind::Other,
    };
    Some(Head::Block { kind, size })
}

pub(super) fn kind_and_size(bytes: &mut Cursor<'_>) -> Option<(u32, usize)> {
    bytes.u32().map(|word| (word >> 24, (word & 0xff_ffff) as usize))
}
