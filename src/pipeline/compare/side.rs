//! One side of a comparison: the sum of its files, and each of its runs where a gate needs those.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::doubts::Recording;
use crate::base::advice::Advice;
use crate::base::error::{Error, ErrorKind, Result};
use crate::model::{FrameKind, Profile};
use crate::pipeline::load::{Merged, read_file};
use crate::pipeline::unread::UnreadFiles;
use crate::pipeline::{InputFile, Pipeline, Reshaping, Selection};
use crate::transform::{
    Merger, PartialMetrics, Transform, adopt_paths, restore_baseline, with_stacks,
};

pub(super) struct Side {
    pub(super) name: PathBuf,
    pub(super) sum: Profile,
    /// What the sum is divided by, last of all so that it is rounded only once.
    pub(super) divisor: NonZeroU64,
    pub(super) is_mean: bool,
    /// Each run, which goes through the same steps as the sum. It is empty unless asked for.
    pub(super) runs: Vec<Profile>,
    /// What each file says of how it was recorded, in order of content.
    pub(super) recordings: Vec<Recording>,
}

impl Side {
    pub(super) fn load(pipeline: &Pipeline, path: &Path, keeps_runs: bool) -> Result<Self> {
        let files = pipeline.list(&[path.to_owned()])?;
        let recordings = Mutex::new(Vec::new());
        let prepare = |mut profile: Profile| {
            // Saved labels with bare counts can stand beside any metric of the other side.
            let about = &profile.about;
            let takes_any_metric =
                about.has_labels_only && about.has_no_unit && profile.metrics.len() == 1;
            if let Some(metric) = pipeline.metric.as_ref().filter(|_| !takes_any_metric) {
                profile.select_metric(metric)?;
            }
            let recording = Recording::of(&profile, pipeline.metric.is_some());
            recordings.lock().unwrap_or_else(PoisonError::into_inner).push(recording);
            pipeline.take_window(profile)
        };
        let (Merged { profile: sum, divisor }, runs) = if keeps_runs {
            read_runs(pipeline, path, &files, prepare)?
        } else {
            (pipeline.merge(&files, prepare)?, Vec::new())
        };
        let mut recordings = recordings.into_inner().unwrap_or_else(PoisonError::into_inner);
        recordings.sort_by(Recording::order);
        let is_mean = keeps_runs || pipeline.average;
        Ok(Self { name: path.to_owned(), sum, divisor, is_mean, runs, recordings })
    }

    /// The number of runs that it is the mean of. A sum of files is one run.
    pub(super) fn run_count(&self) -> usize {
        self.divisor.get() as usize
    }

    /// Takes the sum and each run through a step.
    fn map(self, step: impl Fn(Profile) -> Result<Profile>) -> Result<Self> {
        let step = |profile| step(profile).map_err(|error| error.in_file(&self.name));
        let sum = step(self.sum)?;
        let runs = self.runs.into_iter().map(step).collect::<Result<_>>()?;
        Ok(Self { sum, runs, ..self })
    }

    /// Gives saved labels the modules, kinds and threads that the other side has for them.
    pub(super) fn restore_labels(self, other: &Self) -> Result<Self> {
        self.map(
            |it| if it.about.has_labels_only { restore_baseline(it, &other.sum) } else { Ok(it) },
        )
    }

    pub(super) fn resolve_names(self, pipeline: &Pipeline) -> Result<Self> {
        self.map(|profile| pipeline.resolve_names(profile))
    }

    /// `is_single_threaded` says that both sides are known to hold one thread alone.
    pub(super) fn select_threads(
        self,
        selection: &Selection,
        is_single_threaded: bool,
    ) -> Result<Self> {
        self.map(|mut profile| {
            let has_ids = profile.threads.values().any(|thread| thread.ids().is_some());
            let lacks_ids = profile.about.has_labels_only && !has_ids;
            let needs_ids = selection.main_thread || !selection.processes.is_empty();
            if lacks_ids && needs_ids && !is_single_threaded {
                let cause = "saved stacks do not say which process or thread they are of, \
                             as a baseline in pprof's format would";
                return Err(Error::unsupported(cause).advise(Advice::SelectThread));
            }
            if lacks_ids {
                let selection = Selection { processes: Vec::new(), ..selection.clone() };
                return selection.select_threads(profile);
            }
            if selection.main_thread {
                profile = profile.apply(&Transform::MainThread)?;
            }
            selection.select_threads(profile)
        })
    }

