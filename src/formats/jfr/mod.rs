//! Java Flight Recorder files, from the JDK or async-profiler. A file is a series of chunks, and
//! each describes its own types. `jfr print` shows a sample as:
//!
//! ```text
//! jdk.ExecutionSample {
//!   startTime = 20:01:36.753
//!   sampledThread = "main" (javaThreadId = 1)
//!   state = "STATE_RUNNABLE"
//!   stackTrace = [ Shop.burn(long) line: 4 ... ]
//! }
//! ```

mod chunk;
mod cursor;
mod events;
mod metadata;
mod read;
mod samplers;
mod settings;
mod stacks;
mod value;

use super::api::{Detail, Format, Match, Reader, Syntax};

pub(super) const FORMAT: Format = Format {
    name: "jfr",
    summary: "Java Flight Recorder: the JDK, async-profiler",
    page: include_str!("../../../formats/jfr.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::Threads, Detail::TimeOrder],
    reader: Some(Reader::new(
        Syntax::Binary,
        |probe| Match::Certain.when(probe.bytes.starts_with(chunk::MAGIC)),
        read::read,
    )),
    writer: None,
};
