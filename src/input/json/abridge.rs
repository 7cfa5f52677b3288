//! Copying a huge value without the strings that make it so.

use crate::base::error::Result;
use crate::base::limits;

/// A longer string is a screenshot or a source file, not a name.
const STRING_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct StringState {
    inside: bool,
    escaped: bool,
}

impl StringState {
    /// Whether a string is still open after this byte.
    pub(super) fn step(&mut self, byte: u8) -> bool {
        self.inside ^= byte == b'"' && !self.escaped;
        self.escaped = byte == b'\\' && !self.escaped;
        self.inside
    }
}

/// JSON text in which every overlong string is empty.
#[derive(Default)]
pub(super) struct AbridgedCopy {
    pub(super) bytes: Vec<u8>,
    string: StringState,
    string_start: usize,
    string_length: usize,
}

impl AbridgedCopy {
    pub(super) fn extend(&mut self, piece: &[u8]) -> Result<()> {
        for &byte in piece {
            if !self.string.step(byte) {
                (self.string_start, self.string_length) = (self.bytes.len() + 1, 0);
            } else if self.string_length == STRING_BYTES {
                self.bytes.truncate(self.string_start + 1);
                continue;
            } else {
                self.string_length += 1;
            }
            self.bytes.push(byte);
        }
        limits::RECORD_BYTES.check(self.bytes.len())
    }
}
