//! Weighing the events of each chunk, and settling the metrics once all are read.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::chunk::{Chunk, Header};
use super::metadata::{ClassId, Classes};
use super::samplers::{EXECUTION_SAMPLE, Recorder, Sampler, Weight};
use super::settings::Settings;
use super::stacks::Resolver;
use super::value::{Pools, Value};
use crate::base::error::{Position, Result};
use crate::base::warning::{Warning, WarningKind};
use crate::formats::shared::idle_stacks::IdleStacks;
use crate::model::{Metric, MetricId, MetricSum, ProfileBuilder};

/// async-profiler puts at most this many samples of a sleeping thread in one event.
const LARGEST_BATCH: i64 = 1_000;

/// Why an event is read.
#[derive(Clone, Copy)]
enum Role {
    Sample(Sampler, Weight),
    Setting,
    /// The recorder's notice that it lost as many samples as this field says, or an unknown number.
    Loss(Option<&'static str>),
}

/// The metrics of one sampler.
#[derive(Clone, Copy)]
struct Columns {
    weight: Option<MetricId>,
    count: MetricId,
}

/// The figures of one event, which may stand for several samples of a sleeping thread.
struct Batch {
    sampler: Sampler,
    /// The time of the first sample, in nanoseconds.
    start: i64,
    /// The time from the first sample to the last.
    span: i64,
    count: i64,
    weight: i64,
    is_idle: bool,
}

/// What carries over from one chunk to the next.
#[derive(Default)]
pub(super) struct Recording {
    columns: BTreeMap<Sampler, Columns>,
    settings: Settings,
    idle: IdleStacks,
}

impl Recording {
    pub(super) fn read_chunk(
        &mut self,
        chunk: &Chunk<'_>,
        pools: &Pools<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let recorder = recorder(&pools.classes);
        let roles = roles(&pools.classes, recorder);
        let mut resolver = Resolver::default();
        for event in chunk.events() {
            let position = chunk.position(event.start);
            let Some(&role) = roles.get(&event.class) else {
                if !event.is_table() && !pools.classes.contains_key(&event.class) {
                    profile
                        .warn(Warning::skipped("skipped an event of no known type").at(position));
                }
                continue;
            };
            let Some(fields) = pools.value(event.class, event.body) else {
                profile.warn(damaged_event(position));
                continue;
            };
            match role {
                Role::Setting => self.read_setting(fields, &pools.classes),
                Role::Loss(count) => profile.warn(loss(fields, count).at(position)),
                Role::Sample(sampler, weight) => {
                    let Some(batch) = self.batch(fields, sampler, weight, recorder, &chunk.header)
                    else {
                        profile.warn(damaged_event(position));
                        continue;
                    };
                    let added = self.add(&batch, fields, &mut resolver, profile);
                    added.map_err(|error| error.at(position))?;
                }
            }
            pools.check_look_ups().map_err(|error| error.at(position))?;
        }
        if !chunk.is_cut_off {
            let message = "a stack or method is not defined, and stands as unknown";
            profile.warn(Warning::repaired(message).at(chunk.position(0)).times(resolver.missed));
        }
        Ok(())
    }

    fn read_setting(&mut self, fields: Value<'_>, classes: &Classes) {
        let name = fields.text("name").unwrap_or_default();
        let value = fields.text("value").unwrap_or_default();
        let class = fields.integer("id").and_then(|id| classes.get(&ClassId(id as u64)));
        match class.map(|class| class.name.as_str()) {
            Some(EXECUTION_SAMPLE) => self.settings.set_for_execution_samples(&name, &value),
            Some("jdk.ActiveRecording") => self.settings.set(&name, &value),
            _ => {}
        }
    }

    /// `None` if the event lacks a field or has an impossible value.
    fn batch(
        &self,
        fields: Value<'_>,
        mut sampler: Sampler,
        weight: Weight,
        recorder: Recorder,
        header: &Header,
    ) -> Option<Batch> {
        let weight = match weight {
            Weight::None => 0,
            Weight::Bytes(field) => fields.integer(field)?,
            Weight::Ticks(field) => header.length(fields.integer(field)?)?,
        };
        let state = (recorder == Recorder::AsyncProfiler).then(|| fields.text("state")).flatten();
        // Unless it batches them, async-profiler writes wall samples as execution samples too.
        // Only the wall sampler looks at what a thread is doing.
        let has_state = state.as_deref().is_some_and(|state| state != "STATE_DEFAULT");
        if sampler == Sampler::Execution && has_state && self.settings.has_wall_sampler() {
            sampler = Sampler::Wall;
        }
        let batched = (sampler == Sampler::Wall).then(|| fields.integer("samples")).flatten();
        let count = batched.unwrap_or(1);
        let batch = Batch {
            sampler,
            start: header.time(fields.integer("startTime")?)?,
            span: if count > 1 { self.span(fields, count, header) } else { 0 },
            count,
            weight,
            is_idle: state.as_deref() == Some("STATE_SLEEPING"),
        };
        (weight >= 0 && count >= 0).then_some(batch)
    }

