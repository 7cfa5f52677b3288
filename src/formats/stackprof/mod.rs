//! Ruby's stackprof, as JSON: a call graph in `frames`, and with `raw: true` the stacks as well.
//!
//! ```text
//! {"mode": "wall", "interval": 1000, "samples": 2,
//!  "frames": {"80": {"name": "<main>", "file": "app.rb", "samples": 2, "total_samples": 2}},
//!  "raw": [1, 80, 2], "raw_timestamp_deltas": [1010, 990]}
//! ```

mod graph;
mod raw;

use std::collections::BTreeMap;

use bstr::ByteSlice;
use serde::Deserialize;

use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use super::shared::interval::{IntervalCheck, LONGEST_KERNEL_TICK};
use crate::base::error::{Error, Result};
use crate::base::warning::{Warning, WarningKind};
use crate::input::Probe;
use crate::input::json::Document;
use crate::model::{
    FunctionId, Measure, Metric, MetricId, Period, ProfileBuilder, Symbol, UNKNOWN, Unit,
};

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
    /// Signals that Ruby could not take a sample for, as during a long call to C.
    missed_samples: u64,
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
    // A method takes many times its text once it is parsed.
    profile.budget().hold(document.objects().saturating_mul(size_of::<Method>()))?;
    let report: Report = document.parse(profile)?;
    drop(document);
    let metrics = Metrics::declare(&report, profile);
    if metrics.elapsed.is_none() {
        let warning = Warning::new(WarningKind::Lost, "stackprof says that it missed a sample");
        profile.warn(warning.times(report.missed_samples));
    }
    let functions = Functions::declare(&report, profile);
    if report.raw.is_empty() {
        graph::read(&report, &functions, &metrics, profile)
    } else {
        raw::read(&report, &functions, &metrics, profile)
    }
}

impl Report {
    /// The time in microseconds from each sample to the one before, if there is one for each.
    fn deltas(&self) -> Option<&[i64]> {
        let deltas = &self.raw_timestamp_deltas[..];
        let is_complete = !self.raw.is_empty() && deltas.len() as u64 == raw::sample_count(self);
        (is_complete && deltas.iter().all(|&delta| delta >= 0)).then_some(deltas)
    }

    /// Whether the timer of CPU time fired as often as it was asked to, in microseconds.
    fn kept_cpu_interval(&self, interval: i64) -> bool {
        if interval >= LONGEST_KERNEL_TICK {
            return true;
        }
        let Some(deltas @ [_, _, ..]) = self.deltas() else { return false };
        let mut check = IntervalCheck::new(interval * 1_000);
        let mut now = 0_i64;
        for delta in deltas {
            now = now.saturating_add(delta.saturating_mul(1_000));
            check.push(now, 1);
        }
        check.holds()
    }
}

struct Metrics {
    /// Each metric, with what one sample is worth in it.
    worths: Vec<(MetricId, i64)>,
    /// The metric of wall time, if each sample has its own measured time. That covers the signals
    /// that Ruby missed, which a count of intervals would leave out.
    elapsed: Option<MetricId>,
}

impl Metrics {
    fn declare(report: &Report, profile: &mut ProfileBuilder) -> Self {
        let interval = report.interval.map_or(0, i64::from);
        let time = |measure| Metric::time(Unit::Microseconds, measure);
        let weight = match report.mode {
            _ if interval == 0 => None,
            Mode::Wall => Some(("wall", time(Measure::WallTime))),
            Mode::Cpu if report.kept_cpu_interval(interval) => {
                Some(("cpu", time(Measure::CpuTime)))
            }
            Mode::Object => {
                Some(("objects", Metric::new("objects", Unit::Count, Measure::Allocation)))
            }
            Mode::Cpu | Mode::Custom => None,
        };
        let mut metrics = Self { worths: Vec::new(), elapsed: None };
        if let Some((event, metric)) = weight {
            let period = Period { event: event.to_owned(), unit: metric.unit, value: interval };
            profile.about().period = Some(period);
            let metric = profile.declare(metric);
            metrics.worths.push((metric, interval));
            let is_measured = report.mode == Mode::Wall && report.deltas().is_some();
            metrics.elapsed = is_measured.then_some(metric);
        }
        metrics.worths.push((profile.declare(Metric::samples()), 1));
        metrics
    }

    /// What a number of samples is worth in each metric.
    fn of(&self, samples: u64) -> Result<Vec<(MetricId, i64)>> {
        let value = |worth: i64| i64::try_from(samples).ok()?.checked_mul(worth);
        let values = self.worths.iter().map(|&(metric, worth)| Some((metric, value(worth)?)));
        values.collect::<Option<_>>().ok_or_else(Error::overflow)
    }
}

/// The function of each id in `frames`.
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
            let message = "a frame is missing from `frames`, and stands as [unknown]";
            profile.warn(Warning::repaired(message));
            profile.function(Symbol::native(UNKNOWN))
        })
    }
}

/// `eval` can number lines from below zero.
fn line(number: i64) -> u32 {
    number.try_into().unwrap_or(0)
}
