//! The formats. Each is one module here, one line in the [`registry`], one page under `formats/`
//! and its cases under `golden/`.

pub(crate) mod api;
mod async_profiler_html;
pub(crate) mod file_names;
mod gdb;
mod ghc;
mod jstack;
mod output_format;
mod pprof_text;
pub(crate) mod refusal;
mod registry;
mod safari;
mod shared;
mod table;
mod trace;
mod unread_profiles;
mod v8;

mod art_trace;
mod austin;
mod bcc;
mod bpftrace;
mod callgrind;
mod cpuprofile;
mod csv;
mod devtools;
mod dhat;
mod dot;
mod dtrace;
mod dtrace_flow;
mod dtrace_report;
mod firefox;
mod folded;
mod gperftools;
mod gprof;
mod guider;
mod heapprofile;
mod heaptrack;
mod hotshot;
mod html;
mod instruments_text;
mod jfr;
mod luau;
mod massif;
mod nettrace;
mod otlp;
mod perf;
mod perf_data;
mod perfetto;
mod pprof;
mod pstats;
mod pyinstrument;
mod rprof;
mod sample;
mod simpleperf;
mod speedscope;
mod stackprof;
#[cfg(feature = "svg")]
mod svg;
mod trace_event;
mod v8_log;
mod xctrace;
mod xhprof;

pub use registry::OutputFormat;
#[cfg(feature = "svg")]
pub use svg::{FlameGraph, Palette};
