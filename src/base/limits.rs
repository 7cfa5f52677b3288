//! Bounds that turn a hostile or corrupt input into a quick error. `docs/limits.md` states them.

use std::cell::Cell;

use crate::base::error::{Error, ErrorKind, Result};

/// An upper bound, and the words for what it bounds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit {
    pub(crate) most: u64,
    what: &'static str,
}

const fn limit(most: u64, what: &'static str) -> Limit {
    Limit { most, what }
}

pub(crate) const RECORD_BYTES: Limit = limit(256 << 20, "bytes in one line or record");
pub(crate) const HELD_BYTES: Limit = limit(2 << 30, "bytes of one input held in memory");
pub(crate) const DOCUMENT_VALUES: Limit = limit(60_000_000, "values in JSON that is read whole");
pub(crate) const SPAN_SPLITS: Limit = limit(10_000_000, "overlaps among the spans of one thread");
pub(crate) const FLAME_GRAPH_BYTES: Limit = limit(1 << 30, "bytes of stacks in one flame graph");
pub(crate) const DRAWN_FRAMES: Limit = limit(10_000_000, "frames drawn in one flame graph");
pub(crate) const ROOTED_NODES: Limit = limit(50_000_000, "stack nodes, counted for each thread");
pub(crate) const MESSAGE_BYTES: Limit = limit(16 << 20, "bytes in one pprof sample or location");
pub(crate) const STACK_DEPTH: Limit = limit(1_000_000, "frames in one stack");
pub(crate) const STACK_NODES: Limit = limit(200_000_000, "distinct stack nodes");
pub(crate) const GRAPH_ENTRIES: Limit = limit(20_000_000, "entries in a call graph");
pub(crate) const FUNCTIONS: Limit = limit(5_000_000, "functions");
pub(crate) const FRAMES: Limit = limit(5_000_000, "distinct frames");
pub(crate) const LABEL_SETS: Limit = limit(5_000_000, "distinct sets of labels");
pub(crate) const THREADS: Limit = limit(1_000_000, "threads");
pub(crate) const LOOK_UPS: Limit = limit(1_000, "bytes looked up for each byte of a JFR chunk");
pub(crate) const TREE_NODES: Limit = limit(5_000_000, "nodes in one V8 profile");
pub(crate) const NAME_BYTES: Limit =
    limit(1 << 30, "bytes of names, counted wherever they are used");
pub(crate) const METRICS: Limit = limit(4_096, "metrics");
pub(crate) const VALUES: Limit = limit(150_000_000, "values (distinct samples times metrics)");
pub(crate) const OUTPUT_VALUES: Limit =
    limit(150_000_000, "values (rows times metrics) in one output");
pub(crate) const COMPRESSION_LAYERS: Limit = limit(3, "layers of compression");
pub(crate) const TRACE_EVENTS: Limit = limit(100_000_000, "spans in one trace that is written");
pub(crate) const OUTPUT_FRAMES: Limit = limit(4_000_000_000, "frames spelled out in one output");

/// Decompression may yield this much beyond [`EXPANSION_RATIO`] times the file, where each line
/// counts for 64 bytes more than its length.
pub(crate) const FREE_EXPANSION: u64 = 10 << 30;
pub(crate) const FREE_NESTED_EXPANSION: u64 = 64 << 20;
pub(crate) const EXPANSION_RATIO: u64 = 1_000;

impl Limit {
    #[inline]
    pub(crate) fn check(self, amount: impl TryInto<u64>) -> Result<()> {
        match amount.try_into() {
            Ok(amount) if amount <= self.most => Ok(()),
            _ => Err(self.error()),
        }
    }

    pub(crate) fn error(self) -> Error {
        Error::new(ErrorKind::Limit, format!("over the limit of {} {}", self.most, self.what))
    }
}

/// Counts the names that short references stand for, since each use of one costs its length.
#[derive(Default)]
pub(crate) struct NameBudget(Cell<usize>);

impl NameBudget {
    pub(crate) fn spend(&self, bytes: usize) -> Result<()> {
        self.0.set(self.0.get().saturating_add(bytes));
        NAME_BYTES.check(self.0.get())
    }
}
