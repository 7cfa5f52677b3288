mod chunk;
mod cursor;
mod metadata;
mod read;
mod stacks;
mod value;

use super::{Detail, Format, Match, Reader};

pub(super) const FORMAT: Format = Format {
    name: "jfr",
    summary: "Java Flight Recorder: the JDK, async-profiler",
    page: include_str!("../../../formats/jfr.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::Threads, Detail::TimeOrder],
    reader: Reader::new(
        |probe| Match::Certain.when(probe.bytes.starts_with(chunk::MAGIC)),
        read::read,
    ),
};
