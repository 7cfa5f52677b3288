//! What a file says, summed by line and by call, under the names that it uses.

use std::hash::Hash;

use hashbrown::HashMap;

use super::Creator;
use crate::base::error::{Error, Result};
use crate::base::limits::{self, NameBudget};
use crate::model::{Id, Interner, Table, id};

id!(
    /// A name of a function, a file or an object. The default is the empty name.
    pub(super) NameId
);
id!(pub(super) EventId);

/// A function as the file identifies it, with its levels of recursion joined.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Function {
    pub(super) name: NameId,
    pub(super) file: NameId,
    pub(super) object: NameId,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub(super) function: Function,
    pub(super) file: NameId,
    pub(super) line: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Call {
    pub(super) site: Place,
    pub(super) callee: Function,
}

#[derive(Default)]
pub(super) struct Row {
    /// It ends after the last event that has been given.
    costs: Table<EventId, i64>,
    /// For a call, how often it was made.
    pub(super) count: i64,
}

impl Row {
    pub(super) fn cost(&self, event: EventId) -> i64 {
        self.costs.get(event).copied().unwrap_or(0)
    }

    pub(super) fn add(&mut self, costs: &[(EventId, i64)], count: i64) -> Result<()> {
        for &(event, cost) in costs {
            let sum = self.costs.grown_to(event);
            *sum = sum.checked_add(cost).ok_or_else(Error::overflow)?;
        }
        self.count = self.count.checked_add(count).ok_or_else(Error::overflow)?;
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Event {
    pub(super) name: String,
    pub(super) long_name: Option<String>,
    /// The calls in the file say nothing of its inclusive costs.
    pub(super) is_self_only: bool,
}

pub(super) struct Names {
    texts: Table<NameId, String>,
    index: Interner<NameId>,
    budget: NameBudget,
}

impl Default for Names {
    fn default() -> Self {
        let (mut texts, mut index) = (Table::default(), Interner::default());
        index.intern(&mut texts, String::new());
        Self { texts, index, budget: NameBudget::default() }
    }
}

impl Names {
    pub(super) fn id(&mut self, name: &str) -> Result<NameId> {
        let known = self.texts.len();
        let id = self.index.intern(&mut self.texts, name.to_owned());
        if id.index() == known {
            self.budget.spend(name.len())?;
            limits::STACKS.check(known)?;
        }
        Ok(id)
    }

    pub(super) fn text(&self, name: NameId) -> &str {
        &self.texts[name]
    }
}

#[derive(Default)]
pub(super) struct Sums {
    pub(super) creator: Creator,
    pub(super) events: Table<EventId, Event>,
    pub(super) names: Names,
    pub(super) own: HashMap<Place, Row>,
    pub(super) calls: HashMap<Call, Row>,
    /// The lowest line at which each function is entered, where a call names one.
    pub(super) first_lines: HashMap<Function, u32>,
    /// What the file's own totals hold beyond its lines.
    pub(super) unlisted: Row,
}

/// The row for a key. `width` is the number of its figures.
pub(super) fn row<K: Hash + Eq>(
    rows: &mut HashMap<K, Row>,
    key: K,
    width: usize,
) -> Result<&mut Row> {
    // Each figure becomes an entry of the call graph.
    limits::STACKS.check(rows.len().saturating_mul(width))?;
    Ok(rows.entry(key).or_default())
}
