//! The hexadecimal numbers of a line, with one space between them.

/// The value of each byte as a digit, which saves a branch that no processor can predict.
const DIGITS: [Option<u8>; 256] = {
    let mut digits = [None; 256];
    let mut value = 0;
    while value < 16 {
        digits[b"0123456789abcdef"[value] as usize] = Some(value as u8);
        value += 1;
    }
    digits
};
const MOST_DIGITS: usize = 16;

/// The number that `text` starts with, and what follows it.
#[inline(always)]
pub(super) fn split_number(text: &[u8]) -> Option<(u64, &[u8])> {
    let mut value = 0;
    let mut length = 0;
    while let Some(digit) = text.get(length).and_then(|&byte| DIGITS[usize::from(byte)]) {
        value = value << 4 | u64::from(digit);
        length += 1;
    }
    (1..=MOST_DIGITS).contains(&length).then(|| (value, &text[length..]))
}

#[derive(Clone, Copy)]
pub(super) struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        Self(text)
    }

    pub(super) fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn rest(self) -> &'a [u8] {
        self.0
    }

    /// Moves past the next field, if that is a number.
    #[inline]
    pub(super) fn number(&mut self) -> Option<u64> {
        let (value, rest) = split_number(self.0)?;
        self.0 = if rest.is_empty() { rest } else { rest.strip_prefix(b" ")? };
        Some(value)
    }

    /// The rest, if it is this many numbers.
    #[inline]
    pub(super) fn exactly<const COUNT: usize>(mut self) -> Option<[u64; COUNT]> {
        let mut numbers = [0; COUNT];
        for number in &mut numbers {
            *number = self.number()?;
        }
        self.is_empty().then_some(numbers)
    }

    /// The rest, if it is all numbers.
    pub(super) fn all(mut self) -> Option<Vec<u64>> {
        std::iter::from_fn(|| (!self.is_empty()).then(|| self.number())).collect()
    }
}
