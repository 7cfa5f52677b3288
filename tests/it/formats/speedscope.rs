use serde_json::{Value, json};

use crate::support::{Folder, convert, folded, golden_inputs, project, run, top};

const SCHEMA: &str = "https://www.speedscope.app/file-format-schema.json";

/// Frames 0, 1 and 2 are `a`, `b` and `c`.
fn file(profiles: &[String]) -> String {
    let frames = r#"[{"name":"a"},{"name":"b"},{"name":"c"}]"#;
    let profiles = profiles.join(",");
    format!(r#"{{"$schema":"{SCHEMA}","shared":{{"frames":{frames}}},"profiles":[{profiles}]}}"#)
}

fn sampled(name: &str, unit: &str, samples: &str, weights: &str) -> String {
    format!(
        r#"{{"type":"sampled","name":"{name}","unit":"{unit}","samples":[{samples}],"weights":[{weights}]}}"#
    )
}

/// From events such as `O0@1.5`.
fn evented(events: &str) -> String {
    let event = |event: &str| {
        format!(r#"{{"type":"{}","frame":{},"at":{}}}"#, &event[..1], &event[1..2], &event[3..])
    };
    let events = events.split(' ').map(event).collect::<Vec<_>>().join(",");
    file(&[format!(r#"{{"type":"evented","unit":"milliseconds","events":[{events}]}}"#)])
}

#[test]
fn time_goes_only_as_fine_as_it_must() {
    for (unit, weight, finer, total) in [
        ("seconds", "2", "milliseconds", 2000),
        ("seconds", "0.30000000000000004", "milliseconds", 300),
        ("milliseconds", "1.5", "microseconds", 1500),
        ("microseconds", "1000", "microseconds", 1000),
        ("seconds", "1e-9", "nanoseconds", 1),
    ] {
        let report = top(file(&[sampled("t", unit, "[0]", weight)]), &[]).clean().json();
        assert_eq!(report["metrics"][0], json!({"name": "time", "unit": finer, "total": total}));
    }
}

#[test]
fn fractions_are_rounded_for_each_stack_and_the_total_holds() {
    let input = file(&[sampled("t", "none", &["[0],[1]"; 4].join(","), &["0.5"; 8].join(","))]);
    assert_eq!(folded(input, &[]).warns("fractional").stacks(), "a 2 / b 2");
    let tiny: Vec<_> =
        (0..10).map(|n| sampled(&n.to_string(), "nanoseconds", "[0]", "0.4")).collect();
    assert_eq!(top(file(&tiny), &[]).clean().total("time"), 4);
}

#[test]
fn unlike_units_are_separate_metrics() {
    let units = ["none", "seconds", "bytes", "microseconds"];
    let report = top(file(&units.map(|unit| sampled(unit, unit, "[0]", "3"))), &[]).clean();
    assert_eq!(report.json()["default_metric"], "time");
    let totals = ["time", "samples", "bytes", "weight"].map(|name| report.total(name));
    assert_eq!(totals, [3_000_003, 2, 3, 3]);
}

#[test]
fn keys_may_come_in_any_order() {
    let input = r#"{"profiles":[{"weights":[2,3],"samples":[[0,1],[]],"unit":"none"}],
        "shared":{"frames":[{"name":"a"},{"line":4,"file":"m.py","name":"b"}]}}"#;
    assert_eq!(folded(input, &[]).clean().stacks(), "[unknown] 3 / a;b (m.py:4) 2");
}

#[test]
fn whole_numbers_may_have_a_point() {
    let input = file(&[sampled("t", "none", "[0.0,1.0]", "2.0")])
        .replace(r#""b""#, r#""b","file":"m.py","line":4.0"#);
    assert_eq!(folded(input, &[]).clean().stacks(), "a;b (m.py:4) 2");
}

#[test]
fn bad_samples_are_counted() {
    for (samples, weights, warning, stacks) in [
        ("[0,7]", "1", "not in `shared.frames`", "a;[unknown] 1"),
        ("null", "1", "no list", "[unknown] 1"),
    ] {
        let run = folded(file(&[sampled("t", "none", samples, weights)]), &[]);
        assert_eq!(run.warns(warning).stacks(), stacks);
    }
    folded(file(&[sampled("t", "none", "[0]", "1e30")]), &[]).fails("overflows");
}

#[test]
fn what_may_have_lost_weight_is_refused_unless_salvaged() {
    let whole = sampled("t", "none", "[0]", "1");
    for (input, cause) in [
        (file(&[sampled("t", "none", "[0],[1]", "1")]), "no weight"),
        (file(&[sampled("t", "none", "[0],[1]", "1,-2")]), "negative"),
        (file(&[whole.clone(), r#"{"unit":"none","evxnts":[]}"#.into()]), "neither"),
    ] {
        folded(&input, &[]).fails(cause).fails("--salvage");
        assert_eq!(folded(input, &["--salvage"]).warns(cause).stacks(), "a 1");
    }
    folded(file(&[whole.clone(), whole.replace("unit", "unxt")]), &[]).fails("unit");
    folded(file(&[sampled("t", "secxnds", "[0]", "1")]), &[]).fails("secxnds");
    folded(evented("O0@0 O1@900 C1@3 C0@5"), &[]).fails("earlier");
    let own = convert("a 5\nb 71\n", "speedscope", &[]).clean().text();
    folded(own.replace("[5,71]", "[5,11]"), &[]).fails("stated total");
}

#[test]
fn events_weigh_only_while_a_frame_is_open() {
    let input = evented("O0@1 O1@2 C1@6 C0@7 O2@20 C2@21");
    assert_eq!(folded(input, &[]).clean().stacks(), "a 2 / a;b 4 / c 1");
}

#[test]
fn unruly_events_are_mended() {
    for (events, warning, stacks) in [
        ("O0@0 O1@2 C1@5", "never closed", "a 2 / a;b 3"),
        ("O0@0 O1@2 C0@5 O2@5 C2@6", "not the innermost", "a 2 / a;b 3 / c 1"),
        ("O0@0 C1@2 C0@5", "not the innermost", "a 5"),
        ("O0@0 O1@4 C1@3 C0@5", "back in time", "a 5"),
    ] {
        assert_eq!(folded(evented(events), &[]).warns(warning).stacks(), stacks);
    }
}

#[test]
fn a_cut_file_keeps_the_samples_that_have_weights() {
    let input = file(&[sampled("t", "none", "[0],[1]", "5,678")]);
    let cut = |before| &input[..input.find(before).unwrap()];
    assert_eq!(folded(cut("8]"), &[]).warns("cut off").stacks(), "a 5");
    folded(cut("weights"), &[]).fails("cut off");
}

#[test]
fn output_has_units_positions_and_time_order() {
    let input = std::fs::read(project("golden/speedscope/evented.json")).unwrap();
    let output = convert(&input, "speedscope", &[]).clean().json();
    assert_eq!(output["$schema"], SCHEMA);
    let draw = json!({"name": "draw", "file": "app.js", "line": 9, "col": 5});
    assert_eq!(output["shared"]["frames"][0], draw);
    let profile = &output["profiles"][0];
    assert_eq!((&profile["unit"], &profile["type"]), (&json!("microseconds"), &json!("evented")));
    let summed = convert(&input, "speedscope", &["--aggregate"]).clean().json();
    assert_eq!(summed["profiles"][0]["weights"], json!([2000, 2500, 3500]));
}

#[test]
fn output_opens_on_the_heaviest_thread() {
    let input = file(&[sampled("one", "none", "[0]", "1"), sampled("two", "none", "[1]", "900")]);
    let output = convert(input, "speedscope", &[]).clean();
    let document = output.json();
    assert_eq!(document["activeProfileIndex"], 1);
    assert_eq!(document["profiles"][1]["name"], "two");
    assert_eq!(document["profiles"][1]["unit"], "none");
    assert_eq!(folded(output.stdout, &[]).clean().stacks(), "one;a 1 / two;b 900");
}

#[test]
fn our_own_file_keeps_its_metric_and_threads_and_claims_no_sample_count() {
    let recording = std::fs::read(project("golden/jfr/shop.jfr.gz")).unwrap();
    let args = ["--metric", "alloc_space"];
    let output = convert(&recording, "speedscope", &args).ok().stdout;
    assert_eq!(folded(&output, &[]).clean().text(), folded(&recording, &args).ok().text());
    let info = run(&output, &["info", "-", "--json"]).clean().json();
    assert_eq!(info["metrics"].as_array().unwrap().len(), 1);
    assert_eq!(info["default_metric"], "alloc_space");
    assert!(info["threads"][0]["tid"].is_i64());
}

#[test]
fn awkward_names_and_100_000_frames_survive() {
    let input = format!("{}a\"\\b;f (m.py:3) 3\n", "f;g;".repeat(50_000));
    assert_eq!(
        folded(convert(&input, "speedscope", &[]).clean().stdout, &[]).clean().text(),
        input
    );
}

/// A profile's events, as [`evented`] takes them.
fn events_of(profile: &Value) -> String {
    let spell = |event: &Value| {
        format!("{}{}@{}", event["type"].as_str().unwrap(), event["frame"], event["at"])
    };
    profile["events"].as_array().unwrap().iter().map(spell).collect::<Vec<_>>().join(" ")
}

#[test]
fn profiles_share_the_clock_that_windows_use() {
    let span = |name, tid, start, length| json!({"ph": "X", "name": name, "pid": 1, "tid": tid, "ts": start, "dur": length});
    let second = 1_000_000;
    let spans = [("a", 1, 5, 2), ("b", 2, 8, 1), ("b", 2, 10, 1)];
    let spans =
        spans.map(|(name, tid, start, length)| span(name, tid, start * second, length * second));
    let trace = json!({"traceEvents": spans}).to_string();
    let output = convert(&trace, "speedscope", &[]).clean();
    let profiles = &output.json()["profiles"];
    assert_eq!(
        (&profiles[0]["type"], &profiles[0]["weights"]),
        (&json!("sampled"), &json!([2 * second]))
    );
    assert_eq!(events_of(&profiles[1]), "O1@3000000 C1@4000000 O1@5000000 C1@6000000");
    assert_eq!((&profiles[0]["startValue"], &profiles[1]["startValue"]), (&json!(0), &json!(0)));
    for input in [trace.as_bytes(), &output.stdout] {
        assert_eq!(top(input, &["--window", "2.5", "3.5"]).ok().cost("b", "time").0, second / 2);
    }
}

#[test]
fn jitter_and_changes_of_line_do_not_cut_a_call_but_a_pause_does() {
    let samples = json!({"stack": [0, 1, 0, 1, 0], "time": [0, 1.05, 2.1, 3.1, 50]});
    let thread = json!({
        "samples": samples, "stackTable": {"frame": [0, 1], "prefix": [null, null]},
        "frameTable": {"func": [0, 0], "line": [3, 4]},
        "funcTable": {"name": [0], "fileName": [1]}, "stringArray": ["f", "f.c"],
    });
    let input =
        json!({"meta": {"preprocessedProfileVersion": 49, "interval": 1}, "threads": [thread]});
    let output = convert(input.to_string(), "speedscope", &[]).clean().json();
    assert_eq!(events_of(&output["profiles"][0]), "O0@0 C0@4 O0@50 C0@51");
}

#[test]
fn our_own_file_keeps_each_measure_and_all_idle_time() {
    for input in golden_inputs() {
        let source =
            profconv::ReadOptions::new().time_order(true).read_bytes(&input.bytes).unwrap();
        let mut bytes = Vec::new();
        profconv::write(&source, profconv::OutputFormat::Speedscope, &mut bytes).unwrap();
        let copy = profconv::read_bytes(&bytes).unwrap();
        let [source, copy] = [source, copy].map(|profile| {
            let measure = profile.default_metric().measure;
            let busy = profile.apply(&profconv::Transform::NoIdle).ok();
            (measure, busy.map(|busy| busy.default_metric().total))
        });
        assert_eq!(source, copy, "{}", input.path.display());
    }
}

#[test]
fn a_function_that_is_idle_only_at_times_keeps_one_frame_and_its_idle_time() {
    let folder = Folder::with(&[("in.json", include_str!("../../../golden/firefox/gecko.json"))]);
    for options in ["", " --aggregate"] {
        folder.run(&format!("in.json -o own.speedscope.json{options}")).ok();
        assert_eq!(folder.read("own.speedscope.json").matches(r#""Wait""#).count(), 1);
        let busy = folder.run("top own.speedscope.json --json --limit 0 --no-idle").ok();
        assert_eq!((busy.total("time"), busy.cost("Wait", "time")), (3_500, (0, 500)));
    }
}
