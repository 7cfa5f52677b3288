//! Functions, and the frames that run them.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use super::mapping::{Address, AddressId};
use super::strings::StringId;
use super::table::id;
use crate::base::text::base_name;

/// The function that holds weight with no stack, and code with no symbol.
pub(crate) const UNKNOWN: &str = "[unknown]";
/// The function that holds what a report's total has beyond its rows.
pub(crate) const UNLISTED: &str = "[unlisted]";
const ANONYMOUS: &str = "(anonymous)";

id!(pub(crate) FunctionId);
id!(
    /// A frame of one [`ProfileBuilder`](crate::ProfileBuilder).
    pub FrameId
);

/// Where a function's name comes from, which decides its label and what counts as a library.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Origin {
    /// Compiled code, whose name is label enough.
    #[default]
    Native,
    /// Interpreted code, labelled with its position because short names repeat.
    Script,
    /// A label that another tool made. It may hold a position already, and is never added to.
    AsWritten,
}

/// What identifies a function. Empty text and a zero mean unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Symbol<'a> {
    /// The bare name.
    pub name: &'a str,
    /// The source file or URL.
    pub file: &'a str,
    /// The line of the definition, counted from 1.
    pub line: u32,
    /// The column of the definition, counted from 1.
    pub column: u32,
    /// The binary or library.
    pub module: &'a str,
    pub(crate) origin: Origin,
}

impl<'a> Symbol<'a> {
    /// A function of compiled code, labelled by its name alone.
    pub fn native(name: &'a str) -> Self {
        Self { name: if name.is_empty() { UNKNOWN } else { name }, ..Self::default() }
    }

    /// A function of a script, labelled `name (file:line)`.
    pub fn script(name: &'a str, file: &'a str, line: u32) -> Self {
        let name = if name.is_empty() { ANONYMOUS } else { name };
        Self { name, file, line, origin: Origin::Script, ..Self::default() }
    }

    /// The same function, within a binary or library.
    pub fn in_module(self, module: &'a str) -> Self {
        Self { module, ..self }
    }

    /// The same function, defined at a line of a file.
    pub fn defined_at(self, file: &'a str, line: u32) -> Self {
        Self { file, line, ..self }
    }

    /// For formats that carry any language: the file's name tells a script from native code.
    pub(crate) fn of_any_language(name: &'a str, file: &'a str, line: u32) -> Self {
        let written = Self::as_written(name);
        if !written.file.is_empty() && (file.is_empty() || file == written.file) {
            written
        } else if super::classify::is_script_file(file) {
            Self::script(name, file, line)
        } else {
            Self::native(name).defined_at(file, line)
        }
    }

    /// Another tool's label, kept whole. A position at its end fills the file and line.
    pub(crate) fn as_written(label: &'a str) -> Self {
        let inner = super::classify::split_label(label).unwrap_or_default();
        Self { name: Self::native(label).name, origin: Origin::AsWritten, ..inner }
    }

    pub(crate) fn text_bytes(&self) -> usize {
        self.name.len() + self.file.len() + self.module.len()
    }

    /// The name without the position that another tool's label holds.
    pub(crate) fn bare_name(&self) -> &'a str {
        match self.origin {
            Origin::AsWritten => {
                super::classify::split_label(self.name).map_or(self.name, |inner| {
                    if inner.name.is_empty() { ANONYMOUS } else { inner.name }
                })
            }
            Origin::Native | Origin::Script => self.name,
        }
    }

    /// The name for outputs that show no module, in which unknown code still has to be told apart.
    pub(crate) fn display_name(&self) -> Cow<'a, str> {
        match base_name(self.module) {
            module if self.name != UNKNOWN || module.is_empty() => self.name.into(),
            module if module.starts_with('[') => module.into(),
            module => format!("[{module}]").into(),
        }
    }
}

/// A [`Symbol`] with its text interned.
#[derive(Clone, Copy, Debug)]
pub(super) struct Function {
    pub(super) name: StringId,
    pub(super) file: StringId,
    pub(super) module: StringId,
    pub(super) line: u32,
    pub(super) column: u32,
    pub(super) origin: Origin,
}

impl Function {
    pub(super) fn texts(&mut self) -> [&mut StringId; 3] {
        [&mut self.name, &mut self.file, &mut self.module]
    }

    /// The origin is left out: `main` is one function, whichever format named it.
    fn identity(&self) -> (StringId, StringId, StringId, u32, u32) {
        (self.name, self.file, self.module, self.line, self.column)
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Function {}

impl Hash for Function {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

/// What sort of work a frame does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum FrameKind {
    /// The program's or a library's own work.
    #[default]
    Ordinary,
    /// The operating system's kernel.
    Kernel,
    /// Code compiled at run time.
    Jit,
    /// Garbage collection.
    Gc,
    /// Waiting for work.
    Idle,
}

/// Where within its function a frame is running, and how.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Site<'a> {
    /// Empty for the function's own file.
    pub(crate) file: &'a str,
    /// Zero if unknown. In a caller's frame this is the line of the call.
    pub(crate) line: u32,
    pub(crate) inlined: bool,
    /// `None` leaves it to the function's name and module.
    pub(crate) kind: Option<FrameKind>,
    /// Each distinct address makes a frame, so a reader gives one only if an output keeps it.
    pub(crate) address: Option<Address<'a>>,
}

impl Site<'_> {
    pub(crate) fn at_line(line: u32) -> Self {
        Self { line, ..Self::default() }
    }

    pub(crate) fn of_kind(kind: FrameKind) -> Self {
        Self { kind: Some(kind), ..Self::default() }
    }
}

/// A function and a [`Site`] in it, with the text interned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Frame {
    pub(crate) function: FunctionId,
    pub(super) file: StringId,
    pub(crate) line: u32,
    pub(crate) inlined: bool,
    pub(crate) kind: FrameKind,
    pub(super) address: AddressId,
}

/// The texts of a [`Frame`], as ids of its profile's strings.
#[derive(Clone, Copy)]
pub(crate) struct TextIds {
    pub(crate) name: StringId,
    /// The file in which the function is defined.
    pub(crate) home: StringId,
    pub(crate) module: StringId,
    pub(crate) running_file: StringId,
    pub(crate) linkage_name: StringId,
}
