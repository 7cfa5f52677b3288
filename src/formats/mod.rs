//! The registry of formats. Each is one module, one line here, one page and its golden cases.

mod detect;
mod refusal;
mod shared;
mod trace;
mod v8;

#[doc = include_str!("../../formats/bcc.md")]
mod bcc;
#[doc = include_str!("../../formats/bpftrace.md")]
mod bpftrace;
#[doc = include_str!("../../formats/callgrind.md")]
pub(crate) mod callgrind;
#[doc = include_str!("../../formats/cpuprofile.md")]
mod cpuprofile;
#[doc = include_str!("../../formats/devtools.md")]
mod devtools;
#[doc = include_str!("../../formats/dtrace.md")]
mod dtrace;
#[doc = include_str!("../../formats/dtrace-flow.md")]
mod dtrace_flow;
#[doc = include_str!("../../formats/dtrace-report.md")]
mod dtrace_report;
#[doc = include_str!("../../formats/firefox.md")]
mod firefox;
#[doc = include_str!("../../formats/folded.md")]
pub(crate) mod folded;
#[doc = include_str!("../../formats/gperftools.md")]
mod gperftools;
#[doc = include_str!("../../formats/gprof.md")]
mod gprof;
#[doc = include_str!("../../formats/guider.md")]
mod guider;
#[doc = include_str!("../../formats/heapprofile.md")]
mod heapprofile;
#[doc = include_str!("../../formats/hotshot.md")]
mod hotshot;
#[doc = include_str!("../../formats/instruments-text.md")]
mod instruments_text;
#[doc = include_str!("../../formats/jfr.md")]
mod jfr;
#[doc = include_str!("../../formats/luau.md")]
mod luau;
#[doc = include_str!("../../formats/perf.md")]
mod perf;
#[doc = include_str!("../../formats/perf-data.md")]
mod perf_data;
#[doc = include_str!("../../formats/pprof.md")]
pub(crate) mod pprof;
#[doc = include_str!("../../formats/pstats.md")]
mod pstats;
#[doc = include_str!("../../formats/sample.md")]
mod sample;
#[doc = include_str!("../../formats/speedscope.md")]
pub(crate) mod speedscope;
#[doc = include_str!("../../formats/stackprof.md")]
mod stackprof;
#[doc = include_str!("../../formats/svg.md")]
pub(crate) mod svg;
#[doc = include_str!("../../formats/trace-event.md")]
mod trace_event;
#[doc = include_str!("../../formats/xctrace.md")]
mod xctrace;

pub(crate) use detect::read;
#[cfg(feature = "cli")]
pub(crate) use detect::recognises;

use crate::error::Result;
use crate::input::{Input, Probe};
use crate::model::ProfileBuilder;

/// Of two formats that are equally sure of an input, the earlier reads it.
static FORMATS: &[Format] = &[
    perf_data::FORMAT,
    hotshot::FORMAT,
    jfr::FORMAT,
    gperftools::FORMAT,
    pstats::FORMAT,
    pprof::FORMAT,
    speedscope::FORMAT,
    firefox::FORMAT,
    stackprof::FORMAT,
    heapprofile::FORMAT,
    cpuprofile::FORMAT,
    devtools::FORMAT,
    trace_event::FORMAT,
    xctrace::FORMAT,
    callgrind::FORMAT,
    guider::FORMAT,
    gprof::FORMAT,
    sample::FORMAT,
    instruments_text::FORMAT,
    dtrace_flow::FORMAT,
    dtrace_report::FORMAT,
    bpftrace::FORMAT,
    perf::FORMAT,
    bcc::FORMAT,
    dtrace::FORMAT,
    luau::FORMAT,
    folded::FORMAT,
    svg::FORMAT,
];

/// A file format that profconv reads, writes, or both.
#[derive(Debug)]
pub struct Format {
    name: &'static str,
    /// Whose output it is, in a few words.
    summary: &'static str,
    page: &'static str,
    keeps: &'static [Detail],
    reader: Option<Reader>,
}

/// Something that a format can hold beside functions and their self cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Detail {
    Stacks,
    Lines,
    Calls,
    Threads,
    TimeOrder,
}

#[derive(Debug)]
struct Reader {
    detect: fn(&Probe<'_>) -> Match,
    read: fn(&mut Input, &mut ProfileBuilder) -> Result<()>,
    /// Other output before the document is skipped on behalf of such a reader.
    is_json: bool,
}

impl Reader {
    const fn new(
        detect: fn(&Probe<'_>) -> Match,
        read: fn(&mut Input, &mut ProfileBuilder) -> Result<()>,
    ) -> Option<Self> {
        Some(Self { detect, read, is_json: false })
    }

    const fn json(
        detect: fn(&Probe<'_>) -> Match,
        read: fn(&mut Input, &mut ProfileBuilder) -> Result<()>,
    ) -> Option<Self> {
        Some(Self { detect, read, is_json: true })
    }
}

/// How sure a format is that an input is its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    No,
    /// Nothing speaks against it. More of the input is probed before this is accepted.
    Maybe,
    /// The lines have the right shape.
    Likely,
    /// There is a magic number, or a heading that no other format has.
    Certain,
}

impl Match {
    /// `self` if the evidence is there.
    fn when(self, evidence: bool) -> Self {
        if evidence { self } else { Self::No }
    }
}

impl Format {
    /// Every format, in no order that should be relied on.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        FORMATS.iter()
    }

    /// The format with this [name](Self::name).
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|format| format.name == name)
    }

    /// The name that `--from` and `--to` take.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whose output it is, in a few words.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// Its manual in Markdown: recording, reading, writing and limits.
    pub fn page(&self) -> &'static str {
        self.page
    }

    /// Whether profconv reads it.
    pub fn is_readable(&self) -> bool {
        self.reader.is_some()
    }

    #[cfg(feature = "cli")]
    pub(crate) fn keeps(&self, detail: Detail) -> bool {
        self.keeps.contains(&detail)
    }
}
