//! Numbers and strings in the byte order of the machine that made the recording.

use std::borrow::Cow;

use crate::base::text;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ByteOrder {
    #[default]
    Little,
    Big,
}

impl ByteOrder {
    #[inline]
    fn word(self, bytes: [u8; 8]) -> u64 {
        match self {
            Self::Little => u64::from_le_bytes(bytes),
            Self::Big => u64::from_be_bytes(bytes),
        }
    }
}

/// Takes fields from the front of some bytes. Each method gives `None` if too few are left.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub(super) rest: &'a [u8],
    pub(super) order: ByteOrder,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(bytes: &'a [u8], order: ByteOrder) -> Self {
        Self { rest: bytes, order }
    }

    #[inline]
    pub(super) fn bytes(&mut self, count: impl TryInto<usize>) -> Option<&'a [u8]> {
        self.rest.split_off(..count.try_into().ok()?)
    }

    /// A cursor over the next `count` bytes.
    pub(super) fn part(&mut self, count: impl TryInto<usize>) -> Option<Self> {
        Some(Self::new(self.bytes(count)?, self.order))
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.bytes(N)?.try_into().ok()
    }

    #[inline]
    pub(super) fn u16(&mut self) -> Option<u16> {
        Some(match self.order {
            ByteOrder::Little => u16::from_le_bytes(self.array()?),
            ByteOrder::Big => u16::from_be_bytes(self.array()?),
        })
    }

    #[inline]
    pub(super) fn u32(&mut self) -> Option<u32> {
        Some(match self.order {
            ByteOrder::Little => u32::from_le_bytes(self.array()?),
            ByteOrder::Big => u32::from_be_bytes(self.array()?),
        })
    }

    #[inline]
    pub(super) fn i32(&mut self) -> Option<i32> {
        self.u32().map(u32::cast_signed)
    }

    #[inline]
    pub(super) fn u64(&mut self) -> Option<u64> {
        Some(self.order.word(self.array()?))
    }

    #[inline]
    pub(super) fn words(&mut self, count: u64) -> Option<Words<'a>> {
        Some(Words { bytes: self.bytes(count.checked_mul(8)?)?, order: self.order })
    }

    /// All that is left, as 64-bit words.
    #[inline]
    pub(super) fn into_words(self) -> Words<'a> {
        Words { bytes: self.rest, order: self.order }
    }

    /// The text up to the first NUL.
    pub(super) fn into_text(self) -> Cow<'a, str> {
        let end = memchr::memchr(0, self.rest).unwrap_or(self.rest.len());
        text::from_bytes(&self.rest[..end])
    }

    /// Padded text that follows its length.
    pub(super) fn counted_text(&mut self) -> Option<String> {
        let length = self.u32()?;
        Some(self.part(length)?.into_text().into_owned())
    }
}

/// An array of 64-bit words.
#[derive(Clone, Copy, Default)]
pub(crate) struct Words<'a> {
    bytes: &'a [u8],
    order: ByteOrder,
}

impl<'a> Words<'a> {
    #[inline]
    pub(crate) fn len(self) -> usize {
        self.bytes.len() / 8
    }

    #[inline]
    pub(crate) fn get(self, index: usize) -> Option<u64> {
        Some(self.order.word(*self.bytes.as_chunks().0.get(index)?))
    }

    /// The word that is `count` from the end, where the last is 1.
    #[inline]
    pub(crate) fn before_end(self, count: usize) -> Option<u64> {
        self.get(self.len().checked_sub(count)?)
    }

    /// The first `count` words, or all if there are fewer, and the others.
    #[inline]
    pub(crate) fn split_at(self, count: usize) -> (Self, Self) {
        let (first, rest) = self.bytes.split_at(count.min(self.len()) * 8);
        (Self { bytes: first, ..self }, Self { bytes: rest, ..self })
    }

    #[inline]
    pub(crate) fn iter(self) -> impl Iterator<Item = u64> + use<'a> {
        self.bytes.as_chunks().0.iter().map(move |&word| self.order.word(word))
    }
}
