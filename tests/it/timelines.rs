//! The writers for timeline viewers. `tests/viewers` opens their outputs in the viewers themselves.

use serde_json::{Value, json};

use crate::support::{Folder, convert, folded, top};

/// Two calls of `main`, with five microseconds between them in which nothing runs.
const SPANS: &str = r#"[
{"ph":"M","name":"thread_name","pid":7,"tid":8,"args":{"name":"io"}},
{"ph":"X","name":"main","pid":7,"tid":8,"ts":100,"dur":10},
{"ph":"X","name":"read (io.py:3)","pid":7,"tid":8,"ts":102,"dur":3},
{"ph":"X","name":"main","pid":7,"tid":8,"ts":115,"dur":2}]"#;

const FORMATS: [&str; 3] = ["firefox", "trace-event", "cpuprofile"];

/// The name, the start and the length of each span.
fn spans(trace: &Value) -> Vec<Value> {
    let events = trace["traceEvents"].as_array().unwrap().iter();
    let spans = events.filter(|event| event["ph"] == "X");
    spans.map(|span| json!([span["name"], span["ts"], span["dur"]])).collect()
}

#[test]
fn spans_keep_their_lengths_their_gaps_and_their_thread() {
    let trace = convert(SPANS, "trace-event", &[]).clean().json();
    let expected =
        [json!(["main", 0, 10]), json!(["read (io.py:3)", 2, 3]), json!(["main", 15, 2])];
    assert_eq!(spans(&trace), expected);
    let events = trace["traceEvents"].as_array().unwrap();
    let naming = events.iter().find(|event| event["name"] == "thread_name").unwrap();
    assert_eq!(json!([naming["pid"], naming["tid"], naming["args"]["name"]]), json!([7, 8, "io"]));
}

#[test]
fn firefox_samples_are_milliseconds_at_their_real_times() {
    let profile = convert(SPANS, "firefox", &[]).clean().json();
    let samples = &profile["threads"][0]["samples"];
    assert_eq!(samples["weightType"], "tracing-ms");
    assert_eq!(samples["time"], json!([0, 0.002, 0.005, 0.015]));
    assert_eq!(samples["weight"], json!([0.002, 0.003, 0.005, 0.002]));
}

#[test]
fn a_cpu_profile_has_zero_based_positions_and_a_delta_before_each_sample() {
    let profile = convert("7 a.luau,f,3\n", "cpuprofile", &["--aggregate"]).clean().json();
    let frame = &profile["nodes"][1]["callFrame"];
    assert_eq!(json!([frame["url"], frame["lineNumber"]]), json!(["a.luau", 2]));
    assert_eq!(json!([profile["samples"], profile["timeDeltas"]]), json!([[2, 2], [0, 7]]));
    assert_eq!(profile["endTime"], 7);
}

#[test]
fn one_warning_says_that_the_order_means_nothing_and_what_a_microsecond_is() {
    for format in FORMATS {
        let run = convert("a;b 3\na;c 4\n", format, &[]).warns("order of the stacks means nothing");
        assert_eq!(run.stderr.lines().count(), 1, "{format}");
        assert_eq!(run.stderr.contains("a microsecond stands for one"), format != "firefox");
        assert_eq!(top(run.stdout, &[]).ok().total("samples"), 7, "{format}");
    }
}

#[test]
fn idle_time_is_still_idle_when_it_is_read_back() {
    let node = |id, name| json!({"id": id, "parent": 1, "callFrame": {"functionName": name}});
    let nodes = [
        json!({"id": 1, "callFrame": {"functionName": "(root)"}}),
        node(2, "(idle)"),
        node(3, "f"),
    ];
    let input = json!({"nodes": nodes, "samples": [2, 3], "timeDeltas": [0, 5], "startTime": 0, "endTime": 8});
    for format in FORMATS {
        let written = convert(input.to_string(), format, &[]).ok().stdout;
        let busy = top(written, &["--no-idle", "--metric", "time"]).ok().json();
        let names: Vec<&Value> =
            busy["functions"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
        assert_eq!(names, [&json!("f")], "{format}");
    }
}

#[test]
fn the_longest_ending_names_the_format() {
    let folder = Folder::with(&[("in", SPANS)]);
    folder.run("in -o a.firefox.json -o a.trace.json -o a.cpuprofile -o a.json").ok();
    let names = ["a.firefox.json", "a.trace.json", "a.cpuprofile", "a.json"];
    let format_of = |name| folder.run(&format!("info {name} --json")).ok().json()["format"].clone();
    assert_eq!(names.map(format_of), ["firefox", "trace-event", "cpuprofile", "speedscope"]);
    let stacks = folded(folder.read("a.trace.json"), &[]).clean().stacks();
    assert_eq!(stacks, "main 9 / main;read (io.py:3) 3");
}
