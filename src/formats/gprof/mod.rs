//! The text that gprof prints: a flat profile, a call graph, or both.
//!
//! ```text
//!  time   seconds   seconds    calls  ms/call  ms/call  name
//!  89.03      0.08     0.08        8    10.02    10.02  spin
//!
//! index % time    self  children    called     name
//!                 0.04    0.00       4/8           depth [4]
//! [2]     88.9    0.08    0.00       8         spin [2]
//! ```

mod assemble;
mod functions;
mod report;
mod rows;

use self::report::{Heading, Report};
use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use crate::base::error::Result;
use crate::input::Probe;

pub(super) const FORMAT: Format = Format {
    name: "gprof",
    summary: "gprof's flat profile and call graph",
    page: include_str!("../../../formats/gprof.md"),
    keeps: &[Detail::Calls],
    reader: Some(Reader::new(Syntax::Text, detect, read)),
    writer: None,
};

fn detect(probe: &Probe<'_>) -> Match {
    if probe.lines().any(|line| Heading::of(line).is_some()) {
        return Match::Certain;
    }
    Match::Likely.when(probe.lines().any(|line| line.trim_ascii() == b"Flat profile:"))
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let report = Report::read(input, profile)?;
    assemble::assemble(&report, profile)
}
