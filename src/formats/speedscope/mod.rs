//! The speedscope viewer's JSON: one table of frames, and profiles that are sampled or evented.
//!
//! ```text
//! {"shared": {"frames": [{"name": "main"}, {"name": "parse", "file": "app.py", "line": 4}]},
//!  "profiles": [
//!   {"type": "sampled", "unit": "seconds", "samples": [[0], [0, 1]], "weights": [0.5, 2]},
//!   {"type": "evented", "unit": "seconds", "events": [
//!    {"type": "O", "frame": 0, "at": 0}, {"type": "C", "frame": 0, "at": 3}]}]}
//! ```

mod read;
mod schema;
mod write;

use bstr::ByteSlice;

use super::api::{Detail, Encoding, Format, Match, Reader, Syntax, Writer};
use super::shared::viewers;
use crate::input::Probe;

pub(super) const FORMAT: Format = Format {
    name: "speedscope",
    summary: "speedscope JSON: py-spy, rbspy, pyinstrument, dotnet-trace",
    page: include_str!("../../../formats/speedscope.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::Threads, Detail::TimeOrder],
    reader: Some(Reader::new(Syntax::Json, detect, read::read)),
    writer: Some(Writer {
        write: write::write,
        write_diff: None,
        file_names: &["*.speedscope.json", "*.speedscope", "*.json"],
        has_mark: Some(|probe| probe.contains(r#""exporter":"profconv@"#)),
        encoding: Encoding::Text,
        viewer: viewers::SPEEDSCOPE,
        abilities: &[],
        uses_time_order: |options| !options.aggregate,
    }),
};

fn detect(probe: &Probe<'_>) -> Match {
    let Some(json) = probe.json.as_ref().filter(|json| !json.is_array) else { return Match::No };
    let holds = |key, text: &str| json.value(key).is_some_and(|value| value.contains_str(text));
    if holds("$schema", "speedscope") {
        return Match::Certain;
    }
    // In another order of keys, the schema may come after all the data.
    let profile_keys =
        ["\"startValue\"", "\"endValue\"", "\"sampled\"", "\"evented\"", "\"weights\""];
    let has_profile = profile_keys.iter().any(|text| holds("profiles", text));
    let has_frames = holds("shared", "\"frames\"") && !json.has_key("meta");
    if has_profile || has_frames && json.has_key("profiles") {
        return Match::Likely;
    }
    Match::Maybe.when(has_frames || holds("profiles", "\"samples\"") || holds("profiles", "\"at\""))
}
