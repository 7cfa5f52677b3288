//! Trees of inclusive weights, drawn by indentation.
//!
//! ```text
//! 10 main
//!   6 parse
//!     4 read
//! ```

use std::borrow::Cow;

use crate::base::error::{Position, Result};
use crate::base::warning::{Warning, WarningKind};
use crate::input::lines::Line;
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

/// A row whose children may still be to come.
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
                let message = "skipped the callers of a row that weighs more than they have left: \
                               a line or its indentation is lost";
                profile.warn(Warning::skipped(message).at(row.position));
            }
            self.close_row(WarningKind::Repaired, profile);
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
        profile.budget().reserve(&mut self.open, 1)?;
        self.open.push(OpenRow { key, left, rounding: row.rounding.into(), row });
        // Each open row will add its own weight, and perhaps that of its missing rows.
        profile.budget().reserve(&mut self.weights, 2 * self.open.len())?;
        profile.note_record();
        Ok(())
    }

    /// Says that the text ends early, so what the open rows have left need not be their own.
    pub(crate) fn break_off(&mut self) {
        for open in &mut self.open {
            open.row.own.get_or_insert(0);
        }
    }

    /// The self weight of each stack that has any.
    pub(crate) fn finish(mut self, profile: &mut ProfileBuilder) -> Vec<(SampleKey, i64)> {
        while !self.open.is_empty() {
            self.close_row(WarningKind::CutOff, profile);
        }
        self.weights.retain(|&(_, weight)| weight > 0);
        self.weights
    }

    /// Ends the innermost open row. If rows are missing beneath it, the warning is of this kind.
    fn close_row(&mut self, kind: WarningKind, profile: &mut ProfileBuilder) {
        let Some(OpenRow { row, key, left, rounding }) = self.open.pop() else { return };
        let rest = i64::try_from(left).unwrap_or(0);
        self.weights.push((key, row.own.unwrap_or(rest)));
        if row.own.is_some() && left > rounding {
            let unlisted = profile.frame(Symbol::native(UNLISTED));
            let stack = profile.stack(key.stack, unlisted);
            self.weights.push((SampleKey { stack, ..key }, rest));
            let message = "rows are missing from the tree; their weight is [unlisted]";
            profile.warn(Warning::new(kind, message).at(row.position));
        }
    }
}

/// A line as text. A tree that was pasted through a web page has no-break spaces for plain ones.
pub(crate) fn text_of(line: Line<'_>) -> Cow<'_, str> {
    match line.text() {
        text if text.contains('\u{a0}') => text.replace('\u{a0}', " ").into(),
        text => text,
    }
}

/// Reports a line that is no row.
pub(crate) fn skip_line(line: Line<'_>, profile: &mut ProfileBuilder) {
    let warning = if line.terminated {
        Warning::skipped("skipped a line that is not a row of the call tree")
    } else {
        Warning::cut_off("skipped the last line, which is cut off")
    };
    profile.note_stray(warning.at(line.position));
}
