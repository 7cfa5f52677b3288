//! What the registry's entries say about the formats that can be written.

use std::fmt;
use std::path::Path;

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

    /// The format that a file name asks for. The longest ending that fits wins, and any ending
    /// wins over a start such as `callgrind.out`. A final `.gz` is looked past.
    pub fn for_path(path: impl AsRef<Path>) -> Option<Self> {
        let name = path.as_ref().file_name()?.to_string_lossy().to_lowercase();
        let name = without_gz(&name);
        let length_of_fit = |pattern: &&str| match pattern.strip_prefix('*').map(without_gz) {
            Some(ending) => name.ends_with(ending).then_some(ending.len()),
            None => name.starts_with(pattern.trim_end_matches('*')).then_some(0),
        };
        let fit = |&format: &Self| {
            let longest = format.file_names().iter().filter_map(length_of_fit).max()?;
            Some((format, longest))
        };
        let (format, _) = Self::ALL.iter().filter_map(fit).max_by_key(|&(_, length)| length)?;
        Some(format)
    }

    /// Whether the output is no text, and so must be kept from a terminal.
    pub fn is_binary(self) -> bool {
        self.writer().encoding != Encoding::Text
    }

    /// Whether the output is compressed already.
    pub fn is_compressed(self) -> bool {
        self.writer().encoding == Encoding::Gzip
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

    pub(crate) fn can(self, ability: Ability) -> bool {
        self.writer().abilities.contains(&ability)
    }

    pub(crate) fn writer(self) -> &'static Writer {
        self.format().writer.as_ref().expect("the registry is checked as it is compiled")
    }
}

fn without_gz(name: &str) -> &str {
    name.strip_suffix(".gz").unwrap_or(name)
}

impl fmt::Display for OutputFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
