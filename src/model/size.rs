//! Keeping a profile within the limits while it is built.
//!
//! A table that has passed its limit stops growing, and hands out an old id for whatever is new.
//! The next new sample is then refused, as is finishing, so readers need check nothing themselves.

use super::builder::ProfileBuilder;
use super::profile::Profile;
use crate::base::error::Result;
use crate::base::limits::{self, Limit};

impl ProfileBuilder {
    /// Whether a table of this length must take no more rows.
    #[inline]
    pub(super) fn is_full(&self, limit: Limit, rows: usize) -> bool {
        rows as u64 > limit.most || rows > 0 && self.name_bytes as u64 > limits::NAME_BYTES.most
    }

    pub(crate) fn check_limits(&self) -> Result<()> {
        self.sizes().into_iter().try_for_each(|(limit, size)| limit.check(size))?;
        limits::METRICS.check(self.profile.metrics.len())
    }

    /// Whether this many builders like it would pass a limit between them.
    pub(crate) fn is_too_large_for(&self, builders: usize) -> bool {
        self.sizes()
            .into_iter()
            .any(|(limit, size)| size.saturating_mul(builders) as u64 > limit.most)
    }

    #[inline]
    fn sizes(&self) -> [(Limit, usize); 7] {
        let Profile { stacks, functions, frames, threads, label_sets, samples, .. } = &self.profile;
        [
            (limits::STACK_NODES, stacks.len()),
            (limits::FUNCTIONS, functions.len()),
            (limits::FRAMES, frames.len()),
            (limits::LABEL_SETS, label_sets.len()),
            (limits::THREADS, threads.len()),
            (limits::NAME_BYTES, self.name_bytes),
            (limits::VALUES, samples.most_stored()),
        ]
    }
}
