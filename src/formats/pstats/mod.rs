//! The statistics of Python's profilers: one marshalled dictionary with an entry for each function.
//!
//! ```text
//! {("shop.py", 4, "order"): (1, 1, 0.002, 0.009, {("shop.py", 1, "<module>"): (1, 1, 0.002, 0.009)})}
//! ```

mod entry;
mod keys;
mod marshal;
mod read;
mod statistics;

use self::marshal::REFERABLE;
use super::api::{Detail, Format, Match, Reader, Syntax};
use crate::input::Probe;

pub(super) const FORMAT: Format = Format {
    name: "pstats",
    summary: "Python's cProfile and profile",
    page: include_str!("../../../formats/pstats.md"),
    keeps: &[Detail::Calls],
    reader: Some(Reader::new(Syntax::Binary, detect, read::read)),
    writer: None,
};

/// A marshalled dictionary whose first key is a tuple of three that starts with a string.
fn detect(probe: &Probe<'_>) -> Match {
    let start: Vec<u8> = probe.bytes.iter().take(7).map(|byte| byte & !REFERABLE).collect();
    match start[..] {
        [b'{', b'(', 3, 0, 0, 0, file] | [b'{', b')', 3, file, ..] => {
            Match::Certain.when(b"stuaAzZ".contains(&file))
        }
        [b'{', b'0'] => Match::Likely,
        _ => Match::No,
    }
}
