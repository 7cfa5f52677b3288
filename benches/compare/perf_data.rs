//! From `perf.data` to folded stacks, beside perf's own tools and samply.

use super::measure::{KEEP_EMPTY_STACKS, Shell, total};

const FOLD: &str = "inferno-collapse-perf";
/// A recording and the seconds for which `word_index` runs to make it, at 34 MB a second.
const DWARF: (&str, u32) = ("dwarf.data", 3);
const LARGE_DWARF: (&str, u32) = ("dwarf-large.data", 60);
const SPEED_HEADING: &str = "\n| Recording | Options | profconv | Peak | `perf script` and inferno | Ratio \
                             | `perf report` | `samply import` |\n|---|---|--:|--:|--:|--:|--:|--:|";

/// Stacks of frame pointers, from `perf.data` and from its text.
pub fn frame_pointers(shell: &Shell<'_>) {
    super::record_go_build(shell);
    if !is_ready(shell, "go.data") {
        return;
    }
    speed(shell, "go.data");
    let ours = "profconv go-build -t folded";
    let peer = format!("{FOLD} go-build");
    let whole = format!("{KEEP_EMPTY_STACKS} go-build | {FOLD}");
    let peak = checked_peak(shell, ours, total(&shell.output(&whole)));
    let [time, peers_time] = shell.race([ours, &peer]);
    println!(
        "| {} | inferno alone | {time:.2} s | {peak} | {peers_time:.2} s | {:.1}x | | |",
        described(shell, "go-build"),
        peers_time / time
    );
}

/// Stacks that have to be unwound, in a program with full debug information.
pub fn dwarf(shell: &Shell<'_>) {
    record_word_index(shell, DWARF);
    if is_ready(shell, DWARF.0) {
        speed(shell, DWARF.0);
    }
}

/// Peak memory for a short recording with DWARF stacks, and for one twenty times as long.
pub fn memory(shell: &Shell<'_>) {
    println!("\n| Recording | Distinct stacks | Peak | With `--no-inline` |\n|---|--:|--:|--:|");
    for (name, seconds) in [DWARF, LARGE_DWARF] {
        record_word_index(shell, (name, seconds));
        if !is_ready(shell, name) {
            continue;
        }
        let periods = total(&shell.output(&format!("perf script -i {name} -F period | tr -d ' '")));
        let ours = format!("profconv {name} -t folded");
        let stacks = shell.output(&ours).lines().count();
        let [peak, plain_peak] = ["", "--no-inline"]
            .map(|option| checked_peak(shell, &format!("{ours} {option}"), periods));
        println!("| {} | {stacks} | {peak} | {plain_peak} |", described(shell, name));
    }
}

fn speed(shell: &Shell<'_>, name: &str) {
    println!("{SPEED_HEADING}");
    let seconds = |line: &str| format!("{:.2} s", shell.time(line));
    // samply leaves the addresses to be looked up later, and so has no option for inlined frames.
    let import = format!("samply import --save-only -o samply.json {name}");
    let samply = if shell.has("samply") { seconds(&import) } else { "not installed".to_owned() };
    for (label, option) in [("`--no-inline`", "--no-inline"), ("default", "")] {
        let ours = format!("profconv {name} -t folded {option}");
        let peer = format!("perf script -i {name} {option} | {FOLD}");
        let whole = format!("perf script -i {name} {option} | {KEEP_EMPTY_STACKS} | {FOLD}");
        let peak = checked_peak(shell, &ours, total(&shell.output(&whole)));
        let [time, peers_time] = shell.race([&ours, &peer]);
        println!(
            "| {} | {label} | {time:.2} s | {peak} | {peers_time:.2} s | {:.1}x | {} | {samply} |",
            described(shell, name),
            peers_time / time,
            seconds(&format!("perf report --stdio -i {name} {option}"))
        );
    }
}

/// The peak memory of a conversion, whose output must have this total.
fn checked_peak(shell: &Shell<'_>, line: &str, expected: u64) -> String {
    assert_eq!(total(&shell.output(&shell.metered(line))), expected, "the total of `{line}`");
    shell.peak()
}

fn record_word_index(shell: &Shell<'_>, (name, seconds): (&str, u32)) {
    if shell.0.join(name).exists() || !shell.has("perf") || !shell.has("g++") {
        return;
    }
    std::fs::write(shell.0.join("word_index.cpp"), include_str!("word_index.cpp")).unwrap();
    shell.output(&format!(
        "{{ [ -f word_index ] || g++ -O2 -g word_index.cpp -o word_index; }} \
         && perf record -q -F 4000 --call-graph dwarf -o dwarf.part ./word_index {seconds} \
         && mv dwarf.part {name}"
    ));
}

fn is_ready(shell: &Shell<'_>, name: &str) -> bool {
    let is_ready = shell.0.join(name).exists() && shell.has("perf") && shell.has(FOLD);
    if !is_ready {
        println!("{name} is left out: it takes perf, inferno, and the compiler of what it records");
    }
    is_ready
}

fn described(shell: &Shell<'_>, name: &str) -> String {
    format!("{name}, {} MB", shell.0.join(name).metadata().unwrap().len() / 1_000_000)
}
