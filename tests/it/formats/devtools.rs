use serde_json::{Value, json};

use super::cpuprofile::frame;
use crate::support::{folded, run, top};

pub fn start(pid: u32, tid: u32, id: &str) -> Value {
    json!({"name": "Profile", "ph": "P", "pid": pid, "tid": tid, "id": id, "ts": 0, "args": {"data": {"startTime": 0}}})
}

/// Defines node 2 as `name`, unless that is empty, and samples it after each delta.
fn chunk(pid: u32, id: &str, name: &str, deltas: &[i32]) -> Value {
    let mut profile = json!({"samples": vec![2; deltas.len()]});
    if !name.is_empty() {
        profile["nodes"] = json!([{"id": 1, "callFrame": frame("(root)")}, {"id": 2, "parent": 1, "callFrame": frame(name)}]);
    }
    json!({"name": "ProfileChunk", "ph": "P", "pid": pid, "tid": 999, "id": id, "ts": 1, "args": {"data": {"cpuProfile": profile, "timeDeltas": deltas}}})
}

fn named(pid: u32, tid: u32, name: &str) -> Value {
    json!({"name": "thread_name", "ph": "M", "pid": pid, "tid": tid, "args": {"name": name}})
}

pub fn lines(events: &[Value]) -> String {
    format!("[{}]", events.iter().map(Value::to_string).collect::<Vec<_>>().join(",\n"))
}

#[test]
fn profiles_are_told_apart_by_process_and_id() {
    let events = [
        start(1, 1, "0x1"),
        start(1, 2, "0x2"),
        start(2, 1, "0x1"),
        chunk(1, "0x1", "a", &[0, 1]),
        chunk(1, "0x2", "b", &[0, 2]),
        chunk(2, "0x1", "c", &[0, 3]),
        named(1, 1, "page"),
        named(1, 2, "worker"),
        named(2, 1, "page"),
    ];
    assert_eq!(
        folded(lines(&events), &[]).clean().stacks(),
        "page [1/1];a 1 / page [2/1];c 3 / worker;b 2"
    );
}

#[test]
fn nodes_and_the_clock_carry_over_between_chunks() {
    let events = [
        chunk(1, "0x1", "a", &[]),
        start(1, 1, "0x1"),
        chunk(1, "0x1", "", &[5, 2]),
        chunk(1, "0x1", "", &[4]),
    ];
    assert_eq!(folded(lines(&events), &[]).clean().stacks(), "a 6");
}

#[test]
fn chunks_are_joined_in_order_of_time() {
    let mut later = chunk(1, "0x1", "", &[10, 1]);
    later["ts"] = json!(2);
    assert_eq!(
        folded(lines(&[start(1, 1, "0x1"), later, chunk(1, "0x1", "a", &[500, 2])]), &[])
            .clean()
            .stacks(),
        "a 13"
    );
}

