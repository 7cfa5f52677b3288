//! What a profile is, and what there is in it to select.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::labels::{self, LabelRow};
use super::measures::{self, MeasureRow};
use super::{Column, Grid, Layout, Page, PerMetric, Report, Style};
use super::{amount_cells, idle_hint, json, readable};
use crate::base::error::Result;
use crate::base::limits;
use crate::base::warning::Warning;
use crate::model::{Metric, MetricId, Profile, Table, Thread, ThreadId, Unit};
use crate::transform::main_threads;

/// What a profile is: its format, metrics, duration, processes, threads, labels and warnings.
#[derive(Serialize)]
pub struct Info<'a> {
    #[serde(flatten, serialize_with = "json::heading")]
    profile: &'a Profile,
    #[serde(skip_serializing_if = "Option::is_none")]
    duration_nanoseconds: Option<i64>,
    function_count: usize,
    processes: Vec<Task<'a>>,
    threads: Vec<Task<'a>>,
    labels: Vec<LabelRow<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    measures: Vec<MeasureRow<'a>>,
}

/// A process or a thread.
#[derive(Default, Serialize)]
struct Task<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pid: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tid: Option<i64>,
    #[serde(skip_serializing_if = "str::is_empty")]
    name: &'a str,
    /// Whether selecting the main thread keeps it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    main: bool,
    /// Its weight in the default metric.
    weight: i64,
    totals: PerMetric<'a>,
    /// The threads that it consists of.
    #[serde(skip)]
    threads: Vec<ThreadId>,
}

impl<'a> Info<'a> {
    /// The report, with as much as `style` shows.
    ///
    /// # Errors
    /// If it would hold more values than an output may.
    pub fn new(profile: &'a Profile, style: Style) -> Result<Self> {
        let mut threads = threads(profile);
        let mut processes = processes(profile);
        let weights = thread_weights(profile, profile.default_metric);
        for task in threads.iter_mut().chain(&mut processes) {
            task.weight = task.part_of(&weights);
        }
        if style == Style::Json {
            let rows = threads.len() + processes.len();
            limits::OUTPUT_VALUES.check(rows.saturating_mul(profile.metrics.len()))?;
            for (id, metric) in profile.metrics.iter() {
                let weights = thread_weights(profile, id);
                for task in threads.iter_mut().chain(&mut processes) {
                    task.totals.0.push((&metric.name, task.part_of(&weights)));
                }
            }
        }
        threads.sort_by_key(|thread| Reverse(thread.weight));
        processes.sort_by_key(|process| Reverse(process.weight));
        Ok(Self {
            profile,
            duration_nanoseconds: profile.about.duration,
            function_count: profile.function_count(),
            processes,
            threads,
            labels: labels::rows(profile, profile.default_metric),
            measures: measures::rows(profile),
        })
    }

    fn metric_grid(&self) -> Grid {
        let row = |(id, metric): (MetricId, &Metric)| {
            let role = if id == self.profile.default_metric { "default" } else { "" };
            let total = readable(metric.total, Unit::Count);
            vec![metric.name.clone(), total, metric.unit.to_string(), role.to_owned()]
        };
        let columns = vec![
            Column::Text("Name"),
            Column::Number("Total"),
            Column::Text("Unit"),
            Column::Text(""),
        ];
        let rows = self.profile.metrics.iter().map(row).collect();
        Grid { title: "Metrics".to_owned(), columns, rows }
    }

    fn task_grid(&self, title: &str, tasks: &[Task<'_>]) -> Grid {
        let id = |id: Option<i64>| id.map(|id| id.to_string()).unwrap_or_default();
        let row = |task: &Task<'_>| {
            let role = if task.main { "main" } else { "" };
            let mut cells = amount_cells(self.profile, Some(task.weight)).to_vec();
            cells.extend([id(task.pid), id(task.tid), task.name.to_owned(), role.to_owned()]);
            cells
        };
        let mut columns = ["Weight", "%", "PID", "TID"].map(Column::Number).to_vec();
        columns.extend([Column::Thread("Name"), Column::Text("Role")]);
        Grid { title: title.to_owned(), columns, rows: tasks.iter().map(row).collect() }
    }
}

fn threads(profile: &Profile) -> Vec<Task<'_>> {
    let main = main_threads(profile);
    let known = profile.threads.ids().filter(|&id| profile.threads[id] != Thread::default());
    let task = |id: ThreadId| Task {
        pid: profile.threads[id].pid,
        tid: profile.threads[id].tid,
        name: &profile.threads[id].name,
        main: main[id],
        threads: vec![id],
        ..Task::default()
    };
    known.map(task).collect()
}

fn processes(profile: &Profile) -> Vec<Task<'_>> {
    let mut processes: BTreeMap<i64, Task<'_>> = BTreeMap::new();
    for (id, thread) in profile.threads.iter() {
        let Some(pid) = thread.pid else { continue };
        let process = processes.entry(pid).or_default();
        process.pid = Some(pid);
        process.threads.push(id);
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

impl Task<'_> {
    fn part_of(&self, weights: &Table<ThreadId, i64>) -> i64 {
        self.threads.iter().map(|&thread| weights[thread]).sum()
    }
}

impl Report for Info<'_> {
    fn write(&self, style: Style, out: &mut dyn Write) -> io::Result<()> {
        super::write_in_style(self, style, out)
    }
}

impl Layout for Info<'_> {
    fn page(&self) -> Page {
        let mut lines = vec![format!("Format: {}", self.profile.formats().join("+"))];
        if let Some(duration) = self.duration_nanoseconds {
            lines.push(format!("Duration: {}", readable(duration, Unit::Nanoseconds)));
        }
        lines.push(format!("Functions: {}", self.function_count));
        let grids = vec![
            self.metric_grid(),
            self.task_grid("Processes", &self.processes),
            self.task_grid("Threads", &self.threads),
            labels::grid(self.profile),
            measures::grid(&self.measures),
        ];
        Page { headline: None, lines, hint: idle_hint(self.profile), grids }
    }

    fn warnings(&self) -> &[Warning] {
        self.profile.warnings()
    }
}
