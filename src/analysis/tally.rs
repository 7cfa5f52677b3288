//! Self and inclusive cost of any grouping of frames: by function, line, file or module.

use crate::analysis::Cost;
use crate::model::{FrameId, MetricId, Profile, StackId, Subtree, Table};

/// Sums a profile's weight into numbered rows, one metric at a time.
pub(crate) struct Tally<'a> {
    profile: &'a Profile,
    row_of: Table<FrameId, Option<usize>>,
    /// Whether each row has a frame in some stack.
    is_sampled: Vec<bool>,
    /// Whether each stack's innermost frame is the first of its row. Counting those stacks alone
    /// gives inclusive costs in which recursion counts once.
    is_first_entry: Table<StackId, bool>,
    /// The self costs that came without stacks.
    listed: Table<MetricId, Vec<(FrameId, i64)>>,
    subtree: Subtree<'a>,
}

/// One row's weight in one metric.
#[derive(Clone, Copy, Default)]
struct Sums {
    own: i64,
    inclusive: i64,
    /// The self cost that came without stacks, which is no part of the other two.
    listed: Option<i64>,
}

impl<'a> Tally<'a> {
    /// `row_of` gives each frame a row below `rows`, or leaves it out.
    pub(crate) fn new(
        profile: &'a Profile,
        rows: usize,
        row_of: impl FnMut(FrameId) -> Option<usize>,
    ) -> Self {
        let row_of: Table<FrameId, Option<usize>> = profile.frames.ids().map(row_of).collect();
        let mut is_sampled = vec![false; rows];
        let mut is_open = vec![false; rows];
        let mut is_first_entry = Table::filled(false, profile.stacks.len());
        let mut current = StackId::ROOT;
        // Stacks are in depth-first order, so this walks the tree.
        for (stack, node) in profile.stacks.iter() {
            while current != node.parent {
                let left = profile.stacks.node(current);
                if let Some(row) = row_of[left.frame].filter(|_| is_first_entry[current]) {
                    is_open[row] = false;
                }
                current = left.parent;
            }
            if let Some(row) = row_of[node.frame] {
                is_sampled[row] = true;
                is_first_entry[stack] = !std::mem::replace(&mut is_open[row], true);
            }
            current = stack;
        }
        let mut listed = Table::filled(Vec::new(), profile.metrics.len());
        for (frame, metric, cost) in profile.graph.own.iter() {
            listed[metric].push((frame, cost));
        }
        let subtree = Subtree::new(&profile.stacks);
        Self { profile, row_of, is_sampled, is_first_entry, listed, subtree }
    }

    /// The cost of each row. For weight that came without stacks, `given` is asked for the
    /// inclusive cost of a row, and is told the row's self cost in that weight.
    pub(crate) fn costs(
        &mut self,
        metric: MetricId,
        given: impl Fn(usize, Option<i64>) -> Option<i64>,
    ) -> Vec<Cost> {
        let counts_calls = self.profile.metrics[metric].counts_calls();
        let sums = self.sums(metric);
        let cost = |(row, sums): (usize, Sums)| {
            let is_sampled = self.is_sampled[row];
            let own =
                (is_sampled || sums.listed.is_some()).then(|| sums.own + sums.listed.unwrap_or(0));
            if counts_calls {
                // A function that ran was called, so a zero can only mean that nobody counted.
                return Cost { own: own.filter(|&calls| calls != 0), inclusive: None };
            }
            let inclusive = match given(row, sums.listed) {
                Some(given) => Some(sums.inclusive.saturating_add(given)),
                None => (is_sampled && sums.listed.is_none()).then_some(sums.inclusive),
            };
            Cost { own, inclusive }
        };
        sums.into_iter().enumerate().map(cost).collect()
    }

    fn sums(&mut self, metric: MetricId) -> Vec<Sums> {
        let profile = self.profile;
        let row_of = |stack: StackId| self.row_of[profile.stacks.node(stack).frame];
        let mut sums = vec![Sums::default(); self.is_sampled.len()];
        let mut weights: Vec<i64> = Vec::new();
        self.subtree.clear();
        for (key, weight) in profile.samples.weights(metric) {
            let place = self.subtree.include(key.stack);
            weights.resize(self.subtree.members().len(), 0);
            weights[place] += weight;
            if let Some(row) = row_of(key.stack) {
                sums[row].own += weight;
            }
        }
        for (place, &(stack, parent)) in self.subtree.members().iter().enumerate().skip(1).rev() {
            weights[parent] += weights[place];
            if let Some(row) = row_of(stack).filter(|_| self.is_first_entry[stack]) {
                sums[row].inclusive += weights[place];
            }
        }
        for &(frame, cost) in &self.listed[metric] {
            if let Some(row) = self.row_of[frame] {
                *sums[row].listed.get_or_insert(0) += cost;
            }
        }
        sums
    }
}
