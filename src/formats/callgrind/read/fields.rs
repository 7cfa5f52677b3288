//! The numbers on a line: costs, and positions that may be relative to the last.

use crate::base::error::{Error, Result};
use crate::input::number;

pub(super) fn fields(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty())
}

/// Xdebug's memory can be negative, and Cachegrind writes a point for nothing.
pub(super) fn amount(field: &[u8]) -> Result<Option<i64>> {
    match field {
        b"." => Ok(Some(0)),
        [b'-', digits @ ..] => Ok(number::weight(digits)?.map(|size| -size)),
        [b'0', b'x', ..] => {
            unsigned(field).map(|cost| cost.try_into().map_err(|_| Error::overflow())).transpose()
        }
        _ => number::weight(field),
    }
}

pub(super) fn position(field: &[u8], last: u64) -> Option<u64> {
    match field {
        b"*" => Some(last),
        [b'+', step @ ..] => Some(last.wrapping_add(unsigned(step)?)),
        [b'-', step @ ..] => Some(last.wrapping_sub(unsigned(step)?)),
        _ => unsigned(field),
    }
}

fn unsigned(field: &[u8]) -> Option<u64> {
    match field.strip_prefix(b"0x") {
        Some(hex) => u64::from_str_radix(std::str::from_utf8(hex).ok()?, 16).ok(),
        None => number::integer(field),
    }
}

/// Zero for a line that is unknown or impossible.
pub(super) fn line_number(position: Option<u64>) -> u32 {
    position.and_then(|line| line.try_into().ok()).unwrap_or(0)
}
