//! What is measured, and in which unit.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::table::id;
use crate::base::error::{Error, Result};
use crate::base::unit::Unit;

id!(
    /// A metric of one [`ProfileBuilder`](crate::ProfileBuilder).
    pub MetricId
);

/// What a [`Metric`] is a measure of. Metrics that state different things are never summed.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize,
)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Measure {
    /// The input does not say.
    #[default]
    Unstated,
    /// Time on a processor.
    CpuTime,
    /// Time that passed, whether running or not.
    WallTime,
    /// Time off the processor: blocked, asleep or waiting for a lock.
    Waiting,
    /// Memory, or the number of allocations.
    Allocation,
    /// Occurrences of the event that the metric is named after, such as cycles.
    Event,
    /// The number of samples that were taken.
    Samples,
    /// Measured call counts. They stay with their function, and never roll up to a caller.
    Calls,
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unstated => "not stated",
            Self::CpuTime => "CPU time",
            Self::WallTime => "wall time",
            Self::Waiting => "waiting",
            Self::Allocation => "allocation",
            Self::Event => "events",
            Self::Samples => "samples",
            Self::Calls => "calls",
        })
    }
}

/// The code in which an event was counted, as perf's modifiers `:u` and `:k` choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Privilege {
    User,
    Kernel,
    Any,
}

impl fmt::Display for Privilege {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::User => "user code alone",
            Self::Kernel => "the kernel alone",
            Self::Any => "user code and the kernel",
        })
    }
}

/// One quantity that a profile measures.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Metric {
    /// Such as `time`, `samples`, `calls` or the name of a hardware event.
    pub name: String,
    /// The unit of all its values.
    pub unit: Unit,
    /// What it is a measure of.
    pub measure: Measure,
    /// For [`Measure::Samples`], the name of the event that was sampled, where that is known.
    pub(crate) event: Option<String>,
    /// Where it was counted, if the input says. Metrics that differ in this are never summed.
    pub(crate) privilege: Option<Privilege>,
    /// The sum over the whole profile.
    pub total: i64,
    /// The sum of absolute values. While this fits, no partial sum can overflow.
    pub(crate) magnitude: i64,
}

impl Metric {
    pub(crate) const TIME: &str = "time";
    pub(crate) const SAMPLES: &str = "samples";
    pub(crate) const CALLS: &str = "calls";

    pub(crate) fn new(name: &str, unit: Unit, measure: Measure) -> Self {
        Self {
            name: name.to_owned(),
            unit,
            measure,
            event: None,
            privilege: None,
            total: 0,
            magnitude: 0,
        }
    }

    pub(crate) fn calls() -> Self {
        Self::new(Self::CALLS, Unit::Count, Measure::Calls)
    }

    pub(crate) fn samples() -> Self {
        Self::new(Self::SAMPLES, Unit::Count, Measure::Samples)
    }

    pub(crate) fn time(unit: Unit, measure: Measure) -> Self {
        Self::new(Self::TIME, unit, measure)
    }

    /// The samples of a profile's first event, which are named plainly `samples`.
    pub(crate) fn samples_of_first(event: &str) -> Self {
        Self { event: Some(event.to_owned()), ..Self::samples() }
    }

    /// The samples of a later event, which are named after it.
    pub(crate) fn samples_of(event: &str) -> Self {
        Self { name: format!("{event} {}", Self::SAMPLES), ..Self::samples_of_first(event) }
    }

    /// The same metric without its weight.
    pub(crate) fn blank(&self) -> Self {
        Self { total: 0, magnitude: 0, ..self.clone() }
    }

    pub(crate) fn counts_calls(&self) -> bool {
        self.measure == Measure::Calls
    }

    pub(crate) fn has_negatives(&self) -> bool {
        self.total != self.magnitude
    }

    /// The word to put after a value: the unit, or for a count the thing counted.
    pub(crate) fn noun(&self) -> &str {
        if self.unit == Unit::Count { &self.name } else { self.unit.name() }
    }

    #[inline]
    pub(super) fn count_in(&mut self, value: i64) -> Result<()> {
        let magnitude = value.checked_abs().and_then(|size| self.magnitude.checked_add(size));
        self.magnitude = magnitude.ok_or_else(Error::overflow)?;
        self.total += value;
        Ok(())
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.unit)
    }
}
