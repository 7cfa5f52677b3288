//! JSON that is parsed in one piece.

use std::borrow::Cow;

use serde::Deserialize;

use super::mend::as_text;
use super::trailer::Trailer;
use crate::base::budget::Budget;
use crate::base::error::{Error, Position, Result};
use crate::input::Input;
use crate::model::ProfileBuilder;

/// A whole document in memory, for formats whose tables refer to each other in any order.
pub(crate) struct Document {
    text: String,
    /// The line and column of the input at which the text starts.
    origin: (u64, u64),
}

impl Document {
    pub(crate) fn read(input: &mut Input, budget: &Budget) -> Result<Self> {
        let origin = input.line_and_column();
        let bytes = input.read_whole(budget)?;
        // A value of two bytes can take eight or more once it is parsed.
        crate::base::limits::DOCUMENT_VALUES.check(memchr::memchr_iter(b',', &bytes).count())?;
        let text = match as_text(&bytes) {
            Cow::Owned(text) => text,
            Cow::Borrowed(_) => String::from_utf8(bytes).unwrap_or_default(),
        };
        Ok(Self { text, origin })
    }

    /// Counts every opening brace, even inside strings.
    pub(crate) fn objects(&self) -> usize {
        most_objects(&self.text)
    }

    pub(crate) fn parse<'a, T: Deserialize<'a>>(
        &'a self,
        profile: &mut ProfileBuilder,
    ) -> Result<T> {
        let mut parser = serde_json::Deserializer::from_str(&self.text);
        let value = T::deserialize(&mut parser).map_err(|error| bad_json(&error, self.origin))?;
        if let Err(error) = parser.end() {
            let end = parser.into_iter::<serde::de::IgnoredAny>().byte_offset();
            let mut trailer = Trailer::default();
            trailer.extend(&self.text.as_bytes()[end..]);
            profile.warn(trailer.warning().at(position(&error, self.origin)));
        }
        Ok(value)
    }
}

/// The most objects that JSON text can hold, found without parsing it.
pub(crate) fn most_objects(json: &str) -> usize {
    memchr::memchr_iter(b'{', json.as_bytes()).count()
}

/// serde_json counts from the start of the text that it was given, which was at `origin`.
fn position(error: &serde_json::Error, (line, column): (u64, u64)) -> Position {
    match (error.line() as u64, error.column() as u64) {
        (0 | 1, offset) => Position::LineColumn(line, column + offset.saturating_sub(1)),
        (lines, column) => Position::LineColumn(line + lines - 1, column.max(1)),
    }
}

pub(super) fn bad_json(error: &serde_json::Error, origin: (u64, u64)) -> Error {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    // A complaint about a type quotes the value, which may be huge.
    let cause: String = cause.chars().take(200).collect();
    Error::malformed(format!("bad JSON: {cause}")).at(position(error, origin))
}
