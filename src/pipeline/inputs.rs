//! From the paths that a user gives to the files that are read.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{Pipeline, copies};
use crate::base::error::{Error, Result};
use crate::formats::OutputFormat;
use crate::formats::api::Format;

/// One file to read, from [`Pipeline::list`](crate::Pipeline::list).
#[derive(Clone, Debug)]
pub struct InputFile {
    pub(super) path: PathBuf,
    /// It was found in a directory, so it need not be a profile.
    pub(super) was_found: bool,
    /// It was found through a symbolic link.
    pub(super) is_linked: bool,
    pub(super) copies: Vec<PathBuf>,
}

impl InputFile {
    fn named(path: PathBuf) -> Self {
        Self { path, was_found: false, is_linked: false, copies: Vec::new() }
    }

    /// The files beside it that are taken for its conversions, and so are not read.
    pub fn copies(&self) -> &[PathBuf] {
        &self.copies
    }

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

impl Pipeline {
    /// The files to sum: those named, and those below the directories named. The path `-` is
    /// standard input. A directory gives each run once, without links to it or conversions of it.
    ///
    /// # Errors
    /// If a directory cannot be listed, or holds two files that may be one run.
    pub fn list(&self, paths: &[PathBuf]) -> Result<Vec<InputFile>> {
        let mut files = list(paths, None)?;
        copies::drop_conversions(&mut files, &self.read, |path| self.read.is_own_output(path));
        copies::refuse_possible_copies(&files, &self.read)?;
        copies::refuse_unmarked_copies(&files, self)?;
        Ok(self.within_file_limit(files))
    }

    /// The files to convert one by one, to these formats in `out_dir`. What an earlier run of the
    /// same conversion wrote is not among them.
    ///
    /// # Errors
    /// If a directory cannot be listed.
    pub fn list_to_convert(
        &self,
        paths: &[PathBuf],
        out_dir: &Path,
        formats: &[OutputFormat],
    ) -> Result<Vec<InputFile>> {
        let mut files = list(paths, Some(out_dir))?;
        let out_dir = out_dir.canonicalize().ok();
        let format_as_output = |path: &Path| {
            let format = OutputFormat::for_path(path).filter(|it| formats.contains(it))?;
            path.canonicalize().ok()?.starts_with(out_dir.as_ref()?).then_some(format)
        };
        copies::drop_conversions(&mut files, &self.read, |path| {
            format_as_output(path).is_some_and(|format| !format.has_room_for_mark())
                || self.read.is_own_output(path)
        });
        files.retain(|InputFile { path, was_found, .. }| {
            !(*was_found && format_as_output(path).is_some() && self.read.is_own_output(path))
        });
        Ok(self.within_file_limit(files))
    }

    /// Whether a file is meant as a profile: it was named, or it starts like one.
    pub fn recognises(&self, file: &InputFile) -> bool {
        !file.was_found || self.read.format_of(&file.path).is_some()
    }

    fn within_file_limit(&self, mut files: Vec<InputFile>) -> Vec<InputFile> {
        if let Some(limit) = self.file_limit {
            let mut profiles = (0..files.len()).filter(|&at| self.recognises(&files[at]));
            let last = profiles.nth(limit.get() - 1);
            files.truncate(last.map_or(usize::MAX, |at| at + 1));
        }
        files
    }
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn is_one_recording(folder: &Path) -> bool {
    Format::main_file(folder).is_some()
}

/// Every file named or below a directory named, in sorted order, except those below `excluded`.
fn list(paths: &[PathBuf], excluded: Option<&Path>) -> Result<Vec<InputFile>> {
    let mut files = Vec::new();
    for path in paths {
        if is_stdin(path) || !path.is_dir() || is_one_recording(path) {
            files.push(InputFile::named(path.clone()));
        } else {
            list_folder(path, excluded, &mut files)?;
        }
    }
    copies::drop_links(&mut files);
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
    let real_folder = folder.canonicalize().map_err(|error| Error::from(error).in_file(folder))?;
    let found = |path: &Path| {
        let unlinked = real_folder.join(path.strip_prefix(folder).unwrap_or(path));
        let is_linked = path.canonicalize().is_ok_and(|real| real != unlinked);
        InputFile { was_found: true, is_linked, ..InputFile::named(path.to_owned()) }
    };
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let mut entries = entries.filter_entry(|entry| !is_excluded(entry));
    while let Some(entry) = entries.next() {
        match entry {
            Ok(entry) if entry.file_type().is_dir() && is_one_recording(entry.path()) => {
                files.push(found(entry.path()));
                entries.skip_current_dir();
            }
            // Pipes and devices are left out, since opening one would block.
            Ok(entry) => files.extend(entry.file_type().is_file().then(|| found(entry.path()))),
            Err(error) if error.loop_ancestor().is_some() => {}
            // A link to nothing may be a missing run, so it is judged like any unreadable file.
            Err(error) => match error.path() {
                Some(link) if link.is_symlink() && !link.exists() => files.push(found(link)),
                _ => return Err(Error::from(std::io::Error::from(error)).in_file(folder)),
            },
        }
    }
    Ok(())
}
