//! What a profile is, and what there is in it to select.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::json::{self, Heading, PerMetric};
use super::measures::{self, MeasureRow};
use super::{Column, Grid, Page, Report, Style, idle_hint, percent, readable};
use crate::base::error::{Position, Result};
use crate::base::warning::{Warning, WarningKind};
use crate::model::{Metric, MetricId, Profile, Table, Thread, ThreadId, Unit};

/// What a profile is: its format, metrics, duration, processes, threads and warnings.
#[derive(Serialize)]
pub struct Info<'a> {
    #[serde(flatten)]
    heading: Heading<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    duration_nanoseconds: Option<i64>,
    function_count: usize,
    processes: Vec<Worker<'a>>,
    threads: Vec<Worker<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    measures: Vec<MeasureRow<'a>>,
    warnings: Vec<WarningFields<'a>>,
    #[serde(skip)]
    profile: &'a Profile,
}

/// A process or a thread.
#[derive(Default, Serialize)]
struct Worker<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pid: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tid: Option<i64>,
    #[serde(skip_serializing_if = "str::is_empty")]
    name: &'a str,
    /// Whether `--main-thread` keeps it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    main: bool,
    /// In the default metric.
    weight: i64,
    totals: PerMetric<'a>,
    #[serde(skip)]
    members: Vec<ThreadId>,
}

#[derive(Serialize)]
struct WarningFields<'a> {
    kind: &'static str,
    message: &'a str,
    count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(flatten)]
    position: BTreeMap<&'static str, u64>,
}

impl<'a> Info<'a> {
    /// The report, with as much as `style` shows.
    ///
    /// # Errors
    /// If it would hold more values than an output may.
    pub fn new(profile: &'a Profile, style: Style) -> Result<Self> {
        let (mut threads, mut processes) = (threads(profile), processes(profile));
        let weights = thread_weights(profile, profile.default_metric);
        threads.iter_mut().chain(&mut processes).for_each(|it| it.weight = it.share_of(&weights));
        if style == Style::Json {
            for (metric, name) in json::metrics_of_rows(profile, threads.len() + processes.len())? {
                let weights = thread_weights(profile, metric);
                for worker in threads.iter_mut().chain(&mut processes) {
                    worker.totals.0.push((name, worker.share_of(&weights)));
                }
            }
        }
        threads.sort_by_key(|thread| Reverse(thread.weight));
        processes.sort_by_key(|process| Reverse(process.weight));
        Ok(Self {
            heading: Heading::of(profile),
            duration_nanoseconds: profile.about.duration,
            function_count: profile.function_count(),
            processes,
            threads,
            measures: measures::rows(profile),
            warnings: profile.warnings().iter().map(WarningFields::of).collect(),
            profile,
        })
    }

    fn workers(&self, title: &str, workers: &[Worker<'_>]) -> Grid {
        let metric = self.profile.default_metric();
        let id = |id: Option<i64>| id.map(|id| id.to_string()).unwrap_or_default();
        let row = |worker: &Worker<'_>| {
            let (weight, share) =
                (readable(worker.weight, metric.unit), percent(worker.weight, metric.total));
            let role = if worker.main { "main" } else { "" };
            vec![
                weight,
                share,
                id(worker.pid),
                id(worker.tid),
                worker.name.to_owned(),
                role.to_owned(),
            ]
        };
        let mut columns = ["Weight", "%", "PID", "TID"].map(Column::Number).to_vec();
        columns.extend(["Name", "Role"].map(Column::Text));
        Grid { title: title.to_owned(), columns, rows: workers.iter().map(row).collect() }
    }
}

fn threads(profile: &Profile) -> Vec<Worker<'_>> {
    let main = crate::transform::main_threads(profile);
    let known = profile.threads.ids().filter(|&id| profile.threads[id] != Thread::default());
    let worker = |id: ThreadId| Worker {
        pid: profile.threads[id].pid,
        tid: profile.threads[id].tid,
        name: &profile.threads[id].name,
        main: main[id],
        members: vec![id],
        ..Worker::default()
    };
    known.map(worker).collect()
}

