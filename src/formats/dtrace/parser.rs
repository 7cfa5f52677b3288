//! Reading the records of one block.

use bstr::ByteSlice;
use memchr::memmem::Finder;

use super::frame::{StackLine, is_telling_frame};
use super::line::{Layout, Line};
use super::notice;
use super::record::Record;
use crate::base::error::{Error, Result};
use crate::base::warning::{Warning, WarningKind};
use crate::input::blocks::{Block, BlockParser};
use crate::input::lines::{self, first_line};
use crate::input::memo::{Digest, Memo};
use crate::input::number;
use crate::model::{MetricId, ProfileBuilder, SampleKey};

const UNKNOWN_LINE: &str = "skipped a line that is not part of a stack";
const TITLE: &str = "skipped a title; each aggregation needs a file of its own, or all are summed";

#[derive(Clone)]
pub(super) struct Parser {
    layout: Layout,
    samples: MetricId,
    /// Finds the line feed and blank line that usually end a record.
    record_end: Finder<'static>,
    /// The meaning of the text of a whole record, up to its count.
    records: Memo<SampleKey>,
    frames: Memo<StackLine>,
    record: Record,
}

/// How the lines of a record ended.
struct Walk<'a> {
    rest: &'a [u8],
    /// Set if it ended in a plain count and every line was understood.
    reusable: Option<SampleKey>,
}

impl BlockParser for Parser {
    fn whole_records(&self, text: &[u8]) -> usize {
        // A number ends a record if a frame is before it and none is after it.
        let mut count_end = None;
        let mut next = None;
        for (range, line) in lines::backwards(text) {
            let kind = self.layout.classify(line);
            match (kind, count_end, next) {
                (Line::Frame(_), Some(end), _) => return end,
                (Line::Bucket(_), _, Some(Line::Blank)) if !self.layout.is_at_margin(line) => {
                    return range.end;
                }
                (Line::Count(_) | Line::KeyAndCount(..), _, Some(next))
                    if !matches!(next, Line::Frame(_)) || self.may_end_before_frames(line) =>
                {
                    count_end = Some(range.end);
                }
                _ => count_end = None,
            }
            next = Some(kind);
        }
        0
    }

    fn parse(&mut self, block: &Block<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        let mut rest = block.bytes;
        // Records before this offset in the block are known not to end in a blank line.
        let mut unseparated_until = 0;
        while let Some(start) = rest.iter().position(|&byte| byte != b'\n') {
            rest = &rest[start..];
            let at_start = |error: Error| error.at(block.position_of(rest));
            // Nearly always, a record is the lines up to the next blank one, and it has been seen.
            let end = (block.offset_of(rest) >= unseparated_until)
                .then(|| self.record_end.find(rest).unwrap_or(rest.len()));
            let guess = end.and_then(|end| {
                let (text, last_line) = rest[..end].rsplit_once_str("\n")?;
                Some((Digest::of(text), last_line.trim_ascii(), rest.get(end + 1..)?))
            });
            if let Some((digest, count, after)) = guess
                && let Some(key) = self.records.get(digest)
                && let Some(count) = number::weight(count).map_err(at_start)?
            {
                profile.note_record();
                profile.add(key, &[(self.samples, count)]).map_err(at_start)?;
                rest = after;
                continue;
            }
            let walk = self.walk(rest, block, profile).map_err(at_start)?;
            match (guess, walk.reusable, end) {
                (Some((digest, _, after)), Some(key), _) if walk.rest.len() == after.len() => {
                    self.records.insert(digest, key)
                }
                (.., Some(end)) => unseparated_until = block.offset_of(rest) + end,
                _ => {}
            }
            rest = walk.rest;
        }
        Ok(())
    }
}

impl Parser {
    pub(super) fn new(layout: Layout, samples: MetricId) -> Self {
        let record_end = Finder::new(&[b"\n", &layout.blank_line[..], b"\n"].concat()).into_owned();
        Self {
            layout,
            samples,
            record_end,
            records: Memo::default(),
            frames: Memo::default(),
            record: Record::default(),
        }
    }

