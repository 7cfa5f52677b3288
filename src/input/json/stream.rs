//! Walking a JSON document of any size, one value at a time.

use serde::de::{DeserializeOwned, IgnoredAny};

use super::abridge::{AbridgedCopy, StringState};
use super::document::bad_json;
use super::integers::plain_integers;
use super::mend::{as_text, mended};
use super::scan::{Scanner, value_length};
use super::trailer::Trailer;
use crate::base::budget::Budget;
use crate::base::error::{Error, Position, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::input::{Input, number};
use crate::model::ProfileBuilder;

/// A value up to this size is parsed where it lies. A larger one is copied without its long strings.
const IN_PLACE_BYTES: usize = 4 << 20;

/// A cursor in a document.
pub(crate) struct Json<'a> {
    input: &'a mut Input,
    ended_early: bool,
    /// An object or an array has just been opened, so no comma is due.
    is_at_first_item: bool,
}

/// The text of one value.
pub(crate) struct Record<'a> {
    pub(crate) bytes: &'a [u8],
}

impl Record<'_> {
    /// The text for serde_json.
    pub(crate) fn text(&self) -> std::borrow::Cow<'_, str> {
        as_text(self.bytes)
    }
}

impl<'a> Json<'a> {
    pub(crate) fn new(input: &'a mut Input) -> Self {
        Self { input, ended_early: false, is_at_first_item: false }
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
        if is_next {
            self.is_at_first_item = matches!(mark, b'[' | b'{');
        }
        Ok(is_next)
    }

    pub(crate) fn expect(&mut self, mark: u8) -> Result<()> {
        if self.take(mark)? { Ok(()) } else { Err(self.expected(&format!("`{}`", mark as char))) }
    }

    /// Moves past the comma between two items. Without one, part of the text has been lost.
    #[inline]
    fn separator(&mut self, closer: u8) -> Result<()> {
        let is_first = std::mem::take(&mut self.is_at_first_item);
        if is_first || self.peek()? == Some(closer) { Ok(()) } else { self.expect(b',') }
    }

    /// Within an object: moves to the next member's value and gives its key, or moves past the end.
    pub(crate) fn next_key(&mut self) -> Result<Option<String>> {
        self.separator(b'}')?;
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
        self.separator(b']')?;
        match self.peek()? {
            None | Some(b'}' | b',') => Err(self.expected("a value or `]`")),
            Some(_) => Ok(!self.take(b']')?),
        }
    }

