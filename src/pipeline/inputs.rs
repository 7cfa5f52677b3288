//! From the paths that a user gives to the files that are read.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::base::error::{Error, Result};

/// One file to read, from [`Pipeline::list`](crate::Pipeline::list).
#[derive(Clone, Debug)]
pub struct InputFile {
    pub(super) path: PathBuf,
    /// It was found in a directory, so it need not be a profile.
    pub(super) was_found: bool,
}

impl InputFile {
    /// Its path, which is `-` for standard input.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it stands for standard input.
    pub fn is_stdin(&self) -> bool {
        is_stdin(&self.path)
    }

    /// What messages call it.
    pub fn name(&self) -> &Path {
        if self.is_stdin() { Path::new("stdin") } else { &self.path }
    }
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Every file named or below a directory named, in sorted order, except those below `excluded`.
pub(super) fn list(paths: &[PathBuf], excluded: Option<&Path>) -> Result<Vec<InputFile>> {
    let mut files = Vec::new();
    for path in paths {
        if is_stdin(path) || !path.is_dir() {
            files.push(InputFile { path: path.clone(), was_found: false });
        } else {
            list_folder(path, excluded, &mut files)?;
        }
    }
    Ok(files)
}

fn list_folder(folder: &Path, excluded: Option<&Path>, files: &mut Vec<InputFile>) -> Result<()> {
    let excluded = excluded.and_then(|path| path.canonicalize().ok());
    let is_excluded = |entry: &DirEntry| {
        entry.depth() > 0
            && entry.file_type().is_dir()
            && excluded.is_some()
            && entry.path().canonicalize().ok() == excluded
    };
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| !is_excluded(entry)) {
        let entry = entry.map_err(|error| Error::from(std::io::Error::from(error)).in_file(folder));
        let path = entry?.into_path();
        // A pipe would block. A link to a folder, or to nothing, is listed so as to be warned of.
        if path.is_file() || path.is_symlink() && (path.is_dir() || !path.exists()) {
            files.push(InputFile { path, was_found: true });
        }
    }
    Ok(())
}