    /// The first versions that wrote batches did not say how long each lasts.
    fn span(&self, fields: Value<'_>, count: i64, header: &Header) -> i64 {
        let stated = fields.integer("timeSpan").and_then(|ticks| header.length(ticks));
        let by_interval = || Some(self.settings.wall_period()?.value.saturating_mul(count - 1));
        stated.or_else(by_interval).unwrap_or(0).max(0)
    }

    fn add(
        &mut self,
        batch: &Batch,
        fields: Value<'_>,
        resolver: &mut Resolver,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let mut key = resolver.key(fields, profile);
        if batch.is_idle {
            key.stack = self.idle.twin_of(key.stack, profile);
        }
        let columns = *self.columns.entry(batch.sampler).or_insert_with(|| Columns {
            weight: batch.sampler.weight_metric().map(|metric| profile.declare(metric)),
            count: profile.declare(batch.sampler.count_metric()),
        });
        if let Some(weight) = columns.weight {
            return profile.add_at(key, batch.start, &[(weight, batch.weight), (columns.count, 1)]);
        }
        profile.note_time(batch.start.saturating_add(batch.span));
        let parts = if profile.keeps_order() { batch.count.clamp(1, LARGEST_BATCH) } else { 1 };
        let step = batch.span / (parts - 1).max(1);
        for part in 0..parts {
            let count = batch.count * (part + 1) / parts - batch.count * part / parts;
            let time = batch.start.saturating_add(step * part);
            profile.add_at(key, time, &[(columns.count, count)])?;
        }
        Ok(())
    }

    /// Puts the metrics in the order of their samplers, whichever event came first.
    pub(super) fn finish(self, profile: &mut ProfileBuilder) -> Result<()> {
        let mut sums = Vec::new();
        let mut events = Vec::new();
        for (&sampler, columns) in &self.columns {
            let first = sums.len();
            for id in columns.weight.into_iter().chain([columns.count]) {
                let metric = match (sampler, self.settings.counted_event()) {
                    (Sampler::Execution, Some(event)) => Metric::samples_of_first(event),
                    _ => profile.so_far().metrics[id].blank(),
                };
                sums.push(MetricSum { metric, sources: vec![id] });
            }
            events.push(sums[first].metric.name.clone());
        }
        if events.len() > 1 {
            profile.about().events = events;
        }
        profile.about().period = match self.columns.keys().next() {
            Some(Sampler::Execution) => self.settings.execution_period(),
            Some(Sampler::Wall) => self.settings.wall_period(),
            _ => None,
        };
        profile.redefine_metrics(&sums)
    }
}

/// async-profiler declares types of its own in every chunk.
fn recorder(classes: &Classes) -> Recorder {
    let has_own_types = classes.values().any(|class| class.name.starts_with("profiler."));
    if has_own_types { Recorder::AsyncProfiler } else { Recorder::Jdk }
}

fn roles(classes: &Classes, recorder: Recorder) -> HashMap<ClassId, Role> {
    let role = |name: &str| match name {
        "jdk.ActiveSetting" => Some(Role::Setting),
        "jdk.CPUTimeSamplesLost" => Some(Role::Loss(Some("lostSamples"))),
        "jdk.DataLoss" => Some(Role::Loss(None)),
        _ => {
            Sampler::of_event(name, recorder).map(|(sampler, weight)| Role::Sample(sampler, weight))
        }
    };
    classes.iter().filter_map(|(&id, class)| Some((id, role(&class.name)?))).collect()
}

fn loss(fields: Value<'_>, count_field: Option<&str>) -> Warning {
    let Some(field) = count_field else {
        // With no count, the loss cannot be shown to be small, so it ranks with a cut.
        return Warning::cut_off("the recorder says that it dropped a buffer of events");
    };
    let count = fields.integer(field).and_then(|count| count.try_into().ok()).unwrap_or(1);
    Warning::new(WarningKind::Lost, "the recorder says that it lost a sample").times(count)
}

fn damaged_event(position: Position) -> Warning {
    Warning::skipped("skipped a damaged event").at(position)
}
