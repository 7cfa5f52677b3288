//! Reading one chunk at a time, and weighing the events that are samples.

use hashbrown::HashMap;

use super::chunk::{Chunk, HEADER_BYTES, Header, MAGIC};
use super::metadata::ClassId;
use super::stacks::Resolver;
use crate::base::error::{Error, Position, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::formats::api::Context;
use crate::input::Input;
use crate::model::{Metric, MetricId, MetricSum, ProfileBuilder, Unit};

/// An event that is a sample.
struct Sampler {
    event: &'static str,
    /// The metric that counts them.
    count: &'static str,
    /// The field that says how many samples one event stands for.
    repeats: Option<&'static str>,
    /// The metric of bytes, and its field.
    bytes: Option<(&'static str, &'static str)>,
}

const fn counted(event: &'static str, count: &'static str) -> Sampler {
    Sampler { event, count, repeats: None, bytes: None }
}

/// The first that a file has gives the default metric. Samplers that watch the same work have
/// separate metrics, since their sum would count it twice.
const SAMPLERS: [Sampler; 7] = [
    counted("jdk.ExecutionSample", Metric::SAMPLES),
    counted("jdk.CPUTimeSample", "cpu_time_samples"),
    Sampler { repeats: Some("samples"), ..counted("profiler.WallClockSample", "wall_samples") },
    counted("jdk.NativeMethodSample", "native_samples"),
    Sampler {
        bytes: Some(("alloc_space", "weight")),
        ..counted("jdk.ObjectAllocationSample", "alloc_samples")
    },
    Sampler {
        bytes: Some(("tlab_space", "tlabSize")),
        ..counted("jdk.ObjectAllocationInNewTLAB", "tlab_samples")
    },
    Sampler {
        bytes: Some(("tlab_space", "allocationSize")),
        ..counted("jdk.ObjectAllocationOutsideTLAB", "tlab_samples")
    },
];

/// The metrics of a sampler, each with its field, or with none if an event weighs one.
type Columns = Vec<(MetricId, Option<&'static str>)>;

pub(super) fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let declare = |sampler: &Sampler| {
        let bytes =
            sampler.bytes.map(|(name, field)| (profile.metric(name, Unit::Bytes), Some(field)));
        let count = (profile.metric(sampler.count, Unit::Count), sampler.repeats);
        (sampler.event, bytes.into_iter().chain([count]).collect())
    };
    let columns: Vec<(&str, Columns)> = SAMPLERS.iter().map(declare).collect();
    let mut duration = 0_i64;
    while let Some(chunk) = next_chunk(input, profile)? {
        duration = duration.saturating_add(chunk.header.duration.max(0));
        read_chunk(&chunk, &columns, profile)?;
    }
    profile.about().duration = (duration > 0).then_some(duration);
    keep_used_metrics(&columns, profile)
}

fn next_chunk<'a>(input: &'a mut Input, profile: &mut ProfileBuilder) -> Result<Option<Chunk<'a>>> {
    let offset = input.offset();
    let at_start = |error: Error| error.at(Position::Byte(offset));
    let cut_off = |at| {
        Warning::cut_off("the recording is cut off; what it no longer names stands as unknown")
            .at(Position::Byte(at))
    };
    let start = input.peek(HEADER_BYTES)?;
    if !start.starts_with(MAGIC) && !MAGIC.starts_with(start) {
        let message = "skipped the rest of the file, which is no chunk";
        profile.warn(Warning::skipped(message).at(Position::Byte(offset)));
        return Ok(None);
    }
    let Some(header) = start.first_chunk() else {
        profile.warn(cut_off(offset).times(u64::from(!start.is_empty())));
        return Ok(None);
    };
    let header = Header::parse(header).map_err(at_start)?;
    let size = usize::try_from(header.size).ok().filter(|&size| size >= HEADER_BYTES);
    let wanted = size.unwrap_or(usize::MAX).min(limits::HELD_BYTES.most as usize + 1);
    let length = input.peek(wanted)?.len().min(wanted);
    limits::HELD_BYTES.check(length).map_err(at_start)?;
    let is_cut_off = length < wanted;
    profile.warn(cut_off(offset + length as u64).times(is_cut_off.into()));
    Ok(Some(Chunk { header, bytes: input.advance(length), offset, is_cut_off }))
}

fn read_chunk(
    chunk: &Chunk<'_>,
    columns: &[(&str, Columns)],
    profile: &mut ProfileBuilder,
) -> Result<()> {
    let Some(pools) = chunk.pools(profile).map_err(|error| error.at(chunk.position(0)))? else {
        let warning = Warning::skipped("skipped a chunk whose metadata is damaged");
        profile.warn(warning.at(chunk.position(0)).times((!chunk.is_cut_off).into()));
        return Ok(());
    };
    let columns_of = |name: &str| columns.iter().find(|(event, _)| *event == name);
    let samplers: HashMap<ClassId, &Columns> = (pools.classes.iter())
        .filter_map(|(&id, class)| Some((id, &columns_of(&class.name)?.1)))
        .collect();
    let mut resolver = Resolver::default();
    for event in chunk.events() {
        let position = chunk.position(event.start);
        let Some(columns) = samplers.get(&event.class) else {
            if !event.is_table() && !pools.classes.contains_key(&event.class) {
                profile.warn(Warning::skipped("skipped an event of no known type").at(position));
            }
            continue;
        };
        let sample = pools.value(event.class, event.body).and_then(|sample| {
            let weigh = |&(metric, field): &(_, Option<_>)| {
                Some((
                    metric,
                    field.map_or(Some(1), |it| sample.integer(it)).filter(|&it| it >= 0)?,
                ))
            };
            let time = chunk.header.nanoseconds(sample.integer("startTime")?);
            Some((sample, time, columns.iter().map(weigh).collect::<Option<Vec<_>>>()?))
        });
        let Some((sample, time, values)) = sample else {
            profile.warn(Warning::skipped("skipped a damaged sample").at(position));
            continue;
        };
        let added = resolver.key(sample, profile).and_then(|key| match time {
            Some(time) => profile.add_at(key, time, &values),
            None => profile.add(key, &values),
        });
        added.and(pools.check_limits()).map_err(|error| error.at(position))?;
    }
    if !chunk.is_cut_off {
        let warning = Warning::repaired("a stack or method is not defined, and stands as unknown");
        profile.warn(warning.at(chunk.position(0)).times(resolver.missed));
    }
    Ok(())
}

fn keep_used_metrics(columns: &[(&str, Columns)], profile: &mut ProfileBuilder) -> Result<()> {
    let metrics = &profile.so_far().metrics;
    let used = || metrics.iter().filter(|(_, metric)| metric.total > 0);
    let leads = |id| columns.iter().any(|(_, columns)| columns[0].0 == id);
    let events: Vec<String> =
        used().filter(|&(id, _)| leads(id)).map(|(_, metric)| metric.name.clone()).collect();
    let recipes: Vec<MetricSum> =
        used().map(|(id, it)| MetricSum { metric: it.blank(), sources: vec![id] }).collect();
    if events.len() > 1 {
        profile.about().events = events;
    }
    profile.redefine_metrics(&recipes)
}
