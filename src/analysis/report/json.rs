//! The parts that JSON reports share. Scripts depend on these names; unknown fields are left out.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use crate::base::json::ControlsEscaped;
use crate::base::limits;
use crate::model::{MetricId, Profile, Symbol, Unit};

pub(super) fn write(report: &(impl Serialize + ?Sized), out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(ControlsEscaped(&mut *out), report)?;
    out.write_all(b"\n")
}

/// Every metric and its name, if this many rows can each have a value for all of them.
pub(super) fn metrics_of_rows(
    profile: &Profile,
    rows: usize,
) -> crate::base::error::Result<impl Iterator<Item = (MetricId, &str)>> {
    limits::OUTPUT_VALUES.check(rows.saturating_mul(profile.metrics.len()))?;
    Ok(profile.metrics.iter().map(|(id, metric)| (id, metric.name.as_str())))
}

#[derive(Serialize)]
pub(super) struct Heading<'a> {
    /// Several formats are joined by `+`.
    pub(super) format: String,
    default_metric: &'a str,
    metrics: Vec<MetricTotal<'a>>,
}

#[derive(Serialize)]
struct MetricTotal<'a> {
    name: &'a str,
    unit: &'static str,
    total: i64,
}

impl<'a> Heading<'a> {
    pub(super) fn of(profile: &'a Profile) -> Self {
        let metrics = profile.metrics().map(|metric| MetricTotal {
            name: &metric.name,
            unit: metric.unit.name(),
            total: metric.total,
        });
        Self {
            format: profile.about.formats.join("+"),
            default_metric: &profile.default_metric().name,
            metrics: metrics.collect(),
        }
    }
}

/// A value for each metric that has one, as an object in the metrics' order.
#[derive(Default)]
pub(super) struct PerMetric<'a>(pub(super) Vec<(&'a str, i64)>);

impl Serialize for PerMetric<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().copied())
    }
}

pub(super) fn unit<S: Serializer>(unit: &Unit, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(unit.name())
}

pub(super) fn is_zero(number: &u32) -> bool {
    *number == 0
}

/// For `#[serde(flatten, serialize_with)]`.
pub(super) fn symbol<S: Serializer>(symbol: &Symbol<'_>, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Fields<'a> {
        name: &'a str,
        #[serde(skip_serializing_if = "str::is_empty")]
        module: &'a str,
        #[serde(skip_serializing_if = "str::is_empty")]
        file: &'a str,
        #[serde(skip_serializing_if = "is_zero")]
        line: u32,
        #[serde(skip_serializing_if = "is_zero")]
        column: u32,
    }
    let &Symbol { name, module, file, line, column, .. } = symbol;
    Fields { name, module, file, line, column }.serialize(serializer)
}
