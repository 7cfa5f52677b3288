//! How long each of the runtime's samples lasts.
//!
//! The sampler stops the program, takes one sample of each managed thread, and then sleeps for its
//! interval. Such a round takes longer than the interval, at times by far, so each sample lasts
//! from the start of its round to the start of the next.

use crate::base::error::Result;
use crate::model::{Id, MetricId, ProfileBuilder, SampleKey};

pub(super) struct Rounds {
    time: MetricId,
    samples: MetricId,
    /// The stated interval, in nanoseconds.
    interval: i64,
    /// Counted from 1.
    number: u64,
    start: i64,
    /// The samples of the current round.
    keys: Vec<SampleKey>,
    /// For each thread, the number of the last round that it was in.
    last_rounds: Vec<u64>,
}

impl Rounds {
    pub(super) fn new(time: MetricId, samples: MetricId, interval: i64) -> Self {
        Self {
            time,
            samples,
            interval,
            number: 1,
            start: 0,
            keys: Vec::new(),
            last_rounds: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn push(
        &mut self,
        key: SampleKey,
        now: i64,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let thread = key.thread.index();
        if thread >= self.last_rounds.len() {
            self.last_rounds.resize(thread + 1, 0);
        }
        if self.last_rounds[thread] == self.number {
            self.end(now.saturating_sub(self.start).max(0), profile)?;
        }
        if self.keys.is_empty() {
            self.start = now;
        }
        self.last_rounds[thread] = self.number;
        self.keys.push(key);
        Ok(())
    }

    /// Ends a round that has no next, as at the end or where samples were dropped. All that is
    /// known of its length is the sleep that follows it.
    pub(super) fn break_off(&mut self, profile: &mut ProfileBuilder) -> Result<()> {
        self.end(self.interval, profile)
    }

    fn end(&mut self, length: i64, profile: &mut ProfileBuilder) -> Result<()> {
        if !self.keys.is_empty() {
            profile.note_time(self.start.saturating_add(length));
        }
        self.number += 1;
        let values = [(self.time, length), (self.samples, 1)];
        self.keys.drain(..).try_for_each(|key| profile.add_at(key, self.start, &values))
    }
}
