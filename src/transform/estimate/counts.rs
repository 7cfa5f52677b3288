//! Putting call counts on the stacks that were estimated for a cost.
//!
//! A function's count is divided among its callers as they counted it, and each caller's part among
//! the paths along that call by their width.

use std::collections::VecDeque;

use super::arrivals::{Arrival, Arrivals, Path};
use super::lookahead;
use crate::base::error::Result;
use crate::model::{MetricId, NodeId, Restacking, StackId, Table, Topology, apportion};

pub(super) struct Counter<'a> {
    graph: &'a Topology<'a>,
    arrivals: Arrivals,
    /// For each function, the callers on its widest path, or on some path if it has no cost.
    homes: Table<NodeId, StackId>,
    /// Room for the callers of each part of one function's count.
    parts: Vec<(StackId, i64)>,
}

impl<'a> Counter<'a> {
    pub(super) fn new(
        graph: &'a Topology<'a>,
        arrivals: Arrivals,
        builder: &mut Restacking<'_>,
    ) -> Result<Self> {
        let mut widest: Table<NodeId, Option<Path>> = Table::filled(None, graph.node_count());
        arrivals.iter().for_each(|it| widest[it.function] = widest[it.function].max(Some(it.path)));
        let mut homes = widest.into_values().map(|path| Some(path?.callers)).collect();
        house_the_rest(graph, &mut homes, builder)?;
        let homes = homes.into_values().map(|home| home.unwrap_or(StackId::ROOT)).collect();
        Ok(Self { graph, arrivals, homes, parts: Vec::new() })
    }

    pub(super) fn add(&mut self, metric: MetricId, builder: &mut Restacking<'_>) -> Result<()> {
        let own = self.graph.own_frames(metric);
        let mut arrivals = Vec::new();
        self.arrivals.rewind();
        for function in self.homes.ids().rev() {
            builder
                .expect(lookahead(function).flat_map(|next| &own[next]).map(|&(frame, _)| frame));
            arrivals.clear();
            arrivals.extend(self.arrivals.take(function));
            arrivals.sort_unstable_by_key(|it| (it.edge, it.path));
            for (at, &(frame, count)) in own[function].iter().enumerate() {
                // Dividing for each of a function's lines would take their number times its callers'.
                if at == 0 {
                    self.divide(function, count, &arrivals, builder)?;
                } else {
                    self.parts.push((self.homes[function], count));
                }
                for (callers, part) in self.parts.drain(..).filter(|&(_, part)| part != 0) {
                    let stack = builder.stack(callers, frame)?;
                    builder.add(stack, metric, part)?;
                }
            }
        }
        Ok(())
    }

    /// Adds the parts of a function's count. Its arrivals are sorted by their call.
    fn divide(
        &mut self,
        function: NodeId,
        count: i64,
        mut arrivals: &[Arrival],
        builder: &mut Restacking<'_>,
    ) -> Result<()> {
        let parts = &mut self.parts;
        let counts = self.graph.counts();
        let edges = &self.graph.incoming[function];
        let shares = edges.iter().map(|&edge| counts.calls[edge]);
        let shares: Vec<i64> = shares.chain([counts.entries[function]]).collect();
        if shares.iter().all(|&share| share == 0) {
            parts.push((self.homes[function], count));
            return Ok(());
        }
        let by_caller = apportion(count, &shares);
        // Calls that no caller has counted come from the root only if the cost does.
        let starts_here = arrivals.first().is_some_and(|it| it.edge.is_none());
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
                    parts.push((builder.stack(self.homes[edge.caller], edge.site)?, part));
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
        Ok(())
    }
}

/// Gives each function that no cost has reached a home below one of its callers.
fn house_the_rest(
    graph: &Topology<'_>,
    homes: &mut Table<NodeId, Option<StackId>>,
    builder: &mut Restacking<'_>,
) -> Result<()> {
    let mut homeless = homes.values().filter(|home| home.is_none()).count();
    let mut queue: VecDeque<NodeId> = graph.nodes().filter(|&id| homes[id].is_some()).collect();
    let mut callers_first = graph.groups().rev().flatten();
    loop {
        while let Some(caller) = queue.pop_front().filter(|_| homeless > 0) {
            for edge in graph.outgoing[caller].iter().map(|&id| graph.edges[id]) {
                if let (Some(callers), None) = (homes[caller], homes[edge.callee]) {
                    homes[edge.callee] = Some(builder.stack(callers, edge.site)?);
                    homeless -= 1;
                    queue.push_back(edge.callee);
                }
            }
        }
        let Some(&root) = callers_first.find(|&&id| homes[id].is_none()) else { return Ok(()) };
        homes[root] = Some(StackId::ROOT);
        homeless -= 1;
        queue.push_back(root);
    }
}
