//! Following weight down from the roots, callers first, and making a stack of every path it takes.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::mem::take;

use super::flows::Flows;
use crate::base::error::Result;
use crate::model::{
    EdgeId, FrameId, FunctionId, MetricId, ProfileBuilder, StackId, Table, Topology, apportion,
    saturating_sum,
};

/// A graph can have exponentially many paths. A function keeps this many for each of its calls
/// and lines, and its share by weight of [`SHARED_PATHS`].
const PATHS_PER_EDGE: usize = 16;
const SHARED_PATHS: i128 = 50_000;

/// Weight on its way into a function, and the stack of the callers that it came through.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Path {
    width: i64,
    callers: StackId,
}

/// A way for weight to leave a function, and how much is still to go that way.
#[derive(Clone, Copy)]
struct Outlet {
    width: i64,
    to: Target,
}

/// The members of a cycle serve their outlets in this order.
#[derive(Clone, Copy)]
enum Target {
    FirstEntry(EdgeId),
    /// A call that is in no cycle.
    Onward(EdgeId),
    Own {
        frame: FrameId,
        sign: i64,
    },
    ReEntry(EdgeId),
}

impl Outlet {
    fn rank(&self) -> (u8, Reverse<i64>) {
        let class = match self.to {
            Target::FirstEntry(_) => 0,
            Target::Onward(_) | Target::Own { .. } => 1,
            Target::ReEntry(_) => 2,
        };
        (class, Reverse(self.width))
    }

    fn leaves_cycle(&self) -> bool {
        matches!(self.to, Target::Onward(_) | Target::Own { .. })
    }
}

pub(super) fn spread(
    graph: &Topology<'_>,
    metric: MetricId,
    flows: &Flows,
    frames: &Table<FrameId, FrameId>,
    builder: &mut ProfileBuilder,
) -> Result<()> {
    let outlets = outlets(graph, metric, flows);
    let widths: i128 = outlets.values().flatten().map(|outlet| i128::from(outlet.width)).sum();
    let from_root = |&width: &i64| {
        Vec::from_iter((width > 0).then_some(Path { width, callers: StackId::ROOT }))
    };
    let mut spreader = Spreader {
        graph,
        metric,
        frames,
        builder,
        grain: i64::try_from(widths / SHARED_PATHS + 1).unwrap_or(i64::MAX),
        arrived: flows.entries.values().map(from_root).collect(),
        homes: Table::filled(None, outlets.len()),
        outlets,
    };
    graph.groups().rev().try_for_each(|group| match group[..] {
        [function] => spreader.through_function(function),
        _ => spreader.through_cycle(group),
    })
}

fn outlets(
    graph: &Topology<'_>,
    metric: MetricId,
    flows: &Flows,
) -> Table<FunctionId, VecDeque<Outlet>> {
    let mut outlets: Table<FunctionId, VecDeque<Outlet>> =
        Table::filled(VecDeque::new(), graph.profile.function_count());
    let mut add = |function: FunctionId, width: i64, to: Target| {
        outlets[function].extend((width > 0).then_some(Outlet { width, to }));
    };
    for &(frame, cost) in &graph.given[metric].own {
        let function = graph.profile.frames[frame].function;
        add(function, cost.abs(), Target::Own { frame, sign: cost.signum() });
    }
    for (id, edge) in graph.edges.iter() {
        let to = if graph.is_in_cycle(id) { Target::FirstEntry(id) } else { Target::Onward(id) };
        add(edge.caller, flows.first[id], to);
        add(edge.caller, flows.again[id], Target::ReEntry(id));
    }
    outlets.values_mut().for_each(|outlets| outlets.make_contiguous().sort_by_key(Outlet::rank));
    outlets
}

struct Spreader<'a> {
    graph: &'a Topology<'a>,
    metric: MetricId,
    /// The builder's id for each frame of the graph.
    frames: &'a Table<FrameId, FrameId>,
    builder: &'a mut ProfileBuilder,
    /// Weight is not divided finer than this merely to keep proportions.
    grain: i64,
    arrived: Table<FunctionId, Vec<Path>>,
    outlets: Table<FunctionId, VecDeque<Outlet>>,
    /// For a member of a cycle, the callers on the first path that reached it.
    homes: Table<FunctionId, Option<StackId>>,
}

