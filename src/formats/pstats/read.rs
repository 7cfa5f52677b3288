//! Turning the entries of the statistics into a call graph.

use hashbrown::HashMap;

use super::entry::{Caller, Entry, Key, marks_sampling};
use super::marshal::{Stop, Unmarshaller};
use crate::base::error::{Error, Position, Result};
use crate::base::text::from_bytes;
use crate::base::warning::Warning;
use crate::formats::api::Context;
use crate::model::{Call, FrameId, Measure, Metric, MetricId, ProfileBuilder, Symbol, Unit};

/// The last bytes of a whole file: the end of the last entry's callers, and that of all entries.
const ENDING: &[u8] = b"00";

pub(super) fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let bytes = input.read_whole(profile.budget())?;
    let mut data =
        Unmarshaller::in_dictionary(&bytes, profile.budget().clone()).ok_or_else(|| {
            Error::malformed("this is no marshalled dictionary").at(Position::Byte(0))
        })?;
    let statistics = Statistics::read(&mut data, profile)?;

    // The file does not say which clock was used, and every profiler lets its user choose.
    let time = profile.declare(Metric::time(Unit::Nanoseconds, Measure::Unstated));
    // pyinstrument counts no calls, and writes -1 for each count.
    let counts = if statistics.entries.iter().all(|(_, entry)| entry.calls < 0) {
        None
    } else if statistics.is_sampled {
        Some(profile.declare(Metric::samples()))
    } else {
        Some(profile.declare(Metric::calls()))
    };
    let is_sampled = statistics.is_sampled;
    let frames = HashMap::with_capacity(statistics.entries.len());
    let mut graph =
        GraphBuilder { data: &data, profile, time, counts, is_sampled, frames, calls: Vec::new() };
    for (position, entry) in &statistics.entries {
        graph.add(entry, *position).map_err(|error| error.at(*position))?;
    }
    // The file lists calls by callee. The graph has them by caller, and takes them fastest so.
    graph.calls.sort_unstable();
    graph
        .calls
        .into_iter()
        .try_for_each(|(call, metric, cost)| profile.add_call_cost(call, metric, cost))
}

/// The entries that are whole.
#[derive(Default)]
struct Statistics<'a> {
    entries: Vec<(Position, Entry<'a>)>,
    is_sampled: bool,
}

impl<'a> Statistics<'a> {
    fn read(data: &mut Unmarshaller<'a>, profile: &mut ProfileBuilder) -> Result<Self> {
        let mut statistics = Self::default();
        let has_ending = data.rest().ends_with(ENDING);
        loop {
            let position = data.position();
            let last_warning = match data.next_entry() {
                Ok(Some([key, _])) if marks_sampling(data, key) => {
                    statistics.is_sampled = true;
                    continue;
                }
                Ok(Some(pair)) => {
                    statistics.add(Entry::of(data, pair), position, profile)?;
                    continue;
                }
                Ok(None) if data.rest().trim_ascii().is_empty() => return Ok(statistics),
                Ok(None) if data.rest().contains(&0) => {
                    Warning::skipped("skipped data after the end of the statistics")
                }
                Ok(None) => Warning::surrounding("skipped text after the end of the statistics"),
                Err(Stop::CutOff) if has_ending => {
                    Warning::skipped("skipped the rest, as an object runs past the end of the file")
                }
                Err(Stop::CutOff) => {
                    Warning::cut_off("the file is cut off; kept the complete functions")
                }
                Err(Stop::Malformed(cause)) => {
                    Warning::skipped(format!("skipped the rest, as {cause}"))
                }
                Err(Stop::OverLimit(error)) => return Err(error.at(position)),
            };
            profile.warn(last_warning.at(position));
            return Ok(statistics);
        }
    }

