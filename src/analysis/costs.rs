//! Self and inclusive cost per function, from stacks and from figures that were given.

use super::tally::Tally;
use crate::model::{FunctionId, Id, MetricId, Profile, Symbol, Table};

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

    /// The cost of every function in one metric.
    pub(crate) fn costs(&self, metric: MetricId) -> Table<FunctionId, Cost> {
        let row_of = |frame| Some(self.frames[frame].function.index());
        let given = |row, _| self.graph.inclusive.get(FunctionId::from_index(row), metric);
        Tally::new(self, self.function_count(), row_of).costs(metric, given).into_iter().collect()
    }
}
