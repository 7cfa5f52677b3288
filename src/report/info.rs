//! What a profile is, and what there is in it to select.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::json::{Heading, PerMetric};
use super::{Column, Grid, Page, Report, idle_hint, percent, readable};
use crate::error::Position;
use crate::model::{MetricId, Profile, Table, Thread, ThreadId, Unit};
use crate::warning::{Warning, WarningKind};

#[derive(Serialize)]
pub(crate) struct Info<'a> {
    #[serde(flatten)]
    heading: Heading<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    duration_nanoseconds: Option<i64>,
    function_count: usize,
    processes: Vec<Worker<'a>>,
    threads: Vec<Worker<'a>>,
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
    pub(crate) fn new(profile: &'a Profile) -> Self {
        let zeros = Table::<MetricId, i64>::filled(0, profile.metrics.len());
        let mut by_thread: Table<ThreadId, _> = Table::filled(zeros.clone(), profile.threads.len());
        let mut by_process = BTreeMap::new();
        for (row, key) in profile.samples.rows() {
            let thread = &profile.threads[key.thread];
            let (name, totals) =
                by_process.entry(thread.pid).or_insert_with(|| ("", zeros.clone()));
            if name.is_empty() {
                *name = if thread.pid == thread.tid && thread.process.is_empty() {
                    &thread.name
                } else {
                    &thread.process
                };
            }
            for (metric, value) in profile.samples.values(row) {
                by_thread[key.thread][metric] += value;
                totals[metric] += value;
            }
        }
        let worker = |totals: &Table<MetricId, i64>| Worker {
            weight: totals[profile.default_metric],
            totals: PerMetric(
                profile
                    .metrics
                    .iter()
                    .map(|(id, metric)| (metric.name.as_str(), totals[id]))
                    .collect(),
            ),
            ..Worker::default()
        };
        let main = crate::transform::main_threads(profile);
        let known_threads =
            profile.threads.iter().filter(|(_, thread)| **thread != Thread::default());
        let mut threads: Vec<_> = known_threads
            .map(|(id, thread)| Worker {
                pid: thread.pid,
                tid: thread.tid,
                name: &thread.name,
                main: main[id],
                ..worker(&by_thread[id])
            })
            .collect();
        let known_processes = by_process.iter().filter(|(pid, _)| pid.is_some());
        let mut processes: Vec<_> = known_processes
            .map(|(&pid, (name, totals))| Worker { pid, name, ..worker(totals) })
            .collect();
        threads.sort_by_key(|thread| Reverse(thread.weight));
        processes.sort_by_key(|process| Reverse(process.weight));
        Self {
            heading: Heading::of(profile),
            duration_nanoseconds: profile.about.duration,
            function_count: profile.function_count(),
            processes,
            threads,
            warnings: profile.warnings().iter().map(WarningFields::of).collect(),
            profile,
        }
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

impl Report for Info<'_> {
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
        let metric_row = |(id, metric): (MetricId, &crate::Metric)| {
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
            ],
        }
    }
}

impl<'a> WarningFields<'a> {
    fn of(warning: &'a Warning) -> Self {
        let kind = match warning.kind {
            WarningKind::CutOff => "cut-off",
            WarningKind::Skipped => "skipped",
            WarningKind::Repaired => "repaired",
            WarningKind::Estimated => "estimated",
            WarningKind::Note => "note",
        };
        let position = match warning.position {
            Some(Position::Line(line)) => [("line", line)].into(),
            Some(Position::LineColumn(line, column)) => [("line", line), ("column", column)].into(),
            Some(Position::Byte(offset)) => [("byte", offset)].into(),
            None => BTreeMap::new(),
        };
        let file = warning.file.as_ref().map(|file| file.display().to_string());
        Self { kind, message: &warning.message, count: warning.count, file, position }
    }
}
