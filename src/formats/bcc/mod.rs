//! The stacks of bcc's tools and of libbpf-tools: frames, innermost first, a thread and a count.
//!
//! ```text
//!     vfs_read
//!     read
//!     -                app (41)
//!         12
//! ```

mod parser;
mod record;

use bstr::ByteSlice;

use self::parser::Parser;
use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use super::shared::bpf_stack;
use crate::base::error::Result;
use crate::input::lines::Lines;
use crate::input::{Probe, number};

pub(super) const FORMAT: Format = Format {
    name: "bcc",
    summary: "bcc stacks: profile, offcputime, stackcount, wakeuptime, offwaketime",
    page: include_str!("../../../formats/bcc.md"),
    keeps: &[Detail::Stacks, Detail::Threads],
    reader: Some(Reader::new(Syntax::Text, detect, read)),
    writer: None,
};

/// How much further than its frames a count is indented: by `stackcount`, and by the other tools.
const COUNT_INDENTS: [usize; 2] = [2, 4];
/// DTrace indents its frames this far.
const DTRACE_INDENT: usize = 14;

/// What the line that a tool starts with says of its records.
#[derive(Clone, Copy, Default)]
struct Banner {
    is_microseconds: bool,
    is_kernel_only: bool,
}

impl Banner {
    /// `Tracing off-CPU time (us) of all threads by kernel stack... Hit Ctrl-C to end.`
    fn parse(line: &str) -> Option<Self> {
        let line = line.replace('\u{a0}', " ");
        let is_microseconds = line.starts_with("Tracing ") && line.contains(" time (us)");
        let is_profile = (line.starts_with("Sampling at ") || line.starts_with("Sampling every "))
            && (line.contains(" by user") || line.contains(" by kernel"));
        let is_stackcount = line.starts_with("Tracing ") && line.contains(" functions for \"");
        let is_kernel_only = line.contains(" by kernel");
        (is_microseconds || is_profile || is_stackcount)
            .then_some(Self { is_microseconds, is_kernel_only })
    }
}

fn detect(probe: &Probe<'_>) -> Match {
    let lines = || probe.lines().flat_map(str::from_utf8).map(bpf_stack::split_indent);
    let is_dtrace = |line: &str| {
        line.contains('`') || line.starts_with("dtrace:") || line.ends_with("FUNCTION:NAME")
    };
    // The ends of records: two lines and a count that is indented beyond the first.
    let ends = lines().zip(lines().skip(1)).zip(lines().skip(2));
    let ends =
        ends.filter(|&(_, (indent, count))| indent > 0 && number::is_digits(count.as_bytes()));
    // Other bcc tools have such banners too, over tables and histograms.
    if lines().any(|(_, line)| Banner::parse(line).is_some()) && ends.clone().next().is_some() {
        return Match::Certain;
    }
    if probe.json.is_some() || lines().any(|(_, line)| is_dtrace(line)) {
        return Match::No;
    }
    let has_offsets = probe.bytes.contains_str("+0x");
    let is_name = |line: &str| {
        line.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && !line.contains([' ', ':'])
    };
    Match::Likely.when(ends.into_iter().any(
        |(((indent, frame), (last_indent, last)), (count_indent, _))| {
            let is_bare_stack = !has_offsets
                && indent == last_indent
                && indent < DTRACE_INDENT
                && COUNT_INDENTS.iter().any(|step| indent + step == count_indent)
                && is_name(frame)
                && is_name(last);
            is_bare_stack || record::names_thread(last)
        },
    ))
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let mut lines = Lines::new(input);
    let mut parser = Parser::default();
    while let Some(line) = lines.next_line()? {
        parser.read_line(line, profile).map_err(|error| error.at(line.position))?;
    }
    parser.finish(profile);
    Ok(())
}