    /// Selects stacks. Runs also lose their idle samples, since only a gate looks at them.
    pub(super) fn select_stacks(self, pipeline: &Pipeline) -> Result<Self> {
        let mut side = self.map(|profile| pipeline.selection.select_stacks(profile))?;
        let runs = side.runs.into_iter().map(|run| run.apply(&Transform::NoIdle));
        side.runs = runs.collect::<Result<_>>()?;
        Ok(side)
    }

    /// Reshapes, short of pruning. Pruned apart, the sides would differ where nothing has changed.
    pub(super) fn reshape(self, pipeline: &Pipeline) -> Result<Self> {
        let reshaping = Reshaping { min_percent: None, ..pipeline.reshaping.clone() };
        let mut side = self.map(|profile| reshaping.apply(profile))?;
        if pipeline.reshaping.min_percent.is_some() {
            side.sum = with_stacks(side.sum)?;
        }
        Ok(side)
    }

    /// The sum's total without idle time.
    pub(super) fn busy_total(&self) -> i64 {
        self.sum.default_metric().total - self.sum.weight_of_kind(FrameKind::Idle)
    }
}

/// Words for the sides being sums of different numbers of files, if they are.
pub(super) fn uneven_sums([old, new]: [&Side; 2]) -> Option<String> {
    let files = |side: &Side| match side.recordings.len() {
        1 => "1 profile".to_owned(),
        count => format!("the sum of {count} profiles"),
    };
    let are_uneven = !old.is_mean && old.recordings.len() != new.recordings.len();
    are_uneven.then(|| format!("the old side is {}, and the new side {}", files(old), files(new)))
}

/// Reads each file or subfolder of `folder` as one run. Returns their sum, and the runs.
fn read_runs(
    pipeline: &Pipeline,
    folder: &Path,
    files: &[InputFile],
    prepare: impl Fn(Profile) -> Result<Profile> + Sync,
) -> Result<(Merged, Vec<Profile>)> {
    let entry_of =
        |file: &InputFile| Some(file.path().strip_prefix(folder).ok()?.iter().next()?.to_owned());
    let (groups, others): (Vec<&[InputFile]>, Vec<&[InputFile]>) = files
        .chunk_by(|a, b| entry_of(a) == entry_of(b))
        .partition(|group| group.iter().any(|file| pipeline.recognises(file)));

    let mut runs: Vec<Profile> = Vec::new();
    let mut merger = Merger::new();
    for group in &groups {
        let mut run = pipeline.merge(group, &prepare)?.profile;
        // Each run may have been made in a folder of its own.
        if let Some(first) = runs.first() {
            run = adopt_paths(run, first)?;
        }
        merger.add(run.clone()).map_err(|error| {
            error.within(format!(
                "cannot compare {} with the runs before it",
                group[0].name().display()
            ))
        })?;
        runs.push(run);
    }
    let judge =
        UnreadFiles::new(pipeline.read.damage_tolerance(), groups.iter().copied().flatten());
    let mut skipped = Vec::new();
    for file in others.into_iter().flatten() {
        if let Err(error) = read_file(file, &pipeline.read) {
            skipped.extend(judge.judge(file, error)?);
        }
    }
    let Some(divisor) = NonZeroU64::new(runs.len() as u64) else {
        return Err(Error::new(ErrorKind::Empty, "there is no profile in it").in_file(folder));
    };
    let mut profile = merger.finish_with(PartialMetrics::Drop)?;
    profile.warnings.append(skipped);
    Ok((Merged { profile, divisor }, runs))
}
