//! profconv beside the peers that are installed: `cargo bench -- [speed] [memory] [report] [FOLDER]`.
//!
//! Inputs that are not in the folder are made there. See `docs/performance.md`.

mod inputs;
mod measure;
mod perf_data;
mod report;
mod writers;

use std::fs::File;
use std::path::PathBuf;
use std::process::Stdio;

use inputs::{Kind, generate};
use measure::{Shell, total};

const INPUTS: &[(&str, Kind, i64)] = &[
    ("perf", Kind::Perf, 500),
    ("dtrace", Kind::Dtrace, 200),
    ("folded", Kind::Folded, 100),
    ("luau", Kind::Luau, 100),
    ("trace", Kind::Trace, 200),
    ("cpuprofile", Kind::Cpuprofile, 30),
    ("heaptrack", Kind::Heaptrack, 100),
    ("hotshot", Kind::Hotshot, 10),
];

const RECORD_GO_BUILD: &str = "CGO_ENABLED=0 perf record -q -F 4000 -g -o go.data go build -a net/http \
                               && perf script -i go.data > go-build.part && mv go-build.part go-build";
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
/// heaptrack's other reports are turned off, so that it does no more than we do.
const HEAPTRACK_TO_FOLDED: &str = "heaptrack_print -f heaptrack -m 0 -p 0 -a 0 -T 0 -F peer.folded";
const JSON_PARSE: &str =
    r#"node -e 'j = JSON.parse(require("fs").readFileSync(process.argv[1], "utf8"))"#;
const COUNT_SAMPLES: &str = "; console.log((j.traceEvents?.map(e => e.args.data?.cpuProfile) ?? [j]).reduce((n, p) => n + (p?.samples?.length ?? 0), 0))";

struct Race {
    input: &'static str,
    format: &'static str,
    peer_name: &'static str,
    peer: String,
    /// Two commands whose outputs must have the same total.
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
    vec![
        race("perf", "folded", "`inferno-collapse-perf`", "inferno-collapse-perf perf"),
        race("go-build", "folded", "`inferno-collapse-perf`", "inferno-collapse-perf go-build"),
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
            check: [
                "profconv luau -t folded".to_owned(),
                "awk '{ sum += $1 } END { print sum }' luau".to_owned(),
            ],
            ..race("luau", "folded", "profconv, folded to folded", "profconv folded -t folded")
        },
        Race {
            check: [
                "profconv heaptrack -t folded".to_owned(),
                format!("{HEAPTRACK_TO_FOLDED} > /dev/null && cat peer.folded"),
            ],
            ..race("heaptrack", "folded", "`heaptrack_print`", HEAPTRACK_TO_FOLDED)
        },
        against_python("hotshot"),
        against_python("2to3"),
        against_python("2to3-lines"),
    ]
}

fn record_go_build(shell: &Shell<'_>) {
    if !shell.0.join("go-build").exists() && shell.has("perf") && shell.has("go") {
        shell.output(RECORD_GO_BUILD);
    }
}

fn speed(shell: &Shell<'_>) {
    for (name, kind, megabytes) in
        INPUTS.iter().copied().filter(|(name, ..)| !shell.0.join(name).exists())
    {
        generate(kind, megabytes, File::create(shell.0.join(name)).unwrap()).unwrap();
    }
    record_go_build(shell);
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
        let [ours, theirs] = check.map(|line| total(&shell.output(&line)));
        assert_eq!(ours, theirs, "the totals of {input} differ");
        let ours = format!("profconv {input} -t {format}");
        let [peak, peers_peak] = [&ours, &peer].map(|line| {
            shell.output(&shell.metered(line));
            shell.peak()
        });
        let [time, peers_time] = shell.race([&ours, &peer]);
        let ratio = peers_time / time;
        println!(
            "| {input}, {size} MB | {format} | {time:.2} s | {peak} | {peer_name} | {peers_time:.2} s | {peers_peak} | {ratio:.1}x |"
        );
    }
}

fn memory(shell: &Shell<'_>) {
    println!(
        "\n| Input | Peak from a file | Peak from a pipe | Time, against a tenth of the input |\n|---|--:|--:|--:|"
    );
    for (name, kind, megabytes) in [("perf", Kind::Perf, 5_000), ("trace", Kind::Trace, 2_000)] {
        generate(kind, megabytes / 10, File::create(shell.0.join("tenth")).unwrap()).unwrap();
        let samples =
            generate(kind, megabytes, File::create(shell.0.join("whole")).unwrap()).unwrap();
        let [from_file, from_pipe] = ["whole", "-"].map(|input| {
            let convert = shell.metered(&format!(
                "profconv {input} --metric samples -o a.folded -o a.callgrind -o a.pb.gz -o a.svg"
            ));
            let feed = if input == "-" { "cat whole | " } else { "" };
            assert!(
                shell
                    .command(&format!("{feed}{convert}"))
                    .stdin(Stdio::null())
                    .status()
                    .unwrap()
                    .success()
            );
            for output in
                ["cat a.folded", "cat a.callgrind", "cat a.svg", "profconv a.pb.gz -t folded"]
            {
                assert_eq!(total(&shell.output(output)), samples, "{output}");
            }
            shell.peak()
        });
        let [tenth, whole] =
            shell.race(["profconv tenth -t callgrind", "profconv whole -t callgrind"]);
        println!(
            "| {name}, {} GB | {from_file} | {from_pipe} | {:.1}x |",
            megabytes / 1_000,
            whole / tenth
        );
    }
    shell.output("rm tenth whole");
}

fn main() {
    let tables = [
        ("speed", speed as fn(&Shell<'_>)),
        ("memory", memory),
        ("report", report::report),
        ("perf-fp", perf_data::frame_pointers),
        ("perf-dwarf", perf_data::dwarf),
        ("perf-memory", perf_data::memory),
        ("writers", writers::writers),
    ];
    let (parts, rest): (Vec<String>, _) =
        std::env::args().skip(1).partition(|word| tables.iter().any(|(name, _)| name == word));
    let folder = rest.iter().find(|word| !word.starts_with('-'));
    let folder = folder
        .map_or_else(|| PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("inputs"), PathBuf::from);
    std::fs::create_dir_all(&folder).unwrap();
    for (name, part) in tables {
        if parts.is_empty() || parts.iter().any(|wanted| wanted == name) {
            part(&Shell(&folder));
        }
    }
}
