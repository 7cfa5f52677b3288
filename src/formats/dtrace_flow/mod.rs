mod line;
mod reorder;
mod replay;

use line::{Columns, is_elision};
use reorder::Reorder;
use replay::{Event, Replay};

use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use crate::base::error::{Error, Position, Result};
use crate::base::text::without_colours;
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
    let is_heading = |line| Columns::parse(&without_colours(line)).is_some();
    Match::Certain.when(probe.contains("(us)") && probe.lines().any(is_heading))
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let (mut replay, mut queue) = (Replay::new(profile), Reorder::default());
    let mut columns: Option<Columns> = None;
    let mut end = Position::Line(1);
    let mut lines = Lines::new(input);
    while let Some(line) = lines.next_line()? {
        let text = without_colours(line.bytes);
        // The terminal echoes the key that ends the trace.
        let text = text.trim().trim_start_matches("^C");
        if text.is_empty() {
            continue;
        }
        end = line.position;
        if let Some(row) = columns.as_ref().and_then(|columns| columns.parse_row(text)) {
            queue.push(Event::new(&row, &line, profile));
            queue.take_settled().try_for_each(|event| replay.apply(&event, profile))?;
        } else if let Some(heading) = Columns::parse(text) {
            queue.take_all().try_for_each(|event| replay.apply(&event, profile))?;
            replay.start_trace(line.position, profile);
            columns = Some(heading);
        } else if columns.is_some() && is_elision(text) {
            queue.take_all().try_for_each(|event| replay.apply(&event, profile))?;
            replay.skip_gap(line.position, profile);
        } else if columns.is_some() {
            let warning = match line.terminated {
                true => Warning::skipped("skipped a line that is not an entry or a return"),
                false => Warning::cut_off("skipped the last line, which is not a whole event"),
            };
            profile.warn(warning.at(line.position));
        }
    }
    if columns.is_none() {
        return Err(Error::malformed(
            "no heading such as `C TIME(us) FILE -- FUNC` names the columns",
        ));
    }
    queue.take_all().try_for_each(|event| replay.apply(&event, profile))?;
    replay.finish(profile, end);
    Ok(())
}
