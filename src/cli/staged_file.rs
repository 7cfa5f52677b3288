//! A file that appears whole or not at all, with the owner and mode of the one that it replaces.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

pub(super) enum StagedFile {
    /// It takes the target's place in one step.
    Renamed(AtomicWriteFile),
    /// No new file could have the target's owner or group, so it is copied into the target.
    Copied { staged: File, target: File },
}

impl StagedFile {
    /// Starts a file that will replace `path`, or what `path` links to.
    pub(super) fn create(path: &Path) -> io::Result<Self> {
        let path = follow_links(path)?;
        // Renaming would get past the permissions of a file that is meant to be kept.
        let existing = match File::options().write(true).open(&path) {
            Ok(file) => Some(file),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let options = &mut AtomicWriteFile::options();
        #[cfg(unix)]
        atomic_write_file::unix::OpenOptionsExt::preserve_owner(options, true);
        match (options.open(&path), existing) {
            (Err(error), Some(target)) if error.kind() == io::ErrorKind::PermissionDenied => {
                Ok(Self::Copied { staged: tempfile::tempfile()?, target })
            }
            (opened, _) => opened.map(Self::Renamed),
        }
    }

    pub(super) fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Renamed(file) => file,
            Self::Copied { staged, .. } => staged,
        }
    }

    pub(super) fn commit(self) -> io::Result<()> {
        match self {
            Self::Renamed(file) => file.commit(),
            Self::Copied { mut staged, mut target } => {
                staged.rewind()?;
                let length = io::copy(&mut staged, &mut target)?;
                target.set_len(length)
            }
        }
    }
}

/// The one name of the file that writing to `path` would make or replace.
pub(super) fn real_path(path: &Path) -> io::Result<PathBuf> {
    let path = follow_links(path)?;
    Ok(folder_of(&path).canonicalize()?.join(path.file_name().unwrap_or_default()))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Unlike `canonicalize`, this works for a link to a file that is yet to be made.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..40 {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path = folder_of(&path).join(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
