//! From a log's numbers for files and functions to frames.

use hashbrown::HashMap;

use super::record::Code;
use crate::error::Position;
use crate::model::{FrameId, FunctionId, ProfileBuilder, Site, Symbol, UNKNOWN};
use crate::warning::Warning;

const RECENT: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Function {
    id: FunctionId,
    /// Runs it at no particular line.
    pub(super) frame: FrameId,
}

pub(super) struct Tables {
    files: HashMap<u32, String>,
    functions: HashMap<Code, Function>,
    /// The last function looked up in each of a few slots, which spares most calls the hashing.
    recent: [Option<(Code, Function)>; RECENT],
    lines: HashMap<(FunctionId, u32), FrameId>,
}

impl Default for Tables {
    fn default() -> Self {
        Self {
            files: HashMap::new(),
            functions: HashMap::new(),
            recent: [None; RECENT],
            lines: HashMap::new(),
        }
    }
}

fn slot(code: Code) -> usize {
    code.file.wrapping_mul(37).wrapping_add(code.line) as usize % RECENT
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
        self.recent[slot(code)] = None;
        function
    }

    #[inline(always)]
    pub(super) fn function(
        &mut self,
        code: Code,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Function {
        match self.recent[slot(code)] {
            Some((known, function)) if known == code => function,
            _ => {
                let function = self.look_up(code, position, profile);
                self.recent[slot(code)] = Some((code, function));
                function
            }
        }
    }

    #[inline(never)]
    fn look_up(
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
