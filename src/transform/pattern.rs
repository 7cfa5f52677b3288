//! Regular expressions over functions and threads.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use regex::Regex;

use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::model::{FrameId, FunctionId, Profile, Symbol, Table};

/// A regular expression, in the syntax of the `regex` crate. It may match any part of a name.
#[derive(Clone, Debug)]
pub struct Pattern(Regex);

impl Pattern {
    /// Compiles a pattern.
    ///
    /// # Errors
    /// If it is not a valid regular expression.
    pub fn new(pattern: &str) -> Result<Self> {
        Regex::new(pattern).map(Self).map_err(|error| Error::invalid_argument(error.to_string()))
    }

    pub(crate) fn matches(&self, text: &str) -> bool {
        !text.is_empty() && self.0.is_match(text)
    }

    /// The text with every match replaced. `$1` in the replacement stands for the first group.
    pub(super) fn replace<'a>(&self, text: &'a str, replacement: &str) -> Cow<'a, str> {
        if text.is_empty() { text.into() } else { self.0.replace_all(text, replacement) }
    }

    pub(crate) fn matches_name(&self, symbol: &Symbol<'_>) -> bool {
        self.matches(symbol.name) || self.matches(symbol.bare_name())
    }

    /// The frames whose function, file or module matches.
    pub(crate) fn matching_frames(&self, profile: &Profile) -> Table<FrameId, bool> {
        let matches = |symbol: Symbol<'_>| {
            self.matches_name(&symbol) || self.matches(symbol.file) || self.matches(symbol.module)
        };
        let functions: Table<FunctionId, bool> =
            profile.symbols().map(|(_, symbol)| matches(symbol)).collect();
        profile
            .frames
            .iter()
            .map(|(id, frame)| functions[frame.function] || self.matches(profile.site(id).file))
            .collect()
    }

    /// The frames that match. Warns if there are none.
    pub(super) fn frames(&self, profile: &mut Profile, purpose: &str) -> Table<FrameId, bool> {
        let frames = self.matching_frames(profile);
        if !frames.values().any(|&matches| matches) {
            profile.warnings.push(Warning::note(format!(
                "the {purpose} pattern `{self}` matches no function, file or module"
            )));
        }
        frames
    }

    /// The same pattern, matching only a whole text.
    pub(super) fn anchored(&self) -> Result<Self> {
        Self::new(&format!("^(?:{self})$"))
    }
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(pattern: &str) -> Result<Self> {
        Self::new(pattern)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
