//! Firefox Profiler JSON: the Gecko profile that Firefox writes, and the processed profile that
//! profiler.firefox.com saves and samply writes. Both are tables that refer to each other by row.
//!
//! ```text
//! {"meta": {"interval": 1}, "threads": [{
//!   "samples":    {"stack": [1, 1, 0], "time": [0, 1, 2]},
//!   "stackTable": {"frame": [0, 1], "prefix": [null, 0]},
//!   "frameTable": {"func": [0, 1]},
//!   "funcTable":  {"name": [0, 1]},
//!   "stringArray": ["main", "parse"]}]}
//! ```
//!
//! The tables come in any order, so one pass packs the columns that are used, at a few bytes a
//! cell, and a second works out what they mean.

mod document;
mod frames;
mod libraries;
mod location;
mod parse;
mod samples;
mod stacks;
mod table;
mod track;
mod write;

use bstr::ByteSlice;

use self::document::{Process, Thread};
use self::samples::{Survey, Weigher};
use self::stacks::Stacks;
use super::api::{Context, Detail, Encoding, Format, Match, Reader, Syntax, Viewer, Writer};
use super::shared::timeline_json::{self, Provenance};
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::input::Probe;
use crate::input::json::Json;
use crate::model::ProfileBuilder;

pub(super) const FORMAT: Format = Format {
    name: "firefox",
    summary: "Firefox Profiler JSON, Gecko or processed: Firefox, samply",
    page: include_str!("../../../formats/firefox.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::Threads, Detail::TimeOrder],
    reader: Some(Reader::new(Syntax::Json, detect, read)),
    writer: Some(Writer {
        write: write::write,
        write_diff: None,
        file_names: &["*.firefox.json"],
        has_mark: Some(timeline_json::has_mark),
        encoding: Encoding::Text,
        viewer: Viewer {
            commands: &[&["samply", "load"]],
            fallback: "drop the file on https://profiler.firefox.com",
        },
        abilities: &[],
        uses_time_order: |options| !options.aggregate,
    }),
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
    let provenance = Provenance::of(&input.probe()?);
    let mut processes = read_processes(&mut Json::new(input), profile)?;
    drop_copies(&mut processes);
    let outermost = processes.iter().filter_map(|process| process.meta.start_time).next_back();
    profile.about().start = processes.last().and_then(|process| process.meta.wall_clock_start());
    for process in &mut processes {
        process.count_time_from(outermost)?;
    }
    let mut weigher = Survey::of(&processes)?.into_weigher(profile);
    for process in processes {
        add_process(process, &mut weigher, profile)?;
    }
    provenance.map_or(Ok(()), |provenance| provenance.restore(profile))
}

/// Every process of the file, with the outermost last. A cut file gives the threads that are whole.
fn read_processes(json: &mut Json<'_>, profile: &mut ProfileBuilder) -> Result<Vec<Process>> {
    let mut processes = Vec::new();
    let Err(error) = parse::document(json, &mut processes, profile.budget()) else {
        json.finish(profile)?;
        return Ok(processes);
    };
    // Samples mean nothing without their strings, which may have been still to come.
    for Process { threads, shared, .. } in &mut processes {
        threads.retain(|thread| !thread.strings.is_empty() || !shared.strings.is_empty());
    }
    if !json.ended_early() || processes.iter().all(|process| process.threads.is_empty()) {
        return Err(error);
    }
    let message = "the JSON is cut off; the threads that are whole are kept";
    profile.warn(Warning::cut_off(message).at(json.position()));
    Ok(processes)
}

/// `samply record --per-cpu-threads` shows each sample twice more, in a process of its own: once
/// on the thread of its CPU, and once on a main thread that stands for all CPUs.
fn drop_copies(processes: &mut [Process]) {
    for Process { threads, .. } in processes {
        if threads.iter().all(Thread::is_per_cpu) && threads.iter().any(Thread::is_main) {
            threads.retain(Thread::is_main);
        } else if !threads.iter().all(Thread::is_per_cpu) {
            threads.retain(|thread| !thread.is_per_cpu());
        }
    }
}

fn add_process(
    mut process: Process,
    weigher: &mut Weigher,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    let threads = std::mem::take(&mut process.threads);
    let shared_stacks = Stacks::read(&process.shared, &process, profile)?;
    for thread in threads {
        let own_stacks = Stacks::read(&thread, &process, profile)?;
        let stacks = if own_stacks.is_empty() { &shared_stacks } else { &own_stacks };
        weigher.add_thread(&thread, &process, stacks, profile)?;
    }
    Ok(())
}
