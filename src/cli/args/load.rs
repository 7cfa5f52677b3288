//! The options that every command shares: what to read, and what to do with it first.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::Args;

use super::values::{
    existing_file, existing_folder, format_parser, label_pattern, percentage, seconds,
};
use crate::cli::Usage;
use crate::cli::console::Console;
use profconv::{
    Format, Pattern, Pipeline, ReadOptions, Reshaping, Selection, SourceTree, Tolerance,
};

/// Everything between the input files and the profile that is written or reported.
#[derive(Args)]
pub(in crate::cli) struct LoadArgs {
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    select: SelectArgs,
    #[command(flatten)]
    reshape: ReshapeArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Reading")]
struct ReadArgs {
    /// The input format, in place of detection; `profconv formats` lists them
    #[arg(short, long, value_name = "FORMAT", value_parser = format_parser(Format::is_readable), hide_possible_values = true)]
    from: Option<&'static Format>,
    /// The metric to show; `profconv info` lists them
    #[arg(short, long, value_name = "NAME")]
    metric: Option<String>,
    /// Divide merged inputs by their number
    #[arg(long)]
    average: bool,
    /// Stop after this many profiles; 0 for no limit
    #[arg(long, value_name = "N")]
    file_limit: Option<usize>,
    /// Leave Rust and C++ symbols mangled
    #[arg(long)]
    no_demangle: bool,
    /// Charge inlined code to the function that holds it
    #[arg(long)]
    no_inline: bool,
    /// Look for binaries under this folder, as the root of the machine that was profiled
    #[arg(long, value_name = "DIR", value_parser = existing_folder)]
    symfs: Option<PathBuf>,
    /// Name kernel code from this copy of that machine's /proc/kallsyms
    #[arg(long, value_name = "FILE", value_parser = existing_file)]
    kallsyms: Option<PathBuf>,
    /// Give minified JavaScript its original names, files and lines
    #[arg(long, value_name = "FILE|DIR")]
    source_map: Vec<PathBuf>,
    /// Look for source files here, by the longest ending of their paths; may be repeated
    #[arg(long, value_name = "DIR")]
    source: Vec<PathBuf>,
    /// Fail on any damage, even a cut tail or other text around the data
    #[arg(long, conflicts_with = "salvage")]
    strict: bool,
    /// Keep what is whole in an input that is damaged in the middle, instead of failing
    #[arg(long)]
    salvage: bool,
    /// Print no warnings, progress or summary
    #[arg(short, long)]
    quiet: bool,
    /// The number of threads [default: all cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

#[derive(Args)]
#[command(next_help_heading = "Selecting")]
struct SelectArgs {
    /// Keep this process; may be repeated
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pid: Vec<i64>,
    /// Keep the threads whose name or id matches
    #[arg(long, value_name = "REGEX")]
    thread: Option<Pattern>,
    /// Keep the main thread; in a DevTools trace, that of the inspected page
    #[arg(long)]
    main_thread: bool,
    /// Keep a stretch of time, in seconds from the first sample
    #[arg(long, num_args = 2, action = clap::ArgAction::Set, value_names = ["FROM", "TO"], value_parser = seconds)]
    window: Vec<Duration>,
    /// Keep the time within each performance.measure range of this name
    #[arg(long, value_name = "NAME")]
    measure: Option<String>,
    /// Keep the samples whose label matches; may be repeated
    #[arg(long, value_name = "KEY=REGEX", value_parser = label_pattern)]
    label: Vec<(String, Pattern)>,
    /// Drop the samples whose label matches; may be repeated
    #[arg(long, value_name = "KEY=REGEX", value_parser = label_pattern)]
    ignore_label: Vec<(String, Pattern)>,
    /// Drop idle samples
    #[arg(long)]
    no_idle: bool,
    /// Keep samples that pass through a matching function, file or module
    #[arg(long, value_name = "REGEX")]
    focus: Vec<Pattern>,
    /// Drop samples that pass through one
    #[arg(long, value_name = "REGEX")]
    ignore: Vec<Pattern>,
}

#[derive(Args)]
#[command(next_help_heading = "Reshaping")]
struct ReshapeArgs {
    /// Take matching frames out of their stacks; their weight goes to the caller
    #[arg(long, value_name = "REGEX")]
    hide: Vec<Pattern>,
    /// Charge each sample to its nearest frame in your own code
    #[arg(long)]
    app_only: bool,
    /// What counts as your own code; implies --app-only
    #[arg(long, value_name = "REGEX")]
    app: Option<Pattern>,
    /// Rewrite names and paths, with $1 for a group; what then coincides is one function
    #[arg(long, num_args = 2, value_names = ["REGEX", "TEXT"], allow_hyphen_values = true)]
    rename: Vec<String>,
    /// Give each sample that has this label a root frame KEY=VALUE; may be repeated
    #[arg(long, value_name = "KEY")]
    label_root: Vec<String>,
    /// Drop template arguments, parameter lists and return types from names
    #[arg(long)]
    short_names: bool,
    /// Fold recursive calls into the first
    #[arg(long)]
    collapse_recursion: bool,
    /// Turn stacks upside down, so that the hottest functions are the roots
    #[arg(long)]
    invert: bool,
    /// Fold subtrees under this percentage of the total into their parent
    #[arg(long, value_name = "P", value_parser = percentage)]
    min_percent: Option<f64>,
    /// Treat all threads as one
    #[arg(long)]
    merge_threads: bool,
}

impl LoadArgs {
    pub(in crate::cli) fn console(&self) -> Console {
        Console { quiet: self.read.quiet, bytes_read: Arc::default() }
    }

