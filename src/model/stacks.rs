//! The tree of stacks: each is a parent and one more frame, and parents come first.

use hashbrown::HashMap;

use super::symbol::FrameId;
use super::table::{Id, Table, id};
use crate::base::error::Result;
use crate::base::limits;

id!(
    /// A stack of one [`ProfileBuilder`](crate::ProfileBuilder).
    pub StackId
);

impl StackId {
    /// The stack with no frames, on which all others are built.
    pub const ROOT: Self = Self(0);
}

/// A stack, as the stack of its caller and its own innermost frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct StackNode {
    pub(crate) parent: StackId,
    pub(crate) frame: FrameId,
}

#[derive(Clone, Debug)]
pub(crate) struct Stacks(pub(super) Table<StackId, StackNode>);

impl Default for Stacks {
    fn default() -> Self {
        Self(Table::filled(StackNode::default(), 1))
    }
}

impl Stacks {
    /// The number of stacks, the root included.
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// The parent and innermost frame of any stack but the root.
    #[inline]
    pub(crate) fn node(&self, stack: StackId) -> StackNode {
        self.0[stack]
    }

    /// Every stack but the root, parents first.
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = (StackId, StackNode)> + Clone {
        (1..self.len()).map(StackId::from_index).map(|stack| (stack, self.0[stack]))
    }

    pub(crate) fn frames_leaf_first(&self, mut stack: StackId) -> impl Iterator<Item = FrameId> {
        std::iter::from_fn(move || {
            let node = (stack != StackId::ROOT).then(|| self.0[stack])?;
            stack = node.parent;
            Some(node.frame)
        })
    }

    /// Gives each stack a value made from its parent's, in one forward pass.
    pub(crate) fn derive<T: Copy>(
        &self,
        at_root: T,
        mut step: impl FnMut(T, FrameId) -> T,
    ) -> Table<StackId, T> {
        let mut values = Table::filled(at_root, self.len());
        for (stack, node) in self.iter() {
            values[stack] = step(values[node.parent], node.frame);
        }
        values
    }

    pub(crate) fn depths(&self) -> Table<StackId, u32> {
        self.derive(0, |depth, _| depth + 1)
    }

    /// Refuses work that would go through more frames than an output may have.
    pub(crate) fn check_frames_of(&self, stacks: impl Iterator<Item = StackId>) -> Result<()> {
        let depths = self.depths();
        limits::OUTPUT_FRAMES.check(stacks.map(|stack| u64::from(depths[stack])).sum::<u64>())
    }

    /// Turns each stack's own weight into that of its whole subtree.
    pub(crate) fn roll_up(&self, mut weights: Table<StackId, i64>) -> Table<StackId, i64> {
        for (stack, node) in self.iter().rev() {
            weights[node.parent] += weights[stack];
        }
        weights
    }
}

/// Keeps stacks distinct. Most have one child, which is found without hashing.
///
/// Keys are stored beside their ids, since a look-up costs what it misses in the processor's cache.
#[derive(Clone, Debug, Default)]
pub(crate) struct StackInterner {
    /// The frame and the id of each stack's first child. The root's id means that it has none.
    first_child: Table<StackId, (FrameId, StackId)>,
    later_children: HashMap<StackNode, StackId>,
}

impl StackInterner {
    #[inline(always)]
    pub(crate) fn intern(&mut self, stacks: &mut Stacks, node: StackNode) -> StackId {
        match self.first_child.get(node.parent) {
            Some(&(frame, child)) if frame == node.frame && child != StackId::ROOT => child,
            _ => self.intern_slowly(stacks, node),
        }
    }

    fn intern_slowly(&mut self, stacks: &mut Stacks, node: StackNode) -> StackId {
        // Past the limit the tree stops growing, and the builder refuses to finish.
        if stacks.len() as u64 > limits::STACK_NODES.most {
            return node.parent;
        }
        let first = self.first_child.grown_to(node.parent);
        if first.1 != StackId::ROOT {
            return *self.later_children.entry(node).or_insert_with(|| stacks.0.push(node));
        }
        *first = (node.frame, stacks.0.push(node));
        first.1
    }
}
