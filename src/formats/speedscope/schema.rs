//! The small objects of a file, with the keys that profconv adds to read its own files exactly.
//! The schema allows further keys, and speedscope ignores them.

use serde::{Deserialize, Serialize};
use serde_json::Number;

use crate::model::{FrameKind, Measure, Origin, Symbol, Thread, ThreadRole};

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
    #[serde(rename = "profconvKind", with = "named", skip_serializing_if = "Option::is_none")]
    pub(super) kind: Option<FrameKind>,
}

/// A function's [`Origin`].
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
enum Style {
    Native,
    Script,
    AsWritten,
}

impl Frame {
    pub(super) fn of(symbol: Symbol<'_>, kind: Option<FrameKind>) -> Self {
        let text = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let number = |number: u32| (number > 0).then_some(number.into());
        let mut frame = Self {
            name: Some(symbol.display_name().into_owned()),
            file: text(symbol.file),
            line: number(symbol.line),
            col: number(symbol.column),
            module: text(symbol.module),
            style: None,
            kind: kind.filter(|&kind| kind != FrameKind::Ordinary),
        };
        frame.style = (frame.symbol() != symbol).then_some(match symbol.origin {
            Origin::Native => Style::Native,
            Origin::Script => Style::Script,
            Origin::AsWritten => Style::AsWritten,
        });
        frame
    }

    /// The memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        let texts = [&self.name, &self.file, &self.module];
        size_of::<Self>() + texts.into_iter().flatten().map(String::len).sum::<usize>()
    }

    pub(super) fn symbol(&self) -> Symbol<'_> {
        let name = self.name.as_deref().unwrap_or_default();
        let file = self.file.as_deref().unwrap_or_default();
        let module = self.module.as_deref().unwrap_or_default();
        let line = self.line.as_ref().and_then(whole).unwrap_or(0);
        let column = self.col.as_ref().and_then(whole).unwrap_or(0);
        // Code with no name is written under that of its module.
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
    /// Absent from the files of version 0.1, whose metric is known by its name alone.
    #[serde(with = "named", skip_serializing_if = "Option::is_none")]
    pub(super) measure: Option<Measure>,
    /// The event that the metric counts the samples of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) event: Option<String>,
    pub(super) in_time_order: bool,
    /// Whether every profile's axis is time since the first sample of any.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) on_clock: bool,
    /// Whether the source did not say what its counts are.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) has_no_unit: bool,
    /// Whether the source records its main thread alone.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_of_one_thread: bool,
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
    #[serde(with = "named", skip_serializing_if = "Option::is_none")]
    role: Option<ThreadRole>,
}

impl From<Thread> for ThreadFields {
    fn from(Thread { pid, tid, name, process, role }: Thread) -> Self {
        Self { pid, tid, name, process, role: (role != ThreadRole::Unstated).then_some(role) }
    }
}

impl From<ThreadFields> for Thread {
    fn from(ThreadFields { pid, tid, name, process, role }: ThreadFields) -> Self {
        Self { pid, tid, name, process, role: role.unwrap_or_default() }
    }
}

/// An enum of the model, with the names that its values have in a file.
trait Named: Copy + PartialEq + 'static {
    const NAMES: &[(Self, &str)];
}

impl Named for FrameKind {
    const NAMES: &[(Self, &str)] =
        &[(Self::Kernel, "kernel"), (Self::Jit, "jit"), (Self::Gc, "gc"), (Self::Idle, "idle")];
}

impl Named for ThreadRole {
    const NAMES: &[(Self, &str)] = &[(Self::Main, "main"), (Self::Idle, "idle")];
}

impl Named for Measure {
    const NAMES: &[(Self, &str)] = &[
        (Self::Unstated, "unstated"),
        (Self::CpuTime, "cpuTime"),
        (Self::WallTime, "wallTime"),
        (Self::Waiting, "waiting"),
        (Self::Allocation, "allocation"),
        (Self::Event, "event"),
        (Self::Samples, "samples"),
        (Self::Calls, "calls"),
    ];
}

/// Reads and writes a [`Named`] value. A name from a later version reads as no value.
mod named {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Named;

    pub(super) fn serialize<T: Named, S: Serializer>(
        value: &Option<T>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let entry = T::NAMES.iter().find(|(known, _)| Some(*known) == *value);
        entry.map(|(_, name)| name).serialize(serializer)
    }

    pub(super) fn deserialize<'de, T: Named, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<T>, D::Error> {
        let name = Option::<String>::deserialize(deserializer)?.unwrap_or_default();
        Ok(T::NAMES.iter().find(|(_, known)| *known == name).map(|&(value, _)| value))
    }
}
