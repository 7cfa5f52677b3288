//! Following a report from section to section, and choosing among those that tell of the same run.

use super::event_table::EventTable;
use super::json::Documents;
use super::kernel_stacks::KernelStacks;
use super::system_calls::{self, SystemCalls};
use super::table::{self, Table};
use super::tally::{self, Tally};
use super::title::{self, Content, Title};
use super::trace::Trace;
use super::trace_line::TraceLine;
use crate::base::error::{Error, Position, Result};
use crate::base::text::printable;
use crate::base::warning::Warning;
use crate::input::lines::Line;
use crate::model::ProfileBuilder;

/// A table's heading is at most this many lines below its title, after `[PMU]` and a rule.
const HEADING_DISTANCE: usize = 3;

/// One run can be in a report three times: call by call, as a summary, and second by second. Each
/// is gathered apart, and the first of them that is there becomes the profile.
#[derive(Default)]
pub(super) struct Report {
    section: Section,
    documents: Documents,
    trace: Trace,
    /// From a history of system calls or from JSON, whose summary has no backtraces.
    history: Tally,
    whole_run: Tally,
    intervals: Tally,
    /// The first title, to name a report that has no stacks.
    name: Option<String>,
    /// The number of lines since the last title, not counting empty ones.
    since_title: Option<usize>,
}

#[derive(Default)]
enum Section {
    /// A history of calls, or whatever comes before any title.
    #[default]
    Trace,
    SystemCalls(SystemCalls),
    Summary(Table),
    Interval(Table),
    Events(EventTable),
    Tasks(KernelStacks),
    /// A table of functions that repeats another, or one of files, threads or signals.
    Unwanted,
    /// Anything else, such as a page about the machine.
    Other,
}

impl Report {
    pub(super) fn read_line(
        &mut self,
        text: &str,
        line: &Line<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        if self.documents.read_line(text, line, &mut self.history, profile)? {
            return Ok(());
        }
        if is_logo(text) || is_log_message(text) || text.contains("** Detailed Statistics **") {
            return Ok(());
        }
        if let Some(title) = Title::parse(text) {
            profile.note_record();
            self.name.get_or_insert_with(|| title.name.to_owned());
            self.since_title = Some(0);
            self.interrupt_section(line.position, profile)?;
            self.section = self.open_section(&title, profile);
            return Ok(());
        }
        let is_title = title::is_of_another_table(text);
        self.since_title = if is_title { Some(0) } else { self.since_title.map(|lines| lines + 1) };
        if self.has_lost_title(text) {
            profile.warn(Warning::skipped("skipped a table that has no title").at(line.position));
            self.close_section(profile)?;
            self.section = Section::Unwanted;
            return Ok(());
        }
        self.follow_untitled_section(text, line.position, profile)?;
        match &mut self.section {
            Section::Trace => self.trace.read_line(text, line, profile),
            Section::SystemCalls(calls) => {
                calls.read_line(text.trim_start(), line, &mut self.history, profile)
            }
            Section::Summary(table) | Section::Interval(table) => {
                table.read_line(text.trim_start(), line, profile);
                Ok(())
            }
            Section::Events(table) => table.read_line(text.trim_start(), line, profile),
            Section::Tasks(stacks) => {
                stacks.read_line(text.trim_start(), line, &mut self.intervals, profile)
            }
            Section::Unwanted | Section::Other => Ok(()),
        }
    }

    /// Whether the line belongs to a table of functions, and no title has opened one.
    fn has_lost_title(&self, text: &str) -> bool {
        let follows_title = self.since_title.is_some_and(|lines| lines <= HEADING_DISTANCE);
        let is_stray_heading = table::is_heading(text) && !follows_title;
        match self.section {
            Section::Summary(_) | Section::Interval(_) => is_stray_heading,
            Section::Other if table::is_counted_row(text) => true,
            _ => is_stray_heading && text.contains("Function"),
        }
    }

