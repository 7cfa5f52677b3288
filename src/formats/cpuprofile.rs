use super::v8::recording::Metrics;
use super::v8::standalone;
use super::{Detail, Format, Match, Reader};
use crate::error::Result;
use crate::input::json::Json;
use crate::input::{Input, Probe};
use crate::model::{ProfileBuilder, ThreadId};

pub(super) const FORMAT: Format = Format {
    name: "cpuprofile",
    summary: "V8 CPU profiles: Node.js, Deno, Chrome",
    page: include_str!("../../formats/cpuprofile.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::TimeOrder],
    reader: Reader::json(detect, read),
};

fn detect(probe: &Probe<'_>) -> Match {
    let has = |key| probe.has_key(key);
    let has_tree = has("nodes") || has("head") || has("profile") || has("result");
    if has("timeDeltas")
        || has_tree
            && (probe.contains("\"callFrame\"") || probe.contains("\"functionName\""))
            && !has("traceEvents")
    {
        Match::Certain
    } else {
        // A graph has nodes too. A broken profile is worth the reader's error, and so is an empty one.
        let is_broken = || serde_json::from_slice::<serde::de::IgnoredAny>(probe.bytes).is_err();
        Match::Maybe.when(has("nodes") && (has("samples") || has("startTime") || is_broken()))
    }
}

fn read(input: &mut Input, profile: &mut ProfileBuilder) -> Result<()> {
    let mut json = Json::new(input);
    let position = json.position();
    let mut recording = standalone::read(&mut json, position, profile)?;
    json.finish(profile)?;
    recording.close(position, profile)?;
    let metrics = Metrics::declare([&recording].into_iter(), profile);
    recording.add_to(profile, ThreadId::default(), metrics, position)
}
