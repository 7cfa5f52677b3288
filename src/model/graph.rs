//! The part of a profile that came without stacks.

use super::builder::ProfileBuilder;
use super::figures::{Figures, Key};
use super::metric::MetricId;
use super::symbol::{FrameId, FunctionId};
use super::table::Table;
use crate::base::error::Result;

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

impl Key for Call {
    type Leader = FrameId;

    fn leader(self) -> FrameId {
        self.site
    }
}

/// Figures as a report or a call graph gave them. A missing entry is unknown, not zero.
///
/// Its weight stands beside that of the profile's samples, never for it, so profiles of both
/// kinds merge by addition.
#[derive(Clone, Debug, Default)]
pub(crate) struct CallGraph {
    /// Self cost. For the metric `calls`, how often the frame's function was called.
    pub(crate) own: Figures<FrameId>,
    /// Inclusive cost, with recursion counted once.
    pub(crate) inclusive: Figures<FunctionId>,
    /// The inclusive cost of each call. For the metric `calls`, how often it was made.
    pub(crate) calls: Figures<Call>,
}

impl CallGraph {
    pub(crate) fn is_empty(&self) -> bool {
        self.own.is_empty() && self.inclusive.is_empty() && self.calls.is_empty()
    }

    pub(super) fn renumber(
        &mut self,
        functions: &Table<FunctionId, FunctionId>,
        frames: &Table<FrameId, FrameId>,
    ) -> Result<()> {
        self.own.renumber(|frame| frames[frame])?;
        self.inclusive.renumber(|function| functions[function])?;
        self.calls.renumber(|it| Call { site: frames[it.site], callee: functions[it.callee], ..it })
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
        self.profile.graph.own.add(frame, metric, cost, self.profile.code_size())
    }

    pub(crate) fn add_inclusive_cost(
        &mut self,
        function: FunctionId,
        metric: MetricId,
        cost: i64,
    ) -> Result<()> {
        self.profile.graph.inclusive.add(function, metric, cost, self.profile.code_size())
    }

    pub(crate) fn add_call_cost(&mut self, call: Call, metric: MetricId, cost: i64) -> Result<()> {
        self.profile.graph.calls.add(call, metric, cost, self.profile.code_size())
    }
}
