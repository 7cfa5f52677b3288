//! The output of PHP's `serialize()`, as the values that the same array has in JSON.

use phpserz::{ErrorKind, PhpParser, PhpToken};
use serde_json::{Map, Value};

use super::{check_size, report_cut};
use crate::base::error::{Error, Position, Result};
use crate::base::text::from_bytes;
use crate::base::warning::Warning;
use crate::input::Input;
use crate::model::ProfileBuilder;

/// A run is two arrays deep, but XHGui saves a request's variables beside it.
const MOST_DEPTH: usize = 128;

enum Failure {
    CutOff,
    Malformed,
}

impl From<phpserz::Error> for Failure {
    fn from(error: phpserz::Error) -> Self {
        if matches!(error.kind(), ErrorKind::Eof) { Self::CutOff } else { Self::Malformed }
    }
}

/// Hands each array of the input to `visit`.
pub(super) fn for_each(
    input: &mut Input,
    profile: &mut ProfileBuilder,
    visit: fn(&Value, &mut ProfileBuilder) -> Result<()>,
) -> Result<()> {
    let start = input.offset();
    let bytes = input.read_whole(profile.budget())?;
    check_size(bytes.len(), memchr::memchr_iter(b'{', &bytes).count())?;
    let position_of = |rest: &[u8]| Position::Byte(start + (bytes.len() - rest.len()) as u64);
    let mut rest = &bytes[..];
    while rest.starts_with(b"a:") {
        let mut parser = PhpParser::new(rest);
        let parsed = value(&mut parser, 0);
        let after = &rest[parser.position()..];
        match parsed {
            Ok(array) => visit(&array, profile).map_err(|error| error.at(position_of(rest)))?,
            Err(Failure::CutOff) => return report_cut(position_of(rest), profile),
            Err(Failure::Malformed) => {
                return Err(Error::malformed("bad serialized PHP").at(position_of(after)));
            }
        }
        rest = after.trim_ascii_start();
    }
    if !rest.is_empty() {
        let warning = if memchr::memmem::find(rest, b"\";a:").is_some() {
            Warning::skipped("skipped more serialized data after the run")
        } else {
            Warning::surrounding("skipped text after the run")
        };
        profile.warn(warning.at(position_of(rest)));
    }
    Ok(())
}

fn value(parser: &mut PhpParser<'_>, depth: usize) -> Result<Value, Failure> {
    Ok(match parser.read_token()? {
        PhpToken::Integer(number) => number.into(),
        PhpToken::Float(number) => number.into(),
        PhpToken::String(text) => from_bytes(text.as_bytes()).into(),
        PhpToken::Array { elements: count } | PhpToken::Object { properties: count, .. } => {
            members(parser, count, depth + 1)?.into()
        }
        PhpToken::End => return Err(Failure::Malformed),
        _ => Value::Null,
    })
}

fn members(
    parser: &mut PhpParser<'_>,
    count: u32,
    depth: usize,
) -> Result<Map<String, Value>, Failure> {
    if depth > MOST_DEPTH {
        return Err(Failure::Malformed);
    }
    let mut members = Map::new();
    for _ in 0..count {
        let key = match parser.read_token()? {
            PhpToken::String(text) => from_bytes(text.as_bytes()).into_owned(),
            PhpToken::Integer(index) => index.to_string(),
            _ => return Err(Failure::Malformed),
        };
        members.insert(key, value(parser, depth)?);
    }
    if parser.read_token()? == PhpToken::End { Ok(members) } else { Err(Failure::Malformed) }
}
