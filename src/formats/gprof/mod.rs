mod assemble;
mod report;
mod rows;

use self::report::{Heading, Report};
use super::{Detail, Format, Match, Reader};
use crate::error::Result;
use crate::input::{Input, Probe};
use crate::model::ProfileBuilder;

pub(super) const FORMAT: Format = Format {
    name: "gprof",
    summary: "gprof's flat profile and call graph",
    page: include_str!("../../../formats/gprof.md"),
    keeps: &[Detail::Calls],
    reader: Reader::new(detect, read),
};

fn detect(probe: &Probe<'_>) -> Match {
    if probe.lines().any(|line| Heading::of(line).is_some()) {
        return Match::Certain;
    }
    Match::Likely.when(probe.lines().any(|line| line.trim_ascii() == b"Flat profile:"))
}

fn read(input: &mut Input, profile: &mut ProfileBuilder) -> Result<()> {
    let report = Report::read(input, profile)?;
    assemble::assemble(&report, profile)
}
