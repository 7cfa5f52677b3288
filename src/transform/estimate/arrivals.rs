//! The weight that has come to each function, and the callers that it came through.

use std::cmp::Reverse;

use crate::model::{EdgeId, FunctionId, StackId, Table, id};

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
    pub(super) function: FunctionId,
    pub(super) edge: Option<EdgeId>,
    pub(super) path: Path,
}

/// One list for all functions, since most have so few paths that a list each would cost more.
pub(super) struct Arrivals {
    /// Each arrival, and the one before it that waits at the same function.
    all: Table<ArrivalId, (Arrival, Option<ArrivalId>)>,
    last_waiting: Table<FunctionId, Option<ArrivalId>>,
}

impl Arrivals {
    /// Takes the width that starts in each function.
    pub(super) fn from_roots(entries: &Table<FunctionId, i64>) -> Self {
        let last_waiting = Table::filled(None, entries.len());
        let mut arrivals = Self { all: Table::default(), last_waiting };
        for (function, &width) in entries.iter().filter(|(_, width)| **width > 0) {
            let path = Path { width, callers: StackId::ROOT };
            arrivals.push(Arrival { function, edge: None, path });
        }
        arrivals
    }

    pub(super) fn push(&mut self, arrival: Arrival) {
        let last = &mut self.last_waiting[arrival.function];
        *last = Some(self.all.push((arrival, *last)));
    }

    /// The distinct paths that wait at a function, widest first.
    pub(super) fn take_waiting(&mut self, function: FunctionId) -> Vec<Path> {
        let ids = std::iter::successors(self.last_waiting[function].take(), |&id| self.all[id].1);
        let mut paths: Vec<Path> = ids.map(|id| self.all[id].0.path).collect();
        paths.sort_unstable_by_key(|path| path.callers);
        paths.dedup_by(|later, kept| {
            let is_same = later.callers == kept.callers;
            kept.width += if is_same { later.width } else { 0 };
            is_same
        });
        paths.sort_by_key(|path| Reverse(path.width));
        paths
    }

    /// All that there have been, in order of time.
    pub(super) fn into_vec(self) -> Vec<Arrival> {
        self.all.into_values().map(|(arrival, _)| arrival).collect()
    }
}
