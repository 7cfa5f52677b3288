//! The reports of Guider: tables of functions with their backtraces, and traces of calls.
//!
//! ```text
//! [Top Usercall Summary] [Elapsed: 1.250] [till(300): 80%(U79%+S1%)] [Sample: 1,200(96.0%)]
//! ==========================================================
//!  Usage  | Function [Path]
//! ==========================================================
//!   87.5% | fib[/srv/till] <Cnt: 1,050>
//!             95.2% |  <- fib[/srv/till] * 2 <- main[/srv/till] <Cnt: 1,000>
//! ```

mod event_table;
mod figure;
mod frames;
mod json;
mod kernel_stacks;
mod report;
mod rows;
mod system_calls;
mod table;
mod tally;
mod title;
mod trace;
mod trace_line;

use std::borrow::Cow;

use report::Report;
use title::Title;
use trace_line::TraceLine;

use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use crate::base::error::{Position, Result};
use crate::base::text::from_bytes;
use crate::base::warning::Warning;
use crate::input::Probe;
use crate::input::lines::Lines;

pub(super) const FORMAT: Format = Format {
    name: "guider",
    summary: "Guider reports: utop, pytop, systop, btop, funcrec, btrace, strace, mtrace",
    page: include_str!("../../../formats/guider.md"),
    keeps: &[Detail::Stacks, Detail::Threads],
    reader: Some(Reader::new(Syntax::Text, detect, read)),
    writer: None,
};

/// From the last line of the logo that opens a report. Pages about the machine come next.
const LOGO: &str = r"\_____|\__,_|_|\__,_|\___|_|";

fn detect(probe: &Probe<'_>) -> Match {
    let has_line = |test: fn(&str) -> bool| {
        probe.lines().any(|line| test(without_progress(&from_bytes(line))))
    };
    let may_have_title = Title::STARTS.iter().any(|start| probe.contains(start));
    let has_title = may_have_title && has_line(|line| Title::parse(line).is_some());
    if has_title || probe.contains(LOGO) || json::is_in(probe) {
        return Match::Certain;
    }
    // On a terminal, a trace has no title.
    let is_event = |line: &str| TraceLine::parse(line).is_some_and(|line| line.stamp.is_some());
    let has_calls = probe.contains("/0x") && has_line(is_event);
    let has_system_calls = probe.contains(") [0.") && has_line(system_calls::starts_call);
    Match::Likely.when(has_calls || has_system_calls)
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let mut report = Report::default();
    let mut end = Position::Line(1);
    input.allow_nuls();
    let mut lines = Lines::new(input);
    while let Some(line) = lines.next_line()? {
        end = line.position;
        let Some(text) = without_nul_names(line.text()) else {
            let warning = Warning::skipped("skipped text that is overwritten with NUL bytes");
            profile.warn(warning.at(end));
            continue;
        };
        let text = without_progress(&text).trim_end();
        report.read_line(text, &line, profile).map_err(|error| error.at(end))?;
    }
    report.finish(end, profile)
}

/// Guider prints its progress, ` 33% /`, and then backspaces for the next text to overwrite it.
fn without_progress(line: &str) -> &str {
    line.rsplit_once('\x08').map_or(line, |(_, text)| text)
}

/// pytop writes a name or a path that is not ASCII as NULs, which become `??`. `None` if the line
/// has NULs anywhere else.
fn without_nul_names(line: Cow<'_, str>) -> Option<Cow<'_, str>> {
    if !line.contains('\0') {
        return Some(line);
    }
    let parts: Vec<&str> = line.split('\0').filter(|part| !part.is_empty()).collect();
    let holds_name = |around: &[&str]| {
        ["| ", "<- ", "[", "{"].iter().any(|end| around[0].ends_with(end))
            && ["[", "]", "}", " <Cnt"].iter().any(|start| around[1].starts_with(start))
    };
    let is_enclosed = !line.starts_with('\0') && !line.ends_with('\0');
    (is_enclosed && parts.windows(2).all(holds_name)).then(|| parts.join("??").into())
}
