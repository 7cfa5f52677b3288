//! Taking out of a profile's functions what is no part of the program, whichever format it came in:
//! the frames that a profiler adds as markers, and the numbers in the names of Java's lambdas.

use std::borrow::Cow;

use crate::base::error::Result;
use crate::model::{Destination, FunctionId, Profile, ProfileBuilder, StackId, Symbol, Table};
use crate::symbols::hidden_classes::without_run_numbers;

/// dotnet-trace and PerfView end every stack in one of these, to say what kind of time it is.
const DOTNET_LEAVES: [&str; 3] = ["CPU_TIME", "UNMANAGED_CODE_TIME", "BLOCKED_TIME"];
/// pyinstrument puts the own time of a function under these.
const PYINSTRUMENT_LEAVES: [&str; 3] = ["[self]", "[await]", "[out-of-context]"];

/// The weight of a marker goes to its caller, and lambdas whose names become equal become one.
pub(crate) fn stable_functions(mut profile: Profile) -> Result<Profile> {
    let markers = markers(&profile);
    let is_numbered =
        |symbol: Symbol<'_>| matches!(without_run_numbers(symbol.name), Cow::Owned(_));
    let has_markers = markers.values().any(|&is_marker| is_marker);
    if !has_markers && !profile.symbols().any(|(_, symbol)| is_numbered(symbol)) {
        return Ok(profile);
    }
    let mut builder = ProfileBuilder::like(&profile);
    let rename = |(_, symbol): (FunctionId, Symbol<'_>)| {
        builder.function(Symbol { name: &without_run_numbers(symbol.name), ..symbol })
    };
    let functions = profile.symbols().map(rename).collect();
    let translation = builder.translate_with(&profile, functions);
    let mut destinations = Table::filled(Destination::from(StackId::ROOT), profile.stacks.len());
    for (stack, node) in profile.stacks.iter() {
        let caller = destinations[node.parent].stack;
        destinations[stack] = if markers[profile.leaf_function(stack)] {
            Destination { stack: caller, calls: None }
        } else {
            builder.stack(caller, translation.frames[node.frame]).into()
        };
    }
    builder.move_samples(&mut profile, &translation, |key| Some(destinations[key.stack]))?;
    builder.copy_graph(&profile, &translation)?;
    builder.finish()
}

/// Whether each function is a marker.
fn markers(profile: &Profile) -> Table<FunctionId, bool> {
    let mut markers = Table::filled(false, profile.function_count());
    let mut is_dotnet = false;
    for (function, symbol) in profile.symbols().filter(|(_, symbol)| has_no_code(symbol)) {
        let is_dotnet_leaf = DOTNET_LEAVES.contains(&symbol.name);
        markers[function] = is_dotnet_leaf || PYINSTRUMENT_LEAVES.contains(&symbol.name);
        is_dotnet |= is_dotnet_leaf;
    }
    if !markers.values().any(|&is_marker| is_marker) {
        return markers;
    }
    // Where a marker is outermost, as in an inverted profile, it has no caller to stand for.
    for (stack, _) in profile.stacks.iter().filter(|(_, node)| node.parent == StackId::ROOT) {
        markers[profile.leaf_function(stack)] = false;
    }
    for (function, symbol) in profile.symbols().filter(|_| is_dotnet) {
        markers[function] |= has_no_code(&symbol) && is_dotnet_root(symbol.name);
    }
    markers
}

/// A real function that shares a marker's name is in some file or module.
fn has_no_code(symbol: &Symbol<'_>) -> bool {
    symbol.file.is_empty() && symbol.module.is_empty()
}

/// dotnet-trace starts each stack with `Process64 app (41) Args: ...`, `(Non-Activities)`,
/// `Threads` and `Thread (43)`.
fn is_dotnet_root(name: &str) -> bool {
    matches!(name, "(Non-Activities)" | "Threads")
        || ["Process64 ", "Process32 ", "Thread ("].iter().any(|start| name.starts_with(start))
}
