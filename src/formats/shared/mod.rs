//! Building blocks that several readers use. Whole stacks and call graphs need none: the
//! [`ProfileBuilder`](crate::ProfileBuilder) takes those as they are.

pub(super) mod bpf_stack;
pub(super) mod captions;
pub(super) mod caveats;
pub(super) mod code_map;
pub(super) mod dtrace_notice;
pub(super) mod heading;
pub(super) mod heap_metrics;
pub(super) mod idle_stacks;
pub(super) mod indented_tree;
pub(super) mod interval;
pub(super) mod locations;
pub(super) mod metric_names;
pub(super) mod open_calls;
pub(super) mod open_names;
pub(crate) mod perf_events;
pub(crate) mod perf_symbols;
pub(super) mod pprof_heading;
pub(super) mod rounder;
pub(super) mod source_files;
pub(super) mod thread_dumps;
pub(super) mod timeline_json;
pub(super) mod valgrind_stack;
pub(super) mod viewers;