#[test]
fn the_wrappers_agree_whatever_comes_first() {
    let events = lines(&[start(1, 1, "0x1"), chunk(1, "0x1", "a", &[0, 5])]);
    let padding = "x".repeat(17 << 20);
    let wrapped = format!(r#"{{"metadata":{{"note":"{padding}"}},"traceEvents":{events}}}"#);
    assert_eq!(folded(wrapped, &[]).clean().stacks(), "a 5");
}

#[test]
fn samples_and_spans_are_never_added() {
    let span = json!({"name": "task", "ph": "X", "pid": 1, "tid": 1, "ts": 0, "dur": 70});
    let text = lines(&[span, start(1, 1, "0x1"), chunk(1, "0x1", "a", &[0, 5])]);
    assert_eq!(folded(&text, &[]).clean().stacks(), "a 5");
    assert_eq!(folded(&text, &["--from", "trace-event"]).clean().stacks(), "task 70");
}

#[test]
fn the_old_single_event_is_read() {
    let profile = json!({"nodes": [{"id": 1, "callFrame": frame("a")}], "startTime": 0, "endTime": 9, "samples": [1], "timeDeltas": [2]});
    let event = json!({"name": "CpuProfile", "ph": "I", "pid": 1, "tid": 1, "ts": 9, "args": {"data": {"cpuProfile": profile}}});
    assert_eq!(folded(lines(&[event]), &[]).clean().stacks(), "a 7");
}

#[test]
fn chunks_of_a_profile_that_never_starts_are_no_weight() {
    let text = lines(&[
        chunk(1, "0x1", "b", &[1, 1, 1]),
        start(1, 1, "0x2"),
        chunk(1, "0x2", "a", &[0, 5]),
    ]);
    assert_eq!(top(text, &[]).warns("3 times").total("samples"), 2);
}

#[test]
fn the_main_thread_is_the_pages_and_not_the_browsers() {
    let frames =
        json!([{"frame": "F", "processId": 9}, {"frame": "ad", "parent": "F", "processId": 3}]);
    let events = [
        json!({"name": "TracingStartedInBrowser", "ph": "I", "pid": 5, "tid": 5, "args": {"data": {"frames": frames}}}),
        json!({"name": "FrameCommittedInBrowser", "ph": "I", "pid": 5, "tid": 5, "args": {"data": {"frame": "F", "processId": 2}}}),
        named(1, 1, "CrRendererMain"),
        named(2, 2, "CrRendererMain"),
        named(3, 3, "CrRendererMain"),
        start(1, 1, "0x1"),
        start(2, 2, "0x1"),
        start(2, 7, "0x2"),
        start(3, 3, "0x1"),
        chunk(1, "0x1", "ui", &[0, 9]),
        chunk(2, "0x1", "page", &[0, 1]),
        chunk(2, "0x2", "worker", &[0, 9]),
        chunk(3, "0x1", "ad", &[0, 9]),
    ];
    assert_eq!(folded(lines(&events), &["--main-thread"]).clean().stacks(), "page 1");
}

#[test]
fn a_broken_event_is_an_error_and_salvage_loses_no_other() {
    let [head, first, second] =
        [start(1, 1, "0x1"), chunk(1, "0x1", "a", &[0, 5]), chunk(1, "0x1", "", &[2])];
    for broken in [r#"{"ph":"X","name":"cut sh"#, r#"{"ph":"X","args":{"a":1,"#, "some log line"] {
        let text = format!("[{head},\n{first},\n{broken}\n{second}]");
        folded(&text, &[]).fails("--salvage");
        assert_eq!(folded(text, &["--salvage"]).warns("bad JSON").stacks(), "a 7", "{broken}");
    }
}

#[test]
fn a_huge_string_in_an_event_is_passed_over() {
    let screenshot =
        json!({"name": "Screenshot", "ph": "O", "args": {"snapshot": "\\\"x".repeat(2 << 20)}});
    let text = lines(&[start(1, 1, "0x1"), screenshot, chunk(1, "0x1", "a", &[0, 5])]);
    assert_eq!(folded(text, &[]).clean().stacks(), "a 5");
}

#[test]
fn damage_to_every_chunk_is_reported_when_spans_stand_in() {
    let span = r#"{"ph":"X","name":"paint","pid":3,"tid":3,"ts":10,"dur":8}"#;
    let start = r#"{"ph":"P","name":"Profile","id":"0x1","pid":3,"tid":3,"ts":0,"args":{"data":{"startTime":0}}}"#;
    for samples in ["[2,,2]", r#"["two"]"#] {
        let data = format!(r#"{{"cpuProfile":{{"samples":{samples}}},"timeDeltas":[0,9]}}"#);
        let chunk = format!(
            r#"{{"ph":"P","name":"ProfileChunk","id":"0x1","pid":3,"tid":3,"ts":1,"args":{{"data":{data}}}}}"#
        );
        let trace = format!("[{span},\n{start},\n{chunk}]");
        assert_eq!(folded(&trace, &["--salvage"]).warns("(1 time, at line 3").stacks(), "paint 8");
        folded(&trace, &[]).fails("line 3");
        folded(format!("[{start},\n{chunk}]"), &[]).fails("line 2");
    }
}

#[test]
fn damage_that_swallows_a_chunk_is_noticed_within_a_span() {
    let span = |ts| json!({"ph": "X", "name": "unused", "pid": 1, "tid": 1, "ts": ts, "dur": 1});
    let whole = chunk(1, "0x1", "a", &[0, 5]);
    let text = lines(&[start(1, 1, "0x1"), whole, span(1), chunk(1, "0x1", "", &[9]), span(2)]);
    let swallowed = text.find("unused").unwrap()..text.rfind("unused").unwrap();
    for filler in ["\0", ""] {
        let mut damaged = text.clone();
        damaged.replace_range(swallowed.clone(), &filler.repeat(swallowed.len()));
        // Two events that are joined with nothing between them show it by a member given twice.
        let damaged = damaged.replace(r#""unused""#, r#""unused","dur":2"#);
        folded(damaged, &[]).fails("--salvage");
    }
}

#[test]
fn a_thread_that_is_sampled_twice_at_once_counts_once() {
    let events = [
        start(1, 1, "0x1"),
        start(1, 1, "0x2"),
        start(1, 1, "0x3"),
        chunk(1, "0x1", "first", &[0, 10, 10]),
        chunk(1, "0x2", "within", &[5, 5]),
        chunk(1, "0x3", "later", &[15, 10, 10]),
    ];
    assert_eq!(folded(lines(&events), &[]).clean().stacks(), "first 20 / later 15");
}

#[test]
fn a_whole_profile_may_be_a_complete_event() {
    let profile = json!({"nodes": [{"id": 1, "callFrame": frame("a")}], "endTime": 9, "samples": [1], "timeDeltas": [2]});
    let event = json!({"name": "CpuProfile", "ph": "X", "ts": 0, "dur": 9, "args": {"data": {"cpuProfile": profile}}});
    assert_eq!(folded(lines(&[named(1, 1, "page"), event]), &[]).clean().stacks(), "a 7");
}

#[test]
fn the_line_of_a_built_in_is_its_callers() {
    let mut samples = chunk(1, "0x1", "now", &[0, 5]);
    let data = &mut samples["args"]["data"];
    data["cpuProfile"]["nodes"][0]["callFrame"] =
        json!({"functionName": "f", "url": "a.js", "lineNumber": 0});
    data["lines"] = json!([37, 37]);
    let text = lines(&[start(1, 1, "0x1"), samples]);
    let callgrind = run(&text, &["-", "-t", "callgrind"]).clean().text();
    assert!(callgrind.contains(" now\ncalls=1 0\n37 5 2\n"), "{callgrind}");
    assert!(!run(&text, &["top", "-", "--lines"]).ok().text().contains(" :37"));
}

#[test]
fn workers_renderers_and_the_interface_are_named() {
    let instant = |name, tid, data| json!({"name": name, "ph": "I", "pid": 1, "tid": tid, "args": {"data": data}});
    let events = [
        instant(
            "FrameCommittedInBrowser",
            1,
            json!({"frame": "F", "processId": 1, "url": "http://a.test/shop?id=7"}),
        ),
        instant(
            "TracingSessionIdForWorker",
            2,
            json!({"url": "http://a.test/find.js?to=/x", "workerThreadId": 2}),
        ),
        json!({"name": "process_name", "ph": "M", "pid": 1, "args": {"name": "Renderer"}}),
        json!({"name": "process_name", "ph": "M", "pid": 3, "args": {"name": "WebUI Top Renderer"}}),
        named(1, 2, "DedicatedWorker thread"),
        named(3, 3, "CrRendererMain"),
        start(1, 2, "0x1"),
        start(3, 3, "0x1"),
        chunk(1, "0x1", "a", &[0, 2]),
        chunk(3, "0x1", "b", &[0, 1]),
    ];
    let info = run(lines(&events), &["info", "-", "--json"]).clean().json();
    assert_eq!(info["processes"][0]["name"], "Renderer (http://a.test/shop)");
    assert_eq!(info["threads"][0]["name"], "DedicatedWorker thread (find.js)");
    assert_eq!(info["threads"][1]["name"], "CrRendererMain (Chrome's own interface)");
}
