//! The stack that a call or a line leads to, from a log's numbers for files and functions.

use hashbrown::HashMap;

use super::record::Code;
use super::shortcuts::Shortcuts;
use crate::base::error::{Position, Result};
use crate::base::limits::NameBudget;
use crate::base::warning::Warning;
use crate::model::{FrameId, ProfileBuilder, Site, StackId, Symbol, UNKNOWN};

#[derive(Default)]
pub(super) struct Steps {
    names: Names,
    calls: Shortcuts<Code>,
    lines: Shortcuts<u32>,
}

impl Steps {
    pub(super) fn define_file(&mut self, number: u32, path: &[u8]) {
        self.names.files.insert(number, String::from_utf8_lossy(path).into_owned());
    }

    #[cold]
    pub(super) fn define_function(
        &mut self,
        code: Code,
        name: &[u8],
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        if self.names.functions.contains_key(&code) {
            self.calls = Shortcuts::default();
        }
        self.names.define(code, &String::from_utf8_lossy(name), profile)?;
        profile.check_limits()
    }

    /// The stack with one more frame, at no particular line.
    #[inline(always)]
    pub(super) fn call(
        &mut self,
        caller: StackId,
        code: Code,
        position: impl Fn() -> Position,
        profile: &mut ProfileBuilder,
    ) -> Result<StackId> {
        self.calls.follow(caller, code, || self.names.call(caller, code, position(), profile))
    }

    /// The stack with its innermost frame at another line. It must have a frame.
    #[inline(always)]
    pub(super) fn at_line(
        &mut self,
        stack: StackId,
        line: u32,
        profile: &mut ProfileBuilder,
    ) -> Result<StackId> {
        self.lines.follow(stack, line, || moved(stack, line, profile))
    }
}

#[inline(never)]
fn moved(stack: StackId, line: u32, profile: &mut ProfileBuilder) -> Result<StackId> {
    let node = profile.so_far().stacks.node(stack);
    let frame = profile.frame_at(profile.so_far().frames[node.frame].function, Site::at_line(line));
    profile.check_limits().map(|()| profile.stack(node.parent, frame))
}

#[derive(Default)]
struct Names {
    files: HashMap<u32, String>,
    functions: HashMap<Code, FrameId>,
    budget: NameBudget,
}

impl Names {
    fn define(&mut self, code: Code, name: &str, profile: &mut ProfileBuilder) -> Result<FrameId> {
        let file = self.files.get(&code.file).map_or("", String::as_str);
        self.budget.spend(file.len())?;
        let frame = profile.frame(Symbol::script(name, file, code.line));
        self.functions.insert(code, frame);
        Ok(frame)
    }

    #[inline(never)]
    fn call(
        &mut self,
        caller: StackId,
        code: Code,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<StackId> {
        let frame = self.functions.get(&code).copied().map(Ok).unwrap_or_else(|| {
            profile.warn(Warning::repaired("a function is called but never named").at(position));
            self.define(code, UNKNOWN, profile)
        })?;
        profile.check_limits().map(|()| profile.stack(caller, frame))
    }
}
