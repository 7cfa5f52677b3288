//! What a picture says of itself, so that it can be passed on without the command that made it.

use std::path::Path;

use unicode_width::UnicodeWidthStr;

use super::captions::cut_to;
use crate::analysis::report::Diff;
use crate::base::amount::readable;
use crate::base::redact;
use crate::base::text::printable;
use crate::base::warning::{Warning, WarningKind};
use crate::formats::api::{DiffJob, Job};
use crate::model::{Measure, Metric, Profile, Unit};

/// What stands before each caveat.
pub(crate) const CAVEAT_START: &str = "Note: ";
/// A longer paragraph is cut, since it can only be quoting a very long name.
const MOST_COLUMNS: usize = 600;
/// More caveats than this are counted, not listed.
const MOST_CAVEATS: usize = 6;

/// The lines above a picture. They are printable, and have no home folders or arguments.
pub(crate) struct Heading {
    /// The names of the inputs, or empty.
    pub(crate) subject: String,
    /// The metric and its total, the duration, the filters.
    pub(crate) facts: Vec<String>,
    /// Damage first, then estimates, then notes.
    pub(crate) caveats: Vec<Caveat>,
}

/// Something that a reader of the picture should know before trusting its figures.
pub(crate) struct Caveat {
    pub(crate) kind: WarningKind,
    pub(crate) text: String,
}

impl Heading {
    pub(crate) fn of_profile(job: &Job<'_>) -> Self {
        let profile = job.profile;
        let mut facts = vec![total(profile.default_metric())];
        if let Some(duration) = profile.about.duration.filter(|&duration| duration > 0) {
            facts.push(format!("recorded over {}", readable(duration, Unit::Nanoseconds)));
        }
        facts.extend(filters(profile));
        let inputs = &profile.about.history.inputs;
        let subject = match &inputs[..] {
            [] => String::new(),
            [only] => last_parts(only, 1),
            [first, second] => distinct_names(first, second).join(" and "),
            [first, others @ ..] => format!("{} and {} more", last_parts(first, 1), others.len()),
        };
        let warnings = profile.warnings().iter().chain(job.warnings.as_slice());
        Self { subject, facts, caveats: caveats(warnings, inputs.len() > 1) }
    }

    pub(crate) fn of_diff(job: &DiffJob<'_>) -> Self {
        let overlay = job.overlay;
        let [old, new] = distinct_names(&job.names[0], &job.names[1]);
        let mut facts = Vec::from_iter(overlay.verdict.as_deref().map(shareable));
        facts.push(shareable(&Diff::new(overlay, usize::MAX).subtitle()));
        facts.extend(filters(&overlay.profile));
        let mut caveats = caveats(job.input_warnings.iter().chain(job.warnings.as_slice()), true);
        for note in &overlay.notes {
            caveats.push(Caveat { kind: WarningKind::Note, text: shareable(note) });
        }
        Self { subject: format!("{old} → {new}"), facts, caveats }
    }

    /// Such as `Flame graph of perf.data`.
    pub(crate) fn title(&self, kind: &str) -> String {
        if self.subject.is_empty() {
            kind.to_owned()
        } else {
            format!("{kind} of {}", self.subject)
        }
    }
}

/// A value with its unit, or with the name of what is counted: `1.05 s`, `1,200 samples`.
pub(crate) fn amount(value: i64, metric: &Metric) -> String {
    let number = readable(value, metric.unit);
    if metric.unit == Unit::Count {
        format!("{number} {}", printable(metric.noun()))
    } else {
        number
    }
}

/// A share with as many decimals as it takes to tell it from zero: `12.3%`, `0.04%`.
pub(crate) fn share(part: i64, whole: i64) -> String {
    let percent = part as f64 * 100.0 / whole.max(1) as f64;
    if percent.abs() < 1.0 && part != 0 {
        format!("{percent:.2}%")
    } else {
        format!("{percent:.1}%")
    }
}

/// Breaks text at spaces, since neither SVG nor Graphviz does. A longer word has a line to itself.
pub(crate) fn wrap(text: &str, columns: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in cut_to(text, MOST_COLUMNS).split(' ') {
        match lines.last_mut() {
            Some(line) if line.width() + 1 + word.width() <= columns => line.extend([" ", word]),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

fn total(metric: &Metric) -> String {
    let amount = amount(metric.total, metric);
    let is_time = matches!(metric.measure, Measure::CpuTime | Measure::WallTime | Measure::Waiting);
    let name = printable(&metric.name);
    match (metric.unit, is_time) {
        (Unit::Count, _) => amount,
        (_, true) if metric.name == Metric::TIME => format!("{}: {amount}", metric.measure),
        (_, true) => format!("{} ({name}): {amount}", metric.measure),
        (_, false) => format!("{name}: {amount}"),
    }
}

fn filters(profile: &Profile) -> impl Iterator<Item = String> {
    profile.about.history.filters.iter().map(|filter| shareable(filter))
}

/// The end of a path. The folders above mean nothing to whoever gets the picture.
fn last_parts(path: &Path, count: usize) -> String {
    let text = path.to_string_lossy();
    let shared = redact::path(&text);
    let parts: Vec<&str> = shared.split(['/', '\\']).filter(|part| !part.is_empty()).collect();
    printable(&parts[parts.len().saturating_sub(count)..].join("/")).into_owned()
}

/// As much of two paths as it takes to tell them apart.
fn distinct_names(first: &Path, second: &Path) -> [String; 2] {
    let pairs = first.components().rev().zip(second.components().rev());
    let shared = if first == second { 0 } else { pairs.take_while(|(a, b)| a == b).count() };
    [first, second].map(|path| last_parts(path, shared + 1))
}

fn shareable(text: &str) -> String {
    printable(&redact::name(text)).into_owned()
}

/// A warning that several files share is given once, for the first of them.
fn caveats<'a>(warnings: impl Iterator<Item = &'a Warning>, names_files: bool) -> Vec<Caveat> {
    let mut warnings: Vec<&Warning> = warnings.collect();
    warnings.sort_by_key(|warning| (warning.kind, &warning.message));
    let mut caveats = Vec::new();
    for alike in warnings.chunk_by(|a, b| (a.kind, &a.message) == (b.kind, &b.message)) {
        let file = alike[0].file.clone().filter(|_| names_files);
        let text = redact::warning(&Warning { file, ..alike[0].clone() });
        let mut text = printable(&text).into_owned();
        if alike.len() > 1 && alike[0].file.is_some() {
            text += &format!(", and likewise in {} more of the inputs", alike.len() - 1);
        }
        caveats.push(Caveat { kind: alike[0].kind, text });
    }
    if caveats.len() > MOST_CAVEATS {
        // An estimate changes what every figure means, so it is never among those only counted.
        caveats.sort_by_key(|caveat| caveat.kind != WarningKind::Estimated);
        let text = format!("{} more warnings", caveats.len() - (MOST_CAVEATS - 1));
        caveats.truncate(MOST_CAVEATS - 1);
        caveats.push(Caveat { kind: WarningKind::Note, text });
    }
    caveats
}
