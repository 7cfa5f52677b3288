//! Each conversion beside the tool that people use for it.

use std::fs::File;

use crate::inputs::{Kind, generate};
use crate::measure::{KEEP_EMPTY_STACKS, Shell, total};

const INPUTS: &[(&str, Kind, i64)] = &[
    ("perf", Kind::Perf, 500),
    ("dtrace", Kind::Dtrace, 200),
    ("folded", Kind::Folded, 100),
    ("luau", Kind::Luau, 100),
    ("trace", Kind::Trace, 200),
    ("cpuprofile", Kind::Cpuprofile, 30),
    ("heaptrack", Kind::Heaptrack, 100),
    ("hotshot", Kind::Hotshot, 10),
    ("austin", Kind::Austin, 100),
    ("nettrace", Kind::Nettrace, 100),
    ("perfetto", Kind::Perfetto, 100),
    ("simpleperf", Kind::Simpleperf, 100),
    ("callgrind", Kind::Callgrind, 0),
    ("pstats", Kind::Pstats, 0),
];

/// Logs 2to3 at work on the standard library. Takes the log's name, and 1 to log lines as well.
const RECORD_2TO3: &str = r#"python2 -c '
import glob, hotshot, os, sys, lib2to3.refactor as r
tool = r.RefactoringTool(r.get_fixers_from_package("lib2to3.fixes"))
log = hotshot.Profile("log.part", int(sys.argv[2]))
for path in sorted(glob.glob(os.path.dirname(os.__file__) + "/*.py"), key=os.path.getsize):
    if os.path.getsize("log.part") < 1e7:
        log.runcall(tool.refactor_file, path)
log.close()
os.rename("log.part", sys.argv[1])'"#;
const RECORD_V8_LOG: &str = "node --prof --prof-sampling-interval=100 --no-logfile-per-isolate \
                             --logfile=log.part call_walk.cjs log.part && mv log.part v8-log";
/// heaptrack's other reports are turned off, so that it does no more than we do.
const HEAPTRACK_TO_FOLDED: &str = "heaptrack_print -f heaptrack -m 0 -p 0 -a 0 -T 0 -F peer.folded";
const LOAD_PSTATS: &str =
    r#"python3 -c 'import pstats; print(round(pstats.Stats("pstats").total_tt * 1e6) * 1000)'"#;
const JSON_PARSE: &str =
    r#"node -e 'j = JSON.parse(require("fs").readFileSync(process.argv[1], "utf8"))"#;
const COUNT_SAMPLES: &str = "; console.log((j.traceEvents?.map(e => e.args.data?.cpuProfile) ?? [j]).reduce((n, p) => n + (p?.samples?.length ?? 0), 0))";

struct Race {
    input: &'static str,
    format: &'static str,
    peer_name: &'static str,
    peer: String,
    /// Two commands whose outputs must have the same total. The peer has run before them.
    check: [String; 2],
}

