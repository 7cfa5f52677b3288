//! Converting many files, each on its own.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::args::ConvertArgs;
use super::destination::Destination;
use super::{Outcome, Usage, console, convert, files};
use profconv::{Error, ErrorKind, Format, InputFile, OutputFormat, Profile, Warning};

pub(super) fn run(args: &ConvertArgs, folder: &Path, format: OutputFormat) -> Result<Outcome> {
    if args.inputs.paths.iter().any(|path| files::is_standard_stream(path)) {
        bail!(Usage(
            "--out-dir names each output after its input, and stdin has no name; use -o".to_owned()
        ));
    }
    let console = args.load.console();
    let pipeline = convert::pipeline_for(args, &[format], &console)?;
    let mut inputs = files::list(&pipeline, &args.inputs.paths, Some(folder))?;
    std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    // An earlier run's flame graphs are no profiles, and must neither take a name nor be spared.
    inputs.retain(|input| {
        let has_output_name = OutputFormat::for_path(input.path()) == Some(format);
        !(has_output_name && input.path().starts_with(folder) && !pipeline.recognises(input))
    });
    let outputs = output_names(&args.inputs.paths, &inputs, format)?;
    let real_inputs: HashSet<PathBuf> =
        inputs.iter().filter_map(|input| input.path().canonicalize().ok()).collect();
    let convert = |at: usize, profile: Profile| {
        let to = Destination { path: folder.join(&outputs[at]), format };
        if to.path.canonicalize().is_ok_and(|real| real_inputs.contains(&real)) {
            let output = to.path.display();
            let cause = format!("its output {output} is also an input, and would be overwritten");
            return Err(std::io::Error::other(cause).into());
        }
        convert_one(args, &profile, &inputs[at], &to)
    };
    let outcomes = console.with_progress(&inputs, || pipeline.each(&inputs, convert))?;

    let mut converted = 0;
    let mut errors = Vec::new();
    for (input, outcome) in inputs.iter().zip(outcomes) {
        match outcome {
            Ok(warnings) => {
                converted += 1;
                console.warn(&warnings);
            }
            Err(error) => match pipeline.reason_to_skip(input, &error) {
                // A profile without samples was meant to be converted, so it is not passed over.
                Some(warning) if error.kind() != ErrorKind::Empty => console.warn([&warning]),
                _ => errors.push(error),
            },
        }
    }
    let failed = errors.len();
    errors.into_iter().for_each(|error| console::error(&error.into()));
    if converted + failed == 0 {
        bail!("there is no profile among the inputs");
    }
    console.summarise(|| format!("{converted} converted, {failed} failed -> {}", folder.display()));
    Ok(if failed == 0 { Outcome::Done } else { Outcome::Failed })
}

fn convert_one(
    args: &ConvertArgs,
    profile: &Profile,
    input: &InputFile,
    to: &Destination,
) -> profconv::Result<Vec<Warning>> {
    if let Some(folder) = to.path.parent() {
        std::fs::create_dir_all(folder).map_err(|error| Error::from(error).in_file(folder))?;
    }
    let mut warnings = profile.warnings().to_vec();
    warnings.extend(convert::write(args, profile, std::slice::from_ref(to))?);
    for warning in &mut warnings {
        warning.file = Some(input.path().to_owned());
    }
    Ok(warnings)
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
        let path = absolute(input.path())?;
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
    let names_format = stem.extension().and_then(|it| Format::named(it.to_str()?)).is_some();
    let is_double_ending = names_format
        && OutputFormat::for_path(&plain).is_some_and(|format| format.extension().contains('.'));
    if is_double_ending { stem.with_extension("") } else { stem }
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
