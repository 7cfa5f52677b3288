//! From input files to the one profile that a command works on.

use std::io::ErrorKind::{IsADirectory, NotFound};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use anyhow::{Context, Result, bail};

use super::args::LoadArgs;
use super::console::Console;
use super::files::{self, InputFile};
use super::{Usage, parallel};
use crate::{Error, ErrorKind, Merger, Profile, ReadOptions, Transform, Warning, address_space};

/// More threads than this only cost memory.
const MOST_JOBS: usize = 256;

pub(super) struct Loader<'a> {
    args: &'a LoadArgs,
    options: ReadOptions,
    window: Option<Transform>,
    /// A folded baseline can stand beside any metric of the other profile.
    is_comparing: bool,
    jobs: usize,
    pub(super) console: Console,
}

impl<'a> Loader<'a> {
    /// `time_order` is whether an output needs it.
    pub(super) fn new(args: &'a LoadArgs, time_order: bool) -> Result<Self> {
        let window = match args.select.window[..] {
            [from, to] if from < to => Some(Transform::Window(from..to)),
            [] => None,
            _ => bail!(Usage("--window FROM TO: FROM must be less than TO".to_owned())),
        };
        let read = &args.read;
        let mut options = ReadOptions::new()
            .time_order(time_order || window.is_some())
            .demangle(!read.no_demangle)
            .strict(read.strict);
        if let Some(format) = read.from {
            options = options.format(format);
        }
        let jobs = read
            .jobs
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, NonZeroUsize::get);
        Ok(Self {
            args,
            options,
            window,
            is_comparing: false,
            jobs: jobs.min(MOST_JOBS),
            console: Console { quiet: read.quiet },
        })
    }

    pub(super) fn for_comparison(self) -> Self {
        Self { is_comparing: true, ..self }
    }

    /// The files to read, up to `--file-limit`. Those that are no profiles do not count towards it.
    pub(super) fn list(
        &self,
        paths: &[PathBuf],
        excluded: Option<&Path>,
    ) -> Result<Vec<InputFile>> {
        let mut files = files::list(paths, excluded)?;
        if let Some(limit) = self.args.read.file_limit {
            let counts = |(_, file): &(usize, &InputFile)| self.recognises(file);
            let last =
                files.iter().enumerate().filter(counts).nth(limit.get() - 1).map(|(at, _)| at);
            files.truncate(last.map_or(usize::MAX, |at| at + 1));
        }
        Ok(files)
    }

    pub(super) fn recognises(&self, file: &InputFile) -> bool {
        !file.was_found || self.options.recognises(&file.path)
    }

    /// How many files are worked on at once.
    pub(super) fn files_at_once(&self) -> usize {
        self.jobs.min(address_space::most_inputs())
    }

    /// Options for reading this many files, of which those that are open share the threads.
    pub(super) fn options_for(&self, files: usize, progress: Arc<AtomicU64>) -> ReadOptions {
        let open = files.clamp(1, self.files_at_once());
        let jobs = NonZeroUsize::new(self.jobs / open).unwrap_or(NonZeroUsize::MIN);
        self.options.clone().jobs(jobs).count_bytes(progress)
    }

    /// Reads one file, with what has to happen before it meets others.
    pub(super) fn read(&self, file: &InputFile, options: &ReadOptions) -> crate::Result<Profile> {
        let mut profile = if files::is_standard_stream(&file.path) {
            options.read_from(std::io::stdin(), file.name())?
        } else {
            options.read(&file.path)?
        };
        let in_file = |error: Error| error.in_file(file.name());
        if let Some(metric) =
            self.args.read.metric.as_ref().filter(|_| !self.takes_any_metric(&profile))
        {
            profile.select_metric(metric).map_err(in_file)?;
        }
        // Each recording has its own clock, and its own way of marking its main thread.
        let main_thread =
            (self.args.select.main_thread && !self.is_comparing).then_some(Transform::MainThread);
        self.window.iter().chain(&main_thread).try_fold(profile, Profile::apply).map_err(in_file)
    }

    fn is_folded_baseline(&self, profile: &Profile) -> bool {
        self.is_comparing && profile.about.is_folded()
    }

    fn takes_any_metric(&self, profile: &Profile) -> bool {
        self.is_folded_baseline(profile) && profile.about.has_no_unit && profile.metrics.len() == 1
    }

    /// The warning for a file that was only found in a directory, if this error is reason to skip it.
    pub(super) fn skip(&self, file: &InputFile, error: &Error) -> Option<Warning> {
        let is_no_profile = matches!(
            error.kind(),
            ErrorKind::NotAProfile | ErrorKind::Empty | ErrorKind::Io(NotFound | IsADirectory)
        );
        (file.was_found && is_no_profile && !self.args.read.strict)
            .then(|| Warning::skipped(format!("skipped {error}")))
    }

    /// Reads, merges, selects and reshapes, and prints the warnings.
    pub(super) fn load(&self, files: &[InputFile]) -> Result<Profile> {
        let (profile, divisor) = self.merge(files)?;
        let profile = self.transform(profile)?.apply(&Transform::Divide(divisor))?;
        self.console.warn(profile.warnings());
        Ok(profile)
    }

    /// The sum, and what `--average` divides it by. That comes last, so that it rounds only once.
    pub(super) fn merge(&self, files: &[InputFile]) -> Result<(Profile, NonZeroU64)> {
        let (mut merger, mut merged, mut skipped) = (Merger::new(), Vec::new(), Vec::new());
        let size = || files::total_size(files.iter().map(|file| file.path.as_path()));
        self.console.with_progress(size, |progress| {
            let options = self.options_for(files.len(), progress);
            parallel::in_order(
                files,
                self.files_at_once(),
                |file| self.read(file, &options),
                |file, outcome| match outcome {
                    Ok(profile) => {
                        merged.push(file.name().display().to_string());
                        merger.add(profile).with_context(|| {
                            format!("cannot merge {} with {}", file.name().display(), merged[0])
                        })
                    }
                    Err(error) => self
                        .skip(file, &error)
                        .map(|warning| skipped.push(warning))
                        .ok_or(error.into()),
                },
            )
        })?;
        let sum = merger.finish().inspect_err(|_| self.console.warn(&skipped));
        let mut profile = match &merged[..] {
            [first, .., last] => {
                sum.with_context(|| format!("cannot merge the inputs from {first} to {last}"))?
            }
            _ => sum?,
        };
        profile.warnings.append(skipped);
        let divisor = NonZeroU64::new(merged.len() as u64).filter(|_| self.args.read.average);
        Ok((profile, divisor.unwrap_or(NonZeroU64::MIN)))
    }

    /// Applies every option but `--average`.
    pub(super) fn transform(&self, profile: Profile) -> crate::Result<Profile> {
        self.reshape(self.filter(self.select(profile)?)?)
    }

    /// Keeps the processes and threads that were asked for.
    pub(super) fn select(&self, mut profile: Profile) -> crate::Result<Profile> {
        let select = &self.args.select;
        let mut by_id: Vec<_> = (!select.pid.is_empty())
            .then(|| Transform::Processes(select.pid.clone()))
            .into_iter()
            .collect();
        by_id.extend((select.main_thread && self.is_comparing).then_some(Transform::MainThread));
        if self.is_folded_baseline(&profile)
            && profile.threads.values().all(|thread| thread.ids().is_none())
            && !by_id.is_empty()
        {
            by_id.clear();
            profile.warnings.push(Warning::note(
                "folded stacks have no ids to select by, so they are taken whole",
            ));
        }
        let mut transforms: Vec<_> = self
            .args
            .read
            .source_map
            .iter()
            .cloned()
            .map(Transform::SourceMap)
            .chain(by_id)
            .collect();
        transforms.extend(select.thread.clone().map(Transform::Threads));
        transforms.extend(select.no_idle.then_some(Transform::NoIdle));
        transforms.iter().try_fold(profile, Profile::apply)
    }

    /// Keeps the stacks that were asked for.
    pub(super) fn filter(&self, mut profile: Profile) -> crate::Result<Profile> {
        let select = &self.args.select;
        if !select.focus.is_empty() {
            profile = crate::transform::focus(profile, &select.focus)?;
        }
        let mut ignored = select.ignore.iter().cloned().map(Transform::Ignore);
        ignored.try_fold(profile, |profile, transform| profile.apply(&transform))
    }

    pub(super) fn reshape(&self, profile: Profile) -> crate::Result<Profile> {
        let (reshape, mut transforms) = (&self.args.reshape, Vec::new());
        transforms.extend(reshape.hide.iter().cloned().map(Transform::Hide));
        let app = reshape.app.clone().map(Transform::App);
        transforms.extend(app.or(reshape.app_only.then_some(Transform::AppOnly)));
        transforms.extend(reshape.collapse_recursion.then_some(Transform::CollapseRecursion));
        transforms.extend(reshape.merge_threads.then_some(Transform::MergeThreads));
        transforms.extend(reshape.invert.then_some(Transform::Invert));
        // Pruned apart, the sides of a comparison would differ where nothing has changed.
        let min_percent = reshape.min_percent.filter(|_| !self.is_comparing);
        transforms.extend(min_percent.map(Transform::MinPercent));
        transforms.iter().try_fold(profile, Profile::apply)
    }
}
