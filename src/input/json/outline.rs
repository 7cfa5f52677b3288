//! The top-level keys of a JSON document, from as much of it as a probe holds.

use super::members::after;
use super::scan::value_length;
use crate::base::text::offset_in;
use crate::input::lines;
use crate::input::probe::MOST_LINES;

/// The first objects of an array, whose keys stand for those of all.
const OBJECTS_OUTLINED: usize = 4;

/// What detection can ask of a document without parsing it.
pub(crate) struct Outline<'a> {
    /// The offset of the opening bracket. Anything before it is other output.
    pub(crate) start: usize,
    pub(crate) is_array: bool,
    /// Nothing but white space comes before it, or after it within the probe.
    pub(crate) is_alone: bool,
    /// The members of the object, or of the array's first objects. The last value may be cut.
    members: Vec<(&'a [u8], &'a [u8])>,
}

impl<'a> Outline<'a> {
    /// Outlines the document at the first line that opens one.
    pub(crate) fn of(bytes: &'a [u8]) -> Option<Self> {
        let line_starts = lines::split(bytes).take(MOST_LINES).map(<[u8]>::trim_ascii_start);
        let mut offsets = line_starts.map(|line| offset_in(bytes, line));
        let start = offsets.find(|&offset| opens_document(&bytes[offset..]))?;
        let (before, document) = bytes.split_at(start);
        let after = &document[value_length(document).unwrap_or(document.len())..];
        let mut outline = Self {
            start,
            is_array: document[0] == b'[',
            is_alone: before.trim_ascii().is_empty() && after.trim_ascii().is_empty(),
            members: Vec::new(),
        };
        let objects = if outline.is_array { OBJECTS_OUTLINED } else { 1 };
        let mut rest = &document[usize::from(outline.is_array)..];
        for _ in 0..objects {
            let Some(after) = outline.read_members(rest) else { break };
            rest = after;
        }
        Some(outline)
    }

    /// Notes the members of the object that `text` starts with, and returns what follows it.
    fn read_members(&mut self, text: &'a [u8]) -> Option<&'a [u8]> {
        let mut rest = after(b'{', after(b',', text).unwrap_or(text))?;
        while rest.starts_with(b"\"") {
            let (key, tail) = rest.split_at(value_length(rest)?);
            let tail = after(b':', tail)?;
            let (value, tail) = tail.split_at(value_length(tail).unwrap_or(tail.len()));
            self.members.push((&key[1..key.len() - 1], value));
            rest = after(b',', tail).unwrap_or(tail);
        }
        after(b'}', rest)
    }

    pub(crate) fn has_key(&self, key: &str) -> bool {
        self.value(key).is_some()
    }

    /// The text of a member's value, as far as the probe goes.
    pub(crate) fn value(&self, key: &str) -> Option<&'a [u8]> {
        self.members.iter().find(|(name, _)| *name == key.as_bytes()).map(|&(_, value)| value)
    }
}

/// Text formats start lines with brackets too: `[unknown];f 1`, `{main} 2`.
fn opens_document(text: &[u8]) -> bool {
    let next = || text[1..].trim_ascii_start().first();
    match text.first() {
        Some(b'{') => matches!(next(), None | Some(b'"' | b'}')),
        Some(b'[') => matches!(next(), None | Some(b'{' | b']')),
        _ => false,
    }
}
