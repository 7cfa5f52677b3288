//! Reading flame graphs: ours, and those of other tools.

use crate::support::{Folder, convert, top};

/// A picture as FlameGraph draws it, from the tooltip, x, y and width of each frame.
fn picture(frames: &[(&str, f64, i32, f64)]) -> String {
    let frame = |(tooltip, x, y, width): &(&str, f64, i32, f64)| {
        format!("<g><title>{tooltip}</title><rect x=\"{x}\" y=\"{y}\" width=\"{width}\"/></g>\n")
    };
    let frames: String = frames.iter().map(frame).collect();
    format!("<?xml version=\"1.0\"?>\n<svg>\n<rect x=\"0\" y=\"0\" width=\"9\"/>\n{frames}</svg>\n")
}

fn folded(input: impl AsRef<[u8]>) -> String {
    convert(input.as_ref(), "folded", &[]).clean().text()
}

const STACKS: &str = "m 1\nm;a<b>&\"c\" (x.py:3) 2\nm;f 4\nm;f;all 8\nn;f (1 samples, 5%) 16\n";

#[test]
fn every_kind_of_our_pictures_reads_back() {
    for look in [&[][..], &["--icicle"], &["--invert"], &["--width", "100"]] {
        assert_eq!(folded(convert(STACKS, "svg", look).stdout), folded(STACKS), "{look:?}");
    }
}

#[test]
fn an_inverted_picture_keeps_its_threads_at_the_root() {
    let perf = "web 7 1.0: 3 cycles:\n 10 f (/a)\n 20 main (/a)\n\n";
    assert_eq!(folded(convert(perf, "svg", &["--invert"]).stdout), "web;main;f 3\n");
}

#[test]
fn our_picture_keeps_its_unit_and_exact_total() {
    let perf = "web 7 1.0: 1234567891 cpu-clock:\n 10 f (/a)\n 20 main (/a)\n\n";
    let report = top(convert(perf, "svg", &[]).stdout, &[]).clean();
    assert_eq!(report.json()["metrics"][0]["unit"], "nanoseconds");
    assert_eq!(report.cost("f", "cpu-clock"), (1_234_567_891, 1_234_567_891));
}

#[test]
fn our_picture_passes_on_what_it_does_not_know() {
    let graph = "events: Ir\nfn=main\n1 2\ncfn=f\ncalls=1 5\n2 3\nfn=f\n5 3\n";
    let warnings = |svg: Vec<u8>| top(svg, &[]).ok().stderr;
    assert!(warnings(convert(graph, "svg", &[]).stdout).contains("stacks are estimated"));
    let coarse = convert("m;a 99\nm;b 1\n", "svg", &["--min-width", "5"]).stdout;
    assert!(warnings(coarse).contains("narrowest frames"));
}

#[test]
fn the_word_after_the_count_gives_the_unit() {
    let svg = picture(&[
        ("all (1,500 s, 100%)", 10.0, 32, 90.0),
        ("f (1,200 s, 80.00%)", 10.0, 16, 72.0),
    ]);
    let report = top(svg, &[]).clean();
    assert_eq!(report.json()["metrics"][0]["unit"], "milliseconds");
    assert_eq!(report.cost("f", "time"), (1_200_000, 1_200_000));
    assert_eq!(report.cost("[unlisted]", "time"), (300_000, 300_000));
}

#[test]
fn a_function_named_all_is_not_the_root() {
    for (root_y, tip_y) in [(48, 16), (16, 48)] {
        let svg = picture(&[
            ("all (2 samples, 100.00%)", 10.0, tip_y, 90.0),
            ("main (2 samples, 100.00%)", 10.0, 32, 90.0),
            ("all (2 samples, 100%)", 10.0, root_y, 90.0),
        ]);
        assert_eq!(folded(svg), "main;all 2\n");
    }
}

#[test]
fn counts_that_were_rounded_apart_keep_the_total() {
    let svg = picture(&[
        ("all (3 ms, 100%)", 0.0, 32, 90.0),
        ("a (2 ms, 50.00%)", 0.0, 16, 45.0),
        ("b (2 ms, 50.00%)", 45.0, 16, 45.0),
    ]);
    assert_eq!(top(svg, &[]).total("time"), 3);
}

#[test]
fn a_picture_that_has_lost_frames_is_refused() {
    let svg = convert(STACKS, "svg", &[]).text();
    let without =
        |name: &str| svg.lines().filter(|line| !line.contains(name)).collect::<Vec<_>>().join("\n");
    top(without("<title>all (8"), &[]).fails("--salvage");
    top(&svg[..svg.find("<title>n (").unwrap()], &[]).fails("--salvage");
    top(svg.repeat(2), &[]).fails("second picture");
    let orphan = picture(&[
        ("all (4 samples, 100%)", 0.0, 48, 80.0),
        ("a (2 samples, 50.00%)", 0.0, 32, 40.0),
        ("x (2 samples, 50.00%)", 40.0, 16, 40.0),
    ]);
    top(orphan, &[]).fails("stands on none");
}

#[test]
fn a_picture_is_a_baseline_for_the_profile_that_it_was_drawn_from() {
    let profile = |delta: u32| {
        let node = |id, name, column| {
            format!(
                r#"{{"id": {id}, "callFrame": {{"functionName": "{name}", "lineNumber": 0,
                    "columnNumber": {column}, "url": "file:///home/ada/a.js"}}}}"#
            )
        };
        let nodes = [node(1, "f", 1), node(2, "f", 9), node(3, "g", 20)].join(",");
        format!(
            r#"{{"nodes": [{nodes}], "startTime": 0, "endTime": {}, "samples": [1, 2, 3],
                "timeDeltas": [0, 10, 20]}}"#,
            60 + delta
        )
    };
    let folder = Folder::with(&[("old", &profile(0)), ("new", &profile(5))]);
    folder.run("old -o old.svg").ok();
    let report = folder.run("diff old.svg new --json").ok().json();
    let [changed] = &report["functions"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!((&changed["name"], &changed["self"]["change"]), (&"g".into(), &5.into()));
}

#[test]
fn a_picture_by_flamegraph_is_a_baseline_for_folded_stacks() {
    let old = picture(&[
        ("all (4 samples, 100%)", 0.0, 48, 80.0),
        ("app`Box(int)::get (4 samples, 100.00%)", 0.0, 32, 80.0),
        ("read (1 samples, 25.00%)", 0.0, 16, 20.0),
    ]);
    let new = "app`Box<int>::get 3\napp`Box<int>::get;read_[k] 1\n";
    let folder = Folder::with(&[("old.svg", &old), ("new", new)]);
    let report = folder.run("diff old.svg new --json").ok().json();
    assert_eq!(report["functions"], serde_json::json!([]));
}
