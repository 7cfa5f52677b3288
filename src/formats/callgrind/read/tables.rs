//! The tables in which a file is summed. They count what they hold against the budget.

use std::hash::Hash;

use super::sums::EventId;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::model::{ChainedInterner, Id, Table};

/// The budget is shared among threads, so asking it for every row would be slow.
const ROWS_HELD_AT_ONCE: usize = 256;

/// A value that is looked for among the few others that have its owner.
pub(super) trait Owned: Hash + Eq {
    type Owner: Id;

    fn owner(&self) -> Self::Owner;
}

/// Values that each have one id, in the order in which the file first has them.
pub(super) struct Distinct<I, T: Owned> {
    pub(super) table: Table<I, T>,
    pub(super) index: ChainedInterner<T::Owner, I>,
    budget: Budget,
}

impl<I: Id, T: Owned> Distinct<I, T> {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { table: Table::default(), index: ChainedInterner::default(), budget: budget.clone() }
    }

    pub(super) fn id(&mut self, value: T) -> Result<I> {
        let known = self.table.len();
        let id = self.index.intern(&mut self.table, value.owner(), value);
        if id.index() == known && known.is_multiple_of(ROWS_HELD_AT_ONCE) {
            // The tables beside this one take about as much again, and all grow by doubling.
            self.budget.hold(ROWS_HELD_AT_ONCE * 4 * size_of::<T>())?;
        }
        Ok(id)
    }
}

/// A cost for each row and event. An event's column ends after the last row that has one.
pub(super) struct Costs<I> {
    columns: Table<EventId, Table<I, i64>>,
    budget: Budget,
}

impl<I: Id> Costs<I> {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { columns: Table::default(), budget: budget.clone() }
    }

    pub(super) fn get(&self, row: I, event: EventId) -> i64 {
        self.columns.get(event).and_then(|column| column.get(row)).copied().unwrap_or(0)
    }

    pub(super) fn add(&mut self, row: I, costs: &[(EventId, i64)]) -> Result<()> {
        for &(event, cost) in costs.iter().filter(|(_, cost)| *cost != 0) {
            let column = self.columns.grown_to(event);
            if let more @ 1.. = (row.index() + 1).saturating_sub(column.len()) {
                let more = more.max(ROWS_HELD_AT_ONCE.min(column.len()));
                self.budget.hold(more * size_of::<i64>())?;
                column.grown_to(I::from_index(column.len() + more - 1));
            }
            add(column.grown_to(row), cost)?;
        }
        Ok(())
    }
}

pub(super) fn add(sum: &mut i64, more: i64) -> Result<()> {
    *sum = sum.checked_add(more).ok_or_else(Error::overflow)?;
    Ok(())
}
