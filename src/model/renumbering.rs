//! Putting the rows of a table in another order.

use super::table::{Id, Table};

/// A new numbering for some rows of a table.
pub(super) struct Renumbering<Old, New = Old> {
    pub(super) old_ids: Table<New, Old>,
    /// The new id of a row that is left out means nothing.
    pub(super) new_ids: Table<Old, New>,
}

impl<Old: Id, New: Id> Renumbering<Old, New> {
    /// Takes the rows to keep, out of `len`, in their new order.
    pub(super) fn new(len: usize, order: impl IntoIterator<Item = Old>) -> Self {
        let old_ids: Table<New, Old> = order.into_iter().collect();
        let mut new_ids = Table::filled(New::from_index(0), len);
        old_ids.iter().for_each(|(new, &old)| new_ids[old] = new);
        Self { old_ids, new_ids }
    }

    pub(super) fn by_key<K: Ord>(used: &Table<Old, bool>, key: impl Fn(Old) -> K) -> Self {
        let mut order: Vec<Old> = used.marked().collect();
        order.sort_unstable_by_key(|&id| key(id));
        Self::new(used.len(), order)
    }

    /// The new table, from what `row` gives for each old id.
    pub(super) fn table<T>(&self, row: impl FnMut(Old) -> T) -> Table<New, T> {
        self.old_ids.values().copied().map(row).collect()
    }
}
