//! `diff`.

use serde_json::json;

use crate::formats::svg::frames;
use crate::support::Folder;

fn pair(old: &str, new: &str) -> Folder {
    Folder::with(&[("old", old), ("new", new)])
}

fn changed() -> Folder {
    pair("m;slow 10\nm;gone 30\nm;same 60\n", "m;slow 55\nm;fresh 5\nm;same 60\n")
}

#[test]
fn the_largest_changes_come_first_and_what_vanished_is_there() {
    let report = changed().run("diff old new --json").clean().json();
    assert_eq!(report["total"], json!({"old": 100, "new": 120, "change": 20}));
    let rows: Vec<_> = report["functions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| {
            json!([row["name"], row["self"]["change"], row["inclusive"]["change"], row["status"]])
        })
        .collect();
    assert_eq!(
        json!(rows),
        json!([
            ["slow", 45, 45, null],
            ["gone", -30, -30, "removed"],
            ["fresh", 5, 5, "added"],
            ["m", 0, 20, null]
        ])
    );
    assert!(
        changed()
            .run("diff old new")
            .text()
            .starts_with("Total: 100 to 120 samples (+20, +20.00%)\n")
    );
    assert!(changed().run("diff old new --markdown").text().contains("| gone "));
}

#[test]
fn outputs_hold_both_sides() {
    let folder = changed();
    folder.run("diff old new -o d.folded -o d.svg -o d.pb.gz").clean();
    assert_eq!(folder.read("d.folded"), "m;fresh 0 5\nm;gone 30 0\nm;same 60 60\nm;slow 10 55\n");
    let signed = folder.run("top d.pb.gz --json").clean();
    assert_eq!(
        [
            signed.cost("gone", "samples").0,
            signed.cost("slow", "samples").0,
            signed.total("samples")
        ],
        [-30, 45, 20]
    );
    let drawn = frames(&folder.read("d.svg"));
    let fill = |name: &str| drawn.iter().find(|frame| frame.title.starts_with(name)).unwrap().fill;
    assert!(fill("slow")[0] > fill("slow")[2] && fill("m (")[2] == fill("m (")[0], "{drawn:?}");
    assert!(folder.read("d.svg").contains("removed: gone"));
    assert_eq!(folder.run("diff old new -o d.callgrind").code, 2);
}

