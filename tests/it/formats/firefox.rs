use serde_json::{Value, json};

use crate::support::{convert, folded, top};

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
    let run = top(GECKO, &[]).warns("no symbols");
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
    assert_eq!(folded(wrapped, &[]).ok().text(), folded(GECKO, &[]).ok().text());
}

#[test]
fn version_3_has_child_processes_as_strings() {
    let mut old: Value = serde_json::from_str(GECKO).unwrap();
    let child = old.as_object_mut().unwrap().remove("processes").unwrap()[0].to_string();
    old["threads"].as_array_mut().unwrap().push(child.into());
    old["libs"] = old["libs"].to_string().into();
    assert_eq!(top(old.to_string(), &[]).ok().json(), top(GECKO, &[]).json());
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
    folded(processed_with("samples/length", json!(4)), &[]).fails("`length`");
    folded(processed_with("stackTable/prefix", json!([null, 0])), &[]).fails("differ in length");
    folded(&GECKO[..600], &[]).fails("bad JSON");
}

#[test]
fn an_interval_that_the_times_contradict_gives_no_time() {
    let slower = processed_with("samples/timeDeltas", json!([10, 20, 60]));
    let vernier = PROCESSED.replace(r#""interval""#, r#""product": "Ruby/Vernier", "interval""#);
    for input in [slower, vernier] {
        let run = top(input, &[]).clean();
        assert_eq!((&run.json()["default_metric"], run.total("samples")), (&json!("samples"), 5));
        assert!(!run.text().contains("seconds"), "{}", run.text());
    }
}

#[test]
fn samplys_copies_for_each_cpu_are_not_weight() {
    let mut profile: Value = serde_json::from_str(PROCESSED).unwrap();
    let threads = profile["threads"].as_array_mut().unwrap();
    for (name, is_main) in [("CPU", true), ("CPU 0", false)] {
        let mut copy = threads[0].clone();
        copy["name"] = name.into();
        copy["processName"] = "CPU".into();
        copy["pid"] = "0".into();
        copy["isMainThread"] = is_main.into();
        threads.push(copy);
    }
    assert_eq!(top(profile.to_string(), &[]).clean().total("samples"), 5);
    profile["threads"].as_array_mut().unwrap().remove(0);
    assert_eq!(top(profile.to_string(), &[]).clean().total("samples"), 5);
}

#[test]
fn addresses_keep_their_binary_for_pprof() {
    let input = processed_with("funcTable/resource/2", json!(0))
        .replace(r#"{"name":"app"}"#, r#"{"name":"app","path":"/srv/app","codeId":"5F0C"}"#);
    let output = convert(input, "pprof", &[]).warns("no symbols").stdout;
    assert_eq!(top(&output, &[]).ok().function("0x2f10")["module"], "/srv/app");
    let mut protobuf = Vec::new();
    std::io::copy(&mut flate2::read::GzDecoder::new(&output[..]), &mut protobuf).unwrap();
    assert!(String::from_utf8_lossy(&protobuf).contains("5f0c"));
}

#[test]
fn a_cut_file_keeps_its_whole_threads() {
    let cut = &GECKO[..GECKO.find("DOM Worker").unwrap()];
    let run = top(cut, &[]).ok();
    assert!(run.stderr.contains("cut off"), "{}", run.stderr);
    assert_eq!(run.total("samples"), 6);
}

#[test]
fn damage_within_a_table_that_is_not_used_is_still_found() {
    let input =
        processed_with("name", json!("app")).replace(r#""pid""#, r#""markers":[1,xx],"pid""#);
    folded(input, &[]).fails("bad JSON");
}
