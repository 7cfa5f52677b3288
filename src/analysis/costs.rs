//! Self and inclusive cost per function, from stacks and from figures that were given.

use crate::model::{FunctionId, MetricId, Profile, Symbol, Table};

/// What one function costs in one metric. `None` means that the input does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cost {
    /// The weight in the function itself.
    pub own: Option<i64>,
    /// The weight in it and in all that it calls, with recursion counted once.
    pub inclusive: Option<i64>,
}

impl Profile {
    /// Every function and its cost in the default metric, in order of name.
    pub fn functions(&self) -> impl Iterator<Item = (Symbol<'_>, Cost)> {
        let costs = self.costs(self.default_metric);
        self.symbols().map(move |(id, symbol)| (symbol, costs[id]))
    }

    pub(crate) fn costs(&self, metric: MetricId) -> Table<FunctionId, Cost> {
        let mut costs = Table::filled(Cost::default(), self.function_count());
        let add =
            |sum: &mut Option<i64>, more: i64| *sum = Some(sum.unwrap_or(0).saturating_add(more));
        let own = self.stack_weights(metric);
        let (whole, first_entries) = (self.stacks.roll_up(own.clone()), self.first_entries());
        for (stack, node) in self.stacks.iter() {
            let cost: &mut Cost = &mut costs[self.frames[node.frame].function];
            add(&mut cost.own, own[stack]);
            add(&mut cost.inclusive, if first_entries[stack] { whole[stack] } else { 0 });
        }
        for (&(function, _), &cost) in
            self.graph.inclusive.iter().filter(|(key, _)| key.1 == metric)
        {
            add(&mut costs[function].inclusive, cost);
        }
        for (&(frame, _), &cost) in self.graph.own.iter().filter(|(key, _)| key.1 == metric) {
            let function = self.frames[frame].function;
            add(&mut costs[function].own, cost);
            if !self.graph.inclusive.contains_key(&(function, metric)) {
                costs[function].inclusive = None;
            }
        }
        if self.metrics[metric].counts_calls() {
            // A function that ran was called, so a zero can only mean that nobody counted.
            for cost in costs.values_mut() {
                *cost = Cost { own: cost.own.filter(|&calls| calls != 0), inclusive: None };
            }
        }
        costs
    }
}
