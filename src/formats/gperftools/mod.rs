mod addresses;
mod cpu;
mod heading;
mod text;

use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use crate::base::error::{Error, Result};
use crate::input::Probe;

pub(super) const FORMAT: Format = Format {
    name: "gperftools",
    summary: "gperftools CPU, heap, growth and contention profiles",
    page: include_str!("../../../formats/gperftools.md"),
    keeps: &[Detail::Stacks],
    reader: Some(Reader::new(Syntax::Binary, detect, read)),
    writer: None,
};

fn detect(probe: &Probe<'_>) -> Match {
    let has_heading = || probe.lines().any(|line| heading::Heading::parse(line).is_some());
    Match::Certain.when(cpu::Words::of_header(probe.bytes).is_some() || has_heading())
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    match cpu::Words::of_header(input.probe()?.bytes) {
        Some(words) => cpu::read(input, words, profile),
        None => text::read(input, profile),
    }
}

/// Each has a memory map of its own, so their addresses cannot be summed.
fn second_profile() -> Error {
    Error::malformed("a second profile follows; pass each as a file of its own")
}
