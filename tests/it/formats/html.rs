//! The HTML report as a file: what it holds, and reading it back. `tests/report/` uses the page.

use std::io::Read;

use data_encoding::BASE64;
use flate2::read::GzDecoder;
use serde_json::{Value, json};

use crate::support::{Folder, convert, folded, golden_inputs, gzip, project, run, top};

const DATA_START: &str = r#"data-version="1">"#;

fn version_1() -> String {
    std::fs::read_to_string(project("golden/html/version-1.html")).unwrap()
}

/// The text before a report's data, the data in base64, and the text after it.
fn parts(report: &str) -> [&str; 3] {
    let start = report.find(DATA_START).unwrap() + DATA_START.len();
    let end = start + report[start..].find('<').unwrap();
    [&report[..start], &report[start..end], &report[end..]]
}

fn data_of(report: &str) -> Value {
    let mut json = String::new();
    let compressed = BASE64.decode(parts(report)[1].as_bytes()).unwrap();
    GzDecoder::new(&compressed[..]).read_to_string(&mut json).unwrap();
    serde_json::from_str(&json).unwrap()
}

fn with_data(report: &str, data: &Value) -> String {
    let [before, _, after] = parts(report);
    [before, &BASE64.encode(&gzip(data.to_string())), after].concat()
}

#[test]
fn a_report_gives_back_every_cost_and_thread() {
    let formats = ["perf", "hotshot", "jfr", "callgrind", "dtrace-report", "pprof", "folded"];
    for input in golden_inputs().iter().filter(|input| formats.contains(&input.format.as_str())) {
        let report = convert(&input.bytes, "html", &[]).ok().stdout;
        let [source, copy] = [&input.bytes, &report].map(|it| top(it, &[]).ok().json());
        for key in ["default_metric", "metrics", "functions"] {
            assert_eq!(copy[key], source[key], "{key} of {}", input.path.display());
        }
        let [source, copy] = [&input.bytes, &report].map(|it| folded(it, &[]).ok().text());
        assert_eq!(copy, source, "{}", input.path.display());
    }
}

#[test]
fn a_call_graph_keeps_which_of_its_calls_are_recursive() {
    let graph = std::fs::read(project("golden/callgrind/valgrind.out")).unwrap();
    let report = convert(&graph, "html", &[]).ok().stdout;
    let [source, copy] = [&graph, &report].map(|it| top(it, &["--function", "."]).ok().json());
    assert!(source["matches"].to_string().contains("recursive"));
    assert_eq!(copy["matches"], source["matches"]);
}

#[test]
fn version_1_has_its_lines_labels_and_times() {
    for report in [version_1(), convert(version_1(), "html", &[]).clean().text()] {
        let hottest = &top(&report, &["--lines"]).clean().json()["lines"][0];
        assert_eq!((&hottest["line"], &hottest["self"]["time"]), (&json!(11), &json!(19_000)));
        assert_eq!(top(&report, &["--label", "route=/pay"]).clean().total("time"), 10_000);
        assert_eq!(top(&report, &["--window", "0.01", "0.02"]).clean().total("time"), 14_000);
        assert_eq!(top(&report, &["--main-thread"]).clean().total("alloc_space"), (1 << 53) + 1);
    }
}

