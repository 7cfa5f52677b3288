//! From the decoded messages to metrics, threads, labels and samples.

use hashbrown::HashMap;

use super::decode::{decode, unreadable};
use super::stacks::{self, Attribute, Tables, elements, find, is_set};
use super::{keys, proto};
use crate::base::error::{Error, Result};
use crate::formats::api::Context;
use crate::formats::shared::caveats::{self, Caveat};
use crate::formats::shared::metric_names::metric_named;
use crate::model::{
    Clock, Label, LabelSetId, LabelValue, Metric, MetricId, Period, ProfileBuilder, SampleKey,
    StackId, Thread, ThreadId, ThreadRoots, Unit,
};

pub(super) fn read(Context { input, profile, options }: Context<'_>) -> Result<()> {
    let data = decode(input, profile)?;
    let dictionary = data.dictionary.ok_or_else(|| unreadable("there is no dictionary"))?;
    let tables = Tables::new(&dictionary);
    let stacks = stacks::build(&tables, options.addresses, profile)?;
    let mut is_ours = true;
    for resource in &data.resource_profiles {
        let mut reader = ResourceReader {
            tables: &tables,
            stacks: &stacks,
            attributes: resource_attributes(resource, &tables)?,
            known: HashMap::new(),
        };
        for scope in &resource.scope_profiles {
            is_ours &= scope.scope.as_ref().is_some_and(|scope| scope.name == keys::SCOPE);
            for message in &scope.profiles {
                reader.read_profile(message, profile)?;
            }
        }
    }
    let scopes = data.resource_profiles.iter().flat_map(|resource| &resource.scope_profiles);
    note_times(scopes.flat_map(|scope| &scope.profiles), profile);
    // A profiler samples each of its types apart, while our profiles are one set of samples.
    if !is_ours && profile.so_far().metrics().len() > 1 {
        profile.about().events = profile.so_far().metrics().map(|it| it.name.clone()).collect();
    }
    Ok(())
}

/// The recording lasts from the start of its earliest profile to the end of its latest.
fn note_times<'a>(
    messages: impl Iterator<Item = &'a proto::Profile> + Clone,
    profile: &mut ProfileBuilder,
) {
    let start = messages.clone().map(|message| message.time_unix_nano).min().unwrap_or(0);
    let ends = messages.map(|message| message.time_unix_nano.saturating_add(message.duration_nano));
    let positive = |nanoseconds: u64| i64::try_from(nanoseconds).ok().filter(|&it| it > 0);
    profile.about().start = positive(start);
    profile.about().duration = ends.max().and_then(|end| positive(end - start));
}

fn resource_attributes<'a>(
    resource: &'a proto::ResourceProfiles,
    tables: &Tables<'a>,
) -> Result<Vec<Attribute<'a>>> {
    let mut attributes = Vec::new();
    for pair in resource.resource.iter().flat_map(|resource| &resource.attributes) {
        let key = if pair.key.is_empty() { tables.string(pair.key_strindex)? } else { &pair.key };
        attributes.extend(pair.value.as_ref().map(|value| Attribute { key, value, unit: "" }));
    }
    Ok(attributes)
}

/// Reads the profiles of one resource, whose attributes hold for all of their samples.
struct ResourceReader<'a> {
    tables: &'a Tables<'a>,
    stacks: &'a [StackId],
    attributes: Vec<Attribute<'a>>,
    /// What each list of a sample's own attributes has come to.
    known: HashMap<&'a [u32], (ThreadId, LabelSetId)>,
}

impl<'a> ResourceReader<'a> {
    fn read_profile(
        &mut self,
        message: &'a proto::Profile,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let (metric, factor) = self.declare_metric(message, profile)?;
        for sample in &message.samples {
            let (thread, labels) = self.thread_and_labels(&sample.attribute_indices, profile)?;
            let stack = stacks::stack_at(self.stacks, sample.stack_index)?;
            let key = SampleKey { stack, thread, labels };
            let proto::Sample { values, timestamps_unix_nano: times, .. } = sample;
            if values.is_empty() && times.is_empty() {
                return Err(unreadable("a sample has neither values nor timestamps"));
            }
            // Older producers give a sum beside all its timestamps, which says nothing of each.
            let has_times = values.is_empty() || values.len() == times.len();
            for at in 0..if values.is_empty() { times.len() } else { values.len() } {
                let value = values.get(at).map_or(Some(factor), |value| value.checked_mul(factor));
                let weight = [(metric, value.ok_or_else(Error::overflow)?)];
                match times.get(at).filter(|_| has_times) {
                    Some(&time) => profile.add_at(key, time as i64, &weight)?,
                    None => profile.add(key, &weight)?,
                }
            }
        }
        Ok(())
    }

