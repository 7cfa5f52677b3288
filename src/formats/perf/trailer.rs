//! The fields that `perf script -F` prints after a sample's frames, none of which has weight:
//! registers, branch stacks, instructions, physical addresses and page sizes.
//!
//! ```text
//! 401009 hash+0x1c (/srv/app) ABI:2    AX:0x1  0x401100/0x401200/P/-/-/1/COND/-
//! ```

use bstr::ByteSlice;

use super::header::Field;
use crate::input::number::is_digits;

/// Whether these fields can start with a word, which no frame has in it.
#[inline]
pub(super) fn starts_with(word: &[u8]) -> bool {
    matches!(word, b"ilen:" | b"insn:" | b"IPC:" | [b'A', b'B', b'I', b':', b'0'..=b'9'])
        || word.len() > 10 && is_branch(word)
}

/// `from/to/P/-/-/1`: the flags say whether it was predicted, in a transaction, or aborted.
fn is_branch(word: &[u8]) -> bool {
    word.contains_str("/-/-/") || word.contains_str("/X/-/") || word.contains_str("/X/A/")
}

/// `4K`, `2M` or `N/A`.
pub(super) fn is_page_size(word: &[u8]) -> bool {
    word == b"N/A" || matches!(word, [size @ .., b'K' | b'M' | b'G'] if is_digits(size))
}

/// Whether a line after a call graph holds only a padded address and page sizes.
pub(super) fn is_physical_address(line: &[u8]) -> bool {
    Field::all(line).all(|field| field.is_address() || is_page_size(field.text))
}

/// What follows a header's event, up to the end of its frame.
pub(super) fn without(rest: &[u8]) -> &[u8] {
    let first = Field::all(rest).find(|field| starts_with(field.text));
    let rest = first.map_or(rest, |field| field.before).trim_ascii_end();
    // A module ends a frame, so any plain fields after the last one belong to none.
    let module = rest.rfind(" (/").max(rest.rfind(" (["));
    match rest.rfind(") ") {
        Some(end) if !rest.ends_with(b")") && module.is_some_and(|start| start < end) => {
            &rest[..=end]
        }
        _ => without_physical_address(rest),
    }
}

/// For a frame with no module, which is an address and then a symbol.
fn without_physical_address(rest: &[u8]) -> &[u8] {
    let is_plain = |field: &Field<'_>| field.is_address() || is_page_size(field.text);
    let symbol = Field::all(rest).filter(|field| !is_plain(field)).last();
    let has_address = |symbol: &Field<'_>| Field::all(symbol.before).any(|it| it.is_address());
    symbol.filter(has_address).map_or(rest, |symbol| &rest[..rest.len() - symbol.after.len()])
}
