//! Reading a report back. Its data has a checksum, so it is either whole or refused.

use super::page::{self, damaged};
use super::schema::{self, Data, Integer};
use crate::base::error::Result;
use crate::formats::api::Context;
use crate::formats::shared::caveats::{self, Caveat};
use crate::model::{
    Call, Clock, FrameId, FunctionId, Label, LabelSetId, LabelValue, Metric, MetricId, Period,
    ProfileBuilder, SampleKey, Site, StackId, Symbol, Thread, ThreadId,
};

pub(super) fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let data = page::read(&input.read_whole(profile.budget())?, profile.budget())?;
    let ids = Ids::declare(&data, profile)?;
    profile.set_default_metric(at(&ids.metrics, data.default_metric)?);
    read_samples(&data, &ids, profile)?;
    read_graph(&data.graph, &ids, profile)?;
    read_recording(data.recording, profile);
    for comment in &data.caveats {
        if let Some(Caveat::StillHolds(warning)) = caveats::from_comment(comment) {
            profile.warn(warning);
        }
    }
    Ok(())
}

/// An entry of a table or a column.
fn at<T: Copy>(table: &[T], index: impl TryInto<usize>) -> Result<T> {
    let entry = index.try_into().ok().and_then(|index| table.get(index));
    entry.copied().ok_or_else(|| damaged("it refers to an entry that it does not have"))
}

/// The builder's id for each entry of the data's tables.
struct Ids {
    metrics: Vec<MetricId>,
    functions: Vec<FunctionId>,
    frames: Vec<FrameId>,
    stacks: Vec<StackId>,
    threads: Vec<ThreadId>,
    label_sets: Vec<LabelSetId>,
}

impl Ids {
    fn declare(data: &Data, profile: &mut ProfileBuilder) -> Result<Self> {
        let paths: Vec<&str> = data.paths.iter().map(String::as_str).collect();
        let functions = read_functions(&data.functions, &paths, profile)?;
        let frames = read_frames(&data.measured.frames, &functions, &paths, profile)?;
        let stacks = read_stacks(&data.measured.stacks, &frames, profile)?;
        let metrics = data.metrics.iter().map(|it| profile.declare(metric(it))).collect();
        let threads = data.threads.iter().map(|it| profile.thread(thread(it))).collect();
        let mut label_sets = Vec::new();
        for labels in &data.label_sets {
            label_sets.push(profile.labels(labels.iter().map(label).collect::<Result<_>>()?));
        }
        Ok(Self { metrics, functions, frames, stacks, threads, label_sets })
    }
}

fn metric(metric: &schema::Metric) -> Metric {
    let plain = Metric::new(&metric.name, metric.unit.into(), metric.measure.into());
    Metric { event: metric.event.clone(), ..plain }
}

fn thread(thread: &schema::Thread) -> Thread {
    Thread {
        pid: thread.pid.map(|Integer(pid)| pid),
        tid: thread.tid.map(|Integer(tid)| tid),
        name: thread.name.clone(),
        process: thread.process.clone(),
        role: thread.role.into(),
    }
}

fn label(label: &schema::Label) -> Result<Label> {
    let value = match label.unit.clone() {
        Some(unit) => LabelValue::Number { value: label.value.parse().map_err(damaged)?, unit },
        None => LabelValue::Text(label.value.clone()),
    };
    Ok(Label { key: label.key.clone(), value })
}

fn read_functions(
    columns: &schema::Functions,
    paths: &[&str],
    profile: &mut ProfileBuilder,
) -> Result<Vec<FunctionId>> {
    let mut functions = Vec::new();
    for (index, name) in columns.name.iter().enumerate() {
        functions.push(profile.function(Symbol {
            name,
            file: at(paths, at(&columns.file, index)?)?,
            module: at(paths, at(&columns.module, index)?)?,
            line: at(&columns.line, index)?,
            column: at(&columns.column, index)?,
            origin: at(&columns.origin, index)?.into(),
        }));
    }
    Ok(functions)
}

fn read_frames(
    columns: &schema::Frames,
    functions: &[FunctionId],
    paths: &[&str],
    profile: &mut ProfileBuilder,
) -> Result<Vec<FrameId>> {
    let mut frames = Vec::new();
    for (index, &function) in columns.function.iter().enumerate() {
        let site = Site {
            file: at(paths, at(&columns.file, index)?)?,
            line: at(&columns.line, index)?,
            inlined: at(&columns.inlined, index)?,
            ..Site::of_kind(at(&columns.kind, index)?.into())
        };
        frames.push(profile.frame_at(at(functions, function)?, site));
    }
    Ok(frames)
}

