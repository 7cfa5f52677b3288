//! Telling what a file is from its start, without reading it.

use std::path::Path;

use super::ReadOptions;
use super::detect::Verdict;
use crate::base::error::ErrorKind;
use crate::formats::OutputFormat;
use crate::formats::api::Format;
use crate::input::Input;

/// Whether a file is a profile that would be lost if it were replaced by an output in this format,
/// or by a report if there is none. An earlier output in the same format is no such loss.
///
/// Binary data that cannot be read counts too, since it may be a `gmon.out`, an archive of
/// recordings or the program that was profiled.
pub fn is_recording(path: &Path, replacement: Option<OutputFormat>) -> bool {
    let Some(mut input) = ReadOptions::new().open_to_probe(path) else { return false };
    if replacement.is_some_and(|format| has_mark(&mut input, format)) {
        return false;
    }
    match Verdict::of(&mut input, None) {
        Ok(verdict) => !replacement.is_some_and(|format| {
            format.name() == verdict.format.name() && !format.has_room_for_mark()
        }),
        Err(error) if error.kind() == ErrorKind::NotAProfile => {
            input.probe().is_ok_and(|probe| probe.looks_binary() || probe.has_key("snapshot"))
        }
        Err(_) => true,
    }
}

impl ReadOptions {
    /// The format that a file would be read as, though it may turn out to be broken.
    pub(super) fn format_of(&self, path: &Path) -> Option<&'static Format> {
        let verdict = Verdict::of(&mut self.open_to_probe(path)?, self.forced_format());
        verdict.ok().map(|verdict| verdict.format)
    }

    /// Whether profconv wrote the file, in the format that its name asks for.
    pub(super) fn is_own_output(&self, path: &Path) -> bool {
        let format = OutputFormat::for_path(path).filter(|format| format.has_room_for_mark());
        format.is_some_and(|format| {
            self.open_to_probe(path).is_some_and(|mut input| has_mark(&mut input, format))
        })
    }
}

fn has_mark(input: &mut Input, format: OutputFormat) -> bool {
    format.writer().has_mark.is_some_and(|has_mark| input.probe().is_ok_and(|it| has_mark(&it)))
}
