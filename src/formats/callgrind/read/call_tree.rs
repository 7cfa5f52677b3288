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

/// What a function of PHP's has to do with fibers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FiberRole {
    /// Its record comes before any fiber runs.
    Makes,
    /// It leaves its fiber. Its self costs are a copy of what other fibers spend until that goes on.
    Switches,
}

impl FiberRole {
    pub(super) fn of(function: &str) -> Option<Self> {
        match function.strip_prefix("php::Fiber")? {
            "->__construct" => Some(Self::Makes),
            "->start" | "->resume" | "->throw" | "::suspend" => Some(Self::Switches),
            _ => None,
        }
    }
}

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
    /// The last record, with its name and the self time that the file gives it.
    open: Option<(StringId, i64, RecordId)>,
    /// The name, line and time of each call that it has listed so far.
    calls: Vec<(StringId, u32, i64)>,
}

impl CallTree {
    /// The costs must be of the first [`EVENTS`].
    pub(super) fn add_record(
        &mut self,
        name: StringId,
        function: NamedId,
        role: Option<FiberRole>,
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
        let time = record.costs[TIME];
        match role {
            Some(FiberRole::Makes) => self.unlisted.expect_fibers(),
            Some(FiberRole::Switches) => record.costs = [0; EVENTS],
            None => {}
        }
        if self.records.len() + self.calls.len() >= MOST_RECORDS {
            *self = Self { is_too_large: true, ..Self::default() };
        }
        if !self.is_too_large {
            self.open = Some((name, time, self.records.push(record)));
        }
    }

    pub(super) fn add_call(&mut self, callee: StringId, line: u32, costs: &[(EventId, i64)]) {
        // There cannot be more calls than records for them.
        if self.open.is_some() && self.calls.len() <= self.records.len() {
            let time = costs.iter().find(|(event, _)| event.index() == TIME);
            self.calls.push((callee, line, time.map_or(0, |&(_, time)| time)));
        }
    }

    /// What no record has listed by the end of a run was called by PHP itself.
    pub(super) fn end_run(&mut self) {
        self.close_record();
        self.unlisted = Unlisted::default();
    }

    fn close_record(&mut self) {
        let Some((name, mut whole, caller)) = self.open.take() else { return };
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
