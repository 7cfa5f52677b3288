//! Reads any profiler's output into one weighted-stack model, and writes callgrind, folded stacks,
//! speedscope JSON, pprof and flame graphs.

#![allow(dead_code, unused_imports)]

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
