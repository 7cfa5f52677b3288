//! Telling the kinds of line apart. Keys are indented less than frames, and a count ends a record.

use bstr::ByteSlice;

use super::frame::is_telling_frame;
use super::notice;
use crate::input::number::is_digits;
use crate::input::{Probe, lines};

/// How much further than the margin DTrace indents a frame, and a key.
const FRAME_INDENT: usize = 14;
const KEY_INDENT: usize = 2;

#[derive(Clone, Copy)]
pub(super) enum Line<'a> {
    Blank,
    /// What DTrace and its scripts print around the data.
    Notice,
    Key(&'a [u8]),
    Frame(&'a [u8]),
    /// A number, which is a key if frames follow it at once.
    Count(&'a [u8]),
    KeyAndCount(&'a [u8], &'a [u8]),
    /// The count of one row of a `quantize()` histogram.
    Bucket(&'a [u8]),
    Unknown,
}

/// How a file is laid out, learnt from its first stack.
#[derive(Clone, Default)]
pub(super) struct Layout {
    frame_indent: usize,
    /// The offset of the first frame.
    pub(super) start: u64,
    /// What the blank line after a record holds, such as a carriage return.
    pub(super) blank_line: Vec<u8>,
    /// A blank line parts the first stack from the second, as it does unless such lines were lost.
    pub(super) has_blank_lines: bool,
    /// The count has keys before it on its line, as with `@[ustack(), execname]`.
    pub(super) has_closing_keys: bool,
}

/// The width of a line's leading blanks, with a tab as eight.
fn indent(line: &[u8]) -> usize {
    let width = |byte: &u8| match byte {
        b' ' => Some(1),
        b'\t' => Some(8),
        _ => None,
    };
    line.iter().map_while(width).sum()
}

impl Layout {
    pub(super) fn of(probe: &Probe<'_>) -> Self {
        let is_frame =
            |line: &&[u8]| is_telling_frame(line.trim_ascii()) && split_count(line).is_none();
        let Some(first) = probe.lines().find(is_frame) else {
            return Self { frame_indent: FRAME_INDENT, has_closing_keys: true, ..Self::default() };
        };
        let start = probe.offset_of(first);
        let later_lines = lines::split(&probe.bytes[start as usize..]);
        let blank_line = later_lines.clone().find(|line| line.trim_ascii().is_empty());
        let layout = Self {
            frame_indent: indent(first),
            start,
            blank_line: blank_line.unwrap_or_default().to_vec(),
            ..Self::default()
        };
        let mut kinds = later_lines.map(|line| layout.classify(line));
        let count = kinds.find(|kind| matches!(kind, Line::Count(_) | Line::KeyAndCount(..)));
        let next = kinds.next();
        Self {
            has_closing_keys: matches!(count, Some(Line::KeyAndCount(..))),
            has_blank_lines: matches!(next, Some(Line::Blank)),
            ..layout.clone()
        }
    }

    pub(super) fn classify<'a>(&self, raw: &'a [u8]) -> Line<'a> {
        let text = raw.trim_ascii();
        let indent = indent(raw);
        let at_margin = indent < self.key_indent();
        if text.is_empty() {
            return Line::Blank;
        }
        if is_digits(text.strip_prefix(b"-").unwrap_or(text)) {
            return Line::Count(text);
        }
        if notice::is_notice(text) || at_margin && notice::is_script_banner(text) {
            return Line::Notice;
        }
        match split_count(text) {
            Some((bar, count)) if bar.contains_str(" |") => Line::Bucket(count),
            Some((key, count))
                if text[key.len()..].starts_with(b"  ") || !at_margin && !key.contains(&b'`') =>
            {
                Line::KeyAndCount(key, count)
            }
            _ if lines::is_binary(text) => Line::Unknown,
            _ if is_telling_frame(text) && !text.contains(&b' ') => Line::Frame(text),
            _ if indent >= self.frame_indent && self.may_be_frame(text) => Line::Frame(text),
            _ if indent >= self.frame_indent || at_margin => Line::Unknown,
            _ => Line::Key(text),
        }
    }

    /// Whether text in the place of a frame is one.
    fn may_be_frame(&self, text: &[u8]) -> bool {
        // Where frames have lost their indentation, only their shape sets them apart.
        let is_sentence =
            self.frame_indent == 0 && text.contains(&b' ') && !matches!(text, [.., b']' | b')']);
        let is_broken_count = text[0].is_ascii_digit();
        is_telling_frame(text) || !is_sentence && !is_broken_count
    }

    fn key_indent(&self) -> usize {
        (self.frame_indent.saturating_sub(FRAME_INDENT) + KEY_INDENT).min(self.frame_indent.max(1))
    }

    /// Whether a line is left of all that DTrace prints for an aggregation.
    pub(super) fn is_at_margin(&self, line: &[u8]) -> bool {
        self.frame_indent > 0 && indent(line) < self.key_indent()
    }

    /// Whether a line starts where DTrace prints a key that is a string.
    pub(super) fn is_at_key_column(&self, line: &[u8]) -> bool {
        indent(line) == self.key_indent()
    }
}

/// Splits a line into the text before a final number, and that number.
fn split_count(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let at = text.iter().rposition(u8::is_ascii_whitespace)?;
    let count = &text[at + 1..];
    is_digits(count.strip_prefix(b"-").unwrap_or(count))
        .then(|| (text[..at].trim_ascii_end(), count))
}
