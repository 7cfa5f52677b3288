//! Grouping values by an id, in time that is linear in both.

use std::cmp::Ordering;
use std::marker::PhantomData;
use std::ops::Index;

use super::table::Id;

/// The children of every node of a tree, side by side in one vector.
pub(crate) struct Children<P, C = P> {
    starts: Vec<u32>,
    children: Vec<C>,
    parent: PhantomData<fn(P)>,
}

impl<P: Id, C: Copy> Index<P> for Children<P, C> {
    type Output = [C];

    #[inline]
    fn index(&self, parent: P) -> &[C] {
        self.of(parent)
    }
}

impl<P: Id, C: Copy> Children<P, C> {
    /// `links` gives (parent, child) pairs among `len` nodes. Siblings keep their order.
    pub(crate) fn new(len: usize, links: impl Iterator<Item = (P, C)> + Clone) -> Self {
        // A store whose address waits for memory holds up the loads after it. So each step is a
        // pass of its own, which makes this three times as fast on a large table.
        let mut places: Vec<u32> = links.clone().map(|(parent, _)| parent.index() as u32).collect();
        let mut starts = vec![0_u32; len + 2];
        places.iter().for_each(|&parent| starts[parent as usize + 2] += 1);
        for at in 2..starts.len() {
            starts[at] += starts[at - 1];
        }
        for place in &mut places {
            let next = &mut starts[*place as usize + 1];
            *place = std::mem::replace(next, *next + 1);
        }
        starts.pop();
        let any = links.clone().next();
        let mut children = any.map_or_else(Vec::new, |(_, child)| vec![child; places.len()]);
        links.zip(places).for_each(|((_, child), place)| children[place as usize] = child);
        Self { starts, children, parent: PhantomData }
    }

    #[inline]
    pub(crate) fn of(&self, parent: P) -> &[C] {
        let at = parent.index();
        &self.children[self.starts[at] as usize..self.starts[at + 1] as usize]
    }

    /// Puts each parent's children in order.
    pub(crate) fn sorted_by(mut self, compare: impl Fn(&C, &C) -> Ordering) -> Self {
        for bounds in self.starts.windows(2) {
            self.children[bounds[0] as usize..bounds[1] as usize].sort_unstable_by(&compare);
        }
        self
    }

    /// All the children, in the order of their parents.
    pub(crate) fn into_vec(self) -> Vec<C> {
        self.children
    }
}
