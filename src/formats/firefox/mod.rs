mod document;
mod frames;
mod location;
mod size;
mod stacks;
mod table;
mod weights;

use bstr::ByteSlice;

use self::document::{Process, ThreadEntry};
use self::stacks::Stacks;
use self::weights::{Measure, Track};
use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use crate::base::error::{Error, Result};
use crate::input::Probe;
use crate::input::json::Document;
use crate::model::ProfileBuilder;

pub(super) const FORMAT: Format = Format {
    name: "firefox",
    summary: "Firefox Profiler JSON, Gecko or processed: Firefox, samply",
    page: include_str!("../../../formats/firefox.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::Threads, Detail::TimeOrder],
    reader: Some(Reader::new(Syntax::Json, detect, read)),
    writer: None,
};

fn detect(probe: &Probe<'_>) -> Match {
    let Some(json) = probe.json.as_ref().filter(|json| !json.is_array) else { return Match::No };
    let holds = |member: &str, key: &str| {
        json.value(member).is_some_and(|value| value.contains_str(format!("\"{key}\"")))
    };
    if holds("meta", "preprocessedProfileVersion") {
        return Match::Certain;
    }
    let has_tables = ["threads", "processes", "shared", "profile"]
        .iter()
        .any(|member| holds(member, "stackTable") || holds(member, "frameTable"));
    Match::Likely.when(has_tables || holds("meta", "stackwalk") || holds("profile", "stackwalk"))
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let document = Document::read(input, profile.budget())?;
    size::check(&document)?;
    let mut root: Process = document.parse(profile)?;
    drop(document);
    if let Some(wrapped) = root.profile.take() {
        root = *wrapped;
    }
    let origin = root.meta.start_time;
    let mut pending = root.embedded_processes()?;
    pending.push(root);
    let mut tracks = Vec::new();
    while let Some(mut process) = pending.pop() {
        pending.append(&mut process.processes);
        read_process(&process, origin, &mut tracks, profile)?;
    }
    weights::add(&tracks, profile)
}

/// `origin` is when the outermost process started; each process counts time from its own start.
fn read_process(
    process: &Process,
    origin: Option<f64>,
    tracks: &mut Vec<Track>,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    let Process { meta, shared, .. } = process;
    let start = meta.start_time.zip(origin).map_or(0.0, |(own, origin)| own - origin);
    let shared_stacks = Stacks::read(shared, process, profile)?;
    for entry in &process.threads {
        let ThreadEntry::Thread(thread) = entry else {
            return Err(Error::malformed("a child process has another one among its threads"));
        };
        let own_stacks = Stacks::read(thread, process, profile)?;
        let stacks = if own_stacks.is_empty() { &shared_stacks } else { &own_stacks };
        let id = profile.thread(thread.identity());
        for (table, measure) in [
            (&thread.samples, Measure::of_samples(&thread.samples, meta)?),
            (&thread.js_allocations, Measure::Allocations("js_allocations")),
            (&thread.native_allocations, Measure::Allocations("native_allocations")),
        ] {
            let start = meta.times_are_milliseconds().then_some(start);
            tracks.push(Track::read(table, measure, id, start, stacks, profile)?);
        }
    }
    Ok(())
}
