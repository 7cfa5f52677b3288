//! The options that every command shares: what to read, and what to do with it first.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::values::{format_parser, percentage, seconds};
use crate::{Format, Pattern};

/// Everything between the input files and the profile that is written or reported.
#[derive(Args)]
pub(in crate::cli) struct LoadArgs {
    #[command(flatten)]
    pub(in crate::cli) read: ReadArgs,
    #[command(flatten)]
    pub(in crate::cli) select: SelectArgs,
    #[command(flatten)]
    pub(in crate::cli) reshape: ReshapeArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub(in crate::cli) struct ReadArgs {
    /// The input format, in place of detection; `profconv formats` lists them
    #[arg(short, long, value_name = "FORMAT", value_parser = format_parser(Format::is_readable), hide_possible_values = true)]
    pub(in crate::cli) from: Option<&'static Format>,
    /// The metric to show; `profconv info` lists them
    #[arg(short, long, value_name = "NAME")]
    pub(in crate::cli) metric: Option<String>,
    /// Divide merged inputs by their number
    #[arg(long)]
    pub(in crate::cli) average: bool,
    /// Stop after this many profiles
    #[arg(long, value_name = "N")]
    pub(in crate::cli) file_limit: Option<NonZeroUsize>,
    /// Leave Rust and C++ symbols mangled
    #[arg(long)]
    pub(in crate::cli) no_demangle: bool,
    /// Give minified JavaScript its original names, files and lines
    #[arg(long, value_name = "FILE|DIR")]
    pub(in crate::cli) source_map: Vec<PathBuf>,
    /// Fail on damaged input instead of salvaging it
    #[arg(long)]
    pub(in crate::cli) strict: bool,
    /// Print no warnings, progress or summary
    #[arg(short, long)]
    pub(in crate::cli) quiet: bool,
    /// The number of threads [default: all cores]
    #[arg(short, long, value_name = "N")]
    pub(in crate::cli) jobs: Option<NonZeroUsize>,
}

#[derive(Args)]
#[command(next_help_heading = "Selecting")]
pub(in crate::cli) struct SelectArgs {
    /// Keep this process; may be repeated
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub(in crate::cli) pid: Vec<i64>,
    /// Keep the threads whose name or id matches
    #[arg(long, value_name = "REGEX")]
    pub(in crate::cli) thread: Option<Pattern>,
    /// Keep the main thread; in a DevTools trace, that of the inspected page
    #[arg(long)]
    pub(in crate::cli) main_thread: bool,
    /// Keep a stretch of time, in seconds from the first sample
    #[arg(long, num_args = 2, action = clap::ArgAction::Set, value_names = ["FROM", "TO"], value_parser = seconds)]
    pub(in crate::cli) window: Vec<Duration>,
    /// Drop idle samples
    #[arg(long)]
    pub(in crate::cli) no_idle: bool,
    /// Keep samples that pass through a matching function, file or module
    #[arg(long, value_name = "REGEX")]
    pub(in crate::cli) focus: Vec<Pattern>,
    /// Drop samples that pass through one
    #[arg(long, value_name = "REGEX")]
    pub(in crate::cli) ignore: Vec<Pattern>,
}

#[derive(Args)]
#[command(next_help_heading = "Reshaping")]
pub(in crate::cli) struct ReshapeArgs {
    /// Take matching frames out of their stacks; their weight goes to the caller
    #[arg(long, value_name = "REGEX")]
    pub(in crate::cli) hide: Vec<Pattern>,
    /// Charge each sample to its nearest frame in your own code
    #[arg(long)]
    pub(in crate::cli) app_only: bool,
    /// What counts as your own code; implies --app-only
    #[arg(long, value_name = "REGEX")]
    pub(in crate::cli) app: Option<Pattern>,
    /// Fold recursive calls into the first
    #[arg(long)]
    pub(in crate::cli) collapse_recursion: bool,
    /// Turn stacks upside down, so that the hottest functions are the roots
    #[arg(long)]
    pub(in crate::cli) invert: bool,
    /// Fold subtrees under this percentage of the total into their parent
    #[arg(long, value_name = "P", value_parser = percentage)]
    pub(in crate::cli) min_percent: Option<f64>,
    /// Treat all threads as one
    #[arg(long)]
    pub(in crate::cli) merge_threads: bool,
}