fn races() -> Vec<Race> {
    let race = |input, format, peer_name, peer: &str| {
        let check = [format!("profconv {input} -t {format}"), peer.to_owned()];
        Race { input, format, peer_name, peer: peer.to_owned(), check }
    };
    let against_node = |input| Race {
        check: [
            format!("profconv {input} -t callgrind --metric samples"),
            format!("{JSON_PARSE}{COUNT_SAMPLES}' {input}"),
        ],
        ..race(input, "callgrind", "Node's `JSON.parse` alone", &format!("{JSON_PARSE}' {input}"))
    };
    let against_python = |input| {
        let load = r#"python2 -c 'import hotshot.stats as s, sys; print(int(round(s.load(sys.argv[1]).total_tt * 1e6)))'"#;
        race(input, "callgrind", "`hotshot.stats.load`", &format!("{load} {input}"))
    };
    // Where the producer's tools cannot be had, the check is against the total that was generated.
    let against_folded = |input, metric| Race {
        check: [
            format!("profconv {input} -t folded --metric {metric}"),
            format!("cat {input}.total"),
        ],
        ..race(input, "folded", "profconv, 100 MB of folded", "profconv folded -t folded")
    };
    let to_pprof = |input, peer_name, peer, peers_total: &str| Race {
        check: [
            format!("profconv {input} -t pprof | profconv - -t folded"),
            peers_total.to_owned(),
        ],
        ..race(input, "pprof", peer_name, peer)
    };
    vec![
        race("perf", "folded", "`inferno-collapse-perf`", "inferno-collapse-perf perf"),
        Race {
            check: [
                "profconv go-build -t folded".to_owned(),
                format!("{KEEP_EMPTY_STACKS} go-build | inferno-collapse-perf"),
            ],
            ..race(
                "go-build",
                "folded",
                "`inferno-collapse-perf`",
                "inferno-collapse-perf go-build",
            )
        },
        race(
            "perf",
            "svg",
            "the same and `inferno-flamegraph`",
            "inferno-collapse-perf perf | inferno-flamegraph",
        ),
        Race {
            // inferno takes all before the first blank line for a heading.
            check: [
                "profconv dtrace -t folded".to_owned(),
                "{ echo; cat dtrace; } | inferno-collapse-dtrace".to_owned(),
            ],
            ..race(
                "dtrace",
                "folded",
                "`inferno-collapse-dtrace`",
                "inferno-collapse-dtrace dtrace",
            )
        },
        race("folded", "svg", "`inferno-flamegraph`", "inferno-flamegraph folded"),
        against_node("trace"),
        against_node("cpuprofile"),
        Race {
            check: ["profconv heaptrack -t folded".to_owned(), "cat peer.folded".to_owned()],
            ..race("heaptrack", "folded", "`heaptrack_print`", HEAPTRACK_TO_FOLDED)
        },
        against_python("hotshot"),
        against_python("2to3"),
        against_python("2to3-lines"),
        Race {
            check: [
                "profconv v8-log -t folded".to_owned(),
                r"sed -n 's/^Statistical.*(\([0-9]*\) ticks.*/\1/p' peer.txt".to_owned(),
            ],
            ..race(
                "v8-log",
                "folded",
                "`node --prof-process`",
                "node --prof-process v8-log > peer.txt",
            )
        },
        Race {
            check: [
                "profconv austin -t folded".to_owned(),
                "profconv peer.json -t folded".to_owned(),
            ],
            ..race(
                "austin",
                "speedscope",
                "`austin2speedscope`",
                "austin2speedscope austin peer.json",
            )
        },
        against_folded("luau", "time"),
        against_folded("nettrace", "samples"),
        against_folded("perfetto", "samples"),
        against_folded("simpleperf", "samples"),
        to_pprof(
            "callgrind",
            "`callgrind_annotate`",
            "callgrind_annotate --auto=no callgrind > peer.txt",
            "awk '/PROGRAM TOTALS/ { print $1 }' peer.txt | tr -d ,",
        ),
        to_pprof("pstats", "`pstats.Stats` alone", LOAD_PSTATS, LOAD_PSTATS),
    ]
}

pub fn speed(shell: &Shell<'_>) {
    for (name, kind, megabytes) in
        INPUTS.iter().copied().filter(|(name, ..)| !shell.0.join(name).exists())
    {
        let total = generate(kind, megabytes, File::create(shell.0.join(name)).unwrap()).unwrap();
        std::fs::write(shell.0.join(format!("{name}.total")), total.to_string()).unwrap();
    }
    crate::record_go_build(shell);
    if !shell.0.join("v8-log").exists() && shell.has("node") {
        std::fs::write(shell.0.join("call_walk.cjs"), include_str!("call_walk.cjs")).unwrap();
        shell.output(RECORD_V8_LOG);
    }
    for (name, line_events) in [("2to3", 0), ("2to3-lines", 1)] {
        if !shell.0.join(name).exists() && shell.has("python2") {
            shell.output(&format!("{RECORD_2TO3} {name} {line_events}"));
        }
    }
    println!(
        "| Input | To | profconv | Peak | Peer | Peer's time | Peer's peak | Ratio |\n|---|---|--:|--:|---|--:|--:|--:|"
    );
    for Race { input, format, peer_name, peer, check } in races() {
        let size = shell.0.join(input).metadata().map(|file| file.len() / 1_000_000);
        let (Ok(size), true) = (size, shell.has(peer.split(' ').next().unwrap())) else {
            println!("| {input} | {format} | | | {peer_name} | | | not installed |");
            continue;
        };
        let ours = format!("profconv {input} -t {format}");
        let [(time, peak), (peers_time, peers_peak)] = shell.race_with_peaks([&ours, &peer]);
        let [our_total, peers_total] = check.map(|line| total(&shell.output(&line)));
        assert_eq!(our_total, peers_total, "the totals of {input} differ");
        let ratio = peers_time / time;
        let digits = if ratio < 1.0 { 2 } else { 1 };
        println!(
            "| {input}, {size} MB | {format} | {time:.2} s | {peak} | {peer_name} | {peers_time:.2} s | {peers_peak} | {ratio:.digits$}x |"
        );
    }
}
