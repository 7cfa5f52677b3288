//! Running a writer, after doing for it what its format cannot do itself.

use std::borrow::Cow;
use std::io::{BufWriter, Write};

use super::Comparison;
use crate::base::advice::Advice;
use crate::base::error::{Error, Result};
use crate::base::text::{first_few, in_a_sentence};
use crate::base::warning::{Warning, Warnings};
use crate::formats::OutputFormat;
use crate::formats::api::{Ability, DiffJob, Job, WriteOptions};
use crate::model::{Metric, Profile};
use crate::transform::estimate_stacks;

const BUFFER_BYTES: usize = 256 << 10;

/// Writes a profile with the default [`WriteOptions`], and returns what the format could not hold.
///
/// # Errors
/// If `out` fails, or the format cannot hold the profile.
pub fn write(profile: &Profile, format: OutputFormat, out: impl Write) -> Result<Vec<Warning>> {
    WriteOptions::new().write(profile, format, out)
}

impl WriteOptions {
    /// Writes a profile, and returns what the format could not hold.
    ///
    /// # Errors
    /// If `out` fails, or the format cannot hold the profile.
    pub fn write(
        &self,
        profile: &Profile,
        format: OutputFormat,
        out: impl Write,
    ) -> Result<Vec<Warning>> {
        let mut warnings = Warnings::default();
        let profile = prepare(profile, format, &mut warnings)?;
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
        let mut job =
            Job { profile: &profile, options: self, out: &mut out, warnings: &mut warnings };
        (format.writer().write)(&mut job)?;
        out.flush()?;
        Ok(warnings.into_vec())
    }

    /// Writes how two profiles differ, and returns what the format could not hold.
    ///
    /// # Errors
    /// If `out` fails, or the format cannot [hold a difference](OutputFormat::holds_diffs).
    pub fn write_diff(
        &self,
        comparison: &Comparison,
        format: OutputFormat,
        out: impl Write,
    ) -> Result<Vec<Warning>> {
        let write = format.writer().write_diff.ok_or_else(|| format.refusal_of_diffs())?;
        let mut warnings = Warnings::default();
        let overlay = if format.can(Ability::CallGraphs) {
            Cow::Borrowed(comparison.overlay())
        } else {
            comparison.overlay_of_stacks(&mut warnings)?
        };
        if overlay.profile.metrics().any(Metric::has_negatives) {
            require_negatives(format, &overlay.metric)?;
        }
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
        write(&mut DiffJob {
            overlay: &overlay,
            names: comparison.names(),
            input_warnings: comparison.warnings(),
            options: self,
            out: &mut out,
            warnings: &mut warnings,
        })?;
        out.flush()?;
        Ok(warnings.into_vec())
    }
}

impl OutputFormat {
    /// The error for asking this format to show a difference, which names those that can.
    pub fn refusal_of_diffs(self) -> Error {
        let able = names_of(Self::holds_diffs);
        Error::invalid_argument(format!("{self} cannot hold a difference; {able} can"))
    }
}

/// The profile as the format's writer can take it.
fn prepare<'a>(
    profile: &'a Profile,
    format: OutputFormat,
    warnings: &mut Warnings,
) -> Result<Cow<'a, Profile>> {
    let profile = if profile.graph.is_empty() || format.can(Ability::CallGraphs) {
        Cow::Borrowed(profile)
    } else {
        Cow::Owned(estimate_stacks(profile, warnings)?)
    };
    let metric = profile.default_metric();
    if metric.has_negatives() {
        require_negatives(format, metric)?;
    }
    let events = profile.about.events.iter().map(String::as_str);
    let left_out: Vec<&str> = events.filter(|&event| event != metric.name).collect();
    if !left_out.is_empty() && !format.can(Ability::SeveralMetrics) {
        let message = format!(
            "{format} holds one event, so it has {} and not {}",
            metric.name,
            first_few(&left_out)
        );
        warnings.push(Warning::note(message).advise(Advice::PickMetric));
    }
    Ok(profile)
}

fn require_negatives(format: OutputFormat, metric: &Metric) -> Result<()> {
    if format.can(Ability::NegativeValues) {
        return Ok(());
    }
    Err(Error::unsupported(format!(
        "the metric `{}` has negative values, which {format} cannot hold; {} can",
        metric.name,
        names_of(|format| format.can(Ability::NegativeValues))
    )))
}

fn names_of(is_wanted: impl Fn(OutputFormat) -> bool) -> String {
    let wanted = OutputFormat::ALL.iter().filter(|&&format| is_wanted(format));
    in_a_sentence(&wanted.map(|format| format.name()).collect::<Vec<_>>())
}
