//! Reading in two passes, as the tables that samples refer to usually come after them.

use hashbrown::{HashMap, HashSet};
use prost::Message;

use super::stacks::Stacks;
use super::strings::Strings;
use super::wire::{Fields, Flaw};
use super::{proto, threads};
use crate::base::error::{Error, Position, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::formats::api::Context;
use crate::formats::shared::caveats::{self, Caveat};
use crate::formats::shared::metric_names::metrics_named;
use crate::model::{
    Label, LabelSetId, LabelValue, Metric, MetricId, Period, ProfileBuilder, SampleKey, ThreadId,
    Unit,
};

pub(super) fn read(Context { input, profile, options }: Context<'_>) -> Result<()> {
    let bytes = input.read_whole(profile.budget())?;
    let (tables, is_whole) = read_tables(&bytes, profile)?;
    let end = Position::Byte(bytes.len() as u64);
    let strings = Strings::new(&tables.strings);
    let columns = columns(&tables, &strings, profile).map_err(|error| error.at(end))?;
    let mut stacks =
        Stacks::new(&tables, &strings, options, profile).map_err(|error| error.at(end))?;
    let mut labels = Labels::new(&tables, &strings, profile)?;
    read_facts(&tables, &strings, profile)?;

    let (mut sample, mut values) = (proto::Sample::default(), Vec::new());
    for field in Fields::of(&bytes).filter(|field| field.number == u64::from(proto::SAMPLE_FIELD)) {
        let position = Position::Byte(field.offset as u64);
        limits::MESSAGE_BYTES.check(field.encoded.len()).map_err(|error| error.at(position))?;
        sample.clear();
        let is_decoded = field.content.is_some_and(|content| sample.merge(content).is_ok());
        if !is_decoded || sample.values.len() != columns.len() {
            let message = "skipped a sample that does not have one value for each sample type";
            profile.warn(Warning::skipped(message).at(position));
            continue;
        }
        let mut add = || {
            values.clear();
            for (column, value) in columns.iter().zip(&sample.values) {
                let value = value.checked_mul(column.factor).ok_or_else(Error::overflow)?;
                values.push((column.metric, value));
            }
            let stack = stacks.get(&sample.locations, profile)?;
            let (thread, labels) = labels.get(&sample.labels, profile)?;
            profile.add(SampleKey { stack, thread, labels }, &values)
        };
        add().map_err(|error| error.at(position))?;
    }

    if is_whole && input.breakage().is_none() {
        let message = "a location, function or string is missing, and stands as unknown";
        profile.warn(Warning::repaired(message).at(end).times(stacks.missed + strings.missed()));
    }
    Ok(())
}

fn read_facts(
    tables: &proto::Tables,
    strings: &Strings<'_>,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    let about = profile.about();
    about.duration = Some(tables.duration_nanos).filter(|&duration| duration > 0);
    about.start = Some(tables.time_nanos).filter(|&start| start != 0);
    about.documentation = strings.get(tables.doc_url)?.into_owned();
    if let Some(period_type) = tables.period_type.as_ref().filter(|it| it.name != 0) {
        let (unit, factor) = unit_named(&strings.get(period_type.unit)?);
        let event = strings.get(period_type.name)?.into_owned();
        about.period = Some(Period { event, unit, value: tables.period.saturating_mul(factor) });
    }
    for &comment in &tables.comments {
        let comment = strings.get(comment)?;
        match caveats::from_comment(&comment) {
            Some(Caveat::StillHolds(warning)) => profile.warn(warning),
            Some(Caveat::Settled) => {}
            None if threads::roots_of_comment(&comment).is_some() => {}
            None => profile.about().comments.push(comment.into_owned()),
        }
    }
    Ok(())
}

/// Whatever is neither time nor memory is counted.
fn unit_named(name: &str) -> (Unit, i64) {
    Unit::parse(name).unwrap_or((Unit::Count, 1))
}

/// The messages other than samples, and whether all the bytes were fields.
fn read_tables(bytes: &[u8], profile: &mut ProfileBuilder) -> Result<(proto::Tables, bool)> {
    let (mut tables, mut fields) = (proto::Tables::default(), Fields::of(bytes));
    let entries = fields.by_ref().filter(|field| field.number != u64::from(proto::SAMPLE_FIELD));
    let mut count = 0;
    for field in entries {
        let position = Position::Byte(field.offset as u64);
        let is_string = field.number == u64::from(proto::STRING_FIELD);
        let size_limit = if is_string { limits::RECORD_BYTES } else { limits::MESSAGE_BYTES };
        (limits::STACKS.check(count).and(size_limit.check(field.encoded.len())))
            .map_err(|error| error.at(position))?;
        let (locations, comments) = (tables.locations.len(), tables.comments.len());
        if tables.merge(field.encoded).is_err() {
            profile.warn(Warning::skipped("skipped a damaged field").at(position));
        }
        let lines = tables.locations.get(locations).map_or(0, |new| new.lines.len());
        count += (lines + tables.comments.len() - comments).max(1);
    }
    let warning = fields.flaw.map(|flaw| match flaw {
        Flaw::CutOff => Warning::cut_off("the file is cut off; what it no longer names is unknown"),
        Flaw::NoField => Warning::skipped("skipped the rest of the file, which is not protobuf"),
    });
    if let Some(warning) = warning {
        profile.warn(warning.at(Position::Byte(fields.offset as u64)));
    }
    Ok((tables, fields.flaw.is_none()))
}

/// Where one of a sample's values goes.
struct Column {
    metric: MetricId,
    factor: i64,
}

fn columns(
    tables: &proto::Tables,
    strings: &Strings<'_>,
    profile: &mut ProfileBuilder,
) -> Result<Vec<Column>> {
    limits::METRICS.check(tables.sample_types.len())?;
    let wanted = strings.get(tables.default_sample_type)?;
    let missed_before = strings.missed();
    let mut names = HashSet::new();
    let mut types = Vec::new();
    for (at, sample_type) in tables.sample_types.iter().enumerate() {
        let given = strings.get(sample_type.name)?;
        let mut name = if given.is_empty() { Metric::SAMPLES } else { &given }.to_owned();
        while !names.insert(name.clone()) {
            name = format!("{name}_{}", at + 1);
        }
        types.push((name, unit_named(&strings.get(sample_type.unit)?)));
    }
    let named: Vec<(&str, Unit)> = types.iter().map(|(name, unit)| (&**name, unit.0)).collect();
    let mut columns = Vec::new();
    let mut default = None;
    for (at, mut metric) in metrics_named(&named).into_iter().enumerate() {
        let (sample_type, (_, (_, factor))) = (&tables.sample_types[at], &types[at]);
        if sample_type.measure.is_some() {
            metric.measure = sample_type.measure().into();
            let event = strings.get(sample_type.event)?;
            metric.event = (!event.is_empty()).then(|| event.into_owned());
        }
        let is_wanted = metric.name == wanted;
        let metric = profile.declare(metric);
        default = default.or(is_wanted.then_some(metric));
        columns.push(Column { metric, factor: *factor });
    }
    let Some(last) = columns.last().filter(|_| strings.missed() == missed_before) else {
        return Err(Error::malformed(
            "the sample types or their names are missing; the file may be cut off",
        ));
    };
    profile.set_default_metric(default.unwrap_or(last.metric));
    Ok(columns)
}

struct Labels<'a> {
    strings: &'a Strings<'a>,
    hold_threads: bool,
    known: HashMap<Vec<proto::Label>, (ThreadId, LabelSetId)>,
}

