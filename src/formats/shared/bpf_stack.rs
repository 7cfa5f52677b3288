//! Stacks as the BPF tools print them: one frame to a line, innermost first.

use crate::base::budget::Budget;
use crate::base::error::{Position, Result};
use crate::base::text::last_open_bracket;
use crate::base::warning::{Warning, WarningKind};
use crate::input::number;
use crate::model::{FrameKind, ProfileBuilder, Site, StackId, Symbol, UNKNOWN, is_idle_loop};

/// The outermost frames of Linux's stacks start like this. The tools do not mark the kernel's
/// frames, but whatever one of these has called is in the kernel.
const KERNEL_ENTRIES: &[&str] = &[
    "entry_SYSCALL",
    "entry_SYSENTER",
    "entry_INT80",
    "system_call_fastpath",
    "asm_exc_",
    "asm_sysvec_",
    "asm_common_interrupt",
    "ret_from_fork",
    "ret_from_intr",
    "el0_sync",
    "el0t_64_",
    "secondary_startup_64",
    "common_startup_64",
    "__secondary_switched",
    "__primary_switched",
    "cpu_startup_entry",
];

/// One line of a stack.
pub(crate) struct FrameLine<'a> {
    symbol: Symbol<'a>,
    site: Site<'a>,
    address: Option<u64>,
    has_offset: bool,
}

impl<'a> FrameLine<'a> {
    /// `7f3a10c2 read+18 (/lib/libc.so.6)`, `read+0x12 [libc.so.6]`, `parse+40@parse.c:12` or
    /// `#3  0x7f3a10c2 read+0xd (/lib/libc.so.6+0xf82dd)`. Any part may be absent.
    pub(crate) fn parse(line: &'a str) -> Self {
        let (address, rest) = split_address(without_frame_number(line.trim()));
        let has_place =
            |name: &str| address.is_some() || without_offset(name).is_some() || name == UNKNOWN;
        let (rest, module) =
            split_module(rest).filter(|(name, _)| has_place(name)).unwrap_or((rest, ""));
        let (rest, mut site) = split_source(rest).unwrap_or((rest, Site::default()));
        let bare = without_offset(rest);
        let name = bare.unwrap_or(rest);
        site.inlined = name.starts_with("[inlined] ") || module == "inlined";
        let name = without_python_quotes(name.strip_prefix("[inlined] ").unwrap_or(name));
        let module = match without_offset(module).unwrap_or(module) {
            UNKNOWN | "inlined" => "",
            module => without_python_quotes(module),
        };
        let symbol = Symbol::native(name).in_module(module);
        let address = address.or_else(|| bare_address(name));
        Self { symbol, site, address, has_offset: bare.is_some() }
    }

    /// Whether it has an address or an offset, which other output would not.
    pub(crate) fn is_plainly_frame(&self) -> bool {
        self.address.is_some() || self.has_offset
    }

    pub(crate) fn is_kernel_entry(&self) -> bool {
        KERNEL_ENTRIES.iter().any(|entry| self.symbol.name.starts_with(entry))
    }

    fn has_kernel_address(&self) -> bool {
        self.address.is_some_and(|address| address >> 48 == 0xffff)
    }
}

