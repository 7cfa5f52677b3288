//! What the writers for timeline viewers share: exact decimals, ids for threads, the one warning
//! for what such a format cannot hold, and the record from which we read the metric back.

use std::collections::HashSet;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::caveats::{self, Caveat};
use crate::analysis::spans::Order;
use crate::base::error::Result;
use crate::base::json::ControlsEscaped;
use crate::base::warning::Warning;
use crate::formats::api::Job;
use crate::input::Probe;
use crate::model::{
    Clock, Measure, Metric, MetricSum, Privilege, Profile, ProfileBuilder, Table, ThreadId,
    ThreadRoots, Unit,
};

/// The first member of each of our files. Viewers pass over it.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Provenance {
    metric: String,
    unit: String,
    measure: Measure,
    event: Option<String>,
    privilege: Option<Privilege>,
    carrier: Carrier,
    has_no_unit: bool,
    has_real_times: bool,
    has_command_roots: bool,
    is_of_one_thread: bool,
    duration_nanoseconds: Option<i64>,
    caveats: Vec<String>,
}

/// What holds the metric's values in the file.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Carrier {
    /// Lengths of time, where a count or a byte is a microsecond.
    Time,
    /// Weights in a unit of the same kind.
    Weights,
}

const KEY: &str = "profconv";

pub(crate) fn has_mark(probe: &Probe<'_>) -> bool {
    Provenance::of(probe).is_some()
}

impl Provenance {
    /// Opens the document with this member, and a comma after it.
    pub(crate) fn write(job: &mut Job<'_>, carrier: Carrier, order: Order) -> io::Result<()> {
        let about = &job.profile.about;
        let metric = job.profile.default_metric();
        let provenance = Self {
            metric: metric.name.clone(),
            unit: metric.unit.name().to_owned(),
            measure: metric.measure,
            event: metric.event.clone(),
            privilege: metric.privilege,
            carrier,
            has_no_unit: about.has_no_unit,
            has_real_times: order == Order::RealTimes,
            has_command_roots: about.thread_roots == ThreadRoots::ByCommand,
            is_of_one_thread: about.is_of_one_thread && job.profile.threads.len() == 1,
            duration_nanoseconds: about.duration,
            caveats: caveats::to_comments(job.profile, job.warnings.as_slice()),
        };
        writeln!(job.out, "{{\"{KEY}\":{},", to_json(&provenance))
    }

    pub(crate) fn of(probe: &Probe<'_>) -> Option<Self> {
        serde_json::from_slice(probe.json.as_ref()?.value(KEY)?).ok()
    }

    /// Makes the metric that was read what it was before it was written, and drops the others.
    pub(crate) fn restore(self, profile: &mut ProfileBuilder) -> Result<()> {
        // A reader may add a count of samples, or a time that it works out from one.
        let unit = Unit::parse(&self.unit).map_or(Unit::Count, |(unit, _)| unit);
        let holds_weights = |metric: &Metric| match self.carrier {
            Carrier::Time => metric.unit.nanoseconds().is_some(),
            Carrier::Weights => metric.unit.nanoseconds().is_some() == unit.nanoseconds().is_some(),
        };
        let read = profile.so_far().metrics.iter().find(|(_, metric)| holds_weights(metric));
        let Some((source, read)) = read else { return Ok(()) };
        // Time stays in the unit that holds it, and anything else was written one for one.
        let unit = if unit.nanoseconds().is_some() { read.unit } else { unit };
        let metric = Metric {
            event: self.event,
            privilege: self.privilege,
            ..Metric::new(&self.metric, unit, self.measure)
        };
        profile.redefine_metrics(&[MetricSum { metric, sources: vec![source] }])?;
        for comment in &self.caveats {
            if let Some(Caveat::StillHolds(warning)) = caveats::from_comment(comment) {
                profile.warn(warning);
            }
        }
        let about = profile.about();
        about.duration = self.duration_nanoseconds;
        about.has_no_unit = self.has_no_unit;
        about.is_of_one_thread = self.is_of_one_thread;
        about.period = None;
        if self.has_command_roots {
            about.thread_roots = ThreadRoots::ByCommand;
        }
        if !self.has_real_times {
            about.clock = Clock::OrderOnly;
            profile.forget_times();
        }
        Ok(())
    }
}

