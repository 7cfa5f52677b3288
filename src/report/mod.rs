//! Reports for people and for scripts: `top`, `info` and `diff`.

pub(crate) mod diff;
pub(crate) mod info;
mod json;
mod page;
pub(crate) mod top;

use std::io::{self, Write};

pub(crate) use page::{Column, Grid, Page};

use crate::amount::{percent, readable};
use crate::model::{FrameKind, Profile, Symbol};

/// How a report is printed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    Text,
    Markdown,
    Json,
}

/// Something that can be printed in every [`Style`].
pub(crate) trait Report: serde::Serialize {
    fn page(&self) -> Page;

    fn write(&self, style: Style, out: &mut impl Write) -> io::Result<()> {
        match style {
            Style::Text => out.write_all(self.page().to_text().as_bytes()),
            Style::Markdown => out.write_all(self.page().to_markdown().as_bytes()),
            Style::Json => json::write(self, out),
        }
    }
}

/// Such as `420.42 ms cpu-clock, 420 samples`.
pub(crate) fn totals(profile: &Profile) -> String {
    let metrics = profile.metrics_in_display_order().into_iter().map(|id| &profile.metrics[id]);
    let totals =
        metrics.map(|metric| format!("{} {}", readable(metric.total, metric.unit), metric.name));
    totals.take(4).collect::<Vec<_>>().join(", ")
}

/// Advice for a profile that is mostly waiting.
pub(crate) fn idle_hint(profile: &Profile) -> Option<String> {
    let (idle, total) = (profile.weight_of_kind(FrameKind::Idle), profile.default_metric().total);
    (idle > 0 && idle > total - idle)
        .then(|| format!("{} idle; --no-idle leaves that out", percent(idle, total)))
}

/// Where a function is: `file:line`, or failing that its module.
fn position(symbol: &Symbol<'_>) -> String {
    match symbol {
        Symbol { file: "", module, .. } => crate::text::base_name(module).to_owned(),
        Symbol { file, line: 0, .. } => (*file).to_owned(),
        Symbol { file, line, column: 0, .. } => format!("{file}:{line}"),
        Symbol { file, line, column, .. } => format!("{file}:{line}:{column}"),
    }
}
