//! The parts that JSON reports share. Scripts depend on these names; unknown fields are left out.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use crate::base::json::{ControlsEscaped, is_zero};
use crate::base::warning::Warning;
use crate::model::{Profile, Symbol, Unit};

pub(super) fn write(report: &(impl Serialize + ?Sized), out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(ControlsEscaped(&mut *out), report)?;
    out.write_all(b"\n")
}

/// The fields that every report on one profile has. For `#[serde(flatten, serialize_with)]`.
pub(super) fn heading<S: Serializer>(profile: &Profile, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Heading<'a> {
        /// Several formats are joined by `+`.
        format: String,
        default_metric: &'a str,
        metrics: Vec<MetricTotal<'a>>,
        warnings: &'a [Warning],
    }
    #[derive(Serialize)]
    struct MetricTotal<'a> {
        name: &'a str,
        unit: &'static str,
        total: i64,
    }
    let metrics = profile.metrics().map(|metric| MetricTotal {
        name: &metric.name,
        unit: metric.unit.name(),
        total: metric.total,
    });
    let heading = Heading {
        format: profile.formats().join("+"),
        default_metric: &profile.default_metric().name,
        metrics: metrics.collect(),
        warnings: profile.warnings(),
    };
    heading.serialize(serializer)
}

pub(super) fn unit<S: Serializer>(unit: &Unit, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(unit.name())
}

/// The fields of a function. For `#[serde(flatten, serialize_with)]`.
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
