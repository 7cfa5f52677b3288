//! Converting many files, each on its own.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::args::ConvertArgs;
use super::destination::Destination;
use super::files::{self, InputFile};
use super::load::Loader;
use super::{Outcome, Usage, console, convert, parallel};
use crate::{Error, ErrorKind, OutputFormat, ReadOptions, Warning};

pub(super) fn run(args: &ConvertArgs, folder: &Path, format: OutputFormat) -> Result<Outcome> {
    if args.inputs.paths.iter().any(|path| files::is_standard_stream(path)) {
        bail!(Usage(
            "--out-dir names each output after its input, and stdin has no name; use -o".to_owned()
        ));
    }
    let loader = Loader::new(&args.load, convert::needs_time_order(args, format))?;
    let inputs = loader.list(&args.inputs.paths, Some(folder))?;
    std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    // An earlier run's flame graphs are no profiles, and must neither take a name nor be spared.
    let has_output_name = |input: &InputFile| OutputFormat::for_path(&input.path) == Some(format);
    let is_earlier_output = |input: &InputFile| {
        has_output_name(input) && input.path.starts_with(folder) && !loader.recognises(input)
    };
    let inputs: Vec<_> = inputs.into_iter().filter(|input| !is_earlier_output(input)).collect();
    let outputs = output_names(&args.inputs.paths, &inputs, format)?;
    let real_inputs: HashSet<PathBuf> =
        inputs.iter().filter_map(|input| input.path.canonicalize().ok()).collect();
    let tasks: Vec<_> = inputs
        .iter()
        .zip(outputs)
        .map(|(input, name)| (input, Destination { path: folder.join(name), format }))
        .collect();

    let (mut converted, mut warnings, mut errors) = (0, Vec::new(), Vec::new());
    let size = || files::total_size(inputs.iter().map(|input| input.path.as_path()));
    loader.console.with_progress(size, |progress| {
        let options = loader.options_for(inputs.len(), progress);
        let work = |(input, to): &(&InputFile, Destination)| {
            if to.path.canonicalize().is_ok_and(|real| real_inputs.contains(&real)) {
                let cause = format!(
                    "its output {} is also an input, and would be overwritten",
                    to.path.display()
                );
                return Err(Error::unsupported(cause).in_file(&input.path));
            }
            convert_one(args, &loader, &options, input, to)
                .map_err(|error| error.in_file(&input.path))
        };
        parallel::in_order(&tasks, loader.files_at_once(), work, |(input, _), outcome| {
            match outcome {
                Ok(more) => {
                    converted += 1;
                    warnings.extend(more);
                }
                // A profile without samples was meant to be converted, so it is not passed over.
                Err(error) => {
                    match loader.skip(input, &error).filter(|_| error.kind() != ErrorKind::Empty) {
                        Some(warning) => warnings.push(warning),
                        None => errors.push(error),
                    }
                }
            }
            Ok(())
        })
    })?;
    loader.console.warn(&warnings);
    let failed = errors.len();
    errors.into_iter().for_each(|error| console::error(&error.into()));
    if converted + failed == 0 {
        bail!("there is no profile among the inputs");
    }
    loader
        .console
        .summarise(|| format!("{converted} converted, {failed} failed -> {}", folder.display()));
    Ok(if failed == 0 { Outcome::Done } else { Outcome::Failed })
}

fn convert_one(
    args: &ConvertArgs,
    loader: &Loader<'_>,
    options: &ReadOptions,
    input: &InputFile,
    to: &Destination,
) -> crate::Result<Vec<Warning>> {
    let profile = loader.transform(loader.read(input, options)?)?;
    if let Some(folder) = to.path.parent() {
        std::fs::create_dir_all(folder).map_err(|error| Error::from(error).in_file(folder))?;
    }
    let written = convert::write(args, &profile, std::slice::from_ref(to))?;
    let attribute = |warning: Warning| Warning { file: Some(input.path.clone()), ..warning };
    Ok(profile.warnings().iter().cloned().chain(written).map(attribute).collect())
}

/// Each input's path below the folder that all arguments share, with the format's ending in place
/// of its own. Inputs that would then share a name keep their whole one, or else get a number.
fn output_names(
    arguments: &[PathBuf],
    inputs: &[InputFile],
    format: OutputFormat,
) -> Result<Vec<PathBuf>> {
    let mut shared: Option<PathBuf> = None;
    for argument in arguments {
        let mut folder = absolute(argument)?;
        if !argument.is_dir() {
            folder.pop();
        }
        let known = shared.unwrap_or_else(|| folder.clone());
        shared = Some(
            known
                .iter()
                .zip(&folder)
                .take_while(|(ours, theirs)| ours == theirs)
                .map(|(part, _)| part)
                .collect(),
        );
    }
    let depth = shared.unwrap_or_default().components().count();
    let below = |input: &InputFile| {
        let path = absolute(&input.path)?;
        Ok(path
            .components()
            .skip(depth)
            .filter(|part| matches!(part, Component::Normal(_)))
            .collect())
    };
    let relative: Vec<PathBuf> = inputs.iter().map(below).collect::<Result<_>>()?;

    // Some file systems take `A` and `a` for one name.
    let key = |path: &Path| path.to_string_lossy().to_lowercase();
    let mut stems: HashMap<String, usize> = HashMap::new();
    relative.iter().for_each(|path| *stems.entry(key(&stem(path))).or_default() += 1);
    let mut taken: HashSet<String> =
        relative.iter().flat_map(|path| path.ancestors().skip(1)).map(key).collect();
    let name = |path: &PathBuf| {
        let base = if stems[&key(&stem(path))] == 1 { stem(path) } else { path.clone() };
        let numbered = |number: usize| {
            let mut name = OsString::from(&base);
            name.push(if number == 1 {
                format!(".{}", format.extension())
            } else {
                format!("-{number}.{}", format.extension())
            });
            PathBuf::from(name)
        };
        (1..).map(numbered).find(|name| taken.insert(key(name))).unwrap_or_default()
    };
    Ok(relative.iter().map(name).collect())
}

/// The path without its ending, which may have two parts, as in `.json.gz`.
fn stem(path: &Path) -> PathBuf {
    let ends_in = |path: &Path, endings: &[&str]| {
        path.extension().is_some_and(|found| endings.iter().any(|ending| found == *ending))
    };
    let plain =
        if ends_in(path, &["gz", "zst"]) { path.with_extension("") } else { path.to_owned() };
    let stem = plain.with_extension("");
    if ends_in(&stem, &["speedscope"]) { stem.with_extension("") } else { stem }
}

/// The absolute path with no `..` in it, which could lead an output out of its folder.
fn absolute(path: &Path) -> Result<PathBuf> {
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
