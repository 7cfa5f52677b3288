//! Choosing the functions that get a box.

use std::collections::BTreeMap;

use super::calls::{FunctionCall, function_calls};
use crate::analysis::Cost;
use crate::base::error::Result;
use crate::model::{FunctionId, MetricId, Profile, Table};

/// A function with less than this share of the total is not worth a box.
const LEAST_SHARE: f64 = 0.005;
/// What cost that only passes through a function counts for, beside cost that ends or forks there.
const PASSING_WORTH: f64 = 0.01;
/// A function that only passes its cost on needs this share of the total.
const LEAST_PASSING_SHARE: f64 = 0.02;
/// What a change counts for beside a cost of its size, in a differential graph.
const CHANGE_WORTH: f64 = 5.0;

/// The figures of one profile.
pub(super) struct Side {
    pub(super) metric: MetricId,
    pub(super) total: i64,
    /// The sum of absolute values, which shares are of.
    pub(super) magnitude: i64,
    pub(super) costs: Table<FunctionId, Cost>,
    /// By caller and callee.
    pub(super) edges: BTreeMap<(FunctionId, FunctionId), FunctionCall>,
}

impl Side {
    pub(super) fn of(profile: &Profile, metric: MetricId) -> Result<Self> {
        Ok(Self {
            metric,
            total: profile.metrics[metric].total,
            magnitude: profile.metrics[metric].magnitude,
            costs: profile.costs(metric),
            edges: function_calls(profile, metric)?,
        })
    }

    pub(super) fn own(&self, function: FunctionId) -> i64 {
        self.costs[function].own.unwrap_or(0)
    }

    /// The size of the inclusive cost, or of the self cost where only that is known.
    pub(super) fn size(&self, function: FunctionId) -> f64 {
        let inclusive = self.costs[function].inclusive.unwrap_or(0);
        inclusive.unsigned_abs().max(self.own(function).unsigned_abs()) as f64
    }

    /// How much a box for each function would tell. Cost that ends, forks or joins in a function
    /// tells more than cost that passes through, so long chains of wrappers give way.
    fn worth(&self) -> Table<FunctionId, f64> {
        let mut heaviest_in: Table<FunctionId, f64> = Table::filled(0.0, self.costs.len());
        let mut heaviest_out = heaviest_in.clone();
        for (&(caller, callee), edge) in self.edges.iter().filter(|((from, to), _)| from != to) {
            let weight = edge.weight.unwrap_or(0).unsigned_abs() as f64;
            heaviest_out[caller] = heaviest_out[caller].max(weight);
            heaviest_in[callee] = heaviest_in[callee].max(weight);
        }
        let worth = |function| {
            let size = self.size(function);
            let forking = (size - heaviest_out[function]).max(0.0);
            let joining = (size - heaviest_in[function]).max(0.0);
            self.own(function).unsigned_abs() as f64 + forking + joining + size * PASSING_WORTH
        };
        self.costs.ids().map(worth).collect()
    }
}

/// The functions that have cost on either side.
pub(super) fn with_weight(new: &Side, old: Option<&Side>) -> impl Iterator<Item = FunctionId> {
    new.costs.ids().filter(move |&function| size(function, new, old) > 0.0)
}

/// At most `most` functions, the largest first. Zero takes all.
pub(super) fn choose(new: &Side, old: Option<&Side>, most: usize) -> Vec<FunctionId> {
    let mut functions: Vec<FunctionId> = with_weight(new, old).collect();
    if most != 0 && functions.len() > most {
        let worth = old.map_or_else(|| new.worth(), |old| worth_in_comparison(new, old));
        let whole = new.magnitude.max(old.map_or(0, |old| old.magnitude)) as f64;
        let is_large = |&function: &FunctionId| {
            size(function, new, old) >= LEAST_SHARE * whole
                && worth[function] >= LEAST_PASSING_SHARE * PASSING_WORTH * whole
        };
        // In a profile with no large function at all, the largest of the small ones will have to do.
        if functions.iter().any(is_large) {
            functions.retain(is_large);
        }
        functions.sort_by(|&a, &b| worth[b].total_cmp(&worth[a]));
        functions.truncate(most);
    }
    functions.sort_by(|&a, &b| size(b, new, old).total_cmp(&size(a, new, old)).then(a.cmp(&b)));
    functions
}

fn size(function: FunctionId, new: &Side, old: Option<&Side>) -> f64 {
    new.size(function).max(old.map_or(0.0, |old| old.size(function)))
}

fn worth_in_comparison(new: &Side, old: &Side) -> Table<FunctionId, f64> {
    let new_worth = new.worth();
    let old_worth = old.worth();
    let worth = |function| {
        let change = new.own(function).abs_diff(old.own(function)) as f64;
        new_worth[function].max(old_worth[function]) + change * CHANGE_WORTH
    };
    new.costs.ids().map(worth).collect()
}
