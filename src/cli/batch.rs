//! Converting many files, each on its own.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail};
use profconv::{Error, InputFile, Profile, Warning, WriteOptions};

use super::args::ConvertArgs;
use super::batch_report::{self, Converted};
use super::destination::Destination;
use super::overwrite::Protected;
use super::{Outcome, Usage, batch_names, convert, files, staged_file};

struct Batch<'a> {
    args: &'a ConvertArgs,
    options: WriteOptions,
    folder: &'a Path,
    protected: Protected,
    /// The real paths of the outputs so far, since links in the folder can make two names one file.
    written: Mutex<HashSet<PathBuf>>,
}

pub(super) fn run(args: &ConvertArgs, folder: &Path) -> Result<Outcome> {
    if args.inputs.paths.iter().any(|path| files::is_standard_stream(path)) {
        let cause = "--out-dir names each output after its input, and stdin has no name; use -o";
        bail!(Usage(cause.to_owned()));
    }
    let console = args.load.console();
    let formats = &args.outputs.to;
    let pipeline = convert::pipeline_for(args, formats, &console)?;
    let inputs = pipeline.list_to_convert(&args.inputs.paths, folder, formats)?;
    std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    let stems = batch_names::stems(&args.inputs.paths, &inputs, &pipeline)?;
    let batch = Batch {
        args,
        options: convert::write_options(args, &pipeline).jobs(pipeline.jobs_per_file(inputs.len())),
        folder,
        protected: Protected::new(&pipeline, &inputs, args.outputs.force),
        written: Mutex::default(),
    };
    let convert = |at: usize, profile: Profile| batch.convert(&profile, &inputs[at], &stems[at]);
    let outcomes = console.with_progress(&inputs, || pipeline.each(&inputs, convert))?;
    batch_report::print(&inputs, outcomes, folder, args.json, &console)
}

impl Batch<'_> {
    fn convert(
        &self,
        profile: &Profile,
        input: &InputFile,
        stem: &Path,
    ) -> profconv::Result<Converted> {
        let mut outputs = Vec::new();
        let mut destinations = Vec::new();
        for &format in &self.args.outputs.to {
            let path = self.folder.join(batch_names::output_path(stem, format));
            if outputs.contains(&path) {
                continue;
            }
            outputs.push(path.clone());
            let destination = Destination { path, format };
            if self.needs_writing(&destination, profile, input).map_err(io::Error::other)? {
                destinations.push(destination);
            }
        }
        let mut warnings: Vec<Warning> = profile.warnings().to_vec();
        warnings.extend(convert::write(&self.options, profile, &destinations)?);
        for warning in &mut warnings {
            warning.file = Some(input.path().to_owned());
        }
        Ok(Converted { outputs, warnings })
    }

    /// Makes the output's folder, and refuses an output that would destroy something.
    fn needs_writing(
        &self,
        to: &Destination,
        profile: &Profile,
        input: &InputFile,
    ) -> Result<bool> {
        if let Some(folder) = to.path.parent() {
            std::fs::create_dir_all(folder).map_err(|error| Error::from(error).in_file(folder))?;
        }
        self.protected.check(&to.path, Some(to.format))?;
        let real = staged_file::real_path(&to.path)?;
        let is_beside_input =
            input.copies().iter().any(|it| it.canonicalize().is_ok_and(|it| it == real));
        if !self.written.lock().unwrap_or_else(PoisonError::into_inner).insert(real) {
            bail!("{} and another output are one file", to.path.display());
        }
        if !is_beside_input || to.format.has_room_for_mark() || self.args.outputs.force {
            return Ok(true);
        }
        // With no mark to go by, only its content can show that it is an earlier output.
        let mut content = Vec::new();
        self.options.write(profile, to.format, &mut content)?;
        if std::fs::read(&to.path)? != content {
            bail!(
                "{} is among the inputs and may be a recording; --force replaces it",
                to.path.display()
            );
        }
        Ok(false)
    }
}
