//! The values of a profile's labels, and their weights.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Column, Grid};
use crate::base::amount::{percent, readable};
use crate::model::{Label, LabelValue, MetricId, Profile, Table};

/// The most values of one label that people are shown. JSON has them all.
const MOST_VALUES: usize = 10;

/// One value of a label, and the weight of the samples that have it.
#[derive(Serialize)]
pub(super) struct LabelRow<'a> {
    key: &'a str,
    value: String,
    #[serde(skip_serializing_if = "str::is_empty")]
    unit: &'a str,
    weight: i64,
}

/// Every value of every label, by key and then from the heaviest to the lightest.
pub(super) fn rows(profile: &Profile, metric: MetricId) -> Vec<LabelRow<'_>> {
    let mut set_weights = Table::filled(0, profile.label_sets.len());
    for (key, weight) in profile.samples.weights(metric) {
        set_weights[key.labels] += weight;
    }
    let mut weights: BTreeMap<&Label, i64> = BTreeMap::new();
    for (id, set) in profile.label_sets.iter() {
        for label in set {
            let sum = weights.entry(label).or_default();
            *sum = sum.saturating_add(set_weights[id]);
        }
    }
    let mut rows: Vec<LabelRow<'_>> = Vec::new();
    for (Label { key, value }, weight) in weights {
        let unit = match value {
            LabelValue::Text(_) => "",
            LabelValue::Number { unit, .. } => unit,
        };
        rows.push(LabelRow { key, value: value.to_string(), unit, weight });
    }
    rows.sort_by_key(|row| (row.key, Reverse(row.weight.unsigned_abs())));
    rows
}

/// For each key, the default metric if its samples have the key, or else the first whose samples do.
/// JFR's allocated class is on allocations alone, for one.
pub(super) fn metrics_by_key(profile: &Profile) -> BTreeMap<&str, MetricId> {
    let mut metrics = BTreeMap::new();
    for metric in std::iter::once(profile.default_metric).chain(profile.metrics.ids()) {
        let weighty = profile.samples.weights(metric).filter(|&(_, weight)| weight != 0);
        let sets: BTreeSet<_> = weighty.map(|(key, _)| key.labels).collect();
        for label in sets.into_iter().flat_map(|set| profile.label_sets[set].iter()) {
            metrics.entry(label.key.as_str()).or_insert(metric);
        }
    }
    metrics
}

/// The heaviest values of each label, in a metric that has the label.
pub(super) fn grid(profile: &Profile) -> Grid {
    let metrics = metrics_by_key(profile);
    let mut cells = Vec::new();
    for id in BTreeSet::from_iter(metrics.values().copied()) {
        let metric = &profile.metrics[id];
        let metric_name = if id == profile.default_metric { "" } else { &metric.name };
        let rows = rows(profile, id);
        let by_key = rows.chunk_by(|a, b| a.key == b.key);
        for values in by_key.filter(|values| metrics.get(values[0].key) == Some(&id)) {
            let (shown, others) = values.split_at(values.len().min(MOST_VALUES));
            let mut add = |weight, value| {
                cells.push(vec![
                    readable(weight, metric.unit),
                    percent(weight, metric.magnitude),
                    metric_name.to_owned(),
                    values[0].key.to_owned(),
                    value,
                ]);
            };
            for label in shown {
                add(label.weight, format!("{} {}", label.value, label.unit).trim_end().to_owned());
            }
            if !others.is_empty() {
                let weight = others.iter().map(|label| label.weight).fold(0, i64::saturating_add);
                add(weight, format!("[{} more]", others.len()));
            }
        }
    }
    let mut columns = ["Weight", "%"].map(Column::Number).to_vec();
    columns.extend(["Metric", "Key", "Value"].map(Column::Text));
    Grid { title: "Labels".to_owned(), columns, rows: cells }
}
