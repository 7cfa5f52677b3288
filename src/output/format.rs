//! The formats that can be written, and the file names that stand for them.

use std::fmt;
use std::path::Path;

/// A format that profconv writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OutputFormat {
    /// For KCachegrind and `callgrind_annotate`.
    Callgrind,
    /// One line per stack, for FlameGraph's and inferno's tools.
    Folded,
    /// speedscope's JSON.
    Speedscope,
    /// pprof's gzipped protobuf.
    Pprof,
    /// An interactive flame graph.
    #[cfg(feature = "svg")]
    Svg,
}

impl OutputFormat {
    /// Every format that this build writes.
    pub const ALL: &[Self] = &[
        Self::Callgrind,
        Self::Folded,
        Self::Speedscope,
        Self::Pprof,
        #[cfg(feature = "svg")]
        Self::Svg,
    ];

    /// The name that `--to` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Callgrind => "callgrind",
            Self::Folded => "folded",
            Self::Speedscope => "speedscope",
            Self::Pprof => "pprof",
            #[cfg(feature = "svg")]
            Self::Svg => "svg",
        }
    }

    /// The usual ending of a file name, without its first dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Speedscope => "speedscope.json",
            Self::Pprof => "pb.gz",
            other => other.name(),
        }
    }

    /// The format that a file name asks for. A final `.gz` is looked past.
    pub fn for_path(path: impl AsRef<Path>) -> Option<Self> {
        let name = path.as_ref().file_name()?.to_string_lossy().to_lowercase();
        let name = name.strip_suffix(".gz").unwrap_or(&name);
        match name.rsplit_once('.')?.1 {
            "callgrind" => Some(Self::Callgrind),
            "folded" | "collapsed" => Some(Self::Folded),
            "speedscope" | "json" => Some(Self::Speedscope),
            "pb" | "pprof" => Some(Self::Pprof),
            #[cfg(feature = "svg")]
            "svg" => Some(Self::Svg),
            _ => ["callgrind.out", "cachegrind.out"]
                .iter()
                .any(|start| name.starts_with(start))
                .then_some(Self::Callgrind),
        }
    }
}

impl fmt::Display for OutputFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
