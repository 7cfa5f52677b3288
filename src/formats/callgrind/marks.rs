//! What our writer adds to the format and our reader undoes. Viewers show the added functions and
//! the `desc:` lines, and pass over the comments.

use crate::model::Measure;

/// How the `creator:` line of our own files begins.
pub(super) const CREATOR: &str = "profconv";
/// The added function that calls whatever has no other caller.
pub(super) const ROOT: &str = "(root)";
/// The added function below [`ROOT`] whose calls overlap, and so may add up to more than the total.
pub(super) const UNKNOWN_CALLER: &str = "(unknown caller)";
/// The added function that repeats each call that closes a cycle, so that the callee has its cost.
pub(super) const CYCLE_CLOSER: &str = "(cycle-closing calls)";
/// Comes before a call of a stand-in that is not recursive, but closes a cycle.
pub(super) const FIRST_ENTRY: &str = "# first entry";
/// Stands for a file or an object that is not known.
pub(super) const NO_NAME: &str = "???";

/// A `desc:` line that is followed by the name of an event.
pub(super) const SELF_ONLY_NOTE: &str = "Note: only self costs were measured for ";
/// The `desc:` line of a file whose names may end in a level. Without it, `f'2` is just a name.
pub(super) const RECURSION_NOTE: &str =
    "Note: f'2 stands for f called recursively; its cost is also part of f's";

/// `# measure of time_us: CPU time`
pub(super) const MEASURE: &str = "# measure of ";
/// Starts the part of the file that holds the idle samples: first as a call graph for viewers, and
/// then as stacks, since a graph cannot tell how much of a function's inclusive cost was idle.
pub(super) const IDLE_SECTION: &str = "# idle samples";
/// `# idle frame: DEPTH LINE COST...` follows a `fn=` line. Frames come in depth-first order.
pub(super) const IDLE_FRAME: &str = "# idle frame:";

/// The measure that is displayed as this text.
pub(super) fn measure_named(text: &str) -> Option<Measure> {
    use Measure::{Allocation, Calls, CpuTime, Event, Samples, Waiting, WallTime};
    let all = [CpuTime, WallTime, Waiting, Allocation, Event, Samples, Calls];
    all.into_iter().find(|measure| measure.to_string() == text)
}

/// Splits `f'2` into the function and its level of recursion.
pub(super) fn split_level(name: &str) -> Option<(&str, &str)> {
    let rest = name.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((rest.strip_suffix('\'')?, &name[rest.len()..])).filter(|(_, level)| !level.is_empty())
}
