//! What the names of files say: which output they ask for, and which run they belong to.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use super::api::Format;
use super::registry::OutputFormat;

/// Endings that many other files have too.
const COMMON_ENDINGS: [&str; 5] = ["json", "html", "svg", "csv", "dot"];

impl OutputFormat {
    /// The format that a file name asks for. The longest ending that fits wins, and any ending
    /// wins over a start such as `callgrind.out`. A final `.gz` is looked past.
    pub fn for_path(path: impl AsRef<Path>) -> Option<Self> {
        let name = path.as_ref().file_name()?.to_string_lossy().to_lowercase();
        best_pattern(without_gz(&name)).map(|(format, _)| format)
    }

    /// The name for this format's output of a run, given the run's [`file_stem`].
    ///
    /// Where the format has a usual start, the name has that too, since the viewer's dialog lists
    /// only such files. The ending stays, as KCachegrind adds `callgrind.out.10` to `callgrind.out.1`.
    pub fn file_name(self, stem: &OsStr) -> OsString {
        let mut name = OsString::new();
        if let Some(start) = self.usual_start().filter(|it| !stem.to_string_lossy().starts_with(it))
        {
            name.push(format!("{start}."));
        }
        name.push(stem);
        name.push(format!(".{}", self.extension()));
        name
    }

    fn usual_start(self) -> Option<&'static str> {
        self.file_names().iter().find_map(|pattern| pattern.strip_suffix('*'))
    }
}

/// The format whose pattern fits a lower-case name best, and the length of the ending that fits.
fn best_pattern(name: &str) -> Option<(OutputFormat, usize)> {
    let length_of_fit = |pattern: &&str| match pattern.strip_prefix('*').map(without_gz) {
        Some(ending) => name.ends_with(ending).then_some(ending.len()),
        None => name.starts_with(pattern.trim_end_matches('*')).then_some(0),
    };
    let fit = |&format: &OutputFormat| {
        Some((format, format.file_names().iter().filter_map(length_of_fit).max()?))
    };
    OutputFormat::ALL.iter().filter_map(fit).max_by_key(|&(_, length)| length)
}

fn without_gz(name: &str) -> &str {
    name.strip_suffix(".gz").unwrap_or(name)
}

/// A file's name without `.gz` or `.zst`.
pub(crate) fn uncompressed_name(path: &Path) -> &Path {
    let is_compressed = path.extension().is_some_and(|ending| ending == "gz" || ending == "zst");
    Path::new(if is_compressed { path.file_stem() } else { path.file_name() }.unwrap_or_default())
}

/// A file's name without the endings that give its format, such as `.speedscope.json.gz`. An ending
/// that tells runs apart stays, as in `callgrind.out.812` or `perf.data.old`.
pub fn file_stem(path: &Path) -> &OsStr {
    let mut name = uncompressed_name(path);
    let text = name.to_string_lossy().to_lowercase();
    let ending = match best_pattern(&text) {
        Some((_, length @ 1..)) => &text[text.len() - length..],
        _ => text.rfind('.').map_or("", |dot| &text[dot..]),
    };
    if ending != ".old" && !ending.bytes().any(|byte| byte.is_ascii_digit()) {
        for _ in ending.matches('.') {
            name = Path::new(name.file_stem().unwrap_or_default());
        }
    }
    name.as_os_str()
}

/// The stem that an output shares with the input that it was made from.
pub(crate) fn run_name(name: &OsStr) -> String {
    let name = name.to_string_lossy();
    let mut starts = OutputFormat::ALL.iter().filter_map(|format| format.usual_start());
    starts.find_map(|start| name.strip_prefix(start)?.strip_prefix('.')).unwrap_or(&name).to_owned()
}

/// Whether only a profile would have this name, as with `*.cpuprofile` or `*.pb.gz`.
pub(crate) fn is_named_like_a_profile(path: &Path) -> bool {
    let name = uncompressed_name(path).to_string_lossy().to_lowercase();
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_common = COMMON_ENDINGS.contains(&ending);
    match best_pattern(&name) {
        Some((_, length)) => !is_common || length > ending.len() + 1,
        None => !is_common && (ending.contains("prof") || Format::named(ending).is_some()),
    }
}
