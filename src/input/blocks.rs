//! Reading text on all cores: blocks of whole records, each parsed by whichever worker is free.
//!
//! Workers take turns to read, so a block is still in the cache of the core that parses it. Each
//! builds a profile of its own. Those are joined at the end, and since finishing a profile sorts
//! it by content, neither the number of workers nor the size of a block shows in any output.

use std::cell::Cell;
use std::sync::{Mutex, PoisonError};

use super::log_prefix;
use super::stream::Input;
use crate::base::address_space;
use crate::base::error::{Error, Position, Result};
use crate::base::limits;
use crate::base::text::offset_in;
use crate::base::warning::Warning;
use crate::model::ProfileBuilder;

/// Blocks are read one at a time, so more workers would only wait, each with tables of its own.
const MOST_WORKERS: usize = 12;

/// Whole records from one stretch of the input.
pub(crate) struct Block<'a> {
    pub(crate) bytes: &'a [u8],
    /// The offset of its first byte in the input.
    pub(crate) offset: u64,
    /// Whether the input ends where the block does.
    is_last: bool,
    /// The last offset in the block that was asked about, and its line.
    counted: Cell<(usize, u64)>,
}

impl Block<'_> {
    /// Where `part`, which is a slice of this block, starts in it.
    #[inline]
    pub(crate) fn offset_of(&self, part: &[u8]) -> usize {
        offset_in(self.bytes, part)
    }

    /// The line on which `part`, a slice of this block, starts.
    #[cold]
    pub(crate) fn position_of(&self, part: &[u8]) -> Position {
        let at = self.offset_of(part);
        let (known, line) = self.counted.get();
        let between = super::lines::count_feeds(&self.bytes[at.min(known)..at.max(known)]);
        let line = if at >= known { line + between } else { line - between };
        self.counted.set((at, line));
        Position::Line(line)
    }

    /// The warning for a line that makes no sense, which at the very end means that it is cut.
    /// A shell's prompt has no line feed either, and cuts nothing.
    #[cold]
    pub(crate) fn bad_line(&self, line: &[u8], message: &'static str) -> Warning {
        let warning = if self.ends_open_with(line) && !log_prefix::is_prompt(line) {
            Warning::cut_off("skipped the last record, which is cut off")
        } else {
            Warning::skipped(message)
        };
        warning.at(self.position_of(line))
    }

    /// Whether `line` is the last of the input, with or without a line feed.
    pub(crate) fn is_last_line(&self, line: &[u8]) -> bool {
        self.is_last && self.offset_of(line) + line.len() + 1 >= self.bytes.len()
    }

    /// Whether `part` runs to the end of the input with no line feed after it.
    #[inline]
    pub(crate) fn ends_open_with(&self, part: &[u8]) -> bool {
        self.offset_of(part) + part.len() == self.bytes.len() && !self.bytes.ends_with(b"\n")
    }
}

/// One worker's parser. What it makes of a record must not depend on the records before.
pub(crate) trait BlockParser: Clone + Send {
    /// The length of the longest prefix of `text` that holds only whole records. May be zero.
    fn whole_records(&self, text: &[u8]) -> usize;

    fn parse(&mut self, block: &Block<'_>, profile: &mut ProfileBuilder) -> Result<()>;
}

/// For formats in which every line is a record.
pub(crate) fn whole_lines(text: &[u8]) -> usize {
    memchr::memrchr(b'\n', text).map_or(0, |at| at + 1)
}

/// Hands out blocks to the workers, one at a time.
struct Dispenser<'a> {
    input: &'a mut Input,
    /// The earliest error so far, by the offset of its block. Reading stops once there is one.
    failure: Option<(u64, Error)>,
}

