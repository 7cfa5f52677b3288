//! Text that was meant for a terminal.

use std::borrow::Cow;

/// A line as text, without the escape sequences that colour it or move the cursor.
pub(crate) fn without_colours(line: &[u8]) -> Cow<'_, str> {
    let text = String::from_utf8_lossy(line);
    let Some((start, rest)) = text.split_once("\x1b[") else { return text };
    let after_sequences = rest.split("\x1b[").map(|part| {
        part.split_once(|c: char| c.is_ascii_alphabetic()).map_or("", |(_, after)| after)
    });
    std::iter::once(start).chain(after_sequences).collect()
}