    /// A pipeline that does what the options ask for, and shows its progress on `console`.
    pub(in crate::cli) fn pipeline(&self, console: &Console) -> Result<Pipeline> {
        let mut pipeline = Pipeline::default();
        pipeline.read = self.read.options().count_bytes(Arc::clone(&console.bytes_read));
        pipeline.metric.clone_from(&self.read.metric);
        pipeline.average = self.read.average;
        pipeline.file_limit = self.read.file_limit.and_then(NonZeroUsize::new);
        pipeline.source_maps.clone_from(&self.read.source_map);
        if !self.read.source.is_empty() {
            pipeline.sources = Some(SourceTree::new(&self.read.source)?);
        }
        for [pattern, text] in self.reshape.rename.as_chunks().0 {
            let pattern =
                Pattern::new(pattern).map_err(|error| Usage(format!("--rename: {error}")))?;
            pipeline.renames.push((pattern, text.clone()));
        }
        pipeline.selection = self.select.selection()?;
        pipeline.reshaping = self.reshape.reshaping();
        Ok(pipeline)
    }
}

impl ReadArgs {
    fn options(&self) -> ReadOptions {
        let tolerance = match (self.strict, self.salvage) {
            (true, _) => Tolerance::Strict,
            (_, true) => Tolerance::Salvage,
            _ => Tolerance::Edges,
        };
        let mut options =
            ReadOptions::new().demangle(!self.no_demangle).tolerance(tolerance).addresses(false);
        options = options.inlined_frames(!self.no_inline);
        if let Some(folder) = &self.symfs {
            options = options.symfs(folder);
        }
        if let Some(file) = &self.kallsyms {
            options = options.kallsyms(file);
        }
        if let Some(format) = self.from {
            options = options.format(format);
        }
        if let Some(jobs) = self.jobs {
            options = options.jobs(jobs);
        }
        options
    }
}

impl SelectArgs {
    fn selection(&self) -> Result<Selection> {
        let mut selection = Selection::default();
        selection.processes.clone_from(&self.pid);
        selection.threads.clone_from(&self.thread);
        selection.main_thread = self.main_thread;
        selection.window = match self.window[..] {
            [] => None,
            [from, to] if from < to => Some(from..to),
            _ => bail!(Usage("--window FROM TO: FROM must be less than TO".to_owned())),
        };
        selection.labels.clone_from(&self.label);
        selection.ignored_labels.clone_from(&self.ignore_label);
        selection.measure.clone_from(&self.measure);
        selection.no_idle = self.no_idle;
        selection.focus.clone_from(&self.focus);
        selection.ignore.clone_from(&self.ignore);
        Ok(selection)
    }
}

impl ReshapeArgs {
    fn reshaping(&self) -> Reshaping {
        let mut reshaping = Reshaping::default();
        reshaping.hide.clone_from(&self.hide);
        reshaping.app_only = self.app_only;
        reshaping.app.clone_from(&self.app);
        reshaping.short_names = self.short_names;
        reshaping.collapse_recursion = self.collapse_recursion;
        reshaping.label_roots.clone_from(&self.label_root);
        reshaping.invert = self.invert;
        reshaping.min_percent = self.min_percent;
        reshaping.merge_threads = self.merge_threads;
        reshaping
    }
}
