//! Finding the fields of a message without decoding them, which damage and detection both need.

use integer_encoding::VarInt;

use crate::formats::api::Match;
use crate::input::Probe;

/// Detection trusts a file after this many well-formed messages, whatever follows.
const CONVINCING_MESSAGES: usize = 4;

pub(super) struct Field<'a> {
    pub(super) number: u64,
    /// With its key.
    pub(super) encoded: &'a [u8],
    /// `None` for a number.
    pub(super) content: Option<&'a [u8]>,
    pub(super) offset: usize,
}

/// Why the fields stop before the bytes do.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flaw {
    CutOff,
    NoField,
}

pub(super) struct Fields<'a> {
    bytes: &'a [u8],
    pub(super) offset: usize,
    pub(super) flaw: Option<Flaw>,
}

impl<'a> Fields<'a> {
    pub(super) fn of(bytes: &'a [u8]) -> Self {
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

fn varint(bytes: &mut &[u8]) -> Result<u64, Flaw> {
    let is_cut = bytes.len() < 10;
    let (value, length) =
        u64::decode_var(bytes).ok_or(if is_cut { Flaw::CutOff } else { Flaw::NoField })?;
    *bytes = &bytes[length..];
    Ok(value)
}

/// There is no magic number and fields come in any order, so each must have the right shape.
pub(super) fn detect(probe: &Probe<'_>) -> Match {
    let mut fields = Fields::of(probe.bytes);
    let mut messages = 0;
    let mut has_strings = false;
    for field in fields.by_ref() {
        match (field.number, field.content) {
            (1..=5 | 11, Some([])) | (7..=10 | 12..=15, None) | (13, Some(_)) => {}
            (1..=5 | 11, Some(message)) if is_message(field.number, message) => messages += 1,
            (6, Some(text)) if has_strings || text.is_empty() => has_strings = true,
            _ => return Match::No,
        }
        if messages == CONVINCING_MESSAGES {
            return Match::Likely;
        }
    }
    match (messages, fields.flaw) {
        (_, Some(Flaw::NoField)) => Match::No,
        (0, _) => Match::Maybe.when(has_strings && !probe.is_whole),
        _ => Match::Likely,
    }
}

/// Our sample types and locations have fields of our own, and they come first in the file.
pub(super) fn has_mark(probe: &Probe<'_>) -> bool {
    let entries = Fields::of(probe.bytes).filter(|field| matches!(field.number, 1 | 4));
    let mut inner_fields = entries.filter_map(|field| field.content).flat_map(Fields::of);
    inner_fields.any(|field| field.number >= 1000)
}

/// Whether a field of a profile holds the message that belongs there.
fn is_message(number: u64, message: &[u8]) -> bool {
    let fits = |field: Field<'_>| match (number, field.number) {
        // Numbers alone are told from text by the first key, which is a control character.
        (_, inner) if field.offset == 0 && inner > 3 => false,
        (2, 1..=2) => true,
        (2, 3) | (4, 4) => field.content.is_some(),
        (1 | 11, 1..=3) | (3..=5, 1..=15) => field.content.is_none() && field.encoded[0] & 7 == 0,
        (_, inner) => inner >= 1000,
    };
    let mut fields = Fields::of(message);
    fields.all(fits) && fields.flaw.is_none()
}
