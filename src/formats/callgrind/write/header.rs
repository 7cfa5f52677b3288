//! The lines before the first function, in the one order that every viewer accepts.

use std::io::{self, Write};

use super::figures::Figures;
use super::names::number_repeats;
use crate::base::text::printable;
use crate::formats::callgrind::{CREATOR, SELF_ONLY_NOTE};
use crate::model::{Metric, MetricId, Profile, Unit};

pub(super) fn write(
    out: &mut dyn Write,
    profile: &Profile,
    events: &[MetricId],
    figures: &Figures,
) -> io::Result<()> {
    let metrics = || events.iter().map(|&metric| &profile.metrics[metric]);
    let mut names: Vec<String> = metrics().map(event_name).collect();
    number_repeats(names.iter_mut(), "_");

    writeln!(out, "# callgrind format\nversion: 1")?;
    writeln!(out, "creator: {CREATOR} {}", env!("CARGO_PKG_VERSION"))?;
    if figures.counts().is_none() {
        writeln!(out, "desc: Note: call counts are not measured")?;
    }
    if figures.is_estimated {
        writeln!(out, "desc: Note: costs of calls are estimated from their counts")?;
    }
    for (name, _) in names.iter().zip(&figures.columns).filter(|(_, column)| column.is_self_only) {
        writeln!(out, "desc: {SELF_ONLY_NOTE}{name}")?;
    }
    writeln!(out, "positions: line")?;
    for (name, metric) in names.iter().zip(metrics()) {
        writeln!(out, "event: {name} : {}", printable(&metric.to_string()))?;
    }
    writeln!(out, "events: {}\nsummary: {}", names.join(" "), totals(profile, events))
}

pub(super) fn totals(profile: &Profile, events: &[MetricId]) -> String {
    let totals = events.iter().map(|&metric| profile.metrics[metric].total.to_string());
    totals.collect::<Vec<_>>().join(" ")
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
