mod read;
mod write;

pub(crate) use write::write;

use super::{Detail, Format, Reader};

pub(super) const FORMAT: Format = Format {
    name: "callgrind",
    summary: "call graphs for KCachegrind: Valgrind, Xdebug, pyprof2calltree",
    page: include_str!("../../../formats/callgrind.md"),
    keeps: &[Detail::Lines, Detail::Calls],
    reader: Reader::new(read::detect, read::read),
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
