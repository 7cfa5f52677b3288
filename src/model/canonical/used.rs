//! Finding the rows that some weight refers to.

use crate::model::profile::Profile;
use crate::model::samples::{LabelSetId, RowId};
use crate::model::stacks::StackId;
use crate::model::symbol::{FrameId, FunctionId};
use crate::model::table::Table;
use crate::model::thread::ThreadId;

/// For each row of each table, whether some weight refers to it.
pub(super) struct Used {
    pub(super) rows: Table<RowId, bool>,
    pub(super) stacks: Table<StackId, bool>,
    pub(super) frames: Table<FrameId, bool>,
    pub(super) functions: Table<FunctionId, bool>,
    pub(super) threads: Table<ThreadId, bool>,
    pub(super) label_sets: Table<LabelSetId, bool>,
}

impl Used {
    /// The functions and frames are those of `code`, and all else is that of `weights`.
    pub(super) fn of(weights: &Profile, code: &Profile) -> Self {
        let Profile { samples, graph, .. } = weights;
        let rows = Table::marking(samples.len(), samples.values().map(|(row, ..)| row));
        let keys = || rows.marked().map(|row| samples.key(row));

        let mut stacks = Table::marking(weights.stacks.len(), keys().map(|key| key.stack));
        let mut frames = Table::marking(code.frames.len(), graph.own.keys());
        let mut functions = Table::marking(code.functions.len(), graph.inclusive.keys());
        for call in graph.calls.keys() {
            frames[call.site] = true;
            functions[call.callee] = true;
        }
        for (stack, node) in weights.stacks.iter().rev() {
            if stacks[stack] {
                stacks[node.parent] = true;
                frames[node.frame] = true;
            }
        }
        frames.marked().for_each(|id| functions[code.frames[id].function] = true);
        Self {
            functions,
            threads: Table::marking(weights.threads.len(), keys().map(|key| key.thread)),
            label_sets: Table::marking(weights.label_sets.len(), keys().map(|key| key.labels)),
            rows,
            stacks,
            frames,
        }
    }
}
