//! From the text of an option to its value.

use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::input::number;
use crate::{Format, OutputFormat};

pub(super) fn format_parser(
    allows: fn(&Format) -> bool,
) -> impl TypedValueParser<Value = &'static Format> {
    let mut names: Vec<_> =
        Format::all().filter(|format| allows(format)).map(Format::name).collect();
    names.sort_unstable();
    PossibleValuesParser::new(names).try_map(|name| Format::named(&name).ok_or("no such format"))
}

pub(super) fn output_format_parser() -> impl TypedValueParser<Value = OutputFormat> {
    let all = || OutputFormat::ALL.iter().copied();
    PossibleValuesParser::new(all().map(OutputFormat::name))
        .try_map(move |name| all().find(|format| format.name() == name).ok_or("no such format"))
}

pub(super) fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse::<f64>().ok();
    number
        .filter(|number| number.is_finite() && *number >= 0.0)
        .ok_or("expected a percentage, such as 0.5")
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let nanoseconds =
        number::decimal(text.as_bytes(), 9).and_then(|number| u64::try_from(number).ok());
    nanoseconds.map(Duration::from_nanos).ok_or("expected seconds, such as 1.5")
}
