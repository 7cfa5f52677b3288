//! Reads any profiler's output into one weighted-stack model, and writes it for any viewer: as
//! callgrind, folded stacks, speedscope JSON, pprof, a flame graph, an HTML report and more.
//!
//! ```
//! use profconv::{OutputFormat, Pattern, Transform};
//!
//! let profile = profconv::read("examples/orders.cpuprofile")?;
//! let profile = profile.apply(&Transform::Focus(Pattern::new("^checkout$")?))?;
//! let mut callgrind = Vec::new();
//! profconv::write(&profile, OutputFormat::Callgrind, &mut callgrind)?;
//! assert!(callgrind.starts_with(b"# callgrind format"));
//! # Ok::<(), profconv::Error>(())
//! ```
//!
//! - [`read()`] and [`ReadOptions`] give a [`Profile`] from any [`Format`], and a [`ProfileBuilder`]
//!   gives one from your own samples.
//! - [`Profile::apply`] selects and reshapes, and a [`Merger`] sums.
//! - [`write()`] and [`WriteOptions`] write an [`OutputFormat`], and [`Profile::functions`] gives the
//!   costs as numbers.
//! - [`Profile::samples`] walks the stacks, and [`Top`] and [`Diff`] are reports as data.
//! - A [`Pipeline`] does all that the command does with files and directories.
//!
//! The library never prints or exits. A failure is an [`Error`], and whatever was skipped, repaired
//! or estimated is a [`Warning`], from [`Profile::warnings`] or returned by the writer.
//!
//! # Features
//!
//! All are on by default.
//!
//! | Feature | Adds |
//! |---|---|
//! | `svg` | Flame graphs, written and read |
//! | `source-maps` | `Transform::SourceMap` |
//! | `symbols` | Reading `perf.data` without perf, and names for profiles that have only addresses |
//! | `cli` | The `profconv` binary, and all of the above |

mod analysis;
mod base;
mod formats;
mod input;
mod model;
mod pipeline;
mod symbols;
mod transform;

pub use analysis::Cost;
pub use analysis::gate::{Doubt, Finding, Gate, Outcome, RunCounts, Scope, Verdict};
pub use analysis::report::{Change, Diff, FunctionChange, Status};
pub use analysis::report::{Costs, Info, PerMetric, Report, Style, Tree, TreeNode, TreeOptions};
pub use analysis::report::{FunctionRow, GroupRow, Grouping, LineRow, Ranking, Top, TopOptions};
pub use analysis::report::{ListOptions, ListedFunction, ListedLine, Listing};
pub use base::advice::Advice;
pub use base::error::{Error, ErrorKind, Position, Result};
pub use base::text::printable;
pub use base::warning::{Warning, WarningKind};
pub use formats::OutputFormat;
pub use formats::api::{Detail, Format, Viewer, WriteOptions};
pub use formats::file_names::file_stem;
#[cfg(feature = "svg")]
pub use formats::{FlameGraph, Palette};
pub use input::Tolerance;
pub use model::{FrameId, MetricId, ProfileBuilder, StackId, ThreadId};
pub use model::{Label, LabelValue, NewSample, Sample, StackFrame};
pub use model::{Measure, Metric, Profile, Symbol, Thread, Unit};
pub use pipeline::{CompareOptions, Comparison};
pub use pipeline::{FileOutcome, is_recording};
pub use pipeline::{InputFile, Pipeline, Reshaping, Selection};
pub use pipeline::{ReadOptions, read, read_bytes, write};
pub use symbols::short_name;
pub use transform::SourceTree;
pub use transform::{Merger, Pattern, Transform};
