//! The ways in which weight leaves each function: into its callees, or as its self cost.

use std::cmp::Reverse;
use std::ops::Range;

use super::flows::Flows;
use crate::model::{EdgeId, FrameId, FunctionId, MetricId, Table, Topology};

/// A way for weight to leave a function, and how much is still to go that way.
#[derive(Clone, Copy)]
pub(super) struct Outlet {
    pub(super) width: i64,
    function: FunctionId,
    /// Where in the function the weight leaves, as a frame of the builder.
    pub(super) frame: FrameId,
    pub(super) to: Target,
}

#[derive(Clone, Copy)]
pub(super) enum Target {
    Own { is_negative: bool },
    Call { edge: EdgeId, callee: FunctionId, course: Course },
}

/// The members of a cycle serve their outlets in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Course {
    FirstEntry,
    /// Out of the cycle, or in none.
    Onward,
    ReEntry,
}

impl Outlet {
    pub(super) fn course(&self) -> Course {
        match self.to {
            Target::Own { .. } => Course::Onward,
            Target::Call { course, .. } => course,
        }
    }
}

/// The outlets of all functions, side by side. Within a course, the widest comes first.
pub(super) struct Outlets {
    list: Vec<Outlet>,
    /// The part of the list that each function has yet to serve.
    open: Table<FunctionId, Range<usize>>,
}

impl Outlets {
    /// `frames` has the builder's id for each frame of the graph.
    pub(super) fn new(
        graph: &Topology<'_>,
        metric: MetricId,
        flows: &Flows,
        frames: &Table<FrameId, FrameId>,
    ) -> Self {
        let mut list = Vec::with_capacity(graph.given[metric].own.len() + graph.edges.len());
        let mut add = |frame: FrameId, width: i64, to: Target| {
            let function = graph.profile.frames[frame].function;
            list.extend((width > 0).then_some(Outlet {
                width,
                function,
                frame: frames[frame],
                to,
            }));
        };
        for &(frame, cost) in &graph.given[metric].own {
            add(frame, cost.abs(), Target::Own { is_negative: cost < 0 });
        }
        for (id, edge) in graph.edges.iter() {
            let call = |course| Target::Call { edge: id, callee: edge.callee, course };
            let course = if graph.is_in_cycle(id) { Course::FirstEntry } else { Course::Onward };
            add(edge.site, flows.first[id], call(course));
            add(edge.site, flows.again[id], call(Course::ReEntry));
        }
        // The self costs and the calls are each in this order already, so this only merges them.
        list.sort_by_key(|outlet| outlet.function);
        let mut open = Table::filled(0..0, graph.profile.function_count());
        let mut start = 0;
        for outlets in list.chunk_by_mut(|a, b| a.function == b.function) {
            outlets.sort_by_key(|outlet| (outlet.course(), Reverse(outlet.width)));
            open[outlets[0].function] = start..start + outlets.len();
            start += outlets.len();
        }
        Self { list, open }
    }

    pub(super) fn total_width(&self) -> i128 {
        self.list.iter().map(|outlet| i128::from(outlet.width)).sum()
    }

    pub(super) fn of(&self, function: FunctionId) -> &[Outlet] {
        &self.list[self.open[function].clone()]
    }

    /// Hands over all that a function has yet to serve.
    pub(super) fn take(&mut self, function: FunctionId) -> Vec<Outlet> {
        self.list[std::mem::take(&mut self.open[function])].to_vec()
    }

    /// Notes how much is still to go through a function's first outlet, which closes at zero.
    pub(super) fn narrow_first(&mut self, function: FunctionId, width: i64) {
        let open = &mut self.open[function];
        self.list[open.start].width = width;
        open.start += usize::from(width == 0);
    }
}
