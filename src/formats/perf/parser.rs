//! Reading the samples of one block.

use memchr::memmem::Finder;

use super::callers::{Callers, Known, SharedEnd};
use super::events::Events;
use super::frames::{Frames, Meaning};
use super::header::{self, Header, Time};
use super::layout::{Headers, Layout};
use super::line::{Line, is_chain_frame, split_usual_frame};
use super::notice;
use crate::base::error::Result;
use crate::base::text::last_open_bracket;
use crate::base::warning::WarningKind;
use crate::formats::shared::perf_events::is_tracepoint;
use crate::input::blocks::{Block, BlockParser, whole_lines};
use crate::input::lines::{self, first_line};
use crate::input::memo::{Digest, Memo};
use crate::model::{Clock, ProfileBuilder, SampleKey, StackId, ThreadId};

const UNKNOWN_LINE: &str = "skipped a line that is not part of a sample";

#[derive(Clone)]
pub(super) struct Parser {
    layout: Layout,
    /// Finds the line feed and blank line that usually end a sample.
    sample_end: Finder<'static>,
    /// Within the block, samples before this offset are known not to end that way.
    unseparated_until: usize,
    frames: Frames,
    callers: Callers,
    threads: Memo<ThreadId>,
    events: Events,
}

/// How the lines of a sample ended.
struct Walk<'a> {
    rest: &'a [u8],
    /// Every line was understood.
    is_clean: bool,
    /// The input ends within one of them.
    is_cut: bool,
    /// The stack of the outer lines, if those were not gone through.
    base: StackId,
}

impl BlockParser for Parser {
    fn whole_records(&self, text: &[u8]) -> usize {
        let boundary =
            |(range, line): (std::ops::Range<usize>, _)| match Line::classify(line, &self.layout) {
                Line::Blank => Some(range.end),
                Line::Header(_) => Some(range.start),
                _ => None,
            };
        lines::backwards(text).find_map(boundary).unwrap_or(0)
    }

    fn parse(&mut self, block: &Block<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        self.unseparated_until = 0;
        self.callers.start_block();
        let mut rest = self.without_cut_sample(block, profile);
        while !rest.is_empty() {
            let (line, after) = first_line(rest);
            let in_banner = block.offset + (block.offset_of(line) as u64) < self.layout.start;
            let kind = Line::classify(line, &self.layout);
            let (header, body) = match (kind, self.layout.headers) {
                (Line::Blank | Line::Ignored, _) => (None, after),
                _ if kind.is_notice() => {
                    notice::report_loss(line, || block.position_of(line), profile);
                    (None, after)
                }
                (Line::Header(header), _) if !in_banner => (Some(header), after),
                (Line::Frame(_), Headers::Bare) if !in_banner => (Some(Header::default()), rest),
                (Line::Unknown | Line::Source(_), Headers::Bare)
                    if !in_banner && self.is_bare_header(line, after) =>
                {
                    (Some(Header::bare(line)), after)
                }
                // Its sample's weight is missing even if no good sample follows.
                (Line::Frame(_), _) if !in_banner && is_chain_frame(line) => {
                    profile.warn(block.bad_line(line, UNKNOWN_LINE));
                    (None, after)
                }
                _ => {
                    profile.note_stray(block.bad_line(line, UNKNOWN_LINE));
                    (None, after)
                }
            };
            rest = match header {
                Some(header) => self
                    .sample(&header, line, body, block, profile)
                    .map_err(|error| error.at(block.position_of(line)))?,
                None => body,
            };
        }
        Ok(())
    }
}

impl Parser {
    pub(super) fn new(layout: Layout) -> Self {
        let sample_end = Finder::new(&[b"\n", &layout.blank_line[..], b"\n"].concat()).into_owned();
        Self {
            layout,
            sample_end,
            unseparated_until: 0,
            frames: Frames::default(),
            callers: Callers::default(),
            threads: Memo::default(),
            events: Events::default(),
        }
    }

