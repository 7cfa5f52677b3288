//! What a file says, summed by line and by call, under the names that it uses.

use std::hash::Hash;

use super::call_tree::CallTree;
use super::header::Header;
use super::names::Names;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::model::{ChainedInterner, Entry, Id, StringId, Table, id};

/// The budget is shared among threads, so asking it for every row would be slow.
const ROWS_HELD_AT_ONCE: usize = 256;

id!(pub(super) EventId);
id!(pub(super) NamedId);
id!(pub(super) PlaceId);
id!(pub(super) CallId);

/// A function as the file names it, with its levels of recursion joined.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Named {
    pub(super) name: StringId,
    pub(super) file: StringId,
    pub(super) object: StringId,
}

/// A line within a function. Inlined code is in another file than the function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub(super) function: NamedId,
    pub(super) file: StringId,
    pub(super) line: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Call {
    pub(super) site: PlaceId,
    pub(super) callee: NamedId,
    pub(super) entry: Entry,
    /// A re-entry that a re-entered function makes. Its cost is summed over all the levels.
    pub(super) is_nested: bool,
}

/// A value that is looked for among the few others that have its owner.
pub(super) trait Owned: Hash + Eq {
    type Owner: Id;

    fn owner(&self) -> Self::Owner;
}

impl Owned for Named {
    type Owner = StringId;

    fn owner(&self) -> StringId {
        self.name
    }
}

impl Owned for Place {
    type Owner = NamedId;

    fn owner(&self) -> NamedId {
        self.function
    }
}

impl Owned for Call {
    type Owner = PlaceId;

    fn owner(&self) -> PlaceId {
        self.site
    }
}

/// One frame of our list of idle stacks.
pub(super) struct IdleFrame {
    pub(super) place: PlaceId,
    pub(super) depth: usize,
    pub(super) costs: Vec<(EventId, i64)>,
}

pub(super) struct Sums {
    pub(super) header: Header,
    pub(super) names: Names,
    pub(super) functions: Distinct<NamedId, Named>,
    pub(super) places: Distinct<PlaceId, Place>,
    pub(super) calls: Distinct<CallId, Call>,
    pub(super) own_costs: Costs<PlaceId>,
    /// Whether a place has a line of self costs, even if they are zero.
    pub(super) has_own_costs: Table<PlaceId, bool>,
    pub(super) call_costs: Costs<CallId>,
    pub(super) call_counts: Table<CallId, i64>,
    /// The lowest line at which each function is entered, or zero.
    pub(super) first_lines: Table<NamedId, u32>,
    pub(super) call_tree: CallTree,
    pub(super) idle_frames: Vec<IdleFrame>,
}

impl Sums {
    pub(super) fn new(budget: &Budget) -> Self {
        Self {
            header: Header::default(),
            names: Names::new(budget),
            functions: Distinct::new(budget),
            places: Distinct::new(budget),
            calls: Distinct::new(budget),
            own_costs: Costs::new(budget),
            has_own_costs: Table::default(),
            call_costs: Costs::new(budget),
            call_counts: Table::default(),
            first_lines: Table::default(),
            call_tree: CallTree::default(),
            idle_frames: Vec::new(),
        }
    }

    /// Readies the functions that are named in lines that are about to be read.
    pub(super) fn expect(&self, lines: &[u8]) {
        let Distinct { table, index, .. } = &self.functions;
        index.expect(self.names.expect(lines).into_iter(), |id| {
            let first_line = self.first_lines.get(id).copied().unwrap_or(0);
            table[id].file.index() as u8 ^ first_line as u8
        });
    }

    pub(super) fn note_first_line(&mut self, function: NamedId, line: u32) {
        let lowest = self.first_lines.grown_to(function);
        if *lowest == 0 || line != 0 && line < *lowest {
            *lowest = line;
        }
    }
}

/// Values that each have one id, in the order in which the file first has them.
pub(super) struct Distinct<I, T: Owned> {
    pub(super) table: Table<I, T>,
    index: ChainedInterner<T::Owner, I>,
    budget: Budget,
}

impl<I: Id, T: Owned> Distinct<I, T> {
    fn new(budget: &Budget) -> Self {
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
    fn new(budget: &Budget) -> Self {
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
