//! Vectors indexed by typed ids.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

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

impl<I: Id> Table<I, bool> {
    /// A table of this length, which is true at the given ids.
    pub(crate) fn marking(len: usize, ids: impl Iterator<Item = I>) -> Self {
        let mut marks = Self::filled(false, len);
        ids.for_each(|id| marks[id] = true);
        marks
    }

    /// The ids at which it is true.
    pub(crate) fn marked(&self) -> impl DoubleEndedIterator<Item = I> + Clone {
        self.iter().filter(|&(_, &is_marked)| is_marked).map(|(id, _)| id)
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

/// An optional id in four bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link<I>(Option<NonZeroU32>, PhantomData<I>);

impl<I> Default for Link<I> {
    fn default() -> Self {
        Self(None, PhantomData)
    }
}

impl<I: Id> Link<I> {
    #[inline]
    pub(crate) fn to(id: I) -> Self {
        Self(NonZeroU32::new(id.index() as u32 + 1), PhantomData)
    }

    #[inline]
    pub(crate) fn get(self) -> Option<I> {
        self.0.map(|number| I::from_index(number.get() as usize - 1))
    }
}
