//! The three kinds of line: a heading, the name of a source file, and a sample.

use bstr::ByteSlice;

use crate::input::number;

/// The line that starts a run.
#[derive(Clone, Copy)]
pub(super) struct Heading {
    /// In microseconds.
    pub(super) interval: i64,
    pub(super) has_memory: bool,
}

impl Heading {
    pub(super) fn parse(line: &[u8]) -> Option<Self> {
        let memory = line.strip_prefix(b"memory profiling: ");
        let rest = memory.unwrap_or(line);
        let rest = rest.strip_prefix(b"GC profiling: ").unwrap_or(rest);
        let rest = rest.strip_prefix(b"line profiling: ").unwrap_or(rest);
        let interval: u32 = number::integer(rest.strip_prefix(b"sample.interval=")?)?;
        Some(Self { interval: interval.into(), has_memory: memory.is_some() })
    }
}

/// The number and the path in `#File 1: shop.R`. Code from the console has no path.
pub(super) fn source_file(line: &[u8]) -> Option<(u32, &[u8])> {
    let (file, path) = line.strip_prefix(b"#File ")?.split_once_str(":")?;
    Some((number::integer(file)?, path.trim_ascii_start()))
}

/// What a sample starts with under memory profiling: `:393273:549965:28266952:1146:`.
#[derive(Clone, Copy)]
pub(super) struct Memory {
    /// The bytes in small vectors, in large vectors and in nodes.
    levels: [i64; 3],
    /// The calls to `duplicate` since the sample before.
    pub(super) duplications: i64,
}

impl Memory {
    /// Vectors are counted in cells of this many bytes.
    const CELL_BYTES: i64 = 8;

    /// The figures, and the rest of the line.
    pub(super) fn split(line: &[u8]) -> Option<(Self, &[u8])> {
        let mut fields = line.strip_prefix(b":")?.splitn_str(5, ":");
        let mut next = || number::weight(fields.next()?).ok()?;
        let small_vectors = next()?.checked_mul(Self::CELL_BYTES)?;
        let large_vectors = next()?.checked_mul(Self::CELL_BYTES)?;
        let nodes = next()?;
        let memory = Self { levels: [small_vectors, large_vectors, nodes], duplications: next()? };
        Some((memory, fields.next()?))
    }

    /// The bytes by which those levels that have risen since `earlier` did so.
    pub(super) fn growth_since(self, earlier: Self) -> i64 {
        let rises = self.levels.iter().zip(earlier.levels).map(|(now, then)| (now - then).max(0));
        rises.fold(0, i64::saturating_add)
    }
}

/// A line of a source file, which is written `FILE#LINE`.
#[derive(Clone, Copy)]
pub(super) struct SourceLine {
    pub(super) file: u32,
    pub(super) line: u32,
}

impl SourceLine {
    /// The reference that `text` starts with, and what follows it.
    fn split(text: &[u8]) -> Option<(Self, &[u8])> {
        text.first().filter(|first| first.is_ascii_digit())?;
        let (word, rest) = text.split_once_str(" ").unwrap_or((text, b""));
        let (file, line) = word.split_once_str("#")?;
        Some((Self { file: number::integer(file)?, line: number::integer(line)? }, rest))
    }
}

/// A function's name, and the line that it was running. The top level has no name.
pub(super) type Call<'a> = (Option<&'a [u8]>, Option<SourceLine>);

/// The calls of a sample, innermost first, or `None` if it is no sample.
pub(super) fn calls(mut text: &[u8]) -> Option<Vec<Call<'_>>> {
    let mut calls = Vec::new();
    while !text.is_empty() {
        let (source, rest) = SourceLine::split(text).unzip();
        text = rest.unwrap_or(text);
        let mut name = None;
        if !text.is_empty() {
            let (found, rest) = split_name(text)?;
            name = Some(found);
            text = rest;
        }
        calls.push((name, source));
    }
    Some(calls)
}

/// Quotes within a name are not escaped, as in `"steps[["load"]]"`. The one that ends it has the
/// end of the line after it, or a space and the next item.
fn split_name(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = text.strip_prefix(b"\"")?;
    memchr::memchr_iter(b'"', text).find_map(|quote| {
        let rest = match &text[quote + 1..] {
            [] => &[],
            [b' ', rest @ ..] if rest.starts_with(b"\"") || SourceLine::split(rest).is_some() => {
                rest
            }
            _ => return None,
        };
        Some((&text[..quote], rest))
    })
}
