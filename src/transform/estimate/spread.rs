//! Following weight down from the roots, callers first, and making a stack of every path it takes.

use std::collections::{BinaryHeap, VecDeque};

use super::arrivals::{Arrival, Arrivals, Path};
use super::flows::Flows;
use super::lookahead;
use super::outlets::{Course, Outlet, Outlets, Target};
use crate::base::error::Result;
use crate::model::{
    MetricId, NodeId, Restacking, StackId, Table, Topology, apportion, saturating_sum,
};

/// A graph can have exponentially many paths. A function keeps this many for each of its calls
/// and lines, and its share by weight of [`SHARED_PATHS`].
const PATHS_PER_EDGE: usize = 16;
const SHARED_PATHS: i128 = 50_000;

/// Adds the stacks of one metric, and returns the paths that its weight took.
pub(super) fn spread(
    graph: &Topology<'_>,
    metric: MetricId,
    builder: &mut Restacking<'_>,
) -> Result<Arrivals> {
    let flows = Flows::of(graph, metric);
    let outlets = Outlets::new(graph, metric, &flows);
    let mut spreader = Spreader {
        graph,
        metric,
        builder,
        grain: i64::try_from(outlets.total_width() / SHARED_PATHS + 1).unwrap_or(i64::MAX),
        arrivals: Arrivals::from_roots(&flows.entries),
        homes: Table::filled(None, flows.entries.len()),
        paths: Vec::new(),
        outlets,
    };
    graph.groups().rev().try_for_each(|group| match group[..] {
        [function] => spreader.through_function(function),
        _ => spreader.through_cycle(group),
    })?;
    Ok(spreader.arrivals)
}

struct Spreader<'a, 'p> {
    graph: &'a Topology<'a>,
    metric: MetricId,
    builder: &'a mut Restacking<'p>,
    /// Weight is not divided finer than this merely to keep proportions.
    grain: i64,
    arrivals: Arrivals,
    outlets: Outlets,
    /// Room for the paths into one function.
    paths: Vec<Path>,
    /// For a member of a cycle, the callers on the first path that reached it.
    homes: Table<NodeId, Option<StackId>>,
}

impl Spreader<'_, '_> {
    /// Every path into the function divides among the outlets in the same proportions.
    fn through_function(&mut self, function: NodeId) -> Result<()> {
        self.builder
            .expect(lookahead(function).flat_map(|next| self.outlets.of(next)).map(|it| it.frame));
        let mut paths = std::mem::take(&mut self.paths);
        self.arrivals.take_paths(function, &mut paths);
        let total: i64 = paths.iter().map(|path| path.width).sum();
        if paths.len() > PATHS_PER_EDGE && paths.len() > self.allowance(function) {
            paths.truncate(self.allowance(function));
            let widths: Vec<i64> = paths.iter().map(|path| path.width).collect();
            paths.iter_mut().zip(apportion(total, &widths)).for_each(|(path, to)| path.width = to);
        }
        let mut outlets = self.outlets.take(function);
        let grain = self.grain;
        let is_wide = total >= grain;
        let shares: Vec<i64> =
            outlets.iter().filter(|_| is_wide).map(|outlet| outlet.width).collect();
        for path in paths.iter_mut().filter(|path| path.width >= grain) {
            let whole = i128::from(path.width);
            let total = i128::from(total);
            for (outlet, &share) in outlets.iter_mut().zip(&shares) {
                let part = ((whole * i128::from(share) + total / 2) / total) as i64;
                if part < grain {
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
        self.paths = paths;
        Ok(())
    }

    /// The widest path takes the widest outlet. Dividing in proportion would never end here.
    fn through_cycle(&mut self, cycle: &[NodeId]) -> Result<()> {
        let mut steps_left: usize = cycle.iter().map(|&id| 4 * self.allowance(id)).sum();
        let mut waiting = BinaryHeap::new();
        for &member in cycle {
            self.arrivals.take_paths(member, &mut self.paths);
            waiting.extend(self.paths.iter().map(|&path| (path, member)));
        }
        // A path that has gone on is mostly still the widest, so it is kept out of the heap.
        let mut latest = None;
        while let Some((mut path, function)) =
            widest(latest.take(), &mut waiting).filter(|_| steps_left > 0)
        {
            steps_left -= 1;
            self.homes[function].get_or_insert(path.callers);
            let Some(mut outlet) = self.outlets.of(function).first().copied() else { continue };
            self.pass(&mut path, &mut outlet, i64::MAX)?;
            self.outlets.narrow_first(function, outlet.width);
            if let Target::Call { callee, course, .. } = outlet.to
                && course != Course::Onward
            {
                self.arrivals.take_paths(callee, &mut self.paths);
                let mut paths = self.paths.iter().map(|&path| (path, callee));
                latest = paths.next();
                waiting.extend(paths);
            }
            waiting.extend((path.width > 0).then_some((path, function)));
        }
        self.settle(cycle)
    }

    /// Serves, from each member's home, whatever the walk of a cycle did not get to.
    fn settle(&mut self, cycle: &[NodeId]) -> Result<()> {
        let graph = self.graph;
        let mut queue: VecDeque<(NodeId, StackId)> =
            cycle.iter().filter_map(|&id| Some((id, self.homes[id]?))).collect();
        while let Some((function, callers)) = queue.pop_front() {
            let outlets = self.outlets.take(function).into_iter();
            for mut outlet in outlets.filter(|outlet| outlet.course() == Course::Onward) {
                self.pass(&mut Path { width: outlet.width, callers }, &mut outlet, i64::MAX)?;
            }
            for edge in graph.circling(function).map(|edge| graph.edges[edge]) {
                if self.homes[edge.callee].is_none() {
                    let home = self.builder.stack(callers, edge.site)?;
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
        let stack = self.builder.stack(path.callers, outlet.frame)?;
        match outlet.to {
            Target::Own { is_negative } => {
                self.builder.add(stack, self.metric, if is_negative { -width } else { width })
            }
            Target::Call { edge, callee, .. } => {
                let path = Path { width, callers: stack };
                self.arrivals.push(Arrival { function: callee, edge: Some(edge), path });
                Ok(())
            }
        }
    }

    /// The number of paths that may go on through a function.
    fn allowance(&self, function: NodeId) -> usize {
        let outlets = self.outlets.of(function);
        let width = saturating_sum(outlets.iter().map(|outlet| outlet.width));
        PATHS_PER_EDGE * (self.graph.incoming[function].len() + outlets.len())
            + (width / self.grain) as usize
    }
}

/// Takes the greatest of `latest` and the heap, and leaves the rest in the heap.
fn widest<T: Ord>(latest: Option<T>, heap: &mut BinaryHeap<T>) -> Option<T> {
    let Some(latest) = latest else { return heap.pop() };
    match heap.peek_mut() {
        Some(mut top) if *top > latest => Some(std::mem::replace(&mut *top, latest)),
        _ => Some(latest),
    }
}