    /// Reads one record line by line, and adds it.
    fn walk<'a>(
        &mut self,
        text: &'a [u8],
        block: &Block<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<Walk<'a>> {
        self.record.clear();
        let mut rest = text;
        let mut is_clean = true;
        let mut first_frame = text;
        while !rest.is_empty() {
            let (line, after) = first_line(rest);
            if !self.record.has_frames() {
                first_frame = rest;
            }
            rest = after;
            let digest = Digest::of(line);
            if let Some(frame) = self.frames.get(digest) {
                self.record.add_frame(frame, profile);
                continue;
            }
            let (key, count) = match self.classify_in_record(line, after, block) {
                Line::Frame(text) => {
                    let frame = StackLine::parse(text, profile);
                    self.frames.insert(digest, frame);
                    self.record.add_frame(frame, profile);
                    continue;
                }
                Line::Blank if self.record.is_empty() => return Ok(Walk { rest, reusable: None }),
                Line::Blank => {
                    self.record.end_stack();
                    continue;
                }
                Line::Key(key) => {
                    self.record.add_key(key);
                    continue;
                }
                kind @ (Line::Notice | Line::Unknown) => {
                    self.pass_over(kind, line, block, profile);
                    is_clean = false;
                    continue;
                }
                Line::Count(count) => (&b""[..], signed(count)?),
                Line::KeyAndCount(key, count) => (key, signed(count)?),
                Line::Bucket(count) => (&b""[..], self.sum_buckets(count, &mut rest)?),
            };
            // `@[func(arg0)]` has a frame for a key.
            if !self.record.has_frames() && is_telling_frame(key) {
                self.record.add_frame(StackLine::parse(key, profile), profile);
            } else {
                self.record.add_key(key);
            }
            if self.record.drop_uncounted_stacks(profile) {
                let warning = Warning::skipped("skipped a stack that has no count");
                profile.warn(warning.at(block.position_of(first_frame)));
                is_clean = false;
            }
            let is_reusable = is_clean && key.is_empty() && self.record.has_frames();
            let key = self.record.intern(profile);
            profile.note_record();
            profile.add(key, &[(self.samples, count)])?;
            return Ok(Walk { rest, reusable: is_reusable.then_some(key) });
        }
        if !self.record.is_empty() {
            let warning = Warning::cut_off("skipped the last stack, which has no count");
            profile.warn(warning.at(block.position_of(text.trim_ascii_start())));
        }
        Ok(Walk { rest, reusable: None })
    }

    /// What a line is, given the record so far and the text after the line.
    fn classify_in_record<'a>(&self, line: &'a [u8], after: &[u8], block: &Block<'_>) -> Line<'a> {
        let layout = &self.layout;
        let kind = layout.classify(line);
        let has_frames = self.record.has_frames();
        let frames_follow = || matches!(layout.classify(first_line(after).0), Line::Frame(_));
        let is_before_data = block.offset + (block.offset_of(line) as u64) < layout.start;
        let ends_in_number = matches!(kind, Line::Count(_) | Line::KeyAndCount(..));
        match kind {
            Line::Count(_) | Line::KeyAndCount(..) | Line::Bucket(_)
                if !has_frames && layout.is_at_margin(line) =>
            {
                Line::Unknown
            }
            // DTrace ends the line of a key, or else prints a blank one, before it starts a stack.
            _ if ends_in_number && frames_follow() => match has_frames {
                false => Line::Key(line),
                true if self.may_end_before_frames(line) => kind,
                true => Line::Unknown,
            },
            // Without a stack, this is a row of some other aggregation, or a probe's row cut short.
            Line::KeyAndCount(key, _)
                if self.record.is_empty() && !layout.has_closing_keys && !is_telling_frame(key) =>
            {
                Line::Unknown
            }
            _ if ends_in_number && self.record.is_empty() && self.is_cut_notice(line, block) => {
                Line::Unknown
            }
            Line::Key(_)
                if is_before_data && !layout.is_at_key_column(line) && !frames_follow() =>
            {
                Line::Unknown
            }
            kind => kind,
        }
    }

    /// Whether a number between two frames is a count. That takes a file that has lost its blank lines.
    fn may_end_before_frames(&self, line: &[u8]) -> bool {
        !self.layout.has_blank_lines && !self.layout.is_at_margin(line)
    }

    /// Cut short, the row `0  64091  :tick-60s` would be a key and a count.
    fn is_cut_notice(&self, line: &[u8], block: &Block<'_>) -> bool {
        let previous = lines::backwards(&block.bytes[..block.offset_of(line)]).next();
        let is_notice = |(_, line)| matches!(self.layout.classify(line), Line::Notice);
        block.ends_open_with(line) && previous.is_some_and(is_notice)
    }

    /// Reports a notice or an unknown line.
    fn pass_over(
        &self,
        kind: Line<'_>,
        line: &[u8],
        block: &Block<'_>,
        profile: &mut ProfileBuilder,
    ) {
        if matches!(kind, Line::Notice) {
            let warning = Warning::new(WarningKind::Lost, "DTrace lost a firing of a probe");
            profile.warn(warning.times(notice::lost_firings(line)).at(block.position_of(line)));
        } else if self.record.has_frames() {
            // It may stand where a count did, even in the first record.
            profile.warn(block.bad_line(line, "skipped a line within a stack"));
        } else {
            let is_title = line.trim_ascii_end().ends_with(b":");
            profile.note_stray(block.bad_line(line, if is_title { TITLE } else { UNKNOWN_LINE }));
        }
    }

    /// The number of events in a histogram, whose other rows are taken from `rest`.
    fn sum_buckets(&self, first: &[u8], rest: &mut &[u8]) -> Result<i64> {
        let mut sum = signed(first)?;
        while let Line::Bucket(count) = self.layout.classify(first_line(rest).0) {
            sum = sum.checked_add(signed(count)?).ok_or_else(Error::overflow)?;
            *rest = first_line(rest).1;
        }
        Ok(sum)
    }
}

/// The value of digits with an optional minus sign, as `sum()` can give.
fn signed(count: &[u8]) -> Result<i64> {
    number::integer(count).ok_or_else(Error::overflow)
}
