//! Keeping the rows of a table distinct.

use std::hash::{BuildHasher, Hash};

use hashbrown::{DefaultHashBuilder, HashTable};

use super::table::{Id, Link, Table};

/// A table of fewer rows stays in the processor's cache by itself.
const ROWS_IN_CACHE: usize = 1 << 13;

/// A hash index that keeps the rows of a [`Table`] distinct.
///
/// It stores a short hash beside each id, so that growing never has to visit the rows.
#[derive(Clone, Debug)]
pub(crate) struct Interner<I> {
    ids: HashTable<(u32, I)>,
    hasher: DefaultHashBuilder,
}

impl<I> Default for Interner<I> {
    fn default() -> Self {
        Self { ids: HashTable::new(), hasher: DefaultHashBuilder::default() }
    }
}

impl<I: Id> Interner<I> {
    #[inline]
    pub(crate) fn intern<T: Hash + Eq>(&mut self, table: &mut Table<I, T>, value: T) -> I {
        self.find(&value, |id| table[id] == value)
            .unwrap_or_else(|hash| self.insert(hash, table.push(value)))
    }

    /// Like [`Self::intern`], for a value that is costly to copy unless it is new.
    pub(crate) fn intern_copy<T: Hash + Eq + Clone>(
        &mut self,
        table: &mut Table<I, T>,
        value: &T,
    ) -> I {
        self.find(value, |id| table[id] == *value)
            .unwrap_or_else(|hash| self.insert(hash, table.push(value.clone())))
    }

    /// Brings into the processor's cache what interning these values will read. `peek` must
    /// read a byte of what a row is compared by.
    ///
    /// In a large table one look-up waits for memory two or three times in turn. Each step here is
    /// taken for all the values before the next, so that they wait together.
    pub(crate) fn expect(&self, values: impl Iterator<Item: Hash>, peek: impl Fn(I) -> u8) {
        if self.ids.len() < ROWS_IN_CACHE {
            return;
        }
        let hashes: Vec<u32> = values.map(|value| self.hash(value)).collect();
        // A new value goes into the bucket that its hash ends in, or one close to it.
        let homes = hashes.iter().map(|&hash| hash as usize & (self.ids.num_buckets() - 1));
        let near = homes.flat_map(|home| [home, home ^ 1]).filter_map(|at| self.ids.get_bucket(at));
        std::hint::black_box(near.fold(0, |all, &(hash, _)| all ^ hash));
        let find = |hash| self.ids.find(widened(hash), |&(other, _)| other == hash);
        let rows: Vec<I> = hashes.into_iter().filter_map(find).map(|&(_, id)| id).collect();
        std::hint::black_box(rows.iter().fold(0, |all, &id| all ^ peek(id)));
    }

    #[inline]
    fn hash(&self, value: impl Hash) -> u32 {
        self.hasher.hash_one(value) as u32
    }

    /// The row that holds a value, or else the hash for [`Self::insert`].
    #[inline]
    pub(super) fn find(&self, value: impl Hash, holds_it: impl Fn(I) -> bool) -> Result<I, u32> {
        let hash = self.hash(value);
        let known = self.ids.find(widened(hash), |&(other, id)| other == hash && holds_it(id));
        known.map(|&(_, id)| id).ok_or(hash)
    }

    #[inline]
    pub(super) fn insert(&mut self, hash: u32, id: I) -> I {
        self.ids.insert_unique(widened(hash), (hash, id), |&(hash, _)| widened(hash));
        id
    }
}

/// A `peek` for [`Interner::expect`] at a text, whose ends may be in two lines of the cache.
#[inline]
pub(crate) fn both_ends(text: &[u8]) -> u8 {
    text.first().zip(text.last()).map_or(0, |(first, last)| first ^ last)
}

/// The hash table draws on both ends of a word.
#[inline]
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// An [`Interner`] for rows that each belong to an owner, as frames do to their function.
///
/// Most owners have few rows, which were added at about the same time. So such rows are
/// chained to their owner, and finding one stays within memory that the processor has at hand.
#[derive(Clone, Debug)]
pub(crate) struct ChainedInterner<O, I> {
    /// The start of each owner's chain.
    newest: Table<O, Link<I>>,
    /// What follows each row in its chain.
    older: Table<I, Link<I>>,
    /// The owners with too many rows for a chain, and those rows.
    is_crowded: Table<O, bool>,
    unchained: Interner<I>,
}

impl<O, I> Default for ChainedInterner<O, I> {
    fn default() -> Self {
        Self {
            newest: Table::default(),
            older: Table::default(),
            is_crowded: Table::default(),
            unchained: Interner::default(),
        }
    }
}

impl<O: Id, I: Id> ChainedInterner<O, I> {
    const LONGEST_CHAIN: usize = 8;

    /// Like [`Interner::expect`], for the newest row of each of these owners.
    pub(crate) fn expect(&self, owners: impl Iterator<Item = O>, peek: impl Fn(I) -> u8) {
        let links: Vec<Link<I>> =
            owners.filter_map(|owner| self.newest.get(owner).copied()).collect();
        let rows = links.into_iter().filter_map(Link::get);
        std::hint::black_box(rows.fold(0, |all, id| all ^ peek(id)));
    }

    /// Equal values must come with the same owner.
    #[inline]
    pub(crate) fn intern<T: Hash + Eq>(
        &mut self,
        table: &mut Table<I, T>,
        owner: O,
        value: T,
    ) -> I {
        if self.is_crowded.get(owner) == Some(&true) {
            return self.unchained.intern(table, value);
        }
        let newest = self.newest.grown_to(owner);
        let mut link = *newest;
        for _ in 0..Self::LONGEST_CHAIN {
            let Some(id) = link.get() else {
                let id = table.push(value);
                *self.older.grown_to(id) = std::mem::replace(newest, Link::to(id));
                return id;
            };
            if table[id] == value {
                return id;
            }
            link = self.older[id];
        }
        self.unchain(table, owner);
        self.unchained.intern(table, value)
    }

    #[inline(never)]
    fn unchain<T: Hash>(&mut self, table: &Table<I, T>, owner: O) {
        *self.is_crowded.grown_to(owner) = true;
        let newest = std::mem::take(&mut self.newest[owner]);
        for id in std::iter::successors(newest.get(), |&id| self.older[id].get()) {
            self.unchained.insert(self.unchained.hash(&table[id]), id);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{FrameId, FunctionId};

    #[test]
    fn a_row_keeps_its_id_when_its_chain_is_given_up() {
        let mut interner: ChainedInterner<FunctionId, FrameId> = ChainedInterner::default();
        let mut table = Table::default();
        for newest in 0..60 {
            for value in 0..=newest {
                let id = interner.intern(&mut table, FunctionId::from_index(value % 3), value);
                assert_eq!(id.index(), value);
            }
        }
    }
}