impl Spreader<'_> {
    /// Every path into the function divides among the outlets in the same proportions.
    fn through_function(&mut self, function: FunctionId) -> Result<()> {
        let mut paths = self.take_arrived(function);
        let total: i64 = paths.iter().map(|path| path.width).sum();
        let allowance = self.allowance(function);
        if paths.len() > allowance {
            paths.truncate(allowance);
            let widths: Vec<i64> = paths.iter().map(|path| path.width).collect();
            paths.iter_mut().zip(apportion(total, &widths)).for_each(|(path, to)| path.width = to);
        }
        let mut outlets = take(&mut self.outlets[function]);
        let shares: Vec<i64> = outlets.iter().map(|outlet| outlet.width).collect();
        for path in &mut paths {
            let whole = i128::from(path.width);
            let total = i128::from(total);
            for (outlet, &share) in outlets.iter_mut().zip(&shares) {
                let part = ((whole * i128::from(share) + total / 2) / total) as i64;
                if part < self.grain {
                    break;
                }
                self.pass(path, outlet, part)?;
            }
        }
        // What is left is too fine to divide, and is paired off.
        let mut open = outlets.iter_mut().filter(|outlet| outlet.width > 0).peekable();
        for path in &mut paths {
            while let Some(outlet) = open.peek_mut().filter(|_| path.width > 0) {
                self.pass(path, outlet, i64::MAX)?;
                open.next_if(|outlet| outlet.width == 0);
            }
        }
        Ok(())
    }

    /// The widest path takes the widest outlet. Dividing in proportion would never end here.
    fn through_cycle(&mut self, cycle: &[FunctionId]) -> Result<()> {
        let mut steps_left: usize = cycle.iter().map(|&id| 4 * self.allowance(id)).sum();
        let mut waiting = BinaryHeap::new();
        for &member in cycle {
            waiting.extend(self.take_arrived(member).into_iter().map(|path| (path, member)));
        }
        while let Some((mut path, function)) = waiting.pop().filter(|_| steps_left > 0) {
            steps_left -= 1;
            self.homes[function].get_or_insert(path.callers);
            let Some(mut outlet) = self.outlets[function].pop_front() else { continue };
            self.pass(&mut path, &mut outlet, i64::MAX)?;
            if let Target::FirstEntry(edge) | Target::ReEntry(edge) = outlet.to {
                let callee = self.graph.edges[edge].callee;
                waiting.extend(self.arrived[callee].drain(..).map(|path| (path, callee)));
            }
            if outlet.width > 0 {
                self.outlets[function].push_front(outlet);
            }
            waiting.extend((path.width > 0).then_some((path, function)));
        }
        self.settle(cycle)
    }

    /// Serves, from each member's home, whatever the walk of a cycle did not get to.
    fn settle(&mut self, cycle: &[FunctionId]) -> Result<()> {
        let graph = self.graph;
        let mut queue: VecDeque<(FunctionId, StackId)> =
            cycle.iter().filter_map(|&id| Some((id, self.homes[id]?))).collect();
        while let Some((function, callers)) = queue.pop_front() {
            for mut outlet in
                take(&mut self.outlets[function]).into_iter().filter(Outlet::leaves_cycle)
            {
                self.pass(&mut Path { width: outlet.width, callers }, &mut outlet, i64::MAX)?;
            }
            for edge in graph.circling(function).map(|edge| graph.edges[edge]) {
                if self.homes[edge.callee].is_none() {
                    let home = self.builder.stack(callers, self.frames[edge.site]);
                    self.homes[edge.callee] = Some(home);
                    queue.push_back((edge.callee, home));
                }
            }
        }
        Ok(())
    }

    /// Moves as much weight as both have, up to `most`, from a path through an outlet.
    fn pass(&mut self, path: &mut Path, outlet: &mut Outlet, most: i64) -> Result<()> {
        let width = most.min(path.width).min(outlet.width);
        if width == 0 {
            return Ok(());
        }
        path.width -= width;
        outlet.width -= width;
        match outlet.to {
            Target::Own { frame, sign } => {
                let stack = self.builder.stack(path.callers, self.frames[frame]);
                self.builder.add(stack, &[(self.metric, sign * width)])
            }
            Target::FirstEntry(edge) | Target::Onward(edge) | Target::ReEntry(edge) => {
                let edge = self.graph.edges[edge];
                let callers = self.builder.stack(path.callers, self.frames[edge.site]);
                self.arrived[edge.callee].push(Path { width, callers });
                // Paths pile up beside the builder, so they must stop when it is full.
                self.builder.check_limits()
            }
        }
    }

    /// The distinct paths into a function, widest first.
    fn take_arrived(&mut self, function: FunctionId) -> Vec<Path> {
        let mut paths = take(&mut self.arrived[function]);
        paths.sort_unstable_by_key(|path| path.callers);
        paths.dedup_by(|later, kept| {
            let is_same = later.callers == kept.callers;
            kept.width += if is_same { later.width } else { 0 };
            is_same
        });
        paths.sort_by_key(|path| Reverse(path.width));
        paths
    }

    /// The number of paths that may go on through a function.
    fn allowance(&self, function: FunctionId) -> usize {
        let outlets = &self.outlets[function];
        let width = saturating_sum(outlets.iter().map(|outlet| outlet.width));
        PATHS_PER_EDGE * (self.graph.incoming[function].len() + outlets.len())
            + (width / self.grain) as usize
    }
}
