//! Stacks as the BPF tools print them: one frame to a line, innermost first.

use crate::base::text::last_open_bracket;
use crate::input::number;
use crate::model::{FrameKind, ProfileBuilder, Site, StackId, Symbol, is_idle_loop};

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
    /// `7f3a10c2 read+18 (/lib/libc.so.6)`, `read+0x12 [libc.so.6]` or `parse+40@parse.c:12`.
    /// All but the name may be absent.
    pub(crate) fn parse(line: &'a str) -> Self {
        let (address, rest) = split_address(line.trim());
        let (rest, module) = split_module(rest)
            .filter(|(rest, _)| address.is_some() || without_offset(rest).is_some())
            .unwrap_or((rest, ""));
        let (rest, mut site) = split_source(rest).unwrap_or((rest, Site::default()));
        let bare = without_offset(rest);
        let name = bare.unwrap_or(rest);
        site.inlined = name.starts_with("[inlined] ");
        let name = without_python_quotes(name.strip_prefix("[inlined] ").unwrap_or(name));
        let address = address.or_else(|| u64::from_str_radix(name.strip_prefix("0x")?, 16).ok());
        let symbol =
            Symbol::native(name).in_module(if module == "[unknown]" { "" } else { module });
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
    leaf_first.iter().enumerate().rev().fold(base, |stack, (depth, line)| {
        let is_idle = is_idle_loop(line.symbol.name);
        let kind = if is_idle { FrameKind::Idle } else { FrameKind::Kernel };
        let function = profile.function(line.symbol);
        let site = Site { kind: (depth < in_kernel).then_some(kind), ..line.site };
        let frame = profile.frame_at(function, site);
        profile.stack(stack, frame)
    })
}

/// Whether a line is one that the tools print around their data.
pub(crate) fn is_chatter(line: &str) -> bool {
    matches!(line, "" | "Detaching...")
        || line.contains("Ctrl-C")
        || line.starts_with("Attach") && line.contains(" probe")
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

fn split_module(text: &str) -> Option<(&str, &str)> {
    if let Some(rest) = text.strip_suffix(']') {
        return rest.rsplit_once(" [");
    }
    let rest = text.strip_suffix(')')?;
    let (name, module) = rest.split_at(last_open_bracket(rest.as_bytes())?);
    Some((name.strip_suffix(' ')?, &module[1..]))
}

fn split_source(text: &str) -> Option<(&str, Site<'_>)> {
    let (rest, line) = text.rsplit_once(':')?;
    let (name, file) = rest.split_once('@')?;
    Some((name, Site { file, ..Site::at_line(line.parse().ok()?) }))
}

fn without_offset(text: &str) -> Option<&str> {
    let (name, offset) = text.rsplit_once('+')?;
    let offset = offset.as_bytes();
    offset.strip_prefix(b"0x").map_or(number::is_digits(offset), number::is_hex).then_some(name)
}
