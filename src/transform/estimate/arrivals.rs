//! The weight that has come to each function, and the callers that it came through.

use std::cmp::Reverse;

use crate::model::{EdgeId, Id, Link, NodeId, StackId, Table, id};

id!(ArrivalId);

/// Weight on its way into a function, and the stack of the callers that it came through.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Path {
    pub(super) width: i64,
    pub(super) callers: StackId,
}

/// A path that has gone along a call, or else starts in its function.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub(super) function: NodeId,
    pub(super) edge: Option<EdgeId>,
    pub(super) path: Path,
}

/// What arrives at this many functions should fit a core's own cache.
const FUNCTIONS_PER_BATCH: usize = 1 << 10;

/// An [`Arrival`] in little room, and the one before it that waits at the same function.
#[derive(Clone, Copy)]
struct Stored {
    width: i64,
    callers: StackId,
    function: NodeId,
    edge: Link<EdgeId>,
    earlier: Link<ArrivalId>,
}

impl Stored {
    fn arrival(&self) -> Arrival {
        let path = Path { width: self.width, callers: self.callers };
        Arrival { function: self.function, edge: self.edge.get(), path }
    }
}

/// The arrivals of some functions that are next to each other in the walk.
#[derive(Clone, Default)]
struct Batch {
    all: Table<ArrivalId, Stored>,
    /// How many have been put on the list of their function.
    listed: usize,
}

/// Arrivals are only appended to their batch, and are sorted out when the walk comes to it. Going
/// to each function's own list at once would wait for memory every time.
pub(super) struct Arrivals {
    batches: Vec<Batch>,
    last_waiting: Table<NodeId, Link<ArrivalId>>,
}

impl Arrivals {
    pub(super) fn none(functions: usize) -> Self {
        Self {
            batches: vec![Batch::default(); functions.div_ceil(FUNCTIONS_PER_BATCH)],
            last_waiting: Table::filled(Link::default(), functions),
        }
    }

    /// Takes the width that starts in each function.
    pub(super) fn from_roots(entries: &Table<NodeId, i64>) -> Self {
        let mut arrivals = Self::none(entries.len());
        for (function, &width) in entries.iter().filter(|(_, width)| **width > 0) {
            let path = Path { width, callers: StackId::ROOT };
            arrivals.push(Arrival { function, edge: None, path });
        }
        arrivals
    }

    #[inline]
    pub(super) fn push(&mut self, Arrival { function, edge, path }: Arrival) {
        self.batches[function.index() / FUNCTIONS_PER_BATCH].all.push(Stored {
            width: path.width,
            callers: path.callers,
            function,
            edge: edge.map(Link::to).unwrap_or_default(),
            earlier: Link::default(),
        });
    }

    /// What has come to a function since it was last asked for, latest first.
    pub(super) fn take(&mut self, function: NodeId) -> impl Iterator<Item = Arrival> {
        let Batch { all, listed } = &mut self.batches[function.index() / FUNCTIONS_PER_BATCH];
        for id in (*listed..all.len()).map(ArrivalId::from_index) {
            all[id].earlier =
                std::mem::replace(&mut self.last_waiting[all[id].function], Link::to(id));
        }
        *listed = all.len();
        let last = std::mem::take(&mut self.last_waiting[function]);
        let all = &*all;
        std::iter::successors(last.get(), |&id| all[id].earlier.get()).map(|id| all[id].arrival())
    }

    /// The distinct paths that wait at a function, widest first.
    pub(super) fn take_paths(&mut self, function: NodeId, paths: &mut Vec<Path>) {
        paths.clear();
        paths.extend(self.take(function).map(|arrival| arrival.path));
        paths.sort_unstable_by_key(|path| path.callers);
        paths.dedup_by(|later, kept| {
            let is_same = later.callers == kept.callers;
            kept.width += if is_same { later.width } else { 0 };
            is_same
        });
        paths.sort_unstable_by_key(|path| (Reverse(path.width), path.callers));
    }

    /// All that there have been.
    pub(super) fn iter(&self) -> impl Iterator<Item = Arrival> {
        self.batches.iter().flat_map(|batch| batch.all.values()).map(Stored::arrival)
    }

    /// Makes all that there have been wait again.
    pub(super) fn rewind(&mut self) {
        self.batches.iter_mut().for_each(|batch| batch.listed = 0);
        self.last_waiting.values_mut().for_each(|last| *last = Link::default());
    }
}
