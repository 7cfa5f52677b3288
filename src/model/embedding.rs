//! Samples as programs that embed the library see them, and as they add them.

use std::time::{Duration, SystemTime};

use super::builder::{ProfileBuilder, require_known};
use super::metric::MetricId;
use super::profile::Profile;
use super::samples::{Label, RowId, SampleKey};
use super::stacks::StackId;
use super::symbol::{FrameId, Site, Symbol};
use super::table::Id;
use super::thread::{Thread, ThreadId};
use crate::base::error::Result;

/// All the weight of one stack on one thread with one set of labels.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a> {
    profile: &'a Profile,
    row: RowId,
}

/// One frame of a [`Sample`]'s stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StackFrame<'a> {
    /// The function that is running.
    pub function: Symbol<'a>,
    /// The file that the running line is in, or empty.
    pub file: &'a str,
    /// The running line, or zero. In a caller this is the line of the call.
    pub line: u32,
    /// Whether the function was inlined into its caller.
    pub inlined: bool,
    /// The address of the instruction, where the profile has kept that.
    pub address: Option<u64>,
}

impl<'a> Sample<'a> {
    /// The frames, innermost first.
    pub fn stack(&self) -> impl Iterator<Item = StackFrame<'a>> + use<'a> {
        let profile = self.profile;
        profile.stacks.frames_leaf_first(self.key().stack).map(move |id| StackFrame {
            function: profile.symbol(profile.frames[id].function),
            file: profile.running_file(id),
            line: profile.frames[id].line,
            inlined: profile.frames[id].inlined,
            address: profile.address(id).map(|address| address.value).filter(|&value| value != 0),
        })
    }

    /// The thread, of which nothing may be known.
    pub fn thread(&self) -> &'a Thread {
        &self.profile.threads[self.key().thread]
    }

    /// The labels, sorted by key.
    pub fn labels(&self) -> &'a [Label] {
        &self.profile.label_sets[self.key().labels]
    }

    /// The weight in the default metric.
    pub fn weight(&self) -> i64 {
        self.profile.samples.value(self.row, self.profile.default_metric)
    }

    /// The weight in each of [`Profile::metrics`], in that order.
    pub fn values(&self) -> impl Iterator<Item = i64> + use<'a> {
        let Self { profile, row } = *self;
        profile.metrics.ids().map(move |metric| profile.samples.value(row, metric))
    }

    fn key(&self) -> SampleKey {
        self.profile.samples.key(self.row)
    }
}

impl Profile {
    /// The samples. Weight that came as a call graph is in none of them, until
    /// [`Transform::EstimateStacks`](crate::Transform::EstimateStacks) gives it stacks.
    pub fn samples(&self) -> impl Iterator<Item = Sample<'_>> {
        self.samples.rows().map(|(row, _)| Sample { profile: self, row })
    }

    /// The threads that have samples, if the input names any.
    pub fn threads(&self) -> impl Iterator<Item = &Thread> {
        self.threads.values().filter(|thread| **thread != Thread::default())
    }

    /// The length of the recording, where the input says.
    pub fn duration(&self) -> Option<Duration> {
        Some(Duration::from_nanos(self.about.duration?.try_into().ok()?))
    }

    /// When the recording began, where the input says.
    pub fn start(&self) -> Option<SystemTime> {
        SystemTime::UNIX_EPOCH.checked_add(Duration::from_nanos(self.about.start?.try_into().ok()?))
    }
}

/// A sample for [`ProfileBuilder::add_detailed_sample`]. Set what is known, and leave the rest to
/// the default.
#[derive(Clone, Debug, Default)]
pub struct NewSample<'a> {
    /// The stack.
    pub stack: StackId,
    /// The thread.
    pub thread: ThreadId,
    /// The labels, in any order.
    pub labels: Vec<Label>,
    /// When it was taken, from any origin. The profile has time order if every sample has this.
    pub time: Option<Duration>,
    /// The weight in each metric.
    pub values: &'a [(MetricId, i64)],
}

impl ProfileBuilder {
    /// A frame that runs a function at a line of the function's own file.
    pub fn frame_at_line(&mut self, symbol: Symbol<'_>, line: u32) -> FrameId {
        let function = self.function(symbol);
        self.frame_at(function, Site::at_line(line))
    }

    /// Adds weight to a stack. Weight on [`StackId::ROOT`] goes to a function `[unknown]`.
    ///
    /// # Errors
    /// If a metric's total overflows, the profile outgrows a limit, or an id is unknown.
    pub fn add_sample(
        &mut self,
        stack: StackId,
        thread: ThreadId,
        values: &[(MetricId, i64)],
    ) -> Result<()> {
        self.require_known_ids(stack, thread, values)?;
        self.add(SampleKey::new(stack, thread), values)
    }

    /// Like [`Self::add_sample`], with labels and a time.
    ///
    /// # Errors
    /// If a metric's total overflows, the profile outgrows a limit, or an id is unknown.
    pub fn add_detailed_sample(&mut self, sample: NewSample<'_>) -> Result<()> {
        let NewSample { stack, thread, labels, time, values } = sample;
        self.require_known_ids(stack, thread, values)?;
        let key = SampleKey { stack, thread, labels: self.labels(labels) };
        let Some(time) = time else { return self.add(key, values) };
        if self.profile.samples.len() == 0 {
            self.keep_order();
        }
        self.add_at(key, time.as_nanos().try_into().unwrap_or(i64::MAX), values)
    }

    fn require_known_ids(
        &self,
        stack: StackId,
        thread: ThreadId,
        values: &[(MetricId, i64)],
    ) -> Result<()> {
        let Profile { stacks, threads, metrics, .. } = &self.profile;
        require_known(stack.index() < stacks.len() && thread.index() < threads.len())?;
        require_known(values.iter().all(|(metric, _)| metric.index() < metrics.len()))
    }
}
