//! The top-level keys of a JSON document, from as much of it as a probe holds.

use super::scan::value_length;
use crate::base::text::offset_in;
use crate::input::lines;
use crate::input::probe::MOST_LINES;

/// Program output before a document is looked through for this many lines that could open one.
const MOST_FALSE_STARTS: usize = 200;
/// An array is given up on if it has no object within this many lines.
const MOST_DAMAGED_LINES: usize = 50;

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
    pub(crate) fn of(bytes: &'a [u8]) -> Option<Self> {
        let mut found: Option<(usize, usize)> = None;
        let starts = lines::split(bytes).take(MOST_LINES).map(<[u8]>::trim_ascii_start);
        let starts = starts.map(|line| offset_in(bytes, line));
        let may_open = |&at: &usize| opens_document(&bytes[at..]) || is_left_open(&bytes[at..]);
        let opens = |&at: &usize| opens_document(&bytes[at..]) || opens_with_damage(&bytes[at..]);
        for start in starts.filter(may_open).take(MOST_FALSE_STARTS).filter(opens) {
            // A log line in JSON can come first, so the longest value wins.
            if found.is_none_or(|(_, end)| start >= end) {
                let text = Some(&bytes[start..]).filter(|text| opens_document(text));
                let end = text.and_then(value_length).map_or(bytes.len(), |length| start + length);
                found = found
                    .filter(|(first, last)| last - first >= end - start)
                    .or(Some((start, end)));
            }
        }
        let (start, end) = found?;
        let is_alone =
            bytes[..start].trim_ascii().is_empty() && bytes[end..].trim_ascii().is_empty();
        let mut outline =
            Self { start, is_alone, is_array: bytes[start] == b'[', members: Vec::new() };
        let mut rest = &bytes[start + usize::from(outline.is_array)..];
        for _ in 0..if outline.is_array { 4 } else { 1 } {
            let Some(after) = outline.read_members(rest).or_else(|| next_object(rest)) else {
                break;
            };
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

/// Goes on after a damaged element, at the next line that starts an object.
fn next_object(text: &[u8]) -> Option<&[u8]> {
    let text = text.trim_ascii_start();
    let line_starts = memchr::memchr_iter(b'\n', text).map(|feed| &text[feed + 1..]);
    line_starts.take(MOST_DAMAGED_LINES).find(|rest| rest.trim_ascii_start().starts_with(b"{"))
}

fn after(mark: u8, text: &[u8]) -> Option<&[u8]> {
    Some(text.trim_ascii_start().strip_prefix(&[mark])?.trim_ascii_start())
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

/// An array with damage before its first object. A comma or a bracket shows that to be an element.
fn opens_with_damage(text: &[u8]) -> bool {
    let is_element = |object: &[u8]| {
        let object = object.trim_ascii_start();
        let rest = value_length(object).map(|length| object[length..].trim_ascii_start());
        opens_document(object) && matches!(rest, Some([b',' | b']', ..]))
    };
    let is_open = |before: &[u8]| !lines::split(before).any(|it| it.trim_ascii().ends_with(b"]"));
    next_object(text)
        .is_some_and(|rest| is_open(&text[..text.len() - rest.len()]) && is_element(rest))
}

/// Whether a line starts with a bracket and does not close it, as `[INFO]` does.
fn is_left_open(text: &[u8]) -> bool {
    text.starts_with(b"[") && !lines::first_line(text).0.contains(&b']')
}
