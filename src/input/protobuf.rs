//! The fields of a protobuf message as raw bytes, for detection, damage and long tables.

use std::io::{self, Write};

use integer_encoding::{VarInt, VarIntWriter};

use crate::base::error::Result;
use crate::base::limits;

/// About the most memory that one decoded field takes. Two bytes of input can make one.
const DECODED_FIELD_BYTES: usize = 128;

/// One field, as it stands in the bytes.
pub(crate) struct Field<'a> {
    pub(crate) number: u64,
    /// The whole field, with its key.
    pub(crate) encoded: &'a [u8],
    /// The message, text or packed list that it holds. `None` if it holds a number.
    pub(crate) content: Option<&'a [u8]>,
    pub(crate) offset: usize,
}

/// Why the fields stop before the bytes do.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flaw {
    CutOff,
    NoField,
}

/// The fields of a message, up to its end or its first flaw.
pub(crate) struct Fields<'a> {
    bytes: &'a [u8],
    pub(crate) offset: usize,
    pub(crate) flaw: Option<Flaw>,
}

impl<'a> Fields<'a> {
    pub(crate) fn of(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0, flaw: None }
    }

    fn field(&self) -> Result<Field<'a>, Flaw> {
        let start = &self.bytes[self.offset..];
        let mut rest = start;
        let key = varint(&mut rest)?;
        let length = match key & 7 {
            _ if key >> 3 == 0 => return Err(Flaw::NoField),
            0 => varint(&mut rest).map(|_| 0)?,
            1 => 8,
            2 => usize::try_from(varint(&mut rest)?).map_err(|_| Flaw::CutOff)?,
            5 => 4,
            _ => return Err(Flaw::NoField),
        };
        let (content, rest) = rest.split_at_checked(length).ok_or(Flaw::CutOff)?;
        Ok(Field {
            number: key >> 3,
            encoded: &start[..start.len() - rest.len()],
            content: (key & 7 == 2).then_some(content),
            offset: self.offset,
        })
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = Field<'a>;

    fn next(&mut self) -> Option<Field<'a>> {
        if self.offset == self.bytes.len() {
            return None;
        }
        let field = self.field().inspect_err(|&flaw| self.flaw = Some(flaw)).ok()?;
        self.offset += field.encoded.len();
        Some(field)
    }
}

/// The key of a field that holds text, a message or a packed list. Its number must be below 16.
pub(crate) fn field_key(number: u8) -> u8 {
    number << 3 | 2
}

/// Writes the [key](field_key) and the length of a field.
#[inline]
pub(crate) fn start_field(number: u8, length: usize, mut out: impl Write) -> io::Result<()> {
    if let Ok(short @ ..0x80) = u8::try_from(length) {
        return out.write_all(&[field_key(number), short]);
    }
    out.write_all(&[field_key(number)])?;
    out.write_varint(length).map(drop)
}

/// The length of a field that [`start_field`] begins, given that of its content.
pub(crate) fn field_length(content: usize) -> usize {
    1 + content.required_space() + content
}

fn varint(bytes: &mut &[u8]) -> Result<u64, Flaw> {
    let is_cut = bytes.len() < 10;
    let (value, length) =
        u64::decode_var(bytes).ok_or(if is_cut { Flaw::CutOff } else { Flaw::NoField })?;
    *bytes = &bytes[length..];
    Ok(value)
}

/// The content of the first field with this number, as far as the bytes go.
pub(crate) fn start_of_field(message: &[u8], number: u64) -> Option<&[u8]> {
    let mut fields = Fields::of(message);
    if let Some(whole) = fields.find(|field| field.number == number) {
        return whole.content;
    }
    let mut rest = &message[fields.offset..];
    let is_wanted = fields.flaw == Some(Flaw::CutOff) && varint(&mut rest) == Ok(number << 3 | 2);
    (is_wanted && varint(&mut rest).is_ok()).then_some(rest)
}

/// The number of fields in a message, and in its own messages down to this many levels in all.
pub(crate) fn count_fields(message: &[u8], depth: u8) -> usize {
    let count_within = |content| if depth > 1 { count_fields(content, depth - 1) } else { 0 };
    Fields::of(message).map(|field| 1 + field.content.map_or(0, count_within)).sum()
}

/// Decodes one record of a stream, whose messages nest at most four deep. `None` if it is damaged.
pub(crate) fn decode<M: prost::Message + Default>(record: &[u8]) -> Result<Option<M>> {
    if record.len() as u64 > limits::HELD_BYTES.most / DECODED_FIELD_BYTES as u64 {
        limits::HELD_BYTES.check(count_fields(record, 4).saturating_mul(DECODED_FIELD_BYTES))?;
    }
    Ok(M::decode(record).ok())
}
