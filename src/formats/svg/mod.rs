//! Flame graphs. profconv draws its own, and reads those of FlameGraph and inferno as well.
//!
//! ```text
//! <g><title>parse (1,234 samples, 5.67%)</title><rect x="10.0" y="645" width="66.9" .../></g>
//! <g><title>main (21,764 samples, 100.00%)</title><rect x="10.0" y="661" width="1180.0" .../></g>
//! ```

mod axis;
mod banner;
mod bars;
mod chart;
mod colors;
mod draw;
mod faces;
mod look;
mod read;
mod rows;
mod write;

pub use self::{colors::Palette, look::FlameGraph};
use super::api::{Detail, Encoding, Format, Reader, Syntax, Writer};
use super::shared::viewers;

pub(super) const FORMAT: Format = Format {
    name: "svg",
    summary: "flame graphs: ours, FlameGraph, inferno, py-spy",
    page: include_str!("../../../formats/svg.md"),
    keeps: &[Detail::Stacks, Detail::Threads, Detail::TimeOrder],
    reader: Some(Reader::new(Syntax::Text, read::detect, read::read)),
    writer: Some(Writer {
        write: write::write,
        write_diff: Some(write::write_diff),
        file_names: &["*.svg"],
        has_mark: Some(read::has_mark),
        encoding: Encoding::Text,
        viewer: viewers::BROWSER,
        abilities: &[],
        uses_time_order: |options| options.flame_graph.chart,
    }),
};
