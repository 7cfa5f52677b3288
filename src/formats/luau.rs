//! Luau's `--profile` dump: microseconds, then `source,name,line` for each frame, innermost first.
//!
//! ```text
//! 120 game.luau,step,14;game.luau,loop,3
//! ```

use bstr::ByteSlice;

use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::input::blocks::{Block, BlockParser, read_in_parallel, whole_lines};
use crate::input::memo::{Digest, Memo};
use crate::input::{Probe, lines, number};
use crate::model::{
    FrameId, FrameKind, Metric, MetricId, ProfileBuilder, Site, StackId, Symbol, Unit,
};

pub(super) const FORMAT: Format = Format {
    name: "luau",
    summary: "Luau's `--profile` dump",
    page: include_str!("../../formats/luau.md"),
    keeps: &[Detail::Stacks],
    reader: Some(Reader::new(Syntax::Text, detect, read)),
    writer: None,
};

fn detect(probe: &Probe<'_>) -> Match {
    let is_sample = |line: &&[u8]| {
        split_weight(line).is_some_and(|(_, stack)| frames(stack).all(|frame| frame.is_some()))
    };
    let from_first_sample =
        probe.lines().filter(|line| !line.is_empty()).skip_while(|line| !is_sample(line)).take(200);
    let samples = from_first_sample.clone().filter(is_sample).count();
    let lines = from_first_sample.clone().count();
    // Rows of a CSV file can have the shape of one frame, but not a source's name in it.
    let has_source = from_first_sample
        .filter(is_sample)
        .any(|line| line.find_byteset(b";./[=@").is_some() || line.ends_with(b"GC,GC,"));
    let sureness = if has_source {
        Match::Likely
    } else {
        Match::Maybe.when(probe.lines().all(|line| line.is_empty() || is_sample(&line)))
    };
    sureness.when(samples > 0 && samples * 2 >= lines || samples >= 3)
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let time = profile.metric(Metric::TIME, Unit::Microseconds);
    profile.about().is_of_one_thread = true;
    read_in_parallel(input, Parser { time, ..Parser::default() }, profile).map(drop)
}

/// The digits that a line starts with, and what follows the space after them.
#[inline]
fn split_weight(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let line = line.trim_ascii();
    let (weight, stack) =
        line.split_at(line.iter().take_while(|byte| byte.is_ascii_digit()).count());
    Some((weight, stack.strip_prefix(b" ")?)).filter(|_| !weight.is_empty())
}

/// Whether a line that is no sample was meant as one, so that its weight is missing even at an edge.
fn is_broken_sample(line: &[u8]) -> bool {
    let has_whole_frame = || line.rsplit_str(";").skip(1).any(|frame| fields(frame).is_some());
    line.first().is_some_and(u8::is_ascii_digit) && has_whole_frame() || lines::is_binary(line)
}

/// The text of each frame, innermost first, and a final `None` if the rest is no frame.
///
/// Nothing is escaped, so a semicolon ends a frame only after `,name,line`.
fn frames(stack: &[u8]) -> impl Iterator<Item = Option<&[u8]>> {
    let mut start = 0;
    let mut piece_start = 0;
    memchr::memchr_iter(b';', stack).chain([stack.len()]).filter_map(move |end| {
        let source_end = fields(&stack[piece_start..end]).map(|(source, ..)| source);
        piece_start = end + 1;
        // The source of a `loadstring` chunk is its text, which may look like anything.
        let frame = &stack[start..end];
        if source_end
            .is_some_and(|source| !frame.starts_with(b"[string \"") || source.ends_with(b"\"]"))
        {
            start = end + 1;
            return Some(Some(frame));
        }
        (end == stack.len()).then_some(None)
    })
}

/// A frame's source, name and line, taken from the right since the source may hold commas.
#[inline]
fn fields(frame: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let (rest, line) = frame.split_at(
        frame.len() - frame.iter().rev().take_while(|byte| byte.is_ascii_digit()).count(),
    );
    let rest = rest.strip_suffix(b",")?;
    let comma = rest.rfind_byte(b',')?;
    let name = &rest[comma + 1..];
    // Neither `1,234,567` nor a line of prose has a name where a frame does.
    let is_name = !name.first().is_some_and(|first| first.is_ascii_digit() || *first == b' ');
    is_name.then_some((&rest[..comma], name, line))
}

#[derive(Clone, Default)]
struct Parser {
    time: MetricId,
    stacks: Memo<StackId>,
    frames: Memo<FrameId>,
    /// The frames of the line being read, innermost first.
    chain: Vec<FrameId>,
}

impl BlockParser for Parser {
    fn whole_records(&self, text: &[u8]) -> usize {
        whole_lines(text)
    }

    fn parse(&mut self, block: &Block<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        for line in lines::split(block.bytes).filter(|line| !line.trim_ascii().is_empty()) {
            let placed = |error: Error| error.at(block.position_of(line));
            match self.sample(line, profile).map_err(placed)? {
                Some((stack, weight)) => {
                    profile.note_record();
                    profile.add(stack, &[(self.time, weight)]).map_err(placed)?;
                }
                None => {
                    let warning =
                        block.bad_line(line, "skipped a line that is not a weight and a stack");
                    if is_broken_sample(line) {
                        profile.warn(warning)
                    } else {
                        profile.note_stray(warning)
                    }
                }
            }
        }
        Ok(())
    }
}

impl Parser {
    /// A line's stack and weight, if it has them.
    fn sample(
        &mut self,
        line: &[u8],
        profile: &mut ProfileBuilder,
    ) -> Result<Option<(StackId, i64)>> {
        let Some((weight, text)) = split_weight(line) else { return Ok(None) };
        let digest = Digest::of(text);
        let stack = match self.stacks.get(digest) {
            Some(stack) => stack,
            None if lines::is_binary(text) => return Ok(None),
            None => {
                self.chain.clear();
                for text in frames(text) {
                    let Some(text) = text else { return Ok(None) };
                    self.chain.push(self.frames.get_or_insert_with(text, || frame(text, profile)));
                }
                let stack = profile.extend_stack(StackId::ROOT, self.chain.iter().rev().copied());
                self.stacks.insert(digest, stack);
                stack
            }
        };
        Ok(number::weight(weight)?.map(|weight| (stack, weight)))
    }
}

fn frame(text: &[u8], profile: &mut ProfileBuilder) -> FrameId {
    let (source, name, line) = fields(text).unwrap_or_default();
    let source = text::from_bytes(source);
    let name = text::from_bytes(name);
    let (symbol, site) = match (&*source, &*name) {
        ("GC", "GC") => (Symbol::native("GC"), Site::of_kind(FrameKind::Gc)),
        ("[C]", name) => (Symbol::script(name, "", 0).in_module("[C]"), Site::default()),
        (source, name) => {
            (Symbol::script(name, source, number::integer(line).unwrap_or(0)), Site::default())
        }
    };
    let function = profile.function(symbol);
    profile.frame_at(function, site)
}
