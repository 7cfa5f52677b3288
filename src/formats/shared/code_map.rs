//! What code is at each address, for runtimes that compile, move and drop code as they run.

use std::collections::BTreeMap;
use std::ops::Range;

/// Ranges of addresses that do not overlap, each with a value.
pub(crate) struct CodeMap<T> {
    /// The end and the value of each range, by its start.
    ranges: BTreeMap<u64, (u64, T)>,
}

impl<T> Default for CodeMap<T> {
    fn default() -> Self {
        Self { ranges: BTreeMap::new() }
    }
}

impl<T> CodeMap<T> {
    #[inline]
    pub(crate) fn find(&self, address: u64) -> Option<&T> {
        let (_, (end, value)) = self.ranges.range(..=address).next_back()?;
        (address < *end).then_some(value)
    }

    /// Adds a range. Code that it overlaps is gone as a whole, since its memory has been reused.
    pub(crate) fn insert(&mut self, range: Range<u64>, value: T) {
        if !range.is_empty() {
            self.clear(range.clone());
            self.ranges.insert(range.start, (range.end, value));
        }
    }

    /// Drops every range that overlaps this one.
    pub(crate) fn clear(&mut self, range: Range<u64>) {
        while let Some((&start, &(end, _))) = self.ranges.range(..range.end).next_back()
            && end > range.start
        {
            self.ranges.remove(&start);
        }
    }

    /// Takes out the range that begins at `start`, and gives its length and its value.
    pub(crate) fn remove(&mut self, start: u64) -> Option<(u64, T)> {
        self.ranges.remove(&start).map(|(end, value)| (end - start, value))
    }
}

/// The addresses of `size` bytes from `start`.
pub(crate) fn extent(start: u64, size: u64) -> Range<u64> {
    start..start.saturating_add(size)
}

#[cfg(test)]
mod tests {
    use super::CodeMap;

    #[test]
    fn new_code_evicts_all_that_it_touches_and_no_neighbour() {
        let mut map = CodeMap::default();
        for (range, name) in [(0..10, 'a'), (10..20, 'b'), (20..30, 'c'), (30..40, 'd')] {
            map.insert(range, name);
        }
        map.insert(15..30, 'e');
        let found = [9, 10, 15, 29, 30, 40].map(|address| map.find(address).copied());
        assert_eq!(found, [Some('a'), None, Some('e'), Some('e'), Some('d'), None]);
    }
}
