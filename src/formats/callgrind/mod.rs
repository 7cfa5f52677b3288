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
        file_names: &["*.callgrind", "callgrind.out*", "cachegrind.out*"],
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

/// How the `creator:` line of our own files begins.
const CREATOR: &str = "profconv";
/// The added function that calls whatever has no other caller.
const ROOT: &str = "(root)";
/// The added function below [`ROOT`] whose calls overlap, and so may add up to more than the total.
const UNKNOWN_CALLER: &str = "(unknown caller)";
/// Stands for a file or an object that is not known.
const NO_NAME: &str = "???";
/// A `desc:` line that is followed by the name of an event.
const SELF_ONLY_NOTE: &str = "Note: only self costs were measured for ";
