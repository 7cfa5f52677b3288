//! What the registry's entries say about the formats that can be written.

use std::fmt;

use super::api::{Ability, Encoding, Viewer, WriteOptions, Writer};
use super::registry::OutputFormat;

impl OutputFormat {
    /// The short name, such as `pprof`.
    pub fn name(self) -> &'static str {
        self.format().name
    }

    /// The file names that ask for it, as patterns such as `*.pb.gz`. The first is the usual one.
    pub fn file_names(self) -> &'static [&'static str] {
        self.writer().file_names
    }

    /// The usual ending of a file name, without its first dot.
    pub fn extension(self) -> &'static str {
        self.file_names()[0].trim_start_matches("*.")
    }

    /// Whether the output is no text, and so must be kept from a terminal.
    pub fn is_binary(self) -> bool {
        self.writer().encoding != Encoding::Text
    }

    /// Whether the output is compressed already.
    pub fn is_compressed(self) -> bool {
        self.writer().encoding == Encoding::Gzip
    }

    /// Whether its files can say that profconv wrote them.
    pub fn has_room_for_mark(self) -> bool {
        self.writer().has_mark.is_some()
    }

    /// Whether it can show how two profiles differ.
    pub fn holds_diffs(self) -> bool {
        self.writer().write_diff.is_some()
    }

    /// Whether, with these options, it shows the order of the samples where a profile has that.
    pub fn uses_time_order(self, options: &WriteOptions) -> bool {
        (self.writer().uses_time_order)(options)
    }

    /// The programs that show it.
    pub fn viewer(self) -> Viewer {
        self.writer().viewer
    }

    /// Whether it leaves out the source files and lines of compiled code.
    pub(crate) fn shows_only_names(self) -> bool {
        match self {
            Self::Folded => true,
            #[cfg(feature = "svg")]
            Self::Svg => true,
            _ => false,
        }
    }

    pub(crate) fn can(self, ability: Ability) -> bool {
        self.writer().abilities.contains(&ability)
    }

    pub(crate) fn writer(self) -> &'static Writer {
        self.format().writer.as_ref().expect("the registry is checked as it is compiled")
    }
}

impl fmt::Display for OutputFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
