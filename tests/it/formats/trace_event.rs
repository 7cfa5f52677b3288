use crate::support::{Folder, folded, top};

/// Events from `PHASE NAME TIME [LENGTH]`, with `-` for no name.
fn trace(events: &[&str]) -> String {
    let event = |text: &&str| {
        let fields: Vec<&str> = text.split(' ').collect();
        let name =
            if fields[1] == "-" { String::new() } else { format!(r#","name":"{}""#, fields[1]) };
        let length = fields.get(3).map(|length| format!(r#","dur":{length}"#)).unwrap_or_default();
        format!(r#"{{"ph":"{}","pid":1,"tid":1,"ts":{}{name}{length}}}"#, fields[0], fields[2])
    };
    format!("[{}]", events.iter().map(event).collect::<Vec<_>>().join(",\n"))
}

#[test]
fn the_array_may_be_left_open() {
    let open = trace(&["X a 0 5"]).replace(']', "");
    for ending in ["", ",", ",]", ",\n"] {
        assert_eq!(folded(format!("{open}{ending}"), &[]).clean().stacks(), "a 5");
    }
    assert_eq!(folded(format!(r#"{open},{{"ph":"X","na"#), &[]).warns("cut off").stacks(), "a 5");
}

#[test]
fn spans_are_sorted_and_the_longer_is_the_parent() {
    assert_eq!(folded(trace(&["X b 6 4", "X a 0 10"]), &[]).clean().stacks(), "a 6 / a;b 4");
    assert_eq!(folded(trace(&["X b 0 4", "X a 0 10"]), &[]).clean().stacks(), "a 6 / a;b 4");
    assert_eq!(folded(trace(&["B a 0", "B b 0", "E b 3", "E a 3"]), &[]).clean().stacks(), "a;b 3");
}

#[test]
fn fractions_of_a_microsecond_add_up_exactly() {
    let events: Vec<String> = (0..10).map(|at| format!("X a 170000000000000{at}.1 0.4")).collect();
    let report = top(trace(&events.iter().map(String::as_str).collect::<Vec<_>>()), &[]).clean();
    assert_eq!(
        (report.total("time"), report.json()["metrics"][0]["unit"].as_str()),
        (4_000, Some("nanoseconds"))
    );
}

#[test]
fn unbalanced_spans_are_mended() {
    let run = folded(trace(&["E - 5", "B load 10", "B parse 16", "E - 25"]), &[]).ok();
    assert_eq!(run.stacks(), "load 6 / load;parse 9");
    assert!(
        run.stderr.contains("never began") && run.stderr.contains("never ends"),
        "{}",
        run.stderr
    );
}

#[test]
fn ends_at_one_time_may_come_in_any_order() {
    let text = trace(&["B a 0", "B b 1", "E c 2", "B c 2", "E a 5", "E b 5"]);
    assert_eq!(folded(text, &[]).clean().stacks(), "a 1 / a;b 4");
}

#[test]
fn an_overlap_is_split_and_counted_once() {
    assert_eq!(
        folded(trace(&["X a 0 10", "X b 5 10"]), &[]).warns("split").stacks(),
        "a 5 / a;b 5 / b 5"
    );
}

#[test]
fn equal_thread_ids_in_two_processes_are_two_threads() {
    let text = r#"[{"ph":"X","name":"draw","pid":30,"tid":4,"ts":100,"dur":12},{"ph":"X","name":"save","pid":31,"tid":4,"ts":103,"dur":6}]"#;
    assert_eq!(folded(text, &[]).clean().stacks(), "thread [30/4];draw 12 / thread [31/4];save 6");
}

#[test]
fn the_second_pass_works_for_a_file_and_for_a_long_pipe() {
    let padding = format!(r#"{{"ph":"C","name":"{}"}},"#, "x".repeat(1 << 10)).repeat(10 << 10);
    let text =
        "program output\n".to_owned() + &trace(&["X a 0 5"]).replace('[', &format!("[{padding}"));
    assert_eq!(folded(&text, &[]).warns("before the JSON").stacks(), "a 5");
    assert_eq!(
        Folder::with(&[("t", &text)]).run("t -t folded").warns("before the JSON").stacks(),
        "a 5"
    );
}

#[test]
fn an_argument_named_ph_is_not_the_phase() {
    let text = trace(&["X a 0 5", "X b 9 5"]).replace(r#"{"ph""#, r#"{"args":{"ph":"7"},"ph""#);
    assert_eq!(folded(text, &[]).clean().stacks(), "a 5 / b 5");
}

#[test]
fn the_first_event_may_be_the_broken_one() {
    let text = trace(&["X a 0 5"]).replace('[', "[\n{\"ph\":\"X\",\"name\":\"b\"\n");
    folded(&text, &[]).fails("--salvage");
    assert_eq!(folded(text, &["--salvage"]).warns("bad JSON").stacks(), "a 5");
}

#[test]
fn a_cut_that_leaves_spans_open_is_one_warning() {
    let text = trace(&["B a 0", "X b 1 3", "E a 9"]);
    assert_eq!(folded(&text[..text.len() - 9], &[]).warns("cut off").stacks(), "a 1 / a;b 3");
}

#[test]
fn a_bad_first_event_is_all_that_salvage_loses() {
    let events = trace(&["X a 0 5", "X b 10 7"]).replace(['[', ']'], "");
    for bad in
        [r#"{"name":"x"#, r#"{"cat":"x",oops},"#, r#"{"args":{"#, "two\nlines", r#""a","ts":0},"#]
    {
        let text = format!("{{\"traceEvents\":[\n{bad}\n{events}\n]}}");
        folded(&text, &[]).fails("--salvage");
        assert_eq!(folded(text, &["--salvage"]).warns("bad JSON (1 time").stacks(), "a 5 / b 7");
    }
}

#[test]
fn an_id_may_be_written_as_a_float() {
    let text = r#"{"stackFrames":{"1":{"name":"a"},"2":{"name":"b","parent":1.0}},
        "samples":[{"ts":0,"sf":2.0},{"ts":5,"sf":1}]}"#;
    assert_eq!(folded(text, &[]).clean().stacks(), "a;b 5");
}

#[test]
fn a_prompt_may_follow_an_open_array() {
    let open = trace(&["X a 0 5"]).replace(']', ",\n");
    assert_eq!(folded(format!("{open}Killed\n$ "), &[]).warns("after the end").stacks(), "a 5");
    folded(format!("{open}{open}"), &[]).fails("--salvage");
}

#[test]
fn a_span_that_never_ends_lasts_as_long_as_the_trace() {
    let text = trace(&["B a 0", "i tick 9"]).replace(r#""tid":1,"ts":9"#, r#""tid":2,"ts":9"#);
    assert_eq!(folded(text, &[]).warns("never ends").stacks(), "a 9");
}

#[test]
fn sums_and_copies_are_no_weight() {
    for summary in [
        r#""name":"Total a","pid":1,"args":{"count":1,"avg ms":0}"#,
        r#""name":"PyTorch Profiler (0)","cat":"Trace","pid":"Spans""#,
        r#""name":"step","cat":"gpu_user_annotation","pid":0"#,
        r#""name":"action 'a'","cat":"critical path component","pid":1"#,
    ] {
        let event = format!(r#",{{"ph":"X","tid":2,"ts":0,"dur":7,{summary}}}]"#);
        let text = trace(&["X a 0 5"]).replace(']', &event);
        assert_eq!(folded(text, &[]).clean().stacks(), "a 5", "{summary}");
    }
    let own = trace(&["X a 0 5"]).replace(r#""a""#, r#""Total price""#);
    assert_eq!(folded(own, &[]).clean().stacks(), "Total price 5");
}

#[test]
fn a_name_that_was_written_raw_is_kept() {
    let name = "\"torch\\nn\\linear.py(4): go\t\",\"cat\":\"python_function\"";
    let report = top(trace(&["X a 0 5"]).replace(r#""a""#, name), &[]).clean();
    assert_eq!(report.function("go\t")["file"], r"torch\nn\linear.py");
}

#[test]
fn async_events_alone_are_refused_as_such() {
    folded(trace(&["b a 0", "e a 5"]), &[]).fails("only async events");
}

#[test]
fn the_spans_of_py_spy_have_files_and_running_lines() {
    let events = trace(&["B a 0", "E a 2", "B a 2", "E a 5"]);
    let with_line =
        |line| format!(r#"{{"cat":"py-spy","args":{{"filename":"x.py","line":{line}}},"ph""#);
    let text = events.replacen(r#"{"ph""#, &with_line(3), 2).replace(r#"{"ph""#, &with_line(4));
    assert_eq!(folded(&text, &[]).clean().stacks(), "a (x.py) 5");
    assert_eq!(top(&text, &["--lines"]).json()["lines"][0]["line"], 4);
}

#[test]
fn a_function_of_hermes_is_one_at_all_its_call_sites() {
    let text = r#"{"samples":[{"ts":0,"sf":1},{"ts":2,"sf":2},{"ts":5,"sf":2}],"stackFrames":{
        "1":{"name":"f(a.js:5:6)","funcLine":"3","funcColumn":"1"},
        "2":{"name":"f(a.js:6:2)","funcLine":"3","funcColumn":"1"}}}"#;
    assert_eq!(folded(text, &[]).clean().stacks(), "f (a.js:3) 5");
}

#[test]
fn the_weights_of_samples_come_before_their_times() {
    let text = r#"{"stackFrames":{"1":{"name":"a"},"2":{"name":"b"}},
        "samples":[{"ts":0,"sf":1,"weight":2},{"ts":5,"sf":2,"weight":"90"}]}"#;
    assert_eq!(folded(text, &[]).clean().stacks(), "a 2 / b 90");
    assert_eq!(folded(text, &["--metric", "time"]).clean().stacks(), "a 5");
}

#[test]
fn a_number_that_is_not_finite_matters_only_as_a_time() {
    let text = trace(&["X a 0 5", "X b 9 2"]);
    let with_args = text.replace(r#"{"ph""#, r#"{"args":{"loss":NaN,"blocks":-inf},"ph""#);
    assert_eq!(folded(with_args, &[]).clean().stacks(), "a 5 / b 2");
    folded(text.replace(r#""dur":2"#, r#""dur":NaN"#), &[]).fails("--salvage");
}
