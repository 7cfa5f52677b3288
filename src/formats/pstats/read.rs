//! Turning the entries of the statistics into a call graph.

use super::entry::{Calls, Figures};
use super::statistics::{Row, Statistics};
use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::formats::api::Context;
use crate::model::{Call, Measure, Metric, MetricId, ProfileBuilder, Unit};

pub(super) fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let jobs = input.settings.jobs;
    let statistics = Statistics::read(&input.read_whole(profile.budget())?, jobs, profile)?;

    // The file does not say which clock was used, and every profiler lets its user choose.
    let time = profile.declare(Metric::time(Unit::Nanoseconds, Measure::Unstated));
    // pyinstrument counts no calls, and writes -1 for each count.
    let counts = if statistics.rows.iter().all(|row| row.figures.calls < 0) {
        None
    } else if statistics.is_sampled {
        Some(profile.declare(Metric::samples()))
    } else {
        Some(profile.declare(Metric::calls()))
    };
    let mut graph = GraphBuilder { statistics: &statistics, profile, time, counts };
    statistics.rows.iter().try_for_each(|row| graph.add(row).map_err(|it| it.at(row.position)))
}

struct GraphBuilder<'a> {
    statistics: &'a Statistics,
    profile: &'a mut ProfileBuilder,
    time: MetricId,
    /// The metric of calls or of samples, if the file counts either.
    counts: Option<MetricId>,
}

impl GraphBuilder<'_> {
    fn add(&mut self, row: &Row) -> Result<()> {
        let Figures { primitive_calls, calls, own, cumulative } = row.figures;
        let frame = self.statistics.frame(row.key);
        let function = self.profile.so_far().frames[frame].function;
        if own < 0.0 {
            let message = "took a negative self time, left by the profiler's calibration, as zero";
            self.profile.warn(Warning::repaired(message).at(row.position));
        }
        self.profile.add_own_cost(frame, self.time, nanoseconds(own)?)?;
        self.profile.add_inclusive_cost(function, self.time, nanoseconds(cumulative)?)?;
        let mut seconds_per_sample = None;
        match self.counts.filter(|_| calls >= 0) {
            // The two counts are then the self and the inclusive samples.
            Some(samples) if self.statistics.is_sampled => {
                self.profile.add_own_cost(frame, samples, primitive_calls)?;
                self.profile.add_inclusive_cost(function, samples, calls)?;
                seconds_per_sample = Some(cumulative / calls.max(1) as f64);
            }
            // yappi swaps the two counts. That of all calls is never the smaller.
            Some(metric) => self.profile.add_own_cost(frame, metric, calls.max(primitive_calls))?,
            None => {}
        }
        for &(caller, Calls { count, cumulative }) in self.statistics.callers(row) {
            let call = Call::new(self.statistics.frame(caller), function);
            if let Some(counts) = self.counts.filter(|_| count >= 0) {
                self.profile.add_call_cost(call, counts, count)?;
            }
            if let Some(seconds) = cumulative.or(seconds_per_sample.map(|each| each * count as f64))
            {
                self.profile.add_call_cost(call, self.time, nanoseconds(seconds)?)?;
            }
        }
        Ok(())
    }
}

fn nanoseconds(seconds: f64) -> Result<i64> {
    let rounded = (seconds.max(0.0) * 1e9).round();
    if rounded < i64::MAX as f64 { Ok(rounded as i64) } else { Err(Error::overflow()) }
}
