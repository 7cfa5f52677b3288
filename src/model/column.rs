//! One metric's value for each row, in memory that follows the values that are not zero.

use std::collections::BTreeMap;

use super::samples::RowId;
use super::table::Id;

/// A stretch of rows is stored with its zeros only if one in this many has a value.
pub(super) const MOST_ROWS_PER_VALUE: usize = 16;

/// Most metrics have a value in most rows. With hundreds of perf events, each has one in few.
#[derive(Clone, Debug, Default)]
pub(super) struct Column {
    /// The first rows, every one of them.
    packed: Vec<i64>,
    /// The later rows that have a value.
    scattered: BTreeMap<RowId, i64>,
}

impl Column {
    #[inline]
    pub(super) fn get(&self, row: RowId) -> i64 {
        self.packed.get(row.index()).or_else(|| self.scattered.get(&row)).copied().unwrap_or(0)
    }

    /// The values that are not zero, in the order of their rows.
    pub(super) fn iter(&self) -> impl Iterator<Item = (RowId, i64)> {
        let packed = self.packed.iter().enumerate().map(|(at, &it)| (RowId::from_index(at), it));
        let scattered = self.scattered.iter().map(|(&row, &value)| (row, value));
        packed.chain(scattered).filter(|&(_, value)| value != 0)
    }

    /// Returns whether this gave the row its first value. The caller has checked that sums fit.
    #[inline(always)]
    pub(super) fn add(&mut self, row: RowId, value: i64) -> bool {
        let sum = match self.packed.get_mut(row.index()) {
            Some(sum) => sum,
            None if value == 0 => return false,
            None => self.beyond_packed(row),
        };
        let is_first = *sum == 0 && value != 0;
        *sum += value;
        is_first
    }

    #[inline(never)]
    fn beyond_packed(&mut self, row: RowId) -> &mut i64 {
        let last = self.scattered.last_key_value().map_or(row, |(&last, _)| last.max(row));
        let more = last.index() + 1 - self.packed.len();
        let is_too_empty = more > (self.scattered.len() + 1) * MOST_ROWS_PER_VALUE;
        if is_too_empty || self.scattered.contains_key(&row) {
            return self.scattered.entry(row).or_default();
        }
        if self.packed.capacity() <= last.index() {
            // Doubling would let the largest profiles take twice the address space that they use.
            self.packed.reserve_exact(more + self.packed.len() / 4);
        }
        self.packed.resize(last.index() + 1, 0);
        while let Some((row, value)) = self.scattered.pop_first() {
            self.packed[row.index()] = value;
        }
        &mut self.packed[row.index()]
    }

    /// The same values, each in the row that `new_row` gives it among `rows`.
    pub(super) fn renumbered(&self, rows: usize, new_row: impl Fn(RowId) -> RowId) -> Self {
        let values = self.iter().map(|(row, value)| (new_row(row), value));
        if rows > self.iter().count() * MOST_ROWS_PER_VALUE {
            return Self { packed: Vec::new(), scattered: values.collect() };
        }
        let mut packed = vec![0; rows];
        values.for_each(|(row, value)| packed[row.index()] = value);
        Self { packed, scattered: BTreeMap::new() }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const ROWS: usize = 3_000;

    fn values_of(column: &Column) -> Vec<(usize, i64)> {
        column.iter().map(|(row, value)| (row.index(), value)).collect()
    }

    proptest! {
        #![proptest_config(crate::model::seeded())]

        #[test]
        fn it_holds_what_a_plain_vector_does_in_bounded_space(
            steps in prop::collection::vec((prop_oneof![0..100_usize, 0..ROWS], -2..3_i64), 0..500),
        ) {
            let mut column = Column::default();
            let mut plain = [0; ROWS];
            let mut firsts = 0;
            for (row, value) in steps {
                let is_first = column.add(RowId::from_index(row), value);
                prop_assert_eq!(is_first, plain[row] == 0 && value != 0);
                plain[row] += value;
                firsts += usize::from(is_first);
                prop_assert_eq!(column.get(RowId::from_index(row)), plain[row]);
                prop_assert!(column.packed.len() <= firsts * MOST_ROWS_PER_VALUE);
            }
            let expected = || plain.iter().copied().enumerate().filter(|&(_, value)| value != 0);
            prop_assert_eq!(values_of(&column), expected().collect::<Vec<_>>());

            let mirrored = column.renumbered(ROWS, |row| RowId::from_index(ROWS - 1 - row.index()));
            let expected = expected().rev().map(|(row, value)| (ROWS - 1 - row, value));
            prop_assert_eq!(values_of(&mirrored), expected.collect::<Vec<_>>());
        }
    }
}
