//! Keeping some samples and dropping the others.

use std::collections::BTreeSet;

use super::{Pattern, with_stacks};
use crate::base::advice::Advice;
use crate::base::error::{Error, Result};
use crate::model::labels;
use crate::model::{
    Call, Frame, FrameId, FrameKind, FunctionId, Profile, ProfileBuilder, SampleKey, Table, Thread,
    ThreadId, ThreadRole,
};

/// What runtimes call their main thread, for inputs that do not mark it.
const MAIN_THREAD_NAMES: &[&str] =
    &["main", "MainThread", "Main Thread", "GeckoMain", "CrRendererMain"];

/// A call graph belongs to no thread and has no stacks, so it is kept or dropped whole.
#[derive(PartialEq)]
pub(super) enum Graph {
    Keep,
    Drop,
}

pub(super) fn retain(
    mut profile: Profile,
    graph: Graph,
    keeps: impl Fn(SampleKey) -> bool,
) -> Result<Profile> {
    let mut builder = ProfileBuilder::like(&profile);
    let translation = builder.translate(&profile);
    let stacks = builder.copy_stacks(&profile, &translation);
    builder.move_samples(&mut profile, &translation, |key| {
        keeps(key).then(|| stacks[key.stack].into())
    })?;
    if graph == Graph::Keep {
        builder.copy_graph(&profile, &translation)?;
    }
    builder.finish()
}

fn names_no_threads(profile: &Profile) -> bool {
    profile.threads.values().all(|thread| *thread == Thread::default())
}

fn retain_threads(
    profile: Profile,
    wanted: &str,
    keeps: impl Fn(&Thread) -> bool,
) -> Result<Profile> {
    if names_no_threads(&profile) {
        return Err(Error::unsupported(format!(
            "cannot select {wanted}: this input names no processes or threads"
        )));
    }
    let kept: Table<ThreadId, bool> = profile.threads.values().map(keeps).collect();
    if !kept.values().any(|&kept| kept) {
        let error = Error::unsupported(format!("no {wanted} has samples"));
        return Err(error.advise(Advice::ListThreads));
    }
    retain(profile, Graph::Drop, |key| kept[key.thread])
}

pub(super) fn processes(profile: Profile, ids: &[i64]) -> Result<Profile> {
    if profile.threads.values().any(|thread| thread.pid.is_none() && thread.tid.is_some()) {
        let cause = "cannot select a process: the input has the ids of threads alone";
        return Err(Error::unsupported(cause).advise(Advice::SelectThread));
    }
    let list: Vec<String> = ids.iter().map(i64::to_string).collect();
    let wanted = format!("process {}", list.join(" or "));
    retain_threads(profile, &wanted, |thread| thread.pid.is_some_and(|id| ids.contains(&id)))
}

pub(super) fn threads(profile: Profile, pattern: &Pattern) -> Result<Profile> {
    // Otherwise 12 would select thread 123 as well.
    let whole = pattern.anchored()?;
    retain_threads(profile, &format!("thread matching `{pattern}`"), |thread| {
        pattern.matches(&thread.name)
            || thread.tid.is_some_and(|tid| whole.matches(&tid.to_string()))
    })
}

/// The threads that the best evidence at hand calls main. There may be none.
pub(crate) fn main_threads(profile: &Profile) -> Table<ThreadId, bool> {
    let tests: [&dyn Fn(&Thread) -> bool; 5] = [
        &|thread| thread.role == ThreadRole::Main,
        &|thread| {
            thread.role != ThreadRole::Idle && thread.pid.is_some() && thread.pid == thread.tid
        },
        &|thread| {
            MAIN_THREAD_NAMES.contains(&thread.name.as_str())
                || thread.name.ends_with("\"MainThread\"")
        },
        &|thread| *thread == Thread::default() && profile.about.is_of_one_thread,
        &|thread| profile.threads.len() == 1 && thread.role != ThreadRole::Worker,
    ];
    let test = tests.into_iter().find(|test| profile.threads.values().any(test));
    profile.threads.values().map(|thread| test.is_some_and(|test| test(thread))).collect()
}

pub(super) fn main_thread(profile: Profile) -> Result<Profile> {
    if names_no_threads(&profile) {
        let cause = "cannot select the main thread: this input may sum several, and names none";
        return profile.about.is_of_one_thread.then_some(profile).ok_or(Error::unsupported(cause));
    }
    let main = main_threads(&profile);
    let has_only_workers = profile.threads.values().all(|thread| thread.role == ThreadRole::Worker);
    if !has_only_workers && !main.values().any(|&is_main| is_main) {
        return Err(Error::unsupported(
            "the input does not say which thread is the main one; select a thread by name or id, \
             or for perf use `perf script -F +pid`",
        ));
    }
    retain(profile, Graph::Drop, |key| main[key.thread])
}

pub(super) fn no_idle(mut profile: Profile) -> Result<Profile> {
    let idle_frames = profile.frames.values().filter(|frame| frame.kind == FrameKind::Idle);
    let idle: BTreeSet<FunctionId> = idle_frames.map(|frame| frame.function).collect();
    let runs_idle = |frames: &Table<FrameId, Frame>, id| idle.contains(&frames[id].function);
    // Where idle code calls or is called, only stacks can tell what it adds to other functions.
    let is_idle = |call: Call| idle.contains(&call.callee) || runs_idle(&profile.frames, call.site);
    if profile.graph.calls.keys().any(is_idle) {
        return no_idle(with_stacks(profile)?);
    }
    profile.graph.own.retain(|frame| !runs_idle(&profile.frames, frame));
    profile.graph.inclusive.retain(|function| !idle.contains(&function));
    let is_idle = profile.sample_is(FrameKind::Idle);
    retain(profile, Graph::Keep, |key| !is_idle(key))
}

/// Keeps the samples that any of the patterns matches.
pub(crate) fn focus(profile: Profile, patterns: &[Pattern]) -> Result<Profile> {
    let mut profile = with_stacks(profile)?;
    let tests = patterns.iter().map(|pattern| stack_matches(&mut profile, pattern, "focus"));
    let tests: Vec<_> = tests.collect::<Result<_>>()?;
    retain(profile, Graph::Drop, |key| tests.iter().any(|matches| matches(key)))
}

pub(super) fn ignore(mut profile: Profile, pattern: &Pattern) -> Result<Profile> {
    let matches = stack_matches(&mut profile, pattern, "ignore")?;
    retain(profile, Graph::Drop, |key| !matches(key))
}

fn stack_matches(
    profile: &mut Profile,
    pattern: &Pattern,
    purpose: &str,
) -> Result<impl Fn(SampleKey) -> bool + use<>> {
    let frames = pattern.frames(profile, purpose);
    // A picture shows a thread as if it were a frame, so such a pattern is surely meant for it.
    let roots = labels::thread_roots(profile);
    if !frames.values().any(|&matches| matches)
        && let Some(root) = roots.values().flatten().find(|root| pattern.matches(root))
    {
        let cause = format!("the {purpose} pattern `{pattern}` matches only the thread `{root}`");
        return Err(Error::unsupported(cause).advise(Advice::SelectThread));
    }
    let stacks = profile.stacks.derive(false, |above, frame| above || frames[frame]);
    Ok(move |key: SampleKey| stacks[key.stack])
}
