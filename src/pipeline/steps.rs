//! The transforms that a [`Pipeline`](super::Pipeline) applies, and the order in which it does.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use crate::base::error::Result;
use crate::model::Profile;
use crate::transform::{self, Pattern, Transform};

/// Which samples to keep. The default keeps them all.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// See [`Transform::Processes`].
    pub processes: Vec<i64>,
    /// See [`Transform::Threads`].
    pub threads: Option<Pattern>,
    /// See [`Transform::MainThread`].
    pub main_thread: bool,
    /// See [`Transform::Window`]. It is taken from each input by that input's own clock.
    pub window: Option<Range<Duration>>,
    /// See [`Transform::Measure`]. Every input must have the name.
    pub measure: Option<String>,
    /// See [`Transform::NoIdle`].
    pub no_idle: bool,
    /// Keys and patterns. A sample must have a match for every key, by any of that key's patterns.
    pub labels: Vec<(String, Pattern)>,
    /// See [`Transform::IgnoreLabel`].
    pub ignored_labels: Vec<(String, Pattern)>,
    /// Keeps the samples that any of these matches. See [`Transform::Focus`].
    pub focus: Vec<Pattern>,
    /// See [`Transform::Ignore`].
    pub ignore: Vec<Pattern>,
}

/// How to move weight between stacks. The default leaves it where it is.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Reshaping {
    /// See [`Transform::Hide`].
    pub hide: Vec<Pattern>,
    /// See [`Transform::AppOnly`].
    pub app_only: bool,
    /// See [`Transform::App`].
    pub app: Option<Pattern>,
    /// See [`Transform::ShortNames`].
    pub short_names: bool,
    /// See [`Transform::CollapseRecursion`].
    pub collapse_recursion: bool,
    /// See [`Transform::MergeThreads`].
    pub merge_threads: bool,
    /// See [`Transform::Invert`].
    pub invert: bool,
    /// Keys of labels, the outermost root first. See [`Transform::LabelRoot`].
    pub label_roots: Vec<String>,
    /// See [`Transform::MinPercent`].
    pub min_percent: Option<f64>,
}

impl Selection {
    /// Keeps the processes, threads and labels that were asked for, and drops idle samples.
    pub(super) fn select_threads(&self, profile: Profile) -> Result<Profile> {
        let mut steps = Vec::new();
        if !self.processes.is_empty() {
            steps.push(Transform::Processes(self.processes.clone()));
        }
        steps.extend(self.threads.clone().map(Transform::Threads));
        let profile = steps.iter().try_fold(profile, Profile::apply).map_err(|error| {
            if self.window.is_some() { error.within("within the window") } else { error }
        })?;
        let profile = self.select_labels(profile)?;
        if self.no_idle { profile.apply(&Transform::NoIdle) } else { Ok(profile) }
    }

    fn select_labels(&self, mut profile: Profile) -> Result<Profile> {
        let mut patterns: BTreeMap<&str, Vec<Pattern>> = BTreeMap::new();
        for (key, pattern) in &self.labels {
            patterns.entry(key).or_default().push(pattern.clone());
        }
        for (key, patterns) in patterns {
            profile = transform::by_label::keep(profile, key, &patterns)?;
        }
        for (key, pattern) in self.ignored_labels.iter().cloned() {
            profile = profile.apply(&Transform::IgnoreLabel(key, pattern))?;
        }
        Ok(profile)
    }

    /// Keeps the stacks that were asked for.
    pub(super) fn select_stacks(&self, mut profile: Profile) -> Result<Profile> {
        profile.about.history.filters.extend(self.describe());
        if !self.focus.is_empty() {
            profile = transform::focus(profile, &self.focus)?;
        }
        for pattern in &self.ignore {
            profile = profile.apply(&Transform::Ignore(pattern.clone()))?;
        }
        Ok(profile)
    }
}

impl Reshaping {
    pub(super) fn apply(&self, mut profile: Profile) -> Result<Profile> {
        profile.about.history.filters.extend(self.describe());
        let mut steps: Vec<_> = self.hide.iter().cloned().map(Transform::Hide).collect();
        let app = self.app.clone().map(Transform::App);
        steps.extend(app.or(self.app_only.then_some(Transform::AppOnly)));
        steps.extend(self.short_names.then_some(Transform::ShortNames));
        steps.extend(self.collapse_recursion.then_some(Transform::CollapseRecursion));
        steps.extend(self.merge_threads.then_some(Transform::MergeThreads));
        steps.extend(self.invert.then_some(Transform::Invert));
        steps.extend(self.label_roots.iter().rev().cloned().map(Transform::LabelRoot));
        steps.extend(self.min_percent.map(Transform::MinPercent));
        steps.iter().try_fold(profile, Profile::apply)
    }
}
