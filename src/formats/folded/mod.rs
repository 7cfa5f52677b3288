//! Folded stacks: frames from the root, joined by semicolons, and then a count.
//!
//! ```text
//! main;parse;lex 12
//! ```

mod fractions;
mod layout;
mod line;
mod read;
mod write;

use super::api::{Detail, Encoding, Format, Reader, Syntax, Writer};
use super::shared::viewers;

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
