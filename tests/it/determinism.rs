//! Neither the number of threads nor the size of a block shows in any output.

use std::io::Cursor;

use profconv::{OutputFormat, ReadOptions};

use crate::support::golden_inputs;

fn everything(bytes: &[u8], jobs: usize, block: usize) -> (Vec<Vec<u8>>, String) {
    let options = ReadOptions::new()
        .time_order(true)
        .tolerance(profconv::Tolerance::Salvage)
        .jobs(jobs.try_into().unwrap())
        .block_size(block.try_into().unwrap());
    let profile = options.read_from(Cursor::new(bytes.to_vec()), "input").unwrap();
    let written = |&format| {
        let mut out = Vec::new();
        profconv::write(&profile, format, &mut out).unwrap();
        out
    };
    (OutputFormat::ALL.iter().map(written).collect(), format!("{:?}", profile.warnings()))
}

#[test]
fn records_may_straddle_blocks() {
    for input in golden_inputs() {
        let mut bytes = input.bytes.clone();
        // Repeats are what the caches serve, and a bad line needs its number.
        if ["perf", "dtrace", "luau", "folded"].contains(&input.format.as_str()) {
            bytes = [&bytes[..], &bytes, b"a bad line\n", &bytes, &bytes].concat();
        }
        let whole = everything(&bytes, 1, 1 << 20);
        for (jobs, block) in [(1, 1), (2, 7), (3, 64), (8, 333), (2, 4096)] {
            assert!(
                everything(&bytes, jobs, block) == whole,
                "{} with {jobs} jobs and {block} bytes",
                input.path.display()
            );
        }
    }
}