    fn add(
        &mut self,
        entry: Option<Entry<'a>>,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        if let Some(entry) = entry {
            profile.budget().reserve(&mut self.entries, 1)?;
            self.entries.push((position, entry));
        } else {
            let warning = Warning::skipped("skipped an entry that is no function's figures");
            profile.warn(warning.at(position));
        }
        Ok(())
    }
}

struct GraphBuilder<'d, 'a> {
    data: &'d Unmarshaller<'a>,
    profile: &'d mut ProfileBuilder,
    time: MetricId,
    /// The metric of calls or of samples, if the file counts either.
    counts: Option<MetricId>,
    /// An entry's two counts are its self and its inclusive samples.
    is_sampled: bool,
    frames: HashMap<Key<'a>, FrameId>,
    calls: Vec<(Call, MetricId, i64)>,
}

impl<'a> GraphBuilder<'_, 'a> {
    fn add(&mut self, entry: &Entry<'a>, position: Position) -> Result<()> {
        if entry.key.is_invented() && entry.own == 0.0 {
            return Ok(());
        }
        let frame = self.frame(entry.key)?;
        let function = self.profile.so_far().frames[frame].function;
        if entry.own < 0.0 {
            let message = "took a negative self time, left by the profiler's calibration, as zero";
            self.profile.warn(Warning::repaired(message).at(position));
        }
        self.profile.add_own_cost(frame, self.time, nanoseconds(entry.own)?)?;
        self.profile.add_inclusive_cost(function, self.time, nanoseconds(entry.cumulative)?)?;
        let mut seconds_per_sample = None;
        match self.counts.filter(|_| entry.calls >= 0) {
            Some(samples) if self.is_sampled => {
                self.profile.add_own_cost(frame, samples, entry.primitive_calls)?;
                self.profile.add_inclusive_cost(function, samples, entry.calls)?;
                seconds_per_sample = Some(entry.cumulative / entry.calls.max(1) as f64);
            }
            // yappi swaps the two counts. That of all calls is never the smaller.
            Some(calls) => {
                self.profile.add_own_cost(frame, calls, entry.calls.max(entry.primitive_calls))?;
            }
            None => {}
        }
        for pair in self.data.items(entry.callers).chunks_exact(2) {
            let Some(caller) = Caller::of(self.data, pair[0], pair[1]) else {
                let warning = Warning::skipped("skipped a caller that is malformed");
                self.profile.warn(warning.at(position));
                self.profile.budget().hold(size_of::<Caller<'_>>())?;
                continue;
            };
            let call = Call::new(self.frame(caller.key)?, function);
            if !caller.key.is_invented() {
                self.add_call(call, &caller, seconds_per_sample)?;
            }
        }
        Ok(())
    }

    fn add_call(
        &mut self,
        call: Call,
        caller: &Caller<'_>,
        seconds_per_sample: Option<f64>,
    ) -> Result<()> {
        self.profile.budget().reserve(&mut self.calls, 2)?;
        if let Some(counts) = self.counts.filter(|_| caller.count >= 0) {
            self.calls.push((call, counts, caller.count));
        }
        let sampled = seconds_per_sample.map(|each| each * caller.count as f64);
        if let Some(seconds) = caller.cumulative.or(sampled) {
            self.calls.push((call, self.time, nanoseconds(seconds)?));
        }
        Ok(())
    }

    fn frame(&mut self, key: Key<'a>) -> Result<FrameId> {
        // A reference of five bytes can stand for any key, so the file counts as if spelled out.
        self.profile.budget().hold(size_of::<Key<'_>>() + key.text_bytes())?;
        let new =
            || self.profile.frame(Symbol::script(&key.name(), &from_bytes(key.file), key.line));
        Ok(*self.frames.entry(key).or_insert_with(new))
    }
}

fn nanoseconds(seconds: f64) -> Result<i64> {
    let rounded = (seconds.max(0.0) * 1e9).round();
    if rounded < i64::MAX as f64 { Ok(rounded as i64) } else { Err(Error::overflow()) }
}
