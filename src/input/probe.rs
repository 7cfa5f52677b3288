//! The start of an input, as the formats see it when they are asked whether it is theirs.

use super::json::Outline;
use super::lines;
use crate::base::text::offset_in;

/// Every format looks through the lines, which for a file of line feeds would take seconds.
pub(super) const MOST_LINES: usize = 200_000;

pub(crate) struct Probe<'a> {
    /// The first plain bytes: at least 64 KiB, and more for as long as no format claims them.
    pub(crate) bytes: &'a [u8],
    /// Whether they are the whole input.
    pub(crate) is_whole: bool,
    /// Present if the bytes open a JSON object or array.
    pub(crate) json: Option<Outline<'a>>,
}

impl<'a> Probe<'a> {
    pub(crate) fn new(bytes: &'a [u8], is_whole: bool) -> Self {
        Self { bytes, is_whole, json: Outline::of(bytes) }
    }

    /// The lines that the probe holds whole, without trailing blanks.
    pub(crate) fn lines(&self) -> impl Iterator<Item = &'a [u8]> + Clone + use<'a> {
        let end =
            if self.is_whole { self.bytes.len() } else { super::blocks::whole_lines(self.bytes) };
        lines::split(&self.bytes[..end]).take(MOST_LINES).map(<[u8]>::trim_ascii_end)
    }

    /// Whether it has control characters that no text has. NULs count only in the place of a magic
    /// number, since a crash leaves them in files of any kind.
    pub(crate) fn looks_binary(&self) -> bool {
        self.bytes.iter().take(16).any(|&byte| byte == 0)
            || self.bytes.iter().take(4096).any(|byte| matches!(byte, 0x01..=0x06 | 0x0e..=0x1a))
    }

    /// Where `part`, which is a slice of the probe, starts in the input.
    pub(crate) fn offset_of(&self, part: &[u8]) -> u64 {
        offset_in(self.bytes, part) as u64
    }

    /// Whether this is a JSON object with `key` at its top level.
    pub(crate) fn has_key(&self, key: &str) -> bool {
        self.json.as_ref().is_some_and(|json| !json.is_array && json.has_key(key))
    }

    pub(crate) fn contains(&self, text: &str) -> bool {
        memchr::memmem::find(self.bytes, text.as_bytes()).is_some()
    }
}
