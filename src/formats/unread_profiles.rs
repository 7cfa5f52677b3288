//! Profiles that have no reader here, told by one line so that no lenient format takes them.

use std::sync::LazyLock;

use regex::bytes::RegexSet;

use crate::base::error::Error;
use crate::input::Probe;

/// A signature comes after no more than a tool's warnings or a shell's prompt.
const LINES_SEARCHED: usize = 40;

/// A line's pattern, what such a file is, and the way round.
const PROFILES: &[(&str, &str, &str)] = &[
    (
        r"^TRACE START \[",
        "an Xdebug function trace",
        "record with `xdebug.mode=profile`, which writes callgrind",
    ),
    (
        r"^JAVA PROFILE 1\.0\.[0-9], created ",
        "an HPROF text profile",
        "record with Java Flight Recorder or async-profiler",
    ),
    (r"^samples +% +.*symbol name$", "an OProfile report", "record with `perf record -g`"),
    (r"^<call_tree>[0-9]+</call_tree>$", "a Sysprof 1 profile", "record with `perf record -g`"),
    (
        r"^0x[0-9a-f]+ : [^ ]+\+0x[0-9a-f]+/0x[0-9a-f]+",
        "a list of SystemTap stacks",
        "fold it with FlameGraph's `stackcollapse-stap.pl`",
    ),
    (
        r"^@ [^ ]+ \[[0-9]+ samples\]$",
        "a call graph from FreeBSD's pmcstat",
        "fold it with FlameGraph's `stackcollapse-pmc.pl`",
    ),
    (
        r"^[[:word:]]+ log opened \([[:word:]]+\)$|^[0-9]+:(QUEUE_)?(PUSH|POP):[0-9]+:[0-9]+:",
        "a Papyrus profiling log",
        "open it in speedscope, and pass what that exports",
    ),
    (
        r#"^"?Level"?[,;\t]"?Function Name"?[,;\t]"#,
        "a Visual Studio call tree",
        "fold it with `inferno-collapse-vsprof`",
    ),
    (
        r#"^"?Function Stack"?[,;\t]"?CPU Time"#,
        "a VTune top-down report",
        "fold it with `inferno-collapse-vtune`",
    ),
    (
        r"(^|, )Stack, .*Weight, % Weight, Count",
        "an xperf table",
        "record with `samply record`, whose output is read",
    ),
    (
        r"^Data Source: +(Stackshots|Microstackshots|KPerf)",
        "a spindump report",
        "record with `sample`, whose output is read",
    ),
];

pub(super) fn refusal(probe: &Probe<'_>) -> Option<Error> {
    static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
        let patterns = PROFILES.iter().map(|(pattern, ..)| format!("(?-u){pattern}"));
        RegexSet::new(patterns).expect("the patterns are valid")
    });
    let is_sleepy = probe.bytes.starts_with(b"PK\x03\x04")
        && ["IPCounts.txt", "Callstacks.txt"].iter().any(|member| probe.contains(member));
    let (what, way_round) = if is_sleepy {
        ("a Very Sleepy capture", "export it from Very Sleepy as callgrind")
    } else {
        let mut lines = probe.lines().take(LINES_SEARCHED).map(<[u8]>::trim_ascii_start);
        let (_, what, way_round) =
            PROFILES[lines.find_map(|line| PATTERNS.matches(line).iter().next())?];
        (what, way_round)
    };
    Some(Error::unsupported(format!("it is {what}, which profconv does not read; {way_round}")))
}
