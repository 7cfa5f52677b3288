//! Following a report from one title to the next, through its tables and histograms.

use std::collections::BTreeSet;

use super::figures::{Figures, Quantity};
use super::line::{self, Heading, Layout, Subject, Timer, Title};
use super::table::Table;
use crate::base::error::{Error, Position, Result};
use crate::base::warning::Warning;
use crate::formats::shared::dtrace_notice;
use crate::input::lines::Line;
use crate::model::{FrameId, ProfileBuilder};

#[derive(Default)]
pub(super) struct Report {
    figures: Figures,
    /// The title of the table or the histograms that are being read.
    title: Option<Title>,
    body: Option<Body>,
    timer: Option<Timer>,
    /// The titles of the current report. One that comes again starts a further report.
    titles_seen: Vec<Title>,
    /// The lines that have named a histogram under this title.
    histograms_seen: BTreeSet<String>,
    /// The last line was a title, a heading, a row or a bucket, with no empty line after it.
    follows_record: bool,
}

enum Body {
    Table(Table),
    Histogram(Histogram),
}

struct Histogram {
    frame: FrameId,
    start: Position,
    has_counts: bool,
    /// It has the one empty bucket that DTrace prints after the last with a count.
    is_whole: bool,
}

impl Report {
    pub(super) fn read_line(&mut self, line: Line<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        let text = line.text();
        if text.trim().is_empty() || line::is_banner(&text) {
            self.follows_record = false;
            return Ok(());
        }
        if dtrace_notice::read(line.bytes, line.position, profile) {
            return Ok(());
        }
        let is_record = self.take(&text, line, profile).map_err(|error| error.at(line.position))?;
        if is_record {
            profile.note_record();
        } else {
            self.skip(&text, line, profile);
        }
        self.follows_record = is_record;
        Ok(())
    }

    pub(super) fn finish(mut self, profile: &mut ProfileBuilder) -> Result<()> {
        match &self.body {
            Some(Body::Table(Table { total: None, start, .. }))
                if matches!(self.title, Some(Title::Exclusive(_))) =>
            {
                profile.warn(Warning::cut_off("a table ends before its total row").at(*start));
            }
            Some(Body::Histogram(Histogram { is_whole: false, start, .. })) => {
                profile
                    .warn(Warning::cut_off("a histogram ends before its last bucket").at(*start));
            }
            _ => {}
        }
        self.close_body(profile)?;
        self.figures.add_to(profile, self.timer)
    }

    /// Takes in a line of the report. Returns false if the line is no part of one.
    fn take(&mut self, text: &str, line: Line<'_>, profile: &mut ProfileBuilder) -> Result<bool> {
        if let Some(title) = Title::parse(text) {
            self.close_body(profile)?;
            self.open_section(title, line.position, profile)?;
            return Ok(true);
        }
        if let Some(heading) = Heading::parse(text) {
            self.close_body(profile)?;
            self.open_table(heading, line, profile);
            return Ok(true);
        }
        if let Some(Body::Table(table)) = &mut self.body {
            return table.add_row(text, line, &mut self.figures, profile);
        }
        if let Some(count) = line::parse_bucket(text)? {
            // A count that the file ends in may lack digits.
            let is_whole = line.terminated || count == 0;
            return Ok(is_whole && self.add_bucket(count, line.position, profile)?);
        }
        match self.title.and_then(|_| Subject::of_histogram(text)) {
            Some(subject) => self.open_histogram(subject, text, line.position, profile),
            None => return Ok(line::is_histogram_heading(text)),
        }
        Ok(true)
    }

    fn open_histogram(
        &mut self,
        subject: Subject<'_>,
        text: &str,
        start: Position,
        profile: &mut ProfileBuilder,
    ) {
        // No key comes twice under one title, so what follows is under a title that is lost.
        if !self.histograms_seen.insert(text.trim().to_owned()) {
            self.title = None;
            self.body = None;
            return;
        }
        let frame = subject.frame(profile);
        let histogram = Histogram { frame, start, has_counts: false, is_whole: false };
        self.body = Some(Body::Histogram(histogram));
    }

    /// Returns false for a bucket before the first title, which is no part of the report.
    fn add_bucket(
        &mut self,
        count: i64,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<bool> {
        let Some(Body::Histogram(histogram)) = &mut self.body else {
            let message = "skipped a bucket of a histogram that has lost its name or title";
            let is_in_report = !self.titles_seen.is_empty();
            profile.warn(Warning::skipped(message).at(position).times(is_in_report.into()));
            return Ok(is_in_report);
        };
        histogram.has_counts |= count != 0;
        histogram.is_whole = histogram.has_counts && count == 0;
        let quantity = match self.title {
            Some(Title::OtherTime) => Quantity::OtherEvents,
            Some(Title::Inclusive) => Quantity::InclusiveHistogram,
            _ => Quantity::ExclusiveHistogram,
        };
        self.figures.add(quantity, histogram.frame, count)?;
        Ok(true)
    }

    fn skip(&mut self, text: &str, line: Line<'_>, profile: &mut ProfileBuilder) {
        let is_cut = !line.terminated && (self.follows_record || Title::may_start_with(text));
        let warning = match (is_cut, self.follows_record && self.body.is_some()) {
            (true, true) => Warning::cut_off("skipped the last line, which is not a whole row"),
            (true, false) => Warning::cut_off("the file ends at the start of a table"),
            (false, _) => Warning::skipped("skipped text that is no part of a table"),
        };
        profile.note_stray(warning.at(line.position));
        if let Some(Body::Table(table)) = &mut self.body {
            table.is_interrupted = true;
        }
    }

    fn open_section(
        &mut self,
        title: Title,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        if let Title::Exclusive(timer) = title
            && *self.timer.get_or_insert(timer) != timer
        {
            return Err(Error::unsupported(
                "one report is of on-CPU time and one of elapsed time; pass them apart",
            ));
        }
        if self.titles_seen.contains(&title) {
            profile.warn(Warning::note("added a further report to the first").at(position));
            self.titles_seen.clear();
        }
        self.titles_seen.push(title);
        self.histograms_seen.clear();
        self.title = Some(title);
        Ok(())
    }

    fn open_table(&mut self, heading: Heading, line: Line<'_>, profile: &mut ProfileBuilder) {
        let quantity = match self.title {
            _ if heading.layout == Layout::Sampled => Quantity::Samples,
            _ if !heading.holds_time => Quantity::Calls,
            Some(Title::Inclusive) => Quantity::InclusiveTime,
            Some(Title::Exclusive(_) | Title::OtherTime) => Quantity::SelfTime,
            Some(Title::Counts) | None => {
                let message = "skipped a table with no title to say what its totals are";
                return profile.warn(Warning::skipped(message).at(line.position));
            }
        };
        self.body = Some(Body::Table(Table::new(heading.layout, quantity, line)));
    }

    /// A title serves one table, or any number of histograms.
    fn close_body(&mut self, profile: &mut ProfileBuilder) -> Result<()> {
        let Some(Body::Table(table)) = self.body.take() else { return Ok(()) };
        self.title = None;
        table.close(&mut self.figures, profile)
    }
}
