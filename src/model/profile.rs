//! A finished profile.

use super::about::About;
use super::graph::CallGraph;
use super::mapping::{Address, AddressId, Mapping, MappingId, StoredAddress};
use super::metric::{Metric, MetricId};
use super::samples::{Label, LabelSetId, SampleKey, Samples};
use super::stacks::{StackId, Stacks};
use super::strings::{StringId, Strings};
use super::symbol::{
    Frame, FrameId, FrameKind, Function, FunctionId, Origin, Site, Symbol, TextIds,
};
use super::table::Table;
use super::thread::{Thread, ThreadId};
use super::timeline::Timeline;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::warning::{Warning, Warnings};

/// Weighted stacks in one or more metrics: what every reader makes and every writer takes.
///
/// Get one from [`read`](crate::read()) or from a [`ProfileBuilder`](crate::ProfileBuilder).
// Once finished: functions, frames, threads, label sets and rows are sorted by content, stacks are
// in depth-first order, there is at least one metric, and no row has the root as its stack.
#[derive(Clone, Debug)]
pub struct Profile {
    /// The names, files and modules of the functions and frames.
    pub(crate) strings: Strings,
    pub(super) functions: Table<FunctionId, Function>,
    pub(crate) frames: Table<FrameId, Frame>,
    pub(crate) mappings: Table<MappingId, Mapping>,
    pub(super) addresses: Table<AddressId, StoredAddress>,
    pub(crate) stacks: Stacks,
    pub(crate) threads: Table<ThreadId, Thread>,
    pub(crate) label_sets: Table<LabelSetId, Vec<Label>>,
    pub(crate) metrics: Table<MetricId, Metric>,
    pub(crate) default_metric: MetricId,
    pub(crate) samples: Samples,
    /// Present if time order was asked for, and every sample has it.
    pub(crate) timeline: Option<Timeline>,
    pub(crate) graph: CallGraph,
    pub(crate) about: About,
    pub(crate) warnings: Warnings,
}

impl Profile {
    pub(super) fn empty() -> Self {
        Self {
            strings: Strings::default(),
            functions: Table::default(),
            frames: Table::default(),
            mappings: Table::default(),
            addresses: Table::default(),
            stacks: Stacks::default(),
            threads: Table::default(),
            label_sets: Table::default(),
            metrics: Table::default(),
            default_metric: MetricId::default(),
            samples: Samples::default(),
            timeline: None,
            graph: CallGraph::default(),
            about: About::default(),
            warnings: Warnings::default(),
        }
    }

    /// The [names](crate::Format::name) of the formats that it was read from, sorted.
    pub fn formats(&self) -> &[&'static str] {
        &self.about.formats
    }

    /// Everything that the profile measures.
    pub fn metrics(&self) -> impl ExactSizeIterator<Item = &Metric> {
        self.metrics.values()
    }

    /// The metric that single-valued outputs carry, and that the others show first.
    pub fn default_metric(&self) -> &Metric {
        &self.metrics[self.default_metric]
    }

    /// Makes another metric the default.
    ///
    /// # Errors
    /// If there is no metric of that name. The message lists those that there are.
    pub fn select_metric(&mut self, name: &str) -> Result<()> {
        self.default_metric = self.find_metric(name).ok_or_else(|| {
            let names: Vec<&str> = self.metrics().map(|metric| metric.name.as_str()).collect();
            Error::unsupported(format!("no metric `{name}`; the profile has: {}", names.join(", ")))
        })?;
        self.about.events.clear();
        Ok(())
    }

    /// Checks that there is something to show, as there may not be after a selection.
    ///
    /// # Errors
    /// If the default metric is zero throughout.
    pub fn require_weight(&self) -> Result<()> {
        let metric = self.default_metric();
        if metric.magnitude > 0 {
            return Ok(());
        }
        let cause = format!("nothing to write: no `{}` is left in the profile", metric.name);
        Err(Error::new(ErrorKind::Empty, cause))
    }

    /// What was skipped, repaired or estimated on the way to this profile.
    pub fn warnings(&self) -> &[Warning] {
        self.warnings.as_slice()
    }

    pub(crate) fn find_metric(&self, name: &str) -> Option<MetricId> {
        self.metrics.ids().find(|&id| self.metrics[id].name == name)
    }

    pub(crate) fn calls_metric(&self) -> Option<MetricId> {
        self.metrics.ids().find(|&id| self.metrics[id].counts_calls())
    }

