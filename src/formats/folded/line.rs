//! The grammar of one line, and what the label of a frame says.

use crate::base::text;
use crate::input::{lines, log_prefix, number};
use crate::model::labels::{SPACE_STAND_IN, is_count};
use crate::model::{FrameId, FrameKind, ProfileBuilder, Site, Symbol};
use crate::symbols::hidden_classes::without_run_numbers;

/// What version 0.1 wrote in place of [`SPACE_STAND_IN`].
const NO_BREAK_SPACE: char = '\u{a0}';

/// Splits a line with no trailing blanks into its stack and its last field, if that is a count.
#[inline]
pub(super) fn split_count(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let at = line.iter().rposition(|byte| matches!(byte, b' ' | b'\t'))?;
    let count = &line[at + 1..];
    (is_count(count) || has_exponent(count)).then(|| (line[..at].trim_ascii(), count))
}

/// Scripts print small and large floats as `5e-05` and `1.2e+07`.
fn has_exponent(count: &[u8]) -> bool {
    match count {
        [mantissa @ .., b'e', b'+' | b'-', tens, ones] => {
            is_count(mantissa) && number::is_digits(&[*tens, *ones])
        }
        _ => false,
    }
}

/// `#` starts a comment, unless it starts the name of a private JavaScript method.
pub(super) fn is_comment(line: &[u8]) -> bool {
    match line.trim_ascii_start() {
        [b'#'] | [b'#', b' ' | b'\t' | b'#' | b'!', ..] => true,
        line => line.starts_with(b"#") && split_count(line).is_none() && !has_several_frames(line),
    }
}

/// Whether a semicolon joins two names, with no space after it as in prose or in a command.
pub(super) fn has_several_frames(text: &[u8]) -> bool {
    memchr::memchr_iter(b';', text).any(|at| text.get(at + 1).is_some_and(|next| *next != b' '))
}

/// Whether the text before a count is frames. Any words are, but not a shell's command, a line of
/// a log, a row of a table with tabs, or binary data.
pub(super) fn is_stack(text: &[u8]) -> bool {
    let is_foreign = || text.contains(&b'\t') || log_prefix::is_prompt(text);
    (has_several_frames(text) || !is_foreign())
        && log_prefix::split_logged(text).is_none()
        && !lines::is_binary(text)
}

/// The frame that a label stands for.
pub(super) fn frame(label: &[u8], profile: &mut ProfileBuilder) -> FrameId {
    let label = with_spaces(&text::from_bytes(label));
    let label = without_run_numbers(&label);
    let (symbol, site) = python_frame(&label)
        .or_else(|| jvm_frame(&label))
        .unwrap_or_else(|| (Symbol::as_written(&label), Site::default()));
    let function = profile.function(symbol);
    profile.frame_at(function, site)
}

/// Undoes what the writer does to keep a label from being misread.
fn with_spaces(label: &str) -> String {
    match label.rsplit_once(NO_BREAK_SPACE) {
        Some((name, number)) if is_count(number.as_bytes()) => format!("{name} {number}"),
        _ => label.strip_prefix(SPACE_STAND_IN).unwrap_or(label).replace(SPACE_STAND_IN, " "),
    }
}

/// `shop.py:price:6`, as Austin and Python's own sampler write a function and its running line.
fn python_frame(label: &str) -> Option<(Symbol<'_>, Site<'static>)> {
    let (rest, line) = label.rsplit_once(':')?;
    let (file, name) = rest.rsplit_once(':')?;
    let is_python = file.ends_with(".py") || file.starts_with('<') && file.ends_with('>');
    let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '<');
    // Code that has no line, such as a function's prologue, is at -1.
    let line = line.parse::<i32>().ok()?.try_into().unwrap_or(0);
    (is_python && is_name).then(|| (Symbol::script(name, file, 0), Site::at_line(line)))
}

/// async-profiler marks a method as interpreted (`_[0]`), compiled (`_[1]`, `_[j]`) or inlined
/// (`_[i]`). That changes during a run, so it belongs to the frame and not to the function.
fn jvm_frame(label: &str) -> Option<(Symbol<'_>, Site<'static>)> {
    let (name, tier) = label.strip_suffix(']')?.rsplit_once("_[")?;
    let site = match tier {
        "0" => Site::default(),
        "1" | "j" => Site::of_kind(FrameKind::Jit),
        "i" => Site { inlined: true, ..Site::of_kind(FrameKind::Jit) },
        _ => return None,
    };
    Some((Symbol::as_written(name), site))
}
