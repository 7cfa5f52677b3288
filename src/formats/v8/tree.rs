//! The nodes of one profile. They come in any order, and may be named before they are defined.

use hashbrown::HashMap;

use super::node::{Node, Ticks};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::model::{FrameId, ProfileBuilder, StackId, Symbol, Table, UNKNOWN, id};

id!(
    /// A node's place in its tree's tables.
    pub(in crate::formats) Slot
);

/// Ids are nearly always 1, 2, 3, so those not far beyond the number of nodes index a vector.
const DENSE_SLACK: usize = 1 << 10;

#[derive(Clone, Copy, Default, PartialEq)]
enum Definition {
    #[default]
    Missing,
    Root,
    Frame(FrameId),
}

#[derive(Clone, Copy, Default)]
struct Link {
    definition: Definition,
    parent: Option<Slot>,
}

#[derive(Default)]
pub(in crate::formats) struct Tree {
    /// Each id's slot plus one, or zero.
    dense: Vec<u32>,
    sparse: HashMap<i64, Slot>,
    links: Table<Slot, Link>,
    /// Each node's `hitCount`, or in a heap profile its `selfSize`.
    pub(in crate::formats) own_weights: Table<Slot, i64>,
    /// The ticks that no sample has been given yet.
    ticks: HashMap<Slot, Vec<Ticks>>,
}

/// The stack of one node.
#[derive(Clone, Copy)]
pub(in crate::formats) struct Placed {
    pub(in crate::formats) stack: StackId,
    /// Neither the node nor any of its ancestors is missing.
    pub(in crate::formats) is_whole: bool,
}

/// The warning for a sample whose stack is not whole.
pub(in crate::formats) fn missing_node() -> Warning {
    Warning::repaired("a sample names a node that is missing, which stands as [unknown]")
}

impl Tree {
    /// The slot of the node with an id, which is made when the id is first seen.
    #[inline(always)]
    pub(in crate::formats) fn slot(&mut self, id: i64) -> Slot {
        match usize::try_from(id).ok().and_then(|at| self.dense.get(at)?.checked_sub(1)) {
            Some(index) => Slot(index),
            None => self.sparse_or_new_slot(id),
        }
    }

    #[inline(never)]
    fn sparse_or_new_slot(&mut self, id: i64) -> Slot {
        let known = self.sparse.get(&id).copied();
        // The tree stops growing here, and is refused when it is placed.
        if known.is_none() && self.check_size().is_err() {
            return Slot::default();
        }
        let slot = known.unwrap_or_else(|| self.unnamed_slot());
        match usize::try_from(id) {
            Ok(at) if at < self.links.len() * 8 + DENSE_SLACK => {
                self.dense.resize(self.dense.len().max(at + 1), 0);
                self.dense[at] = slot.0 + 1;
            }
            _ if known.is_none() => drop(self.sparse.insert(id, slot)),
            _ => {}
        }
        slot
    }

    /// A slot for a node that has no id, or whose id the caller looks up itself.
    pub(in crate::formats) fn unnamed_slot(&mut self) -> Slot {
        self.links.push(Link::default())
    }

    /// A sample can name a new node in two bytes, so the budget for input does not bound a tree.
    pub(in crate::formats) fn check_size(&self) -> Result<()> {
        limits::TREE_NODES.check(self.links.len())
    }

    /// `frame` is `None` for the root.
    pub(in crate::formats) fn define(&mut self, slot: Slot, frame: Option<FrameId>) {
        self.links[slot].definition = frame.map_or(Definition::Root, Definition::Frame);
    }

    pub(in crate::formats) fn link(&mut self, parent: Slot, child: Slot) {
        self.links[child].parent = Some(parent);
    }

    /// `frame` is what the node's call frame means.
    pub(in crate::formats) fn add(&mut self, node: &Node<'_>, frame: Option<FrameId>) {
        let slot = self.slot(node.id);
        self.define(slot, frame);
        if let Some(parent) = node.parent {
            let parent = self.slot(parent);
            self.link(parent, slot);
        }
        for &child in node.children.iter().flatten() {
            let child = self.slot(child);
            self.link(slot, child);
        }
        if let Some(hits) = node.hit_count {
            *self.own_weights.grown_to(slot) = hits;
        }
        if let Some(ticks) = &node.position_ticks {
            self.ticks
                .insert(slot, ticks.iter().filter(|entry| entry.ticks > 0).copied().collect());
        }
    }

    /// Takes up to `most` of a node's ticks that share a line. The line is 0 once they run out.
    #[inline(always)]
    pub(super) fn take_ticks(&mut self, slot: Slot, most: i64) -> (u32, i64) {
        if self.ticks.is_empty() {
            return (0, most);
        }
        let Some(entries) = self.ticks.get_mut(&slot) else { return (0, most) };
        let Some(entry) = entries.pop() else { return (0, most) };
        if entry.ticks > most {
            entries.push(Ticks { ticks: entry.ticks - most, ..entry });
        }
        (entry.line.try_into().unwrap_or(0), entry.ticks.min(most))
    }

    /// Every node's stack. One that is missing stands as `[unknown]`.
    pub(in crate::formats) fn place(
        &self,
        profile: &mut ProfileBuilder,
    ) -> Result<Table<Slot, Placed>> {
        const AT_ROOT: Placed = Placed { stack: StackId::ROOT, is_whole: true };
        self.check_size()?;
        let mut placed: Table<Slot, Option<Placed>> = Table::filled(None, self.links.len());
        let mut unplaced = Vec::new();
        for start in self.links.ids() {
            let mut next = Some(start);
            while let Some(slot) = next.filter(|&slot| placed[slot].is_none()) {
                if unplaced.len() == self.links.len() {
                    return Err(Error::malformed("the nodes form a cycle"));
                }
                unplaced.push(slot);
                next = self.links[slot].parent;
            }
            let mut here = next.and_then(|slot| placed[slot]).unwrap_or(AT_ROOT);
            while let Some(slot) = unplaced.pop() {
                here = match self.links[slot].definition {
                    Definition::Root => here,
                    Definition::Frame(frame) => {
                        Placed { stack: profile.stack(here.stack, frame), ..here }
                    }
                    Definition::Missing => {
                        let unknown = profile.frame(Symbol::native(UNKNOWN));
                        Placed { stack: profile.stack(here.stack, unknown), is_whole: false }
                    }
                };
                placed[slot] = Some(here);
            }
        }
        Ok(placed.values().map(|placed| placed.unwrap_or(AT_ROOT)).collect())
    }
}
