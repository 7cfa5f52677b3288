//! The figures of one function: `(file, line, name): (primitive calls, calls, self, cumulative,
//! callers)`, with times in seconds.

use std::borrow::Cow;

use super::marshal::{Items, Unmarshaller, Value};
use crate::base::text::from_bytes;
use crate::model::both_ends;

/// What the file identifies a function by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key<'a> {
    pub(super) file: &'a [u8],
    pub(super) line: u32,
    name: &'a [u8],
    /// The name is that of a code object, which the `profile` module gives in place of text.
    is_code: bool,
}

impl<'a> Key<'a> {
    fn of(data: &Unmarshaller<'a>, key: Value<'a>) -> Option<Self> {
        let &[Value::Text(file), line, name] = sequence(data, key) else { return None };
        let line = match line {
            Value::Integer(line) => line.try_into().unwrap_or(0),
            Value::Nothing => 0,
            _ => return None,
        };
        let (Value::Text(text) | Value::Code(text)) = name else { return None };
        // cProfile puts built-ins in a file `~`.
        let file = if file == b"~" { b"" } else { file };
        Some(Self { file, line, name: text, is_code: matches!(name, Value::Code(_)) })
    }

    /// The `profile` module invents a caller for the outermost function, and gives it no time.
    pub(super) fn is_invented(&self) -> bool {
        matches!(self, Self { file: b"profile", line: 0, name: b"profiler", .. })
    }

    pub(super) fn text_bytes(&self) -> usize {
        self.file.len() + self.name.len()
    }

    pub(super) fn texts(&self) -> [&'a [u8]; 2] {
        [self.name, self.file]
    }

    /// See [`Interner::expect`](crate::model::Interner::expect).
    pub(super) fn peek(&self) -> u8 {
        both_ends(self.file) ^ both_ends(self.name)
    }

    /// The name, without the address that the `repr` of an object has, which differs in each run.
    pub(super) fn name(&self) -> Cow<'a, str> {
        let name = from_bytes(self.name);
        if self.is_code {
            return format!("<code object {name}>").into();
        }
        let is_repr = self.line == 0 && name.starts_with('<');
        match is_repr.then(|| name.rsplit_once(" at 0x")).flatten() {
            Some((object, _)) => format!("{object}>").into(),
            None => name,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Figures {
    /// The calls that were not recursive.
    pub(super) primitive_calls: i64,
    pub(super) calls: i64,
    pub(super) own: f64,
    pub(super) cumulative: f64,
}

pub(super) struct Entry<'a> {
    pub(super) key: Key<'a>,
    pub(super) figures: Figures,
    /// A key and a value for each [`Caller`].
    pub(super) callers: Items,
}

impl<'a> Entry<'a> {
    pub(super) fn of(data: &Unmarshaller<'a>, [key, value]: [Value<'a>; 2]) -> Option<Self> {
        use Value::{Dictionary, Integer};
        let &[Integer(primitive_calls), Integer(calls), own, cumulative, Dictionary(callers)] =
            sequence(data, value)
        else {
            return None;
        };
        Some(Self {
            key: Key::of(data, key)?,
            figures: Figures {
                primitive_calls,
                calls,
                own: seconds(own)?,
                cumulative: seconds(cumulative)?,
            },
            callers,
        })
    }
}

/// What the calls from one function add up to.
#[derive(Clone, Copy)]
pub(super) struct Calls {
    pub(super) count: i64,
    /// `None` from the `profile` module, which gives a count alone.
    pub(super) cumulative: Option<f64>,
}

pub(super) struct Caller<'a> {
    pub(super) key: Key<'a>,
    pub(super) calls: Calls,
}

impl<'a> Caller<'a> {
    /// `(calls, primitive calls, self, cumulative)`: an entry has the two counts the other way round.
    pub(super) fn of(data: &Unmarshaller<'a>, key: Value<'a>, value: Value<'a>) -> Option<Self> {
        let (count, cumulative) = match (value, sequence(data, value)) {
            (Value::Integer(count), _) => (count, None),
            (_, &[Value::Integer(count), _, _, time]) => (count, Some(seconds(time)?)),
            _ => return None,
        };
        Some(Self { key: Key::of(data, key)?, calls: Calls { count, cumulative } })
    }
}

/// Whether this is the key with which Python's sampling profiler marks its files.
pub(super) fn marks_sampling<'a>(data: &Unmarshaller<'a>, key: Value<'a>) -> bool {
    matches!(sequence(data, key), [Value::Text(b"__sampled__")])
}

/// The items of a tuple or a list, and none for any other value.
fn sequence<'d, 'a>(data: &'d Unmarshaller<'a>, value: Value<'a>) -> &'d [Value<'a>] {
    if let Value::Sequence(items) = value { data.items(items) } else { &[] }
}

fn seconds(value: Value<'_>) -> Option<f64> {
    match value {
        Value::Float(seconds) => seconds.is_finite().then_some(seconds),
        Value::Integer(seconds) => Some(seconds as f64),
        _ => None,
    }
}
