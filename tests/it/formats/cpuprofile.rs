use serde_json::{Value, json};

use crate::support::{Folder, folded, top};

pub fn frame(name: &str) -> Value {
    json!({"functionName": name, "url": "", "lineNumber": -1, "columnNumber": -1})
}

/// A root with the children `a`, `b`, `c` and `(idle)` as nodes 2 to 5, and further members.
fn profile(members: Value) -> String {
    let mut nodes = vec![json!({"id": 1, "callFrame": frame("(root)"), "children": [2, 3, 4, 5]})];
    nodes.extend(
        ["a", "b", "c", "(idle)"]
            .iter()
            .zip(2..)
            .map(|(name, id)| json!({"id": id, "callFrame": frame(name)})),
    );
    let mut profile = json!({"nodes": nodes, "startTime": 0});
    profile.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    profile.to_string()
}

#[test]
fn a_sample_lasts_until_the_next() {
    let text = profile(json!({"endTime": 100, "samples": [2, 3], "timeDeltas": [10, 20]}));
    assert_eq!(folded(text, &[]).clean().stacks(), "a 20 / b 70");
}

#[test]
fn without_an_end_time_the_last_sample_has_no_length() {
    let report = top(profile(json!({"samples": [2, 3], "timeDeltas": [10, 20]})), &[]).clean();
    assert_eq!(
        [report.total("time"), report.cost("b", "time").0, report.cost("b", "samples").0],
        [20, 0, 1]
    );
}

#[test]
fn negative_deltas_are_sorted() {
    let text = profile(json!({"endTime": 50, "samples": [2, 3, 4], "timeDeltas": [10, 20, -5]}));
    assert_eq!(folded(text, &[]).clean().stacks(), "a 15 / b 20 / c 5");
}

#[test]
fn negative_deltas_are_sorted_throughout_a_long_profile() {
    let (samples, deltas) = ([2, 3, 4].repeat(70_000), [10, 20, -5].repeat(70_000));
    let text =
        profile(json!({"endTime": 25 * 70_000 + 10, "samples": samples, "timeDeltas": deltas}));
    assert_eq!(folded(text, &[]).clean().stacks(), "a 1050000 / b 350000 / c 350000");
}

#[test]
fn fractional_deltas_make_the_unit_finer() {
    let text = profile(json!({"endTime": 2, "samples": [2, 3], "timeDeltas": [0, 0.4]}));
    assert_eq!(folded(text, &[]).clean().stacks(), "a 400 / b 1600");
}

