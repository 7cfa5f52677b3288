//! Replaying allocations and releases, in one pass and in memory that follows their kinds.
//!
//! What each kind held at the heap's peak is not known until the end, and copying all counts at
//! every new peak would be quadratic. Peaks are numbered instead, and a kind saves its count when
//! it first changes after one.

use super::LostLine;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::formats::shared::heap_metrics::HeapFigure;
use crate::model::{ProfileBuilder, StackId};

#[derive(Clone, Copy)]
pub(super) enum Change {
    Allocate,
    Release,
}

#[derive(Clone, Copy)]
pub(super) struct Event {
    pub(super) change: Change,
    /// The number of the block's kind.
    pub(super) kind: u64,
}

/// The blocks of one size from one stack. Each takes one line of the processor's cache.
#[repr(align(64))]
struct Kind {
    size: i64,
    stack: StackId,
    allocations: i64,
    temporary: i64,
    live: i64,
    /// The blocks that were live at the peak numbered `saved_peak`.
    live_at_saved_peak: i64,
    saved_peak: u64,
}

impl Kind {
    /// Must come before any change to `live`.
    #[inline]
    fn save(&mut self, latest_peak: u64) {
        if self.saved_peak != latest_peak {
            self.saved_peak = latest_peak;
            self.live_at_saved_peak = self.live;
        }
    }
}

#[derive(Default)]
pub(super) struct Heap {
    kinds: Vec<Kind>,
    live_bytes: i64,
    peak_bytes: i64,
    /// The number of times that `peak_bytes` has risen.
    latest_peak: u64,
    /// The kind of the last allocation, if nothing has been released since.
    just_allocated: Option<u64>,
}

impl Heap {
    pub(super) fn add_kind(&mut self, size: u64, stack: StackId, budget: &Budget) -> Result<()> {
        budget.reserve(&mut self.kinds, 1)?;
        self.kinds.push(Kind {
            size: size.try_into().map_err(|_| Error::overflow())?,
            stack,
            allocations: 0,
            temporary: 0,
            live: 0,
            live_at_saved_peak: 0,
            saved_peak: 0,
        });
        Ok(())
    }

    /// Reads these kinds, so that the waits for memory overlap.
    pub(super) fn prefetch(&mut self, numbers: impl Iterator<Item = u64>) {
        let sizes = numbers.filter_map(|number| Some(kind(&mut self.kinds, number)?.size));
        std::hint::black_box(sizes.fold(0, |mixed, size| mixed ^ size));
    }

    /// An event that fails changes nothing.
    #[inline(always)]
    pub(super) fn apply(&mut self, event: Event) -> Result<Result<(), LostLine>> {
        match event.change {
            Change::Allocate => self.allocate(event.kind),
            Change::Release => Ok(self.release(event.kind)),
        }
    }

    #[inline]
    fn allocate(&mut self, number: u64) -> Result<Result<(), LostLine>> {
        let Some(kind) = kind(&mut self.kinds, number) else { return Ok(Err(LostLine)) };
        self.live_bytes = self.live_bytes.checked_add(kind.size).ok_or_else(Error::overflow)?;
        kind.save(self.latest_peak);
        kind.allocations += 1;
        kind.live += 1;
        if self.live_bytes > self.peak_bytes {
            self.peak_bytes = self.live_bytes;
            self.latest_peak += 1;
        }
        self.just_allocated = Some(number);
        Ok(Ok(()))
    }

    /// heaptrack logs a release only if it logged the allocation, even when it was attached late.
    #[inline]
    fn release(&mut self, number: u64) -> Result<(), LostLine> {
        let kind = kind(&mut self.kinds, number).filter(|kind| kind.live > 0).ok_or(LostLine)?;
        kind.save(self.latest_peak);
        kind.live -= 1;
        kind.temporary += i64::from(self.just_allocated.take() == Some(number));
        self.live_bytes -= kind.size;
        Ok(())
    }

    /// What is live has leaked only if the recording reached its end.
    pub(super) fn add_to(self, profile: &mut ProfileBuilder, has_ended: bool) -> Result<()> {
        let [allocations, peak, left, temporary, allocated] = [
            HeapFigure::Allocations,
            HeapFigure::Peak,
            if has_ended { HeapFigure::Leaked } else { HeapFigure::Live },
            HeapFigure::Temporary,
            HeapFigure::Allocated,
        ]
        .map(|figure| profile.declare(figure.metric()));
        for mut kind in self.kinds.into_iter().filter(|kind| kind.allocations > 0) {
            kind.save(self.latest_peak);
            let bytes = |blocks: i64| blocks.checked_mul(kind.size).ok_or_else(Error::overflow);
            let values = [
                (allocations, kind.allocations),
                (peak, bytes(kind.live_at_saved_peak)?),
                (left, bytes(kind.live)?),
                (temporary, kind.temporary),
                (allocated, bytes(kind.allocations)?),
            ];
            profile.add(kind.stack, &values)?;
        }
        Ok(())
    }
}

/// Kinds are numbered from 0.
#[inline]
fn kind(kinds: &mut [Kind], number: u64) -> Option<&mut Kind> {
    kinds.get_mut(usize::try_from(number).ok()?)
}
