//! The frames that a log means by its numbers for files, functions and lines.

use hashbrown::HashMap;

use super::record::Code;
use crate::base::error::Result;
use crate::base::text::from_bytes;
use crate::model::{FrameId, ProfileBuilder, Site, StackId, Symbol};

#[derive(Default)]
pub(super) struct Frames {
    files: HashMap<u32, String>,
    functions: HashMap<Code, FrameId>,
    /// What each stack becomes when its innermost frame moves to a line.
    moves: HashMap<(StackId, u32), StackId>,
}

/// The cache of moves is emptied at this size, since it can outgrow the stacks themselves.
const MOST_MOVES: usize = 1 << 20;

impl Frames {
    pub(super) fn define_file(
        &mut self,
        number: u32,
        path: &[u8],
        profile: &ProfileBuilder,
    ) -> Result<()> {
        profile.budget().hold(size_of::<(u32, String)>() + path.len())?;
        self.files.insert(number, from_bytes(path).into_owned());
        Ok(())
    }

    #[cold]
    pub(super) fn define_function(
        &mut self,
        code: Code,
        name: &[u8],
        profile: &mut ProfileBuilder,
    ) -> Result<FrameId> {
        profile.budget().hold(size_of::<(Code, FrameId)>())?;
        let file = self.files.get(&code.file).map_or("", String::as_str);
        let frame = profile.frame(Symbol::script(&from_bytes(name), file, code.line));
        self.functions.insert(code, frame);
        Ok(frame)
    }

    /// The frame of a function, at no particular line. `None` if the log has not defined it.
    #[inline]
    pub(super) fn of_function(&self, code: Code) -> Option<FrameId> {
        self.functions.get(&code).copied()
    }

    /// The stack with its innermost frame at another line. The empty stack stays as it is.
    #[inline]
    pub(super) fn move_to_line(
        &mut self,
        stack: StackId,
        line: u32,
        profile: &mut ProfileBuilder,
    ) -> StackId {
        match self.moves.get(&(stack, line)) {
            Some(&moved) => moved,
            None => self.first_move(stack, line, profile),
        }
    }

    #[inline(never)]
    fn first_move(&mut self, stack: StackId, line: u32, profile: &mut ProfileBuilder) -> StackId {
        if stack == StackId::ROOT {
            return stack;
        }
        let caller = profile.so_far().stacks.node(stack).parent;
        let function = profile.so_far().leaf_function(stack);
        let frame = profile.frame_at(function, Site::at_line(line));
        let moved = profile.stack(caller, frame);
        if self.moves.len() == MOST_MOVES {
            self.moves.clear();
        }
        self.moves.insert((stack, line), moved);
        moved
    }
}
