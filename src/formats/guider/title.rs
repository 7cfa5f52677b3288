//! The line that opens a table, and what it says of the table.

use super::event_table::EventKind;
use super::figure::Figure;
use super::tally;
use crate::input::number;
use crate::model::{Measure, Metric, Thread, Unit};

/// `[Top Usercall Summary] [Elapsed: 3.713] [till(20063): 80%(U79%+S1%)] [Sample: 2,626(70.7%)]`
pub(super) struct Title<'a> {
    pub(super) name: &'a str,
    fields: &'a str,
}

/// What stands under a title.
pub(super) enum Content {
    /// Every call of the functions that were traced.
    Calls,
    /// Every system call of a traced run.
    SystemCalls,
    /// Functions and their callers, over the whole run.
    Summary(Metric),
    /// Functions and their callers, over one interval.
    Interval(Metric),
    /// Functions without callers, from the kernel's tracer.
    Events(EventKind),
    /// The tasks of the system, which may have kernel stacks under them.
    Tasks,
    Other,
}

/// What sort of functions a table has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Code {
    Native,
    Python,
    Kernel,
}

impl Code {
    /// `kind` is a word such as `Usercall`, from a title or from JSON.
    pub(super) fn of_calls(kind: &str) -> Self {
        match kind {
            "Kernelcall" => Self::Kernel,
            "Pycall" => Self::Python,
            _ => Self::Native,
        }
    }
}

/// What the counts are in a table of a kind such as `Usercall`.
pub(super) fn metric_of_calls(kind: &str) -> Option<Metric> {
    match kind {
        "Usercall" | "Pycall" | "Kernelcall" => Some(Metric::samples()),
        "Syscall" => Some(tally::system_calls()),
        "Breakcall" => Some(tally::hits()),
        "Mmap" => Some(Metric::new("mapped", Unit::Bytes, Measure::Allocation)),
        _ => None,
    }
}

impl<'a> Title<'a> {
    pub(super) const STARTS: [&'static str; 4] = ["[Top ", "[Trace ", "[Function ", "[Thread "];

    pub(super) fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim_start();
        Self::STARTS.iter().find(|start| line.starts_with(**start))?;
        let (name, fields) = line[1..].split_once(']')?;
        let is_title = [" Info", " Summary", " History"].iter().any(|end| name.ends_with(end));
        // A program's log may start a line like this too, but it goes on with words.
        let has_fields = fields.trim_start().chars().next().is_none_or(|c| matches!(c, '[' | '('));
        (is_title && has_fields).then_some(Self { name, fields })
    }

    pub(super) fn content(&self) -> Content {
        let words: Vec<&str> = self.name.split(' ').collect();
        let content = match words[..] {
            ["Top", "Info"] => Some(Content::Tasks),
            ["Trace", "Breakcall", "History"] => Some(Content::Calls),
            ["Trace", "Syscall", "History"] => Some(Content::SystemCalls),
            ["Top" | "Trace", kind, "Summary"] => {
                self.total().and(metric_of_calls(kind)).map(Content::Summary)
            }
            ["Top", kind, "Info"] => self.total().and(metric_of_calls(kind)).map(Content::Interval),
            ["Thread", "Syscall", "Info"] => Some(Content::Events(EventKind::SystemCall)),
            ["Thread", "Kernel", "Event", "Info"] => {
                Some(Content::Events(EventKind::Probe(Code::Kernel)))
            }
            ["Thread", "User", "Event", "Info"] => {
                Some(Content::Events(EventKind::Probe(Code::Native)))
            }
            // These repeat the table before them, by file and by inclusive cost.
            ["Function", .., "File" | "Symbol", "Info"] => None,
            ["Function", ref event @ .., "Info"] => {
                self.metric_of_event(event).map(Content::Summary)
            }
            _ => None,
        };
        content.unwrap_or(Content::Other)
    }

