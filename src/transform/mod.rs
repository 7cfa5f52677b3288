//! Operations on the model. Each works the same for every input and output format.

mod app_code;
mod app_code_rules;
mod baseline;
pub(crate) mod by_label;
mod clean_urls;
mod compare;
mod demangle;
mod estimate;
mod flat_table;
mod matching;
mod merge;
mod metric_matching;
mod pattern;
mod rename;
mod reshape;
mod saved_idle;
mod saved_labels;
mod scale;
mod select;
mod short_names;
#[cfg(feature = "source-maps")]
mod source_map;
mod source_tree;
mod stable_functions;
#[cfg(feature = "symbols")]
mod symbolize;
mod window;

use std::num::NonZeroU64;
use std::time::Duration;

pub use merge::Merger;
pub(crate) use merge::PartialMetrics;
pub use pattern::Pattern;
pub use source_tree::SourceTree;

pub(crate) use app_code::frames as app_frames;
pub(crate) use clean_urls::clean_urls;
pub(crate) use demangle::demangle;
pub(crate) use estimate::estimate_stacks;
pub(crate) use reshape::{calls_without_callers, no_inline};
pub(crate) use stable_functions::stable_functions;
#[cfg(feature = "symbols")]
pub(crate) use symbolize::symbolize;
pub(crate) use {
    baseline::restore_baseline,
    compare::{Overlay, Runs, align_metrics},
    matching::adopt_paths,
    scale::{Fraction, scale},
    select::main_threads,
};

use self::flat_table::{Inclusive, through_stacks};
use crate::base::error::Result;
use crate::model::Profile;

/// A way of selecting from a profile or reshaping it. See [`Profile::apply`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Transform {
    /// Keeps the processes with these ids.
    Processes(Vec<i64>),
    /// Keeps the threads whose name matches, or whose whole id does.
    Threads(Pattern),
    /// Keeps the main thread of each process; in a DevTools trace, that of the inspected page.
    MainThread,
    /// Keeps a stretch of time, counted from the first sample. The end is not part of it.
    /// The profile must have been read with [`time_order`](crate::ReadOptions::time_order).
    Window(std::ops::Range<Duration>),
    /// Keeps the stretches of time that the program marked with this name, as a page does with
    /// `performance.measure`. Like a window, it needs time order.
    Measure(String),
    /// Drops idle samples.
    NoIdle,
    /// Keeps the samples that have a frame whose function, file or module matches.
    Focus(Pattern),
    /// Drops the samples that have such a frame.
    Ignore(Pattern),
    /// Keeps the samples that have a label with this key, and a value that matches.
    Label(String, Pattern),
    /// Drops the samples that have such a label.
    IgnoreLabel(String, Pattern),
    /// Gives each sample that has a label with this key a root frame `KEY=VALUE`.
    LabelRoot(String),
    /// Replaces each match in names, files and modules by the text, in which `$1` is the first
    /// group. Functions that then coincide become one.
    Rename(Pattern, String),
    /// Gives each source file the local path at which the tree has it.
    Sources(SourceTree),
    /// Turns weight that came as a call graph into estimated stacks.
    EstimateStacks,
    /// Takes the frames that match out of their stacks. Their weight stays, with the caller.
    Hide(Pattern),
    /// Takes out every frame that is not the user's own code.
    AppOnly,
    /// Takes out every frame but those that match, which are the user's own code.
    App(Pattern),
    /// Drops template and generic arguments, parameter lists and return types from names. What then
    /// shares a name, a module and a file is one function.
    ShortNames,
    /// Folds each call of a function that is already on the stack back into its first call.
    CollapseRecursion,
    /// Turns every stack upside down, so that the hottest functions are the roots.
    Invert,
    /// Folds subtrees under this percentage of the total into their parent.
    MinPercent(f64),
    /// Forgets which thread each sample came from.
    MergeThreads,
    /// Divides every weight, rounding so that each total is the rounded quotient.
    Divide(NonZeroU64),
    /// Gives minified JavaScript its original names, files and lines, from a source map or a
    /// directory of them.
    #[cfg(feature = "source-maps")]
    SourceMap(std::path::PathBuf),
}

impl Profile {
    /// The profile after a transform. A pattern that matches nothing adds a warning.
    ///
    /// # Errors
    /// If the profile lacks what the transform needs, such as times for a window.
    pub fn apply(self, transform: &Transform) -> Result<Self> {
        match transform {
            Transform::Processes(ids) => select::processes(self, ids),
            Transform::Threads(pattern) => select::threads(self, pattern),
            Transform::MainThread => select::main_thread(self),
            Transform::Window(range) => window::window(self, range),
            Transform::Measure(name) => window::measure(self, name),
            Transform::NoIdle => select::no_idle(self),
            Transform::Focus(pattern) => focus(self, std::slice::from_ref(pattern)),
            Transform::Ignore(pattern) => {
                through_stacks(self, Inclusive::Unknown, |stacks| select::ignore(stacks, pattern))
            }
            Transform::Label(key, pattern) => {
                by_label::keep(self, key, std::slice::from_ref(pattern))
            }
            Transform::IgnoreLabel(key, pattern) => by_label::ignore(self, key, pattern),
            Transform::LabelRoot(key) => by_label::add_roots(self, key),
            Transform::Rename(pattern, text) => rename::rename(self, pattern, text),
            Transform::Sources(tree) => source_tree::localise(self, tree),
            Transform::EstimateStacks => with_stacks(self),
            Transform::Hide(pattern) => {
                through_stacks(self, Inclusive::Kept, |stacks| reshape::hide(stacks, pattern))
            }
            Transform::AppOnly => {
                through_stacks(self, Inclusive::Kept, |stacks| reshape::app_only(stacks, None))
            }
            Transform::App(pattern) => through_stacks(self, Inclusive::Kept, |stacks| {
                reshape::app_only(stacks, Some(pattern))
            }),
            Transform::ShortNames => short_names::shorten(self),
            Transform::CollapseRecursion => {
                through_stacks(self, Inclusive::Kept, reshape::collapse_recursion)
            }
            Transform::Invert => through_stacks(self, Inclusive::Kept, reshape::invert),
            Transform::MinPercent(percent) => {
                let metrics = [self.default_metric];
                through_stacks(self, Inclusive::Kept, |stacks| {
                    reshape::min_percent(stacks, *percent, &metrics)
                })
            }
            Transform::MergeThreads => reshape::merge_threads(self),
            Transform::Divide(divisor) => {
                scale(self, Fraction { numerator: 1, denominator: divisor.get() })
            }
            #[cfg(feature = "source-maps")]
            Transform::SourceMap(path) => source_map::apply(self, path),
        }
    }
}

/// Keeps the samples that any of the patterns matches.
pub(crate) fn focus(profile: Profile, patterns: &[Pattern]) -> Result<Profile> {
    through_stacks(profile, Inclusive::Unknown, |stacks| select::focus(stacks, patterns))
}

/// The profile with its call graph, if it has one, turned into stacks.
pub(crate) fn with_stacks(mut profile: Profile) -> Result<Profile> {
    if profile.graph.is_empty() {
        return Ok(profile);
    }
    let mut warnings = std::mem::take(&mut profile.warnings);
    let mut estimated = estimate_stacks(&profile, &mut warnings)?;
    estimated.warnings = warnings;
    Ok(estimated)
}