    /// All metrics, the default first.
    pub(crate) fn metrics_in_display_order(&self) -> Vec<MetricId> {
        let others = self.metrics.ids().filter(|&id| id != self.default_metric);
        std::iter::once(self.default_metric).chain(others).collect()
    }

    pub(crate) fn function_count(&self) -> usize {
        self.functions.len()
    }

    /// The number of functions or of frames, whichever is larger.
    pub(super) fn code_size(&self) -> usize {
        self.functions.len().max(self.frames.len())
    }

    pub(crate) fn symbols(&self) -> impl Iterator<Item = (FunctionId, Symbol<'_>)> {
        self.functions.ids().map(|id| (id, self.symbol(id)))
    }

    pub(crate) fn symbol(&self, function: FunctionId) -> Symbol<'_> {
        let Function { name, file, module, line, column, origin } = self.functions[function];
        let text = |id| &self.strings[id];
        Symbol { name: text(name), file: text(file), module: text(module), line, column, origin }
    }

    pub(crate) fn site(&self, frame: FrameId) -> Site<'_> {
        let Frame { file, line, inlined, kind, .. } = self.frames[frame];
        Site {
            file: &self.strings[file],
            line,
            inlined,
            kind: Some(kind),
            address: self.address(frame),
        }
    }

    /// The texts of a frame, for a writer that numbers them and would otherwise have to hash them.
    pub(crate) fn text_ids(&self, frame: FrameId) -> TextIds {
        let Frame { function, file, address, .. } = self.frames[frame];
        let Function { name, file: home, module, .. } = self.functions[function];
        let running_file = if file == StringId::default() { home } else { file };
        TextIds {
            name,
            home,
            module,
            running_file,
            linkage_name: self.addresses[address].linkage_name,
        }
    }

    /// The instruction that a frame is running, where the profile has that.
    pub(crate) fn address(&self, frame: FrameId) -> Option<Address<'_>> {
        let id = Some(self.frames[frame].address).filter(|&id| id != AddressId::default())?;
        let StoredAddress { mapping, value, column, linkage_name, is_folded } = self.addresses[id];
        Some(Address {
            mapping: mapping.map(|mapping| &self.mappings[mapping]),
            value,
            column,
            linkage_name: &self.strings[linkage_name],
            is_folded,
        })
    }

    /// The file that a frame's line is in.
    pub(crate) fn running_file(&self, frame: FrameId) -> &str {
        &self.strings[self.text_ids(frame).running_file]
    }

    /// The line that a frame was running, or zero. Another tool's label names that line, unless it
    /// has a column too, which only a definition has.
    pub(crate) fn running_line(&self, frame: FrameId) -> u32 {
        let Frame { function, line, .. } = self.frames[frame];
        let function = self.functions[function];
        let is_in_label = function.origin == Origin::AsWritten && function.column == 0;
        if line == 0 && is_in_label { function.line } else { line }
    }

    /// The innermost function of any stack but the root.
    #[inline]
    pub(crate) fn leaf_function(&self, stack: StackId) -> FunctionId {
        self.frames[self.stacks.node(stack).frame].function
    }

    /// The weight of the samples that end at each stack, over all threads and labels.
    pub(crate) fn stack_weights(&self, metric: MetricId) -> Table<StackId, i64> {
        let mut weights = Table::filled(0, self.stacks.len());
        self.samples.weights(metric).for_each(|(key, weight)| weights[key.stack] += weight);
        weights
    }

    /// A test for samples with a frame of this kind anywhere in their stack, or for idle ones.
    pub(crate) fn sample_is(&self, kind: FrameKind) -> Box<dyn Fn(SampleKey) -> bool> {
        if kind == FrameKind::Idle {
            return Box::new(self.sample_is_idle());
        }
        let stacks =
            self.stacks.derive(false, |above, frame| above || self.frames[frame].kind == kind);
        Box::new(move |key| stacks[key.stack])
    }

    /// The part of the default metric that is spent in frames of one kind.
    pub(crate) fn weight_of_kind(&self, kind: FrameKind) -> i64 {
        let counts = self.sample_is(kind);
        let sampled = self.samples.weights(self.default_metric).filter(|&(key, _)| counts(key));
        let listed = self.graph.own.iter().filter(|&(frame, metric, _)| {
            metric == self.default_metric && self.frames[frame].kind == kind
        });
        sampled.map(|(_, weight)| weight).chain(listed.map(|(.., weight)| weight)).sum()
    }
}
