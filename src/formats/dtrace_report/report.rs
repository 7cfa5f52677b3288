//! Following a report from table to table, and adding up its figures.

use std::collections::{BTreeMap, BTreeSet};

use super::line::{self, Heading, Layout, Subject, Timer, Title};
use crate::base::error::{Error, Position, Result};
use crate::base::warning::Warning;
use crate::formats::shared::metric_names::metric_named;
use crate::input::lines::Line;
use crate::model::{FrameId, Metric, MetricId, ProfileBuilder, Symbol, UNLISTED, Unit};

/// The metric for histograms of what is no function, such as object creation or a shell's builtins.
const OTHER_EVENTS: &str = "other_events";

#[derive(Default)]
pub(super) struct Report {
    /// The title of the table or the histograms that are being read.
    title: Option<Title>,
    body: Option<Body>,
    timer: Option<Timer>,
    titles_seen: Vec<Title>,
    /// Each function's calls by its exclusive and by its inclusive histogram. They are the same
    /// calls, but a report of the top ten may hold either alone.
    histogram_calls: BTreeMap<FrameId, [i64; 2]>,
    /// The lines that have named a histogram under this title.
    histograms_seen: BTreeSet<String>,
    follows_blank_line: bool,
}

enum Body {
    Table(Table),
    Histogram(Histogram),
}

struct Histogram {
    frame: FrameId,
    start: Position,
    has_counts: bool,
    /// DTrace prints one empty bucket after the last that has a count.
    is_whole: bool,
}

struct Table {
    layout: Layout,
    metric: MetricId,
    is_inclusive: bool,
    start: Position,
    sum_of_rows: i64,
    total: Option<i64>,
    /// Figures are aligned to the right, so a whole row is as wide as the heading.
    width: usize,
    is_aligned: bool,
}

impl Report {
    pub(super) fn note_blank_line(&mut self) {
        self.follows_blank_line = true;
    }

    pub(super) fn read_line(&mut self, line: Line<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        let text = line.text();
        if text.trim().is_empty() || line::is_banner(&text) {
            self.note_blank_line();
            return Ok(());
        }
        let at_line = |error: Error| error.at(line.position);
        if !self.take(&text, line, profile).map_err(at_line)? {
            self.skip(&text, line, profile).map_err(at_line)?;
        }
        self.follows_blank_line = false;
        Ok(())
    }

    pub(super) fn finish(mut self, profile: &mut ProfileBuilder) -> Result<()> {
        if let (Some(Title::Exclusive(_)), Some(Body::Table(table))) = (self.title, &self.body)
            && table.total.is_none()
        {
            profile.warn(Warning::cut_off("a table ends before its total row").at(table.start));
        }
        if let Some(Body::Histogram(Histogram { is_whole: false, start, .. })) = self.body {
            profile.warn(Warning::cut_off("a histogram ends before its last bucket").at(start));
        }
        self.close_body(profile)?;
        for (frame, [exclusive, inclusive]) in self.histogram_calls {
            let calls = profile.declare(Metric::calls());
            profile.add_own_cost(frame, calls, exclusive.max(inclusive))?;
        }
        let find = |name| profile.so_far().find_metric(name);
        if let Some(metric) = find(Metric::TIME).or(find(Metric::CALLS)) {
            profile.set_default_metric(metric);
        }
        Ok(())
    }

    /// False if the line is no part of a report.
    fn take(&mut self, text: &str, line: Line<'_>, profile: &mut ProfileBuilder) -> Result<bool> {
        if let Some(title) = Title::parse(text) {
            self.close_body(profile)?;
            self.open_section(title, line.position, profile)?;
            return Ok(true);
        }
        if let Some(heading) = Heading::parse(text) {
            self.close_body(profile)?;
            self.body = self.open_table(heading, line, profile).map(Body::Table);
            return Ok(true);
        }
        match &mut self.body {
            Some(Body::Table(table)) => return table.add_row(text, line, profile),
            Some(Body::Histogram(histogram)) => {
                // A count that the file ends in may lack digits.
                let count = line::parse_bucket(text)?.filter(|&it| line.terminated || it == 0);
                if let Some(count) = count {
                    histogram.has_counts |= count != 0;
                    histogram.is_whole = histogram.has_counts && count == 0;
                    let frame = histogram.frame;
                    return self.add_bucket(frame, count, profile).map(|()| true);
                }
            }
            None => {}
        }
        if let Some(subject) = self.title.and_then(|_| Subject::of_histogram(text)) {
            if !self.histograms_seen.insert(text.trim().to_owned()) {
                // No key comes twice, so a title is lost and what follows is of unknown meaning.
                (self.title, self.body) = (None, None);
                return Ok(false);
            }
            let (frame, start) = (subject.frame(profile), line.position);
            let histogram = Histogram { frame, start, has_counts: false, is_whole: false };
            self.body = Some(Body::Histogram(histogram));
            return Ok(true);
        }
        Ok(line::is_histogram_heading(text))
    }

