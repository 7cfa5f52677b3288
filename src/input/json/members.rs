//! Splitting a small object into its members, without converting any of them.

use serde::de::IgnoredAny;
use wide::u8x16;

use super::scan::{Scanner, value_length};

/// Shows `visit` the key and the raw value of each member of the object that `text` starts with,
/// and returns the object's length. `None` if it is bad JSON or does not end within `text`.
///
/// Every event of a trace passes through here. `docs/performance.md` has the measurement.
#[inline(always)]
pub(crate) fn for_each_member<'a>(
    text: &'a [u8],
    mut visit: impl FnMut(&'a [u8], &'a [u8]),
) -> Option<usize> {
    let mut rest = after(b'{', text)?;
    if rest.first() != Some(&b'}') {
        loop {
            let (key, after_key) = rest.split_at(key_length(rest)?);
            let value_and_rest = after(b':', after_key)?;
            let (value, after_value) = value_and_rest.split_at(checked_length(value_and_rest)?);
            visit(&key[1..key.len() - 1], value);
            let Some(next_member) = after(b',', after_value) else {
                rest = after_value.trim_ascii_start();
                break;
            };
            rest = next_member;
        }
    }
    Some(text.len() - rest.strip_prefix(b"}")?.len())
}

/// The text after `mark` and the white space around it.
#[inline(always)]
pub(super) fn after(mark: u8, text: &[u8]) -> Option<&[u8]> {
    match text {
        [first, second, ..] if *first == mark && *second > b' ' => Some(&text[1..]),
        _ => Some(text.trim_ascii_start().strip_prefix(&[mark])?.trim_ascii_start()),
    }
}

/// The length of the value that `text` starts with. Whatever is not plain is checked in full.
#[inline(always)]
fn checked_length(text: &[u8]) -> Option<usize> {
    match text.first()? {
        b'"' => string_length(text),
        b'{' | b'[' => {
            let mut scanner = Scanner::default();
            let length = scanner.feed(text)?;
            if scanner.saw_unusual_byte { parsed_length(text) } else { Some(length) }
        }
        _ => match leading_digits(text) {
            length @ 1.. if matches!(text.get(length), Some(b',' | b'}')) => Some(length),
            _ => parsed_length(text),
        },
    }
}

/// Counts up to 16 digits at once.
#[inline(always)]
fn leading_digits(text: &[u8]) -> usize {
    let Some(lane) = text.first_chunk() else { return 0 };
    let bytes = u8x16::new(*lane);
    let nearest_digits = bytes.max(u8x16::splat(b'0')).min(u8x16::splat(b'9'));
    nearest_digits.cmp_eq(bytes).move_mask().trailing_ones() as usize
}

/// Nearly all keys of a trace have two to four letters. A branch for each length lets the processor
/// guess it and read on, where it would have to wait for the result of a search.
#[inline(always)]
fn key_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'"', b'a'..=b'z', b'a'..=b'z', b'"', ..] => Some(4),
        [b'"', b'a'..=b'z', b'a'..=b'z', b'a'..=b'z', b'"', ..] => Some(5),
        [b'"', b'a'..=b'z', b'a'..=b'z', b'a'..=b'z', b'a'..=b'z', b'"', ..] => Some(6),
        _ => string_length(text),
    }
}

#[inline(always)]
fn string_length(text: &[u8]) -> Option<usize> {
    let (lanes, _) = text.strip_prefix(b"\"")?.as_chunks();
    for (index, lane) in lanes.iter().enumerate() {
        let bytes = u8x16::new(*lane);
        let controls = bytes.min(u8x16::splat(0x1f)).cmp_eq(bytes);
        let marks = bytes.cmp_eq(u8x16::splat(b'"')) | bytes.cmp_eq(u8x16::splat(b'\\'));
        let plain_bytes = (controls | marks).move_mask().trailing_zeros() as usize;
        match lane.get(plain_bytes) {
            Some(b'"') => return Some(index * lane.len() + plain_bytes + 2),
            Some(_) => break,
            None => {}
        }
    }
    parsed_length(text)
}

#[cold]
fn parsed_length(text: &[u8]) -> Option<usize> {
    let value = &text[..value_length(text)?];
    serde_json::from_slice::<IgnoredAny>(value).ok().map(|_| value.len())
}

#[cfg(test)]
mod tests {
    use super::for_each_member;

    #[test]
    fn members_are_found_in_any_layout() {
        let text = br#"{ "a" : 12,"b\"":"x\\", "c":{"d":[true]},"e":-1.5e3 }, "and more after it""#;
        let mut values = Vec::new();
        assert_eq!(for_each_member(text, |_, value| values.push(value)), Some(53));
        assert_eq!(values, [&b"12"[..], br#""x\\""#, br#"{"d":[true]}"#, b"-1.5e3"]);
    }

    #[test]
    fn bad_syntax_is_refused() {
        for object in [r#"{"a":1 "b":2}"#, r#"{"a":12x3}"#, "{\"a\":\"\0\"}", r#"{"a":{"b":x}}"#] {
            let text = format!("{object:<40}");
            assert_eq!(for_each_member(text.as_bytes(), |_, _| {}), None, "{object}");
        }
    }
}
