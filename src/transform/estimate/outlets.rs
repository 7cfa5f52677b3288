//! The ways in which weight leaves each function: into its callees, or as its self cost.

use std::cmp::Reverse;
use std::ops::Range;

use super::flows::Flows;
use crate::model::{Edge, EdgeId, FrameId, MetricId, NodeId, Table, Topology};

/// A way for weight to leave a function, and how much is still to go that way.
#[derive(Clone, Copy)]
pub(super) struct Outlet {
    pub(super) width: i64,
    /// Where in the function the weight leaves.
    pub(super) frame: FrameId,
    pub(super) to: Target,
}

#[derive(Clone, Copy)]
pub(super) enum Target {
    Own { is_negative: bool },
    Call { edge: EdgeId, callee: NodeId, course: Course },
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
    open: Table<NodeId, Range<usize>>,
}

impl Outlets {
    pub(super) fn new(graph: &Topology<'_>, metric: MetricId, flows: &Flows) -> Self {
        let own = graph.own_frames(metric);
        let mut list = Vec::with_capacity(graph.given[metric].own.len() + graph.edges.len());
        let mut open = Table::default();
        for function in flows.entries.ids() {
            let start = list.len();
            let mut add =
                |frame, width, to| list.extend((width > 0).then_some(Outlet { width, frame, to }));
            for &(frame, cost) in &own[function] {
                add(frame, cost.abs(), Target::Own { is_negative: cost < 0 });
            }
            for &edge in &graph.outgoing[function] {
                let Edge { site, callee, .. } = graph.edges[edge];
                let call = |course| Target::Call { edge, callee, course };
                if graph.is_in_cycle(edge) {
                    add(site, flows.first[edge], call(Course::FirstEntry));
                    add(site, flows.again[edge], call(Course::ReEntry));
                } else {
                    add(site, flows.first[edge], call(Course::Onward));
                }
            }
            open.push(start..list.len());
        }
        for range in open.values().cloned() {
            list[range].sort_by_key(|outlet: &Outlet| (outlet.course(), Reverse(outlet.width)));
        }
        Self { list, open }
    }

    pub(super) fn total_width(&self) -> i128 {
        self.list.iter().map(|outlet| i128::from(outlet.width)).sum()
    }

    pub(super) fn of(&self, function: NodeId) -> &[Outlet] {
        &self.list[self.open[function].clone()]
    }

    /// Hands over all that a function has yet to serve.
    pub(super) fn take(&mut self, function: NodeId) -> Vec<Outlet> {
        self.list[std::mem::take(&mut self.open[function])].to_vec()
    }

    /// Notes how much is still to go through a function's first outlet, which closes at zero.
    pub(super) fn narrow_first(&mut self, function: NodeId, width: i64) {
        let open = &mut self.open[function];
        self.list[open.start].width = width;
        open.start += usize::from(width == 0);
    }
}
