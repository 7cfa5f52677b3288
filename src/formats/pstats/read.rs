//! Reading `{(file, line, name): (primitive calls, calls, self, cumulative, callers)}`.

use bstr::ByteSlice;

use super::marshal::{Items, Stop, Unmarshaller, Value};
use crate::base::error::{Error, Position, Result};
use crate::base::limits::{self, NameBudget};
use crate::base::warning::Warning;
use crate::formats::api::Context;
use crate::formats::shared::metric_names::metric_named;
use crate::model::{Call, FunctionId, Metric, MetricId, ProfileBuilder, Site, Symbol, Unit};

/// The only part of the key with which Python's sampling profiler marks its files.
const SAMPLED: &[u8] = b"__sampled__";

pub(super) fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let bytes = input.read_whole(profile.budget())?;
    let mut data = Unmarshaller::in_dictionary(&bytes).ok_or_else(|| {
        Error::malformed("this is no marshalled dictionary").at(Position::Byte(0))
    })?;
    let mut entries = entries(&mut data, profile)?;

    let count = entries.len();
    entries.retain(|(_, [key, _])| !matches!(sequence(&data, *key), [Value::Text(SAMPLED)]));
    let is_sampled = entries.len() < count;
    let time = profile.metric(Metric::TIME, Unit::Nanoseconds);
    let is_counted = |entry: Entry<'_>| entry.calls >= 0;
    let counts = (entries.iter())
        .any(|&(_, [key, value])| Entry::of(&data, key, value).is_some_and(is_counted))
        .then_some(if is_sampled { Metric::SAMPLES } else { Metric::CALLS })
        .map(|name| profile.declare(metric_named(name, Unit::Count)));
    let mut reader = Reader {
        data: &data,
        profile,
        time,
        counts,
        is_sampled,
        callers: 0,
        names: NameBudget::default(),
    };
    for (position, [key, value]) in entries {
        match Entry::of(&data, key, value) {
            Some(entry) => reader.add(&entry, position).map_err(|error| error.at(position))?,
            None => reader.profile.warn(
                Warning::skipped("skipped an entry that is no function's figures").at(position),
            ),
        }
    }
    Ok(())
}

/// The entries that are complete, each with its position.
fn entries<'a>(
    data: &mut Unmarshaller<'a>,
    profile: &mut ProfileBuilder,
) -> Result<Vec<(Position, [Value<'a>; 2])>> {
    let mut entries = Vec::new();
    loop {
        let position = data.position();
        let warning = match data.next_entry() {
            Ok(Some(entry)) => {
                entries.push((position, entry));
                limits::STACKS.check(entries.len())?;
                continue;
            }
            Ok(None) if data.rest().trim_ascii().is_empty() => return Ok(entries),
            Ok(None) => Warning::skipped("skipped data after the end of the statistics"),
            Err(Stop::CutOff) => {
                Warning::cut_off("the file is cut off; kept the complete functions")
            }
            Err(Stop::Failed(error)) => return Err(error),
        };
        profile.warn(warning.at(position));
        return Ok(entries);
    }
}

fn sequence<'d, 'a>(data: &'d Unmarshaller<'a>, value: Value<'a>) -> &'d [Value<'a>] {
    if let Value::Sequence(items) = value { data.items(items) } else { &[] }
}

struct Key<'a> {
    file: &'a [u8],
    line: u32,
    name: &'a [u8],
}

impl<'a> Key<'a> {
    /// The `profile` module invents a caller for the outermost function, and gives it no time.
    fn is_invented(&self) -> bool {
        matches!(self, Self { file: b"profile", line: 0, name: b"profiler" })
    }

    fn of(data: &Unmarshaller<'a>, key: Value<'a>) -> Option<Self> {
        let (file, line, name) = match *sequence(data, key) {
            [Value::Text(file), Value::Integer(line), Value::Text(name)] => (file, line, name),
            [Value::Text(file), Value::Nothing, Value::Text(name)] => (file, 0, name),
            _ => return None,
        };
        // cProfile puts built-ins in a file `~`.
        Some(Self {
            file: if file == b"~" { b"" } else { file },
            line: line.try_into().unwrap_or(0),
            name,
        })
    }
}

struct Caller<'a> {
    key: Key<'a>,
    count: i64,
    /// The `profile` module gives a count alone.
    cumulative: Option<f64>,
}

