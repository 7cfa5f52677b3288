//! Which files an output may replace: never one that the run reads, and a recording only by force.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use profconv::{InputFile, OutputFormat, Pipeline};
use serde::de::IgnoredAny;

/// The files that a run must leave as they are.
pub(super) struct Protected {
    /// The real paths of what the run reads.
    read: HashSet<PathBuf>,
    /// A script can name any file as its source map, so a run that reads maps spares them all.
    reads_maps: bool,
    reads_stdin: bool,
    spares_recordings: bool,
}

impl Protected {
    pub(super) fn new(pipeline: &Pipeline, inputs: &[InputFile], force: bool) -> Self {
        let maps = pipeline.source_maps.iter().map(PathBuf::as_path);
        let paths =
            inputs.iter().filter(|input| !input.is_stdin()).map(InputFile::path).chain(maps);
        Self {
            read: paths.filter_map(|path| path.canonicalize().ok()).collect(),
            reads_maps: !pipeline.source_maps.is_empty(),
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
        self.read.contains(real)
            || self.is_read_by_another_name(real)
            || self.reads_maps && is_source_map(real)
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

fn is_source_map(path: &Path) -> bool {
    let keys = |file| -> Option<HashMap<String, IgnoredAny>> {
        serde_json::from_reader(BufReader::new(file)).ok()
    };
    let is_map =
        |keys: HashMap<_, _>| keys.contains_key("mappings") || keys.contains_key("sections");
    path.extension().is_some_and(|ending| ending == "map")
        || File::open(path).ok().and_then(keys).is_some_and(is_map)
}

#[cfg(unix)]
fn has_other_names(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::nlink(&metadata) > 1)
}

#[cfg(not(unix))]
fn has_other_names(_: &Path) -> bool {
    true
}
