//! The part of the tree of stacks that leads to some of them.
//!
//! With thousands of metrics, each has weight in few stacks. Work that is done for each metric
//! goes over that part alone, and not over the whole tree.

use super::stacks::{StackId, Stacks};
use super::table::Table;

/// Some stacks with all their ancestors. The root is at place 0, and parents come first.
pub(crate) struct Subtree<'a> {
    stacks: &'a Stacks,
    /// Each member, and the place of its parent.
    members: Vec<(StackId, usize)>,
    /// The place of each stack. It is zero for those that are no members, as it is for the root.
    places: Table<StackId, u32>,
    /// Kept only so that its memory is used again.
    path: Vec<StackId>,
}

impl<'a> Subtree<'a> {
    /// The subtree that holds the root alone.
    pub(crate) fn new(stacks: &'a Stacks) -> Self {
        let places = Table::filled(0, stacks.len());
        Self { stacks, members: vec![(StackId::ROOT, 0)], places, path: Vec::new() }
    }

    /// Drops all but the root, in time that follows the number of members.
    pub(crate) fn clear(&mut self) {
        for (stack, _) in self.members.drain(1..) {
            self.places[stack] = 0;
        }
    }

    /// Makes a stack and its ancestors members, and returns its place.
    pub(crate) fn include(&mut self, mut stack: StackId) -> usize {
        while stack != StackId::ROOT && self.places[stack] == 0 {
            self.path.push(stack);
            stack = self.stacks.node(stack).parent;
        }
        let mut place = self.places[stack] as usize;
        while let Some(stack) = self.path.pop() {
            self.members.push((stack, place));
            place = self.members.len() - 1;
            self.places[stack] = place as u32;
        }
        place
    }

    /// The member at each place, and the place of its parent.
    pub(crate) fn members(&self) -> &[(StackId, usize)] {
        &self.members
    }
}
