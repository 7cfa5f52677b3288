//! What a profile is, and what there is in it to select.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::json::{self, Heading, PerMetric};
use super::{Column, Grid, Page, Report, Style, idle_hint, percent, readable};
use crate::error::{Position, Result};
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
    pub(crate) fn new(profile: &'a Profile, style: Style) -> Result<Self> {
        let mut names: BTreeMap<i64, &str> = BTreeMap::new();
        for (_, key) in profile.samples.rows() {
            let thread = &profile.threads[key.thread];
            let Some(name) = thread.pid.map(|pid| names.entry(pid).or_default()) else { continue };
            if name.is_empty() {
                *name = if thread.pid == thread.tid && thread.process.is_empty() {
                    &thread.name
                } else {
                    &thread.process
                };
            }
        }
        let process = |(pid, name)| (pid, Worker { pid: Some(pid), name, ..Worker::default() });
        let main = crate::transform::main_threads(profile);
        let thread = |(id, thread): (ThreadId, &'a Thread)| {
            let Thread { pid, tid, ref name, .. } = *thread;
            Worker { pid, tid, name, main: main[id], ..Worker::default() }
        };
        let mut processes: BTreeMap<i64, Worker<'_>> = names.into_iter().map(process).collect();
        let mut threads: Table<ThreadId, Worker<'_>> = profile.threads.iter().map(thread).collect();
        let rows = threads.len() + processes.len();
        let mut weigh = |metric, note: &dyn Fn(&mut Worker<'a>, i64)| {
            let (by_thread, by_process) = weights(profile, metric);
            threads
                .values_mut()
                .zip(by_thread.into_values())
                .for_each(|(it, weight)| note(it, weight));
            for (pid, process) in &mut processes {
                note(process, by_process.get(pid).copied().unwrap_or(0));
            }
        };
        weigh(profile.default_metric, &|worker, weight| worker.weight = weight);
        if style == Style::Json {
            for (metric, name) in json::metrics_of_rows(profile, rows)? {
                weigh(metric, &|worker, weight| worker.totals.0.push((name, weight)));
            }
        }
        let threads = threads.into_values().zip(profile.threads.values());
        let known_threads = threads.filter(|(_, thread)| **thread != Thread::default());
        let mut threads: Vec<_> = known_threads.map(|(worker, _)| worker).collect();
        let mut processes: Vec<_> = processes.into_values().collect();
        threads.sort_by_key(|thread| Reverse(thread.weight));
        processes.sort_by_key(|process| Reverse(process.weight));
        Ok(Self {
            heading: Heading::of(profile),
            duration_nanoseconds: profile.about.duration,
            function_count: profile.function_count(),
            processes,
            threads,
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

/// A metric's total in each thread, and in each process.
fn weights(profile: &Profile, metric: MetricId) -> (Table<ThreadId, i64>, BTreeMap<i64, i64>) {
    let (mut by_thread, mut by_process) =
        (Table::filled(0, profile.threads.len()), BTreeMap::new());
    profile.samples.weights(metric).for_each(|(key, weight)| by_thread[key.thread] += weight);
    for (thread, &weight) in profile.threads.values().zip(by_thread.values()) {
        if let Some(pid) = thread.pid {
            *by_process.entry(pid).or_default() += weight;
        }
    }
    (by_thread, by_process)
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
