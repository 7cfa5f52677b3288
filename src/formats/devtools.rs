use super::trace::{self, Weights};
use super::{Detail, Format, Match, Reader};
use crate::error::Result;
use crate::input::{Input, Probe};
use crate::model::ProfileBuilder;

pub(super) const FORMAT: Format = Format {
    name: "devtools",
    summary: "Chrome DevTools Performance traces",
    page: include_str!("../../formats/devtools.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::Threads, Detail::TimeOrder],
    reader: Reader::json(detect, read),
};

/// Only reading a trace to its end shows whether it has samples, so this claims every trace, and
/// any JSON that may yet turn out to be one.
fn detect(probe: &Probe<'_>) -> Match {
    trace::detect(probe).max(
        Match::Maybe.when(!probe.is_whole && probe.json.as_ref().is_some_and(|json| json.is_alone)),
    )
}

fn read(input: &mut Input, profile: &mut ProfileBuilder) -> Result<()> {
    trace::read(input, Weights::SamplesElseSpans, profile)
}
