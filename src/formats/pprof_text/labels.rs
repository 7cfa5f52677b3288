//! A goroutine's pprof labels: `{"route":"/cart", "tenant":"a \"b\""}`.

use crate::base::text;
use crate::model::Label;

/// `None` unless the text is a whole set of labels.
pub(super) fn parse(text: &str) -> Option<Vec<Label>> {
    let mut rest = text.strip_prefix('{')?.strip_suffix('}')?;
    let mut labels = Vec::new();
    while !rest.is_empty() {
        let (key, after_key) = unquote(rest)?;
        let (value, after_value) = unquote(after_key.strip_prefix(':')?.trim_start())?;
        labels.push(Label::text(key, value));
        rest = after_value.trim_start_matches([',', ' ']);
    }
    Some(labels)
}

/// The Go string literal that `text` starts with, and what follows it.
fn unquote(text: &str) -> Option<(String, &str)> {
    let mut rest = text.strip_prefix('"')?;
    let mut bytes = Vec::new();
    loop {
        let (plain, marked) = rest.split_at(rest.find(['"', '\\'])?);
        bytes.extend(plain.bytes());
        let Some(escape) = marked.strip_prefix('\\') else {
            return Some((text::from_bytes(&bytes).into_owned(), &marked[1..]));
        };
        let (letter, after) = escape.split_at_checked(1)?;
        let digits = [("x", 2), ("u", 4), ("U", 8)].into_iter().find(|&(it, _)| it == letter);
        let (digits, after) = after.split_at_checked(digits.map_or(0, |(_, count)| count))?;
        match letter {
            "x" => bytes.push(u8::from_str_radix(digits, 16).ok()?),
            "u" | "U" => {
                let character = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
                bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
            }
            _ => bytes.push(b"\x07\x08\x0c\n\r\t\x0b\\\""["abfnrtv\\\"".find(letter)?]),
        }
        rest = after;
    }
}
