mod parse;
mod read;
mod schema;
mod track;
mod weights;
mod write;

pub(crate) use write::write;

use bstr::ByteSlice;

use super::{Detail, Format, Match, Reader};
use crate::input::Probe;

pub(super) const FORMAT: Format = Format {
    name: "speedscope",
    summary: "speedscope JSON: py-spy, rbspy, pyinstrument, dotnet-trace",
    page: include_str!("../../../formats/speedscope.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::Threads, Detail::TimeOrder],
    reader: Reader::json(detect, read::read),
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
