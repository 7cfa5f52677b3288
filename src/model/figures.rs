//! A list of costs by key and metric, of which a call graph has three.

use super::children::Children;
use super::metric::MetricId;
use super::table::Id;
use crate::base::error::{Error, Result};
use crate::base::limits;

/// A list is sorted while it grows only to keep repeated keys from piling up. One input seldom has
/// more new entries than this for each id.
const NEW_ENTRIES_PER_ID: usize = 8;
const MOST_NEW_ENTRIES: usize = 1 << 22;

/// What a cost can be of.
pub(crate) trait Key: Copy + Ord {
    type Leader: Id;

    /// The id that it is ordered by first.
    fn leader(self) -> Self::Leader;
}

impl<I: Id + Ord> Key for I {
    type Leader = Self;

    fn leader(self) -> Self {
        self
    }
}

/// In a finished profile the entries are distinct, and sorted by key and then by metric. While it
/// is built, a cost may be there in several parts.
#[derive(Clone, Debug)]
pub(crate) struct Figures<K> {
    entries: Vec<(K, MetricId, i64)>,
    /// How many entries there were when they were last distinct.
    settled: usize,
}

impl<K> Default for Figures<K> {
    fn default() -> Self {
        Self { entries: Vec::new(), settled: 0 }
    }
}

impl<K: Key> Figures<K> {
    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (K, MetricId, i64)> + Clone {
        self.entries.iter().copied()
    }

    /// Each key, as often as it has a metric.
    pub(crate) fn keys(&self) -> impl Iterator<Item = K> {
        self.iter().map(|(key, ..)| key)
    }

    /// The keys, less those that repeat the one before.
    pub(crate) fn distinct_keys(&self) -> impl Iterator<Item = K> {
        self.entries.chunk_by(|a, b| a.0 == b.0).map(|same| same[0].0)
    }

    /// A cost of a finished profile.
    pub(crate) fn get(&self, key: K, metric: MetricId) -> Option<i64> {
        let found = self.entries.binary_search_by_key(&(key, metric), |it| (it.0, it.1));
        found.ok().map(|at| self.entries[at].2)
    }

    pub(crate) fn retain(&mut self, keeps: impl Fn(K) -> bool) {
        self.entries.retain(|&(key, ..)| keeps(key));
    }

    /// `ids` is the profile's [`code_size`](super::Profile::code_size).
    #[inline]
    pub(super) fn add(&mut self, key: K, metric: MetricId, cost: i64, ids: usize) -> Result<()> {
        self.entries.push((key, metric, cost));
        let grown = (self.settled + self.settled / 2).min(limits::GRAPH_ENTRIES.most as usize);
        let is_due = self.entries.len() > grown + MOST_NEW_ENTRIES.min(ids * NEW_ENTRIES_PER_ID);
        if is_due { self.settle() } else { Ok(()) }
    }

    pub(super) fn renumber(&mut self, new_key: impl Fn(K) -> K) -> Result<()> {
        self.entries.iter_mut().for_each(|(key, ..)| *key = new_key(*key));
        self.settle()
    }

    /// Sorts the entries, and sums the parts of each cost.
    pub(super) fn settle(&mut self) -> Result<()> {
        let leaders = self.keys().map(|key| key.leader().index() + 1).max().unwrap_or(0);
        self.entries = Children::new(leaders, self.iter().map(|entry| (entry.0.leader(), entry)))
            .sorted_by(Ord::cmp)
            .into_vec();
        let mut overflows = false;
        self.entries.dedup_by(|(key, metric, part), (kept_key, kept_metric, sum)| {
            let is_same = key == kept_key && metric == kept_metric;
            if is_same {
                overflows |= sum.checked_add(*part).is_none();
                *sum = sum.wrapping_add(*part);
            }
            is_same
        });
        self.settled = self.entries.len();
        if overflows { Err(Error::overflow()) } else { limits::GRAPH_ENTRIES.check(self.settled) }
    }
}
