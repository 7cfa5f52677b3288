use crate::support::{folded, top};

const FRAMES: &str = r#""ftbl":["[root]","0x1: malloc (in /usr/lib/valgrind/vgpreload_dhat.so)",
    "0x2: load (app.rs:3:9)","0x3: main (app.rs:8:5)"]"#;

fn file(heading: &str, point: &str) -> String {
    format!(r#"{{"dhatFileVersion":2,{heading},"pps":[{{"tb":90,"tbk":3,{point}}}],{FRAMES}}}"#)
}

#[test]
fn each_figure_that_adds_up_is_a_metric() {
    let point = r#""mb":70,"mbk":2,"gb":60,"gbk":2,"eb":30,"ebk":1,"rb":5,"wb":7,"fs":[1,2,3]"#;
    let newest = file(r#""mode":"heap""#, point);
    let first = newest.replace(r#":2,"mode":"heap","pps""#, r#":1,"aps""#).replace("\"eb", "\"fb");
    for text in [newest, first] {
        let report = top(&text, &[]).clean();
        let expected = serde_json::json!({"allocated": 90, "allocations": 3, "peak": 60,
            "peak_blocks": 2, "leaked": 30, "leaked_blocks": 1, "read": 5, "written": 7});
        assert_eq!(report.function("load")["self"], expected);
        assert_eq!(report.function("load")["file"], "app.rs");
        assert_eq!(folded(&text, &[]).clean().stacks(), "main;load 90");
    }
}

#[test]
fn copies_and_ad_hoc_events_are_no_allocations() {
    let copies = top(file(r#""mode":"copy""#, r#""fs":[2]"#), &[]).clean();
    assert_eq!(copies.function("load")["self"], serde_json::json!({"copied": 90, "copies": 3}));
    let events =
        top(file(r#""mode":"rust-ad-hoc","bsu":"units","bksu":"events""#, r#""fs":[]"#), &[]);
    assert_eq!(events.function("[unknown]")["self"], serde_json::json!({"units": 90, "events": 3}));
    assert_eq!(events.clean().json()["metrics"][0]["unit"], "count");
}

#[test]
fn a_cut_keeps_the_names_that_are_whole() {
    let text = file(r#""mode":"heap""#, r#""fs":[2,3]"#);
    let cut_at = |word| &text[..text.find(word).unwrap()];
    assert_eq!(folded(cut_at("ain (app"), &[]).warns("cut off").stacks(), "[unknown];load 90");
    folded(cut_at("\"ftbl"), &[]).fails("stdin");
}

#[test]
fn what_breaks_the_format_is_refused() {
    folded(file(r#""mode":"heap""#, r#""fs":[9]"#), &[]).fails("ftbl").fails("--salvage");
    folded(file(r#""mode":"heap""#, r#""fs":[2]"#).replacen(":2,", ":3,", 1), &[])
        .fails("version 3");
}
