//! What it means that a file in a directory could not be read: a missing run, or some other file.

use std::collections::HashSet;
use std::path::Path;

use super::InputFile;
use crate::base::advice::Advice;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::warning::Warning;
use crate::formats::file_names::{is_named_like_a_profile, uncompressed_name};
use crate::input::Tolerance;

/// Judges the files that were not read by the names of those that were.
pub(super) struct UnreadFiles {
    tolerance: Tolerance,
    read_names: HashSet<String>,
}

impl UnreadFiles {
    pub(super) fn new<'a>(tolerance: Tolerance, read: impl Iterator<Item = &'a InputFile>) -> Self {
        Self { tolerance, read_names: read.map(|file| name_pattern(&file.path)).collect() }
    }

    /// The warning, if any, with which the file is passed over; or the error, if it cannot be.
    pub(super) fn judge(&self, file: &InputFile, error: Error) -> Result<Option<Warning>> {
        let name = file.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_no_profile = matches!(
            error.kind(),
            ErrorKind::NotAProfile | ErrorKind::Io(std::io::ErrorKind::NotFound)
        );
        if !file.was_found || error.kind() == ErrorKind::Limit {
            return Err(error);
        }
        if is_no_profile && name.split('.').next() == Some("readme") {
            return Ok(None);
        }
        let is_named_like_a_run = !name.starts_with('.')
            && (is_named_like_a_profile(&file.path)
                || self.read_names.contains(&name_pattern(&file.path)));
        match (is_no_profile && !is_named_like_a_run, self.tolerance) {
            (_, Tolerance::Strict) => Err(error),
            (true, _) => Ok(Some(Warning::surrounding(format!("skipped {error}")))),
            (false, Tolerance::Salvage) => Ok(Some(Warning::skipped(format!("skipped {error}")))),
            (false, Tolerance::Edges) => Err(error.advise(Advice::Salvage)),
        }
    }
}

/// What the names of a series of runs share: their ending, or without one all but their digits.
fn name_pattern(path: &Path) -> String {
    let name = uncompressed_name(path).to_string_lossy().to_lowercase();
    let name = name.replace(|c: char| c.is_ascii_digit(), "");
    let name = name.trim_end_matches(['.', '-', '_']);
    name.rfind('.').map_or(name, |dot| &name[dot..]).to_owned()
}
