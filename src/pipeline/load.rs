//! From input files to the one profile that a command works on.

use std::num::{NonZeroU64, NonZeroUsize};

use super::inputs::InputFile;
use super::unread::UnreadFiles;
use super::{ReadOptions, Reshaping, Selection};
use crate::base::address_space;
use crate::base::error::{Error, Result};
use crate::base::parallel;
use crate::base::warning::Warning;
use crate::model::Profile;
use crate::transform::{Merger, PartialMetrics, Pattern, SourceTree, Transform};

/// Everything between the input files and the profile that is written or reported.
///
/// Start from the default, which reads and merges, and set what should differ.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Pipeline {
    /// How each file is read. Files that are open at once share its threads.
    pub read: ReadOptions,
    /// The name of the metric to make the default.
    pub metric: Option<String>,
    /// Whether to divide merged inputs by their number.
    pub average: bool,
    /// How many profiles to read at most.
    pub file_limit: Option<NonZeroUsize>,
    /// Source maps, or directories of them. See [`Transform::SourceMap`].
    #[cfg(feature = "source-maps")]
    pub source_maps: Vec<std::path::PathBuf>,
    /// Patterns and their replacements, applied in turn. See [`Transform::Rename`].
    pub renames: Vec<(Pattern, String)>,
    /// See [`Transform::Sources`].
    pub sources: Option<SourceTree>,
    /// Which samples to keep.
    pub selection: Selection,
    /// How to move weight between stacks.
    pub reshaping: Reshaping,
}

/// The sum of some files.
pub(super) struct Merged {
    pub(super) profile: Profile,
    /// What an average divides the sum by. Dividing comes last, so that it rounds only once.
    pub(super) divisor: NonZeroU64,
}

impl Pipeline {
    /// Reads the files, merges them, selects and reshapes.
    ///
    /// # Errors
    /// If a file cannot be read, the files cannot be summed, or a selection cannot be made.
    pub fn load(&self, files: &[InputFile]) -> Result<Profile> {
        let Merged { profile, divisor } = self.merge(files, |profile| self.prepare(profile))?;
        self.transform(profile)?.apply(&Transform::Divide(divisor))
    }

    /// Sums the files, each of which first goes through `prepare`.
    pub(super) fn merge(
        &self,
        files: &[InputFile],
        prepare: impl Fn(Profile) -> Result<Profile> + Sync,
    ) -> Result<Merged> {
        let options = self.options_for(files.len());
        let read = |at: usize| read_file(&files[at], &options).map(&prepare);
        let mut merger = Merger::new();
        let mut merged: Vec<&InputFile> = Vec::new();
        let mut unread = Vec::new();
        parallel::in_order(files.len(), self.files_at_once(), read, |at, outcome| {
            let file = &files[at];
            match outcome {
                Ok(prepared) => {
                    merged.push(file);
                    let profile = prepared.map_err(|error| error.in_file(file.name()))?;
                    merger.add(profile).map_err(|error| {
                        let first = merged[0].name().display();
                        error.within(format!("cannot merge {} with {first}", file.name().display()))
                    })
                }
                Err(error) if !file.was_found => Err(error),
                Err(error) => {
                    unread.push((file, error));
                    Ok(())
                }
            }
        })?;
        let judge = UnreadFiles::new(self.read.damage_tolerance(), merged.iter().copied());
        let mut skipped = Vec::new();
        for (file, error) in unread {
            skipped.extend(judge.judge(file, error)?);
        }
        let partial = if self.average { PartialMetrics::Drop } else { PartialMetrics::Keep };
        let mut profile =
            merger.finish_with(partial).map_err(|error| match (&merged[..], &skipped[..]) {
                ([first, .., last], _) => error.within(format!(
                    "cannot merge the inputs from {} to {}",
                    first.name().display(),
                    last.name().display()
                )),
                ([], [first, ..]) => Error::new(error.kind(), format!("{error}; {first}")),
                _ => error,
            })?;
        profile.warnings.append(skipped);
        let mut copies = merged.iter().flat_map(|file| &file.copies);
        if let Some(first) = copies.next() {
            let message =
                format!("left out {}, which profconv made from a file beside it", first.display());
            profile.warnings.push(Warning::note(message).times(1 + copies.count() as u64));
        }
        let count = NonZeroU64::new(merged.len() as u64).filter(|_| self.average);
        let history = &mut profile.about.history;
        let named = merged.iter().filter(|file| !file.is_stdin());
        history.inputs = named.map(|file| file.path.clone()).collect();
        history.filters.extend(count.map(|count| format!("mean of {count} inputs")));
        Ok(Merged { profile, divisor: count.unwrap_or(NonZeroU64::MIN) })
    }

