//! The stacks that events refer to. Their ids hold until the next sequence point.

use std::ops::Range;

use hashbrown::HashMap;

use super::cursor::Cursor;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::text::offset_in;
use crate::model::{FrameId, ProfileBuilder, StackId, Symbol, UNKNOWN};

/// The state of code in which a stack was looked up. It holds for as long as this stays the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Epoch {
    pub(super) pid: Option<i64>,
    /// How often an address has changed its meaning.
    pub(super) changes: u64,
}

struct Stack {
    /// Where its addresses are in [`Stacks::bytes`], innermost first.
    place: Range<usize>,
    known: Option<(Epoch, StackId)>,
}

pub(super) struct Stacks {
    pointer_size: usize,
    bytes: Vec<u8>,
    by_id: HashMap<u32, Stack>,
    /// The most memory that the stacks between two sequence points have taken.
    most_bytes: usize,
    unknown: FrameId,
}

impl Stacks {
    pub(super) fn new(pointer_size: usize, profile: &mut ProfileBuilder) -> Self {
        let unknown = profile.frame(Symbol::native(UNKNOWN));
        Self { pointer_size, bytes: Vec::new(), by_id: HashMap::new(), most_bytes: 0, unknown }
    }

    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.by_id.clear();
    }

    /// `None` if the block is damaged.
    pub(super) fn read_block(&mut self, body: Cursor<'_>) -> Option<()> {
        let origin = self.bytes.len();
        self.bytes.extend_from_slice(body.0);
        let mut rest = body;
        let first_id = rest.u32()?;
        for index in 0..rest.u32()? {
            let size = rest.u32()? as usize;
            let start = origin + offset_in(body.0, rest.take(size)?.0);
            let stack = Stack { place: start..start + size, known: None };
            self.by_id.insert(first_id.wrapping_add(index), stack);
        }
        rest.is_empty().then_some(())
    }

    /// Charges whatever the stacks now take beyond what they ever took.
    pub(super) fn charge(&mut self, budget: &Budget) -> Result<()> {
        let bytes = self.bytes.len() + self.by_id.len() * 2 * size_of::<Stack>();
        let growth = bytes.saturating_sub(self.most_bytes);
        self.most_bytes += growth;
        budget.hold(growth)
    }

    /// `find` is given each address and whether a call returns to it. `None` if there is no such id.
    #[inline]
    pub(super) fn resolve(
        &mut self,
        id: u32,
        epoch: Epoch,
        find: impl Fn(u64, bool) -> Option<FrameId>,
        profile: &mut ProfileBuilder,
    ) -> Option<StackId> {
        let Some(stack) = self.by_id.get_mut(&id) else {
            // An event without a stack has the id 0.
            return (id == 0).then_some(StackId::ROOT);
        };
        if let Some((_, known)) = stack.known.filter(|&(known, _)| known == epoch) {
            return Some(known);
        }
        let pointers = self.bytes[stack.place.clone()].chunks_exact(self.pointer_size);
        let frames = pointers.enumerate().rev().map(|(depth, pointer)| {
            let address = Cursor(pointer).u64().or_else(|| Cursor(pointer).u32().map(u64::from));
            address.and_then(|address| find(address, depth > 0)).unwrap_or(self.unknown)
        });
        let resolved = profile.extend_stack(StackId::ROOT, frames);
        stack.known = Some((epoch, resolved));
        Some(resolved)
    }
}
