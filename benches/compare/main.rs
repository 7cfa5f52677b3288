//! profconv beside the peers that are installed: `cargo bench -- [TABLE...] [FOLDER]`.
//!
//! Inputs that are not in the folder are made there. See `docs/performance.md`.

mod inputs;
mod measure;
mod memory;
mod perf_data;
mod report;
mod speed;
mod writers;

use std::path::PathBuf;

use measure::Shell;

const RECORD_GO_BUILD: &str = "CGO_ENABLED=0 perf record -q -F 4000 -g -o go.data go build -a net/http \
                               && perf script -i go.data > go-build.part && mv go-build.part go-build";

fn record_go_build(shell: &Shell<'_>) {
    if !shell.0.join("go-build").exists() && shell.has("perf") && shell.has("go") {
        shell.output(RECORD_GO_BUILD);
    }
}

fn main() {
    let tables = [
        ("speed", speed::speed as fn(&Shell<'_>)),
        ("memory", memory::memory),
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
