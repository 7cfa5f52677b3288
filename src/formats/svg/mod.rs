mod colors;
mod outline;
mod write;

pub use self::{colors::Palette, write::FlameGraph};
use super::api::{Detail, Encoding, Format, Writer};
use super::shared::viewers;

pub(super) const FORMAT: Format = Format {
    name: "svg",
    summary: "interactive flame graphs and flame charts",
    page: include_str!("../../../formats/svg.md"),
    keeps: &[Detail::Stacks, Detail::Threads, Detail::TimeOrder],
    reader: None,
    writer: Some(Writer {
        write: write::write,
        write_diff: Some(write::write_diff),
        file_names: &["*.svg"],
        // Only our pictures have this style for the search button.
        has_mark: Some(|probe| probe.contains("end; opacity:0.6;")),
        encoding: Encoding::Text,
        viewer: viewers::BROWSER,
        abilities: &[],
        uses_time_order: |options| options.flame_graph.chart,
    }),
};
