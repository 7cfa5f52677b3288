//! Small operations on text that readers and writers share.

use std::borrow::Cow;
use std::str::Utf8Chunk;

/// Bytes as text. Those that are not UTF-8 are written as `\xe9`, so different names stay different.
pub(crate) fn from_bytes(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let escape =
        |chunk: Utf8Chunk<'_>| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii());
    bytes.utf8_chunks().map(escape).collect()
}

/// The last component of a path in either slash style.
pub(crate) fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Where `part`, which is a slice of `whole`, starts in it.
#[inline]
pub(crate) fn offset_in<T: AsRef<[u8]> + ?Sized>(whole: &T, part: &T) -> usize {
    part.as_ref().as_ptr().addr() - whole.as_ref().as_ptr().addr()
}

/// The offset of the last `(` that has no `)` after it to close it.
pub(crate) fn last_open_bracket(text: &[u8]) -> Option<usize> {
    let mut depth = 0_usize;
    memchr::memchr2_iter(b'(', b')', text).rev().find(|&at| {
        let unmatched = text[at] == b'(' && depth == 0;
        depth = if text[at] == b')' { depth + 1 } else { depth.saturating_sub(1) };
        unmatched
    })
}

/// Makes a name from a profile safe to show, by replacing whatever could end a line, steer a
/// terminal, or make XML invalid.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) || !text.contains(is_unsafe) {
        return text.into();
    }
    let replace = |c| match c {
        '\t' | '\n' | '\r' => ' ',
        c if is_unsafe(c) => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    text.chars().map(replace).collect::<String>().into()
}

/// A list that stays short enough to read: `a, b, c, d, e or 7 others`.
pub(crate) fn first_few(names: &[&str]) -> String {
    const SHOWN: usize = 5;
    match names.len().saturating_sub(SHOWN) {
        0 | 1 => names.join(", "),
        others => format!("{} or {others} others", names[..SHOWN].join(", ")),
    }
}

/// A whole list as it stands in a sentence: `a, b and c`.
pub(crate) fn in_a_sentence(names: &[&str]) -> String {
    match names {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}