impl<'a> Labels<'a> {
    fn new(
        tables: &proto::Tables,
        strings: &'a Strings<'a>,
        profile: &mut ProfileBuilder,
    ) -> Result<Self> {
        let mut roots = None;
        for &comment in &tables.comments {
            roots = roots.max(threads::roots_of_comment(&strings.get(comment)?));
        }
        profile.about().thread_roots = roots.unwrap_or_default();
        Ok(Self { strings, hold_threads: roots.is_some(), known: HashMap::new() })
    }

    fn get(
        &mut self,
        encoded: &[proto::Label],
        profile: &mut ProfileBuilder,
    ) -> Result<(ThreadId, LabelSetId)> {
        if let Some(&ids) = self.known.get(encoded) {
            return Ok(ids);
        }
        let mut labels = encoded.iter().map(|label| self.decode(label)).collect::<Result<_>>()?;
        let thread = self.hold_threads.then(|| threads::take_from(&mut labels));
        let ids = (profile.thread(thread.unwrap_or_default()), profile.labels(labels));
        self.known.insert(encoded.to_vec(), ids);
        Ok(ids)
    }

    fn decode(&self, label: &proto::Label) -> Result<Label> {
        let text = |index| self.strings.get(index).map(String::from);
        let value = match label.text {
            0 => LabelValue::Number { value: label.number, unit: text(label.unit)? },
            index => LabelValue::Text(text(index)?),
        };
        Ok(Label { key: text(label.key)?, value })
    }
}