    fn add_bucket(
        &mut self,
        frame: FrameId,
        count: i64,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        if self.title == Some(Title::OtherTime) {
            let metric = profile.metric(OTHER_EVENTS, Unit::Count);
            return profile.add_own_cost(frame, metric, count);
        }
        let counts = self.histogram_calls.entry(frame).or_default();
        let sum = &mut counts[usize::from(self.title == Some(Title::Inclusive))];
        *sum = sum.checked_add(count).ok_or_else(Error::overflow)?;
        Ok(())
    }

    /// A paragraph after a table is prose, and ends it. A line within a table is damage.
    fn skip(&mut self, text: &str, line: Line<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        let is_within_body = self.body.is_some() && !self.follows_blank_line;
        let has_figures = line::resembles_row(text) || line::parse_bucket(text)?.is_some();
        if is_within_body || has_figures && !self.titles_seen.is_empty() {
            let warning = match line.terminated {
                true => Warning::skipped("skipped a line that is not a row of a table"),
                false => Warning::cut_off("skipped the last line, which is not a whole row"),
            };
            profile.warn(warning.at(line.position));
        } else if !line.terminated && self.may_open_section(text) {
            profile
                .warn(Warning::cut_off("the file ends at the start of a table").at(line.position));
        }
        if is_within_body { Ok(()) } else { self.close_body(profile) }
    }

    /// Whether a line is part of a title, or stands where a title's heading is due.
    fn may_open_section(&self, text: &str) -> bool {
        let follows_title = self.title.is_some() && self.body.is_none() && !self.follows_blank_line;
        follows_title || Title::may_start_with(text)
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

    fn open_table(
        &self,
        Heading { layout, holds_time }: Heading,
        line: Line<'_>,
        profile: &mut ProfileBuilder,
    ) -> Option<Table> {
        let (name, unit) = match layout {
            Layout::Sampled => (Metric::SAMPLES, Unit::Count),
            _ if !holds_time => (Metric::CALLS, Unit::Count),
            _ if self.title.is_some_and(Title::is_of_time) => (Metric::TIME, Unit::Microseconds),
            _ => {
                let message = "skipped a table with no title to say what its totals are";
                profile.warn(Warning::skipped(message).at(line.position));
                return None;
            }
        };
        Some(Table {
            layout,
            metric: profile.declare(metric_named(name, unit)),
            is_inclusive: holds_time && self.title == Some(Title::Inclusive),
            start: line.position,
            sum_of_rows: 0,
            total: None,
            width: line.bytes.len(),
            is_aligned: false,
        })
    }

    /// A title serves one table, or any number of histograms.
    fn close_body(&mut self, profile: &mut ProfileBuilder) -> Result<()> {
        let Some(Body::Table(table)) = self.body.take() else { return Ok(()) };
        self.title = None;
        // Rows can exceed the total: Ruby's count of calls leaves out object creation.
        if let Some(rest @ 1..) = table.total.map(|total| total.saturating_sub(table.sum_of_rows)) {
            let unlisted = profile.frame(Symbol::native(UNLISTED));
            profile.add_own_cost(unlisted, table.metric, rest)?;
        }
        Ok(())
    }
}

impl Table {
    /// False if the line is no row.
    fn add_row(
        &mut self,
        text: &str,
        line: Line<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<bool> {
        let lacks_digits = !line.terminated && self.is_aligned && line.bytes.len() < self.width;
        let Some((subject, value)) = self.layout.parse_row(text)?.filter(|_| !lacks_digits) else {
            return Ok(false);
        };
        self.is_aligned = line.bytes.len() == self.width && text.trim_start().contains("  ");
        if subject.is_total() {
            self.total = (!self.is_inclusive).then_some(value);
            return Ok(true);
        }
        let frame = subject.frame(profile);
        if self.is_inclusive {
            let function = profile.so_far().frames[frame].function;
            profile.add_inclusive_cost(function, self.metric, value)?;
        } else {
            profile.add_own_cost(frame, self.metric, value)?;
            self.sum_of_rows = self.sum_of_rows.saturating_add(value);
        }
        Ok(true)
    }
}
