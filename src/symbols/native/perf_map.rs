//! Names for code that was compiled at run time, from the `/tmp/perf-PID.map` that a runtime writes:
//!
//! ```text
//! 7f3a1c00b2c0 1a8 JS:*fib /srv/a.js:5:13
//! 0x00007f3a1c00b480 0x0000000000000060 int Cart.size()
//! ```

use std::path::Path;

use bstr::ByteSlice;

use super::answers::Answers;
use super::range_map::RangeMap;
use super::search::{Missing, Search};

/// Looks up addresses in the map at `path`. The map has no times, so where code was replaced its
/// last name counts.
pub(crate) fn symbolize(
    path: &str,
    addresses: &[u64],
    search: &Search,
) -> Result<Answers, Missing> {
    let path = search.in_recorded_root(Path::new(path));
    // A runtime may rewrite its map at any time, so the file is copied. Opening a pipe could block.
    let text = path.is_file().then(|| std::fs::read(&path).ok()).flatten();
    let text = text.ok_or(Missing::NoPerfMap)?;
    let mut names = RangeMap::default();
    for (start, size, name) in text.lines().filter_map(parse_line) {
        names.insert(start..start.saturating_add(size), name);
    }
    let mut answers = Answers::default();
    for &address in addresses {
        answers.push_jit(names.get(address).map(|(_, name)| name));
    }
    Ok(answers)
}

fn parse_line(line: &[u8]) -> Option<(u64, u64, &[u8])> {
    let hex =
        |word: &[u8]| u64::from_str_radix(word.to_str().ok()?.trim_start_matches("0x"), 16).ok();
    let mut fields = line.splitn_str(3, " ");
    Some((hex(fields.next()?)?, hex(fields.next()?)?, fields.next()?))
}