impl<'a> Caller<'a> {
    /// `(calls, primitive calls, self, cumulative)`: the counts are in the other order here.
    fn of(data: &Unmarshaller<'a>, key: Value<'a>, value: Value<'a>) -> Option<Self> {
        let (count, cumulative) = match (value, sequence(data, value)) {
            (Value::Integer(count), _) => (count, None),
            (_, &[Value::Integer(count), _, _, time]) => (count, Some(seconds(time)?)),
            _ => return None,
        };
        Some(Self { key: Key::of(data, key)?, count, cumulative })
    }
}

struct Entry<'a> {
    key: Key<'a>,
    primitive_calls: i64,
    calls: i64,
    own: f64,
    cumulative: f64,
    callers: Items,
}

impl<'a> Entry<'a> {
    fn of(data: &Unmarshaller<'a>, key: Value<'a>, value: Value<'a>) -> Option<Self> {
        use Value::{Dictionary, Integer};
        let &[Integer(primitive_calls), Integer(calls), own, cumulative, Dictionary(callers)] =
            sequence(data, value)
        else {
            return None;
        };
        let (own, cumulative) = (seconds(own)?, seconds(cumulative)?);
        Some(Self { key: Key::of(data, key)?, primitive_calls, calls, own, cumulative, callers })
    }
}

fn seconds(value: Value<'_>) -> Option<f64> {
    match value {
        Value::Float(seconds) => seconds.is_finite().then_some(seconds),
        Value::Integer(seconds) => Some(seconds as f64),
        _ => None,
    }
}

fn nanoseconds(seconds: f64) -> Result<i64> {
    let rounded = (seconds.max(0.0) * 1e9).round();
    if rounded < i64::MAX as f64 { Ok(rounded as i64) } else { Err(Error::overflow()) }
}

struct Reader<'d, 'a> {
    data: &'d Unmarshaller<'a>,
    profile: &'d mut ProfileBuilder,
    time: MetricId,
    /// pyinstrument counts no calls, and writes -1 for each figure.
    counts: Option<MetricId>,
    /// The two counts of calls are then the self and the inclusive samples.
    is_sampled: bool,
    /// These two grow faster than the file where it refers back to earlier objects.
    callers: usize,
    names: NameBudget,
}

impl Reader<'_, '_> {
    fn add(&mut self, entry: &Entry<'_>, position: Position) -> Result<()> {
        if entry.key.is_invented() && entry.own == 0.0 {
            return Ok(());
        }
        let function = self.function(&entry.key)?;
        let frame = self.profile.frame_at(function, Site::default());
        if entry.own < 0.0 {
            let message = "took a negative self time, left by the profiler's calibration, as zero";
            self.profile.warn(Warning::repaired(message).at(position));
        }
        self.profile.add_own_cost(frame, self.time, nanoseconds(entry.own)?)?;
        self.profile.add_inclusive_cost(function, self.time, nanoseconds(entry.cumulative)?)?;
        let mut sample_seconds = None;
        match self.counts.filter(|_| entry.calls >= 0) {
            Some(samples) if self.is_sampled => {
                self.profile.add_own_cost(frame, samples, entry.primitive_calls)?;
                self.profile.add_inclusive_cost(function, samples, entry.calls)?;
                sample_seconds = Some(entry.cumulative / entry.calls.max(1) as f64);
            }
            // yappi swaps the two counts. That of all calls is never the smaller.
            Some(calls) => {
                self.profile.add_own_cost(frame, calls, entry.calls.max(entry.primitive_calls))?;
            }
            None => {}
        }
        let callers = self.data.items(entry.callers).chunks_exact(2);
        self.callers += callers.len();
        limits::STACKS.check(self.callers)?;
        for pair in callers {
            let Some(caller) = Caller::of(self.data, pair[0], pair[1]) else {
                self.profile
                    .warn(Warning::skipped("skipped a caller that is malformed").at(position));
                continue;
            };
            if caller.key.is_invented() {
                continue;
            }
            let site = self.function(&caller.key)?;
            let call =
                Call { site: self.profile.frame_at(site, Site::default()), callee: function };
            if let Some(counts) = self.counts.filter(|_| caller.count >= 0) {
                self.profile.add_call_cost(call, counts, caller.count)?;
            }
            let sampled = sample_seconds.map(|each| each * caller.count as f64);
            if let Some(seconds) = caller.cumulative.or(sampled) {
                self.profile.add_call_cost(call, self.time, nanoseconds(seconds)?)?;
            }
        }
        Ok(())
    }

    fn function(&mut self, key: &Key<'_>) -> Result<FunctionId> {
        self.names.spend(key.name.len() + key.file.len())?;
        let (name, file) = (key.name.to_str_lossy(), key.file.to_str_lossy());
        Ok(self.profile.function(Symbol::script(&name, &file, key.line)))
    }
}
