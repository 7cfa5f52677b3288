//! The costs of a report's rows, by metric.

use serde::{Serialize, Serializer};

use super::{Column, amount_cells};
use crate::analysis::Cost;
use crate::base::error::Result;
use crate::base::limits;
use crate::model::{MetricId, Profile};

/// A value for each metric that has one. In JSON it is an object, in the order of the metrics.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PerMetric<'a>(pub(super) Vec<(&'a str, i64)>);

impl<'a> PerMetric<'a> {
    /// The value for the metric of this name, if it is known.
    pub fn get(&self, metric: &str) -> Option<i64> {
        self.iter().find(|&(name, _)| name == metric).map(|(_, value)| value)
    }

    /// The name and value of each metric that has one.
    pub fn iter(&self) -> impl Iterator<Item = (&'a str, i64)> {
        self.0.iter().copied()
    }
}

impl Serialize for PerMetric<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

/// What one row of a report costs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Costs<'a> {
    /// The weight in the row's own code.
    #[serde(rename = "self")]
    pub own: PerMetric<'a>,
    /// The weight in it and in all that it calls, with recursion counted once.
    pub inclusive: PerMetric<'a>,
}

/// The columns that [`Costs::cells`] fills.
pub(super) const COST_COLUMNS: [Column; 4] =
    [Column::Number("Self"), Column::Number("%"), Column::Number("Inclusive"), Column::Number("%")];

impl<'a> Costs<'a> {
    /// The costs of `rows` rows. `column` gives them in one metric, and only one such column is
    /// held at a time, since there can be thousands.
    pub(super) fn of_rows(
        profile: &'a Profile,
        metrics: &[MetricId],
        rows: usize,
        mut column: impl FnMut(MetricId) -> Vec<Cost>,
    ) -> Result<Vec<Self>> {
        limits::OUTPUT_VALUES.check(rows.saturating_mul(metrics.len()))?;
        let mut all = vec![Self::default(); rows];
        for &metric in metrics {
            let name = profile.metrics[metric].name.as_str();
            for (costs, cost) in all.iter_mut().zip(column(metric)) {
                costs.push(name, cost);
            }
        }
        Ok(all)
    }

    pub(super) fn push(&mut self, metric: &'a str, cost: Cost) {
        self.own.0.extend(cost.own.map(|value| (metric, value)));
        self.inclusive.0.extend(cost.inclusive.map(|value| (metric, value)));
    }

    /// Both costs in the profile's default metric.
    pub(super) fn by_default(&self, profile: &Profile) -> Cost {
        let name = &profile.default_metric().name;
        Cost { own: self.own.get(name), inclusive: self.inclusive.get(name) }
    }

    pub(super) fn cells(&self, profile: &Profile) -> Vec<String> {
        cost_cells(profile, self.by_default(profile))
    }
}

/// A cost in the default metric, as the cells of [`COST_COLUMNS`].
pub(super) fn cost_cells(profile: &Profile, cost: Cost) -> Vec<String> {
    [amount_cells(profile, cost.own), amount_cells(profile, cost.inclusive)].concat()
}
