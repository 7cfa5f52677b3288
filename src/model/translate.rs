//! Moving the contents of one profile into another: the basis of merging and of every transform.

use super::builder::ProfileBuilder;
use super::graph::Call;
use super::metric::{Metric, MetricId};
use super::profile::Profile;
use super::samples::{LabelSetId, RowId, SampleKey};
use super::stacks::StackId;
use super::symbol::{FrameId, FunctionId};
use super::table::Table;
use super::thread::ThreadId;
use super::timeline::{Clock, Timeline};
use crate::base::error::{Error, Result};

/// Where the ids of a source profile are in a builder.
pub(crate) struct Translation {
    pub(crate) functions: Table<FunctionId, FunctionId>,
    pub(crate) frames: Table<FrameId, FrameId>,
    pub(crate) threads: Table<ThreadId, ThreadId>,
    label_sets: Table<LabelSetId, LabelSetId>,
    /// The metric that receives each of the source's, and the factor between their units.
    metrics: Table<MetricId, (MetricId, i64)>,
}

/// Where one row of a source profile goes.
#[derive(Clone, Copy)]
pub(crate) struct Destination {
    /// A stack of the builder.
    pub(crate) stack: StackId,
    /// The stack that takes its call counts, which must end in the same function as before.
    pub(crate) calls: Option<StackId>,
}

impl From<StackId> for Destination {
    fn from(stack: StackId) -> Self {
        Self { stack, calls: Some(stack) }
    }
}

impl Translation {
    /// The key with its thread and labels translated. Its stack is left to the caller.
    pub(crate) fn key(&self, key: SampleKey) -> SampleKey {
        SampleKey { thread: self.threads[key.thread], labels: self.label_sets[key.labels], ..key }
    }

    pub(crate) fn call(&self, call: Call) -> Call {
        Call { site: self.frames[call.site], callee: self.functions[call.callee], ..call }
    }

    fn value(&self, metric: MetricId, value: i64) -> Result<(MetricId, i64)> {
        let (metric, factor) = self.metrics[metric];
        Ok((metric, value.checked_mul(factor).ok_or_else(Error::overflow)?))
    }
}

impl ProfileBuilder {
    /// An empty builder with the metrics, warnings and other facts of `source`.
    pub(crate) fn like(source: &Profile) -> Self {
        let mut builder = Self::new();
        for metric in source.metrics() {
            builder.declare(metric.blank());
        }
        builder.profile.default_metric = source.default_metric;
        builder.profile.about = source.about.clone();
        builder.profile.warnings = source.warnings.clone();
        builder.profile.timeline = source.timeline.as_ref().map(|_| Timeline::default());
        builder
    }

    /// Adds all the weight of `source`. A metric joins its namesake here, unless the unit here is
    /// too coarse to hold it.
    pub(crate) fn absorb(&mut self, mut source: Profile) -> Result<()> {
        let translation = self.translate(&source);
        self.absorb_translated(&mut source, &translation)
    }

    /// Adds what another worker built from its share of the same input.
    pub(crate) fn join(&mut self, worker: Self) -> Result<()> {
        self.times = (self.times.0.min(worker.times.0), self.times.1.max(worker.times.1));
        if worker.profile.about.clock == Clock::OrderOnly {
            self.profile.about.clock = Clock::OrderOnly;
        }
        for warning in worker.profile.warnings() {
            self.warn(warning.clone());
        }
        self.strays.join(worker.strays);
        self.absorb(worker.profile)
    }

    /// Adds the functions, frames, threads, labels and metrics of `source`, but no weight.
    pub(crate) fn translate(&mut self, source: &Profile) -> Translation {
        let functions = source.symbols().map(|(_, symbol)| self.function(symbol)).collect();
        self.translate_with(source, functions)
    }

    /// Like [`Self::translate`], for a caller that has chosen what each function becomes.
    pub(crate) fn translate_with(
        &mut self,
        source: &Profile,
        functions: Table<FunctionId, FunctionId>,
    ) -> Translation {
        for mapping in source.mappings.values() {
            self.mapping(mapping);
        }
        let frames = source.frames.iter();
        Translation {
            frames: frames
                .map(|(id, frame)| self.frame_at(functions[frame.function], source.site(id)))
                .collect(),
            functions,
            threads: source.threads.values().map(|thread| self.thread(thread.clone())).collect(),
            label_sets: source.label_sets.values().map(|set| self.labels(set.clone())).collect(),
            metrics: source.metrics().map(|metric| self.metric_for(metric)).collect(),
        }
    }

