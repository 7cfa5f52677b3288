//! The text of one frame, after its number.
//!
//! ```text
//! 0x00005555555564bb in nap (note=0x55 "a) at b.c:1") at shop.cpp:19     GDB
//! 0x00007f96f30ed545 in void f<int>(int) () from /lib/libshop.so         GDB, no debug information
//! 0x00007f96f30ed545 - 1 nanosleep@GLIBC_2.2.5 - /lib/libc.so.6          eu-stack
//! 0x00007f96f30ed545 raise (libc.so.6 + 0x3ce35)                         systemd-coredump
//! ```
//!
//! Arguments are arbitrary text and names hold brackets of every kind, so no brackets are matched.

use crate::input::number::{is_digits, is_hex};

/// Empty text and a zero mean unknown.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame<'a> {
    pub(super) name: &'a str,
    pub(super) module: &'a str,
    pub(super) file: &'a str,
    pub(super) line: u32,
    pub(super) has_address: bool,
    /// It is a mark such as `<signal handler called>`.
    pub(super) is_mark: bool,
}

impl<'a> Frame<'a> {
    /// Whether the text is a frame of GDB's, or the first line of a wrapped one.
    pub(super) fn may_start(text: &'a str) -> bool {
        after_address(text).is_some_and(|rest| rest.starts_with("in "))
            || Self::of_gdb(text).is_some()
    }

    /// `None` if the text is not a whole frame.
    pub(super) fn of_gdb(text: &'a str) -> Option<Self> {
        if text.starts_with('<') && text.ends_with('>') {
            return Some(Self { name: text, is_mark: true, ..Self::default() });
        }
        let (call, has_address) = match after_address(text) {
            Some(rest) => (rest.strip_prefix("in ")?, true),
            None => (text, false),
        };
        let mut frame = Self { has_address, ..Self::default() };
        let at_source =
            call.rsplit_once(") at ").and_then(|(call, at)| Some((call, position(at)?)));
        // This leaves the call without the bracket that closes its arguments.
        let call = if let Some((call, source)) = at_source {
            (frame.file, frame.line) = source;
            call
        } else if let Some(call) = call.strip_suffix(')') {
            call
        } else {
            let (call, module) = call.rsplit_once(") from ")?;
            frame.module = module;
            call
        };
        let mut openings = call.match_indices(" (").map(|(at, _)| at);
        let named = openings.find(|&at| starts_with_argument(&call[at + 2..]));
        frame.name = plain_name(call[..named.or_else(|| call.rfind(" ("))?].trim_end());
        Some(frame)
    }

    /// `details` are the indented lines below, among which `eu-stack -s` puts the position.
    pub(super) fn of_elfutils(text: &'a str, details: &'a str) -> Option<Self> {
        let text = after_address(text)?;
        let text = text.strip_prefix("- 1").unwrap_or(text).trim_start();
        let with_offset = text.strip_suffix(')').and_then(|text| {
            let (place, offset) = text.rsplit_once(" + 0x")?;
            place.rsplit_once(" (").filter(|_| is_hex(offset.as_bytes()))
        });
        let (name, module) = with_offset
            .or_else(|| Some(("", text.strip_prefix("- ")?)))
            .or_else(|| text.rsplit_once(" - "))
            .unwrap_or((text, ""));
        let with_column = |at: &'a str| position(at.rsplit_once(':')?.0);
        let source = details.lines().find_map(|at| with_column(at).or_else(|| position(at)));
        let (file, line) = source.unwrap_or_default();
        let name = plain_name(name);
        Some(Self {
            name,
            module: plain_name(module),
            file,
            line,
            has_address: true,
            is_mark: false,
        })
    }
}

fn after_address(text: &str) -> Option<&str> {
    let (address, rest) = text.split_once(' ').unwrap_or((text, ""));
    is_hex(address.strip_prefix("0x")?.as_bytes()).then(|| rest.trim_start())
}

fn position(text: &str) -> Option<(&str, u32)> {
    let (file, line) = text.rsplit_once(':').filter(|(_, line)| is_digits(line.as_bytes()))?;
    Some((file, line.parse().ok()?))
}

/// Whether the text starts with `name=`, which no list of parameter types does.
fn starts_with_argument(text: &str) -> bool {
    let end = text.find([' ', '(', ')', '=']).unwrap_or(text.len());
    end > 0 && text[end..].starts_with('=') && !text[end..].starts_with("==")
}

/// Drops the words for "unknown", and a symbol's version, which differs between machines.
fn plain_name(name: &str) -> &str {
    let is_version = |text: &str| text.starts_with(|c: char| c == '@' || c.is_ascii_uppercase());
    match name.split_once('@') {
        Some((name, version)) if is_version(version) => name,
        _ if matches!(name, "??" | "n/a") => "",
        _ => name,
    }
}
