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
//! A record lists the calls that it made, each of which is an earlier record. Callers come last, so
//! no stack is known before the end of the file.

use super::sums::{EventId, NamedId};
use super::unlisted::Unlisted;
use crate::model::{Id, StringId, Table, id};

/// Past this many records, about 500 MB of them, only the call graph is kept.
const MOST_RECORDS: usize = 16_000_000;
/// Xdebug counts time and memory.
pub(super) const EVENTS: usize = 2;
const TIME: usize = 0;

/// The function whose record comes before any fiber runs.
pub(super) const NEW_FIBER: &str = "php::Fiber->__construct";
/// The functions that leave their fiber. Their self costs are a copy of what other fibers spend
/// until it goes on.
pub(super) const FIBER_SWITCHES: [&str; 4] =
    ["php::Fiber->start", "php::Fiber->resume", "php::Fiber->throw", "php::Fiber::suspend"];

id!(pub(super) RecordId);

pub(super) struct Record {
    pub(super) function: NamedId,
    /// The record of the caller, which is a later one, or this record's own id if there is none.
    pub(super) caller: RecordId,
    /// The line of the call, in the caller.
    pub(super) line: u32,
    /// Self time and memory.
    pub(super) costs: [i64; EVENTS],
}

#[derive(Default)]
pub(super) struct CallTree {
    is_too_large: bool,
    /// Empty unless the stacks are known.
    pub(super) records: Table<RecordId, Record>,
    /// Some record lists a call that has no record.
    pub(super) has_lost_records: bool,
    unlisted: Unlisted,
    /// The name of the last record, and the name, line and time of each call that it has listed.
    open: Option<(StringId, RecordId)>,
    calls: Vec<(StringId, u32, i64)>,
}

impl CallTree {
    /// The costs must be of the first [`EVENTS`].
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
            costs: [0; EVENTS],
        };
        for &(event, cost) in costs {
            let own = &mut record.costs[event.index()];
            *own = own.saturating_add(cost);
        }
        if self.records.len() + self.calls.len() >= MOST_RECORDS {
            *self = Self { is_too_large: true, ..Self::default() };
        }
        if !self.is_too_large {
            self.open = Some((name, self.records.push(record)));
        }
    }

    pub(super) fn add_call(&mut self, callee: StringId, line: u32, costs: &[(EventId, i64)]) {
        // There cannot be more calls than records for them.
        if self.open.is_some() && self.calls.len() <= self.records.len() {
            let time = costs.iter().find(|(event, _)| event.index() == TIME);
            self.calls.push((callee, line, time.map_or(0, |&(_, time)| time)));
        }
    }

    pub(super) fn expect_fibers(&mut self) {
        self.unlisted.expect_fibers();
    }

    /// What no record has listed by the end of a run was called by PHP itself.
    pub(super) fn end_run(&mut self) {
        self.close_record();
        self.unlisted = Unlisted::default();
    }

    fn close_record(&mut self) {
        let Some((name, caller)) = self.open.take() else { return };
        let mut whole = self.records[caller].costs[TIME];
        for (callee, line, time) in self.calls.drain(..).rev() {
            whole = whole.saturating_add(time);
            match self.unlisted.take(callee, time) {
                Some(record) => {
                    self.records[record].caller = caller;
                    self.records[record].line = line;
                }
                None => self.has_lost_records = true,
            }
        }
        self.unlisted.push(name, whole, caller);
    }
}
