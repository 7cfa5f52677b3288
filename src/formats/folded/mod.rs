mod layout;
mod read;
mod write;

pub(crate) use write::{safe_label, write, write_differential};

use super::{Detail, Format, Reader};

pub(super) const FORMAT: Format = Format {
    name: "folded",
    summary: "folded stacks: FlameGraph, inferno, py-spy, async-profiler",
    page: include_str!("../../../formats/folded.md"),
    keeps: &[Detail::Stacks],
    reader: Reader::new(layout::detect, read::read),
};

/// Written for the space in `worker 7`, where flame graph tools would see a second count.
const NO_BREAK_SPACE: char = '\u{a0}';

/// Digits with at most one point, which is all that flame graph tools take for a count.
fn is_count(text: &[u8]) -> bool {
    let mut parts = text.splitn(2, |&byte| byte == b'.');
    parts.next().is_some_and(crate::input::number::is_digits)
        && parts.all(|fraction| fraction.iter().all(u8::is_ascii_digit))
}

/// Splits a line with no trailing blanks into its stack and its last field, if that is a count.
#[inline]
fn split_count(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let at = line.iter().rposition(|byte| matches!(byte, b' ' | b'\t'))?;
    is_count(&line[at + 1..]).then(|| (line[..at].trim_ascii(), &line[at + 1..]))
}

/// `#` starts a comment, unless it starts the name of a private JavaScript method.
fn is_comment(line: &[u8]) -> bool {
    match line.trim_ascii_start() {
        [b'#'] | [b'#', b' ' | b'\t' | b'#' | b'!', ..] => true,
        line => {
            line.starts_with(b"#") && (line.starts_with(b"#define") || split_count(line).is_none())
        }
    }
}
