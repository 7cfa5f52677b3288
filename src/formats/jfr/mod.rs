mod chunk;
mod cursor;
mod metadata;
mod read;
mod stacks;
mod value;

use super::api::{Detail, Format, Match, Reader, Syntax};

pub(super) const FORMAT: Format = Format {
    name: "jfr",
    summary: "Java Flight Recorder: the JDK, async-profiler",
    page: include_str!("../../../formats/jfr.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::Threads, Detail::TimeOrder],
    reader: Some(Reader::new(
        Syntax::Binary,
        |probe| Match::Certain.when(probe.bytes.starts_with(chunk::MAGIC)),
        read::read,
    )),
    writer: None,
};
