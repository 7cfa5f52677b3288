use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use super::v8::recording::Metrics;
use super::v8::standalone;
use crate::base::error::Result;
use crate::input::Probe;
use crate::input::json::Json;
use crate::model::ThreadId;

pub(super) const FORMAT: Format = Format {
    name: "cpuprofile",
    summary: "V8 CPU profiles: Node.js, Deno, Chrome",
    page: include_str!("../../formats/cpuprofile.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::TimeOrder],
    reader: Some(Reader::new(Syntax::Json, detect, read)),
    writer: None,
};

fn detect(probe: &Probe<'_>) -> Match {
    let has = |key| probe.has_key(key);
    let has_tree = has("nodes") || has("head") || has("profile") || has("result");
    if has("timeDeltas")
        || has_tree
            && (probe.contains("\"callFrame\"") || probe.contains("\"functionName\""))
            && !has("traceEvents")
            && !probe.contains("\"selfSize\"")
    {
        Match::Certain
    } else {
        // A graph has nodes too. A broken profile is worth the reader's error, and so is an empty one.
        let is_broken = || serde_json::from_slice::<serde::de::IgnoredAny>(probe.bytes).is_err();
        Match::Maybe.when(has("nodes") && (has("samples") || has("startTime") || is_broken()))
    }
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let mut json = Json::new(input);
    let position = json.position();
    let mut recording = standalone::read(&mut json, position, profile)?;
    json.finish(profile)?;
    recording.close(position, profile)?;
    let metrics = Metrics::declare([&recording].into_iter(), profile);
    recording.add_to(profile, ThreadId::default(), metrics, position)
}
