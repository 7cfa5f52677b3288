//! From the paths on the command line to the files that are read.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use profconv::{InputFile, Pipeline};

use super::Usage;

pub(super) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// The files that these arguments stand for.
pub(super) fn list(pipeline: &Pipeline, paths: &[PathBuf]) -> Result<Vec<InputFile>> {
    require_stdin_once(paths.iter())?;
    Ok(pipeline.list(paths)?)
}

/// The files of both sides of a comparison, which are not summed and so may share a run.
pub(super) fn list_sides(pipeline: &Pipeline, sides: [&PathBuf; 2]) -> Result<Vec<InputFile>> {
    require_stdin_once(sides.into_iter())?;
    let [old, new] = sides.map(|side| pipeline.list(std::slice::from_ref(side)));
    Ok([old?, new?].concat())
}

fn require_stdin_once<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
    if paths.filter(|path| is_standard_stream(path)).count() > 1 {
        bail!(Usage("stdin can be read only once".to_owned()));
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