fn processes(profile: &Profile) -> Vec<Worker<'_>> {
    let mut processes: BTreeMap<i64, Worker<'_>> = BTreeMap::new();
    let mut is_seen = Table::filled(false, profile.threads.len());
    for (_, key) in profile.samples.rows() {
        let thread = &profile.threads[key.thread];
        let is_new = !std::mem::replace(&mut is_seen[key.thread], true);
        let Some(pid) = thread.pid.filter(|_| is_new) else { continue };
        let process = processes.entry(pid).or_default();
        process.pid = Some(pid);
        process.members.push(key.thread);
        if process.name.is_empty() {
            let is_leader = thread.pid == thread.tid && thread.process.is_empty();
            process.name = if is_leader { &thread.name } else { &thread.process };
        }
    }
    processes.into_values().collect()
}

fn thread_weights(profile: &Profile, metric: MetricId) -> Table<ThreadId, i64> {
    let mut weights = Table::filled(0, profile.threads.len());
    profile.samples.weights(metric).for_each(|(key, weight)| weights[key.thread] += weight);
    weights
}

impl Worker<'_> {
    fn share_of(&self, weights: &Table<ThreadId, i64>) -> i64 {
        self.members.iter().map(|&thread| weights[thread]).sum()
    }
}

impl Report for Info<'_> {
    fn write(&self, style: Style, out: &mut dyn Write) -> io::Result<()> {
        super::write_in_style(self, Self::page, style, out)
    }
}

impl Info<'_> {
    fn page(&self) -> Page {
        let profile = self.profile;
        let mut lines = vec![format!("Format: {}", self.heading.format)];
        lines.extend(
            self.duration_nanoseconds
                .map(|length| format!("Duration: {}", readable(length, Unit::Nanoseconds))),
        );
        lines.push(format!("Functions: {}", self.function_count));
        lines.extend(idle_hint(profile));
        lines.extend(
            (!self.warnings.is_empty()).then(|| format!("Warnings: {}", self.warnings.len())),
        );
        let metric_row = |(id, metric): (MetricId, &Metric)| {
            let role = if id == profile.default_metric { "default" } else { "" };
            vec![
                metric.name.clone(),
                readable(metric.total, Unit::Count),
                metric.unit.to_string(),
                role.to_owned(),
            ]
        };
        let metrics = Grid {
            title: "Metrics".to_owned(),
            columns: vec![
                Column::Text("Name"),
                Column::Number("Total"),
                Column::Text("Unit"),
                Column::Text(""),
            ],
            rows: profile.metrics.iter().map(metric_row).collect(),
        };
        Page {
            lines,
            grids: vec![
                metrics,
                self.workers("Processes", &self.processes),
                self.workers("Threads", &self.threads),
                measures::grid(&self.measures),
            ],
        }
    }
}

impl<'a> WarningFields<'a> {
    fn of(warning: &'a Warning) -> Self {
        let kind = match warning.kind {
            WarningKind::CutOff => "cut-off",
            WarningKind::Skipped => "skipped",
            WarningKind::Surrounding => "surrounding",
            WarningKind::Lost => "lost",
            WarningKind::Repaired => "repaired",
            WarningKind::Estimated => "estimated",
            WarningKind::Note => "note",
        };
        let position = match warning.position {
            Some(Position::Line(line)) => [("line", line)].into(),
            Some(Position::LineColumn(line, column)) => [("line", line), ("column", column)].into(),
            Some(Position::Byte(offset)) => [("byte", offset)].into(),
            Some(Position::DecompressedByte(offset)) => [("decompressed_byte", offset)].into(),
            None => BTreeMap::new(),
        };
        let file = warning.file.as_ref().map(|file| file.display().to_string());
        Self { kind, message: &warning.message, count: warning.count, file, position }
    }
}
