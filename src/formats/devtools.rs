//! The traces of Chrome's Performance panel: V8's samples, and the browser's spans among them.
//!
//! ```text
//! {"traceEvents":[{"name":"Layout","ph":"X","pid":7,"tid":7,"ts":5002000,"dur":3000},
//! {"name":"ProfileChunk","ph":"P","id":"0x1","pid":7,"args":{"data":{"cpuProfile":{...}}}},
//! ```

use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use super::trace::{self, Weights};
use crate::base::error::Result;
use crate::input::Probe;

pub(super) const FORMAT: Format = Format {
    name: "devtools",
    summary: "Chrome DevTools Performance traces",
    page: include_str!("../../formats/devtools.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::Threads, Detail::TimeOrder],
    reader: Some(Reader::new(Syntax::Json, detect, read)),
    writer: None,
};

/// Only reading a trace to its end shows whether it has samples, so this claims every trace, and
/// any JSON that may yet turn out to be one.
fn detect(probe: &Probe<'_>) -> Match {
    let is_long_json = !probe.is_whole && probe.json.as_ref().is_some_and(|json| json.is_alone);
    trace::detect(probe).max(Match::LastResort.when(is_long_json))
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    trace::read(input, Weights::SamplesElseSpans, profile)
}
