mod schema;
mod write;

pub(crate) use write::write;

use super::{Detail, Format};

pub(super) const FORMAT: Format = Format {
    name: "speedscope",
    summary: "speedscope JSON: py-spy, rbspy, pyinstrument, dotnet-trace",
    page: include_str!("../../../formats/speedscope.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::Threads, Detail::TimeOrder],
    reader: None,
};
