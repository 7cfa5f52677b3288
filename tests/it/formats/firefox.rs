use serde_json::{Value, json};

use crate::support::{folded, top};

const GECKO: &str = include_str!("../../../golden/firefox/gecko.json");
const PROCESSED: &str = include_str!("../../../golden/firefox/processed.json");
const SHARED: &str = include_str!("../../../golden/firefox/shared-tables.json");

/// The processed profile, with one value of its thread replaced.
fn processed_with(path: &str, value: Value) -> String {
    let mut profile: Value = serde_json::from_str(PROCESSED).unwrap();
    *profile.pointer_mut(&format!("/threads/0/{path}")).unwrap() = value;
    profile.to_string()
}

#[test]
fn child_processes_are_summed_and_a_fractional_interval_is_exact() {
    let run = top(GECKO, &[]).clean();
    assert_eq!((run.total("samples"), run.total("time")), (8, 4000));
    assert_eq!(run.cost("draw", "samples"), (3, 4));
    assert_eq!(run.function("0x1a00")["module"], "libxul.so");
    assert_eq!(run.function("(anonymous)")["file"], "https://example.org:8080/w.js");
}

#[test]
fn work_within_an_idle_frame_is_not_idle() {
    let run = top(GECKO, &["--no-idle"]).ok();
    assert_eq!((run.total("samples"), run.cost("Wait", "samples")), (7, (0, 1)));
}

#[test]
fn the_devtools_wrapper_and_key_order_change_nothing() {
    let sorted: Value = serde_json::from_str(GECKO).unwrap();
    let wrapped = json!({"label": "", "frames": [], "profile": sorted}).to_string();
    assert_eq!(folded(wrapped, &[]).clean().text(), folded(GECKO, &[]).clean().text());
}

#[test]
fn version_3_has_child_processes_as_strings() {
    let mut old: Value = serde_json::from_str(GECKO).unwrap();
    let child = old.as_object_mut().unwrap().remove("processes").unwrap()[0].to_string();
    old["threads"].as_array_mut().unwrap().push(child.into());
    old["libs"] = old["libs"].to_string().into();
    assert_eq!(top(old.to_string(), &[]).clean().json(), top(GECKO, &[]).json());
}

#[test]
fn rows_count_by_their_weight() {
    assert_eq!(folded(PROCESSED, &[]).clean().stacks(), "main 2 / main;0x2f10 6 / main;parse 2");
    let run = top(PROCESSED, &[]);
    assert_eq!((run.total("js_allocations"), run.total("native_allocations")), (64, 32));
    let bytes = processed_with("samples/weightType", json!("bytes"));
    assert_eq!(top(bytes, &[]).clean().total("size"), 5);
}

#[test]
fn fractional_counts_keep_their_total() {
    let fractions = processed_with("samples/weight", json!([0.4, 0.4, 0.2]));
    assert_eq!(top(fractions, &[]).warns("fractional").total("samples"), 1);
}

#[test]
fn flags_say_which_cells_have_values() {
    let run = top(SHARED, &["--no-idle"]).ok();
    assert_eq!(run.total("time"), 3750);
    let (start, draw) = (run.function("start"), run.function("draw"));
    assert_eq!((&start["module"], &start["file"]), (&json!("app"), &Value::Null));
    assert_eq!((&draw["module"], &draw["file"]), (&Value::Null, &json!("a.js")));
}

#[test]
fn missing_stacks_and_frames_keep_their_weight() {
    let stack = processed_with("samples/stack/1", json!(99));
    assert_eq!(top(stack, &[]).warns("missing stack").cost("[unknown]", "samples"), (3, 3));
    let frame = processed_with("stackTable/frame/2", json!(99));
    assert!(folded(frame, &[]).warns("missing frame").text().contains("main;[unknown] 6"));
}

#[test]
fn what_cannot_be_weighed_is_an_error() {
    folded(processed_with("stackTable/prefix", json!([1, 0, 0])), &[]).fails("earlier row");
    folded(processed_with("samples/weight", json!([1])), &[]).fails("differ in number");
    folded(processed_with("samples/weight/0", json!(1e300)), &[]).fails("overflows");
    folded(processed_with("samples/weightType", json!("joules")), &[]).fails("weightType");
    folded(&GECKO[..600], &[]).fails("bad JSON");
}
