//! The lines of costs, each with all that the lines before it say of it.

use super::call_tree::FiberRole;
use super::sums::{EventId, Named};
use crate::base::error::Position;
use crate::model::{Entry, StringId};

/// What is fetched to sum this many lines should fit a core's own cache.
const LINES_AT_ONCE: usize = 1024;
const COSTS_AT_ONCE: usize = 16 * LINES_AT_ONCE;

/// Lines in the order of the file.
pub(super) struct Batch {
    pub(super) lines: Vec<CostLine>,
    /// The costs of each line in turn.
    pub(super) costs: Vec<(EventId, i64)>,
}

impl Batch {
    pub(super) fn new() -> Self {
        Self { lines: Vec::with_capacity(LINES_AT_ONCE), costs: Vec::with_capacity(LINES_AT_ONCE) }
    }

    pub(super) fn is_full(&self) -> bool {
        self.lines.len() >= LINES_AT_ONCE || self.costs.len() >= COSTS_AT_ONCE
    }
}

pub(super) struct CostLine {
    pub(super) position: Position,
    pub(super) function: Named,
    /// Inlined code is in another file than its function.
    pub(super) file: StringId,
    pub(super) line: u32,
    pub(super) cost_count: usize,
    pub(super) meaning: Meaning,
    /// It is one of Xdebug's, which has a record for each call that was made.
    pub(super) is_in_call_tree: bool,
    /// It is the first of another run in the same file.
    pub(super) starts_run: bool,
}

pub(super) enum Meaning {
    Own {
        /// The line is that of the function's definition.
        is_definition: bool,
        role: Option<FiberRole>,
    },
    Call(StatedCall),
    /// Idle samples come again as stacks, so such a call tells only where its callee starts.
    IdleCall(StatedCall),
    /// A frame of those stacks.
    IdleFrame {
        depth: usize,
    },
}

pub(super) struct StatedCall {
    pub(super) callee: Named,
    pub(super) first_line: u32,
    pub(super) count: i64,
    pub(super) entry: Entry,
    pub(super) is_nested: bool,
}
