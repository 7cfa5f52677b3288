//! Values by range of addresses, where a later range replaces whatever it overlaps.

use std::collections::BTreeMap;
use std::ops::Range;

/// An address space: each address has the value that was last put there.
#[derive(Clone, Debug)]
pub(crate) struct RangeMap<T> {
    /// By start: the end and the value. No two overlap.
    ranges: BTreeMap<u64, (u64, T)>,
}

impl<T> Default for RangeMap<T> {
    fn default() -> Self {
        Self { ranges: BTreeMap::new() }
    }
}

impl<T: Copy> RangeMap<T> {
    pub(crate) fn insert(&mut self, range: Range<u64>, value: T) {
        if !range.is_empty() {
            self.remove(range.clone());
            self.ranges.insert(range.start, (range.end, value));
        }
    }

    /// Clears a range. The parts of other ranges that lie outside it stay.
    pub(crate) fn remove(&mut self, range: Range<u64>) {
        while let Some((&start, &(end, value))) = self.ranges.range(..range.end).next_back()
            && end > range.start
        {
            self.ranges.remove(&start);
            if end > range.end {
                self.ranges.insert(range.end, (end, value));
            }
            if start < range.start {
                self.ranges.insert(start, (range.start, value));
            }
        }
    }

    /// The value at an address, and the whole range that has it.
    pub(crate) fn get(&self, address: u64) -> Option<(Range<u64>, T)> {
        let (&start, &(end, value)) = self.ranges.range(..=address).next_back()?;
        (address < end).then_some((start..end, value))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_later_range_replaces_only_what_it_overlaps() {
        let mut map = super::RangeMap::default();
        map.insert(10..50, 'a');
        map.insert(60..70, 'b');
        map.insert(20..30, 'c');
        map.insert(45..65, 'd');
        let found = [9, 10, 20, 30, 45, 65, 70].map(|address| map.get(address));
        let expected = [(10..20, 'a'), (20..30, 'c'), (30..45, 'a'), (45..65, 'd'), (65..70, 'b')];
        assert_eq!(found[1..6], expected.map(Some));
        assert_eq!([&found[0], &found[6]], [&None, &None]);
    }
}
