//! Walking a JSON document of any size, one value at a time.

use std::cell::Cell;

use serde::de::{DeserializeOwned, IgnoredAny};

use super::abridge::{AbridgedCopy, StringState};
use super::document::{bad_json, repaired, text_after_the_end};
use super::integers::plain_integers;
use super::scan::{Scanner, value_length};
use crate::base::error::{Error, Position, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::input::{Input, number};
use crate::model::ProfileBuilder;

/// A value up to this size is parsed where it lies. A larger one is copied without its long strings.
const IN_PLACE_BYTES: usize = 4 << 20;

pub(crate) struct Json<'a> {
    input: &'a mut Input,
    ended_early: bool,
}

/// The text of one value.
pub(crate) struct Record<'a> {
    pub(crate) bytes: &'a [u8],
    /// A damaged record runs on into the next lines, so a record on one line can be skipped
    /// unparsed, but another cannot.
    pub(crate) is_one_line: bool,
}

impl Record<'_> {
    /// The text for serde_json.
    pub(crate) fn text(&self) -> std::borrow::Cow<'_, str> {
        repaired(self.bytes)
    }
}

impl<'a> Json<'a> {
    pub(crate) fn new(input: &'a mut Input) -> Self {
        Self { input, ended_early: false }
    }

    pub(crate) fn input(&mut self) -> &mut Input {
        self.input
    }

    /// Whether the last error was that the input ended within a value.
    pub(crate) fn ended_early(&self) -> bool {
        self.ended_early
    }

    pub(crate) fn position(&mut self) -> Position {
        let (line, column) = self.input.line_and_column();
        Position::LineColumn(line, column)
    }

    #[cold]
    pub(crate) fn expected(&mut self, what: &str) -> Error {
        self.ended_early = self.input.is_finished() && self.input.buffered().is_empty();
        let cause =
            if self.ended_early { "it is cut off".to_owned() } else { format!("expected {what}") };
        Error::malformed(format!("bad JSON: {cause}")).at(self.position())
    }

    #[cold]
    fn cut_off(&mut self) -> Error {
        self.input.advance(self.input.buffered().len());
        self.expected("more")
    }