    /// Moves on to another section where the line shows one to begin without a known title.
    fn follow_untitled_section(
        &mut self,
        text: &str,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let is_complete = match &self.section {
            Section::Trace => self.trace.is_empty() || self.trace.is_ruled_off(),
            Section::SystemCalls(calls) => calls.is_ruled_off(),
            Section::Summary(table) | Section::Interval(table) => table.is_ruled_off(),
            Section::Events(table) => table.is_ruled_off(),
            Section::Unwanted | Section::Other => true,
            Section::Tasks(_) => false,
        };
        if !is_complete {
            return Ok(());
        }
        let next = if title::is_of_another_table(text) {
            Section::Other
        } else if TraceLine::parse(text).is_some() {
            Section::Trace
        } else if system_calls::starts_call(text) {
            Section::SystemCalls(SystemCalls::default())
        } else {
            return Ok(());
        };
        let was_in_trace = matches!(self.section, Section::Trace);
        if !was_in_trace && !matches!(next, Section::Other) {
            let warning =
                Warning::skipped("skipped the start of a trace, which has lost its title");
            profile.warn(warning.at(position));
        }
        self.close_section(profile)?;
        self.section = next;
        Ok(())
    }

    fn open_section(&self, title: &Title<'_>, profile: &mut ProfileBuilder) -> Section {
        match title.content() {
            Content::Calls => Section::Trace,
            Content::SystemCalls => Section::SystemCalls(SystemCalls::default()),
            Content::Summary(metric) => {
                profile.about().duration = profile.about().duration.max(title.duration());
                Section::Summary(Table::new(title, metric, profile))
            }
            Content::Interval(metric) if self.whole_run.is_empty() => {
                Section::Interval(Table::new(title, metric, profile))
            }
            Content::Events(kind) => Section::Events(EventTable::new(kind)),
            Content::Tasks if self.whole_run.is_empty() => Section::Tasks(KernelStacks::default()),
            _ => Section::Unwanted,
        }
    }

    /// Ends a section at the next title. One that is unfinished there has lost lines.
    fn interrupt_section(&mut self, end: Position, profile: &mut ProfileBuilder) -> Result<()> {
        if !self.close_section(profile)? {
            let warning = Warning::skipped("skipped the end of a table, which is missing");
            profile.warn(warning.at(end));
        }
        Ok(())
    }

    /// Returns whether the section was whole.
    fn close_section(&mut self, profile: &mut ProfileBuilder) -> Result<bool> {
        match std::mem::replace(&mut self.section, Section::Other) {
            Section::SystemCalls(calls) => calls.finish(&mut self.history, profile),
            Section::Summary(table) => table.finish(&mut self.whole_run, profile),
            Section::Interval(table) => table.finish(&mut self.intervals, profile),
            Section::Events(table) => table.finish(&mut self.whole_run, profile),
            Section::Tasks(stacks) => Ok(stacks.is_whole()),
            Section::Trace => Ok(self.trace.is_whole()),
            Section::Unwanted | Section::Other => Ok(true),
        }
    }

    pub(super) fn finish(mut self, end: Position, profile: &mut ProfileBuilder) -> Result<()> {
        if !self.close_section(profile)? || self.documents.is_within_one() {
            profile.warn(Warning::cut_off("the report is cut off").at(end));
        }
        let tallies = [self.history, self.whole_run, self.intervals];
        let mut tallies = tallies.into_iter().filter(|tally| !tally.is_empty());
        let another_run = Warning::skipped("skipped a further report, which is of another kind");
        if !self.trace.is_empty() {
            if tallies.any(|tally| tally.kinds().any(|kind| kind != tally::hits().name)) {
                profile.warn(another_run);
            }
            return self.trace.finish(end, profile);
        }
        let best = tallies.next().ok_or_else(|| refusal(self.name.as_deref()))?;
        let is_new = |kind: &str| best.kinds().all(|known| known != kind);
        if tallies.any(|tally| tally.kinds().any(is_new)) {
            profile.warn(another_run);
        }
        best.add_to(profile)
    }
}

/// Whether the line is empty, or one of the logo's. The last of those ends in the version.
fn is_logo(line: &str) -> bool {
    let art = line.split_once("  ver").map_or(line, |(art, _)| art);
    art.bytes().all(|byte| b" \t_/\\|,`'()".contains(&byte))
}

/// `[INFO] start analyzing Usercalls of till(300)...`
fn is_log_message(line: &str) -> bool {
    ["[INFO]", "[WARN]", "[ERROR]", "[STEP]"].iter().any(|start| line.starts_with(start))
}

fn refusal(name: Option<&str>) -> Error {
    let report = match name {
        Some(name) => format!("Guider's `[{}]` report", printable(name)),
        None => "a Guider report".to_owned(),
    };
    Error::not_a_profile(format!(
        "not a profile: it is {report}, which has no call stacks; record them with \
         `guider utop -g PID -H -o FILE`, or with pytop, systop, btop, funcrec, stacktop or btrace"
    ))
}
