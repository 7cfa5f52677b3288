//! The one bound on what a reader keeps of its input, beside the profile that it builds.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::error::Result;
use super::limits;

/// Counts the bytes that are held for one input. Its clones share the count.
#[derive(Clone, Debug, Default)]
pub(crate) struct Budget(Arc<AtomicUsize>);

impl Budget {
    /// Counts bytes that are about to be held.
    pub(crate) fn hold(&self, bytes: usize) -> Result<()> {
        limits::HELD_BYTES.check(bytes)?;
        limits::HELD_BYTES.check(self.0.fetch_add(bytes, Ordering::Relaxed).saturating_add(bytes))
    }

    /// Makes room for more items in a list, and counts whatever the list grows by.
    #[inline]
    pub(crate) fn reserve<T>(&self, list: &mut Vec<T>, more: usize) -> Result<()> {
        if list.capacity() - list.len() >= more {
            return Ok(());
        }
        // Doubling would let half of the budget go to room that is never used.
        let more = more.max(list.len() / 4).max(4);
        self.hold(more.saturating_mul(size_of::<T>()))?;
        list.reserve_exact(more);
        Ok(())
    }
}
