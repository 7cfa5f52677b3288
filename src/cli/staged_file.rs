//! A file that appears whole or not at all.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

/// KCachegrind takes `out.callgrind.tmp` for one more part of `out.callgrind`, so a temporary
/// name must have nothing of the output's.
const PREFIX: &str = ".profconv-";

pub(super) struct StagedFile {
    pub(super) file: File,
    /// `None` while the file has no name, so that even a kill leaves nothing behind.
    name: Option<TempPath>,
    target: PathBuf,
}

impl StagedFile {
    /// Starts a file that will replace `path`, or what `path` links to.
    pub(super) fn create(path: &Path) -> io::Result<Self> {
        let target = follow_links(path)?;
        let existing = match File::options().append(true).open(&target) {
            Ok(file) => Some(file.metadata()?.permissions()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let (file, name) = match nameless::create(folder_of(&target)) {
            Some(file) => (file, None),
            None => {
                // The error for a missing folder should not speak of the temporary file.
                folder_of(&target).metadata()?;
                let named = Builder::new()
                    .prefix(PREFIX)
                    .make_in(folder_of(&target), |path| File::create_new(path))?;
                let (file, name) = named.into_parts();
                (file, Some(name))
            }
        };
        if let Some(permissions) = existing {
            file.set_permissions(permissions)?;
        }
        Ok(Self { file, name, target })
    }

    pub(super) fn commit(self) -> io::Result<()> {
        let link = |path: &Path| nameless::link(&self.file, path);
        let name = match self.name {
            Some(name) => name,
            None => Builder::new()
                .prefix(PREFIX)
                .make_in(folder_of(&self.target), link)?
                .into_temp_path(),
        };
        drop(self.file);
        Ok(name.persist(&self.target)?)
    }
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

#[cfg(target_os = "linux")]
mod nameless {
    use std::fs::File;
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    fn in_proc(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }

    pub(super) fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from(0o666)).ok()?);
        Path::new(&in_proc(&file)).exists().then_some(file)
    }

    pub(super) fn link(file: &File, name: &Path) -> std::io::Result<()> {
        Ok(rustix::fs::linkat(CWD, in_proc(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use std::fs::File;
    use std::path::Path;

    pub(super) fn create(_: &Path) -> Option<File> {
        None
    }

    pub(super) fn link(_: &File, _: &Path) -> std::io::Result<()> {
        Err(std::io::ErrorKind::Unsupported.into())
    }
}
