//! Taking out of text what terminals and editors put in: colour codes and byte-order marks.
//!
//! Nearly all text has neither, and is only searched. Escape strippers such as anstream's also
//! drop NULs and other control bytes, which would hide damage.

use std::io::{self, Cursor, Read};
use std::sync::LazyLock;

use regex::bytes::Regex;

const ESCAPE: u8 = 0x1b;
/// The first byte of a byte-order mark in UTF-8.
const MARK_START: u8 = 0xef;
/// A sequence that starts this near the end of a read may go on in the next.
const LONGEST_SEQUENCE: usize = 4096;

/// The control sequences of ECMA-48, and the byte-order mark.
static DECORATION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x-u)
          \x1b \[ [0-?]* [\x20-/]* [@-~]             # a colour, or a move of the cursor
        | \x1b \] [^\x00\x07\x1b\n]* (?:\x07|\x1b\\) # a window's title, or a link
        | \x1b [()] [0-9A-Z] | \x1b [78=>]           # a character set, or a mode
        | \xef\xbb\xbf";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Filters the reads of one text.
#[derive(Default)]
pub(super) struct Cleaner {
    /// Clean bytes that have not been handed on yet.
    ready: Cursor<Vec<u8>>,
    /// The end of the last read, which may be the start of a sequence.
    held: Vec<u8>,
    /// The failure that ended the stream, held back until the bytes before it are handed on.
    failure: Option<io::Error>,
    handed_on: u64,
    /// The offset of the first NUL, which no text has unless it is damaged.
    pub(super) first_nul: Option<u64>,
    pub(super) allows_nuls: bool,
}

impl Cleaner {
    pub(super) fn first_bad_nul(&self) -> Option<u64> {
        self.first_nul.filter(|_| !self.allows_nuls)
    }

    /// Like [`Read::read`] on `stream`, less the decoration.
    pub(super) fn read(&mut self, stream: &mut dyn Read, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.ready.read(buffer)?;
            if count > 0 {
                if let Some(at) = memchr::memchr(0, &buffer[..count]) {
                    self.first_nul.get_or_insert(self.handed_on + at as u64);
                }
                self.handed_on += count as u64;
                return Ok(count);
            }
            if let Some(failure) = self.failure.take() {
                return Err(failure);
            }
            let count = stream.read(buffer).unwrap_or_else(|failure| {
                self.failure = Some(failure);
                0
            });
            let text = &buffer[..count];
            let is_clean = memchr::memchr3(0, ESCAPE, MARK_START, text).is_none();
            if is_clean && self.held.is_empty() && self.failure.is_none() {
                self.handed_on += count as u64;
                return Ok(count);
            }
            self.strip(text);
        }
    }

    /// Makes the held bytes and `more` ready. If there is no more, nothing is held back.
    fn strip(&mut self, more: &[u8]) {
        let mut text = std::mem::take(&mut self.held);
        text.extend_from_slice(more);
        let mut clean = Vec::with_capacity(text.len());
        let mut done = 0;
        for sequence in DECORATION.find_iter(&text) {
            clean.extend_from_slice(&text[done..sequence.start()]);
            done = sequence.end();
        }
        let tail = done.max(text.len().saturating_sub(LONGEST_SEQUENCE));
        let unfinished = memchr::memchr2(ESCAPE, MARK_START, &text[tail..]);
        let end = unfinished.filter(|_| !more.is_empty()).map_or(text.len(), |at| tail + at);
        clean.extend_from_slice(&text[done..end]);
        self.held = text.split_off(end);
        self.ready = Cursor::new(clean);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_result_does_not_depend_on_where_reads_end() {
        let text = b"\xef\xbb\xbfa\x1b[01;31m\x1b[Kb\x1b]8;;x\x1b\\\xef\xbc\x83\0\xe9\x1b(B\n\x1b";
        for size in 1..=text.len() {
            let mut stream = &text[..];
            let mut cleaner = Cleaner::default();
            let mut buffer = vec![0; size];
            let mut clean = Vec::new();
            while let count @ 1.. = cleaner.read(&mut stream, &mut buffer).unwrap() {
                clean.extend_from_slice(&buffer[..count]);
            }
            assert_eq!(clean, b"ab\xef\xbc\x83\0\xe9\n\x1b", "{size}");
            assert_eq!(cleaner.first_nul, Some(5), "{size}");
        }
    }
}
