//! The output of `-J`: one document for each interval, or for each entry and exit of a system call.
//!
//! ```text
//! {"type": "Usercall", "samples": 5, "comm": "till", "pid": 40, "tracerComm": "guider", "stats":
//!   {"fib": {"path": "/srv/till", "count": 5, "backtraces": [{"stack": ["main[/srv/till]"], "count": 5}]}}}
//! {"type": "exit", "name": "write", "timediff": 0.00002, "tid": 40, "backtrace": " <- main[/srv/till]"}
//! ```

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::figure::Figure;
use super::frames::{self, Run};
use super::rows::{Entry, Row, Rows};
use super::system_calls::SystemCall;
use super::tally::{self, Tally};
use super::title::{Code, metric_of_calls};
use crate::base::error::{Error, Position, Result};
use crate::base::warning::Warning;
use crate::input::Probe;
use crate::input::lines::Line;
use crate::input::number;
use crate::model::{ProfileBuilder, Thread};

pub(super) fn is_in(probe: &Probe<'_>) -> bool {
    let has_all = |keys: &[&str]| keys.iter().all(|key| probe.contains(key));
    has_all(&["\"tracerComm\":", "\"stats\":"]) || has_all(&["\"timediff\":", "\"backtrace\":"])
}

#[derive(Deserialize)]
struct Document {
    #[serde(rename = "type", default)]
    kind: String,
    #[serde(default)]
    comm: String,
    /// The traced thread, as a number or as text.
    #[serde(alias = "pid", default)]
    tid: Value,
    samples: Option<u32>,
    stats: Option<BTreeMap<String, Function>>,
    /// The name of a system call.
    name: Option<String>,
    /// At the exit of a system call, the seconds since its entry.
    #[serde(default)]
    timediff: f64,
    #[serde(default)]
    backtrace: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Function {
    #[serde(default)]
    path: String,
    count: u32,
    /// In seconds, for a system call.
    total_time: Option<f64>,
    #[serde(default)]
    backtraces: Vec<Backtrace>,
}

#[derive(Deserialize)]
struct Backtrace {
    /// The callers, innermost first.
    stack: Vec<String>,
    count: u32,
}

/// Gathers the lines of each document. One is all on one line, or lies between two braces that are
/// indented alike.
#[derive(Default)]
pub(super) struct Documents {
    text: String,
    start: Option<Position>,
    /// The indentation of the opening brace.
    indent: usize,
    /// The text so far has been charged to the budget up to this length.
    held: usize,
}

impl Documents {
    pub(super) fn is_within_one(&self) -> bool {
        self.start.is_some()
    }

    /// Returns whether the line is part of a document.
    pub(super) fn read_line(
        &mut self,
        text: &str,
        line: &Line<'_>,
        tally: &mut Tally,
        profile: &mut ProfileBuilder,
    ) -> Result<bool> {
        let indent = text.len() - text.trim_start().len();
        let text = text.trim_start();
        if self.start.is_none() {
            self.indent = indent;
        }
        let is_outermost = indent == self.indent;
        let may_open = text == "{" || text.starts_with('{') && text.contains("\"type\":");
        let opens = is_outermost && may_open;
        if opens && let Some(unfinished) = self.start.replace(line.position) {
            profile.warn(bad_document().at(unfinished));
            self.text.clear();
        }
        let Some(start) = self.start else { return Ok(false) };
        self.text.push_str(text);
        profile.budget().hold(self.text.len().saturating_sub(self.held))?;
        self.held = self.held.max(self.text.len());
        if is_outermost && text.starts_with('}')
            || opens && serde_json::from_str::<IgnoredAny>(text).is_ok()
        {
            self.close(start, tally, profile)?;
        }
        Ok(true)
    }

    fn close(
        &mut self,
        start: Position,
        tally: &mut Tally,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let document = serde_json::from_str::<Document>(&self.text);
        self.text.clear();
        self.start = None;
        profile.note_record();
        match document {
            Ok(document) => document.add_to(tally, start, profile),
            Err(_) => {
                profile.warn(bad_document().at(start));
                Ok(())
            }
        }
    }
}

fn bad_document() -> Warning {
    Warning::skipped("skipped a JSON document that is malformed")
}

impl Document {
    fn add_to(
        self,
        tally: &mut Tally,
        start: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let tid = self.tid.as_i64().or_else(|| number::integer(self.tid.as_str()?.as_bytes()));
        let thread = Thread { tid, ..Thread::named(&self.comm) };
        if let Some((metric, stats)) = metric_of_calls(&self.kind).zip(self.stats) {
            let code = Code::of_calls(&self.kind);
            let has_times = metric == tally::system_calls();
            let mut rows = Vec::new();
            for (name, function) in stats {
                let time = function.total_time.filter(|_| has_times).map(microseconds);
                rows.push(Row { time, ..function.row(&name, code, start, profile) });
            }
            let total = self.samples.map(Figure::exact);
            let thread = profile.thread(thread);
            return Rows { metric, thread, total, rows }.add_to(tally, profile);
        }
        match (self.kind.as_str(), self.name) {
            ("exit" | "complete", Some(name)) => {
                let backtrace = self.backtrace.as_str().unwrap_or_default().replace('\n', " ");
                let call = SystemCall { thread, name, backtrace };
                call.add_to(tally, Some(microseconds(self.timediff)), profile)
            }
            ("enter", None) => Err(Error::unsupported(
                "this is a trace of calls in JSON, which is not read; run btrace without `-J`",
            )),
            _ => Ok(()),
        }
    }
}

impl Function {
    fn row(self, name: &str, code: Code, position: Position, profile: &mut ProfileBuilder) -> Row {
        // Code without a symbol is listed under the path of its binary.
        let name = if name.starts_with('/') { "" } else { name };
        let frames = vec![Run::once(frames::frame(name, &self.path, code, profile))];
        let mut row = Row::new(Entry { figure: Figure::exact(self.count), frames, position });
        for Backtrace { stack, count } in self.backtraces {
            let frames = frames::parse_backtrace(&stack.join(" <- "), code, profile);
            row.backtraces.push(Entry { figure: Figure::exact(count), frames, position });
        }
        row
    }
}

fn microseconds(seconds: f64) -> i64 {
    (seconds.max(0.0) * 1e6).round() as i64
}
