//! The command line. Help, completions and the man page all come from these definitions.

mod load;
mod reports;
mod values;

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};

pub(super) use self::load::LoadArgs;
pub(super) use self::reports::{DiffArgs, ListArgs, ProfileArgs, ReportArgs, TopArgs};
pub(super) use self::values::usual_file_names;
use self::values::{format_parser, output_format_parser, percentage};
use profconv::{FlameGraph, Format, OutputFormat, Palette};

const EXAMPLES: &str = "\
Examples:
  profconv trace.json -o out.callgrind             Convert for KCachegrind
  profconv app.jfr -o report.html                  Write a whole viewer in one file
  profconv perf.data -o flame.svg --open           Draw a flame graph and show it
  profconv app.cpuprofile -o a.pb.gz -o a.json     pprof and speedscope from one read
  profconv runs/ --average -o mean.folded          Merge a directory
  profconv runs/ --out-dir svg/ -t svg             Convert each file on its own
  profconv top trace.json --main-thread --no-idle  The hottest functions
  profconv list cpu.pprof parse --source .         The hottest lines of a function
  profconv diff old/ new/ --fail-on-regression 10  Fail when anything is over 10% slower

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 a limit of diff was passed.";

/// Convert any profiler's output to an HTML report, a flame graph, callgrind, pprof and more.
#[derive(Parser)]
#[command(
    name = "profconv",
    bin_name = "profconv",
    version,
    after_help = EXAMPLES,
    arg_required_else_help = true,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    max_term_width = 100
)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub(super) command: Option<Command>,
    #[command(flatten)]
    pub(super) convert: ConvertArgs,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Show the hottest functions
    Top(TopArgs),
    /// Show the call tree, with branches under --min-percent (1) summed
    Tree(ProfileArgs),
    /// Show the source of matching functions, with the cost of each line
    List(ListArgs),
    /// Show the format, metrics, duration, processes, threads and labels
    Info(ProfileArgs),
    /// Show what changed between two profiles
    Diff(DiffArgs),
    /// List what is read and written, or show one format's page
    Formats {
        /// The format whose page to show
        #[arg(value_parser = format_parser(|_| true), hide_possible_values = true)]
        name: Option<&'static Format>,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

#[derive(Args)]
pub(super) struct Inputs {
    /// Profiles or directories of them, or - for stdin. Several are merged
    #[arg(value_name = "INPUT", required = true)]
    pub(super) paths: Vec<PathBuf>,
}

#[derive(Args)]
pub(super) struct ConvertArgs {
    #[command(flatten)]
    pub(super) inputs: Inputs,
    #[command(flatten)]
    pub(super) outputs: OutputArgs,
    /// Convert each input on its own, into this directory
    #[arg(long, value_name = "DIR", requires = "to", conflicts_with_all = ["outputs", "average", "open"], help_heading = "Output")]
    pub(super) out_dir: Option<PathBuf>,
    /// With --out-dir, print each input with its outputs and warnings as JSON
    #[arg(long, requires = "out_dir", help_heading = "Output")]
    pub(super) json: bool,
    /// Sum equal stacks in outputs that have a timeline: a small file without time order
    #[arg(long, help_heading = "Output")]
    pub(super) aggregate: bool,
    #[command(flatten)]
    pub(super) flame: FlameArgs,
    /// The colour scheme; `kind` sets kernel, JIT, GC and idle frames apart
    #[arg(long, value_name = "SCHEME", default_value = "kind", help_heading = "Pictures")]
    #[arg(value_parser = PossibleValuesParser::new(Palette::NAMES).try_map(|name| name.parse::<Palette>()))]
    pub(super) colors: Palette,
    /// Draw samples from left to right in time order, without merging
    #[arg(long, help_heading = "Pictures")]
    pub(super) flame_chart: bool,
    #[command(flatten)]
    pub(super) load: LoadArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputArgs {
    #[arg(help = format!(
        "A file to write, or - for stdout; may be repeated. Its name gives the format: {}. \
         A further .gz compresses",
        usual_file_names()
    ))]
    #[arg(short = 'o', long = "output", value_name = "OUTPUT")]
    pub(super) outputs: Vec<PathBuf>,
    /// The output format. Without -o, it goes to stdout. With --out-dir it may be repeated
    #[arg(short, long, value_name = "FORMAT", value_parser = output_format_parser())]
    pub(super) to: Vec<OutputFormat>,
    /// Replace an existing file even if it is a recording
    #[arg(long)]
    pub(super) force: bool,
    /// Start the viewer for each output
    #[arg(long, requires = "outputs")]
    pub(super) open: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Pictures")]
pub(super) struct FlameArgs {
    /// The heading
    #[arg(long, value_name = "TEXT")]
    pub(super) title: Option<String>,
    /// The width in pixels [default: that of the window]
    #[arg(long, value_name = "PIXELS", value_parser = clap::value_parser!(u32).range(100..=1_000_000))]
    pub(super) width: Option<u32>,
    /// Grow downwards from the top
    #[arg(long)]
    pub(super) icicle: bool,
    /// Leave out frames under this percentage of the width; their weight stays in the parent
    #[arg(long, value_name = "PERCENT", value_parser = percentage, default_value_t = 0.01)]
    pub(super) min_width: f64,
    /// The most functions in a call graph for Graphviz, or 0 for all [default: 80]
    #[arg(long, value_name = "N")]
    pub(super) nodes: Option<usize>,
}

impl FlameArgs {
    pub(super) fn look(&self) -> FlameGraph {
        let mut look = FlameGraph::default();
        look.title.clone_from(&self.title);
        look.width = self.width;
        look.icicle = self.icicle;
        look.min_width = self.min_width;
        look
    }
}
