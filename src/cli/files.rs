//! From the paths on the command line to the files that are read.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use profconv::{InputFile, Pipeline};

use super::Usage;

pub(super) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// The files that these arguments stand for, except those below `excluded`.
pub(super) fn list(
    pipeline: &Pipeline,
    paths: &[PathBuf],
    excluded: Option<&Path>,
) -> Result<Vec<InputFile>> {
    if paths.iter().filter(|path| is_standard_stream(path)).count() > 1 {
        bail!(Usage("stdin can be read only once".to_owned()));
    }
    Ok(pipeline.list(paths, excluded)?)
}

fn is_same_file(first: &Path, second: &Path) -> bool {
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
        if input.is_stdin() { is_stdin() } else { is_same_file(input.path(), output) }
    };
    if output.is_file() && inputs.iter().any(clashes) {
        bail!("{}: this output is also an input, and would be overwritten", output.display());
    }
    Ok(())
}

/// `None` if one of them is a stream.
pub(super) fn total_size(inputs: &[InputFile]) -> Option<u64> {
    let size = |input: &InputFile| {
        let metadata = input.path().metadata().ok()?;
        metadata.is_file().then_some(metadata.len())
    };
    inputs.iter().map(size).sum()
}
