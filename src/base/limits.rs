//! Bounds that turn a hostile or corrupt input into a quick error. `docs/limits.md` states them.

use std::cell::Cell;

use crate::base::error::{Error, ErrorKind, Result};

/// An upper bound, and the words for what it bounds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit {
    pub(crate) most: u64,
    what: &'static str,
}

/// Declares each limit, and a list of them all against which the manual is tested.
macro_rules! limits {
    ($($(#[$feature:meta])? $name:ident = $most:expr, $what:literal;)*) => {
        $($(#[$feature])? pub(crate) const $name: Limit = Limit { most: $most, what: $what };)*
        #[cfg(test)]
        const ALL: &[Limit] = &[$($(#[$feature])? $name),*];
    };
}

limits! {
    RECORD_BYTES = 256 << 20, "bytes in one line or record";
    HELD_BYTES = 2 << 30, "bytes of one input held in memory";
    DOCUMENT_VALUES = 60_000_000, "values in JSON that is read whole";
    COMPRESSION_LAYERS = 3, "layers of compression";
    MESSAGE_BYTES = 16 << 20, "bytes in one pprof sample or location";
    LOOK_UPS = 1_000, "bytes looked up for each byte of a JFR chunk";
    TREE_NODES = 5_000_000, "nodes in one V8 profile";
    SPAN_SPLITS = 10_000_000, "overlaps among the spans of one thread";
    STACK_DEPTH = 1_000_000, "frames in one stack";
    STACK_NODES = 200_000_000, "distinct stack nodes";
    GRAPH_ENTRIES = 20_000_000, "entries in a call graph";
    FUNCTIONS = 5_000_000, "functions";
    FRAMES = 5_000_000, "distinct frames";
    LABEL_SETS = 5_000_000, "distinct sets of labels";
    THREADS = 1_000_000, "threads";
    METRICS = 4_096, "metrics";
    VALUES = 150_000_000, "values (distinct samples times metrics)";
    NAME_BYTES = 1 << 30, "bytes of names, counted wherever they are used";
    OUTPUT_FRAMES = 4_000_000_000, "frames spelled out in one output";
    OUTPUT_VALUES = 150_000_000, "values (rows times metrics) in one output";
    ROOTED_NODES = 50_000_000, "stack nodes, counted for each thread";
    #[cfg(feature = "svg")]
    DRAWN_FRAMES = 10_000_000, "frames drawn in one flame graph";
    #[cfg(feature = "svg")]
    FLAME_GRAPH_BYTES = 1 << 30, "bytes of stacks in one flame graph";
    TRACE_EVENTS = 100_000_000, "spans in one trace that is written";
}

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

#[cfg(test)]
mod tests {
    use thousands::Separable;

    use super::*;

    const MANUAL: &str = include_str!("../../docs/limits.md");

    #[test]
    fn the_manual_has_each_limit_in_the_words_of_its_refusal() {
        let row = |it: &Limit| format!("| {} | {} |", it.most.separate_with_commas(), it.what);
        let table = MANUAL.lines().skip_while(|line| *line != "|--:|---|").skip(1);
        let stated: Vec<&str> = table.take_while(|line| !line.is_empty()).collect();
        assert_eq!(stated, ALL.iter().map(row).collect::<Vec<_>>());
    }

    #[test]
    fn the_manual_has_the_bound_on_decompression() {
        let ratio = EXPANSION_RATIO.separate_with_commas();
        let free = FREE_EXPANSION >> 30;
        let nested = FREE_NESTED_EXPANSION >> 20;
        let rule = format!("{ratio} times the compressed size and {free} GiB more ({nested} MiB");
        assert!(MANUAL.contains(&rule), "{rule}");
    }
}
