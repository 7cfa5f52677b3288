mod dropped;
mod proto;
mod read;
mod stacks;
mod strings;
mod threads;
mod wire;
mod write;

use super::api::{Ability, Detail, Encoding, Format, Reader, Syntax, Viewer, Writer};

pub(super) const FORMAT: Format = Format {
    name: "pprof",
    summary: "pprof protobuf: Go, pprof-rs, Parca, Pyroscope",
    page: include_str!("../../../formats/pprof.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::Calls, Detail::Threads],
    reader: Some(Reader::new(Syntax::Binary, wire::detect, read::read)),
    writer: Some(Writer {
        write: write::write,
        write_diff: Some(write::write_diff),
        file_names: &["*.pb.gz", "*.pprof", "*.pb"],
        encoding: Encoding::Gzip,
        viewer: Viewer {
            commands: &[
                &["pprof", "-http=localhost:"],
                &["go", "tool", "pprof", "-http=localhost:"],
            ],
            fallback: "install Go from https://go.dev, which brings `go tool pprof`",
        },
        abilities: &[Ability::SeveralMetrics, Ability::NegativeValues],
        uses_time_order: |_| false,
    }),
};
