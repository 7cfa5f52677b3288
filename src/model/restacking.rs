//! Making new stacks out of the frames of a finished profile.

use super::canonical;
use super::interner::ChainedInterner;
use super::metric::{Metric, MetricId};
use super::profile::Profile;
use super::samples::{LabelSetId, RowId, SampleKey};
use super::stacks::{StackId, StackNode};
use super::symbol::FrameId;
use super::table::{Id, Link, Table};
use super::thread::ThreadId;
use crate::base::error::Result;
use crate::base::limits;

/// Builds a profile that has the code, threads, labels and metrics of another, under the same ids.
///
/// Unlike a [`ProfileBuilder`](super::ProfileBuilder) it takes no new names, so it has none to hash
/// or to sort. It is quickest if the stacks that end in one frame are made together.
pub(crate) struct Restacking<'a> {
    source: &'a Profile,
    /// Its tables of code stay empty until the end.
    profile: Profile,
    /// The ids for no thread and no labels, which need not be zero in a finished profile.
    plain: (ThreadId, LabelSetId),
    stacks: ChainedInterner<FrameId, StackId>,
    /// The row of each stack that has no thread and no labels.
    plain_rows: Table<StackId, Link<RowId>>,
}

impl<'a> Restacking<'a> {
    /// Starts with the samples of `source`, but without its call graph and its time order.
    pub(crate) fn over(source: &'a Profile) -> Result<Self> {
        let mut profile = Profile {
            threads: source.threads.clone(),
            label_sets: source.label_sets.clone(),
            metrics: source.metrics().map(Metric::blank).collect(),
            default_metric: source.default_metric,
            samples: source.samples.clone(),
            about: source.about.clone(),
            warnings: source.warnings.clone(),
            ..Profile::empty()
        };
        for (_, metric, value) in source.samples.values() {
            profile.metrics[metric].count_in(value)?;
        }
        let plain = (id_of_default(&mut profile.threads), id_of_default(&mut profile.label_sets));
        let mut plain_rows: Table<StackId, Link<RowId>> = Table::default();
        for (row, key) in source.samples.rows().filter(|(_, it)| (it.thread, it.labels) == plain) {
            *plain_rows.grown_to(key.stack) = Link::to(row);
        }
        let mut builder =
            Self { source, profile, plain, stacks: ChainedInterner::default(), plain_rows };
        // The stacks are distinct, so each gets the id that it had.
        for (_, node) in source.stacks.iter() {
            builder.stack(node.parent, node.frame)?;
        }
        Ok(builder)
    }

    /// Makes the stacks that end in these frames quicker to find, which changes nothing else.
    pub(crate) fn expect(&self, frames: impl Iterator<Item = FrameId>) {
        self.stacks.expect(frames, |_| 0);
    }

    /// The stack in which `caller` has called `frame`.
    #[inline]
    pub(crate) fn stack(&mut self, caller: StackId, frame: FrameId) -> Result<StackId> {
        let nodes = &mut self.profile.stacks.0;
        let stack = self.stacks.intern(nodes, frame, StackNode { parent: caller, frame });
        limits::STACK_NODES.check(nodes.len()).map(|()| stack)
    }

    /// Adds weight that has no thread and no labels to any stack but the root.
    #[inline]
    pub(crate) fn add(&mut self, stack: StackId, metric: MetricId, value: i64) -> Result<()> {
        let samples = &mut self.profile.samples;
        let (thread, labels) = self.plain;
        let link = self.plain_rows.grown_to(stack);
        let row =
            link.get().unwrap_or_else(|| samples.keys.push(SampleKey { stack, thread, labels }));
        *link = Link::to(row);
        self.profile.metrics[metric].count_in(value)?;
        samples.add(row, metric, value);
        limits::VALUES.check(samples.most_stored())
    }

    pub(crate) fn finish(self) -> Result<Profile> {
        drop((self.stacks, self.plain_rows));
        canonical::sorted_over(self.profile, self.source)
    }
}

/// The row that holds the default value, which is added if there is none.
fn id_of_default<I: Id, T: Default + PartialEq>(table: &mut Table<I, T>) -> I {
    let default = T::default();
    table.ids().find(|&id| table[id] == default).unwrap_or_else(|| table.push(default))
}
