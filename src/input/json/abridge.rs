//! Copying a huge value without the strings that make it so.

/// A longer string is a screenshot or a source file, not a name.
const STRING_BYTES: usize = 1 << 20;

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
        self.has_nul |= piece.contains(&0);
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
}
