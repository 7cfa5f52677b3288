//! The name of each input's output in a batch.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::io;
use std::path::{Component, Path, PathBuf};

use profconv::{InputFile, OutputFormat, Pipeline, file_stem};

/// Each input's path below the folder that all arguments share, without its ending.
///
/// Only profiles that would otherwise share a name keep their ending, or failing that get a number.
pub(super) fn stems(
    arguments: &[PathBuf],
    inputs: &[InputFile],
    pipeline: &Pipeline,
) -> io::Result<Vec<PathBuf>> {
    let depth = shared_folder(arguments)?.components().count();
    let mut paths = Vec::new();
    for input in inputs {
        let path = absolute(input.path())?;
        let below = path.components().skip(depth).filter(|it| matches!(it, Component::Normal(_)));
        paths.push(below.collect::<PathBuf>());
    }
    let mut stems: Vec<PathBuf> = paths.iter().map(|it| it.with_file_name(file_stem(it))).collect();
    let mut namesakes: HashMap<String, Vec<usize>> = HashMap::new();
    for (at, stem) in stems.iter().enumerate() {
        namesakes.entry(case_folded(stem)).or_default().push(at);
    }
    let mut rivals = Vec::new();
    let mut taken = HashSet::new();
    for (stem, mut members) in namesakes {
        if members.len() > 1 {
            members.retain(|&at| pipeline.recognises(&inputs[at]));
        }
        if members.len() > 1 {
            rivals.extend(members);
        } else {
            taken.insert(stem);
        }
    }
    rivals.sort_unstable();
    for at in rivals {
        let mut stem = paths[at].clone();
        let mut number = 1;
        while !taken.insert(case_folded(&stem)) {
            number += 1;
            stem = paths[at].clone();
            stem.as_mut_os_string().push(format!("-{number}"));
        }
        stems[at] = stem;
    }
    Ok(stems)
}

/// The path of an output below the batch's directory.
pub(super) fn output_path(stem: &Path, format: OutputFormat) -> PathBuf {
    stem.with_file_name(format.file_name(stem.file_name().unwrap_or(OsStr::new("profile"))))
}

/// Some file systems take `A` and `a` for one name.
fn case_folded(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}

fn shared_folder(arguments: &[PathBuf]) -> io::Result<PathBuf> {
    let mut shared: Option<PathBuf> = None;
    for argument in arguments {
        let mut folder = absolute(argument)?;
        if !argument.is_dir() {
            folder.pop();
        }
        if let Some(known) = shared {
            let pairs = known.iter().zip(&folder).take_while(|(ours, theirs)| ours == theirs);
            folder = pairs.map(|(part, _)| part).collect();
        }
        shared = Some(folder);
    }
    Ok(shared.unwrap_or_default())
}

/// The absolute path with no `..` in it, which could lead an output out of its folder.
fn absolute(path: &Path) -> io::Result<PathBuf> {
    let mut plain = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    Ok(plain)
}