    fn metric_for(&mut self, theirs: &Metric) -> (MetricId, i64) {
        let holds_it = |ours: &Metric| ours.unit.common_with(theirs.unit) == Some(ours.unit);
        let same = self
            .profile
            .metrics
            .iter()
            .find(|(_, ours)| ours.name == theirs.name && holds_it(ours));
        match same {
            Some((id, ours)) => (id, theirs.unit.factor_to(ours.unit)),
            None => (self.declare(theirs.blank()), 1),
        }
    }

    /// Adds the samples and the call graph of `source`, every stack keeping its shape.
    pub(crate) fn absorb_translated(
        &mut self,
        source: &mut Profile,
        translation: &Translation,
    ) -> Result<()> {
        let stacks = self.copy_stacks(source, translation);
        self.move_samples(source, translation, |key| Some(stacks[key.stack].into()))?;
        self.copy_graph(source, translation)
    }

    /// Adds every stack of `source`, and gives the new id of each.
    pub(crate) fn copy_stacks(
        &mut self,
        source: &Profile,
        translation: &Translation,
    ) -> Table<StackId, StackId> {
        source
            .stacks
            .derive(StackId::ROOT, |parent, frame| self.stack(parent, translation.frames[frame]))
    }

    /// Adds each row of `source` where `place` says, or drops it, and takes its timeline along.
    pub(crate) fn move_samples(
        &mut self,
        source: &mut Profile,
        translation: &Translation,
        place: impl Fn(SampleKey) -> Option<Destination>,
    ) -> Result<()> {
        let calls = source.calls_metric();
        // For each row of the source, the row for its weight and the row for its call counts.
        let mut rows: Table<RowId, [Option<RowId>; 2]> =
            Table::filled([None; 2], source.samples.len());
        for (row, metric, value) in source.samples.values() {
            let is_calls = Some(metric) == calls;
            let target = &mut rows[row][usize::from(is_calls)];
            if target.is_none() {
                let key = source.samples.key(row);
                let stack =
                    place(key).and_then(|to| if is_calls { to.calls } else { Some(to.stack) });
                let key = stack.map(|stack| SampleKey { stack, ..translation.key(key) });
                *target = key.map(|key| self.add_to_row(key, &[])).transpose()?;
            }
            if let Some(target) = *target {
                let (metric, value) = translation.value(metric, value)?;
                self.add_value(target, metric, value)?;
            }
        }
        self.check_limits()?;
        let mut timeline = source.timeline.take();
        if let Some(timeline) = &mut timeline {
            timeline.retain_mut(|moment| {
                let is_calls = matches!(moment.values[..], [(only, _)] if Some(only) == calls);
                let Some(row) = rows[moment.row][usize::from(is_calls)] else { return false };
                if !is_calls && rows[moment.row][1] != Some(row) {
                    moment.values.retain(|&(metric, _)| Some(metric) != calls);
                }
                moment.row = row;
                for (metric, value) in &mut moment.values {
                    let (target, factor) = translation.metrics[*metric];
                    *metric = target;
                    *value = value.saturating_mul(factor);
                }
                true
            });
        }
        self.append_timeline(timeline);
        Ok(())
    }

    /// Adds the weight that `source` has without stacks.
    pub(crate) fn copy_graph(&mut self, source: &Profile, translation: &Translation) -> Result<()> {
        let Translation { functions, frames, .. } = translation;
        for (frame, metric, cost) in source.graph.own.iter() {
            let (metric, cost) = translation.value(metric, cost)?;
            self.add_own_cost(frames[frame], metric, cost)?;
        }
        for (function, metric, cost) in source.graph.inclusive.iter() {
            let (metric, cost) = translation.value(metric, cost)?;
            self.add_inclusive_cost(functions[function], metric, cost)?;
        }
        for (call, metric, cost) in source.graph.calls.iter() {
            let (metric, cost) = translation.value(metric, cost)?;
            self.add_call_cost(translation.call(call), metric, cost)?;
        }
        Ok(())
    }
}
