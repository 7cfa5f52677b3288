mod events;
mod frames;
mod header;
mod layout;
mod line;
mod parser;

use self::layout::Layout;
use self::parser::Parser;
use super::{Detail, Format, Match, Reader};
use crate::error::Result;
use crate::input::blocks::read_in_parallel;
use crate::input::{Input, Probe};
use crate::model::{ProfileBuilder, ThreadRoots};

pub(super) const FORMAT: Format = Format {
    name: "perf",
    summary: "Linux `perf script` text, and simpleperf's",
    page: include_str!("../../../formats/perf.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::Threads, Detail::TimeOrder],
    reader: Reader::new(detect, read),
};

fn detect(probe: &Probe<'_>) -> Match {
    let has_preamble = || {
        probe.is_whole
            && probe.lines().take(3).any(|line| line.trim_ascii().starts_with(b"# captured on"))
    };
    Match::Likely.when(Layout::of(probe).is_some() || has_preamble())
}

pub(super) fn read(input: &mut Input, profile: &mut ProfileBuilder) -> Result<()> {
    let layout = Layout::of(&input.probe()?).unwrap_or_default();
    profile.about().thread_roots = ThreadRoots::ByCommand;
    let parsers = read_in_parallel(input, Parser::new(layout), profile)?;
    events::name_metrics(parsers.into_iter().map(Parser::into_events), profile)
}
