//! From the paths on the command line to the files that are read.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::Usage;

pub(super) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

pub(super) struct InputFile {
    pub(super) path: PathBuf,
    /// It was found in a directory, so it need not be a profile.
    pub(super) was_found: bool,
}

impl InputFile {
    pub(super) fn name(&self) -> &Path {
        if is_standard_stream(&self.path) { Path::new("stdin") } else { &self.path }
    }
}

/// Every file named or below a directory named, in sorted order, except those below `excluded`.
pub(super) fn list(paths: &[PathBuf], excluded: Option<&Path>) -> Result<Vec<InputFile>> {
    if paths.iter().filter(|path| is_standard_stream(path)).count() > 1 {
        bail!(Usage("stdin can be read only once".to_owned()));
    }
    let mut files = Vec::new();
    for path in paths {
        if is_standard_stream(path) || !path.is_dir() {
            files.push(InputFile { path: path.clone(), was_found: false });
            continue;
        }
        let is_excluded = |entry: &walkdir::DirEntry| {
            entry.depth() > 0
                && entry.file_type().is_dir()
                && excluded.is_some_and(|excluded| is_same_file(entry.path(), excluded))
        };
        for entry in WalkDir::new(path)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| !is_excluded(entry))
        {
            let path =
                entry.with_context(|| format!("cannot list {}", path.display()))?.into_path();
            // A pipe would block. A link to a folder, or to nothing, is listed so as to be warned of.
            if path.is_file() || path.is_symlink() && (path.is_dir() || !path.exists()) {
                files.push(InputFile { path, was_found: true });
            }
        }
    }
    Ok(files)
}

pub(super) fn is_same_file(first: &Path, second: &Path) -> bool {
    // Comparing opens both, and opening a pipe would block.
    let is_openable = |path: &Path| path.is_file() || path.is_dir();
    is_openable(first)
        && is_openable(second)
        && same_file::is_same_file(first, second).unwrap_or(false)
}

/// Refuses to write over something that is being read.
pub(super) fn require_not_input(output: &Path, inputs: &[InputFile]) -> Result<()> {
    let is_stdin = || {
        let handles = same_file::Handle::stdin()
            .and_then(|stdin| Ok((stdin, same_file::Handle::from_path(output)?)));
        handles.is_ok_and(|(stdin, output)| stdin == output)
    };
    let clashes = |input: &InputFile| {
        if is_standard_stream(&input.path) { is_stdin() } else { is_same_file(&input.path, output) }
    };
    if output.is_file() && inputs.iter().any(clashes) {
        bail!("{}: this output is also an input, and would be overwritten", output.display());
    }
    Ok(())
}

/// `None` if one of them is a stream.
pub(super) fn total_size<'a>(paths: impl Iterator<Item = &'a Path>) -> Option<u64> {
    paths.map(|path| Some(path.metadata().ok().filter(std::fs::Metadata::is_file)?.len())).sum()
}
