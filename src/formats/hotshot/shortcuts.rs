//! Where an event led from a stack the last time, so that a repeat of it takes one comparison.

use std::hash::{BuildHasher, Hash};

use hashbrown::DefaultHashBuilder;

use crate::base::error::Result;
use crate::model::{Id, StackId, Table};

const FIRST_SLOTS: usize = 1 << 8;
const MOST_SLOTS: usize = 1 << 16;

#[derive(Clone, Copy, Default)]
struct Shortcut<E> {
    from: StackId,
    event: E,
    to: StackId,
}

impl<E: Eq> Shortcut<E> {
    fn is_for(&self, event: E) -> bool {
        self.event == event && !self.is_empty()
    }

    /// No event leads to the root.
    fn is_empty(&self) -> bool {
        self.to == StackId::ROOT
    }
}

pub(super) struct Shortcuts<E> {
    /// The first from each stack. Most have no other, and the stacks of one path lie side by side.
    firsts: Table<StackId, Shortcut<E>>,
    /// Each later one has one possible slot, and displaces what was there. A hash map would probe,
    /// and every event of a log waits for the look-up before it.
    slots: Vec<Shortcut<E>>,
    hasher: DefaultHashBuilder,
    misses: usize,
}

impl<E: Copy + Default> Default for Shortcuts<E> {
    fn default() -> Self {
        let slots = vec![Shortcut::default(); FIRST_SLOTS];
        Self { firsts: Table::default(), slots, hasher: DefaultHashBuilder::default(), misses: 0 }
    }
}

impl<E: Copy + Default + Eq + Hash> Shortcuts<E> {
    #[inline(always)]
    pub(super) fn follow(
        &mut self,
        from: StackId,
        event: E,
        work_out: impl FnOnce() -> Result<StackId>,
    ) -> Result<StackId> {
        let first = self.firsts.get(from).filter(|it| it.is_for(event));
        let later = || {
            Some(&self.slots[self.slot(from, event)])
                .filter(|it| it.from == from && it.is_for(event))
        };
        if let Some(known) = first.or_else(later) {
            return Ok(known.to);
        }
        let to = work_out()?;
        self.remember(Shortcut { from, event, to });
        Ok(to)
    }

    /// The stack stays out of the hash, which can then be made before the stack is known.
    #[inline(always)]
    fn slot(&self, from: StackId, event: E) -> usize {
        (self.hasher.hash_one(event) as usize).wrapping_add(from.index()) & (self.slots.len() - 1)
    }

    #[inline(never)]
    fn remember(&mut self, shortcut: Shortcut<E>) {
        let first = self.firsts.grown_to(shortcut.from);
        if first.is_empty() {
            *first = shortcut;
            return;
        }
        self.misses += 1;
        let mut displaced = Vec::new();
        if self.misses > self.slots.len() / 4 && self.slots.len() < MOST_SLOTS {
            let more = vec![Shortcut::default(); self.slots.len() * 4];
            displaced = std::mem::replace(&mut self.slots, more);
        }
        for shortcut in displaced.into_iter().filter(|it| !it.is_empty()).chain([shortcut]) {
            let slot = self.slot(shortcut.from, shortcut.event);
            self.slots[slot] = shortcut;
        }
    }
}
