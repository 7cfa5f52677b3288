mod layout;
mod read;
mod write;

use super::api::{Detail, Encoding, Format, Reader, Syntax, Writer};
use super::shared::viewers;
use crate::model::labels::is_count;

pub(super) const FORMAT: Format = Format {
    name: "folded",
    summary: "folded stacks: FlameGraph, inferno, py-spy, async-profiler",
    page: include_str!("../../../formats/folded.md"),
    keeps: &[Detail::Stacks],
    reader: Some(Reader::new(Syntax::Text, layout::detect, read::read)),
    writer: Some(Writer {
        write: write::write,
        write_diff: Some(write::write_diff),
        file_names: &["*.folded", "*.collapsed"],
        has_mark: None,
        encoding: Encoding::Text,
        viewer: viewers::SPEEDSCOPE,
        abilities: &[],
        uses_time_order: |_| false,
    }),
};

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
