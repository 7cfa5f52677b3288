//! The checks of `damage.rs` at many more places, and compressed inputs that grow a great deal.

use std::io::Write;

use profconv::OutputFormat;

use crate::damage::{check_cuts, check_mutations, check_overwritten_middles};
use crate::support::folded;

#[test]
#[ignore = "large"]
fn no_cut_panics_in_any_writer_or_invents_weight() {
    check_cuts(100, OutputFormat::ALL);
}

#[test]
#[ignore = "large"]
fn no_mutation_panics_in_any_writer() {
    check_mutations(40, OutputFormat::ALL);
}

#[test]
#[ignore = "large"]
fn no_overwritten_middle_passes() {
    check_overwritten_middles(12);
}

/// A stream of `frames` equal frames, each of which holds `text` `copies` times.
fn repeated_under_zstd(text: &str, copies: usize, frames: usize) -> Vec<u8> {
    zstd::encode_all(text.repeat(copies).as_bytes(), 1).unwrap().repeat(frames)
}

#[test]
#[ignore = "large"]
fn gigabytes_of_repetitive_perf_text_are_read() {
    let sample = "app 7 1.000000: 5 cycles:\n\t          4011a0 f+0x9 (/srv/app)\n\t          401100 main+0x1 (/srv/app)\n\n";
    assert!(sample.len() * 30_000_000 > 2_500_000_000);
    let stream = repeated_under_zstd(sample, 250_000, 120);
    assert_eq!(folded(stream, &[]).clean().stacks(), "app;main;f 150000000");
}

#[test]
#[ignore = "large"]
fn a_bomb_is_refused() {
    for (start, text) in [("", "a;b 1\n"), ("a;b 1\n", "\n\n\n\n"), ("[", r#"{"ph":"i","ts":0},"#)]
    {
        let stream =
            [repeated_under_zstd(start, 1, 1), repeated_under_zstd(text, 4_000_000, 4_000)];
        folded(stream.concat(), &[]).fails("growth by decompression");
    }
}

#[test]
#[ignore = "large"]
fn the_longest_window_of_zstd_is_read() {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.window_log(31).unwrap();
    encoder.write_all(b"a;b 1\n").unwrap();
    assert_eq!(folded(encoder.finish().unwrap(), &[]).clean().stacks(), "a;b 1");
}