    pub(crate) fn parse<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.with_record(|record| serde_json::from_str(&record.text()))
    }

    /// Hands the next value to `parse`, and after a syntax error once more as it is when
    /// mended. If that fails too, the cursor has not moved.
    #[inline]
    pub(crate) fn with_record<T>(
        &mut self,
        mut parse: impl FnMut(&Record<'_>) -> serde_json::Result<T>,
    ) -> Result<T> {
        let Some(length) = self.buffer_value()? else { return self.with_unbounded_record(parse) };
        let outcome = parse_or_mend(&self.input.buffered()[..length], &mut parse);
        let value = outcome.map_err(|error| bad_json(&error, self.input.line_and_column()))?;
        self.input.advance(length);
        Ok(value)
    }

    /// Brings the next value into the buffer and gives its length, if its end is within reach.
    #[inline]
    fn buffer_value(&mut self) -> Result<Option<usize>> {
        self.is_at_first_item = false;
        let is_nested = matches!(self.peek()?, Some(b'{' | b'['));
        let mut scanner = Scanner::default();
        let mut scanned = 0;
        loop {
            let text = self.input.buffered();
            let length = if is_nested {
                scanner.feed(&text[scanned..]).map(|end| scanned + end)
            } else {
                value_length(text)
            };
            scanned = text.len();
            if length.is_some() || scanned >= IN_PLACE_BYTES || !self.input.extend_record()? {
                return Ok(length);
            }
        }
    }

    /// For a value whose end is not in sight, because it is huge, damaged or cut off.
    #[cold]
    fn with_unbounded_record<T>(
        &mut self,
        mut parse: impl FnMut(&Record<'_>) -> serde_json::Result<T>,
    ) -> Result<T> {
        let origin = self.input.line_and_column();
        if let Some(error) = error_before_the_end(self.input.buffered()) {
            return Err(bad_json(&error, origin));
        }
        let mut copy = AbridgedCopy::default();
        let outcome = self.stream_value(|piece| {
            copy.extend(piece);
            limits::RECORD_BYTES.check(copy.bytes.len())
        });
        if copy.has_nul {
            self.ended_early = false;
            let position = Position::LineColumn(origin.0, origin.1);
            return Err(Error::malformed("bad JSON: this value holds NUL bytes").at(position));
        }
        // Damage can hide the end of a value, which then only seems to be cut off.
        if self.ended_early
            && let Some(error) = error_before_the_end(&copy.bytes)
        {
            self.ended_early = false;
            return Err(bad_json(&error, origin));
        }
        outcome?;
        parse_or_mend(&copy.bytes, &mut parse).map_err(|error| bad_json(&error, origin))
    }

    /// Moves past the next value, holding one of its items at a time. Their syntax is checked,
    /// since damage could make a value swallow the data after it.
    pub(crate) fn skip(&mut self) -> Result<()> {
        if self.take(b'[')? {
            while self.next_element()? {
                self.parse::<IgnoredAny>()?;
            }
        } else if self.take(b'{')? {
            while self.next_key()?.is_some() {
                self.parse::<IgnoredAny>()?;
            }
        } else {
            self.parse::<IgnoredAny>()?;
        }
        Ok(())
    }

    /// Passes an object, an array or a string to `take` in pieces.
    fn stream_value(&mut self, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let is_string = self.peek()? == Some(b'"');
        let mut scanner = Scanner::default();
        let mut string = StringState::default();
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
    /// Each is charged to `budget` as a full word, whatever the caller keeps of it.
    pub(crate) fn numbers(
        &mut self,
        shift: u32,
        budget: &Budget,
        mut take: impl FnMut(i64),
    ) -> Result<()> {
        self.expect(b'[')?;
        let scale = 10_i64.pow(shift);
        loop {
            let mut count = 1;
            let length = plain_integers(self.input.buffered(), scale, &mut |number| {
                count += 1;
                take(number);
            });
            budget.hold(count * size_of::<i64>()).map_err(|error| error.at(self.position()))?;
            self.input.advance(length);
            if !self.next_element()? {
                return Ok(());
            }
            let number =
                self.with_record(|record| Ok(number::decimal(record.bytes, shift as i32)))?;
            take(number.ok_or_else(|| self.expected("a number before this"))?);
        }
    }

    /// Within a damaged array of objects, moves to the next object that starts a line or follows
    /// `},`, or to the end. The warning is what the skipped text would get after a document.
    pub(crate) fn skip_to_next_object(&mut self) -> Result<Warning> {
        let position = self.position();
        let mut skipped = Trailer::default();
        let mut recent = [0; 2];
        while let Some(&byte) = self.input.peek(1)?.first() {
            if byte == b'{' && matches!(recent, [_, b'\n'] | [b'}', b',']) {
                break;
            }
            if !matches!(byte, b' ' | b'\t' | b'\r') {
                recent = [recent[1], byte];
            }
            skipped.extend(self.input.advance(1));
        }
        Ok(skipped.warning().at(position))
    }

    /// Reads all that follows the document. The warning occurs no times if nothing does.
    pub(crate) fn text_after_the_end(&mut self) -> Result<Warning> {
        self.peek()?;
        let position = self.position();
        let mut trailer = Trailer::default();
        while let length @ 1.. = self.input.peek(1)?.len() {
            trailer.extend(self.input.advance(length));
        }
        Ok(trailer.warning().at(position))
    }

    /// Warns of anything that follows the document.
    pub(crate) fn finish(&mut self, profile: &mut ProfileBuilder) -> Result<()> {
        self.text_after_the_end().map(|warning| profile.warn(warning))
    }
}

#[inline]
fn parse_or_mend<T>(
    bytes: &[u8],
    parse: &mut impl FnMut(&Record<'_>) -> serde_json::Result<T>,
) -> serde_json::Result<T> {
    match parse(&Record { bytes }) {
        // The first error is the one with the true position.
        Err(error) if error.is_syntax() => {
            parse(&Record { bytes: &mended(bytes) }).map_err(|_| error)
        }
        outcome => outcome,
    }
}

/// What is wrong with the start of a value, other than that it stops.
fn error_before_the_end(bytes: &[u8]) -> Option<serde_json::Error> {
    let check = |bytes: &[u8]| {
        serde_json::from_slice::<IgnoredAny>(bytes).err().filter(|error| !error.is_eof())
    };
    // serde_json calls a number that stops after its sign or its point invalid.
    let whole = bytes.iter().rposition(|byte| !b"+-.eE".contains(byte)).map_or(0, |at| at + 1);
    let bytes = &bytes[..whole];
    check(bytes).filter(|_| check(&mended(bytes)).is_some())
}
