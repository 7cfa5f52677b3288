mod dropped;
mod proto;
mod read;
mod stacks;
mod strings;
mod threads;
mod wire;
mod write;

pub(crate) use write::write;

use super::{Detail, Format, Reader};

pub(super) const FORMAT: Format = Format {
    name: "pprof",
    summary: "pprof protobuf: Go, pprof-rs, Parca, Pyroscope",
    page: include_str!("../../../formats/pprof.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::Calls, Detail::Threads],
    reader: Reader::new(wire::detect, read::read),
};