#[test]
fn moved_lines_and_new_thread_ids_are_no_change() {
    let perf = |tid| format!("app {tid} 1.0: 5 cycles: 401000 f (/a)\n");
    for folder in [
        pair("5 m.lua,f,10\n", "5 m.lua,f,42\n"),
        pair(&perf(1), &perf(2)),
        pair("a [1/2];f 5\n", "a [7/8];f 5\n"),
    ] {
        assert_eq!(folder.run("diff old new --json").clean().json()["functions"], json!([]));
        assert!(folder.run("diff old new -t folded").stacks().ends_with(" 5 5"));
    }
    assert_eq!(
        pair("5 a.lua,f,1\n", "5 b.lua,f,1\n").run("diff old new --json").json()["functions"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn saved_folded_stacks_are_a_baseline_for_their_source() {
    for input in crate::support::golden_inputs() {
        let folder = Folder::with(&[]);
        folder.write("new", &input.bytes);
        folder.run("new -t folded -o old").ok();
        let report = folder.run("diff old new --json --limit 0 --fail-above 0").ok().json();
        let moved: Vec<_> = report["functions"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|row| row["self"]["change"] != 0)
            .collect();
        assert!(moved.is_empty(), "{}: {moved:?}", input.path.display());
    }
}

#[test]
fn units_convert_across_formats() {
    let microseconds = "events: Time_(us)\nfn=f\n1 2\n";
    let report = pair(microseconds, "app 7 1.0: 2500 cpu-clock: 401000 g (/a)\n")
        .run("diff old new --json")
        .clean()
        .json();
    assert_eq!((&report["unit"], &report["total"]["change"]), (&json!("nanoseconds"), &json!(500)));
    pair("2 m.lua,f,1\n", "app 7 1.0: 25 cycles: 401000 g (/a)\n")
        .run("diff old new")
        .fails("unlike");
}

#[test]
fn normalizing_scales_the_old_profile() {
    assert_eq!(
        pair("a;x 1\na;y 3\n", "a;x 20\na;y 20\n")
            .run("diff old new --normalize -t folded")
            .stacks(),
        "a;x 10 20 / a;y 30 20"
    );
}

#[test]
fn growth_past_the_limit_exits_3() {
    let code =
        |folder: &Folder, args: &str| folder.run(&format!("diff old new --fail-above {args}")).code;
    let folder = changed();
    assert_eq!(
        [
            "19.9",
            "20",
            "449 --focus slow",
            "450 --focus slow",
            "0 --focus same",
            "900 --focus fresh"
        ]
        .map(|args| code(&folder, args)),
        [3, 0, 3, 0, 0, 1]
    );
    assert_eq!(code(&pair("a;f 10\n(idle) 1\n", "a;f 10\n(idle) 90\n"), "0"), 0);
}

#[test]
fn options_treat_a_saved_baseline_as_they_treat_its_source() {
    for (source, options) in [
        (
            "perf/threads.txt",
            &[
                "--invert",
                "--merge-threads",
                "--app-only",
                "--focus libc",
                "--thread worker",
                "--main-thread",
            ][..],
        ),
        (
            "devtools/page-and-worker.json",
            &["--main-thread", "--no-idle", "--app-only", "--invert"],
        ),
    ] {
        let folder = Folder::with(&[]);
        folder.write("new", std::fs::read(crate::support::project("golden").join(source)).unwrap());
        folder.run("new -t folded -o old").clean();
        for option in options {
            assert_eq!(
                folder.run(&format!("diff old new --json {option}")).ok().json()["functions"],
                json!([]),
                "{source} {option}"
            );
        }
    }
}

#[test]
fn ids_within_thread_names_are_no_change() {
    for root in
        ["process ID:\"app\";thread (ID)", "thread (0xID): worker", "[main tid=ID]", "app-ID/ID"]
    {
        let [old, new] = ["11", "21"].map(|id| root.replace("ID", id) + ";f 5\n");
        assert_eq!(
            pair(&old, &new).run("diff old new -t folded").clean().text().lines().count(),
            1,
            "{root}"
        );
    }
}

#[test]
fn the_limit_looks_past_reshaping_and_rounding() {
    let idle = pair("f (a.js:1) 10\n(idle) 90\n", "f (a.js:1) 20\n(idle) 80\n");
    assert_eq!(idle.run("diff old new --app-only --fail-above 50").code, 3);
    let runs = Folder::with(&[
        ("old/1", "a;f 1\n"),
        ("old/2", "a;f 2\n"),
        ("new/1", "a;f 2\n"),
        ("new/2", "a;f 2\n"),
    ]);
    assert_eq!(
        ["33", "34"]
            .map(|limit| runs.run(&format!("diff old new --average --fail-above {limit}")).code),
        [3, 0]
    );
}

#[test]
fn counts_without_a_unit_keep_their_threads() {
    let stacks = |busy: u32| {
        format!(
            "    work\n    -                app (41)\n        {busy}\n\n    query\n    -                db (42)\n        5\n"
        )
    };
    let folder = Folder::with(&[("old", &stacks(10)), ("new", &stacks(20))]);
    folder.run("diff old new --pid 42 --fail-above 0").clean();
    assert_eq!(
        folder.run("diff old new -t folded").clean().text(),
        "app;work 10 20\ndb;query 5 5\n"
    );
    folder.run("diff old new -m nonsense").fails("no metric `nonsense`");
}

#[test]
fn pruning_keeps_what_is_large_on_either_side() {
    let folder =
        Folder::with(&[("old", "m;a 80\nm;b 19\nm;c 1\n"), ("new", "m;a 78\nm;b 21\nm;c 1\n")]);
    let run = folder.run("diff old new --min-percent 20 -t folded").clean();
    assert_eq!(run.text(), "m 1 1\nm;a 80 78\nm;b 19 21\n");
    let report = folder.run("diff old new --min-percent 20 --json").clean();
    assert_eq!(report.json()["functions"].as_array().unwrap().len(), 2);
    assert_eq!(report.function("b")["self"]["change"], 2);
}

#[test]
fn a_pattern_that_one_side_lacks_is_reported_for_that_side() {
    let folder = Folder::with(&[("old", "m;a 1\n"), ("new", "m;a 1\nm;c 2\n")]);
    folder.run("diff old new --focus ^c$").warns("old: the focus pattern");
}

#[test]
fn namesakes_in_a_graph_have_an_inclusive_cost_unless_one_calls_the_other() {
    let folder = Folder::with(&[
        ("apart", "m (a.py:1);f (a.py:5);w (a.py:20) 10\nm (a.py:1);f (a.py:9);w (a.py:20) 20\n"),
        ("one", "m (a.py:1);f (a.py:7);w (a.py:20) 37\n"),
        ("nested", "m (a.py:1);f (a.py:5);x (a.py:30);f (a.py:9);w (a.py:20) 10\n"),
    ]);
    for name in ["apart", "nested"] {
        folder.run(&format!("{name} -o {name}.callgrind")).clean();
    }
    let report = folder.run("diff apart.callgrind one --json").ok();
    assert_eq!(report.function("f")["inclusive"]["change"], 7);
    let report = folder.run("diff nested.callgrind one --json").ok().json();
    let rows = report["functions"].as_array().unwrap();
    assert!(rows.iter().all(|row| row["name"] != "f"), "{report}");
}

#[test]
fn a_profile_equals_its_own_copies() {
    let with_threads = "thread (21260) 1\nthread (21260);load (app.py:3) 5\nP812;T813;f 2\n";
    let anonymous = |id, url: &str| {
        format!(
            r#"{{"id": {id}, "callFrame": {{"functionName": "", "url": "{url}", "lineNumber": 0}}}}"#
        )
    };
    let scripts = format!(
        r#"{{"nodes": [{{"id": 1, "callFrame": {{"functionName": "(root)"}}, "children": [2, 3]}}, {}, {}],
            "startTime": 0, "endTime": 30, "samples": [2, 3, 3], "timeDeltas": [0, 10, 10]}}"#,
        anonymous(2, ""),
        anonymous(3, "extensions::runtime")
    );
    for source in [with_threads, &scripts] {
        let folder = Folder::with(&[("source", source)]);
        for copy in ["copy.pprof", "copy.callgrind", "copy.speedscope.json"] {
            folder.run(&format!("source -o {copy}")).ok();
            let report = folder.run(&format!("diff {copy} source --json")).ok().json();
            assert_eq!(report["functions"], serde_json::json!([]), "{copy} of {source}");
        }
    }
}
