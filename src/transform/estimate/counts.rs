//! Putting call counts on the stacks that were estimated for a cost.
//!
//! A function's count is divided among its callers as they counted it, and each caller's part among
//! the paths along that call by their width.

use std::collections::VecDeque;

use super::arrivals::Arrival;
use crate::base::error::Result;
use crate::model::{
    FrameId, FunctionId, MetricId, ProfileBuilder, StackId, Table, Topology, apportion,
};

pub(super) struct Counter<'a> {
    graph: &'a Topology<'a>,
    /// The builder's id for each frame of the graph.
    frames: &'a Table<FrameId, FrameId>,
    /// Sorted by function, and then by call.
    arrivals: Vec<Arrival>,
    /// For each function, the callers on its widest path, or on some path if it has no cost.
    homes: Table<FunctionId, StackId>,
}

impl<'a> Counter<'a> {
    pub(super) fn new(
        graph: &'a Topology<'a>,
        frames: &'a Table<FrameId, FrameId>,
        mut arrivals: Vec<Arrival>,
        builder: &mut ProfileBuilder,
    ) -> Self {
        arrivals.sort_unstable_by_key(|it| (it.function, it.edge, it.path));
        let mut homes = Table::filled(None, graph.profile.function_count());
        for same in arrivals.chunk_by(|a, b| a.function == b.function) {
            homes[same[0].function] = same.iter().map(|it| it.path).max().map(|it| it.callers);
        }
        house_the_rest(graph, frames, &mut homes, builder);
        let homes = homes.into_values().map(|home| home.unwrap_or(StackId::ROOT)).collect();
        Self { graph, frames, arrivals, homes }
    }

    pub(super) fn add(&self, metric: MetricId, builder: &mut ProfileBuilder) -> Result<()> {
        let mut later = &self.arrivals[..];
        let mut last = None;
        // Frames are in the order of their functions.
        for &(frame, count) in &self.graph.given[metric].own {
            let function = self.graph.profile.frames[frame].function;
            later = &later[later.iter().take_while(|it| it.function < function).count()..];
            // Dividing for each of a function's lines would take their number times its callers'.
            let parts = if last.replace(function) == Some(function) {
                vec![(self.homes[function], count)]
            } else {
                self.divide(function, count, later, builder)
            };
            for (callers, part) in parts.into_iter().filter(|&(_, part)| part != 0) {
                let stack = builder.stack(callers, self.frames[frame]);
                builder.add(stack, &[(metric, part)])?;
            }
        }
        Ok(())
    }

    /// The callers of each part of a function's count. `arrivals` starts with the function's own.
    fn divide(
        &self,
        function: FunctionId,
        count: i64,
        mut arrivals: &[Arrival],
        builder: &mut ProfileBuilder,
    ) -> Vec<(StackId, i64)> {
        let counts = self.graph.counts();
        let edges = &self.graph.incoming[function];
        let shares = edges.iter().map(|&edge| counts.calls[edge]);
        let shares: Vec<i64> = shares.chain([counts.entries[function]]).collect();
        if shares.iter().all(|&share| share == 0) {
            return vec![(self.homes[function], count)];
        }
        let by_caller = apportion(count, &shares);
        let mut parts = Vec::new();
        // Calls that no caller has counted come from the root only if the cost does.
        let starts_here =
            arrivals.first().is_some_and(|it| (it.function, it.edge) == (function, None));
        let uncounted_callers = if starts_here { StackId::ROOT } else { self.homes[function] };
        parts.push((uncounted_callers, by_caller[edges.len()]));
        arrivals = &arrivals[usize::from(starts_here)..];
        for (&id, &part) in edges.iter().zip(&by_caller) {
            let length = arrivals.iter().take_while(|it| it.edge == Some(id)).count();
            let (along, rest) = arrivals.split_at(length);
            arrivals = rest;
            match along {
                [] => {
                    let edge = self.graph.edges[id];
                    parts.push((
                        builder.stack(self.homes[edge.caller], self.frames[edge.site]),
                        part,
                    ));
                }
                [only] => parts.push((only.path.callers, part)),
                _ => {
                    let widths: Vec<i64> = along.iter().map(|it| it.path.width).collect();
                    parts.extend(
                        along.iter().map(|it| it.path.callers).zip(apportion(part, &widths)),
                    );
                }
            }
        }
        parts
    }
}

/// Gives each function that no cost has reached a home below one of its callers.
fn house_the_rest(
    graph: &Topology<'_>,
    frames: &Table<FrameId, FrameId>,
    homes: &mut Table<FunctionId, Option<StackId>>,
    builder: &mut ProfileBuilder,
) {
    let mut queue: VecDeque<FunctionId> = homes.ids().filter(|&id| homes[id].is_some()).collect();
    let mut callers_first = graph.groups().rev().flatten();
    loop {
        while let Some(caller) = queue.pop_front() {
            for edge in graph.outgoing[caller].iter().map(|&id| graph.edges[id]) {
                if homes[edge.callee].is_none() {
                    homes[edge.callee] =
                        homes[caller].map(|it| builder.stack(it, frames[edge.site]));
                    queue.push_back(edge.callee);
                }
            }
        }
        let Some(&root) = callers_first.find(|&&id| homes[id].is_none()) else { return };
        homes[root] = Some(StackId::ROOT);
        queue.push_back(root);
    }
}
