//! The figures of a report, held until its end.
//!
//! Only the title of the exclusive times says which clock a report used. The tables before it
//! cannot: `js_cputime.d` calls its on-CPU time of garbage collection "Elapsed".

use std::collections::BTreeMap;

use super::line::Timer;
use crate::base::error::{Error, Result};
use crate::model::{FrameId, Measure, Metric, ProfileBuilder, Unit};

/// The metric for histograms of what is no function, such as object creation or a shell's builtins.
const OTHER_EVENTS: &str = "other_events";

/// What the figures of a table or of a histogram are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Quantity {
    Calls,
    SelfTime,
    InclusiveTime,
    Samples,
    /// The calls in a histogram of exclusive times.
    ExclusiveHistogram,
    /// The calls in a histogram of inclusive times, which repeat those of the exclusive one.
    InclusiveHistogram,
    OtherEvents,
}

#[derive(Default)]
pub(super) struct Figures(BTreeMap<(Quantity, FrameId), i64>);

impl Figures {
    pub(super) fn add(&mut self, quantity: Quantity, frame: FrameId, value: i64) -> Result<()> {
        let sum = self.0.entry((quantity, frame)).or_default();
        *sum = sum.checked_add(value).ok_or_else(Error::overflow)?;
        Ok(())
    }

    pub(super) fn add_to(&self, profile: &mut ProfileBuilder, timer: Option<Timer>) -> Result<()> {
        for (&(quantity, frame), &value) in &self.0 {
            let metric = profile.declare(quantity.metric(timer));
            match quantity {
                Quantity::InclusiveTime => {
                    let function = profile.so_far().frames[frame].function;
                    profile.add_inclusive_cost(function, metric, value)?;
                }
                // A report of the top ten may have a function under either title alone.
                Quantity::InclusiveHistogram => {
                    let counted = self.0.get(&(Quantity::ExclusiveHistogram, frame)).unwrap_or(&0);
                    profile.add_own_cost(frame, metric, (value - counted).max(0))?;
                }
                _ => profile.add_own_cost(frame, metric, value)?,
            }
        }
        if let Some(time) = profile.so_far().find_metric(Metric::TIME) {
            profile.set_default_metric(time);
        }
        Ok(())
    }
}

impl Quantity {
    fn metric(self, timer: Option<Timer>) -> Metric {
        let measure = match timer {
            Some(Timer::OnCpu) => Measure::CpuTime,
            Some(Timer::Elapsed) => Measure::WallTime,
            None => Measure::Unstated,
        };
        match self {
            Self::Calls | Self::ExclusiveHistogram | Self::InclusiveHistogram => Metric::calls(),
            Self::SelfTime | Self::InclusiveTime => Metric::time(Unit::Microseconds, measure),
            Self::Samples => Metric::samples(),
            Self::OtherEvents => Metric::new(OTHER_EVENTS, Unit::Count, Measure::Event),
        }
    }
}