impl Dispenser<'_> {
    fn next<'b>(
        &mut self,
        parser: &impl BlockParser,
        buffer: &'b mut Vec<u8>,
    ) -> Option<Block<'b>> {
        if self.failure.is_some() {
            return None;
        }
        let offset = self.input.offset();
        let (line, _) = self.input.line_and_column();
        let length = self.next_length(parser).unwrap_or_else(|error| {
            self.fail(offset, error.at(Position::Line(line)));
            0
        });
        let range = (length > 0).then(|| self.input.hand_over(length, buffer))?;
        let bytes = &mut buffer[range];
        if self.input.has_nuls() {
            super::lines::blank_lines_with_nuls(bytes);
        }
        let is_last = self.input.is_finished() && self.input.buffered().is_empty();
        Some(Block { bytes, offset, is_last, counted: Cell::new((0, line)) })
    }

    fn next_length(&mut self, parser: &impl BlockParser) -> Result<usize> {
        let mut size = self.input.settings.block_bytes;
        loop {
            let available = self.input.peek(size + 1)?.len();
            let text = &self.input.buffered()[..available.min(size)];
            let is_last = available <= size;
            if is_last && self.input.breakage().is_none() {
                return Ok(available);
            }
            match parser.whole_records(text) {
                0 if !is_last => limits::RECORD_BYTES.check(size + 1)?,
                length => return Ok(length),
            }
            size = (size * 2).min(limits::RECORD_BYTES.most as usize);
        }
    }

    fn fail(&mut self, offset: u64, error: Error) {
        if self.failure.as_ref().is_none_or(|(earliest, _)| offset < *earliest) {
            self.failure = Some((offset, error));
        }
    }
}

/// Parses the rest of `input` into `profile`, and returns the parsers as the workers left them.
///
/// Each worker starts from a clone of `parser` and of `profile`, which should hold metrics but no
/// weight or warnings yet.
pub(crate) fn read_in_parallel<P: BlockParser>(
    input: &mut Input,
    parser: P,
    profile: &mut ProfileBuilder,
) -> Result<Vec<P>> {
    let block_bytes = input.settings.block_bytes;
    let helpers = if input.peek(block_bytes + 1)?.len() > block_bytes {
        input.settings.jobs.min(MOST_WORKERS).min(address_space::most_threads()) - 1
    } else {
        0
    };
    let dispenser = Mutex::new(Dispenser { input, failure: None });
    let lock = || dispenser.lock().unwrap_or_else(PoisonError::into_inner);
    let work =
        |mut parser: P, profile: &mut ProfileBuilder, goes_on: &dyn Fn(&ProfileBuilder) -> bool| {
            let mut buffer = Vec::new();
            while goes_on(profile) {
                let Some(block) = lock().next(&parser, &mut buffer) else { break };
                if block.bytes.ends_with(b"\n") && block.bytes.trim_ascii_start().is_empty() {
                    continue;
                }
                profile.start_block(block.offset);
                if let Err(error) = parser.parse(&block, profile) {
                    lock().fail(block.offset, error);
                }
            }
            parser
        };
    // The limits bound the memory of one profile, so together the helpers keep to a quarter of them.
    let is_small = |profile: &ProfileBuilder| !profile.is_too_large_for(helpers * 4);
    let (own, others) = std::thread::scope(|scope| {
        let spawn = |_| {
            let parser = parser.clone();
            let mut profile = profile.clone();
            let work = &work;
            let run = move || (work(parser, &mut profile, &is_small), profile);
            // With fewer threads than asked for, the result is the same.
            std::thread::Builder::new().spawn_scoped(scope, run).ok()
        };
        let handles: Vec<_> = (0..helpers).map_while(spawn).collect();
        let own = work(parser, profile, &|_| true);
        let joined = handles.into_iter().map(|handle| handle.join());
        let others: Vec<_> = joined
            .map(|done| done.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect();
        (own, others)
    });
    if let Some((_, error)) = lock().failure.take() {
        return Err(error);
    }
    let mut parsers = vec![own];
    for (parser, share) in others {
        profile.join(share)?;
        parsers.push(parser);
    }
    profile.start_block(u64::MAX);
    Ok(parsers)
}
