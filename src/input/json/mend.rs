//! Strings and numbers that producers write and serde_json refuses.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::scan::value_length;
use crate::input::lines::is_binary;

/// The length of `\u` and its four digits.
const UNICODE_ESCAPE_BYTES: usize = 6;

/// JSON as text. Bytes that are not UTF-8 are shown escaped, and lone surrogates are replaced.
pub(crate) fn as_text(bytes: &[u8]) -> Cow<'_, str> {
    let mut text = match std::str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => Cow::Owned(with_bad_bytes_escaped(bytes)),
    };
    let next_backslash =
        |text: &str, from: usize| Some(from + memchr::memchr(b'\\', text.as_bytes().get(from..)?)?);
    let mut from = 0;
    while let Some(at) = next_backslash(&text, from) {
        let end = at + UNICODE_ESCAPE_BYTES;
        from = match (code_unit(text.as_bytes(), at), code_unit(text.as_bytes(), end)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => end + UNICODE_ESCAPE_BYTES,
            (Some(0xd800..=0xdfff), _) => {
                text.to_mut().replace_range(at..end, "\\ufffd");
                end
            }
            _ => at + 2,
        };
    }
    text
}

/// The backslash of each escape is doubled, since the text is still to be parsed.
fn with_bad_bytes_escaped(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&crate::base::text::from_bytes(chunk.invalid()).replace('\\', r"\\"));
    }
    text
}

/// The value of the `\uXXXX` that starts at an offset.
fn code_unit(text: &[u8], at: usize) -> Option<u16> {
    let digits = text.get(at..at + UNICODE_ESCAPE_BYTES)?.strip_prefix(br"\u")?;
    u16::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok()
}

/// Escapes the strings that were written raw, as PyTorch writes `"torch\nn\linear.py"`, and
/// quotes the `NaN` and `inf` that Python and C++ write for numbers.
///
/// A NUL and other binary data stay as they are, for the parser to refuse: they are damage.
pub(super) fn mended(mut json: &[u8]) -> Vec<u8> {
    static NOT_FINITE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i-u)-?\b(nan|inf|infinity)\b").expect("the rule is valid"));
    let quoted = |text| NOT_FINITE.replace_all(text, b"\"$0\"");
    let mut mended = Vec::with_capacity(json.len());
    while let Some(quote) = memchr::memchr(b'"', json) {
        let (before, rest) = json.split_at(quote);
        let (string, after) = rest.split_at(value_length(rest).unwrap_or(rest.len()));
        mended.extend_from_slice(&quoted(before));
        if is_binary(string) {
            mended.extend_from_slice(string);
        } else {
            push_escaped(string, &mut mended);
        }
        json = after;
    }
    mended.extend_from_slice(&quoted(json));
    mended
}

fn push_escaped(string: &[u8], out: &mut Vec<u8>) {
    // One backslash that starts no escape shows that the others start none either.
    let has_raw_backslashes = !has_valid_escapes(string);
    for (at, &byte) in string.iter().enumerate() {
        match byte {
            b'\\' if has_raw_backslashes && string.get(at + 1) != Some(&b'"') => {
                out.extend_from_slice(br"\\");
            }
            1..=0x1f => out.extend_from_slice(format!("\\u{byte:04x}").as_bytes()),
            _ => out.push(byte),
        }
    }
}

fn has_valid_escapes(mut string: &[u8]) -> bool {
    while let Some(at) = memchr::memchr(b'\\', string) {
        let is_simple = string.get(at + 1).is_some_and(|next| br#""\/bfnrt"#.contains(next));
        if !is_simple && code_unit(string, at).is_none() {
            return false;
        }
        string = &string[at + 2..];
    }
    true
}
