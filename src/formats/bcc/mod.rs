mod record;

use bstr::ByteSlice;

use self::record::Record;
use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use super::shared::bpf_stack;
use crate::base::error::{Position, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::input::lines::{Line, Lines};
use crate::input::{Probe, number};
use crate::model::ProfileBuilder;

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
        let is_microseconds = line.starts_with("Tracing ") && line.contains(" time (us)");
        let is_profile = (line.starts_with("Sampling at ") || line.starts_with("Sampling every "))
            && line.contains(" by ")
            && line.contains(" stack");
        let is_stackcount = line.starts_with("Tracing ") && line.contains(" functions for \"");
        let is_kernel_only = line.contains(" by kernel stack");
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
    Match::Likely.when(ends.into_iter().any(|((frame, last), (count_indent, _))| {
        let is_bare_stack = !has_offsets
            && frame.0 == last.0
            && frame.0 < DTRACE_INDENT
            && COUNT_INDENTS.iter().any(|step| frame.0 + step == count_indent)
            && is_name(frame.1)
            && is_name(last.1);
        is_bare_stack || record::names_thread(last.1)
    }))
}

/// A line that waits for the count that ends its record.
struct Pending {
    indent: usize,
    text: String,
    position: Position,
}

#[derive(Default)]
struct Parser {
    banner: Option<Banner>,
    pending: Vec<Pending>,
    /// That of the last count.
    count_indent: Option<usize>,
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let (mut lines, mut parser) = (Lines::new(input), Parser::default());
    while let Some(line) = lines.next_line()? {
        parser.read_line(line, profile).map_err(|error| error.at(line.position))?;
    }
    if let Some(first) = parser.pending.first() {
        let message = "skipped the last stack, which is cut off before its count";
        profile.warn(Warning::cut_off(message).at(first.position));
    }
    Ok(())
}

impl Parser {
    fn read_line(&mut self, line: Line<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        let (text, position) = (line.text(), line.position);
        let (indent, content) = bpf_stack::split_indent(&text);
        let banner = Banner::parse(content);
        // Cut short, the address that starts a frame can be all digits.
        let may_be_count = indent > 0 && (line.terminated || self.expects_count_at(indent));
        if may_be_count && let Some(count) = number::weight(content.as_bytes())? {
            self.count_indent = Some(indent);
            self.add_record(count, indent, profile)?;
        } else if banner.is_some() || bpf_stack::is_chatter(content) || is_time_of_day(content) {
            self.banner = banner.or(self.banner);
            if line.terminated {
                self.pending.drain(..).for_each(|line| profile.warn(stray(line.position)));
            }
        } else if content.starts_with("WARNING: ") && content.contains(" stack traces ") {
            profile.warn(Warning::note("the tool reports that it lost stacks").at(position));
        } else {
            self.pending.push(Pending { indent, text: content.to_owned(), position });
            limits::STACK_DEPTH.check(self.pending.len())?;
        }
        Ok(())
    }

    fn expects_count_at(&self, indent: usize) -> bool {
        let follows = |line: &Pending| {
            line.indent > 0 && COUNT_INDENTS.iter().any(|step| line.indent + step == indent)
        };
        self.count_indent.map_or_else(|| self.pending.iter().any(follows), |usual| usual == indent)
    }

    fn add_record(
        &mut self,
        count: i64,
        indent: usize,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let mut frame_indents = COUNT_INDENTS.iter().flat_map(|&step| indent.checked_sub(step));
        let frame_indent =
            frame_indents.find(|&at| self.pending.iter().any(|line| line.indent == at));
        let mut record = Record::default();
        for line in &self.pending {
            if line.indent == indent || Some(line.indent) == frame_indent {
                record.read_line(&line.text, line.indent == indent);
            } else {
                profile.warn(stray(line.position));
            }
        }
        record.add(count, self.banner, profile)?;
        self.pending.clear();
        Ok(())
    }
}

/// `stackcount -T` prints `12:05:13` before each interval.
fn is_time_of_day(line: &str) -> bool {
    line.len() == 8
        && line.split(':').all(|part| part.len() == 2 && number::is_digits(part.as_bytes()))
}

fn stray(position: Position) -> Warning {
    Warning::skipped("skipped a line that belongs to no counted stack").at(position)
}
