//! pprof's `profile.proto`: tables of strings, functions, locations and mappings, and samples that
//! list locations. `go tool pprof -raw` shows one like this:
//!
//! ```text
//! samples/count cpu/nanoseconds
//!           3   30000000: 1 2
//! Locations
//!      1: 0x4a10b2 M=1 main.parse /srv/shop/parse.go:14:0 s=9
//!      2: 0x4a1377 M=1 main.main /srv/shop/main.go:31:0 s=27
//! Mappings
//! 1: 0x400000/0x4a2000/0x0 /srv/shop/shop 5c1f0e9d [FN]
//! ```

mod code_tables;
mod detect;
mod dropped;
mod gzip;
mod labels;
mod proto;
mod read;
mod sample_types;
mod samples;
mod stacks;
mod string_table;
mod strings;
mod tables;
mod threads;
mod write;

use super::api::{Ability, Detail, Encoding, Format, Reader, Syntax, Viewer, Writer};
use crate::model::{Mapping, Resolved};

pub(super) const FORMAT: Format = Format {
    name: "pprof",
    summary: "pprof protobuf: Go, pprof-rs, Parca, Pyroscope",
    page: include_str!("../../../formats/pprof.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::Calls, Detail::Threads],
    reader: Some(Reader::new(Syntax::Binary, detect::detect, read::read)),
    writer: Some(Writer {
        write: write::write,
        write_diff: Some(write::write_diff),
        file_names: &["*.pb.gz", "*.pprof", "*.pb"],
        has_mark: Some(detect::has_mark),
        encoding: Encoding::Gzip,
        viewer: Viewer {
            commands: &[
                &["pprof", "-http=localhost:"],
                &["go", "tool", "pprof", "-http=localhost:"],
            ],
            fallback: "install Go from https://go.dev, which brings `go tool pprof`",
        },
        abilities: &[Ability::SeveralMetrics, Ability::NegativeValues, Ability::Addresses],
        uses_time_order: |_| false,
    }),
};

/// The mapping for code that has a module and no address. It leaves a viewer nothing to look up.
fn mapping_of_module(module: &str) -> Mapping {
    Mapping { file: module.to_owned(), resolved: Resolved::ALL, ..Mapping::default() }
}