    /// Does what has to happen to a file before it meets others: each recording has its own
    /// metrics, its own clock, and its own way of marking its main thread.
    pub(super) fn prepare(&self, mut profile: Profile) -> Result<Profile> {
        if let Some(metric) = &self.metric {
            profile.select_metric(metric)?;
        }
        let profile = self.take_window(profile)?;
        if self.selection.main_thread { profile.apply(&Transform::MainThread) } else { Ok(profile) }
    }

    pub(super) fn take_window(&self, profile: Profile) -> Result<Profile> {
        let window = self.selection.window.clone().map(Transform::Window);
        let measure = self.selection.measure.clone().map(Transform::Measure);
        window.iter().chain(&measure).try_fold(profile, Profile::apply)
    }

    /// Gives functions the names and places by which they are then selected.
    pub(super) fn resolve_names(&self, profile: Profile) -> Result<Profile> {
        let mut steps = Vec::new();
        #[cfg(feature = "source-maps")]
        steps.extend(self.source_maps.iter().cloned().map(Transform::SourceMap));
        let renames = self.renames.iter().cloned();
        steps.extend(renames.map(|(pattern, text)| Transform::Rename(pattern, text)));
        steps.extend(self.sources.clone().map(Transform::Sources));
        steps.iter().try_fold(profile, Profile::apply)
    }

    pub(super) fn transform(&self, profile: Profile) -> Result<Profile> {
        let profile = self.selection.select_threads(self.resolve_names(profile)?)?;
        self.reshaping.apply(self.selection.select_stacks(profile)?)
    }

    /// Whether some step matches functions or tells them apart, for which their files count.
    fn looks_at_functions(&self) -> bool {
        let Reshaping { hide, app_only, app, collapse_recursion, min_percent, .. } =
            &self.reshaping;
        let patterns = [hide, &self.selection.focus, &self.selection.ignore];
        patterns.iter().any(|patterns| !patterns.is_empty())
            || !self.renames.is_empty()
            || self.sources.is_some()
            || *app_only
            || app.is_some()
            || *collapse_recursion
            || min_percent.is_some()
    }

    pub(super) fn files_at_once(&self) -> usize {
        self.read.job_count().min(address_space::most_inputs())
    }

    /// The threads for each of this many files, of which those that are open share the threads.
    pub fn jobs_per_file(&self, files: usize) -> NonZeroUsize {
        let open = files.clamp(1, self.files_at_once());
        NonZeroUsize::new(self.read.job_count() / open).unwrap_or(NonZeroUsize::MIN)
    }

    /// Options for reading this many files.
    pub(super) fn options_for(&self, files: usize) -> ReadOptions {
        let mut options = self.read.clone().jobs(self.jobs_per_file(files));
        if self.looks_at_functions() {
            options = options.source_lines(true);
        }
        let selects_time = self.selection.window.is_some() || self.selection.measure.is_some();
        if selects_time { options.time_order(true) } else { options }
    }
}

pub(super) fn read_file(file: &InputFile, options: &ReadOptions) -> Result<Profile> {
    if file.is_stdin() {
        options.read_from(std::io::stdin(), file.name())
    } else {
        let mut profile = options.read(&file.path)?;
        profile.about.history.inputs = vec![file.path.clone()];
        Ok(profile)
    }
}