    pub(super) fn into_events(self) -> Events {
        self.events
    }

    /// The block, less a last sample that ends within what looks like a frame, or its padding.
    fn without_cut_sample<'a>(&self, block: &Block<'a>, profile: &mut ProfileBuilder) -> &'a [u8] {
        let last = &block.bytes[whole_lines(block.bytes)..];
        let is_cut = match Line::classify(last, &self.layout) {
            Line::Blank => last.starts_with(b"\t") && last != self.layout.blank_line,
            Line::Frame(frame) => {
                let has_open_path = last_open_bracket(last)
                    .is_some_and(|at| matches!(last[at + 1..], [b'/' | b'[', ..]));
                frame.module.is_none() && (self.layout.has_modules || has_open_path)
            }
            _ => false,
        };
        if !is_cut {
            return block.bytes;
        }
        profile.warn(block.bad_line(last, UNKNOWN_LINE));
        &block.bytes[..self.whole_records(block.bytes)]
    }

    /// Whether a line that could be anything is a header, going by the line after it.
    fn is_bare_header(&self, line: &[u8], after: &[u8]) -> bool {
        match Line::classify(first_line(after).0, &self.layout) {
            Line::Frame(_) => true,
            Line::Blank => !after.is_empty() && Header::bare(line).has_ids(),
            _ => false,
        }
    }

    /// Adds the sample whose frames start `body`, and returns what follows it.
    fn sample<'a>(
        &mut self,
        header: &Header<'a>,
        line: &[u8],
        body: &'a [u8],
        block: &Block<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<&'a [u8]> {
        profile.note_record();
        let (stack, rest) = self.stack(header, line, body, block, profile);
        let Some(stack) = stack else { return Ok(rest) };
        let thread = self
            .threads
            .get_or_insert_with(header.task, || profile.thread(header::thread(header.task)));
        let values =
            self.events.count(header, block.offset + block.offset_of(line) as u64, profile)?;
        let key = SampleKey::new(stack, thread);
        match header.time {
            Time::Nanoseconds(time) => profile.add_at(key, time, &values)?,
            Time::Placeholder => profile.add(key, &values)?,
            Time::NotPrinted => {
                profile.about().clock = Clock::OrderOnly;
                profile.add_at(key, 0, &values)?;
            }
        }
        Ok(rest)
    }

    /// A sample's stack, unless it is cut off, and what follows it.
    fn stack<'a>(
        &mut self,
        header: &Header<'_>,
        line: &[u8],
        body: &'a [u8],
        block: &Block<'_>,
        profile: &mut ProfileBuilder,
    ) -> (Option<StackId>, &'a [u8]) {
        self.frames.clear();
        let (first, after_first) = first_line(body);
        let (leaf, callers) = match self.frames.meaning(first, &self.layout, profile) {
            Meaning::Frame(leaf) if !self.has_source_line(after_first, profile) => {
                (Some(leaf), after_first)
            }
            Meaning::Frame(_) | Meaning::Inlined(_) | Meaning::Group(_) => (None, body),
            _ => return self.stack_in_header(header, line, body, block, profile),
        };
        let Some((end, rest)) = self.guess_end(body, block) else {
            let walk = self.walk(callers, None, block, profile);
            let stack = (!walk.is_cut).then(|| self.frames.stack(walk.base, profile));
            return (stack.map(|stack| profile.extend_stack(stack, leaf)), walk.rest);
        };
        let text = &body[body.len() - callers.len()..end];
        let digest = Digest::of(text);
        let known = match self.callers.by_text.get(digest) {
            Some(known) => known,
            None => {
                let stacks = &profile.so_far().stacks;
                let shared = self.callers.shared_end(text, rest, block.bytes, stacks);
                let walk = self.walk(callers, shared, block, profile);
                if walk.is_cut {
                    return (None, walk.rest);
                }
                let stack = self.frames.stack(walk.base, profile);
                if !walk.is_clean || walk.rest.len() != rest.len() {
                    self.unseparated_until = block.offset_of(rest);
                    return (Some(profile.extend_stack(stack, leaf)), walk.rest);
                }
                let known = Known { stack, is_line_by_line: self.frames.is_line_by_line() };
                self.callers.by_text.insert(digest, known);
                known
            }
        };
        self.callers.note(block.offset_of(text)..block.offset_of(rest), known);
        (Some(profile.extend_stack(known.stack, leaf)), rest)
    }

    /// Whether `text` starts with a line that modifies the frame before it.
    #[inline]
    fn has_source_line(&mut self, text: &[u8], profile: &mut ProfileBuilder) -> bool {
        text.first().is_some_and(|&byte| byte != b'\n')
            && split_usual_frame(text).is_none()
            && !matches!(
                self.frames.meaning(first_line(text).0, &self.layout, profile),
                Meaning::Frame(_) | Meaning::Inlined(_) | Meaning::Group(_) | Meaning::End
            )
    }

    /// Where the sample's lines would end if a blank line ends them, and the text from there on.
    #[inline]
    fn guess_end<'a>(&mut self, body: &'a [u8], block: &Block<'_>) -> Option<(usize, &'a [u8])> {
        if block.offset_of(body) < self.unseparated_until {
            return None;
        }
        let end = self.sample_end.find(body).map(|feed| feed + 1);
        if end.is_none() {
            self.unseparated_until = usize::MAX;
        }
        end.map(|end| (end, &body[end..]))
    }

    /// For a sample without a call graph.
    fn stack_in_header<'a>(
        &mut self,
        header: &Header<'_>,
        line: &[u8],
        body: &'a [u8],
        block: &Block<'_>,
        profile: &mut ProfileBuilder,
    ) -> (Option<StackId>, &'a [u8]) {
        let has_payload = is_tracepoint(header.event);
        match self.frames.meaning_in_header(header.rest, has_payload, &self.layout, profile) {
            None | Some(Meaning::Unknown)
                if self.layout.has_frames && block.ends_open_with(line) =>
            {
                profile.warn(block.bad_line(line, UNKNOWN_LINE));
                return (None, body);
            }
            Some(meaning) => self.frames.push(meaning, header.rest, &self.layout, profile),
            None => {}
        }
        let has_frame = !self.frames.is_empty();
        let walk = self.walk(body, None, block, profile);
        ((has_frame || !walk.is_cut).then(|| self.frames.stack(walk.base, profile)), walk.rest)
    }

    /// Collects frames line by line, up to the end of the sample or to lines whose stack is known.
    fn walk<'a>(
        &mut self,
        text: &'a [u8],
        shared: Option<SharedEnd>,
        block: &Block<'_>,
        profile: &mut ProfileBuilder,
    ) -> Walk<'a> {
        let mut walk = Walk { rest: text, is_clean: true, is_cut: false, base: StackId::ROOT };
        while !walk.rest.is_empty() {
            if let Some(shared) = shared
                && shared.left_at_start == walk.rest.len()
                && walk.is_clean
                && self.frames.is_line_by_line()
            {
                let rest = &text[text.len() - shared.left_at_end..];
                return Walk { rest, base: shared.stack, ..walk };
            }
            let (line, after) = first_line(walk.rest);
            match self.frames.meaning_of_caller(line, &self.layout, profile) {
                Meaning::End => break,
                Meaning::Unknown => {
                    let warning = block.bad_line(line, UNKNOWN_LINE);
                    walk.is_clean = false;
                    walk.is_cut = warning.kind == WarningKind::CutOff;
                    profile.note_stray(warning);
                }
                Meaning::Notice => {
                    walk.is_clean = false;
                    notice::report_loss(line, || block.position_of(line), profile);
                }
                meaning => {
                    if !walk.is_clean {
                        profile.note_record();
                    }
                    self.frames.push(meaning, line, &self.layout, profile);
                }
            }
            walk.rest = after;
        }
        walk
    }
}
