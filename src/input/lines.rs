//! Text as numbered lines, whatever ends them.

use std::borrow::Cow;

use super::log_prefix;
use super::stream::Input;
use crate::base::error::{Position, Result};
use crate::base::text;
use crate::base::warning::Warning;

/// One line, without its ending or trailing blanks. Its indentation is kept.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) position: Position,
    /// False for a last line with no line break: an ordinary file's, or one that was cut short.
    pub(crate) terminated: bool,
}

impl<'a> Line<'a> {
    /// The line as text. Bytes that are not UTF-8 are escaped.
    pub(crate) fn text(&self) -> Cow<'a, str> {
        text::from_bytes(self.bytes)
    }

    /// The warning for a line that makes no sense, which at the very end means that it is cut.
    /// A shell's prompt has no line feed either, and cuts nothing.
    #[cold]
    pub(crate) fn bad(&self, message: &'static str) -> Warning {
        let warning = if self.terminated || log_prefix::is_prompt(self.bytes) {
            Warning::skipped(message)
        } else {
            Warning::cut_off("skipped the last record, which is cut off")
        };
        warning.at(self.position)
    }
}

/// Reads an input one line at a time, on one thread.
pub(crate) struct Lines<'a> {
    input: &'a mut Input,
    number: u64,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(input: &'a mut Input) -> Self {
        Self { input, number: 0 }
    }

    /// The last line that was asked for, which at the end is the one after the last.
    pub(crate) fn position(&self) -> Position {
        Position::Line(self.number)
    }

    /// The text after the last line, as far as it has been read, for a reader that takes many short
    /// lines at once. It may end within a line, and has not been checked for damage.
    #[inline]
    pub(crate) fn buffered(&self) -> &[u8] {
        self.input.buffered()
    }

    /// Moves past `count` whole lines of [`Self::buffered`], which take up `bytes`.
    #[inline]
    pub(crate) fn skip(&mut self, count: u64, bytes: usize) {
        self.number += count;
        self.input.advance(bytes);
    }

    /// The next line. One that a broken compressed stream cut short is withheld, and one that has
    /// NULs or other binary data is given as empty.
    pub(crate) fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        self.number += 1;
        let position = Position::Line(self.number);
        let (length, terminated) = loop {
            if let Some(at) = memchr::memchr(b'\n', self.input.buffered()) {
                break (at + 1, true);
            }
            if !self.input.extend_record().map_err(|error| error.at(position))? {
                match self.input.buffered().len() {
                    rest @ 1.. if self.input.breakage().is_none() => break (rest, false),
                    _ => return Ok(None),
                }
            }
        };
        let is_damaged = self.input.is_overwritten(length, position);
        let bytes = self.input.advance(length).trim_ascii_end();
        Ok(Some(Line { bytes: if is_damaged { b"" } else { bytes }, position, terminated }))
    }
}

/// The lines of a slice, without their line feeds but otherwise untouched.
#[inline]
pub(crate) fn split(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (line, after) = (!rest.is_empty()).then(|| first_line(rest))?;
        rest = after;
        Some(line)
    })
}

/// The first line without its line feed, and what follows it.
#[inline]
pub(crate) fn first_line(text: &[u8]) -> (&[u8], &[u8]) {
    match memchr::memchr(b'\n', text) {
        Some(at) => (&text[..at], &text[at + 1..]),
        None => (text, &text[text.len()..]),
    }
}

/// The whole lines of a slice from last to first, each with the range that it and its feed cover.
pub(crate) fn backwards(text: &[u8]) -> impl Iterator<Item = (std::ops::Range<usize>, &[u8])> {
    let mut feed = memchr::memrchr(b'\n', text);
    std::iter::from_fn(move || {
        let end = feed?;
        feed = memchr::memrchr(b'\n', &text[..end]);
        let start = feed.map_or(0, |at| at + 1);
        Some((start..end + 1, &text[start..end]))
    })
}

pub(super) fn count_feeds(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}

/// Whether a line is a stretch of binary data. A name may have control characters, or be in another
/// encoding, but it does not do both.
#[inline]
pub(crate) fn is_binary(line: &[u8]) -> bool {
    !line.is_ascii()
        && str::from_utf8(line).is_err()
        && line.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}

/// Turns each line that has a NUL into a blank one, since what is left of it is not whole.
#[cold]
pub(super) fn blank_lines_with_nuls(text: &mut [u8]) {
    let damaged = text.split_mut(|&byte| byte == b'\n').filter(|line| line.contains(&0));
    damaged.for_each(|line| line.fill(b' '));
}
