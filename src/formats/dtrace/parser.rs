//! Reading the records of one block.

use bstr::ByteSlice;
use memchr::memmem::Finder;

use super::line::{Layout, Line, is_telling_frame};
use super::record::Record;
use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::input::blocks::{Block, BlockParser};
use crate::input::lines::{self, first_line};
use crate::input::memo::{Digest, Memo};
use crate::input::number::{self, is_hex};
use crate::model::{FrameId, MetricId, ProfileBuilder, SampleKey, Site, Symbol};

#[derive(Clone)]
pub(super) struct Parser {
    layout: Layout,
    samples: MetricId,
    /// Finds the line feed and blank line that usually end a record.
    record_end: Finder<'static>,
    /// The meaning of the text of a whole record, up to its count.
    records: Memo<SampleKey>,
    frames: Memo<FrameId>,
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
        // A number can be a key too, but one that follows a frame is a count.
        let (mut candidate, mut blank) = (None, None);
        for (range, line) in lines::backwards(text) {
            let blank_after = blank.take();
            match (self.layout.classify(line), candidate, blank_after) {
                (Line::Blank, ..) => blank = Some(range.end),
                (Line::Frame(_), Some(end), _) => return end,
                (Line::Bucket(_), _, Some(end)) if !self.layout.is_at_margin(line) => return end,
                (Line::Count(_) | Line::KeyAndCount(..), ..)
                    if blank_after.is_some() || !self.layout.is_doubtful_count(line) =>
                {
                    candidate = Some(range.end)
                }
                _ => candidate = None,
            }
        }
        0
    }

    fn parse(&mut self, block: &Block<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        let (mut rest, mut unseparated_until) = (block.bytes, 0);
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
        let (records, frames, record) = Default::default();
        Self { layout, samples, record_end, records, frames, record }
    }

    /// Reads one record line by line, and adds it.
    fn walk<'a>(
        &mut self,
        text: &'a [u8],
        block: &Block<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<Walk<'a>> {
        self.record.clear();
        let (mut rest, mut is_clean, mut start) = (text, true, text);
        while !rest.is_empty() {
            let (line, after) = first_line(rest);
            if self.record.frames.is_empty() {
                start = rest;
            }
            rest = after;
            let digest = Digest::of(line);
            if let Some(frame) = self.frames.get(digest) {
                self.record.frames.push(frame);
                continue;
            }
            let mut kind = self.layout.classify(line);
            if self.is_stray(kind, line, after, block) {
                kind = Line::Unknown;
            }
            let (key, count) = match kind {
                Line::NegativeCount => {
                    profile.warn(
                        Warning::skipped("skipped a stack whose value is negative")
                            .at(block.position_of(line)),
                    );
                    return Ok(Walk { rest, reusable: None });
                }
                Line::Frame(text) => {
                    let frame = frame(text, profile);
                    self.frames.insert(digest, frame);
                    self.record.frames.push(frame);
                    continue;
                }
                Line::Blank | Line::Notice if self.record.is_empty() => {
                    warn_of_drops(line, block, profile);
                    return Ok(Walk { rest, reusable: None });
                }
                Line::Blank => {
                    self.record.end_stack();
                    continue;
                }
                Line::Notice => {
                    warn_of_drops(line, block, profile);
                    is_clean = false;
                    continue;
                }
                Line::Key(key) => (key, None),
                Line::Count(_) | Line::KeyAndCount(..) if self.is_leading_key(line, after) => {
                    (line, None)
                }
                Line::Count(count) => (&b""[..], number::weight(count)?),
                Line::KeyAndCount(key, count) => (key, number::weight(count)?),
                Line::Bucket(count) => (&b""[..], Some(self.sum_buckets(count, &mut rest)?)),
                Line::Unknown => {
                    profile
                        .warn(block.bad_line(line, "skipped a line that is not part of a stack"));
                    is_clean = false;
                    continue;
                }
            };
            // `@[func(arg0)]` has a frame for a key.
            if count.is_some() && self.record.frames.is_empty() && is_telling_frame(key) {
                self.record.frames.push(frame(key, profile));
            } else {
                self.record.add_key(key);
            }
            if let Some(count) = count {
                if !self.layout.habits.joins_like_stacks && self.record.drop_strays(profile) {
                    let warning = Warning::skipped("skipped a stack that has no count");
                    profile.warn(warning.at(block.position_of(start)));
                    is_clean = false;
                }
                let is_reusable = is_clean && key.is_empty() && !self.record.frames.is_empty();
                let key = self.record.intern(profile)?;
                profile.add(key, &[(self.samples, count)])?;
                return Ok(Walk { rest, reusable: is_reusable.then_some(key) });
            }
        }
        if !self.record.is_empty() {
            profile.warn(
                Warning::cut_off("skipped the last stack, which has no count")
                    .at(block.position_of(start)),
            );
        }
        Ok(Walk { rest, reusable: None })
    }

    /// Whether a line only looks like a key or a count.
    fn is_stray(&self, kind: Line<'_>, line: &[u8], after: &[u8], block: &Block<'_>) -> bool {
        let (layout, offset) = (&self.layout, block.offset_of(line));
        let is_count = matches!(kind, Line::Count(_) | Line::KeyAndCount(..));
        if !self.record.frames.is_empty() {
            let stack_goes_on =
                || matches!(layout.classify(first_line(after).0), Line::Frame(_) | Line::Count(_));
            return is_count && layout.is_doubtful_count(line) && stack_goes_on();
        }
        let is_in_banner = block.offset + (offset as u64) < layout.habits.banner_end;
        // Cut short, the row `0  64091  :tick-60s` would be a key and a count.
        let is_cut_notice = || {
            let previous = lines::backwards(&block.bytes[..offset]).next();
            let is_notice = |(_, line)| matches!(layout.classify(line), Line::Notice);
            block.ends_open_with(line) && previous.is_some_and(is_notice)
        };
        (is_count || matches!(kind, Line::Bucket(_))) && layout.is_at_margin(line)
            || is_in_banner && layout.is_misplaced(kind, line)
            || is_count && is_cut_notice()
    }

    /// In `@[execname, pid, ustack()]` the line before the frames ends in a number.
    fn is_leading_key(&self, line: &[u8], after: &[u8]) -> bool {
        self.record.frames.is_empty()
            && self.layout.is_indented_like_key(line)
            && matches!(self.layout.classify(first_line(after).0), Line::Frame(_))
    }

    /// The number of events in a histogram, whose other rows are taken from `rest`.
    fn sum_buckets(&self, first: &[u8], rest: &mut &[u8]) -> Result<i64> {
        let mut sum = number::weight(first)?.unwrap_or(0);
        while let Line::Bucket(count) = self.layout.classify(first_line(rest).0) {
            sum =
                sum.checked_add(number::weight(count)?.unwrap_or(0)).ok_or_else(Error::overflow)?;
            *rest = first_line(rest).1;
        }
        Ok(sum)
    }
}

