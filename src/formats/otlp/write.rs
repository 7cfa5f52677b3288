//! Writing one profile for each metric, and then the dictionary.

use std::io::{self, Write};

use hashbrown::HashMap;
use integer_encoding::{VarInt, VarIntWriter};
use prost::Message;

use super::dictionary::{DictionaryWriter, array, flag, text};
use super::{keys, proto};
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::formats::api::Job;
use crate::formats::shared::caveats;
use crate::formats::shared::locations::Locations;
use crate::input::protobuf::{field_length, start_field};
use crate::model::{
    Clock, Id, LabelSetId, MetricId, Profile, RowId, StackId, Table, ThreadId, ThreadRoots,
    Timeline,
};

pub(super) fn write(job: &mut Job<'_>) -> Result<()> {
    let profile = job.profile;
    let has_times = !job.options.aggregate && profile.about.clock != Clock::OrderOnly;
    let timeline = profile.timeline.as_ref().filter(|_| has_times);
    if timeline.is_some() && profile.about.start.is_none() {
        job.warnings.push(Warning::note(
            "the input does not say when it was recorded, so the timestamps start in 1970",
        ));
    }
    let mut stacks: Vec<StackId> = profile.samples.rows().map(|(_, key)| key.stack).collect();
    stacks.dedup();
    profile.stacks.check_frames_of(stacks.iter().copied())?;

    let mut writer = ProfileWriter {
        profile,
        times: timeline.map(|timeline| Times::of(profile, timeline)),
        stacks: &stacks,
        dictionary: DictionaryWriter::default(),
        attributes: HashMap::new(),
    };
    let mut comments = profile.about.comments.clone();
    comments.extend(caveats::to_comments(profile, job.warnings.as_slice()));
    for metric in profile.metrics_in_display_order() {
        // A resource for each metric lets one metric's samples be in memory at a time.
        job.out.write_all(&in_envelope(writer.profile_of(metric, &comments)).encode_to_vec())?;
        comments.clear();
    }
    Ok(write_dictionary(profile, writer.dictionary, &stacks, job.out)?)
}

fn in_envelope(profile: proto::Profile) -> proto::ProfilesData {
    let version = env!("CARGO_PKG_VERSION").to_owned();
    let scope = Some(proto::Scope { name: keys::SCOPE.to_owned(), version });
    let scope_profiles = vec![proto::ScopeProfiles { scope, profiles: vec![profile] }];
    let resource_profiles = vec![proto::ResourceProfiles { resource: None, scope_profiles }];
    proto::ProfilesData { resource_profiles, dictionary: None }
}

/// The samples one by one, and the clock that their times are put on.
struct Times<'a> {
    timeline: &'a Timeline,
    first: i64,
    last: i64,
    /// The timestamp of the first sample.
    start: u64,
}

impl<'a> Times<'a> {
    fn of(profile: &Profile, timeline: &'a Timeline) -> Self {
        let start = profile.about.start.and_then(|start| start.try_into().ok()).unwrap_or(0);
        let mut times = Self { timeline, first: i64::MAX, last: i64::MIN, start };
        timeline.for_each(|moment| {
            times.first = times.first.min(moment.time);
            times.last = times.last.max(moment.time);
        });
        // A recording whose clock is the wall's already keeps its exact times.
        if start != 0 && u64::try_from(times.first).is_ok_and(|first| first >= start) {
            times.first = start as i64;
        }
        times
    }

    fn timestamp(&self, time: i64) -> u64 {
        self.start.saturating_add(time.abs_diff(self.first))
    }
}

struct ProfileWriter<'a> {
    profile: &'a Profile,
    times: Option<Times<'a>>,
    /// The stacks that have weight, sorted. The dictionary has them after its empty first entry.
    stacks: &'a [StackId],
    dictionary: DictionaryWriter,
    attributes: HashMap<(ThreadId, LabelSetId), Vec<u32>>,
}

