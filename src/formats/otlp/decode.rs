//! Recognising a file, and decoding it whole, since its samples come before what they refer to.

use prost::Message;

use super::proto::ProfilesData;
use crate::base::error::{Error, Position, Result};
use crate::base::warning::Warning;
use crate::formats::api::Match;
use crate::input::json::Document;
use crate::input::protobuf::{Fields, Flaw, count_fields, start_of_field};
use crate::input::{Input, Probe};
use crate::model::ProfileBuilder;

/// About what a sample or an entry of the dictionary takes in memory, beside its numbers.
const MESSAGE_BYTES: usize = 112;

pub(super) fn detect(probe: &Probe<'_>) -> Match {
    Match::Certain.when(
        is_json(probe) || opens_with_profile(probe.bytes) || opens_with_dictionary(probe.bytes),
    )
}

fn is_json(probe: &Probe<'_>) -> bool {
    probe.has_key("resourceProfiles")
        || probe.has_key("dictionary") && probe.contains("\"stackTable\"")
}

/// Traces and metrics nest in the same way, but only a profile starts with a pair of numbers.
fn opens_with_profile(bytes: &[u8]) -> bool {
    let profile = first_scope(bytes).and_then(|scope| start_of_field(scope, 2));
    profile.and_then(|profile| start_of_field(profile, 1)).is_some_and(|sample_type| {
        let mut fields = Fields::of(sample_type);
        !sample_type.is_empty()
            && fields.all(|field| field.number <= 3 && field.content.is_none())
            && fields.flaw.is_none()
    })
}

/// A dictionary holds nothing but messages and strings, and its tables start with an empty one.
fn opens_with_dictionary(bytes: &[u8]) -> bool {
    let dictionary = start_of_field(bytes, 2).filter(|_| bytes.starts_with(&[0x12]));
    let entries = || Fields::of(dictionary.unwrap_or_default()).take(8);
    entries().next().is_some_and(|first| first.content == Some(&[]))
        && entries().filter(|entry| entry.number <= 7 && entry.content.is_some()).count() == 8
}

fn first_scope(bytes: &[u8]) -> Option<&[u8]> {
    start_of_field(start_of_field(bytes, 1).filter(|_| bytes.starts_with(&[0x0a]))?, 2)
}

pub(super) fn first_scope_name(bytes: &[u8]) -> Option<&[u8]> {
    start_of_field(start_of_field(first_scope(bytes)?, 1)?, 1)
}

pub(super) fn decode(input: &mut Input, profile: &mut ProfileBuilder) -> Result<ProfilesData> {
    let probe = input.probe()?;
    let opens_json = is_json(&probe) || probe.bytes.trim_ascii_start().starts_with(b"{");
    if opens_json && !opens_with_profile(probe.bytes) {
        let banner = probe.json.as_ref().map_or(0, |json| json.start);
        if !input.advance(banner).trim_ascii().is_empty() {
            profile
                .warn(Warning::surrounding("skipped text before the JSON").at(Position::Line(1)));
        }
        return Document::read(input, profile.budget())?.parse(profile);
    }
    let bytes = input.read_whole(profile.budget())?;
    let mut fields = Fields::of(&bytes);
    let mut messages = 0;
    let mut dictionaries = 0;
    for field in fields.by_ref() {
        // Samples are three levels below a resource, and entries one below the dictionary.
        let depth = if field.number == 1 { 3 } else { 1 };
        messages += count_fields(field.content.unwrap_or_default(), depth);
        dictionaries += usize::from(field.number == 2);
    }
    let cause = match fields.flaw {
        Some(Flaw::CutOff) => {
            "the file is cut off, and its samples mean nothing without their dictionary"
        }
        Some(Flaw::NoField) => "the rest of the file is not protobuf",
        None if dictionaries > 1 => {
            "there are two dictionaries; if files were joined, pass each on its own"
        }
        None => {
            profile.budget().hold(messages * MESSAGE_BYTES + bytes.len() * size_of::<u32>())?;
            return ProfilesData::decode(&bytes[..])
                .map_err(|error| unreadable(&error.to_string()));
        }
    };
    Err(Error::malformed(cause).at(Position::Byte(fields.offset as u64)))
}

/// The schema has renumbered its fields between releases, and a file does not name its release.
pub(super) fn unreadable(cause: &str) -> Error {
    Error::malformed(format!("{cause}; the file is damaged, or of an older schema than we read"))
}
