//! Where a sample was taken: at a node, or at one of its lines.

use super::tree::Slot;
use crate::model::{Id, Interner, ProfileBuilder, Site, StackId, Table, id};

id!(
    /// A node's slot, or a node's line. The lowest bit tells which, so that a sample without a line
    /// needs no look-up.
    pub(super) Location
);
id!(LineId);

/// The locations of one recording.
#[derive(Default)]
pub(super) struct Locations {
    lines: Table<LineId, (Slot, u32)>,
    line_ids: Interner<LineId>,
}

impl Locations {
    /// The line is zero if it is not known.
    #[inline(always)]
    pub(super) fn intern(&mut self, slot: Slot, line: u32) -> Location {
        if line == 0 {
            return Location::from_index(slot.index() << 1);
        }
        Location::from_index(self.line_ids.intern(&mut self.lines, (slot, line)).index() << 1 | 1)
    }

    pub(super) fn slot_and_line(&self, location: Location) -> (Slot, u32) {
        let index = location.index() >> 1;
        if location.index() & 1 == 0 {
            (Slot::from_index(index), 0)
        } else {
            self.lines[LineId::from_index(index)]
        }
    }
}

/// A stack with its leaf at a line. For a built-in V8 gives the line of the call, which goes to
/// the caller's frame.
pub(super) fn at_line(stack: StackId, line: u32, profile: &mut ProfileBuilder) -> StackId {
    if line == 0 || stack == StackId::ROOT {
        return stack;
    }
    if let Some(running) = script_at_line(stack, line, profile) {
        return running;
    }
    let built_in = profile.so_far().stacks.node(stack);
    match script_at_line(built_in.parent, line, profile) {
        Some(caller) => profile.stack(caller, built_in.frame),
        None => stack,
    }
}

/// `None` unless the innermost frame is in a script.
fn script_at_line(stack: StackId, line: u32, profile: &mut ProfileBuilder) -> Option<StackId> {
    let known = profile.so_far();
    let function = (stack != StackId::ROOT).then(|| known.leaf_function(stack))?;
    let symbol = known.symbol(function);
    // Code that was given to `eval` has lines but no file.
    if symbol.file.is_empty() && symbol.line == 0 {
        return None;
    }
    let parent = known.stacks.node(stack).parent;
    let frame = profile.frame_at(function, Site::at_line(line));
    Some(profile.stack(parent, frame))
}