/// Gives one warning that lists all the ways in which the output is not what it seems.
pub(crate) fn warn_of(mut losses: Vec<String>, order: Order, job: &mut Job<'_>) {
    match order {
        Order::RealTimes => {}
        Order::Sequence => {
            losses.insert(0, "samples are in order, but at no real times".to_owned())
        }
        Order::Meaningless if job.options.aggregate => {}
        Order::Meaningless => {
            let loss = "the input has no time order, so the order of the stacks means nothing";
            losses.insert(0, loss.to_owned());
        }
    }
    if !losses.is_empty() {
        job.warnings.push(Warning::note(losses.join("; ")));
    }
}

/// What a microsecond stands for, unless the metric is a time.
pub(crate) fn made_up_length(profile: &Profile) -> Option<String> {
    let metric = profile.default_metric();
    let words = match metric.unit {
        Unit::Count => format!("one of `{}`", metric.name),
        Unit::Bytes => format!("a byte of `{}`", metric.name),
        _ => return None,
    };
    Some(format!("a microsecond stands for {words}"))
}

/// A process id and a thread id for each thread: its own, where it has them and shares them with
/// no other.
pub(crate) fn distinct_ids(profile: &Profile) -> Table<ThreadId, (i64, i64)> {
    let own: HashSet<i64> = profile.threads.values().filter_map(|thread| thread.tid).collect();
    let mut spare = (1..).filter(|id| !own.contains(id));
    let mut taken = HashSet::new();
    let mut ids = Table::default();
    for thread in profile.threads.values() {
        let pid = thread.pid.unwrap_or(1);
        let tid = thread.tid.filter(|&tid| taken.insert((pid, tid))).or_else(|| spare.next());
        ids.push((pid, tid.unwrap_or_default()));
    }
    ids
}

/// A value as JSON text.
pub(crate) fn to_json(value: &(impl Serialize + ?Sized)) -> String {
    let mut text = Vec::new();
    serde_json::to_writer(ControlsEscaped(&mut text), value).expect("memory takes any JSON");
    String::from_utf8(text).expect("JSON is UTF-8")
}

/// Appends `value / 10^places` with no digit lost and no trailing zero. It must not be negative.
#[inline]
pub(crate) fn push_decimal(text: &mut Vec<u8>, value: i64, places: u32) {
    let one = 10_i64.pow(places);
    let mut digits = itoa::Buffer::new();
    text.extend_from_slice(digits.format(value / one).as_bytes());
    if value % one != 0 {
        // The leading one keeps the zeros at the start of the fraction.
        let fraction = digits.format(one + value % one).trim_end_matches('0');
        text.push(b'.');
        text.extend_from_slice(&fraction.as_bytes()[1..]);
    }
}

/// Writes `"key":[...]`, with `push` appending each item.
pub(crate) fn write_array<T>(
    out: &mut dyn Write,
    key: &str,
    items: impl IntoIterator<Item = T>,
    mut push: impl FnMut(&mut Vec<u8>, T),
) -> io::Result<()> {
    let mut text = format!("\"{key}\":[").into_bytes();
    for (at, item) in items.into_iter().enumerate() {
        if text.len() >= 32 << 10 {
            out.write_all(&text)?;
            text.clear();
        }
        text.extend((at > 0).then_some(b','));
        push(&mut text, item);
    }
    text.push(b']');
    out.write_all(&text)
}

#[inline]
pub(crate) fn push_integer(text: &mut Vec<u8>, value: impl itoa::Integer) {
    text.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}
