//! From a profile to an output format, and what the writers share.

mod format;
pub(crate) mod json;
mod label_tree;
pub(crate) mod labels;
pub(crate) mod sequence;

use std::io::{BufWriter, Write};

pub use format::OutputFormat;
pub(crate) use label_tree::{LabelId, LabelTree, Labels, NodeId};

use crate::error::{Error, Result};
use crate::formats;
use crate::model::Profile;
use crate::warning::{Warning, Warnings};

const BUFFER_BYTES: usize = 256 << 10;

/// Writes a profile with the default [`WriteOptions`], and returns what the format could not hold.
///
/// # Errors
/// If `out` fails, or the format cannot hold the profile.
pub fn write(profile: &Profile, format: OutputFormat, out: impl Write) -> Result<Vec<Warning>> {
    WriteOptions::new().write(profile, format, out)
}

/// How to write a profile.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct WriteOptions {
    pub(crate) aggregate: bool,
    #[cfg(feature = "svg")]
    pub(crate) flame_graph: crate::FlameGraph,
}

/// What a writer is given.
pub(crate) struct Job<'a> {
    /// For every format but callgrind, any call graph has been turned into stacks. For every
    /// format but pprof, the default metric has no negative value.
    pub(crate) profile: &'a Profile,
    pub(crate) options: &'a WriteOptions,
    /// Buffered.
    pub(crate) out: &'a mut dyn Write,
    pub(crate) warnings: &'a mut Warnings,
}

impl WriteOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes speedscope output small by summing equal stacks, at the price of time order.
    pub fn aggregate(mut self, aggregate: bool) -> Self {
        self.aggregate = aggregate;
        self
    }

    /// Sets how a flame graph looks.
    #[cfg(feature = "svg")]
    pub fn flame_graph(mut self, look: crate::FlameGraph) -> Self {
        self.flame_graph = look;
        self
    }

    /// Writes a profile, and returns what the format could not hold.
    ///
    /// # Errors
    /// If `out` fails, or the format cannot hold the profile.
    pub fn write(
        &self,
        profile: &Profile,
        format: OutputFormat,
        mut out: impl Write,
    ) -> Result<Vec<Warning>> {
        self.write_dyn(profile, format, &mut out)
    }

    fn write_dyn(
        &self,
        profile: &Profile,
        format: OutputFormat,
        out: &mut dyn Write,
    ) -> Result<Vec<Warning>> {
        let mut warnings = Warnings::default();
        let estimated;
        let profile = if format == OutputFormat::Callgrind || profile.graph.is_empty() {
            profile
        } else {
            estimated = crate::transform::estimate_stacks(profile, &mut warnings)?;
            &estimated
        };
        let metric = profile.default_metric();
        if metric.has_negatives() && format != OutputFormat::Pprof {
            return Err(Error::unsupported(format!(
                "the metric `{}` has negative values, which {format} cannot hold; pprof can",
                metric.name
            )));
        }
        let events = profile.about.events.iter().map(String::as_str);
        let left_out: Vec<&str> = events.filter(|&event| event != metric.name).collect();
        if !left_out.is_empty() && !matches!(format, OutputFormat::Callgrind | OutputFormat::Pprof)
        {
            let (shown, left_out) = (&metric.name, crate::text::first_few(&left_out));
            warnings.push(Warning::note(format!(
                "{format} holds one event, so it has {shown} and not {left_out}; --metric picks another"
            )));
        }
        let writer = match format {
            OutputFormat::Callgrind => formats::callgrind::write,
            OutputFormat::Folded => formats::folded::write,
            OutputFormat::Speedscope => formats::speedscope::write,
            OutputFormat::Pprof => formats::pprof::write,
            #[cfg(feature = "svg")]
            OutputFormat::Svg => formats::svg::write,
        };
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
        writer(&mut Job { profile, options: self, out: &mut out, warnings: &mut warnings })?;
        out.flush()?;
        Ok(warnings.into_vec())
    }
}
