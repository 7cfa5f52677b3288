//! The DTraceToolkit's traces, which have a row for each entry to a function and each return.
//!
//! ```text
//!   C TIME(us)   FILE         DELTA(us) -- FUNC
//!   0 5000100    shop.py              2 -> main
//!   0 5000110    orders.py           10   -> load
//!   0 5000150    orders.py           39   <- load
//! ```

mod line;
mod reorder;
mod replay;

use line::{Columns, is_elision, resembles_row};
use reorder::Reorder;
use replay::{Event, Replay};

use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use super::shared::dtrace_notice;
use crate::base::error::{Error, Position, Result};
use crate::base::text::from_bytes;
use crate::base::warning::Warning;
use crate::input::Probe;
use crate::input::lines::Lines;

pub(super) const FORMAT: Format = Format {
    name: "dtrace-flow",
    summary: "DTraceToolkit traces: *_flow, *_flowtime, *_flowinfo, *_syscolors",
    page: include_str!("../../../formats/dtrace-flow.md"),
    keeps: &[Detail::Stacks, Detail::Calls, Detail::Threads, Detail::TimeOrder],
    reader: Some(Reader::new(Syntax::Text, detect, read)),
    writer: None,
};

fn detect(probe: &Probe<'_>) -> Match {
    let is_heading = |line| Columns::parse(&from_bytes(line)).is_some();
    if probe.contains("(us)") && probe.lines().any(is_heading) {
        return Match::Certain;
    }
    // A trace that has lost its heading is claimed too, or its times would pass for weights.
    let first_lines = probe.lines().filter(|line| !line.is_empty()).take(3);
    Match::Certain.when(first_lines.filter(|line| resembles_row(&from_bytes(line))).count() >= 2)
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let mut replay = Replay::new(profile);
    let mut queue = Reorder::default();
    let mut columns: Option<Columns> = None;
    let mut end = Position::Line(1);
    let mut lines = Lines::new(input);
    while let Some(line) = lines.next_line()? {
        let text = line.text();
        // The terminal echoes the key that ends the trace.
        let text = text.trim().trim_start_matches("^C");
        if text.is_empty() || dtrace_notice::read(text.as_bytes(), line.position, profile) {
            continue;
        }
        end = line.position;
        if let Some(row) = columns.as_ref().and_then(|columns| columns.parse_row(text)) {
            profile.note_record();
            let event = Event::new(&row, &line, profile);
            if queue.is_far_ahead_of(&event) {
                profile.warn(replay::out_of_order(line.position));
            }
            queue.push(event);
            queue.take_settled().try_for_each(|event| replay.apply(&event, profile))?;
        } else if let Some(heading) = Columns::parse(text) {
            profile.note_record();
            queue.take_all().try_for_each(|event| replay.apply(&event, profile))?;
            replay.start_trace(line.position, profile);
            columns = Some(heading);
        } else if columns.is_some() && is_elision(text) {
            queue.take_all().try_for_each(|event| replay.apply(&event, profile))?;
            replay.skip_gap(line.position, profile);
        } else {
            let is_cut = !line.terminated && text.starts_with(|c: char| c.is_ascii_digit());
            let warning = if is_cut {
                Warning::cut_off("skipped the last line, which is not a whole event")
            } else {
                Warning::skipped("skipped a line that is not an entry or a return")
            };
            profile.note_stray(warning.at(line.position));
        }
    }
    if columns.is_none() {
        return Err(Error::malformed(
            "this flow trace has lost its heading, such as `C TIME(us) FILE -- FUNC`, without \
             which its columns cannot be told apart",
        ));
    }
    queue.take_all().try_for_each(|event| replay.apply(&event, profile))?;
    replay.finish(profile, end);
    Ok(())
}
