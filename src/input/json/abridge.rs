//! Copying a huge value without the strings that make it so.

use memchr::{memchr, memchr_iter, memrchr};

/// A longer string is a screenshot or a source file, not a name.
const STRING_BYTES: usize = 1 << 20;
/// An escape makes this much text around it be copied byte by byte.
const PART_BYTES: usize = 1 << 10;

/// Whether the bytes seen so far end within a string.
#[derive(Default)]
pub(super) struct StringState {
    is_inside: bool,
    follows_backslash: bool,
}

impl StringState {
    /// Whether a string is still open after this byte.
    pub(super) fn step(&mut self, byte: u8) -> bool {
        self.is_inside ^= byte == b'"' && !self.follows_backslash;
        self.follows_backslash = byte == b'\\' && !self.follows_backslash;
        self.is_inside
    }
}

/// JSON text in which every overlong string is empty.
#[derive(Default)]
pub(super) struct AbridgedCopy {
    pub(super) bytes: Vec<u8>,
    string: StringState,
    /// Where the opening quote of the present or next string is in `bytes`.
    string_start: usize,
    string_length: usize,
    /// A NUL is damage even in a string that is left out.
    pub(super) has_nul: bool,
}

impl AbridgedCopy {
    pub(super) fn extend(&mut self, piece: &[u8]) {
        self.has_nul |= memchr(0, piece).is_some();
        for part in piece.chunks(PART_BYTES) {
            let has_escapes = self.string.follows_backslash || memchr(b'\\', part).is_some();
            if has_escapes || self.string_length + part.len() > STRING_BYTES {
                self.extend_by_bytes(part);
            } else {
                self.extend_plainly(part);
            }
        }
    }

    fn extend_by_bytes(&mut self, piece: &[u8]) {
        for &byte in piece {
            if !self.string.step(byte) {
                self.string_start = self.bytes.len() + 1;
                self.string_length = 0;
            } else if self.string_length == STRING_BYTES {
                self.bytes.truncate(self.string_start + 1);
                continue;
            } else {
                self.string_length += 1;
            }
            self.bytes.push(byte);
        }
    }

    /// Takes a piece that has no escapes and can make no string overlong, by counting its quotes.
    fn extend_plainly(&mut self, piece: &[u8]) {
        self.string.is_inside ^= memchr_iter(b'"', piece).count() % 2 == 1;
        self.bytes.extend_from_slice(piece);
        if !self.string.is_inside {
            self.string_start = self.bytes.len();
        } else if let Some(quote) = memrchr(b'"', piece) {
            self.string_start = self.bytes.len() - (piece.len() - quote);
        }
        self.string_length = self.bytes.len() - self.string_start;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_overlong_string_is_emptied_however_the_text_is_split() {
        let longest = "y".repeat(STRING_BYTES - 1);
        let text = format!(r#"["a\"b","{}",7,"{longest}","c"]"#, "x".repeat(STRING_BYTES + 9));
        for size in [1, 4, 5, 1_000, STRING_BYTES, text.len()] {
            let mut copy = AbridgedCopy::default();
            text.as_bytes().chunks(size).for_each(|piece| copy.extend(piece));
            assert!(copy.bytes == format!(r#"["a\"b","",7,"{longest}","c"]"#).as_bytes(), "{size}");
        }
    }
}