impl ProfileWriter<'_> {
    fn profile_of(&mut self, id: MetricId, comments: &[String]) -> proto::Profile {
        let about = &self.profile.about;
        let metric = &self.profile.metrics[id];
        let mut value_type = |name: &str, unit: &str| proto::ValueType {
            type_strindex: self.dictionary.string(name),
            unit_strindex: self.dictionary.string(unit),
        };
        let sample_type = Some(value_type(&metric.name, metric.unit.name()));
        let period_type = about.period.as_ref().map(|it| value_type(&it.event, it.unit.name()));
        let comments = (!comments.is_empty()).then(|| array(comments.iter().map(|it| text(it))));
        let attribute_indices = self.dictionary.attributes([
            (keys::MEASURE, keys::MEASURES.word(metric.measure).map(text)),
            (keys::EVENT, metric.event.as_deref().map(text)),
            (
                keys::HAS_INTERVALS,
                flag(self.times.is_some() && about.clock == Clock::Intervals(id)),
            ),
            (keys::HAS_COMMAND_ROOTS, flag(about.thread_roots == ThreadRoots::ByCommand)),
            (keys::COMMENTS, comments),
        ]);
        // Every timestamp must be before the profile's end.
        let past_last = self.times.as_ref().map(|it| it.last.abs_diff(it.first).saturating_add(1));
        proto::Profile {
            sample_type,
            samples: self.samples_of(id),
            time_unix_nano: about.start.and_then(|start| start.try_into().ok()).unwrap_or(0),
            duration_nano: about.duration.unwrap_or(0).unsigned_abs().max(past_last.unwrap_or(0)),
            period_type,
            period: about.period.as_ref().map_or(0, |period| period.value),
            attribute_indices,
        }
    }

    fn samples_of(&mut self, metric: MetricId) -> Vec<proto::Sample> {
        let profile = self.profile;
        let mut samples: Table<RowId, proto::Sample> = Table::default();
        match &self.times {
            Some(times) => times.timeline.for_each(|moment| {
                let value = moment.value(metric);
                if value != 0 {
                    let sample = samples.grown_to(moment.row);
                    sample.values.push(value);
                    sample.timestamps_unix_nano.push(times.timestamp(moment.time));
                }
            }),
            None => {
                for (row, _) in profile.samples.rows() {
                    let value = profile.samples.value(row, metric);
                    if value != 0 {
                        samples.grown_to(row).values.push(value);
                    }
                }
            }
        }
        let mut listed = Vec::new();
        for (row, sample) in samples.into_values().enumerate().filter(|it| !it.1.values.is_empty())
        {
            let key = profile.samples.key(RowId::from_index(row));
            let attributes = self.attributes.entry((key.thread, key.labels)).or_insert_with(|| {
                let labels = &profile.label_sets[key.labels];
                self.dictionary.thread_and_labels(&profile.threads[key.thread], labels)
            });
            listed.push(proto::Sample {
                stack_index: self.stacks.partition_point(|&stack| stack <= key.stack) as u32,
                attribute_indices: attributes.clone(),
                ..sample
            });
        }
        listed
    }
}

/// The stacks are most of the file, so their length is worked out first and they are never held.
fn write_dictionary(
    profile: &Profile,
    mut dictionary: DictionaryWriter,
    stacks: &[StackId],
    out: &mut dyn Write,
) -> io::Result<()> {
    let locations = Locations::of(profile, |frames| dictionary.location(profile, frames));
    let tables = dictionary.finish().encode_to_vec();
    let mut list_lengths: Table<StackId, usize> = Table::filled(0, profile.stacks.len());
    for (stack, _) in profile.stacks.iter() {
        let (location, caller) = locations.innermost(stack);
        list_lengths[stack] = list_lengths[caller] + location.required_space();
    }
    let entries = stacks.iter().map(|&stack| field_length(field_length(list_lengths[stack])));
    start_field(proto::DICTIONARY_FIELD, tables.len() + entries.sum::<usize>(), &mut *out)?;
    out.write_all(&tables)?;
    let mut entry = Vec::new();
    for &stack in stacks {
        entry.clear();
        start_field(proto::STACKS_FIELD, field_length(list_lengths[stack]), &mut entry)?;
        start_field(1, list_lengths[stack], &mut entry)?;
        for location in locations.leaf_first(stack) {
            entry.write_varint(location)?;
        }
        out.write_all(&entry)?;
    }
    Ok(())
}
