//! From the text of an option to its value.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use profconv::{Format, OutputFormat, Pattern, Ranking};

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
    let seconds = text.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    seconds.ok_or("expected seconds, such as 1.5")
}

pub(super) fn ranking_parser() -> impl TypedValueParser<Value = Ranking> {
    let names = ["self", "inclusive", "calls", "name"].map(PossibleValue::new);
    let names = names.into_iter().chain([PossibleValue::new("total").hide(true)]);
    PossibleValuesParser::new(names).map(|name| match name.as_str() {
        "self" => Ranking::Own,
        "calls" => Ranking::Calls,
        "name" => Ranking::Name,
        _ => Ranking::Inclusive,
    })
}

/// The usual file name of each output format, such as `*.svg`.
pub(in crate::cli) fn usual_file_names() -> String {
    let names: Vec<&str> = OutputFormat::ALL.iter().map(|format| format.file_names()[0]).collect();
    names.join(", ")
}

pub(super) fn label_pattern(text: &str) -> Result<(String, Pattern), String> {
    let (key, pattern) =
        text.split_once('=').ok_or("expected KEY=REGEX, such as endpoint=^/cart")?;
    Ok((key.to_owned(), Pattern::new(pattern).map_err(|error| error.to_string())?))
}

pub(super) fn existing_folder(text: &str) -> Result<PathBuf, String> {
    Some(PathBuf::from(text))
        .filter(|path| path.is_dir())
        .ok_or_else(|| "no such folder".to_owned())
}

pub(super) fn existing_file(text: &str) -> Result<PathBuf, String> {
    Some(PathBuf::from(text)).filter(|path| path.is_file()).ok_or_else(|| "no such file".to_owned())
}
