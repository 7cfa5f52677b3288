//! The primitives of a trace, all little-endian.

use std::borrow::Cow;

use integer_encoding::VarInt;

use crate::base::text;

/// The bytes that have not been read. Each method gives `None` if too few are left.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub(super) &'a [u8]);

impl<'a> Cursor<'a> {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub(super) fn take(&mut self, length: impl TryInto<usize>) -> Option<Self> {
        self.0.split_off(..length.try_into().ok()?).map(Self)
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.0.try_into().ok()
    }

    #[inline]
    pub(super) fn u8(&mut self) -> Option<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub(super) fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    #[inline]
    pub(super) fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    #[inline]
    pub(super) fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }

    #[inline]
    pub(super) fn varint(&mut self) -> Option<u64> {
        let (value, length) = u64::decode_var(self.0)?;
        self.take(length).map(|_| value)
    }

    /// A stretch that starts with its length in two bytes.
    pub(super) fn sized(&mut self) -> Option<Self> {
        let length = self.u16()?;
        self.take(length)
    }

    /// UTF-16 that ends in NUL, as in the runtime's events.
    pub(super) fn utf16(&mut self) -> Option<String> {
        let units = self.0.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit));
        let units: Vec<u16> = units.take_while(|&unit| unit != 0).collect();
        self.take(2 * units.len() + 2).map(|_| String::from_utf16_lossy(&units))
    }

    /// UTF-8 after its length as a varint, as in the blocks of version 6.
    pub(super) fn utf8(&mut self) -> Option<Cow<'a, str>> {
        let length = self.varint()?;
        Some(text::from_bytes(self.take(length)?.0))
    }

    /// UTF-8 after its length in two bytes, as in the events of `collect-linux`.
    pub(super) fn short_utf8(&mut self) -> Option<Cow<'a, str>> {
        Some(text::from_bytes(self.sized()?.0))
    }
}
