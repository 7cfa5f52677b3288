//! Loading two profiles so that they can be compared.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::load::Merged;
use super::{InputFile, Pipeline, Reshaping};
use crate::analysis::report::Diff;
use crate::base::error::{Error, Result};
use crate::base::warning::{Warning, Warnings};
use crate::model::{FrameKind, Profile};
use crate::transform::{Overlay, Transform, align_metrics, restore_baseline, scale, with_stacks};

/// How to compare two profiles.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CompareOptions {
    /// Scales the old profile to the new one's total, before stacks are selected.
    pub normalize: bool,
}

/// Two profiles whose functions and threads have been matched up.
#[derive(Debug)]
pub struct Comparison {
    overlay: Overlay,
    /// Kept if either has a call graph, since most outputs then need estimated stacks.
    sides: Option<[Profile; 2]>,
    names: [PathBuf; 2],
    busy_totals: [f64; 2],
    warnings: Vec<Warning>,
}

impl Pipeline {
    /// Loads the old and the new profile, each from a file or a directory, and matches them up.
    ///
    /// # Errors
    /// If either cannot be loaded, or they measure different things.
    pub fn compare(&self, old: &Path, new: &Path, options: &CompareOptions) -> Result<Comparison> {
        let names = [old.to_owned(), new.to_owned()];
        let Merged { profile: old, divisor: old_files } = self.merge_side(&names[0])?;
        let Merged { profile: new, divisor: new_files } = self.merge_side(&names[1])?;
        let old = restore_labels(old, &new)?;
        let new = restore_labels(new, &old)?;
        let mut old = self.select_side(old).map_err(|error| error.in_file(&names[0]))?;
        let mut new = self.select_side(new).map_err(|error| error.in_file(&names[1]))?;
        let mut notes = align_metrics(&mut old, &mut new).map_err(|error| {
            error.within(format!(
                "cannot compare {} with {}",
                names[1].display(),
                names[0].display()
            ))
        })?;

        let mut old_factor = (1, old_files.get());
        let old_total = old.default_metric().total.unsigned_abs();
        if options.normalize && old_total != 0 {
            let divisor = old_total.checked_mul(new_files.get()).ok_or_else(Error::overflow)?;
            old_factor = (new.default_metric().total.unsigned_abs(), divisor);
            notes.push("The old profile is scaled to the total of the new".to_owned());
        }
        let (old, old_busy) = self.finish_side(old, old_factor)?;
        let (new, new_busy) = self.finish_side(new, (1, new_files.get()))?;
        let sides = [old, new];
        Ok(Comparison {
            warnings: warnings_of(&sides, &names),
            sides: sides.iter().any(|side| !side.graph.is_empty()).then(|| sides.clone()),
            overlay: Overlay::new(sides, notes)?.pruned(self.reshaping.min_percent)?,
            names,
            busy_totals: [old_busy, new_busy],
        })
    }

    fn merge_side(&self, path: &Path) -> Result<Merged> {
        let files: Vec<InputFile> = self.list(&[path.to_owned()])?;
        self.merge(&files, |mut profile| {
            // Saved labels with bare counts can stand beside any metric of the other side.
            let takes_any_metric = profile.about.has_labels_only
                && profile.about.has_no_unit
                && profile.metrics.len() == 1;
            if let Some(metric) = self.metric.as_ref().filter(|_| !takes_any_metric) {
                profile.select_metric(metric)?;
            }
            self.take_window(profile)
        })
    }

    fn select_side(&self, side: Profile) -> Result<Profile> {
        let mut side = self.resolve_names(side)?;
        let mut selection = self.selection.clone();
        let has_ids = side.threads.values().any(|thread| thread.ids().is_some());
        let needs_ids = selection.main_thread || !selection.processes.is_empty();
        if side.about.has_labels_only && needs_ids && !has_ids {
            selection.processes.clear();
            side.warnings.push(Warning::note(
                "saved stacks have no ids to select by, so they are taken whole",
            ));
        } else if selection.main_thread {
            side = side.apply(&Transform::MainThread)?;
        }
        selection.select_threads(side)
    }

    /// Selects stacks, reshapes and scales. Also gives the total without idle samples.
    fn finish_side(
        &self,
        side: Profile,
        (numerator, denominator): (u64, u64),
    ) -> Result<(Profile, f64)> {
        let side = self.selection.select_stacks(side)?;
        // Reshaping can take away the frames that show a sample to be idle.
        let busy = side.default_metric().total - side.weight_of_kind(FrameKind::Idle);
        // Pruned apart, the sides would differ where nothing has changed.
        let side = Reshaping { min_percent: None, ..self.reshaping.clone() }.apply(side)?;
        let side = if self.reshaping.min_percent.is_some() { with_stacks(side)? } else { side };
        let busy = busy as f64 * numerator as f64 / denominator as f64;
        Ok((scale(side, numerator, denominator)?, busy))
    }
}

fn restore_labels(side: Profile, other: &Profile) -> Result<Profile> {
    if side.about.has_labels_only { restore_baseline(side, other) } else { Ok(side) }
}

/// Gives once what holds for both sides, and names the side for what does not.
fn warnings_of(sides: &[Profile; 2], names: &[PathBuf; 2]) -> Vec<Warning> {
    let texts = sides
        .each_ref()
        .map(|side| side.warnings().iter().map(Warning::to_string).collect::<HashSet<_>>());
    let is_shared =
        |warning: &&Warning| texts.iter().all(|side| side.contains(&warning.to_string()));
    let mut warnings: Vec<Warning> =
        sides[0].warnings().iter().filter(is_shared).cloned().collect();
    for (side, name) in sides.iter().zip(names) {
        for mut warning in side.warnings().iter().filter(|warning| !is_shared(warning)).cloned() {
            warning.file.get_or_insert_with(|| name.clone());
            warnings.push(warning);
        }
    }
    warnings
}

impl Comparison {
    /// The `limit` functions that changed most, and the change of the total.
    pub fn diff(&self, limit: usize) -> Diff<'_> {
        Diff::new(&self.overlay, limit)
    }

    /// The old and the new total, without idle samples.
    pub fn busy_totals(&self) -> [f64; 2] {
        self.busy_totals
    }

    /// What was skipped, repaired or estimated on either side.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub(super) fn names(&self) -> &[PathBuf; 2] {
        &self.names
    }

    pub(super) fn overlay(&self) -> &Overlay {
        &self.overlay
    }

    /// The overlay with any call graph turned into stacks.
    pub(super) fn overlay_of_stacks(&self, warnings: &mut Warnings) -> Result<Cow<'_, Overlay>> {
        let Some(sides) = self.sides.clone() else { return Ok(Cow::Borrowed(&self.overlay)) };
        let [old, new] = sides.map(|mut side| {
            side.warnings = Warnings::default();
            with_stacks(side)
        });
        let sides = [old?, new?];
        warnings.append(warnings_of(&sides, &self.names));
        Overlay::new(sides, Vec::new()).map(Cow::Owned)
    }
}
