//! One line of text for each function and each thread.

use hashbrown::HashMap;

use super::{FunctionId, Id, Origin, Profile, Symbol, Table, Thread, ThreadId, ThreadRoots};
use crate::base::text::printable;

/// A script's function gets its position, and more if that leaves it ambiguous; others are bare.
pub(crate) fn of_functions(profile: &Profile) -> Table<FunctionId, String> {
    let mut labels: Table<FunctionId, String> =
        profile.symbols().map(|(_, symbol)| label(&symbol)).collect();
    let is_script = |id| profile.symbol(id).origin == Origin::Script;
    if labels.ids().any(is_script) {
        distinguish(&mut labels, |id, _| is_script(id).then(|| exact_label(&profile.symbol(id))));
        distinguish(&mut labels, |id, label| {
            let module = profile.symbol(id).module;
            (is_script(id) && !module.is_empty()).then(|| format!("{label} [{module}]"))
        });
    }
    labels
}

pub(crate) fn label(symbol: &Symbol<'_>) -> String {
    match symbol {
        Symbol { origin: Origin::Script, file: "", .. } => symbol.name.to_owned(),
        Symbol { origin: Origin::Script, name, file, line: 0, .. } => format!("{name} ({file})"),
        Symbol { origin: Origin::Script, name, file, line, .. } => {
            format!("{name} ({file}:{line})")
        }
        _ => symbol.display_name().into_owned(),
    }
}

fn exact_label(symbol: &Symbol<'_>) -> String {
    match symbol {
        Symbol { line: 0, .. } => label(symbol),
        Symbol { name, file, line, column: 0, .. } => format!("{name} ({file}:{line})"),
        Symbol { name, file, line, column, .. } => format!("{name} ({file}:{line}:{column})"),
    }
}

/// Offers each label that occurs more than once to `refine`, which may give a better one.
pub(crate) fn distinguish<I: Id>(
    labels: &mut Table<I, String>,
    mut refine: impl FnMut(I, &str) -> Option<String>,
) {
    let mut counts: HashMap<&str, usize> = HashMap::with_capacity(labels.len());
    labels.values().for_each(|label| *counts.entry(label).or_default() += 1);
    let repeated: Vec<I> = labels.ids().filter(|&id| counts[labels[id].as_str()] > 1).collect();
    drop(counts);
    for id in repeated {
        if let Some(refined) = refine(id, &labels[id]) {
            labels[id] = refined;
        }
    }
}

/// A name for each thread, with its ids where it has no name or shares one.
pub(crate) fn of_threads(profile: &Profile) -> Table<ThreadId, String> {
    let mut labels =
        profile.threads.values().map(|thread| thread_name(thread).to_owned()).collect();
    let with_ids =
        |label: &str, thread: &Thread| thread.ids().map(|ids| format!("{label} [{ids}]"));
    distinguish(&mut labels, |id, label| with_ids(label, &profile.threads[id]));
    labels
}

/// What to call a thread where its ids do not matter.
pub(crate) fn thread_name(thread: &Thread) -> &str {
    [&thread.name, &thread.process]
        .into_iter()
        .find(|name| !name.is_empty())
        .map_or("thread", |name| name)
}

/// The frame, if any, that each thread's stacks start with in folded text and flame graphs.
pub(crate) fn thread_roots(profile: &Profile) -> Table<ThreadId, Option<String>> {
    match profile.about.thread_roots {
        ThreadRoots::ByCommand => profile
            .threads
            .values()
            .map(|thread| Some(thread.name.clone()).filter(|name| !name.is_empty()))
            .collect(),
        ThreadRoots::IfSeveral => {
            let labels = of_threads(profile);
            let mut weights =
                profile.samples.weights(profile.default_metric).map(|(key, _)| key.thread);
            let are_several =
                weights.next().is_some_and(|first| weights.any(|other| other != first));
            let root = |(id, thread): (ThreadId, &Thread)| {
                (are_several && *thread != Thread::default()).then(|| labels[id].clone())
            };
            profile.threads.iter().map(root).collect()
        }
    }
}

/// Written for the space in `worker 7`, where flame graph tools would see a second count. It is
/// the blank Braille pattern, which looks like a space and is no white space in Unicode.
pub(crate) const SPACE_STAND_IN: &str = "\u{2800}";

/// Digits with at most one point, which is all that flame graph tools take for a count.
pub(crate) fn is_count(text: &[u8]) -> bool {
    let mut parts = text.splitn(2, |&byte| byte == b'.');
    text.first().is_some_and(u8::is_ascii_digit)
        && parts.all(|part| part.iter().all(u8::is_ascii_digit))
}

/// A label as it stands in a `;`-separated stack. Such stacks have no escapes, so whatever their
/// readers would trip on is replaced.
pub(crate) fn safe_label(label: &str) -> String {
    let mut label = printable(label).trim().replace(';', ":");
    if let Some((name, number)) = label.rsplit_once(char::is_whitespace)
        && is_count(number.as_bytes())
    {
        label = format!("{name}{SPACE_STAND_IN}{number}");
    }
    match label.as_bytes() {
        [] => label.push_str(super::UNKNOWN),
        // At the start of a line these would make it a comment.
        [b'#'] | [b'#', b' ' | b'#' | b'!', ..] => label.replace_range(..1, "\u{ff03}"),
        _ => {}
    }
    label
}
