//! The aggregations that DTrace prints: any keys, frames from the innermost, and then a count.
//!
//! ```text
//!   httpd
//!               libc.so.1`read+0xa
//!               httpd`main+0x1c
//!                 3
//! ```

mod frame;
mod line;
mod notice;
mod parser;
mod record;

use self::line::{Layout, Line};
use self::parser::Parser;
use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use crate::base::error::Result;
use crate::input::Probe;
use crate::input::blocks::read_in_parallel;
use crate::model::{Metric, ThreadRoots};

pub(super) const FORMAT: Format = Format {
    name: "dtrace",
    summary: "DTrace `stack()`, `ustack()` and `jstack()` aggregations",
    page: include_str!("../../../formats/dtrace.md"),
    keeps: &[Detail::Stacks, Detail::Threads],
    reader: Some(Reader::new(Syntax::Text, detect, read)),
    writer: None,
};

fn detect(probe: &Probe<'_>) -> Match {
    let layout = Layout::of(probe);
    let lines = probe.lines().filter(|line| !line.is_empty());
    // Indented source code has the odd backtick too, so a fair share of a stack has to be telling.
    let mut frames = 0;
    let mut telling = 0;
    for line in lines.clone() {
        match layout.classify(line) {
            Line::Frame(text) => {
                frames += 1;
                telling += usize::from(frame::is_telling_frame(text));
            }
            Line::Count(_) | Line::KeyAndCount(..) | Line::Bucket(_)
                if telling > 0 && telling * 5 >= frames =>
            {
                return Match::Likely;
            }
            Line::Notice => {}
            _ => {
                frames = 0;
                telling = 0;
            }
        }
    }
    // A stack deeper than the probe, one that is cut off, or a run that caught nothing.
    Match::Maybe.when(telling * 2 > frames || lines.take(5).any(notice::is_from_dtrace))
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let samples = profile.declare(Metric::samples());
    profile.about().thread_roots = ThreadRoots::ByCommand;
    let layout = Layout::of(&input.probe()?);
    read_in_parallel(input, Parser::new(layout, samples), profile).map(drop)
}
