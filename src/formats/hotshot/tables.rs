//! From a log's numbers for files and functions to frames.

use hashbrown::HashMap;

use super::record::Code;
use crate::error::Position;
use crate::model::{FrameId, FunctionId, ProfileBuilder, Site, Symbol, UNKNOWN};
use crate::warning::Warning;

#[derive(Clone, Copy)]
pub(super) struct Function {
    id: FunctionId,
    /// Runs it at no particular line.
    pub(super) frame: FrameId,
}

#[derive(Default)]
pub(super) struct Tables {
    files: HashMap<u32, String>,
    functions: HashMap<Code, Function>,
    lines: HashMap<(FunctionId, u32), FrameId>,
}

impl Tables {
    pub(super) fn define_file(&mut self, number: u32, path: &[u8]) {
        self.files.insert(number, String::from_utf8_lossy(path).into_owned());
    }

    #[cold]
    pub(super) fn define_function(
        &mut self,
        code: Code,
        name: &[u8],
        profile: &mut ProfileBuilder,
    ) -> Function {
        let file = self.files.get(&code.file).map_or("", String::as_str);
        let id = profile.function(Symbol::script(&String::from_utf8_lossy(name), file, code.line));
        let function = Function { id, frame: profile.frame_at(id, Site::default()) };
        self.functions.insert(code, function);
        function
    }

    #[inline]
    pub(super) fn function(
        &mut self,
        code: Code,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Function {
        self.functions.get(&code).copied().unwrap_or_else(|| {
            profile.warn(Warning::repaired("a function is called but never named").at(position));
            self.define_function(code, UNKNOWN.as_bytes(), profile)
        })
    }

    #[inline]
    pub(super) fn frame_at(
        &mut self,
        function: Function,
        line: u32,
        profile: &mut ProfileBuilder,
    ) -> FrameId {
        let new = || profile.frame_at(function.id, Site::at_line(line));
        *self.lines.entry((function.id, line)).or_insert_with(new)
    }
}
