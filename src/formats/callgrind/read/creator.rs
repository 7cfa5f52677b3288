//! Who wrote a file, where that changes what it means.

use crate::formats::callgrind::marks::CREATOR;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Creator {
    Callgrind,
    /// It names no creator. Its files have a `cmd:` line, no `version:`, and no calls.
    Cachegrind,
    Xdebug,
    Profconv,
    #[default]
    Other,
}

impl Creator {
    /// `callgrind-3.19.0`
    pub(super) fn of(text: &str) -> Self {
        match text.split([' ', '-']).next() {
            Some("callgrind") => Self::Callgrind,
            Some("xdebug") => Self::Xdebug,
            Some(CREATOR) => Self::Profconv,
            _ => Self::Other,
        }
    }

    /// Whether its files tell the first entry of a function from a re-entry.
    pub(super) fn marks_re_entries(self) -> bool {
        matches!(self, Self::Callgrind | Self::Profconv)
    }

    /// The key of the line that ends each part with the exact sum of its self costs.
    pub(super) fn checksum_key(self) -> Option<&'static [u8]> {
        match self {
            Self::Callgrind | Self::Profconv => Some(b"totals"),
            Self::Cachegrind => Some(b"summary"),
            Self::Xdebug | Self::Other => None,
        }
    }
}
