//! Trees of inclusive weights, drawn by indentation.

use crate::base::error::{Position, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::model::{FrameId, ProfileBuilder, SampleKey, StackId, Symbol, ThreadId, UNLISTED};

/// What a row stands for.
#[derive(Clone, Copy)]
pub(crate) enum Node {
    Frame(FrameId),
    /// The thread of all the rows beneath it.
    Thread(ThreadId),
}

/// One line of the tree. Its weights are not negative.
pub(crate) struct Row {
    /// A row belongs to the nearest one above it that is indented less.
    pub(crate) indent: usize,
    pub(crate) node: Node,
    pub(crate) inclusive: i64,
    /// `None` makes it whatever the rows beneath leave over.
    pub(crate) own: Option<i64>,
    /// How far the two weights may be off, together, from being rounded for display.
    pub(crate) rounding: i64,
    pub(crate) position: Position,
}

struct OpenRow {
    row: Row,
    key: SampleKey,
    /// The inclusive weight that nothing has accounted for yet, give or take `rounding`.
    left: i128,
    rounding: i128,
}

/// Turns rows, in the order of their lines, into the self weight of each stack.
#[derive(Default)]
pub(crate) struct IndentedTree {
    open: Vec<OpenRow>,
    weights: Vec<(SampleKey, i64)>,
    /// Once a line is lost, sums that do not add up are no news.
    is_damaged: bool,
}

impl IndentedTree {
    pub(crate) fn push(&mut self, row: Row, profile: &mut ProfileBuilder) -> Result<()> {
        while let Some(above) = self.open.last() {
            if above.row.indent < row.indent {
                let room = above.left + above.rounding + i128::from(row.rounding);
                if i128::from(row.inclusive) <= room {
                    break;
                }
                // Leaving it where it does not fit would add to the total.
                let message = "a row weighs more than its parent has left, and was moved up";
                self.warn_of_sum(Warning::repaired(message).at(row.position), profile);
            }
            self.close_row(profile);
        }
        let mut key = SampleKey::from(StackId::ROOT);
        if let Some(parent) = self.open.last_mut() {
            parent.left -= i128::from(row.inclusive);
            parent.rounding += i128::from(row.rounding);
            key = parent.key;
        }
        match row.node {
            Node::Frame(frame) => key.stack = profile.stack(key.stack, frame),
            Node::Thread(thread) => key.thread = thread,
        }
        let left = i128::from(row.inclusive) - i128::from(row.own.unwrap_or(0));
        self.open.push(OpenRow { key, left, rounding: row.rounding.into(), row });
        limits::STACK_DEPTH.check(self.open.len())?;
        profile.check_limits()
    }

    /// Gives the warning for a line that could not be read.
    pub(crate) fn lose_line(&mut self, warning: Warning, profile: &mut ProfileBuilder) {
        self.is_damaged = true;
        profile.warn(warning);
    }

    /// Says that the text ends early, so what the open rows have left need not be their own.
    pub(crate) fn break_off(&mut self) {
        for open in &mut self.open {
            open.row.own.get_or_insert(0);
        }
    }

    pub(crate) fn finish(mut self, profile: &mut ProfileBuilder) -> Vec<(SampleKey, i64)> {
        while !self.open.is_empty() {
            self.close_row(profile);
        }
        self.weights.retain(|&(_, weight)| weight > 0);
        self.weights
    }

    fn close_row(&mut self, profile: &mut ProfileBuilder) {
        let Some(OpenRow { row, key, left, rounding }) = self.open.pop() else { return };
        let rest = i64::try_from(left).unwrap_or(0);
        self.weights.push((key, row.own.unwrap_or(rest)));
        if row.own.is_some() && left > rounding {
            let unlisted = profile.frame(Symbol::native(UNLISTED));
            self.weights
                .push((SampleKey { stack: profile.stack(key.stack, unlisted), ..key }, rest));
            let message = "rows are missing from the tree; their weight is [unlisted]";
            self.warn_of_sum(Warning::cut_off(message).at(row.position), profile);
        }
    }

    fn warn_of_sum(&self, warning: Warning, profile: &mut ProfileBuilder) {
        if !self.is_damaged {
            profile.warn(warning);
        }
    }
}
