//! The expected figures are those of the JDK's `jfr print` for the golden recording.

use std::io::Read;

use crate::support::{convert, folded, project, run, top};

fn recording() -> Vec<u8> {
    let file = std::fs::File::open(project("golden/jfr/shop.jfr.gz")).unwrap();
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(file).read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn execution_and_allocation_samples_are_separate_metrics() {
    let report = top(recording(), &[]).ok();
    assert_eq!(report.json()["default_metric"], "samples");
    assert_eq!(report.cost("Shop.crunch", "samples"), (23, 23));
    assert_eq!(report.cost("Shop$Worker.run", "samples"), (0, 11));
    assert_eq!(report.cost("Shop.fill", "alloc_space"), (736344, 736344));
    assert_eq!(report.cost("[unknown]", "alloc_samples"), (1, 1));
}

#[test]
fn samples_keep_their_threads_and_order() {
    assert_eq!(top(recording(), &["--main-thread"]).ok().total("samples"), 12);
    let output = convert(recording(), "speedscope", &["--thread", "worker"]).ok().json();
    assert_eq!(output["profiles"][0]["weights"], serde_json::json!(vec![1; 11]));
}

#[test]
fn chunks_are_summed() {
    assert_eq!(top(recording().repeat(3), &[]).ok().total("samples"), 69);
}

#[test]
fn a_cut_recording_keeps_what_is_complete() {
    let (one, two) = (recording().len(), recording().repeat(2));
    for (length, samples) in [(one + 2, 23), (one + 5_000, 23), (two.len() - 1, 46)] {
        let info = run(&two[..length], &["info", "-", "--json"]).ok();
        assert_eq!(info.total("samples"), samples);
        assert_eq!(info.json()["warnings"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn a_damaged_chunk_does_not_spoil_the_next() {
    let mut bytes = recording().repeat(2);
    bytes[68..72].fill(0);
    top(&bytes, &[]).fails("--salvage");
    assert_eq!(top(bytes, &["--salvage"]).ok().total("samples"), 23);
}

#[test]
fn a_zeroed_stretch_never_costs_weight_unnoticed() {
    let whole = recording();
    for start in (68..whole.len() - 256).step_by(whole.len() / 40) {
        let mut bytes = whole.clone();
        bytes[start..start + 256].fill(0);
        if let Ok(profile) = profconv::read_bytes(&bytes) {
            assert_eq!(profile.default_metric().total, 23, "at {start}");
        }
    }
}

#[test]
fn text_after_the_recording_is_no_damage() {
    let bytes = [&recording()[..], b"done\n"].concat();
    assert_eq!(top(bytes, &[]).warns("text after").total("samples"), 23);
}

#[test]
fn the_format_of_oracle_jdk_8_is_refused_by_its_version() {
    let mut bytes = recording();
    bytes[4..8].copy_from_slice(&[0, 0, 0, 9]);
    folded(bytes, &[]).fails("version 0");
}
