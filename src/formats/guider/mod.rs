mod figure;
mod frames;
mod kernel_stacks;
mod table;
mod tally;
mod title;
mod trace;
mod trace_line;

use kernel_stacks::KernelStacks;
use table::Table;
use tally::Tally;
use title::{Content, Title};
use trace::Trace;
use trace_line::TraceLine;

use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use crate::base::error::{Error, Position, Result};
use crate::base::text::without_colours;
use crate::base::warning::Warning;
use crate::input::Probe;
use crate::input::lines::{Line, Lines};
use crate::model::ProfileBuilder;

pub(super) const FORMAT: Format = Format {
    name: "guider",
    summary: "Guider reports: utop, pytop, systop, btop, funcrec, stacktop, btrace",
    page: include_str!("../../../formats/guider.md"),
    keeps: &[Detail::Stacks, Detail::Threads],
    reader: Some(Reader::new(Syntax::Text, detect, read)),
    writer: None,
};

/// From the last line of the logo that opens a report. Pages about the machine come next.
const LOGO: &str = r"\_____|\__,_|_|\__,_|\___|_|";

fn detect(probe: &Probe<'_>) -> Match {
    let has_line = |test: fn(&str) -> bool| probe.lines().any(|line| test(&without_colours(line)));
    let may_have_title = Title::STARTS.iter().any(|start| probe.contains(start));
    if probe.contains(LOGO) || may_have_title && has_line(|line| Title::parse(line).is_some()) {
        return Match::Certain;
    }
    let is_event = |line: &str| TraceLine::parse(line).is_some_and(|line| line.stamp.is_some());
    Match::Likely.when(probe.contains("/0x") && has_line(is_event))
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let mut report = Report::default();
    let mut end = Position::Line(1);
    let mut lines = Lines::new(input);
    while let Some(line) = lines.next_line()? {
        end = line.position;
        report.read_line(&line, profile).map_err(|error| error.at(end))?;
    }
    report.finish(end, profile)
}

/// One run can be in a report three times: as a trace, as a summary, and second by second. Each
/// is gathered apart, and the first of them that is there becomes the profile.
#[derive(Default)]
struct Report {
    section: Section,
    trace: Trace,
    whole_run: Tally,
    intervals: Tally,
    /// The first title, to name a report that has no stacks.
    name: Option<String>,
}

#[derive(Default)]
enum Section {
    /// Before any title, or a history of calls.
    #[default]
    Trace,
    Summary(Table),
    Interval(Table),
    Tasks(KernelStacks),
    Other,
}

impl Report {
    fn read_line(&mut self, line: &Line<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        let text = without_colours(line.bytes);
        let text = text.trim_end();
        if text.is_empty() {
            return Ok(());
        }
        if let Some(title) = Title::parse(text) {
            self.name.get_or_insert_with(|| title.name.to_owned());
            self.close_section(line.position, profile)?;
            self.section = self.open_section(&title, profile);
            return Ok(());
        }
        if matches!(self.section, Section::Other) && TraceLine::parse(text).is_some() {
            profile.warn(Warning::repaired("a trace has lost its title").at(line.position));
            self.section = Section::Trace;
        }
        let expects_no_heading = match &self.section {
            Section::Summary(table) | Section::Interval(table) => table.has_rows(),
            Section::Trace => self.name.is_none() && text.contains("Function"),
            Section::Tasks(_) | Section::Other => false,
        };
        if expects_no_heading && table::is_heading(text) {
            profile.warn(Warning::skipped("skipped a table that has no title").at(line.position));
            return self.close_section(line.position, profile);
        }
        match &mut self.section {
            Section::Summary(table) | Section::Interval(table)
                if table.is_ruled_off() && title::is_of_another_table(text) =>
            {
                self.close_section(line.position, profile)
            }
            Section::Trace => self.trace.read_line(text, line, profile),
            Section::Summary(table) | Section::Interval(table) => {
                table.read_line(text.trim_start(), line, profile)
            }
            Section::Tasks(stacks) => {
                stacks.read_line(text.trim_start(), line, &mut self.intervals, profile)
            }
            Section::Other => Ok(()),
        }
    }

    fn open_section(&self, title: &Title<'_>, profile: &mut ProfileBuilder) -> Section {
        match title.content() {
            Content::History => Section::Trace,
            Content::Summary(measure) => {
                profile.about().duration = profile.about().duration.max(title.duration());
                Section::Summary(Table::new(title, measure, profile))
            }
            Content::Interval(measure) if self.whole_run.is_empty() => {
                Section::Interval(Table::new(title, measure, profile))
            }
            Content::Tasks if self.whole_run.is_empty() => Section::Tasks(KernelStacks::default()),
            _ => Section::Other,
        }
    }

    fn close_section(&mut self, end: Position, profile: &mut ProfileBuilder) -> Result<()> {
        match std::mem::replace(&mut self.section, Section::Other) {
            Section::Summary(table) => table.finish(end, &mut self.whole_run, profile),
            Section::Interval(table) => table.finish(end, &mut self.intervals, profile),
            Section::Tasks(stacks) => {
                stacks.finish(end, profile);
                Ok(())
            }
            Section::Trace | Section::Other => Ok(()),
        }
    }

    fn finish(mut self, end: Position, profile: &mut ProfileBuilder) -> Result<()> {
        self.close_section(end, profile)?;
        if !self.trace.is_empty() {
            return self.trace.finish(end, profile);
        }
        match [self.whole_run, self.intervals].into_iter().find(|tally| !tally.is_empty()) {
            Some(tally) => tally.add_to(profile),
            None => Err(refusal(self.name.as_deref())),
        }
    }
}

fn refusal(name: Option<&str>) -> Error {
    let report = name.map_or("a Guider report".into(), |name| {
        format!("Guider's `[{}]` report", crate::base::text::printable(name))
    });
    Error::not_a_profile(format!(
        "not a profile: it is {report}, which has no call stacks; record them with \
         `guider utop -g PID -H -o FILE`, or with pytop, systop, btop, funcrec, stacktop or btrace"
    ))
}
