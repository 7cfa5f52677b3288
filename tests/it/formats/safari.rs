//! Safari's recordings: stacks and durations in two lists.

use crate::support::{folded, top};

fn recording(durations: &str) -> String {
    let trace = |at| {
        format!(
            r#"{{"timestamp":{at},"stackFrames":[{{"name":"sort","url":"","line":4294967295,"column":-1}},
            {{"name":"","url":"https://shop.example/a.js?key=secret","line":2,"column":1}}]}}"#
        )
    };
    let traces = [trace(1), trace(9)].join(",");
    format!(
        r#"{{"version":1,"recording":{{"sampleStackTraces":[{traces}],"sampleDurations":{durations}"#
    )
}

#[test]
fn the_time_between_samples_is_no_weight() {
    let read = top(recording("[0.001,5e-4]}}"), &[]).clean();
    assert_eq!(read.cost("sort", "time"), (1_500_000, 1_500_000));
    assert_eq!(read.cost("(anonymous)", "samples"), (0, 2));
    assert!(read.function("sort")["line"].is_null());
    assert!(!read.text().contains("secret"));
}

#[test]
fn every_sample_needs_its_duration() {
    folded(recording("[0.001]}}"), &[]).fails("differ in number");
    folded(recording("[0.001,-1]}}"), &[]).fails("negative");
    assert_eq!(top(recording("[0.001,"), &[]).warns("cut off").total("samples"), 1);
}
