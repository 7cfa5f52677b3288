//! What a writer is, and what it is given.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::base::error::Result;
use crate::base::warning::{Warning, Warnings};
use crate::base::{address_space, parallel};
use crate::input::Probe;
use crate::model::Profile;
use crate::transform::{Overlay, SourceTree};

/// The writing half of a [`Format`](super::Format). All that the program says or decides about
/// an output follows from this entry.
#[derive(Debug)]
pub(crate) struct Writer {
    pub(crate) write: fn(&mut Job<'_>) -> Result<()>,
    /// Present if the format can show how two profiles differ.
    pub(crate) write_diff: Option<fn(&mut DiffJob<'_>) -> Result<()>>,
    /// The file names that ask for it, as `*.ending` or `start*`. The first is the usual one.
    pub(crate) file_names: &'static [&'static str],
    /// Tells the files that profconv wrote from a profiler's recordings, which are never replaced
    /// or summed with them. `None` if the format has no room for a mark.
    pub(crate) has_mark: Option<fn(&Probe<'_>) -> bool>,
    pub(crate) encoding: Encoding,
    pub(crate) viewer: Viewer,
    pub(crate) abilities: &'static [Ability],
    /// Whether, with these options, the profile should be read with the time of each sample.
    pub(crate) uses_time_order: fn(&WriteOptions) -> bool,
}

/// What the bytes of an output are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Text,
    Binary,
    /// Binary, and compressed by the writer.
    Gzip,
}

/// Something that a writer takes as it is. For a writer without it, the pipeline steps in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ability {
    /// Without it, the user is told of the events that are left out.
    SeveralMetrics,
    /// Without it, stacks are estimated from a call graph.
    CallGraphs,
    /// Without it, a default metric with negative values is refused.
    NegativeValues,
    /// Without it, readers leave addresses and mappings out.
    Addresses,
}

/// The programs that show an output.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Viewer {
    /// Command lines to try in turn. Each takes the file as one more argument.
    pub commands: &'static [&'static [&'static str]],
    /// What to do when none of them is installed.
    pub fallback: &'static str,
}

/// How to write a profile.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct WriteOptions {
    pub(crate) aggregate: bool,
    pub(crate) sources: Option<SourceTree>,
    pub(crate) nodes: Option<usize>,
    jobs: Option<NonZeroUsize>,
    #[cfg(feature = "svg")]
    pub(crate) flame_graph: crate::formats::FlameGraph,
}

impl WriteOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes a timeline output small by summing equal stacks, at the price of time order.
    pub fn aggregate(mut self, aggregate: bool) -> Self {
        self.aggregate = aggregate;
        self
    }

    /// Lets an output that can show source code take it from these directories.
    pub fn sources(mut self, sources: Option<SourceTree>) -> Self {
        self.sources = sources;
        self
    }

    /// The most functions to draw in a call graph: 80 for `None`, and all of them for zero.
    pub fn nodes(mut self, nodes: Option<usize>) -> Self {
        self.nodes = nodes;
        self
    }

    /// The number of threads that a large pprof file is written on, in place of one for each core.
    /// The result does not depend on it.
    pub fn jobs(mut self, jobs: NonZeroUsize) -> Self {
        self.jobs = Some(jobs);
        self
    }

    pub(crate) fn job_count(&self) -> usize {
        parallel::job_count(self.jobs).min(address_space::most_threads())
    }

    /// The title that the user has given to pictures.
    pub(crate) fn title(&self) -> Option<&str> {
        #[cfg(feature = "svg")]
        return self.flame_graph.title.as_deref();
        #[cfg(not(feature = "svg"))]
        None
    }

    /// Sets how a flame graph looks.
    #[cfg(feature = "svg")]
    pub fn flame_graph(mut self, look: crate::formats::FlameGraph) -> Self {
        self.flame_graph = look;
        self
    }
}

/// One profile to write. It holds only what the writer's [abilities](Ability) allow.
pub(crate) struct Job<'a> {
    pub(crate) profile: &'a Profile,
    pub(crate) options: &'a WriteOptions,
    /// The output, which is buffered.
    pub(crate) out: &'a mut dyn Write,
    /// Takes a warning for whatever the format cannot hold.
    pub(crate) warnings: &'a mut Warnings,
}

/// Two profiles to write as a difference. They hold only what the writer's abilities allow.
pub(crate) struct DiffJob<'a> {
    pub(crate) overlay: &'a Overlay,
    /// The old and the new input, as they were named.
    pub(crate) names: &'a [PathBuf; 2],
    /// What was skipped, repaired or estimated on either side.
    pub(crate) input_warnings: &'a [Warning],
    pub(crate) options: &'a WriteOptions,
    /// The output, which is buffered.
    pub(crate) out: &'a mut dyn Write,
    /// Takes a warning for whatever the format cannot hold.
    pub(crate) warnings: &'a mut Warnings,
}
