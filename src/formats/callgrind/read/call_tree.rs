//! The exact stacks in a file from Xdebug, which writes a record for each call as it returns.
//!
//! ```text
//! fn=(1) tax
//! 3 493 0
//!
//! fn=(2) price
//! 5 613 0
//! cfn=(1)
//! calls=1 0 0
//! 6 493 0
//! ```
//!
//! A record lists the calls that it made. Each is the latest record of that function that no other
//! has listed. Callers come last, so no stack is known before the end of the file.

use hashbrown::HashMap;

use super::sums::{EventId, NamedId};
use crate::model::{Id, StringId, Table, id};

/// Past this many records, about 500 MB of them, only the call graph is kept.
const MOST_RECORDS: usize = 16_000_000;

id!(pub(super) RecordId);

pub(super) struct Record {
    pub(super) function: NamedId,
    /// The record of the caller, which is a later one, or this record's own id if there is none.
    pub(super) caller: RecordId,
    /// The line of the call, in the caller.
    pub(super) line: u32,
    /// Self time and memory.
    pub(super) costs: [i64; 2],
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Gathering,
    TooLarge,
    /// The file has Xdebug's header, but a record for each function and not for each call.
    Summed,
}

#[derive(Default)]
pub(super) struct CallTree {
    state: State,
    /// Empty unless the stacks are known.
    pub(super) records: Table<RecordId, Record>,
    /// Some record lists a call that has no record.
    pub(super) has_lost_records: bool,
    /// The records whose caller has not come yet, by the name of their function.
    unlisted: HashMap<StringId, Vec<RecordId>>,
    /// The name of the last record, and the name and line of each call that it has listed so far.
    open: Option<(StringId, RecordId)>,
    calls: Vec<(StringId, u32)>,
}

impl CallTree {
    pub(super) fn is_summed(&self) -> bool {
        self.state == State::Summed
    }

    pub(super) fn add_record(
        &mut self,
        name: StringId,
        function: NamedId,
        costs: &[(EventId, i64)],
    ) {
        self.close_record();
        let mut record = Record {
            function,
            caller: RecordId::from_index(self.records.len()),
            line: 0,
            costs: [0; 2],
        };
        for &(event, cost) in costs {
            match record.costs.get_mut(event.index()) {
                Some(own) => *own = own.saturating_add(cost),
                None => self.give_up_as_summed(),
            }
        }
        if self.records.len() + self.calls.len() >= MOST_RECORDS {
            *self = Self { state: State::TooLarge, ..Self::default() };
        }
        if self.state == State::Gathering {
            self.open = Some((name, self.records.push(record)));
        }
    }

    pub(super) fn add_call(&mut self, callee: StringId, line: u32) {
        // There cannot be more calls than records for them.
        if self.open.is_some() && self.calls.len() <= self.records.len() {
            self.calls.push((callee, line));
        }
    }

    pub(super) fn give_up_as_summed(&mut self) {
        *self = Self { state: State::Summed, ..Self::default() };
    }

    /// What no record has listed by the end of a run was called by PHP itself.
    pub(super) fn end_run(&mut self) {
        self.close_record();
        self.unlisted = HashMap::new();
    }

    fn close_record(&mut self) {
        let Some((name, caller)) = self.open.take() else { return };
        for (callee, line) in self.calls.drain(..).rev() {
            match self.unlisted.get_mut(&callee).and_then(Vec::pop) {
                Some(record) => {
                    self.records[record].caller = caller;
                    self.records[record].line = line;
                }
                None => self.has_lost_records = true,
            }
        }
        self.unlisted.entry(name).or_default().push(caller);
    }
}
