//! The primitives of a recording. Each gives `None` if the bytes run out or make no sense.

use std::borrow::Cow;

use crate::base::text::from_bytes;

/// The bytes that are still to be read.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub(super) &'a [u8]);

pub(super) enum Text<'a> {
    Inline(Cow<'a, str>),
    /// A key in the pool of strings.
    Pooled(u64),
}

impl<'a> Cursor<'a> {
    pub(super) fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    pub(super) fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    /// Seven bits a byte, low bits first, but all eight of a ninth byte.
    pub(super) fn varint(&mut self) -> Option<u64> {
        let mut value = 0;
        for shift in (0..56).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        Some(value | u64::from(self.byte()?) << 56)
    }

    pub(super) fn skip_varints(&mut self, count: usize) -> Option<()> {
        (0..count).try_for_each(|_| self.varint().map(drop))
    }

    /// A number of things that follow, each of which takes at least a byte.
    pub(super) fn count(&mut self) -> Option<usize> {
        usize::try_from(self.varint()?).ok().filter(|&count| count <= self.0.len())
    }

    fn counted_bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.count()?;
        self.take(length)
    }

    /// A string starts with its encoding: null, empty, pooled, UTF-8, UTF-16 or Latin-1.
    pub(super) fn text(&mut self) -> Option<Text<'a>> {
        Some(Text::Inline(match self.byte()? {
            0 | 1 => Cow::default(),
            2 => return self.varint().map(Text::Pooled),
            3 => from_bytes(self.counted_bytes()?),
            4 => {
                let units = (0..self.count()?).map(|_| Some(self.varint()? as u16));
                String::from_utf16_lossy(&units.collect::<Option<Vec<_>>>()?).into()
            }
            5 => self.counted_bytes()?.iter().copied().map(char::from).collect(),
            _ => return None,
        }))
    }
}
