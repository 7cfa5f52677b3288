mod graph;
mod raw;

use std::collections::BTreeMap;

use bstr::ByteSlice;
use serde::Deserialize;

use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::input::Probe;
use crate::input::json::Document;
use crate::model::{FunctionId, Metric, MetricId, ProfileBuilder, Symbol, UNKNOWN, Unit};

pub(super) const FORMAT: Format = Format {
    name: "stackprof",
    summary: "Ruby stackprof JSON",
    page: include_str!("../../../formats/stackprof.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::TimeOrder],
    reader: Some(Reader::new(Syntax::Json, detect, read)),
    writer: None,
};

/// The file of a method that is written in C.
const NO_FILE: &str = "<cfunc>";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Report {
    mode: Mode,
    /// Microseconds or objects per sample.
    interval: Option<u32>,
    samples: u64,
    frames: BTreeMap<i64, Method>,
    raw: Vec<i64>,
    raw_lines: Vec<i64>,
    raw_sample_timestamps: Vec<i64>,
    raw_timestamp_deltas: Vec<i64>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Wall,
    Cpu,
    Object,
    #[default]
    #[serde(other)]
    Custom,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Method {
    name: Option<String>,
    file: Option<String>,
    line: Option<i64>,
    samples: u64,
    total_samples: u64,
    /// Samples by callee.
    edges: BTreeMap<i64, u64>,
    lines: BTreeMap<i64, graph::LineSamples>,
}

fn detect(probe: &Probe<'_>) -> Match {
    let frames = probe.json.as_ref().and_then(|json| json.value("frames"));
    Match::Likely.when(
        probe.has_key("gc_samples")
            || probe.has_key("raw_timestamp_deltas")
            || frames.is_some_and(|frames| frames.contains_str("\"total_samples\"")),
    )
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let document = Document::read(input, profile.budget())?;
    // A method, which is two or three objects, takes many times its text once it is parsed.
    crate::base::limits::SYMBOLS.check(document.objects() / 2)?;
    let report: Report = document.parse(profile)?;
    drop(document);
    let metrics = Metrics::declare(&report, profile);
    let functions = Functions::declare(&report, profile);
    if report.raw.is_empty() {
        graph::read(&report, &functions, &metrics, profile)
    } else {
        raw::read(&report, &functions, &metrics, profile)
    }
}

/// Each metric, with what one sample is worth in it. The last is the number of samples.
struct Metrics(Vec<(MetricId, i64)>);

impl Metrics {
    fn declare(report: &Report, profile: &mut ProfileBuilder) -> Self {
        let measured = match report.mode {
            Mode::Wall | Mode::Cpu => Some((Metric::TIME, Unit::Microseconds)),
            Mode::Object => Some(("objects", Unit::Count)),
            Mode::Custom => None,
        };
        let measured = measured.zip(report.interval.filter(|&interval| interval > 0));
        let all = measured.into_iter().chain([((Metric::SAMPLES, Unit::Count), 1)]);
        Self(all.map(|((name, unit), worth)| (profile.metric(name, unit), worth.into())).collect())
    }

    fn of(&self, samples: u64) -> Result<Vec<(MetricId, i64)>> {
        let value = |worth: i64| i64::try_from(samples).ok()?.checked_mul(worth);
        let values = self.0.iter().map(|&(metric, worth)| Some((metric, value(worth)?)));
        values.collect::<Option<_>>().ok_or_else(Error::overflow)
    }
}

struct Functions(hashbrown::HashMap<i64, FunctionId>);

impl Functions {
    fn declare(report: &Report, profile: &mut ProfileBuilder) -> Self {
        let function = |(&id, method): (&i64, &Method)| {
            let name = method.name.as_deref().unwrap_or_default();
            let file = method.file.as_deref().filter(|&file| file != NO_FILE).unwrap_or_default();
            (id, profile.function(Symbol::script(name, file, line(method.line.unwrap_or(0)))))
        };
        Self(report.frames.iter().map(function).collect())
    }

    fn get(&self, id: i64, profile: &mut ProfileBuilder) -> FunctionId {
        self.0.get(&id).copied().unwrap_or_else(|| {
            profile
                .warn(Warning::repaired("a frame is missing from `frames`, and is now [unknown]"));
            profile.function(Symbol::native(UNKNOWN))
        })
    }
}

/// `eval` can number lines from below zero.
fn line(number: i64) -> u32 {
    number.try_into().unwrap_or(0)
}