    /// The profile's metric, and the factor that brings its values to the metric's unit.
    fn declare_metric(
        &self,
        message: &proto::Profile,
        profile: &mut ProfileBuilder,
    ) -> Result<(MetricId, i64)> {
        let tables = self.tables;
        let value_type = |given: &Option<proto::ValueType>| -> Result<_> {
            let given = given.clone().unwrap_or_default();
            let unit = Unit::parse(tables.string(given.unit_strindex)?).unwrap_or((Unit::Count, 1));
            Ok((tables.string(given.type_strindex)?, unit))
        };
        let (name, (unit, factor)) = value_type(&message.sample_type)?;
        let attributes = tables.attributes(&message.attribute_indices)?;
        let mut metric = metric_named(if name.is_empty() { Metric::SAMPLES } else { name }, unit);
        let stated = keys::MEASURES.value(tables.text_of(&attributes, keys::MEASURE)?);
        metric.measure = stated.unwrap_or(metric.measure);
        let event = tables.text_of(&attributes, keys::EVENT)?;
        metric.event = (!event.is_empty()).then(|| event.to_owned());
        let is_first = profile.so_far().metrics().len() == 0;
        let metric = profile.declare(metric);
        if is_set(&attributes, keys::HAS_INTERVALS) {
            profile.about().clock = Clock::Intervals(metric);
        }
        if is_first {
            let (event, (unit, factor)) = value_type(&message.period_type)?;
            let value = message.period.saturating_mul(factor);
            profile.about().period =
                (value > 0).then(|| Period { event: event.to_owned(), unit, value });
            self.read_remarks(&attributes, profile)?;
        }
        Ok((metric, factor))
    }

    fn read_remarks(
        &self,
        attributes: &[Attribute<'a>],
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        if is_set(attributes, keys::HAS_COMMAND_ROOTS) {
            profile.about().thread_roots = ThreadRoots::ByCommand;
        }
        for comment in elements(find(attributes, keys::COMMENTS)) {
            let comment = self.tables.text(comment)?.unwrap_or_default();
            match caveats::from_comment(comment) {
                Some(Caveat::StillHolds(warning)) => profile.warn(warning),
                Some(Caveat::Settled) => {}
                None => profile.about().comments.push(comment.to_owned()),
            }
        }
        Ok(())
    }

    fn thread_and_labels(
        &mut self,
        indices: &'a [u32],
        profile: &mut ProfileBuilder,
    ) -> Result<(ThreadId, LabelSetId)> {
        if let Some(&ids) = self.known.get(indices) {
            return Ok(ids);
        }
        let mut thread = Thread::default();
        let mut labels = Vec::new();
        let own = self.tables.attributes(indices)?;
        for &Attribute { key, value, unit } in self.attributes.iter().chain(&own) {
            match (key, self.tables.text(value)?, value.int_value) {
                (keys::THREAD_ID, _, id @ Some(_)) => thread.tid = id,
                (keys::PROCESS_ID, _, id @ Some(_)) => thread.pid = id,
                (keys::THREAD_NAME, Some(name), _) => name.clone_into(&mut thread.name),
                (keys::PROCESS_NAME, Some(name), _) => name.clone_into(&mut thread.process),
                _ => self.push_labels(key, value, unit, &mut labels)?,
            }
        }
        let ids = (profile.thread(thread), profile.labels(labels));
        self.known.insert(indices, ids);
        Ok(ids)
    }

    /// An array gives a label for each of its elements.
    fn push_labels(
        &self,
        key: &str,
        value: &'a proto::Value,
        unit: &str,
        labels: &mut Vec<Label>,
    ) -> Result<()> {
        for value in std::iter::once(value).chain(elements(Some(value))) {
            let value = match (self.tables.text(value)?, value.int_value, value.bool_value) {
                (Some(text), ..) => LabelValue::Text(text.to_owned()),
                (_, Some(value), _) => LabelValue::Number { value, unit: unit.to_owned() },
                (.., Some(flag)) => LabelValue::Text(flag.to_string()),
                _ => continue,
            };
            labels.push(Label { key: key.to_owned(), value });
        }
        Ok(())
    }
}
