//! Telling the kinds of line apart. Keys are indented less than frames, and a count ends a record:
//!
//! ```text
//!   httpd
//!               libc.so.1`read+0xa
//!               httpd`main+0x1c
//!                 3
//! ```

use bstr::ByteSlice;

use super::survey::Habits;
use crate::input::number::{is_digits, is_hex};
use crate::input::{Probe, lines};

/// How much further than the margin DTrace indents a frame, and a key.
const FRAME_INDENT: usize = 14;
const KEY_INDENT: usize = 2;
/// DTrace pads a value to this width.
const COUNT_WIDTH: usize = 16;

#[derive(Clone, Copy)]
pub(super) enum Line<'a> {
    Blank,
    /// What DTrace and its scripts print around the data.
    Notice,
    Key(&'a [u8]),
    Frame(&'a [u8]),
    Count(&'a [u8]),
    KeyAndCount(&'a [u8], &'a [u8]),
    /// The count of one row of a `quantize()` histogram.
    Bucket(&'a [u8]),
    /// A sum can be negative, which no output could show.
    NegativeCount,
    Unknown,
}

#[derive(Clone, Default)]
pub(super) struct Layout {
    frame_indent: usize,
    /// What the blank line after a record holds, such as a carriage return.
    pub(super) blank_line: Vec<u8>,
    pub(super) habits: Habits,
}

fn indent(line: &[u8]) -> usize {
    line.iter()
        .map_while(|byte| [(b' ', 1), (b'\t', 8)].iter().find(|(blank, _)| blank == byte))
        .map(|(_, width)| width)
        .sum()
}

/// Whether it is a frame by its text alone: ``module`function``, `function+0x1c` or an address.
pub(super) fn is_telling_frame(text: &[u8]) -> bool {
    let is_module = |module: &[u8]| !module.is_empty() && !module.contains(&b' ');
    let has_offset = text.rsplit_once_str("+0x").is_some_and(|(_, offset)| is_hex(offset));
    text.strip_prefix(b"0x").is_some_and(is_hex)
        || has_offset
        || text.split_once_str("`").is_some_and(|(module, function)| {
            is_module(module) && !function.is_empty() && !function.contains(&b'`')
        })
}

pub(super) fn is_from_dtrace(line: &[u8]) -> bool {
    let text = line.trim_ascii();
    text.starts_with(b"dtrace: ") || text.starts_with(b"CPU ") && text.ends_with(b"FUNCTION:NAME")
}

/// `  0  64091   :tick-60s`, under the heading `CPU ID FUNCTION:NAME`.
fn is_probe_firing(text: &[u8]) -> bool {
    let mut fields = text.fields_with(|c| c == ' ');
    fields.by_ref().take(2).all(is_digits)
        && fields.next().is_some_and(|probe| probe.contains(&b':'))
}

impl Layout {
    pub(super) fn of(probe: &Probe<'_>) -> Self {
        let is_frame =
            |line: &&[u8]| is_telling_frame(line.trim_ascii()) && split_count(line).is_none();
        let Some(first) = probe.lines().find(is_frame) else {
            return Self { frame_indent: FRAME_INDENT, ..Self::default() };
        };
        let mut later_lines = lines::split(&probe.bytes[probe.offset_of(first) as usize..]);
        let blank_line =
            later_lines.find(|line| line.trim_ascii().is_empty()).unwrap_or_default().to_vec();
        Self { frame_indent: indent(first), blank_line, habits: Habits::default() }
    }

    /// For reading. Detection, which every input goes through, has no use for the habits.
    pub(super) fn with_habits(self, probe: &Probe<'_>) -> Self {
        Self { habits: Habits::of(probe, &self), ..self }
    }

    pub(super) fn classify<'a>(&self, raw: &'a [u8]) -> Line<'a> {
        let (text, indent) = (raw.trim_ascii(), indent(raw));
        // Where frames have lost their indentation, only their shape sets them apart.
        let is_flush = self.frame_indent == 0;
        let at_margin = indent < self.key_indent();
        if text.is_empty() {
            return Line::Blank;
        }
        if is_digits(text) {
            return Line::Count(text);
        }
        if text.strip_prefix(b"-").is_some_and(is_digits) {
            return Line::NegativeCount;
        }
        let is_script_banner = at_margin
            && (text.starts_with(b"^C")
                || text.contains_str("Ctrl-C")
                || text.starts_with(b"Top "));
        if is_from_dtrace(text)
            || is_script_banner
            || text[0].is_ascii_digit() && is_probe_firing(text)
            || text.starts_with(b"value  --")
        {
            return Line::Notice;
        }
        match split_count(text) {
            Some((bar, count)) if bar.contains_str(" |") => Line::Bucket(count),
            Some((key, count))
                if text[key.len()..].starts_with(b"  ") || !at_margin && !key.contains(&b'`') =>
            {
                Line::KeyAndCount(key, count)
            }
            _ if is_flush
                && text.contains(&b' ')
                && !is_telling_frame(text)
                && !text.ends_with(b"]")
                && !text.ends_with(b")") =>
            {
                Line::Unknown
            }
            _ if indent >= self.frame_indent || is_telling_frame(text) && !text.contains(&b' ') => {
                Line::Frame(text)
            }
            _ if at_margin => Line::Unknown,
            _ => Line::Key(text),
        }
    }

    fn key_indent(&self) -> usize {
        (self.frame_indent.saturating_sub(FRAME_INDENT) + KEY_INDENT).min(self.frame_indent.max(1))
    }

    /// DTrace indents all that it prints, so such a line is the traced program's.
    pub(super) fn is_at_margin(&self, line: &[u8]) -> bool {
        self.frame_indent > 0 && indent(line) < self.key_indent()
    }

    /// Whether a line has a key or a count where DTrace would not print one.
    pub(super) fn is_misplaced(&self, kind: Line<'_>, line: &[u8]) -> bool {
        match kind {
            Line::Key(_) => indent(line) != self.key_indent(),
            Line::KeyAndCount(key, _) => line.trim_ascii().len() - key.len() < COUNT_WIDTH,
            _ => false,
        }
    }

    /// Whether a number may be the traced program's, though it follows a frame.
    pub(super) fn is_doubtful_count(&self, line: &[u8]) -> bool {
        self.habits.indents_counts && self.is_at_margin(line)
    }

    /// Whether a line that ends in a number is placed like a key, and not like a count.
    pub(super) fn is_indented_like_key(&self, line: &[u8]) -> bool {
        indent(line) < self.frame_indent
    }
}

fn split_count(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (key, count) = text
        .split_at(text.len() - text.iter().rev().take_while(|byte| byte.is_ascii_digit()).count());
    (!count.is_empty() && key.last().is_some_and(u8::is_ascii_whitespace))
        .then(|| (key.trim_ascii_end(), count))
}
