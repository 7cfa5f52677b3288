//! Austin's text: `# key: value` lines around one line for each sample.
//!
//! ```text
//! # mode: full
//! P4120;T0:4120;app.py:<module>:9;app.py:load:4 1050,0,-4096
//! # duration: 3300
//! ```

use bstr::ByteSlice;

use super::frame::{self, Runner};
use super::metrics::{Metrics, Mode, Values, add_duration};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::input::blocks::{Block, BlockParser, read_in_parallel, whole_lines};
use crate::input::memo::{Digest, Memo};
use crate::input::{Input, Probe, lines, number};
use crate::model::{FrameId, ProfileBuilder, SampleKey};

/// Without the header nothing says what the values are, and the lines are plain folded stacks.
pub(super) fn is_austin(probe: &Probe<'_>) -> bool {
    header(probe, "austin").is_some() && header(probe, "mode").is_some()
}

fn header<'a>(probe: &Probe<'a>, key: &str) -> Option<&'a [u8]> {
    let mut pairs = probe.lines().map(<[u8]>::trim_ascii).filter_map(metadata);
    pairs.find(|(name, _)| *name == key.as_bytes()).map(|(_, value)| value)
}

fn metadata(line: &[u8]) -> Option<(&[u8], &[u8])> {
    line.strip_prefix(b"# ")?.split_once_str(": ")
}

pub(super) fn read(input: &mut Input, profile: &mut ProfileBuilder) -> Result<()> {
    let probe = input.probe()?;
    let stated_mode = Mode::named(header(&probe, "mode").ok_or_else(Mode::missing)?)?;
    let interval = header(&probe, "interval").and_then(number::integer);
    // mojo2austin 2 keeps the header of full mode, but of each sample only the time.
    let first_values = probe.lines().find_map(|line| split_values(line.trim_ascii()));
    let has_one_value = first_values.is_some_and(|(_, values)| !values.contains(&b','));
    let mode = if stated_mode == Mode::Full && has_one_value { Mode::Wall } else { stated_mode };
    let parser = Parser {
        stated_mode,
        mode,
        metrics: Metrics::declare(mode, interval, profile),
        keys: Memo::default(),
        frames: Memo::default(),
        duration: 0,
    };
    for parser in read_in_parallel(input, parser, profile)? {
        add_duration(parser.duration, profile);
    }
    Ok(())
}

/// Splits a sample into its thread and frames, and its values.
#[inline]
fn split_values(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let space = memchr::memrchr(b' ', line).filter(|_| starts_as_sample(line))?;
    Some((&line[..space], &line[space + 1..]))
}

#[inline]
fn starts_as_sample(line: &[u8]) -> bool {
    matches!(line, [b'P', b'0'..=b'9', ..]) && line[..line.len().min(24)].contains_str(";T")
}

#[derive(Clone)]
struct Parser {
    stated_mode: Mode,
    /// The mode that the values are in.
    mode: Mode,
    metrics: Metrics,
    /// By all the text of a sample before its values.
    keys: Memo<SampleKey>,
    frames: Memo<FrameId>,
    /// The sum of the durations that it has met, in microseconds.
    duration: i64,
}

impl BlockParser for Parser {
    fn whole_records(&self, text: &[u8]) -> usize {
        whole_lines(text)
    }

    fn parse(&mut self, block: &Block<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        for raw_line in lines::split(block.bytes) {
            let line = raw_line.trim_ascii();
            let placed = |error: Error| error.at(block.position_of(line));
            if let Some((key, value)) = metadata(line) {
                self.note_metadata(key, value).map_err(placed)?;
                profile.note_record();
            } else if !block.ends_open_with(raw_line)
                && let Some((key, values)) = self.sample(line, profile)
            {
                profile.note_record();
                self.metrics.add(key, values, profile).map_err(placed)?;
            } else if !line.is_empty() {
                let warning = block.bad_line(raw_line, "skipped a line that is no sample");
                // A broken sample is missing weight even at an edge.
                if starts_as_sample(line) {
                    profile.warn(warning)
                } else {
                    profile.note_stray(warning)
                }
            }
        }
        Ok(())
    }
}

