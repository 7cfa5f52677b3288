//! One event. Producers write numbers as strings and the reverse, so scalars stay raw until used.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::formats::v8::node::{Text, or_empty};
use crate::input::json::most_objects;
use crate::input::number;

#[derive(Deserialize)]
pub(super) struct Event<'a> {
    #[serde(borrow)]
    name: Option<Text<'a>>,
    #[serde(borrow)]
    ph: Option<Text<'a>>,
    pid: Option<&'a RawValue>,
    tid: Option<&'a RawValue>,
    ts: Option<&'a RawValue>,
    dur: Option<&'a RawValue>,
    tdur: Option<&'a RawValue>,
    pub(super) id: Option<&'a RawValue>,
    /// The innermost entry of `stackFrames`.
    pub(super) sf: Option<&'a RawValue>,
    args: Option<&'a RawValue>,
}

/// A process or thread id. Some producers use names.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Key {
    #[default]
    Absent,
    Number(i64),
    Name(String),
}

impl Key {
    pub(super) fn of(value: Option<&RawValue>) -> Self {
        value.map_or(Self::Absent, |value| Self::from_text(unquoted(value)))
    }

    pub(super) fn from_text(text: &str) -> Self {
        // A tool that has only floats writes 3 as `3.0`.
        let whole = text.strip_suffix(".0").unwrap_or(text);
        whole.parse().map_or_else(|_| Self::Name(text.to_owned()), Self::Number)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ThreadKey {
    pub(super) pid: Key,
    pub(super) tid: Key,
}

fn unquoted(value: &RawValue) -> &str {
    value.get().trim_matches('"')
}

/// From microseconds.
pub(super) fn nanoseconds(value: Option<&RawValue>) -> Option<i64> {
    number::decimal(unquoted(value?).as_bytes(), 3)
}

impl<'a> Event<'a> {
    pub(super) fn name(&self) -> &str {
        or_empty(&self.name)
    }

    pub(super) fn phase(&self) -> u8 {
        or_empty(&self.ph).bytes().next().unwrap_or_default()
    }

    pub(super) fn thread(&self) -> ThreadKey {
        ThreadKey { pid: Key::of(self.pid), tid: Key::of(self.tid) }
    }

    pub(super) fn time(&self) -> Option<i64> {
        nanoseconds(self.ts)
    }

    /// The wall-clock length, or failing that the thread's own.
    pub(super) fn duration(&self) -> Option<i64> {
        nanoseconds(self.dur.or(self.tdur))
    }

    /// At most this many.
    pub(super) fn objects_in_args(&self) -> usize {
        most_objects(self.args.map_or("", RawValue::get))
    }

    /// `None` if the arguments have another shape.
    pub(super) fn args<T: Deserialize<'a>>(&self) -> Option<T> {
        serde_json::from_str(self.args.map_or("{}", RawValue::get)).ok()
    }

    /// The same for `args.data`, where Chrome puts most things.
    pub(super) fn data<T: Deserialize<'a> + Default>(&self) -> Option<T> {
        #[derive(Deserialize)]
        struct Args<T> {
            data: Option<T>,
        }
        self.args::<Args<T>>().map(|args| args.data.unwrap_or_default())
    }
}
