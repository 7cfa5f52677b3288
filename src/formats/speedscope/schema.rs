//! The small objects of a file, with the keys that profconv adds to read its own files exactly.
//! The schema allows further keys, and speedscope ignores them.

use serde::{Deserialize, Serialize};
use serde_json::Number;

use crate::model::{Origin, Symbol, Thread};

pub(super) const URL: &str = "https://www.speedscope.app/file-format-schema.json";

/// A line or an index. The schema has only numbers, so some write `40.0`.
pub(super) fn whole(number: &Number) -> Option<u32> {
    let number = number.as_f64()?;
    Some(number as u32).filter(|&whole| f64::from(whole) == number)
}

/// The schema refuses `null`, so what is unknown is left out.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct Frame {
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    col: Option<Number>,
    #[serde(rename = "profconvModule", skip_serializing_if = "Option::is_none")]
    module: Option<String>,
    /// Present where the name and the file would suggest another.
    #[serde(rename = "profconvStyle", skip_serializing_if = "Option::is_none")]
    style: Option<Style>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
enum Style {
    Native,
    Script,
    AsWritten,
}

impl Frame {
    pub(super) fn of(symbol: Symbol<'_>) -> Self {
        let text = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let number = |number: u32| (number > 0).then_some(number.into());
        let mut frame = Self {
            name: Some(symbol.display_name().into_owned()),
            file: text(symbol.file),
            line: number(symbol.line),
            col: number(symbol.column),
            module: text(symbol.module),
            style: None,
        };
        frame.style = (frame.symbol() != symbol).then_some(match symbol.origin {
            Origin::Native => Style::Native,
            Origin::Script => Style::Script,
            Origin::AsWritten => Style::AsWritten,
        });
        frame
    }

    pub(super) fn symbol(&self) -> Symbol<'_> {
        let [name, file, module] =
            [&self.name, &self.file, &self.module].map(|text| text.as_deref().unwrap_or_default());
        let [line, column] =
            [&self.line, &self.col].map(|number| number.as_ref().and_then(whole).unwrap_or(0));
        let unknown = Symbol::native("").in_module(module);
        let name = if name == unknown.display_name() { unknown.name } else { name };
        let guess = Symbol::of_any_language(name, file, line);
        let origin = match self.style {
            None if guess.origin == Origin::AsWritten => return guess.in_module(module),
            None => guess.origin,
            Some(Style::Native) => Origin::Native,
            Some(Style::Script) => Origin::Script,
            Some(Style::AsWritten) => Origin::AsWritten,
        };
        Symbol { name: guess.name, file, line, column, module, origin }
    }
}

/// The value of `profconv` at the top of a file.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Provenance {
    pub(super) metric: String,
    pub(super) in_time_order: bool,
    /// Whether folded stacks start with the command name.
    pub(super) command_roots: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) duration_nanoseconds: Option<i64>,
}

/// The value of `profconvThread` in a profile, whose own name is only a label.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct ThreadFields {
    #[serde(skip_serializing_if = "Option::is_none")]
    pid: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tid: Option<i64>,
    #[serde(skip_serializing_if = "String::is_empty")]
    name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    process: String,
}

impl From<Thread> for ThreadFields {
    fn from(Thread { pid, tid, name, process, .. }: Thread) -> Self {
        Self { pid, tid, name, process }
    }
}

impl From<ThreadFields> for Thread {
    fn from(ThreadFields { pid, tid, name, process }: ThreadFields) -> Self {
        Self { pid, tid, name, process, ..Self::default() }
    }
}