impl Parser {
    fn note_metadata(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        match key {
            b"mode" => self.stated_mode.require(value)?,
            b"duration" => {
                self.duration = self.duration.saturating_add(number::integer(value).unwrap_or(0));
            }
            _ => {}
        }
        Ok(())
    }

    fn sample(&mut self, line: &[u8], profile: &mut ProfileBuilder) -> Option<(SampleKey, Values)> {
        let (text, values) = split_values(line)?;
        let values = self.values(values)?;
        let digest = Digest::of(text);
        if let Some(key) = self.keys.get(digest) {
            return Some((key, values));
        }
        let key = self.key(text, profile)?;
        self.keys.insert(digest, key);
        Some((key, values))
    }

    #[inline]
    fn values(&self, text: &[u8]) -> Option<Values> {
        let time = |digits| number::weight(digits).ok().flatten();
        Some(match self.mode {
            Mode::Wall | Mode::Cpu => Values { microseconds: time(text)?, ..Values::default() },
            Mode::Memory => Values { bytes: number::integer(text)?, ..Values::default() },
            Mode::Full => {
                let (microseconds, rest) = text.split_once_str(",")?;
                let [idle @ (b'0' | b'1'), b',', bytes @ ..] = rest else { return None };
                let bytes = number::integer(bytes)?;
                Values { microseconds: time(microseconds)?, is_idle: *idle == b'1', bytes }
            }
        })
    }

    /// Reads `P4120;T0:4120;FRAME;FRAME`.
    fn key(&mut self, text: &[u8], profile: &mut ProfileBuilder) -> Option<SampleKey> {
        if lines::is_binary(text) {
            return None;
        }
        let (pid, rest) = text[1..].split_once_str(";T")?;
        let (thread, mut rest) = rest.split_once_str(";").unwrap_or((rest, b""));
        let with_interpreter = thread.split_once_str(":");
        let (interpreter, thread) = with_interpreter
            .and_then(|(interpreter, thread)| Some((number::integer(interpreter)?, thread)))
            .unwrap_or((0, thread));
        let name = text::from_bytes(thread);
        let thread = number::integer(thread).ok_or(&*name);
        let mut key = Runner { pid: number::integer(pid)?, interpreter, thread }.intern(profile);
        while !rest.is_empty() {
            // A path may hold semicolons, so a frame ends only at one that follows a line.
            let mut ends = memchr::memchr_iter(b';', rest).chain([rest.len()]);
            let (end, (place, line)) =
                ends.find_map(|end| Some((end, split_line(&rest[..end])?)))?;
            let frame =
                self.frames.get_or_insert_with(&rest[..end], || intern(place, line, profile));
            key.stack = profile.stack(key.stack, frame);
            rest = rest.get(end + 1..).unwrap_or_default();
        }
        Some(key)
    }
}

/// Splits a frame into `file:function` and its line. With `-a`, early versions of Austin 3 put
/// `;L` before the line.
fn split_line(frame: &[u8]) -> Option<(&[u8], &[u8])> {
    let digits = frame.iter().rev().take_while(|byte| matches!(byte, b'0'..=b'9' | b'-')).count();
    let (rest, line) = frame.split_at(frame.len() - digits);
    let place = rest.strip_suffix(b":").or_else(|| rest.strip_suffix(b";L"))?;
    Some((place, line))
}

fn intern(place: &[u8], line: &[u8], profile: &mut ProfileBuilder) -> FrameId {
    // A function that austinp-resolve has named may have the `::` of C++ in it.
    let is_separator =
        |&at: &usize| place.get(at + 1) != Some(&b':') && (at == 0 || place[at - 1] != b':');
    let separator = memchr::memrchr_iter(b':', place).find(is_separator);
    let (file, name) = separator.map_or((&b""[..], place), |at| (&place[..at], &place[at + 1..]));
    let line = number::integer(line).unwrap_or(0);
    frame::intern(&text::from_bytes(file), &text::from_bytes(name), line, profile)
}
