//! Callgrind's format: the self cost of each line, and the count and cost of each call.
//!
//! ```text
//! events: Ir
//! fl=(1) app.c
//! fn=(1) main
//! 20 4
//! cfn=(2) parse
//! calls=1 5
//! 21 90
//! ```

mod marks;
mod read;
mod write;

use super::api::{Ability, Detail, Encoding, Format, Reader, Syntax, Viewer, Writer};

pub(super) const FORMAT: Format = Format {
    name: "callgrind",
    summary: "call graphs for KCachegrind: Valgrind, Xdebug, pyprof2calltree",
    page: include_str!("../../../formats/callgrind.md"),
    keeps: &[Detail::Lines, Detail::Calls],
    reader: Some(Reader::new(Syntax::Text, read::detect, read::read)),
    writer: Some(Writer {
        write: write::write,
        write_diff: None,
        file_names: &["*.callgrind", "*.cachegrind", "callgrind.out*", "cachegrind.out*"],
        has_mark: Some(|probe| {
            probe.lines().take(4).any(|line| line.starts_with(b"creator: profconv"))
        }),
        encoding: Encoding::Text,
        viewer: Viewer {
            commands: &[&["kcachegrind"], &["qcachegrind"]],
            fallback: "install KCachegrind with `apt install kcachegrind` or `brew install qcachegrind`",
        },
        abilities: &[Ability::SeveralMetrics, Ability::CallGraphs],
        uses_time_order: |_| false,
    }),
};
