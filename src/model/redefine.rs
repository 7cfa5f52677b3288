//! Changing the metrics of a profile: summing, renaming, reordering, converting or dropping them.

use super::builder::ProfileBuilder;
use super::column::Column;
use super::figures::{Figures, Key};
use super::graph::CallGraph;
use super::metric::{Metric, MetricId};
use super::profile::Profile;
use super::table::Table;
use super::timeline::Clock;
use crate::base::error::{Error, Result};

/// For each old metric, the new ones that it feeds and the factors between their units.
type Targets = Table<MetricId, Vec<(MetricId, i64)>>;

/// A metric to be made as the sum of existing ones, in a unit no coarser than theirs.
pub(crate) struct MetricSum {
    pub(crate) metric: Metric,
    pub(crate) sources: Vec<MetricId>,
}

impl Profile {
    /// Replaces the metrics by these sums of them. The first becomes the default.
    pub(crate) fn redefine_metrics(&mut self, sums: &[MetricSum]) -> Result<()> {
        let mut metrics: Table<MetricId, Metric> = Table::default();
        let mut targets: Targets = Table::filled(Vec::new(), self.metrics.len());
        for sum in sums {
            let target = metrics.push(sum.metric.blank());
            for &source in &sum.sources {
                targets[source]
                    .push((target, self.metrics[source].unit.factor_to(sum.metric.unit)));
            }
        }
        let blank = Table::filled(Column::default(), sums.len());
        let old = std::mem::replace(&mut self.samples.columns, blank);
        self.samples.filled = 0;
        // Each old column is dropped once it is used, so that the values are never there twice.
        for (column, targets) in old.into_values().zip(targets.values()) {
            for &(target, factor) in targets {
                for (row, value) in column.iter() {
                    let value = scaled(value, factor)?;
                    metrics[target].count_in(value)?;
                    self.samples.add(row, target, value);
                }
            }
        }
        let CallGraph { own, inclusive, calls } = &self.graph;
        self.graph = CallGraph {
            own: rekeyed(own, &targets, self.code_size())?,
            inclusive: rekeyed(inclusive, &targets, self.code_size())?,
            calls: rekeyed(calls, &targets, self.code_size())?,
        };
        for (_, metric, cost) in self.graph.own.iter() {
            metrics[metric].count_in(cost)?;
        }
        if let Some(timeline) = &mut self.timeline {
            let mut old = Vec::new();
            timeline.retain_mut(|moment| {
                std::mem::swap(&mut old, &mut moment.values);
                moment.values.clear();
                for &(source, value) in &old {
                    let new = targets[source]
                        .iter()
                        .map(|&(to, factor)| (to, value.saturating_mul(factor)));
                    moment.values.extend(new);
                }
                true
            });
        }
        if let Clock::Intervals(metric) = self.about.clock {
            self.about.clock =
                targets[metric].first().map_or(Clock::Instants, |&(to, _)| Clock::Intervals(to));
        }
        self.metrics = metrics;
        self.default_metric = MetricId::default();
        Ok(())
    }
}

impl ProfileBuilder {
    /// See [`Profile::redefine_metrics`].
    pub(crate) fn redefine_metrics(&mut self, sums: &[MetricSum]) -> Result<()> {
        self.profile.redefine_metrics(sums)
    }
}

fn scaled(value: i64, factor: i64) -> Result<i64> {
    value.checked_mul(factor).ok_or_else(Error::overflow)
}

fn rekeyed<K: Key>(old: &Figures<K>, targets: &Targets, ids: usize) -> Result<Figures<K>> {
    let mut new = Figures::default();
    for (key, source, cost) in old.iter() {
        for &(target, factor) in &targets[source] {
            new.add(key, target, scaled(cost, factor)?, ids)?;
        }
    }
    new.settle().map(|()| new)
}
