//! The stack table: each row is a frame and an earlier row, its caller.

use super::document::{Process, Thread};
use super::frames::{self, Frame};
use super::table::{IndexTable, Key};
use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::model::{FrameKind, ProfileBuilder, StackId, Symbol, UNKNOWN};

pub(super) struct Stacks(Vec<Stack>);

#[derive(Clone, Copy, Default)]
pub(super) struct Stack {
    pub(super) id: StackId,
    /// Whether its innermost frame with a category is idle. An event loop can run work within an
    /// idle frame, so that says nothing of the stacks that go on from this one.
    pub(super) is_idle: bool,
}

impl Stacks {
    pub(super) fn read(
        thread: &Thread,
        process: &Process,
        profile: &mut ProfileBuilder,
    ) -> Result<Self> {
        let frames = frames::read(thread, process, profile)?;
        let table = thread.stacks.unpack()?;
        let length = table.len(Key::Frame);
        if table.len(Key::Prefix).max(table.len(Key::PrefixOffset)) != length {
            return Err(Error::malformed("the columns of a stack table differ in length"));
        }
        let categories = process.meta.categories.as_deref().unwrap_or_default();
        let mut stacks = Vec::with_capacity(length);
        for row in 0..length {
            let frame = table.get(Key::Frame, row).and_then(|frame| *frames.get(frame)?);
            let frame = frame.unwrap_or_else(|| unknown_frame(profile));
            let mut stack = caller(&table, &stacks)?;
            if stack.id != StackId::ROOT || !frame.is_root_label {
                stack.id = profile.stack(stack.id, frame.id);
                stack.is_idle = frame.category.map_or(stack.is_idle, |it| it == FrameKind::Idle);
            }
            // Vernier says in this table, and not always in that of frames, which samples are idle.
            let category = table.get(Key::Category, row).and_then(|index| categories.get(index));
            stack.is_idle |= category.is_some_and(|category| category.name == "Idle");
            stacks.push(stack);
        }
        Ok(Self(stacks))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn get(&self, row: u32) -> Option<Stack> {
        self.0.get(row as usize).copied()
    }
}

/// The caller of the row that comes after `earlier`.
fn caller(table: &IndexTable, earlier: &[Stack]) -> Result<Stack> {
    let row = earlier.len();
    let prefix = match (table.get(Key::Prefix, row), table.get(Key::PrefixOffset, row)) {
        (Some(prefix), _) => Some(prefix),
        (None, None | Some(0)) => return Ok(Stack::default()),
        (None, Some(offset)) => row.checked_sub(offset),
    };
    prefix.and_then(|prefix| earlier.get(prefix).copied()).ok_or_else(|| {
        Error::malformed(format!("the caller of stack {row} is not an earlier row of its table"))
    })
}

fn unknown_frame(profile: &mut ProfileBuilder) -> Frame {
    profile.warn(Warning::repaired("a stack names a missing frame, which stands as [unknown]"));
    Frame { id: profile.frame(Symbol::native(UNKNOWN)), category: None, is_root_label: false }
}
