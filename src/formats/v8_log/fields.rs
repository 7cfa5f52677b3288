//! The fields of one line of the log, which commas separate.
//!
//! ```text
//! code-creation,RegExp,3,376495,0x7f04d0007240,1268,(a|b)+\x2C"c"
//! code-creation,RegExp,8,376495,0x7f04d0007240,1268,"(a|b)+\,""c"""
//! ```

use std::borrow::Cow;

use crate::base::text;
use crate::input::number;

/// How a log writes text.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Quoting {
    /// Bare, with `\x2C` for a comma.
    #[default]
    Escapes,
    /// In double quotes, as up to V8 6.2.
    Quotes,
}

/// The value of each hexadecimal digit, and 16 for any other byte.
const HEX_DIGITS: [u8; 256] = {
    let mut values = [16; 256];
    let mut value = 0;
    while value < 16 {
        values[b"0123456789abcdef"[value] as usize] = value as u8;
        values[b"0123456789ABCDEF"[value] as usize] = value as u8;
        value += 1;
    }
    values
};

/// The fields that have not been taken. Each method gives `None` if the next is not of its kind.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a>(pub(super) &'a [u8]);

impl<'a> Fields<'a> {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The next field as it is written, which after the last is empty.
    #[inline]
    pub(super) fn raw(&mut self) -> &'a [u8] {
        let length = self.0.iter().position(|&byte| byte == b',').unwrap_or(self.0.len());
        let field = &self.0[..length];
        self.skip(length);
        field
    }

    /// Moves past a field of this length, and its comma.
    #[inline]
    fn skip(&mut self, length: usize) {
        self.0 = self.0.get(length + 1..).unwrap_or_default();
    }

    #[inline]
    pub(super) fn decimal(&mut self) -> Option<i64> {
        number::weight(self.raw()).ok().flatten()
    }

    /// On Windows an address has no `0x` in some records.
    #[inline]
    pub(super) fn address(&mut self) -> Option<u64> {
        let digits = self.0.strip_prefix(b"0x").unwrap_or(self.0);
        let mut address = 0_u64;
        let mut length = 0;
        while let Some(value @ 0..16) = digits.get(length).map(|&it| HEX_DIGITS[usize::from(it)]) {
            address = address << 4 | u64::from(value);
            length += 1;
        }
        let is_whole =
            (1..=16).contains(&length) && matches!(digits.get(length), None | Some(b','));
        is_whole.then(|| {
            self.skip(self.0.len() - digits.len() + length);
            address
        })
    }

    /// A name or a path. It must be the line's last quoted field.
    pub(super) fn text(&mut self, quoting: Quoting) -> Option<Cow<'a, str>> {
        if quoting == Quoting::Escapes {
            return Some(unescape(text::from_bytes(self.raw())));
        }
        let inside = self.0.strip_prefix(b"\"")?;
        let inside = &inside[..memchr::memrchr(b'"', inside)?];
        self.skip(inside.len() + 2);
        // Other backslashes are those of Windows paths, which were written as they are.
        Some(text::from_bytes(inside).replace("\"\"", "\"").replace("\\,", ",").into())
    }
}

/// Undoes `\\`, `\n`, and the `\xE4` and `\u5408` that stand for units of UTF-16.
fn unescape(text: Cow<'_, str>) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text;
    }
    let mut units = Vec::new();
    let mut rest = &*text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let hex = |end| Some((u16::from_str_radix(escape.get(1..end)?, 16).ok()?, end));
        let unit_and_length = match escape.as_bytes().first() {
            Some(b'\\') => Some((u16::from(b'\\'), 1)),
            Some(b'n') => Some((u16::from(b'\n'), 1)),
            Some(b'x') => hex(3),
            Some(b'u') => hex(5),
            _ => None,
        };
        let (unit, length) = unit_and_length.unwrap_or((u16::from(b'\\'), 0));
        units.push(unit);
        rest = &escape[length..];
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units).into()
}
