//! Reads any profiler's output into one weighted-stack model, and writes callgrind, folded stacks,
//! speedscope JSON, pprof and flame graphs.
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
//! | `svg` | Flame graphs, through inferno, which is under the CDDL |
//! | `source-maps` | `Transform::SourceMap` |
//! | `cli` | The `profconv` binary, and both of the above |

#![forbid(unsafe_code)]
// Some of the model serves only reports and flame graphs. The full build checks for dead code.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod address_space;
#[cfg(feature = "svg")]
mod amount;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod error;
mod formats;
mod input;
mod limits;
mod model;
mod output;
mod read;
#[cfg(feature = "cli")]
mod report;
mod text;
mod transform;
mod warning;

pub use error::{Error, ErrorKind, Position, Result};
pub use formats::Format;
#[cfg(feature = "svg")]
pub use formats::svg::{FlameGraph, Palette};
pub use model::{
    Cost, FrameId, Metric, MetricId, Profile, ProfileBuilder, StackId, Symbol, Thread, ThreadId,
    Unit,
};
pub use output::{OutputFormat, WriteOptions, write};
pub use read::{ReadOptions, read};
pub use transform::{Merger, Pattern, Transform};
pub use warning::{Warning, WarningKind};