/// How many of the innermost frames can be seen to be the kernel's.
pub(crate) fn kernel_depth(leaf_first: &[FrameLine<'_>]) -> usize {
    let by_address = leaf_first.iter().take_while(|frame| frame.has_kernel_address()).count();
    leaf_first.iter().rposition(FrameLine::is_kernel_entry).map_or(0, |at| at + 1).max(by_address)
}

/// Puts frames on top of `base`. At least the innermost `in_kernel` of them are the kernel's.
pub(crate) fn extend(
    base: StackId,
    leaf_first: &[FrameLine<'_>],
    in_kernel: usize,
    profile: &mut ProfileBuilder,
) -> StackId {
    let in_kernel = in_kernel.max(kernel_depth(leaf_first));
    let mut stack = base;
    let mut caller_module = "";
    for (depth, line) in leaf_first.iter().enumerate().rev() {
        // Inlined code is in the module of the function that holds it.
        let takes_module = line.site.inlined && line.symbol.module.is_empty();
        let symbol = if takes_module { line.symbol.in_module(caller_module) } else { line.symbol };
        caller_module = symbol.module;
        let kind = if is_idle_loop(symbol.name) { FrameKind::Idle } else { FrameKind::Kernel };
        let function = profile.function(symbol);
        let site = Site { kind: (depth < in_kernel).then_some(kind), ..line.site };
        let frame = profile.frame_at(function, site);
        stack = profile.stack(stack, frame);
    }
    stack
}

/// Charges the budget for the lines of the largest record so far, as one record is held at a time.
#[derive(Default)]
pub(crate) struct HeldLines {
    bytes: usize,
    charged: usize,
}

impl HeldLines {
    /// What a line takes beside its text, once it is parsed.
    const OVERHEAD: usize = size_of::<FrameLine<'_>>() + size_of::<String>();

    pub(crate) fn add(&mut self, line: &str, budget: &Budget) -> Result<()> {
        self.bytes += line.len() + Self::OVERHEAD;
        let more = self.bytes.saturating_sub(self.charged);
        self.charged += more;
        budget.hold(more)
    }

    pub(crate) fn release(&mut self) {
        self.bytes = 0;
    }
}

/// Whether a line is a message of the tool's own. It warns if the message tells of a loss.
pub(crate) fn report_notice(line: &str, position: Position, profile: &mut ProfileBuilder) -> bool {
    let loss = line.strip_prefix("Lost ").or_else(|| line.strip_prefix("Possibly lost "));
    if let Some((count, "events" | "samples")) = loss.and_then(|loss| loss.split_once(' '))
        && let Ok(count) = count.parse()
    {
        let warning = Warning::new(WarningKind::Lost, "the tool lost an event while recording");
        profile.warn(warning.times(count).at(position));
        return true;
    }
    if line.contains("WARNING: Map full") {
        let message = "a map was full, so the recording lacks an unknown number of stacks";
        profile.warn(Warning::cut_off(message).at(position));
        return true;
    }
    line == "failed to get syms" || line.starts_with("libbpf: ")
}

/// Whether a line is one that the tools print around their data.
pub(crate) fn is_chatter(line: &str) -> bool {
    matches!(line, "" | "Detaching...")
        || line.contains("Ctrl-C")
        || line.starts_with("Attach") && line.contains(" probe")
        || is_time_of_day(line)
}

/// `stackcount -T` and bpftrace's `time()` print `12:05:13` before each interval.
fn is_time_of_day(line: &str) -> bool {
    line.len() == 8
        && line.split(':').all(|part| part.len() == 2 && number::is_digits(part.as_bytes()))
}

/// A line's indentation and its content, without the echo of the Ctrl-C that ended the recording.
pub(crate) fn split_indent(line: &str) -> (usize, &str) {
    let content = line.trim_start();
    (line.len() - content.len(), content.trim_start_matches("^C"))
}

/// Python 3 prints bytes as `b'name'`, and some versions of bcc let it.
pub(crate) fn without_python_quotes(name: &str) -> &str {
    name.strip_prefix("b'").and_then(|name| name.strip_suffix('\'')).unwrap_or(name)
}

fn without_frame_number(line: &str) -> &str {
    let numbered = line.strip_prefix('#').and_then(|line| line.split_once(' '));
    let numbered = numbered.filter(|(number, _)| number::is_digits(number.as_bytes()));
    numbered.map_or(line, |(_, rest)| rest.trim_start())
}

/// A frame that is only an address. bpftrace's raw stacks have no `0x`.
fn bare_address(name: &str) -> Option<u64> {
    let digits =
        name.strip_prefix("0x").or(Some(name).filter(|name| name.contains(char::is_numeric)))?;
    u64::from_str_radix(digits, 16).ok().filter(|_| name.len() > 2)
}

fn split_address(line: &str) -> (Option<u64>, &str) {
    let parts = line.split_once(' ').and_then(|(first, rest)| {
        let digits = first.strip_prefix("0x").unwrap_or(first);
        // A return type may be a word such as `Face`.
        let is_address =
            digits.len() >= 8 || digits.len() >= 5 && digits.contains(char::is_numeric);
        Some((u64::from_str_radix(digits, 16).ok().filter(|_| is_address)?, rest.trim_start()))
    });
    parts.map_or((None, line), |(address, rest)| (Some(address), rest))
}

/// Splits off a final `[module]` or `(module)`, which may be all that there is.
fn split_module(text: &str) -> Option<(&str, &str)> {
    if text.starts_with("(/") {
        return Some(("", text[1..].strip_suffix(')')?));
    }
    if let Some(rest) = text.strip_suffix(']') {
        return rest.rsplit_once(" [");
    }
    let rest = text.strip_suffix(')')?;
    let (name, module) = rest.split_at(last_open_bracket(rest.as_bytes())?);
    Some((name.strip_suffix(' ')?, &module[1..]))
}

/// Splits off a final `@file:line`.
fn split_source(text: &str) -> Option<(&str, Site<'_>)> {
    let (rest, line) = text.rsplit_once(':')?;
    let (name, file) = rest.split_once('@')?;
    Some((name, Site { file, ..Site::at_line(line.parse().ok()?) }))
}

/// The name before a final `+18` or `+0x12`, if there is one.
fn without_offset(text: &str) -> Option<&str> {
    let (name, offset) = text.rsplit_once('+')?;
    let offset = offset.as_bytes();
    offset.strip_prefix(b"0x").map_or(number::is_digits(offset), number::is_hex).then_some(name)
}
