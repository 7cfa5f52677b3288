//! The lines before the first function, in the one order that every viewer accepts.

use std::io::{self, Write};

use super::names::number_repeats;
use crate::base::text::printable;
use crate::formats::callgrind::marks::{CREATOR, MEASURE, RECURSION_NOTE, SELF_ONLY_NOTE};
use crate::model::{Measure, Metric, MetricId, Profile, Unit};

pub(super) struct Header<'a> {
    pub(super) profile: &'a Profile,
    pub(super) events: &'a [MetricId],
    /// For each event, whether the input gives it no inclusive costs.
    pub(super) is_self_only: Vec<bool>,
    /// Some name ends in a level of recursion.
    pub(super) has_levels: bool,
    pub(super) caveats: Vec<String>,
}

impl Header<'_> {
    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let metrics = || self.events.iter().map(|&metric| &self.profile.metrics[metric]);
        let mut names: Vec<String> = metrics().map(event_name).collect();
        number_repeats(names.iter_mut(), "_");

        writeln!(out, "# callgrind format\nversion: 1")?;
        writeln!(out, "creator: {CREATOR} {}", env!("CARGO_PKG_VERSION"))?;
        for caveat in &self.caveats {
            writeln!(out, "desc: {}", printable(caveat))?;
        }
        if !metrics().any(Metric::counts_calls) {
            writeln!(out, "desc: Note: call counts are not measured")?;
        }
        if self.has_levels {
            writeln!(out, "desc: {RECURSION_NOTE}")?;
        }
        for (name, _) in names.iter().zip(&self.is_self_only).filter(|(_, is)| **is) {
            writeln!(out, "desc: {SELF_ONLY_NOTE}{name}")?;
        }
        for (name, metric) in names.iter().zip(metrics()) {
            // The names `samples` and `calls` say as much.
            if !matches!(metric.measure, Measure::Unstated) && *name != metric.measure.to_string() {
                writeln!(out, "{MEASURE}{name}: {}", metric.measure)?;
            }
        }
        writeln!(out, "positions: line")?;
        for (name, metric) in names.iter().zip(metrics()) {
            writeln!(out, "event: {name} : {}", printable(&metric.to_string()))?;
        }
        writeln!(out, "events: {}\nsummary: {}", names.join(" "), self.totals())
    }

    pub(super) fn totals(&self) -> String {
        let total = |&metric: &MetricId| self.profile.metrics[metric].total.to_string();
        self.events.iter().map(total).collect::<Vec<_>>().join(" ")
    }
}

/// An identifier that ends in the unit, since `callgrind_annotate` shows no long names.
fn event_name(metric: &Metric) -> String {
    let mut name = metric.name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        name.insert(0, '_');
    }
    name + match metric.unit {
        Unit::Count => "",
        Unit::Bytes if metric.name.ends_with("bytes") => "",
        Unit::Bytes => "_bytes",
        Unit::Nanoseconds => "_ns",
        Unit::Microseconds => "_us",
        Unit::Milliseconds => "_ms",
    }
}
