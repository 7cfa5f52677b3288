//! Each writer beside the speedscope writer, on the Go build and on ten times that.

use std::io;
use std::process::Stdio;
use std::time::Instant;

use profconv::{OutputFormat, Profile, ReadOptions};

use crate::measure::Shell;

const RUNS: usize = 5;
/// Gives each copy threads of its own, by a digit before the name of every sample's command.
const TEN_COPIES: &str = r#"for n in 0 1 2 3 4 5 6 7 8 9; do sed "s/^[^\t]/$n&/" go-build; done"#;

pub fn writers(shell: &Shell<'_>) {
    crate::record_go_build(shell);
    if !shell.0.join("go-build").exists() {
        return println!("\nThe writers are timed on a recording that takes perf and go.");
    }
    let columns = ["cat go-build", TEN_COPIES].map(|line| {
        let profile = read_output_of(line, shell);
        OutputFormat::ALL.iter().map(|&format| seconds(&profile, format)).collect::<Vec<_>>()
    });
    let peer = OutputFormat::ALL.iter().position(|&it| it == OutputFormat::Speedscope).unwrap();
    println!("\n| Writer | go-build | Against speedscope | Ten times that | Against speedscope |");
    println!("|---|--:|--:|--:|--:|");
    for (row, format) in OutputFormat::ALL.iter().enumerate() {
        let cells =
            |times: &Vec<f64>| format!("{:.2} s | {:.1}", times[row], times[row] / times[peer]);
        println!("| {format} | {} | {} |", cells(&columns[0]), cells(&columns[1]));
    }
}

fn read_output_of(line: &str, shell: &Shell<'_>) -> Profile {
    let mut source = shell.command(line).stdout(Stdio::piped()).spawn().unwrap();
    let text = source.stdout.take().unwrap();
    let profile = ReadOptions::new().time_order(true).read_from(text, "go-build").unwrap();
    assert!(source.wait().unwrap().success(), "{line}");
    profile
}

/// The median time of the writer alone, whose output is discarded.
fn seconds(profile: &Profile, format: OutputFormat) -> f64 {
    let mut times = [(); RUNS].map(|()| {
        let start = Instant::now();
        profconv::write(profile, format, io::sink()).unwrap();
        start.elapsed().as_secs_f64()
    });
    times.sort_by(f64::total_cmp);
    times[RUNS / 2]
}