    /// funcrec shows each event twice, by user stack and by kernel stack, so those are two metrics.
    fn metric_of_event(&self, event: &[&str]) -> Option<Metric> {
        let side = match self.code() {
            Code::Kernel => "kernel_",
            _ => self.fields.contains("(USER)").then_some("")?,
        };
        let event = event.join("_").replace('-', "_").to_lowercase();
        let event = match event.as_str() {
            "cpu" | "cpu_tick" => Metric::SAMPLES,
            "page" => "alloc_only_page",
            event => event,
        };
        let (unit, measure) = if event == Metric::SAMPLES {
            (Unit::Count, Measure::Samples)
        } else if event.ends_with("_page") || event.ends_with("_heap") {
            (Unit::Bytes, Measure::Allocation)
        } else if event.ends_with("_block") {
            (Unit::Bytes, Measure::Event)
        } else {
            (Unit::Count, Measure::Event)
        };
        Some(Metric::new(&format!("{side}{event}"), unit, measure))
    }

    pub(super) fn code(&self) -> Code {
        if self.fields.contains("(KERNEL)") {
            return Code::Kernel;
        }
        Code::of_calls(self.name.split(' ').nth(1).unwrap_or_default())
    }

    /// Whether it opens one of funcrec's tables, whose rows are cut into cells.
    pub(super) fn has_cells(&self) -> bool {
        self.name.starts_with("Function ")
    }

    /// Whether it is of the layout in which every row and every backtrace ends in a count.
    pub(super) fn promises_counts(&self) -> bool {
        self.field("Sample").is_some()
    }

    /// What the rows add up to, if none is left out.
    pub(super) fn total(&self) -> Option<Figure> {
        // The heap's `Total` has what was freed taken off, and its rows do not.
        let first = if self.name.contains("Heap") { "Alloc" } else { "Total" };
        let keys = [first, "Size", "Cnt", "Sample", "Samples", "NrSamples"];
        let value = keys.into_iter().find_map(|key| self.field(key))?;
        Figure::parse(value.split('(').next()?)
    }

    /// The length of the run in nanoseconds.
    pub(super) fn duration(&self) -> Option<i64> {
        number::decimal(self.field("Elapsed")?.as_bytes(), 9).filter(|&length| length > 0)
    }

    /// The profiled task, which comes before Guider's own: `[till(20063)<-shop(20060): 80%]`.
    pub(super) fn thread(&self) -> Thread {
        let is_task = |field: &&str| {
            let label = field.split_once(": ").map_or(*field, |(label, _)| label);
            label.trim_end_matches([']', ' ']).ends_with(')')
        };
        let task = self.fields.split('[').find(is_task).and_then(|field| {
            let (own, group) = field.split_once("<-").unwrap_or((field, ""));
            let (name, tid) = parse_task(own)?;
            let (process, pid) = parse_task(group).unzip();
            let process = process.unwrap_or_default().into();
            Some(Thread { pid, tid: Some(tid), process, ..Thread::named(name) })
        });
        task.unwrap_or_default()
    }

    fn field(&self, key: &str) -> Option<&'a str> {
        let mut fields = self.fields.split('[');
        let value = fields.find_map(|field| field.strip_prefix(key)?.strip_prefix(": "))?;
        value.split_once(']').map(|(value, _)| value)
    }
}

/// `[Elapsed Histogram]` or `[System CPU Info]`, but not the `[WARN]` of a message.
pub(super) fn is_of_another_table(line: &str) -> bool {
    let name = line.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']'));
    name.is_some_and(|(name, _)| name.starts_with(char::is_uppercase) && name.contains(' '))
}

/// `till(20063)`, with anything after it.
pub(super) fn parse_task(text: &str) -> Option<(&str, i64)> {
    let (name, id) = text.split_once(')')?.0.rsplit_once('(')?;
    Some((name, number::integer(id.as_bytes())?))
}