#[test]
fn the_three_tree_shapes_agree() {
    let times = r#""startTime":0,"endTime":100,"samples":[70,9],"timeDeltas":[10,20]"#;
    let (root, a, b) = (frame("(root)"), frame("a"), frame("b"));
    let nested = r#"{"head":{"id":1,"functionName":"(root)","children":[{"children":[{"id":9,"functionName":"b"}],"id":70,"functionName":"a"}]},
        "startTime":0,"endTime":0.0001,"samples":[70,9],"timestamps":[10,30]}"#;
    for text in [
        format!(
            r#"{{"nodes":[{{"id":9,"callFrame":{b}}},{{"id":1,"callFrame":{root},"children":[70]}},{{"id":70,"callFrame":{a},"children":[9]}}],{times}}}"#
        ),
        format!(
            r#"{{{times},"nodes":[{{"id":9,"callFrame":{b},"parent":70}},{{"id":1,"callFrame":{root}}},{{"id":70,"callFrame":{a},"parent":1}}]}}"#
        ),
        nested.to_owned(),
    ] {
        assert_eq!(folded(&text, &[]).clean().stacks(), "a 20 / a;b 70");
        assert_eq!(
            folded(format!(r#"{{"profile":{text}}}"#), &[]).clean().stacks(),
            "a 20 / a;b 70"
        );
    }
}

#[test]
fn hit_counts_serve_only_without_samples() {
    let nodes = json!([{"id": 2, "callFrame": frame("a"), "hitCount": 3}, {"id": 3, "callFrame": frame("b"), "hitCount": 1}]);
    assert_eq!(
        folded(profile(json!({"nodes": nodes, "endTime": 400})), &[]).warns("evenly").stacks(),
        "a 300 / b 100"
    );
    let both = profile(json!({"nodes": nodes, "endTime": 400, "samples": [3], "timeDeltas": [0]}));
    assert_eq!(folded(both, &[]).clean().stacks(), "b 400");
}

#[test]
fn mismatched_arrays_and_missing_nodes_keep_their_weight() {
    let short = profile(json!({"endTime": 40, "samples": [2, 3, 4], "timeDeltas": [10, 20]}));
    assert_eq!(top(short, &[]).warns("no time").total("samples"), 3);
    let missing = profile(json!({"endTime": 40, "samples": [2, 99], "timeDeltas": [10, 20]}));
    assert_eq!(folded(missing, &[]).warns("missing").stacks(), "[unknown] 10 / a 20");
}

#[test]
fn a_cycle_is_an_error() {
    let nodes = json!([{"id": 1, "callFrame": frame("a"), "parent": 2}, {"id": 2, "callFrame": frame("b"), "parent": 1}]);
    folded(profile(json!({"nodes": nodes, "samples": [1], "timeDeltas": [1]})), &[]).fails("cycle");
}

#[test]
fn a_function_is_its_name_file_line_and_column() {
    let node = |id, name, line, column| json!({"id": id, "callFrame": {"functionName": name, "url": "x.js", "lineNumber": line, "columnNumber": column}});
    let nodes =
        json!([node(1, "run", 2, 0), node(2, "run", 8, 0), node(3, "", 0, 4), node(4, "", 0, 79)]);
    let text = profile(
        json!({"nodes": nodes, "endTime": 10, "samples": [1, 2, 3, 4], "timeDeltas": [0, 1, 2, 3]}),
    );
    assert_eq!(
        folded(text, &[]).clean().stacks(),
        "(anonymous) (x.js:1:5) 3 / (anonymous) (x.js:1:80) 4 / run (x.js:3) 1 / run (x.js:9) 2"
    );
}

#[test]
fn position_ticks_are_running_lines_counted_from_one() {
    let node = json!({"id": 1, "callFrame": {"functionName": "f", "url": "x.js", "lineNumber": 0},
        "positionTicks": [{"line": 2, "ticks": 3}, {"line": 5, "ticks": 1}]});
    let text = profile(
        json!({"nodes": [node], "endTime": 400, "samples": [1, 1, 1, 1], "timeDeltas": [0, 100, 100, 100]}),
    );
    let report = top(text, &["--lines"]).clean();
    assert_eq!(report.function("f")["line"], 1);
    assert_eq!(
        report.json()["lines"][0],
        json!({"name": "f", "file": "x.js", "line": 2, "self": {"time": 300, "samples": 3},
            "inclusive": {"time": 300, "samples": 3}})
    );
}

#[test]
fn idle_time_goes_to_no_neighbour() {
    let text = profile(json!({"endTime": 100, "samples": [2, 5, 3], "timeDeltas": [0, 1, 98]}));
    assert_eq!(folded(&text, &[]).clean().stacks(), "(idle) 98 / a 1 / b 1");
    assert_eq!(folded(&text, &["--no-idle"]).clean().stacks(), "a 1 / b 1");
}

#[test]
fn broken_json_has_a_position() {
    folded(r#"{"nodes":[}"#, &[]).fails("line 1, column 11: bad JSON");
}

#[test]
fn a_lone_surrogate_is_replaced() {
    let text = profile(json!({"endTime": 1, "samples": [2], "timeDeltas": [0]}))
        .replace(r#""a""#, r#""x\ud800y\ud83d\ude00""#);
    assert_eq!(folded(text, &[]).clean().stacks(), "x\u{fffd}y\u{1f600} 1");
}

#[test]
fn nesting_has_no_recursion() {
    let depth = 100_000;
    let nodes: String = (1..=depth)
        .map(|id| format!(r#"{{"functionName":"f","id":{id},"hitCount":0,"children":["#))
        .collect();
    let text = format!(
        r#"{{"head":{nodes}{},"samples":[{depth}],"timestamps":[0,7]}}"#,
        "]}".repeat(depth)
    );
    assert_eq!(folded(text, &[]).clean().stacks(), format!("{}f 7", "f;".repeat(depth - 1)));
}

#[test]
fn a_banner_with_an_open_bracket_is_no_array() {
    let profile = include_str!("../../../examples/orders.cpuprofile");
    let after_banner = crate::support::top(format!("[====>   50% done\n{profile}"), &[]);
    assert_eq!(
        after_banner.warns("before the JSON").json()["functions"],
        crate::support::top(profile, &[]).json()["functions"]
    );
}

#[test]
fn a_stretch_missing_from_either_array_is_damage() {
    for (samples, deltas) in [(vec![2; 9], vec![10; 4]), (vec![2; 4], vec![10; 9])] {
        let text = profile(json!({"endTime": 100, "samples": samples, "timeDeltas": deltas}));
        folded(text, &[]).fails("differ in length");
    }
    let text = profile(json!({"endTime": 9, "samples": [2, 3, 4], "timeDeltas": [1, 1, 1]}));
    folded(text.replace("[2,3,4]", "[2   4]"), &[]).fails("expected `,`");
}

#[test]
fn a_cut_keeps_the_samples_that_have_their_times() {
    let text = profile(json!({"endTime": 900, "samples": [2, 3, 4], "timeDeltas": [10, 20, 345]}));
    let cut = &text[..text.find("345").unwrap() + 1];
    assert_eq!(folded(cut, &[]).warns("cut off").stacks(), "a 20");
    folded(&text[..text.find("(idle)").unwrap()], &[]).fails("cut off");
}

#[test]
fn a_second_document_is_refused_and_a_prompt_is_not() {
    let text = profile(json!({"endTime": 5, "samples": [2], "timeDeltas": [0]}));
    for between in ["", "\n", "\nsecond run:\n"] {
        folded(format!("{text}{between}{text}"), &[]).fails("second document");
    }
    let prompted = folded(format!("{text}\n[ann@host ~]$ "), &[]);
    assert_eq!(prompted.warns("after the end").stacks(), "a 5");
}

#[test]
fn a_worker_of_node_is_not_the_main_thread() {
    let of = |node| profile(json!({"endTime": 5, "samples": [node], "timeDeltas": [0]}));
    let by_its_stack = of(4).replace(r#""url":"""#, r#""url":"node:internal/main/worker_thread""#);
    let folder = Folder::with(&[
        ("d/CPU.20260101.120000.41.0.001.cpuprofile", &of(2)),
        ("d/CPU.20260101.120000.41.1.002.cpuprofile", &of(3)),
        ("d/renamed.cpuprofile", &by_its_stack),
    ]);
    assert_eq!(folder.run("d -t folded --main-thread").clean().stacks(), "a 5");
}

#[test]
fn a_closing_sample_gives_the_last_stack_its_time_in_every_viewer() {
    let written = crate::support::convert("a 2\nb 90\n", "cpuprofile", &[]).ok().json();
    assert_eq!(written["samples"].to_string(), "[2,3,3]");
    assert_eq!(written["timeDeltas"].to_string(), "[0,2,90]");
}
