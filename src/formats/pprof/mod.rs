mod proto;
mod threads;
mod write;

pub(crate) use write::write;

use super::{Detail, Format};

pub(super) const FORMAT: Format = Format {
    name: "pprof",
    summary: "pprof protobuf: Go, pprof-rs, Parca, Pyroscope",
    page: include_str!("../../../formats/pprof.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::Calls, Detail::Threads],
    reader: None,
};
