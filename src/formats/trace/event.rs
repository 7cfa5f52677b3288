//! One event. Producers write numbers as strings and the reverse, so values stay raw until used.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::base::error::Position;
use crate::base::warning::Warning;
use crate::input::json::{as_text, for_each_member};
use crate::input::number;

/// The JSON text of each member that is used. One that is absent or `null` is empty.
#[derive(Default)]
pub(super) struct Event<'a> {
    name: &'a [u8],
    category: &'a [u8],
    phase: &'a [u8],
    pid: &'a [u8],
    tid: &'a [u8],
    time: &'a [u8],
    duration: &'a [u8],
    thread_duration: &'a [u8],
    id: &'a [u8],
    scoped_id: &'a [u8],
    stack_frame: &'a [u8],
    weight: &'a [u8],
    args: &'a [u8],
}

/// The id of a process, a thread, a profile or a frame. Some producers use names.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Key {
    #[default]
    Absent,
    Number(i64),
    Name(String),
}

impl Key {
    #[inline(always)]
    pub(super) fn of(json: &[u8]) -> Self {
        whole_number(json).map_or_else(|| Self::of_unusual(json), Self::Number)
    }

    #[cold]
    fn of_unusual(json: &[u8]) -> Self {
        if json.is_empty() { Self::Absent } else { Self::from_text(&string(json)) }
    }

    pub(super) fn from_text(text: &str) -> Self {
        // A tool that has only floats writes 3 as `3.0`.
        let whole = text.strip_suffix(".0").unwrap_or(text);
        whole.parse().map_or_else(|_| Self::Name(text.to_owned()), Self::Number)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ThreadKey {
    pub(super) pid: Key,
    pub(super) tid: Key,
}

#[inline]
fn unquoted(json: &[u8]) -> &[u8] {
    if let [b'"', text @ .., b'"'] = json { text } else { json }
}

/// The meaning of a string, or the text of any other value.
fn string(json: &[u8]) -> Cow<'_, str> {
    if json.contains(&b'\\')
        && let Ok(unescaped) = serde_json::from_str(&as_text(json))
    {
        return Cow::Owned(unescaped);
    }
    crate::base::text::from_bytes(unquoted(json))
}

/// The usual number: digits alone, and few enough that a thousand times as much fits.
#[inline]
fn whole_number(json: &[u8]) -> Option<i64> {
    const MOST_DIGITS: usize = 15;
    let add_digit =
        |sum: i64, byte: &u8| byte.is_ascii_digit().then(|| sum * 10 + i64::from(byte - b'0'));
    (1..=MOST_DIGITS).contains(&json.len()).then(|| json.iter().try_fold(0, add_digit))?
}

/// Converts a number of microseconds, which may be quoted.
#[inline]
pub(super) fn nanoseconds(json: &[u8]) -> Option<i64> {
    whole_number(json).map(|whole| whole * 1_000).or_else(|| number::decimal(unquoted(json), 3))
}

/// The warning for an event that carries weight and cannot be used.
pub(super) fn unusable(position: Position) -> Warning {
    Warning::skipped("skipped an event that lacks a field, or has one of the wrong type")
        .at(position)
}

impl<'a> Event<'a> {
    /// The event that `text` starts with, and its length. `None` if it is no whole object, or has
    /// a member twice, as two events have when the text between them is lost.
    #[inline(always)]
    pub(super) fn parse(text: &'a [u8]) -> Option<(Self, usize)> {
        let mut event = Self::default();
        let mut is_spliced = false;
        let length = for_each_member(
            text,
            #[inline(always)]
            |key, value| {
                let member = match key {
                    b"name" => &mut event.name,
                    b"cat" => &mut event.category,
                    b"ph" => &mut event.phase,
                    b"pid" => &mut event.pid,
                    b"tid" => &mut event.tid,
                    b"ts" => &mut event.time,
                    b"dur" => &mut event.duration,
                    b"tdur" => &mut event.thread_duration,
                    b"id" => &mut event.id,
                    b"id2" => &mut event.scoped_id,
                    b"sf" => &mut event.stack_frame,
                    b"weight" => &mut event.weight,
                    b"args" => &mut event.args,
                    _ => return,
                };
                is_spliced |= !member.is_empty() && *member != value;
                *member = if value == b"null" { &[] } else { value };
            },
        )?;
        (!is_spliced).then_some((event, length))
    }

    pub(super) fn name(&self) -> Cow<'a, str> {
        string(self.name)
    }

    /// The name as it is written, for comparing with names that need no escapes.
    #[inline]
    pub(super) fn raw_name(&self) -> &'a [u8] {
        unquoted(self.name)
    }

    pub(super) fn has_category(&self, wanted: &str) -> bool {
        unquoted(self.category).split(|&byte| byte == b',').any(|one| one == wanted.as_bytes())
    }

    /// Zero if there is none.
    #[inline]
    pub(super) fn phase(&self) -> u8 {
        unquoted(self.phase).first().copied().unwrap_or_default()
    }

    #[inline(always)]
    pub(super) fn thread(&self) -> ThreadKey {
        ThreadKey { pid: Key::of(self.pid), tid: Key::of(self.tid) }
    }

    pub(super) fn id(&self) -> Key {
        Key::of(if self.id.is_empty() { self.scoped_id } else { self.id })
    }

    /// The innermost entry of `stackFrames`.
    pub(super) fn stack_frame(&self) -> Key {
        Key::of(self.stack_frame)
    }

    /// A sample's weight in thousandths, which is one whole unless it is stated.
    pub(super) fn weight(&self) -> Option<i64> {
        if self.weight.is_empty() { Some(1_000) } else { number::decimal(unquoted(self.weight), 3) }
    }

    #[inline]
    pub(super) fn time(&self) -> Option<i64> {
        nanoseconds(self.time)
    }

    /// The wall-clock length, or failing that the thread's own.
    #[inline]
    pub(super) fn duration(&self) -> Option<i64> {
        nanoseconds(if self.duration.is_empty() { self.thread_duration } else { self.duration })
    }

    pub(super) fn has_unreadable_duration(&self) -> bool {
        !self.duration.is_empty() && self.duration().is_none()
    }

    /// The JSON text of one argument.
    pub(super) fn arg(&self, name: &str) -> Option<&'a [u8]> {
        let mut found = None;
        for_each_member(self.args, |key, value| {
            if key == name.as_bytes() && value != b"null" {
                found = Some(value);
            }
        });
        found
    }

    pub(super) fn text_arg(&self, name: &str) -> Option<Cow<'a, str>> {
        self.arg(name).map(string)
    }

    /// An argument that is a line or a column, or zero.
    pub(super) fn number_arg(&self, name: &str) -> u32 {
        self.arg(name).and_then(|json| number::integer(unquoted(json))).unwrap_or(0)
    }

    /// All the arguments, for [`data_of`].
    pub(super) fn args_text(&self) -> Cow<'a, str> {
        if self.args.is_empty() { "{}".into() } else { as_text(self.args) }
    }

    /// `args.data`, where Chrome puts most things, or the default if it has another shape.
    pub(super) fn data<T: DeserializeOwned + Default>(&self) -> T {
        data_of(&self.args_text()).unwrap_or_default()
    }
}

/// The member `data` of some arguments, borrowed from them. `None` if it has another shape.
pub(super) fn data_of<'a, T: Deserialize<'a> + Default>(args: &'a str) -> Option<T> {
    #[derive(Deserialize)]
    struct Args<T> {
        data: Option<T>,
    }
    serde_json::from_str::<Args<T>>(args).ok().map(|args| args.data.unwrap_or_default())
}
