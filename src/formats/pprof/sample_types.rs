//! From the sample types of a file that is being read to metrics.

use hashbrown::HashSet;

use super::proto;
use super::strings::Strings;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::formats::shared::metric_names::metrics_named;
use crate::model::{Metric, MetricId, ProfileBuilder, Unit};

/// Where one of a sample's values goes.
pub(super) struct Column {
    pub(super) metric: MetricId,
    /// Turns the value into the metric's unit.
    pub(super) factor: i64,
}

/// Declares a metric for each sample type, and sets the default.
pub(super) fn declare(
    tables: &proto::Tables,
    strings: &Strings<'_>,
    profile: &mut ProfileBuilder,
) -> Result<Vec<Column>> {
    limits::METRICS.check(tables.sample_types.len())?;
    let wanted = strings.get(tables.default_sample_type)?;
    let missed_before = strings.missed();
    let names = distinct_names(tables, strings)?;
    let mut named_units = Vec::new();
    let mut factors = Vec::new();
    for (sample_type, name) in tables.sample_types.iter().zip(&names) {
        let (unit, factor) = unit_named(&strings.get(sample_type.unit)?);
        named_units.push((name.as_str(), unit));
        factors.push(factor);
    }
    let mut columns = Vec::new();
    let mut default = None;
    for (at, mut metric) in metrics_named(&named_units).into_iter().enumerate() {
        let sample_type = &tables.sample_types[at];
        if sample_type.measure.is_some() {
            metric.measure = sample_type.measure().into();
            let event = strings.get(sample_type.event)?;
            metric.event = (!event.is_empty()).then(|| event.into_owned());
        }
        let is_wanted = metric.name == wanted;
        let metric = profile.declare(metric);
        default = default.or(is_wanted.then_some(metric));
        columns.push(Column { metric, factor: factors[at] });
    }
    let Some(last) = columns.last().filter(|_| strings.missed() == missed_before) else {
        return Err(Error::malformed(
            "the sample types or their names are missing; the file may be cut off",
        ));
    };
    profile.set_default_metric(default.unwrap_or(last.metric));
    Ok(columns)
}

/// A name that repeats gets the number of its column.
fn distinct_names(tables: &proto::Tables, strings: &Strings<'_>) -> Result<Vec<String>> {
    let mut seen = HashSet::new();
    let mut names = Vec::new();
    for (at, sample_type) in tables.sample_types.iter().enumerate() {
        let given = strings.get(sample_type.name)?;
        let mut name = if given.is_empty() { Metric::SAMPLES } else { &given }.to_owned();
        while !seen.insert(name.clone()) {
            name = format!("{name}_{}", at + 1);
        }
        names.push(name);
    }
    Ok(names)
}

/// Whatever is neither time nor memory is counted.
pub(super) fn unit_named(name: &str) -> (Unit, i64) {
    Unit::parse(name).unwrap_or((Unit::Count, 1))
}
