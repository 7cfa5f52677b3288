//! Reading in two passes, as the tables that samples refer to usually come after them.

use prost::Message;

use super::labels::Labels;
use super::sample_types::{self, unit_named};
use super::stacks::Stacks;
use super::strings::Strings;
use super::{proto, threads};
use crate::base::budget::Budget;
use crate::base::error::{Error, Position, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::formats::api::Context;
use crate::formats::shared::caveats::{self, Caveat};
use crate::input::protobuf::{Field, Fields, Flaw};
use crate::model::{Period, ProfileBuilder, SampleKey};

/// About what an entry of any table takes in memory, with its place in an index.
const ENTRY_BYTES: usize = 100;

pub(super) fn read(Context { input, profile, options }: Context<'_>) -> Result<()> {
    let bytes = input.read_whole(profile.budget())?;
    let (tables, is_whole) = read_tables(&bytes, profile)?;
    let end = Position::Byte(bytes.len() as u64);
    let strings = Strings::new(&tables.strings);
    let columns =
        sample_types::declare(&tables, &strings, profile).map_err(|error| error.at(end))?;
    let mut stacks =
        Stacks::new(&tables, &strings, options, profile).map_err(|error| error.at(end))?;
    let mut labels = Labels::new(&tables, &strings, profile)?;
    read_facts(&tables, &strings, profile)?;

    let mut sample = proto::Sample::default();
    let mut values = Vec::new();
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

/// The messages other than samples, and whether all the bytes were fields.
fn read_tables(bytes: &[u8], profile: &mut ProfileBuilder) -> Result<(proto::Tables, bool)> {
    let mut tables = proto::Tables::default();
    let mut fields = Fields::of(bytes);
    let entries = fields.by_ref().filter(|field| field.number != u64::from(proto::SAMPLE_FIELD));
    for field in entries {
        let position = Position::Byte(field.offset as u64);
        let is_whole = add_entry(&mut tables, &field, profile.budget());
        if !is_whole.map_err(|error| error.at(position))? {
            profile.warn(Warning::skipped("skipped a damaged field").at(position));
        }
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

/// Decodes a field into the tables, and says whether it was whole.
fn add_entry(tables: &mut proto::Tables, field: &Field<'_>, budget: &Budget) -> Result<bool> {
    // A message of many small parts takes many times its length once it is decoded.
    if field.number != u64::from(proto::STRING_FIELD) {
        limits::MESSAGE_BYTES.check(field.encoded.len())?;
    }
    let locations = tables.locations.len();
    let comments = tables.comments.len();
    let is_whole = tables.merge(field.encoded).is_ok();
    let lines = tables.locations.get(locations).map_or(0, |new| new.lines.capacity());
    let parts = lines + tables.comments.len() - comments;
    budget.hold(ENTRY_BYTES + field.encoded.len() + parts * size_of::<proto::Line>())?;
    Ok(is_whole)
}
