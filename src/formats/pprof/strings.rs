//! The string table of a file that is being read.

use std::borrow::Cow;
use std::cell::Cell;

use crate::base::error::Result;
use crate::base::limits::NameBudget;

pub(super) struct Strings<'a> {
    table: &'a [Vec<u8>],
    budget: NameBudget,
    missed: Cell<u64>,
}

impl<'a> Strings<'a> {
    pub(super) fn new(table: &'a [Vec<u8>]) -> Self {
        Self { table, budget: NameBudget::default(), missed: Cell::new(0) }
    }

    /// Empty if the table is too short.
    pub(super) fn get(&self, index: u64) -> Result<Cow<'a, str>> {
        let Some(bytes) = usize::try_from(index).ok().and_then(|at| self.table.get(at)) else {
            self.missed.set(self.missed.get() + 1);
            return Ok(Cow::default());
        };
        self.budget.spend(bytes.len())?;
        Ok(crate::base::text::from_bytes(bytes))
    }

    /// How often the table was too short.
    pub(super) fn missed(&self) -> u64 {
        self.missed.get()
    }
}
