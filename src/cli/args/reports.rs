//! The arguments of the commands that print a report.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use profconv::{Grouping, Pattern, Ranking, Style};

use super::values::{percentage, ranking_parser};
use super::{FlameArgs, Inputs, LoadArgs, OutputArgs};

#[derive(Args)]
pub(in crate::cli) struct TopArgs {
    #[command(flatten)]
    pub(in crate::cli) inputs: Inputs,
    #[command(flatten)]
    pub(in crate::cli) table: TableArgs,
    /// Show one table, in this order
    #[arg(long, value_name = "BY", value_parser = ranking_parser(), help_heading = "Report")]
    pub(in crate::cli) sort: Option<Ranking>,
    /// Show the cost of each source line
    #[arg(long, help_heading = "Report")]
    pub(in crate::cli) lines: bool,
    /// Sum by module, file, thread or label:KEY
    #[arg(long, value_name = "GROUP", conflicts_with_all = ["lines", "function"], help_heading = "Report")]
    pub(in crate::cli) by: Option<Grouping>,
    /// Show the callers and callees of matching functions
    #[arg(long, value_name = "REGEX", help_heading = "Report")]
    pub(in crate::cli) function: Option<Pattern>,
    #[command(flatten)]
    pub(in crate::cli) report: ReportArgs,
}

#[derive(Args)]
pub(in crate::cli) struct ProfileArgs {
    #[command(flatten)]
    pub(in crate::cli) inputs: Inputs,
    #[command(flatten)]
    pub(in crate::cli) report: ReportArgs,
}

#[derive(Args)]
pub(in crate::cli) struct ListArgs {
    #[command(flatten)]
    pub(in crate::cli) inputs: Inputs,
    /// The functions to list
    #[arg(value_name = "REGEX")]
    pub(in crate::cli) pattern: Pattern,
    /// The most functions to list; 0 for all
    #[arg(short = 'n', long, value_name = "N", default_value_t = 0, help_heading = "Report")]
    limit: usize,
    #[command(flatten)]
    pub(in crate::cli) report: ReportArgs,
}

#[derive(Args)]
pub(in crate::cli) struct DiffArgs {
    /// The baseline: a profile or a directory of them
    pub(in crate::cli) old: PathBuf,
    /// The profile or directory to compare with it
    pub(in crate::cli) new: PathBuf,
    #[command(flatten)]
    pub(in crate::cli) table: TableArgs,
    #[command(flatten)]
    pub(in crate::cli) style: StyleArgs,
    /// Scale OLD to NEW's total, before --focus and --ignore
    #[arg(long, help_heading = "Report")]
    pub(in crate::cli) normalize: bool,
    #[command(flatten)]
    pub(in crate::cli) gate: GateArgs,
    #[command(flatten)]
    pub(in crate::cli) outputs: OutputArgs,
    #[command(flatten)]
    pub(in crate::cli) flame: FlameArgs,
    #[command(flatten)]
    pub(in crate::cli) load: LoadArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Gate")]
pub(in crate::cli) struct GateArgs {
    /// Exit with 3 if the total, idle aside, grew by more than this
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    pub(in crate::cli) fail_above: Option<f64>,
    /// Take each file or subfolder as one run, and exit with 3 if the total or a function grew by
    /// more than this and by more than noise explains
    #[arg(long, value_name = "PERCENT", value_parser = percentage, conflicts_with = "normalize")]
    pub(in crate::cli) fail_on_regression: Option<f64>,
    /// Judge only functions with this percentage of the total
    #[arg(long, value_name = "PERCENT", value_parser = percentage, default_value_t = 1.0, requires = "fail_on_regression")]
    pub(in crate::cli) min_share: f64,
}

/// What every report on one profile takes.
#[derive(Args)]
#[command(next_help_heading = "Report")]
pub(in crate::cli) struct ReportArgs {
    #[command(flatten)]
    pub(in crate::cli) style: StyleArgs,
    /// Write the report to this file. A name that ends in .json, .md or .csv gives the style
    #[arg(short, long, value_name = "FILE")]
    pub(in crate::cli) output: Option<PathBuf>,
    /// Replace an existing file even if it is a recording
    #[arg(long, requires = "output")]
    pub(in crate::cli) force: bool,
    #[command(flatten)]
    pub(in crate::cli) load: LoadArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Report")]
pub(in crate::cli) struct StyleArgs {
    /// Print JSON
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
    /// Print Markdown
    #[arg(long)]
    markdown: bool,
    /// On a terminal, show whole names and paths instead of fitting its width
    #[arg(long)]
    wide: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Report")]
pub(in crate::cli) struct TableArgs {
    /// Rows per table; 0 for all
    #[arg(short = 'n', long, value_name = "N", default_value_t = 20)]
    limit: usize,
    /// Print CSV
    #[arg(long, conflicts_with_all = ["json", "markdown"])]
    csv: bool,
}

impl StyleArgs {
    /// The style that the options ask for, or else the one that suits where the report goes.
    pub(in crate::cli) fn style(&self, file: Option<&Path>) -> Style {
        if self.json {
            Style::Json
        } else if self.markdown {
            Style::Markdown
        } else if let Some(file) = file.filter(|file| *file != Path::new("-")) {
            style_of_file(file)
        } else {
            let columns = terminal_width().filter(|_| !self.wide);
            columns.map_or(Style::Text, |columns| Style::Terminal { columns })
        }
    }
}

fn style_of_file(file: &Path) -> Style {
    let name = file.to_string_lossy().to_lowercase();
    let name = name.trim_end_matches(".gz");
    let styles = [(".json", Style::Json), (".md", Style::Markdown), (".csv", Style::Csv)];
    styles.iter().find(|(ending, _)| name.ends_with(ending)).map_or(Style::Text, |it| it.1)
}

/// The width of standard output, if it is a terminal. `COLUMNS` overrides it, as POSIX says.
fn terminal_width() -> Option<usize> {
    let stated = std::env::var("COLUMNS").ok().and_then(|text| text.parse().ok());
    let measured =
        || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    io::stdout().is_terminal().then(|| stated.filter(|&it| it > 0).or_else(measured).unwrap_or(80))
}

impl TableArgs {
    pub(in crate::cli) fn limit(&self) -> usize {
        all_if_zero(self.limit)
    }

    /// CSV if it was asked for, and otherwise this style.
    pub(in crate::cli) fn style_or(&self, style: Style) -> Style {
        if self.csv { Style::Csv } else { style }
    }
}

impl ListArgs {
    pub(in crate::cli) fn limit(&self) -> usize {
        all_if_zero(self.limit)
    }
}

fn all_if_zero(limit: usize) -> usize {
    if limit == 0 { usize::MAX } else { limit }
}