fn read_stacks(
    columns: &schema::Stacks,
    frames: &[FrameId],
    profile: &mut ProfileBuilder,
) -> Result<Vec<StackId>> {
    let mut stacks = vec![StackId::ROOT];
    let mut open = vec![StackId::ROOT];
    for (index, &frame) in columns.frame.iter().enumerate() {
        open.truncate(open.len().saturating_sub(at(&columns.returns, index)? as usize));
        let &caller = open.last().ok_or_else(|| damaged("a stack returns from its root"))?;
        let stack = profile.stack(caller, at(frames, frame)?);
        open.push(stack);
        stacks.push(stack);
    }
    Ok(stacks)
}

fn read_samples(data: &Data, ids: &Ids, profile: &mut ProfileBuilder) -> Result<()> {
    let samples = &data.measured.samples;
    // The ticks of a coarse timeline are no times of samples, and a window would cut them wrongly.
    let timeline = data.timeline.filter(|timeline| !timeline.is_coarse);
    if let Some(timeline) = timeline {
        profile.about().clock = clock(timeline, ids)?;
    }
    let mut values = values_by_sample(samples, ids)?.into_iter().peekable();
    let mut sample_values = Vec::new();
    let mut stack = 0_i64;
    let mut tick = 0_i64;
    for (sample, &stack_step) in samples.stack_step.iter().enumerate() {
        stack = stack.saturating_add(stack_step);
        let key = SampleKey {
            stack: at(&ids.stacks, stack)?,
            thread: at(&ids.threads, at(&samples.thread, sample)?)?,
            labels: at(&ids.label_sets, at(&samples.label_set, sample)?)?,
        };
        sample_values.clear();
        while let Some((_, value)) = values.next_if(|&(owner, _)| owner == sample) {
            sample_values.push(value);
        }
        match timeline {
            None => profile.add(key, &sample_values)?,
            Some(timeline) if timeline.clock == schema::Clock::Order => {
                profile.add_at(key, 0, &sample_values)?;
            }
            Some(timeline) => {
                tick = tick.saturating_add(at(&samples.tick_step, sample)?);
                profile.add_at(key, tick.saturating_mul(timeline.tick), &sample_values)?;
            }
        }
    }
    values.next().map_or(Ok(()), |_| Err(damaged("it has a value with no sample")))
}

fn clock(timeline: schema::Timeline, ids: &Ids) -> Result<Clock> {
    Ok(match (timeline.clock, timeline.length_metric) {
        (schema::Clock::Order, _) => Clock::OrderOnly,
        (schema::Clock::Intervals, Some(metric)) => Clock::Intervals(at(&ids.metrics, metric)?),
        (schema::Clock::Intervals | schema::Clock::Instants, _) => Clock::Instants,
    })
}

/// Every value with the index of its sample, in the order of the samples.
fn values_by_sample(samples: &schema::Samples, ids: &Ids) -> Result<Vec<(usize, (MetricId, i64))>> {
    let mut values = Vec::new();
    for (metric, column) in samples.metrics.iter().enumerate() {
        let metric = at(&ids.metrics, metric)?;
        let mut sample = 0_usize;
        for (index, &Integer(value)) in column.value.iter().enumerate() {
            sample = sample.saturating_add(at(&column.sample_step, index)? as usize);
            values.push((sample, (metric, value)));
        }
    }
    values.sort_by_key(|&(sample, _)| sample);
    Ok(values)
}

fn read_graph(graph: &schema::Graph, ids: &Ids, profile: &mut ProfileBuilder) -> Result<()> {
    for &(frame, metric, Integer(cost)) in &graph.own {
        profile.add_own_cost(at(&ids.frames, frame)?, at(&ids.metrics, metric)?, cost)?;
    }
    for &(function, metric, Integer(cost)) in &graph.inclusive {
        let function = at(&ids.functions, function)?;
        profile.add_inclusive_cost(function, at(&ids.metrics, metric)?, cost)?;
    }
    for &(site, callee, metric, Integer(cost), is_re_entry) in &graph.calls {
        let call = Call::new(at(&ids.frames, site)?, at(&ids.functions, callee)?);
        let call = if is_re_entry { call.as_re_entry() } else { call };
        profile.add_call_cost(call, at(&ids.metrics, metric)?, cost)?;
    }
    Ok(())
}

fn read_recording(recording: schema::Recording, profile: &mut ProfileBuilder) {
    let about = profile.about();
    about.start = recording.start.map(|Integer(start)| start);
    about.duration = recording.duration.map(|Integer(duration)| duration);
    about.period = recording.period.map(|(event, unit, Integer(value))| Period {
        event,
        unit: unit.into(),
        value,
    });
    about.thread_roots = recording.thread_roots.into();
    about.events = recording.events;
    about.has_no_unit = recording.has_no_unit;
    about.has_labels_only = recording.has_labels_only;
    about.is_of_one_thread = recording.is_of_one_thread;
}
