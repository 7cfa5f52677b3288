//! The records of a log, from its bytes.

use std::num::NonZeroU64;

use crate::input::number;

/// How a log refers to a function: by the number of its file, and its first line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Code {
    pub(super) file: u32,
    pub(super) line: u32,
}

/// A `delta` is the time since the last record that had one.
#[derive(Clone, Copy, Debug)]
pub(super) enum Record<'a> {
    Enter {
        code: Code,
        delta: Option<u32>,
    },
    Exit {
        delta: Option<u32>,
    },
    Line {
        line: u32,
        delta: Option<u32>,
    },
    File {
        number: u32,
        path: &'a [u8],
    },
    Function {
        code: Code,
        name: &'a [u8],
    },
    /// The info record that every log starts with.
    Start,
    /// Deltas are ticks, this many to a second, and not microseconds.
    TickRate(NonZeroU64),
    /// A timing flag, or information that has no bearing on the figures.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    /// The bytes end before the record does.
    Incomplete,
    /// The bytes are no record that hotshot writes.
    Invalid,
}

/// Knows which records carry a delta, which the log says as it goes.
pub(super) struct Decoder {
    frame_times: bool,
    line_times: bool,
}

impl Default for Decoder {
    fn default() -> Self {
        Self { frame_times: true, line_times: false }
    }
}

impl Decoder {
    /// The two bits of a record's type: 00 enter, 01 exit, 10 line, 11 any other.
    const HIGH_BIT: u8 = 0b10;
    const LOW_BIT: u8 = 0b01;
    const ADD_INFO: u8 = 0x13;
    const DEFINE_FILE: u8 = 0x23;
    const LINE_TIMES: u8 = 0x33;
    const DEFINE_FUNC: u8 = 0x43;
    const FRAME_TIMES: u8 = 0x53;

    /// Takes one record off the front of `bytes`, or leaves them as they are.
    #[inline(always)]
    pub(super) fn next_record<'a>(&mut self, bytes: &mut &'a [u8]) -> Result<Record<'a>, Fault> {
        let mut fields = Fields(bytes);
        let first = fields.byte()?;
        // Two tests are predicted better than one jump through a table.
        let record = if first & Self::HIGH_BIT == 0 {
            if first & Self::LOW_BIT == 0 {
                Record::Enter {
                    code: Code {
                        file: fields.number_from(first)? as u32,
                        line: fields.number()? as u32,
                    },
                    delta: if self.frame_times { Some(fields.number()? as u32) } else { None },
                }
            } else {
                Record::Exit {
                    delta: self.frame_times.then_some(fields.number_from(first)? as u32),
                }
            }
        } else if first & Self::LOW_BIT == 0 {
            Record::Line {
                line: fields.number_from(first)? as u32,
                delta: if self.line_times { Some(fields.number()? as u32) } else { None },
            }
        } else {
            let (record, rest) = self.declaration(first, fields)?;
            fields = rest;
            record
        };
        *bytes = fields.0;
        Ok(record)
    }

    /// Takes the fields by value, so that the loop over events can keep them in registers.
    #[cold]
    fn declaration<'a>(
        &mut self,
        kind: u8,
        mut fields: Fields<'a>,
    ) -> Result<(Record<'a>, Fields<'a>), Fault> {
        let record = match kind {
            Self::ADD_INFO => match (fields.text()?, fields.text()?) {
                (b"hotshot-version", _) => Record::Start,
                (b"reported-performance-frequency", rate) => {
                    Record::TickRate(number::integer(rate).ok_or(Fault::Invalid)?)
                }
                _ => Record::Other,
            },
            Self::DEFINE_FILE => {
                Record::File { number: fields.number()? as u32, path: fields.text()? }
            }
            Self::DEFINE_FUNC => Record::Function {
                code: Code { file: fields.number()? as u32, line: fields.number()? as u32 },
                name: fields.text()?,
            },
            Self::LINE_TIMES => {
                self.line_times = fields.byte()? != 0;
                Record::Other
            }
            Self::FRAME_TIMES => {
                self.frame_times = fields.byte()? != 0;
                Record::Other
            }
            _ => return Err(Fault::Invalid),
        };
        Ok((record, fields))
    }
}

/// The unread part of a record, and all that follows it.
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    /// Set in each byte of a number but its last.
    const MORE: u8 = 0x80;
    /// hotshot writes no text that is longer than its buffer.
    const LONGEST_TEXT: usize = 10_240;

    #[inline(always)]
    fn byte(&mut self) -> Result<u8, Fault> {
        self.0.split_off_first().copied().ok_or(Fault::Incomplete)
    }

    /// An unsigned LEB128 number of up to 32 bits. It is returned wider, because a result that
    /// fits one register gets packed into it and unpacked again for every field.
    #[inline(always)]
    fn number(&mut self) -> Result<u64, Fault> {
        let first = self.byte()?;
        self.finish_number(first, 0)
    }

    /// The number that shares a record's first byte with the two bits of its type.
    #[inline(always)]
    fn number_from(&mut self, first: u8) -> Result<u64, Fault> {
        self.finish_number(first, 2)
    }

    #[inline(always)]
    fn finish_number(&mut self, mut byte: u8, type_bits: u32) -> Result<u64, Fault> {
        let mut value = u64::from((byte & !Self::MORE) >> type_bits);
        let mut shift = 7 - type_bits;
        while byte & Self::MORE != 0 {
            byte = self.byte()?;
            value |= u64::from(byte & !Self::MORE) << shift;
            if shift >= u32::BITS || value > u32::MAX.into() {
                return Err(Fault::Invalid);
            }
            shift += 7;
        }
        Ok(value)
    }

    /// A length, and that many bytes.
    fn text(&mut self) -> Result<&'a [u8], Fault> {
        let length = self.number()? as usize;
        if length > Self::LONGEST_TEXT {
            return Err(Fault::Invalid);
        }
        self.0.split_off(..length).ok_or(Fault::Incomplete)
    }
}
