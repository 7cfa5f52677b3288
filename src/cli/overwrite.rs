//! Which files an output may replace: never one that the run reads, and a recording only by force.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use profconv::{InputFile, OutputFormat, Pipeline};

/// The files that a run must leave as they are.
pub(super) struct Protected {
    /// The real paths of what the run reads.
    read: HashSet<PathBuf>,
    /// The real paths of directories in which the run looks for source maps.
    map_folders: Vec<PathBuf>,
    reads_stdin: bool,
    spares_recordings: bool,
}

impl Protected {
    pub(super) fn new(pipeline: &Pipeline, inputs: &[InputFile], force: bool) -> Self {
        let maps = pipeline.source_maps.iter().map(PathBuf::as_path);
        let paths =
            inputs.iter().filter(|input| !input.is_stdin()).map(InputFile::path).chain(maps);
        let (map_folders, files): (Vec<_>, Vec<_>) =
            paths.filter_map(|path| path.canonicalize().ok()).partition(|path| path.is_dir());
        Self {
            read: files.into_iter().collect(),
            map_folders,
            reads_stdin: inputs.iter().any(InputFile::is_stdin),
            spares_recordings: !force,
        }
    }

    /// Refuses to let `output` be written in this format, or as a report if there is none.
    pub(super) fn check(&self, output: &Path, format: Option<OutputFormat>) -> Result<()> {
        let Some(real) = output.canonicalize().ok().filter(|real| real.is_file()) else {
            return Ok(());
        };
        if self.is_read(&real) {
            bail!("{}: this output is also an input, and would be overwritten", output.display());
        }
        if self.spares_recordings && profconv::is_recording(&real, format) {
            bail!(
                "{}: this is a profile that the output would destroy; --force replaces it",
                output.display()
            );
        }
        Ok(())
    }

    fn is_read(&self, real: &Path) -> bool {
        let is_map = real.extension().is_some_and(|ending| ending == "map")
            && self.map_folders.iter().any(|folder| real.starts_with(folder));
        is_map || self.read.contains(real) || self.is_read_by_another_name(real)
    }

    /// Whether it is standard input, or a hard link to an input.
    fn is_read_by_another_name(&self, real: &Path) -> bool {
        let Ok(handle) = same_file::Handle::from_path(real) else { return false };
        let is_same =
            |other: std::io::Result<same_file::Handle>| other.is_ok_and(|it| it == handle);
        // Opening a pipe would block, and opening every input for every output would be slow.
        let mut files = self.read.iter().filter(|path| path.is_file());
        self.reads_stdin && is_same(same_file::Handle::stdin())
            || has_other_names(real)
                && files.any(|path| is_same(same_file::Handle::from_path(path)))
    }
}

#[cfg(unix)]
fn has_other_names(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::nlink(&metadata) > 1)
}

#[cfg(not(unix))]
fn has_other_names(_: &Path) -> bool {
    true
}