#[test]
fn the_page_is_small_and_allows_itself_no_request() {
    let report = convert("main 1\n", "html", &[]).clean().text();
    assert!(report.len() < 150_000, "{} bytes", report.len());
    assert!(report.contains(r#"content="default-src 'none'; script-src 'sha256-"#));
    assert!(!report.contains("://"));
}

#[test]
fn the_page_has_every_file_of_the_viewer() {
    let report = convert("main 1\n", "html", &[]).clean().text();
    for file in std::fs::read_dir(project("web")).unwrap().map(|entry| entry.unwrap().path()) {
        let text = std::fs::read_to_string(&file).unwrap();
        let opening: Vec<&str> = text.lines().take(2).collect();
        let is_embedded = report.contains(&opening.join("\n"));
        assert_eq!(is_embedded, !file.ends_with("tsconfig.json"), "{}", file.display());
    }
}

#[test]
fn names_are_never_markup() {
    let name = "</script><img src=x onerror=alert(1)>";
    let report = convert(format!("{name} 3\n"), "html", &["--title", name]).clean().text();
    assert!(!report.contains("<img"));
    assert_eq!(top(&report, &[]).clean().cost(name, "samples"), (3, 3));
}

#[test]
fn home_folders_are_left_out() {
    let stacks = "main (/home/ada/shop/app.py:1);load (/home/ada/shop/db.py:4) 3\n";
    let data = data_of(&convert(stacks, "html", &[]).clean().text()).to_string();
    assert!(data.contains("shop/db.py") && !data.contains("ada"), "{data}");
}

#[test]
fn source_text_is_embedded_only_on_request_and_only_around_hot_lines() {
    let text: String = (1..=30).map(|line| format!("statement {line}\n")).collect();
    let folder = Folder::with(&[("in.html", &version_1()), ("src/shop/app.py", &text)]);
    folder.run("in.html -o plain.html").ok();
    assert_eq!(data_of(&folder.read("plain.html"))["sources"], json!([]));

    folder.run("in.html --source src -o source.html").ok();
    let data = data_of(&folder.read("source.html"));
    let lines = data["sources"][0]["lines"].as_object().unwrap();
    let mut numbers: Vec<u32> = lines.keys().map(|line| line.parse().unwrap()).collect();
    numbers.sort_unstable();
    assert_eq!(numbers, [1, 2, 3, 4, 5, 9, 10, 11, 12, 13, 14]);
    assert_eq!(lines["11"], "statement 11");
}

#[test]
fn a_diff_holds_both_sides() {
    let folder = Folder::with(&[("old", "a;gone 5\na 1\n"), ("new", "a;fresh 7\na 1\n")]);
    folder.run("diff old new -o diff.html").ok();
    let sides = top(folder.read("diff.html"), &[]).ok();
    assert_eq!([sides.total("before"), sides.total("after")], [6, 8]);
    assert_eq!([sides.cost("gone", "before"), sides.cost("fresh", "after")], [(5, 5), (7, 7)]);
}

#[test]
fn the_warnings_of_the_input_stay_with_its_report() {
    let log = std::fs::read(project("golden/hotshot/calls.prof")).unwrap();
    let report = convert(&log[..log.len() - 6], "html", &[]).ok().text();
    assert!(data_of(&report)["warnings"].to_string().contains("cut off"));
    top(&report, &[]).warns("cut off");
}

#[test]
fn a_report_reads_after_a_change_of_line_ends_or_a_wrapping_of_lines() {
    let report = version_1();
    let [before, base64, after] = parts(&report);
    let wrapped = format!("{before}\n{}\n{}\n{after}", &base64[..77], &base64[77..]);
    assert_eq!(top(wrapped.replace('\n', "\r\n"), &[]).clean().total("time"), 31_000);
}

#[test]
fn a_report_that_is_not_whole_is_refused() {
    let report = version_1();
    let [before, base64, after] = parts(&report);
    top(&report[..before.len() + 100], &[]).fails("cut off");
    top(&report[..1_000], &[]).fails("cut off");
    let corrupt = [before, &base64[..200], "AAAAAAAA", &base64[208..], after].concat();
    top(corrupt, &[]).fails("damaged");
    top(report.repeat(2), &[]).fails("several reports");
    top(report.replace(DATA_START, r#"data-version="2">"#), &[]).fails("a newer profconv");
}

#[test]
fn data_that_contradicts_itself_is_refused() {
    let report = version_1();
    for (pointer, value) in [
        ("/defaultMetric", json!(3)),
        ("/functions/line", json!([])),
        ("/measured/frames/function/0", json!(99)),
        ("/measured/stacks/returns/0", json!(1)),
        ("/measured/samples/stackStep/0", json!(-1)),
        ("/measured/samples/metrics/0/sampleStep/5", json!(2)),
    ] {
        let mut data = data_of(&report);
        *data.pointer_mut(pointer).unwrap() = value;
        run(with_data(&report, &data), &["info", "-"]).fails("the report's data is damaged");
    }
}