    /// The next byte that is not white space.
    #[inline]
    pub(crate) fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            let buffered = self.input.peek(1)?;
            let blanks = buffered.len() - buffered.trim_ascii_start().len();
            let next = buffered.get(blanks).copied();
            self.input.advance(blanks);
            if next.is_some() || blanks == 0 {
                return Ok(next);
            }
        }
    }

    /// Moves past `mark` if it is next.
    #[inline]
    pub(crate) fn take(&mut self, mark: u8) -> Result<bool> {
        let is_next = self.peek()? == Some(mark);
        self.input.advance(usize::from(is_next));
        Ok(is_next)
    }

    pub(crate) fn expect(&mut self, mark: u8) -> Result<()> {
        if self.take(mark)? { Ok(()) } else { Err(self.expected(&format!("`{}`", mark as char))) }
    }

    /// Within an object: moves to the next member's value and gives its key, or moves past the end.
    pub(crate) fn next_key(&mut self) -> Result<Option<String>> {
        self.take(b',')?;
        if self.take(b'}')? {
            return Ok(None);
        }
        if self.peek()? != Some(b'"') {
            return Err(self.expected("a key or `}`"));
        }
        let key = self.parse()?;
        self.expect(b':')?;
        Ok(Some(key))
    }

    /// Within an array: moves to the next element, or past the end. A final comma is allowed.
    #[inline]
    pub(crate) fn next_element(&mut self) -> Result<bool> {
        self.take(b',')?;
        match self.peek()? {
            None | Some(b'}' | b',') => Err(self.expected("a value or `]`")),
            Some(_) => Ok(!self.take(b']')?),
        }
    }

    pub(crate) fn parse<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.with_record(|record| serde_json::from_str(&record.text()))
    }

    /// Hands the next value to `parse`. After a syntax error the stream has not moved.
    #[inline]
    pub(crate) fn with_record<T>(
        &mut self,
        parse: impl FnOnce(&Record<'_>) -> serde_json::Result<T>,
    ) -> Result<T> {
        let is_nested = matches!(self.peek()?, Some(b'{' | b'['));
        let (mut scanner, mut scanned) = (Scanner::default(), 0);
        let length = loop {
            let text = self.input.buffered();
            let length = if is_nested {
                scanner.feed(&text[scanned..]).map(|end| scanned + end)
            } else {
                value_length(text)
            };
            scanned = text.len();
            match length {
                Some(length) => break length,
                None if scanned < IN_PLACE_BYTES && self.input.extend_record()? => {}
                None => return self.with_unbounded_record(parse),
            }
        };
        let record =
            Record { bytes: &self.input.buffered()[..length], is_one_line: !scanner.saw_line_feed };
        let value =
            parse(&record).map_err(|error| bad_json(&error, self.input.line_and_column()))?;
        self.input.advance(length);
        Ok(value)
    }

    /// For a value whose end is not in sight, because it is huge, damaged or cut off.
    #[cold]
    fn with_unbounded_record<T>(
        &mut self,
        parse: impl FnOnce(&Record<'_>) -> serde_json::Result<T>,
    ) -> Result<T> {
        let origin = self.input.line_and_column();
        let checked = serde_json::from_slice::<IgnoredAny>(self.input.buffered());
        if let Some(error) = checked.err().filter(|error| !error.is_eof()) {
            return Err(bad_json(&error, origin));
        }
        let mut copy = AbridgedCopy::default();
        self.stream_value(|piece| copy.extend(piece))?;
        parse(&Record { bytes: &copy.bytes, is_one_line: false })
            .map_err(|error| bad_json(&error, origin))
    }

    /// Moves past the next value without holding it.
    pub(crate) fn skip(&mut self) -> Result<()> {
        match self.peek()? {
            Some(b'{' | b'[' | b'"') => self.stream_value(|_| Ok(())),
            _ => self.parse::<IgnoredAny>().map(drop),
        }
    }

    /// Passes an object, an array or a string to `take` in pieces.
    fn stream_value(&mut self, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let (is_string, mut scanner, mut string) =
            (self.peek()? == Some(b'"'), Scanner::default(), StringState::default());
        loop {
            let text = self.input.peek(1)?;
            let end = if is_string {
                text.iter().position(|&byte| !string.step(byte)).map(|at| at + 1)
            } else {
                scanner.feed(text)
            };
            match end.unwrap_or(text.len()) {
                0 => return Err(self.cut_off()),
                length => {
                    take(self.input.advance(length)).map_err(|error| error.at(self.position()))?
                }
            }
            if end.is_some() {
                return Ok(());
            }
        }
    }

    /// Reads an array of numbers, each multiplied by `10^shift`.
    pub(crate) fn numbers(&mut self, shift: u32, mut take: impl FnMut(i64)) -> Result<()> {
        self.expect(b'[')?;
        let count = Cell::new(0_u64);
        let mut take = |number| {
            count.set(count.get() + 1);
            take(number);
        };
        loop {
            limits::ARRAY_ENTRIES.check(count.get()).map_err(|error| error.at(self.position()))?;
            let length = plain_integers(self.input.buffered(), 10_i64.pow(shift), &mut take);
            self.input.advance(length);
            if !self.next_element()? {
                return Ok(());
            }
            let number =
                self.with_record(|record| Ok(number::decimal(record.bytes, shift as i32)))?;
            take(number.ok_or_else(|| self.expected("a number before this"))?);
        }
    }

    /// After a damaged element of an array of objects, moves to what looks like the next one:
    /// an object that starts a line by `column`, or without one, that follows `},`. False at the end.
    pub(crate) fn find_next_object(&mut self, column: Option<u64>) -> Result<bool> {
        let mut recent = [0; 2];
        while let Some(&byte) = self.input.peek(1)?.first() {
            if byte == b'{' {
                let starts_line = recent[1] == b'\n'
                    && column.is_none_or(|column| self.input.line_and_column().1 <= column);
                if starts_line || column.is_none() && recent == *b"}," {
                    return Ok(true);
                }
            }
            if !matches!(byte, b' ' | b'\t' | b'\r') {
                recent = [recent[1], byte];
            }
            self.input.advance(1);
        }
        Ok(false)
    }

    /// Moves past the next object if it is whole within the buffer and not wanted.
    #[inline]
    pub(crate) fn skip_record_unless(
        &mut self,
        is_wanted: impl FnOnce(&Record<'_>) -> bool,
    ) -> bool {
        let (text, mut scanner) = (self.input.buffered(), Scanner::default());
        let Some(length) = text.starts_with(b"{").then(|| scanner.feed(text)).flatten() else {
            return false;
        };
        let skips =
            !is_wanted(&Record { bytes: &text[..length], is_one_line: !scanner.saw_line_feed });
        self.input.advance(if skips { length } else { 0 });
        skips
    }

    /// A warning that occurs no times if nothing follows the document.
    pub(crate) fn text_after_the_end(&mut self) -> Result<Warning> {
        let has_more = self.peek()?.is_some();
        Ok(text_after_the_end(self.position()).times(has_more.into()))
    }

    /// Warns of anything that follows the document.
    pub(crate) fn finish(&mut self, profile: &mut ProfileBuilder) -> Result<()> {
        self.text_after_the_end().map(|warning| profile.warn(warning))
    }
}
