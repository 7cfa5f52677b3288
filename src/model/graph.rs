//! The part of a profile that came without stacks.

use std::collections::BTreeMap;

use super::builder::ProfileBuilder;
use super::metric::MetricId;
use super::symbol::{FrameId, FunctionId};
use crate::base::error::{Error, Result};
use crate::base::limits;

/// An edge of a call graph: a place in the caller, and the function that it calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Call {
    pub(crate) site: FrameId,
    pub(crate) callee: FunctionId,
    pub(crate) entry: Entry,
}

/// Whether a call is known to be recursive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Entry {
    /// It is a first entry, or the input does not say.
    #[default]
    Unmarked,
    /// The callee was on the stack already, so the cost is part of an earlier call's.
    Again,
}

impl Call {
    pub(crate) fn new(site: FrameId, callee: FunctionId) -> Self {
        Self { site, callee, entry: Entry::Unmarked }
    }

    pub(crate) fn as_re_entry(self) -> Self {
        Self { entry: Entry::Again, ..self }
    }
}

/// Figures as a report or a call graph gave them. A missing entry is unknown, not zero.
///
/// Its weight stands beside that of the profile's samples, never for it, so profiles of both
/// kinds merge by addition.
#[derive(Clone, Debug, Default)]
pub(crate) struct CallGraph {
    /// Self cost. For the metric `calls`, how often the frame's function was called.
    pub(crate) own: BTreeMap<(FrameId, MetricId), i64>,
    /// Inclusive cost, with recursion counted once.
    pub(crate) inclusive: BTreeMap<(FunctionId, MetricId), i64>,
    /// The inclusive cost of each call. For the metric `calls`, how often it was made.
    pub(crate) calls: BTreeMap<(Call, MetricId), i64>,
}

impl CallGraph {
    pub(crate) fn is_empty(&self) -> bool {
        self.own.is_empty() && self.inclusive.is_empty() && self.calls.is_empty()
    }
}

impl ProfileBuilder {
    pub(crate) fn add_own_cost(
        &mut self,
        frame: FrameId,
        metric: MetricId,
        cost: i64,
    ) -> Result<()> {
        self.profile.timeline = None;
        self.profile.metrics[metric].count_in(cost)?;
        add_entry(&mut self.profile.graph.own, (frame, metric), cost)
    }

    pub(crate) fn add_inclusive_cost(
        &mut self,
        function: FunctionId,
        metric: MetricId,
        cost: i64,
    ) -> Result<()> {
        add_entry(&mut self.profile.graph.inclusive, (function, metric), cost)
    }

    pub(crate) fn add_call_cost(&mut self, call: Call, metric: MetricId, cost: i64) -> Result<()> {
        add_entry(&mut self.profile.graph.calls, (call, metric), cost)
    }
}

pub(super) fn add_entry<K: Ord>(entries: &mut BTreeMap<K, i64>, key: K, cost: i64) -> Result<()> {
    let sum = entries.entry(key).or_default();
    *sum = sum.checked_add(cost).ok_or_else(Error::overflow)?;
    limits::GRAPH_ENTRIES.check(entries.len())
}
