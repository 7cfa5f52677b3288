//! Keeping a profile within the limits while it is built.

use super::builder::ProfileBuilder;
use super::profile::Profile;
use crate::base::error::Result;
use crate::base::limits::{self, Limit};

impl ProfileBuilder {
    /// Adding a sample checks these too. Call it in a loop that makes stacks without adding any.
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
    fn sizes(&self) -> [(Limit, usize); 5] {
        let Profile { stacks, frames, threads, label_sets, samples, .. } = &self.profile;
        [
            (limits::STACKS, stacks.len()),
            (limits::SYMBOLS, frames.len() + label_sets.len()),
            (limits::THREADS, threads.len()),
            (limits::NAME_BYTES, self.name_bytes),
            (limits::VALUES, samples.most_stored()),
        ]
    }
}
