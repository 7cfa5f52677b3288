//! The text of `perf script`: a header for each sample, and then its frames, innermost first.
//!
//! ```text
//! app 41/43 [001]  9.500000:     250000 cpu-clock:ppp:
//!             4011a0 checksum+0x9 (/srv/app/till)
//!             401100 main+0x1c (/srv/app/till)
//! ```

mod callers;
mod events;
mod frames;
mod header;
mod layout;
mod line;
mod notice;
mod parser;
mod trailer;

use self::layout::Layout;
use self::parser::Parser;
use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use crate::base::error::Result;
use crate::input::Probe;
use crate::input::blocks::read_in_parallel;
use crate::model::ThreadRoots;

pub(super) const FORMAT: Format = Format {
    name: "perf",
    summary: "Linux `perf script` text, and simpleperf's",
    page: include_str!("../../../formats/perf.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::Threads, Detail::TimeOrder],
    reader: Some(Reader::new(Syntax::Text, detect, read)),
    writer: None,
};

fn detect(probe: &Probe<'_>) -> Match {
    let has_preamble = || {
        probe.is_whole
            && probe.lines().take(3).any(|line| line.trim_ascii().starts_with(b"# captured on"))
    };
    Match::Likely.when(Layout::of(probe).is_some() || has_preamble())
}

pub(super) fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let layout = Layout::of(&input.probe()?).unwrap_or_default();
    profile.about().thread_roots = ThreadRoots::ByCommand;
    let parsers = read_in_parallel(input, Parser::new(layout), profile)?;
    events::name_metrics(parsers.into_iter().map(Parser::into_events), profile)
}
