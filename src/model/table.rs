//! Vectors indexed by typed ids, and interning on top of them.

use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use hashbrown::{DefaultHashBuilder, HashTable};

/// A position in one kind of table.
pub(crate) trait Id: Copy + Eq {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares an [`Id`]. The limits keep every table far below `u32::MAX` rows.
macro_rules! id {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(u32);

        impl $crate::model::Id for $name {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use id;

/// A vector that only ids of the type `I` can index.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Table<I, T>(Vec<T>, PhantomData<fn(I)>);

impl<I: Id, T> Table<I, T> {
    pub(crate) fn filled(value: T, len: usize) -> Self
    where
        T: Clone,
    {
        Self(vec![value; len], PhantomData)
    }

    #[inline]
    pub(crate) fn push(&mut self, value: T) -> I {
        self.0.push(value);
        I::from_index(self.0.len() - 1)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(crate) fn get(&self, id: I) -> Option<&T> {
        self.0.get(id.index())
    }

    /// The row, after padding the table with defaults if it is too short.
    #[inline]
    pub(crate) fn grown_to(&mut self, id: I) -> &mut T
    where
        T: Default,
    {
        if id.index() >= self.0.len() {
            self.pad(id.index() + 1);
        }
        &mut self[id]
    }

    #[inline(never)]
    fn pad(&mut self, len: usize)
    where
        T: Default,
    {
        self.0.resize_with(len, T::default);
    }

    pub(crate) fn ids(&self) -> impl DoubleEndedIterator<Item = I> + Clone + use<I, T> {
        (0..self.0.len()).map(I::from_index)
    }

    pub(crate) fn values(&self) -> std::slice::Iter<'_, T> {
        self.0.iter()
    }

    pub(crate) fn into_values(self) -> std::vec::IntoIter<T> {
        self.0.into_iter()
    }

    pub(crate) fn values_mut(&mut self) -> std::slice::IterMut<'_, T> {
        self.0.iter_mut()
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = (I, &T)> + Clone {
        self.0.iter().enumerate().map(|(index, value)| (I::from_index(index), value))
    }
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<I, T> FromIterator<T> for Table<I, T> {
    fn from_iter<V: IntoIterator<Item = T>>(values: V) -> Self {
        Self(Vec::from_iter(values), PhantomData)
    }
}

impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for Table<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.index()]
    }
}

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

    /// The row that holds a value, or else the hash for [`Self::insert`].
    #[inline]
    pub(super) fn find(&self, value: impl Hash, holds_it: impl Fn(I) -> bool) -> Result<I, u32> {
        let hash = self.hasher.hash_one(value) as u32;
        let known = self.ids.find(widened(hash), |&(other, id)| other == hash && holds_it(id));
        known.map(|&(_, id)| id).ok_or(hash)
    }

    #[inline]
    pub(super) fn insert(&mut self, hash: u32, id: I) -> I {
        self.ids.insert_unique(widened(hash), (hash, id), |&(hash, _)| widened(hash));
        id
    }
}

/// The hash table draws on both ends of a word.
#[inline]
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
