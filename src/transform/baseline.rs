//! Giving saved folded stacks back what their labels stand for, so that a comparison's options
//! treat them as they treat the other side.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::saved_idle::SavedIdle;
use super::saved_labels::FramesByLabel;
use crate::base::error::Result;
use crate::model::labels;
use crate::model::labels::safe_label;
use crate::model::{
    Frame, FrameId, Origin, Profile, ProfileBuilder, Site, StackId, Symbol, Table, Thread,
    ThreadId, ThreadRoots,
};

/// How tools put ids in the name of a thread or a process, and what is left without them.
const NAMES_WITH_IDS: [(&str, &str); 7] = [
    (r"^(.+) \[-?\d+(/-?\d+)?\]$", "$1"),
    (r"^(.+)-(\d+|\?)/\d+$", "$1"),
    (r"^thread \((?:0x)?[[:xdigit:]]+\)(?:: (.+))?$", "thread $1"),
    (r#"^(?:Process \d+ )?Thread (?:0x)?[[:xdigit:]]+ "(.*)"$"#, "thread $1"),
    (r"^process \d+:(.*)$", "process $1"),
    (r"^\[(.*?) ?tid=\d+\]$", "[$1]"),
    (r"^([PT])[\d:]{3,}$", "$1"),
];

/// The name of a thread or a process without its ids, or `None` if it has none in it.
pub(super) fn without_ids(name: &str) -> Option<String> {
    static RULES: LazyLock<[Regex; 7]> = LazyLock::new(|| {
        NAMES_WITH_IDS.map(|(pattern, _)| Regex::new(pattern).expect("the rules are valid"))
    });
    let (rule, (_, rest)) =
        RULES.iter().zip(NAMES_WITH_IDS).find(|(rule, _)| rule.is_match(name))?;
    Some(rule.replace(name, rest).trim_end().to_owned())
}

/// Frames become the functions of `other` that have their labels, and roots that name threads
/// become threads. Those have ids only if every one is exactly one thread of `other`.
pub(crate) fn restore_baseline(folded: Profile, other: &Profile) -> Result<Profile> {
    let mut builder = ProfileBuilder::like(&folded);
    builder.about().thread_roots = ThreadRoots::ByCommand;
    let idle = SavedIdle::of(other);
    let namesakes = FramesByLabel::of(other);
    let frames = restore_frames(&folded, other, &namesakes, &idle, &mut builder);
    let threads = root_threads(&folded, other, &namesakes);
    // The stack and the thread that each saved stack becomes.
    let mut places = Table::filled((StackId::ROOT, ThreadId::default()), folded.stacks.len());
    for (stack, node) in folded.stacks.iter() {
        let (parent, thread) = places[node.parent];
        places[stack] = match threads.get(&stack) {
            Some(thread) => (StackId::ROOT, builder.thread(thread.clone())),
            None => (builder.stack(parent, frames[node.frame]), thread),
        };
    }
    let mut shares = idle.shares(builder.so_far(), other);
    for (row, metric, mut value) in folded.samples.values() {
        let (stack, thread) = places[folded.samples.key(row).stack];
        let idle_part = shares.as_mut().and_then(|it| it.split(stack, value, &mut builder));
        if let Some((idle_stack, idle_value)) = idle_part {
            builder.add_sample(idle_stack, thread, &[(metric, idle_value)])?;
            value -= idle_value;
        }
        builder.add_sample(stack, thread, &[(metric, value)])?;
    }
    builder.finish()
}

/// The frame of the builder that each saved frame becomes.
fn restore_frames(
    folded: &Profile,
    other: &Profile,
    namesakes: &FramesByLabel,
    idle: &SavedIdle,
    builder: &mut ProfileBuilder,
) -> Table<FrameId, FrameId> {
    let restore = |frame: &Frame| {
        let written = folded.symbol(frame.function);
        // Below the root of a process comes a frame for the thread, such as `thread (0x7f)`.
        let may_be_thread = written.name.starts_with(['t', 'T']);
        let thread =
            may_be_thread.then(|| thread_without_ids(&written, other, namesakes)).flatten();
        let (symbol, kind) = match (&thread, namesakes.find(&written)) {
            (Some(name), _) => (Symbol::as_written(name), frame.kind),
            (None, Some(id)) => (other.symbol(other.frames[id].function), idle.kind_of(id, other)),
            (None, None) => (written, frame.kind),
        };
        let function = builder.function(symbol);
        builder.frame_at(function, Site::of_kind(kind))
    };
    folded.frames.values().map(restore).collect()
}

/// The name without ids of a frame that stands for a thread. It is no thread if `other` has it as a
/// function, as a copy of the saved stacks in another format does.
fn thread_without_ids(
    saved: &Symbol<'_>,
    other: &Profile,
    namesakes: &FramesByLabel,
) -> Option<String> {
    without_ids(saved.name)
        .filter(|_| other.about.has_labels_only || namesakes.find(saved).is_none())
}

/// The thread that each root stands for, where it stands for one.
fn root_threads(
    folded: &Profile,
    other: &Profile,
    namesakes: &FramesByLabel,
) -> BTreeMap<StackId, Thread> {
    let threads = threads_by_label(other);
    let threads_of = |symbol: &Symbol<'_>| threads.get(&safe_label(symbol.name)).map(Vec::as_slice);
    let roots = folded.stacks.iter().filter(|(_, node)| node.parent == StackId::ROOT);
    let roots: Vec<(StackId, Symbol<'_>)> =
        roots.map(|(stack, _)| (stack, folded.symbol(folded.leaf_function(stack)))).collect();
    let are_identified = roots.iter().all(|(_, symbol)| matches!(threads_of(symbol), Some([_])));
    // Where every stack starts with a command, so does one whose command is gone.
    let are_commands = other.about.thread_roots == ThreadRoots::ByCommand
        && other.threads.values().all(|thread| !thread.name.is_empty())
        && !other.about.has_labels_only
        && roots.iter().any(|(_, symbol)| threads_of(symbol).is_some());
    let thread = |(stack, symbol): &(StackId, Symbol<'_>)| {
        let is_command = are_commands && symbol.origin == Origin::AsWritten;
        let thread = match (threads_of(symbol), thread_without_ids(symbol, other, namesakes)) {
            (Some([only]), _) if are_identified => (*only).clone(),
            (_, Some(name)) => Thread::named(name),
            (None, None) if !is_command => return None,
            (_, None) => Thread::named(symbol.name),
        };
        Some((*stack, thread))
    };
    roots.iter().filter_map(thread).collect()
}

/// The threads that would be saved under each root. A thread's bare name is a key too, since it is
/// the root in a run in which that name happens to be unique.
fn threads_by_label(profile: &Profile) -> BTreeMap<String, Vec<&Thread>> {
    let mut threads: BTreeMap<String, Vec<&Thread>> = BTreeMap::new();
    for (root, thread) in labels::thread_roots(profile).values().zip(profile.threads.values()) {
        if let Some(root) = root {
            threads.entry(safe_label(root)).or_default().push(thread);
            threads.entry(safe_label(labels::thread_name(thread))).or_default();
        }
    }
    threads
}