fn warn_of_drops(notice: &[u8], block: &Block<'_>, profile: &mut ProfileBuilder) {
    if notice.contains_str(" drop") {
        profile.warn(
            Warning::note("DTrace dropped data while recording").at(block.position_of(notice)),
        );
    }
}

/// ``libc.so.1`read+0xa``, a bare address, a Java method, or `[ shop.py:3 (load) ]`.
fn frame(text: &[u8], profile: &mut ProfileBuilder) -> FrameId {
    let text = text
        .rsplit_once_str("+0x")
        .filter(|(_, offset)| is_hex(offset))
        .map_or(text, |(text, _)| text);
    let text = String::from_utf8_lossy(text);
    if let Some((name, file, line)) = script_position(&text) {
        let function = profile.function(Symbol::script(name, file, 0));
        return profile.frame_at(function, Site::at_line(line));
    }
    let (module, name) = text.split_once('`').unwrap_or(("", &text));
    profile.frame(Symbol::native(name).in_module(module))
}

/// The note that Python's ustack helper puts after each of the interpreter's frames.
fn script_position(text: &str) -> Option<(&str, &str, u32)> {
    let (place, name) = text.strip_prefix("[ ")?.strip_suffix(") ]")?.rsplit_once(" (")?;
    let (file, line) = place.rsplit_once(':')?;
    Some((name, file, line.parse().ok()?))
}
