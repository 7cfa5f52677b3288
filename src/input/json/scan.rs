//! Finding the end of a JSON object or array, 64 bytes at a time.
//!
//! Passing over a trace's events this way is what makes it several times as fast to read as it is
//! to parse: `docs/performance.md` has the measurement.

use wide::u8x16;

/// Follows brackets and strings from the first byte of an object or array. It checks no syntax,
/// but notices the bytes that damage leaves.
#[derive(Default)]
pub(super) struct Scanner {
    depth: u64,
    in_string: bool,
    /// The next byte follows a backslash.
    escaped: bool,
    /// There was a control byte, or outside strings anything but numbers and punctuation.
    pub(super) saw_unusual_byte: bool,
}

/// One bit per byte of a chunk.
#[derive(Default)]
struct Masks {
    quotes: u64,
    backslashes: u64,
    openers: u64,
    closers: u64,
    controls: u64,
    /// Digits, spaces, and the punctuation from `,` to `:`.
    separators_and_digits: u64,
}

impl Masks {
    #[inline]
    fn of(chunk: &[u8; 64]) -> Self {
        let mut masks = Self::default();
        for (index, lane) in chunk.as_chunks::<16>().0.iter().enumerate() {
            let bytes = u8x16::new(*lane);
            // Square and curly brackets differ in this bit alone.
            let curled = bytes | u8x16::splat(0x20);
            let bits = |of: u8x16, byte| {
                u64::from(of.cmp_eq(u8x16::splat(byte)).move_mask() as u16) << (index * 16)
            };
            masks.quotes |= bits(bytes, b'"');
            masks.backslashes |= bits(bytes, b'\\');
            masks.controls |= bits(bytes.min(u8x16::splat(0x1f)) ^ bytes, 0);
            let nearest_digit = bytes.max(u8x16::splat(b',')).min(u8x16::splat(b':'));
            masks.separators_and_digits |= bits(nearest_digit ^ bytes, 0) | bits(bytes, b' ');
            masks.openers |= bits(curled, b'{');
            masks.closers |= bits(curled, b'}');
        }
        masks
    }
}

impl Scanner {
    /// Continues through `text`. If the value ends there, returns the offset just past it.
    #[inline(always)]
    pub(super) fn feed(&mut self, text: &[u8]) -> Option<usize> {
        let (chunks, tail) = text.as_chunks::<64>();
        for (index, chunk) in chunks.iter().enumerate() {
            if let Some(end) = self.feed_chunk(chunk, 64) {
                return Some(index * 64 + end);
            }
        }
        self.feed_tail(tail).map(|end| chunks.len() * 64 + end)
    }

    #[inline(never)]
    fn feed_tail(&mut self, tail: &[u8]) -> Option<usize> {
        let mut padded = [b' '; 64];
        padded[..tail.len()].copy_from_slice(tail);
        self.feed_chunk(&padded, tail.len() as u32)
    }

    #[inline(always)]
    fn feed_chunk(&mut self, chunk: &[u8; 64], length: u32) -> Option<usize> {
        let Masks { mut quotes, backslashes, openers, closers, controls, separators_and_digits } =
            Masks::of(chunk);
        if backslashes != 0 || self.escaped {
            quotes &= !self.escaped_bytes(backslashes, length);
        }
        // A running exclusive-or of the quotes marks the bytes inside strings.
        let inside = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |mask, shift| mask ^ (mask << shift));
        let inside = if self.in_string { !inside } else { inside };
        self.in_string = inside >> 63 == 1;
        let unusual = controls | !(inside | quotes | openers | closers | separators_and_digits);
        let mut brackets = (openers | closers) & !inside;
        while brackets != 0 {
            let at = brackets.trailing_zeros();
            self.depth = (self.depth + (openers >> at & 1) * 2).saturating_sub(1);
            if self.depth == 0 {
                self.saw_unusual_byte |= unusual.trailing_zeros() < at;
                return Some(at as usize + 1);
            }
            brackets &= brackets - 1;
        }
        self.saw_unusual_byte |= unusual != 0;
        None
    }

    /// Marks the bytes that follow a backslash which is not itself escaped.
    fn escaped_bytes(&mut self, mut backslashes: u64, length: u32) -> u64 {
        let mut escaped = u128::from(self.escaped);
        while backslashes != 0 {
            let at = backslashes.trailing_zeros();
            escaped |= (!escaped >> at & 1) << (at + 1);
            backslashes &= backslashes - 1;
        }
        self.escaped = escaped >> length & 1 == 1;
        escaped as u64
    }
}

/// The length of the value that `text` starts with, if it ends within `text`.
pub(crate) fn value_length(text: &[u8]) -> Option<usize> {
    match text.first()? {
        b'{' | b'[' => Scanner::default().feed(text),
        b'"' => {
            let mut at = 1;
            loop {
                at += memchr::memchr2(b'"', b'\\', text.get(at..)?)? + 1;
                if text[at - 1] == b'"' {
                    return Some(at);
                }
                at += 1;
            }
        }
        _ => text.iter().position(|byte| b",]} \t\r\n".contains(byte)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_is_found_wherever_the_text_is_split() {
        for padding in 0..70 {
            let value = format!(r#"{{"{}\\":["}}\"]",{{"a":"\\\"{{"}}]}}"#, "x".repeat(padding));
            serde_json::from_str::<serde_json::Value>(&value).unwrap();
            let text = format!("{value},\n{{}}");
            for split in 0..value.len() {
                let mut scanner = Scanner::default();
                assert_eq!(scanner.feed(&text.as_bytes()[..split]), None);
                assert_eq!(scanner.feed(&text.as_bytes()[split..]), Some(value.len() - split));
                assert!(!scanner.saw_unusual_byte);
            }
        }
    }
}
