//! Keeping a directory from counting a run twice: as a link, or as a conversion beside its source.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::{InputFile, Pipeline, ReadOptions};
use crate::base::error::{Error, Result};
use crate::formats::OutputFormat;
use crate::formats::file_names::{file_stem, run_name, uncompressed_name};
use crate::input::memo::Digest;
use crate::model::Profile;
use crate::transform::Merger;

/// Drops each found file that is another of the files under a second name.
pub(super) fn drop_links(files: &mut Vec<InputFile>) {
    let identities: Vec<_> = files.iter().map(|file| identity(&file.path)).collect();
    // A file is known by the name that was given, or else by its own name and not a link's.
    let mut order: Vec<usize> = (0..files.len()).collect();
    order.sort_by_cached_key(|&at| (files[at].was_found, files[at].is_linked));
    let mut seen = HashSet::new();
    let mut is_kept = vec![true; files.len()];
    for at in order {
        let is_new = identities[at].as_ref().is_none_or(|identity| seen.insert(identity));
        is_kept[at] = is_new || !files[at].was_found;
    }
    let mut is_kept = is_kept.into_iter();
    files.retain(|_| is_kept.next().unwrap_or(true));
}

#[cfg(unix)]
fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}

/// Moves each found file that `is_conversion` picks out to the [copies](InputFile::copies) of the
/// profile beside it that it is named after, if there is one.
pub(super) fn drop_conversions(
    files: &mut Vec<InputFile>,
    options: &ReadOptions,
    is_conversion: impl Fn(&Path) -> bool,
) {
    let mut by_name: HashMap<(PathBuf, String), Vec<usize>> = HashMap::new();
    for (at, file) in files.iter().enumerate().filter(|(_, file)| file.was_found) {
        // Inputs that share a stem give outputs that are named after their whole names.
        for name in [file_stem(&file.path), file.path.file_name().unwrap_or_default()] {
            by_name.entry((folder_of(file).to_owned(), run_name(name))).or_default().push(at);
        }
    }
    let mut is_kept = vec![true; files.len()];
    for at in (0..files.len()).filter(|&at| files[at].was_found).collect::<Vec<_>>() {
        let key = (folder_of(&files[at]).to_owned(), run_name(file_stem(&files[at].path)));
        let mut namesakes = by_name[&key].iter().copied().filter(|&other| other != at).peekable();
        if namesakes.peek().is_none() || !is_conversion(&files[at].path) {
            continue;
        }
        let is_source = |path: &Path| !is_conversion(path) && options.format_of(path).is_some();
        if let Some(source) = namesakes.find(|&other| is_source(&files[other].path)) {
            let copy = files[at].path.clone();
            files[source].copies.push(copy);
            is_kept[at] = false;
        }
    }
    let mut is_kept = is_kept.into_iter();
    files.retain(|_| is_kept.next().unwrap_or(true));
}

/// Refuses to sum found files of which one may have been made from another.
pub(super) fn refuse_possible_copies(files: &[InputFile], options: &ReadOptions) -> Result<()> {
    let found = || files.iter().filter(|file| file.was_found);
    let (own, others): (Vec<_>, Vec<_>) = found().partition(|it| options.is_own_output(&it.path));
    let is_profile = |file: &&&InputFile| options.format_of(&file.path).is_some();
    if let Some(own) = own.iter().find(is_profile)
        && let Some(recording) = others.iter().find(is_profile)
    {
        return Err(may_be_counted_twice(own, "was written by profconv, perhaps from", recording));
    }
    let mut by_name: HashMap<(&Path, String), Vec<&InputFile>> = HashMap::new();
    for file in found() {
        let namesakes = by_name.entry((folder_of(file), run_name(file_stem(&file.path))));
        let namesakes = namesakes.or_default();
        if let Some(other) = namesakes.iter().find(|other| may_be_one_run(file, other, options)) {
            return Err(may_be_counted_twice(file, "may be the same run as", other));
        }
        namesakes.push(file);
    }
    Ok(())
}

/// Refuses a found file that is the conversion of another of the files, or of their sum, in a
/// format without room for a mark. Only the content of such a file can show it.
pub(super) fn refuse_unmarked_copies(files: &[InputFile], pipeline: &Pipeline) -> Result<()> {
    let is_unmarked = |format: &&OutputFormat| {
        format.writer().has_mark.is_none() && format.format().is_readable()
    };
    let mut formats = OutputFormat::ALL.iter().filter(is_unmarked);
    formats.try_for_each(|&format| refuse_copies_in(format, files, pipeline))
}

fn refuse_copies_in(format: OutputFormat, files: &[InputFile], pipeline: &Pipeline) -> Result<()> {
    let is_suspect = |file: &&InputFile| OutputFormat::for_path(&file.path) == Some(format);
    let (suspects, mut sources): (Vec<_>, Vec<_>) =
        files.iter().filter(|file| file.was_found).partition(is_suspect);
    sources.retain(|file| !suspects.is_empty() && pipeline.recognises(file));
    if sources.is_empty() {
        return Ok(());
    }
    // What cannot be read or summed is reported when the files are loaded.
    let read = |file: &InputFile| {
        let mut profile = pipeline.read.read(&file.path).ok()?;
        if let Some(metric) = &pipeline.metric {
            profile.select_metric(metric).ok()?;
        }
        Some(profile)
    };
    let by_content: HashMap<Digest, &InputFile> = suspects
        .into_iter()
        .filter_map(|file| Some((digest_as(format, &read(file)?)?, file)))
        .collect();
    let copy_of = |profile: &Profile| by_content.get(&digest_as(format, profile)?);
    let mut sum = Merger::new();
    for source in &sources {
        let Some(profile) = read(source) else { continue };
        // Two files in one format with the same stacks are two runs.
        if profile.about.formats != [format.name()]
            && let Some(copy) = copy_of(&profile)
        {
            return Err(may_be_counted_twice(copy, "has the very stacks of", source));
        }
        if sum.add(profile).is_err() {
            return Ok(());
        }
    }
    match sum.finish().ok().filter(|_| sources.len() > 1).and_then(|sum| copy_of(&sum)) {
        Some(copy) => {
            Err(may_be_counted_twice(copy, "is the total of the files such as", sources[0]))
        }
        None => Ok(()),
    }
}

fn digest_as(format: OutputFormat, profile: &Profile) -> Option<Digest> {
    let mut text = Vec::new();
    super::write(profile, format, &mut text).ok()?;
    Some(Digest::of(&text))
}

/// For two files with one stem. Those in one format are two runs, unless their names say otherwise.
fn may_be_one_run(first: &InputFile, second: &InputFile, options: &ReadOptions) -> bool {
    let paths = [&first.path, &second.path];
    let [Some(first), Some(second)] = paths.map(|path| options.format_of(path)) else {
        return false;
    };
    first.name() != second.name()
        || uncompressed_name(paths[0]) == uncompressed_name(paths[1])
        || OutputFormat::for_path(paths[0]) != OutputFormat::for_path(paths[1])
}

fn may_be_counted_twice(file: &InputFile, relation: &str, other: &InputFile) -> Error {
    Error::unsupported(format!(
        "{} {relation} {}, so their sum could count a run twice; name the files to read",
        file.path.display(),
        other.path.display()
    ))
}

fn folder_of(file: &InputFile) -> &Path {
    file.path.parent().unwrap_or(Path::new(""))
}
