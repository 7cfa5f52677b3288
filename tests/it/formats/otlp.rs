//! The inputs are the golden cases, which OpenTelemetry's own library encoded.

use crate::support::{convert, folded, golden_inputs, project, top};

fn shop(ending: &str) -> Vec<u8> {
    std::fs::read(project(&format!("golden/otlp/shop.{ending}"))).unwrap()
}

#[test]
fn values_are_summed_and_a_bare_timestamp_counts_one() {
    for ending in ["otlp", "json"] {
        let report = top(shop(ending), &[]).clean();
        assert_eq!((report.total("cpu"), report.total("samples")), (50, 4));
        assert_eq!(report.cost("parse", "cpu"), (0, 42));
        assert_eq!(report.cost("0x403000", "samples"), (0, 1));
    }
}

#[test]
fn times_threads_and_labels_survive_a_round_trip() {
    let copy = convert(shop("otlp"), "otlp", &[]).clean().stdout;
    for input in [shop("otlp"), copy] {
        let cpu = |args: &[&str]| top(&input, args).clean().total("cpu");
        // The first sample is at 1 s, so this window holds those at 2 s and 4 s.
        assert_eq!(cpu(&["--window", "0.5", "3.5"]), 20);
        assert_eq!(cpu(&["--pid", "9"]), 8);
        assert_eq!(cpu(&["--label", "endpoint=/cart"]), 42);
    }
}

#[test]
fn every_golden_input_reads_back_with_the_same_stacks() {
    for input in golden_inputs() {
        let output = convert(&input.bytes, "otlp", &[]).ok().stdout;
        let expected = folded(&input.bytes, &[]).ok().text();
        assert_eq!(folded(output, &[]).ok().text(), expected, "{}", input.path.display());
    }
}

#[test]
fn a_file_that_is_cut_or_joined_or_points_past_its_dictionary_is_refused() {
    let whole = shop("otlp");
    folded(&whole[..whole.len() - 9], &[]).fails("cut off");
    folded(whole.repeat(2), &[]).fails("two dictionaries");
    let json = String::from_utf8(shop("json")).unwrap();
    folded(json.replace(r#""stackIndex": 2"#, r#""stackIndex": 3"#), &[]).fails("has no stack 3");
}
