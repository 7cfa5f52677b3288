//! Numbers from text, exactly: no float stands between the digits and the result.

use crate::base::error::{Error, Result};

#[inline]
pub(crate) fn is_digits(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_digit)
}

#[inline]
pub(crate) fn is_hex(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_hexdigit)
}

/// A weight written as decimal digits: `None` for any other text, an error if it is too large.
#[inline]
pub(crate) fn weight(text: &[u8]) -> Result<Option<i64>> {
    if !is_digits(text) {
        return Ok(None);
    }
    let add_digit =
        |sum: i64, digit: &u8| sum.checked_mul(10)?.checked_add(i64::from(digit - b'0'));
    text.iter().try_fold(0, add_digit).map(Some).ok_or_else(Error::overflow)
}

/// An id or a line number, with an optional sign. `None` if it is not one, or does not fit.
pub(crate) fn integer<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    std::str::from_utf8(text).ok()?.parse().ok()
}

/// A decimal number times `10^shift`, rounded to the nearest integer.
///
/// It may have a minus sign, a fraction and an exponent. `None` if it is no number or too large.
pub(crate) fn shifted(text: &[u8], shift: i32) -> Option<i128> {
    let (sign, text) = text.strip_prefix(b"-").map_or((1, text), |rest| (-1, rest));
    let (mantissa, exponent) = match text.iter().position(|byte| matches!(byte, b'e' | b'E')) {
        Some(at) => (&text[..at], integer::<i16>(&text[at + 1..])?),
        None => (text, 0),
    };
    let point = mantissa.iter().position(|&byte| byte == b'.').unwrap_or(mantissa.len());
    let whole = &mantissa[..point];
    let fraction = mantissa.get(point + 1..).unwrap_or_default();
    let mut digits = whole.iter().chain(fraction);
    if whole.len() + fraction.len() == 0 || !digits.clone().all(u8::is_ascii_digit) {
        return None;
    }
    let Ok(kept) = usize::try_from(whole.len() as i64 + i64::from(exponent) + i64::from(shift))
    else {
        return Some(0);
    };
    let mut value = 0_i128;
    for _ in 0..kept {
        value = value * 10 + digits.next().map_or(0, |digit| i128::from(digit - b'0'));
        if value > i128::MAX / 100 {
            return None;
        }
    }
    Some(sign * (value + i128::from(digits.next().is_some_and(|&digit| digit >= b'5'))))
}

/// [`shifted`], for results that have to fit a weight or a time.
pub(crate) fn decimal(text: &[u8], shift: i32) -> Option<i64> {
    shifted(text, shift)?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_exact_past_the_precision_of_a_float() {
        assert_eq!(decimal(b"1700000000123456.789", 3), Some(1_700_000_000_123_456_789));
        assert_eq!(decimal(b"-1.5e-3", 6), Some(-1500));
        assert_eq!(decimal(b"0.0005", 3), Some(1));
        assert_eq!(decimal(b"4e-9", 3), Some(0));
    }

    #[test]
    fn other_text_is_no_number() {
        for text in ["", "-", ".", "1.2.3", "1e", "0x10", "1e400"] {
            assert_eq!(decimal(text.as_bytes(), 0), None, "{text}");
        }
    }

    #[test]
    fn a_weight_that_is_too_large_is_an_error() {
        assert_eq!(weight(b"9223372036854775807").unwrap(), Some(i64::MAX));
        assert!(weight(b"9223372036854775808").is_err());
    }
}
