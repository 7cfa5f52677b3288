//! Selecting and reshaping, with figures worked out from the inputs.

use serde_json::json;

use crate::support::{folded, project, top};

/// One sample a second, each with a period of its own.
const PERF: &str = "\
web 10/10 100.000000: 1 cycles: 401000 accept (/srv/web)
io pool 10/11 101.000000: 2 cycles: 401000 read (/usr/lib/libc.so.6)
db 20/20 102.000000: 4 cycles: 401000 scan (/srv/db)
db 20/211 103.000000: 8 cycles: 401000 sync (/srv/db)
";
const STACKS: &str = "main;parse;lex 5\nmain;parse 3\nmain;emit;lex 2\ninit 10\n";

fn kept(input: &str, args: &[&str]) -> String {
    folded(input, args).clean().stacks()
}

#[test]
fn processes_and_threads() {
    assert_eq!(kept(PERF, &["--pid", "10"]), "io pool;read 2 / web;accept 1");
    assert_eq!(kept(PERF, &["--thread", "^io"]), "io pool;read 2");
    assert_eq!(kept(PERF, &["--thread", "11"]), "io pool;read 2");
    assert_eq!(kept(PERF, &["--main-thread"]), "db;scan 4 / web;accept 1");
    assert_eq!(kept(PERF, &["--merge-threads", "--pid", "20"]), "scan 4 / sync 8");
    top(PERF, &["--pid", "99"]).fails("no process 99 has samples");
    top(PERF, &["--pid", "10", "--window", "50", "60"]).fails("within the window");
    folded(PERF, &["--ignore", "^web$"]).fails("only the thread `web`").fails("--thread");
    folded(STACKS, &["--pid", "1"]).fails("names no processes");
}

#[test]
fn an_input_that_names_no_threads_has_a_main_one_only_if_its_profiler_records_one_alone() {
    assert_eq!(kept("7 a.luau,f,1\n", &["--main-thread"]), "f (a.luau:1) 7");
    folded(STACKS, &["--main-thread"]).fails("may sum several");
    top("events: Ir\nfn=f\n1 7\n", &["--main-thread"]).fails("may sum several");
}

#[test]
fn without_process_ids_no_process_can_be_selected() {
    let text = PERF.replace("10/", "").replace("20/", "");
    folded(&text, &["--pid", "11"]).fails("threads alone").fails("--thread");
    folded(&text, &["--main-thread"]).fails("-F +pid");
}

#[test]
fn a_window_counts_from_the_first_sample_and_leaves_out_its_end() {
    assert_eq!(kept(PERF, &["--window", "1", "3"]), "db;scan 4 / io pool;read 2");
    assert_eq!(kept(PERF, &["--window", "1.5", "9", "--pid", "20"]), "db;scan 4 / db;sync 8");
    folded(STACKS, &["--window", "0", "1"]).fails("no times");
    assert_eq!(folded(PERF, &["--window", "2", "1"]).code, 2);
}

#[test]
fn a_window_clips_spans() {
    let spans = r#"[{"ph":"X","name":"a","ts":5000000,"dur":10000000},{"ph":"X","name":"b","ts":7000000,"dur":4000000}]"#;
    assert_eq!(kept(spans, &["--window", "1.5", "3"]), "a 500000 / a;b 1000000");
}

#[test]
fn focus_ignore_and_hide() {
    assert_eq!(kept(STACKS, &["--focus", "parse"]), "main;parse 3 / main;parse;lex 5");
    assert_eq!(kept(STACKS, &["--focus", "emit", "--focus", "init"]), "init 10 / main;emit;lex 2");
    assert_eq!(kept(STACKS, &["--ignore", "lex"]), "init 10 / main;parse 3");
    assert_eq!(
        kept(STACKS, &["--hide", "parse|init"]),
        "[unknown] 10 / main 3 / main;emit;lex 2 / main;lex 5"
    );
    assert_eq!(kept(PERF, &["--focus", "libc"]), "io pool;read 2");
    assert_eq!(kept("1 a.lua,f,1\n2 b.lua,f,1\n", &["--ignore", r"a\.lua"]), "f (b.lua:1) 2");
}

#[test]
fn a_pattern_that_matches_nothing_is_warned_of() {
    for option in ["--ignore", "--hide", "--focus"] {
        top(STACKS, &[option, "absent"]).warns("matches no function");
    }
    folded(STACKS, &["--focus", "absent"]).fails("nothing to write");
}

#[test]
fn app_only_charges_the_nearest_own_frame() {
    let text = "run (node:internal/main:1);f (/a/app.js:2);map (/a/node_modules/x/i.js:3) 4\nload (/usr/lib/python3.11/json/a.py:9) 1\n";
    assert_eq!(kept(text, &["--app-only"]), "[no app frame] 1 / f (/a/app.js:2) 4");
    assert_eq!(
        kept(text, &["--app", "node_modules"]),
        "[no app frame] 1 / map (/a/node_modules/x/i.js:3) 4"
    );
    let native = "a 1 1.0: 3 cycles:\n\tffffffff81000000 sys_read ([kernel.kallsyms])\n\t          7f0010 read (/usr/lib/libc.so.6)\n\t          401000 load (/usr/bin/a)\n";
    assert_eq!(kept(native, &["--app-only"]), "a;load 3");
}

#[test]
fn recursion_collapses_without_moving_self_cost() {
    assert_eq!(
        kept("m;f;f;f 1\nm;f;f;g 2\nm;a;b;a;b;c 4\nm;a;b;a 8\n", &["--collapse-recursion"]),
        "m;a 8 / m;a;b;c 4 / m;f 1 / m;f;g 2"
    );
}

#[test]
fn inverting_makes_leaves_roots() {
    assert_eq!(
        kept(STACKS, &["--invert"]),
        "init 10 / lex;emit;main 2 / lex;parse;main 5 / parse;main 3"
    );
}

#[test]
fn small_subtrees_fold_into_their_parent() {
    assert_eq!(
        kept(STACKS, &["--min-percent", "25"]),
        "init 10 / main 2 / main;parse 3 / main;parse;lex 5"
    );
    assert_eq!(kept("a 99\nb;c 1\n", &["--min-percent", "2"]), "[other] 1 / a 99");
}

#[test]
fn call_counts_stay_with_their_function() {
    let log = std::fs::read(project("examples/shop.prof")).unwrap();
    let calls = |args: &[&str], name: &str| {
        top(&log, args).ok().function(name)["self"]["calls"].as_i64().unwrap()
    };
    for args in [
        &["--hide", "^bundle$"][..],
        &["--invert"],
        &["--collapse-recursion"],
        &["--min-percent", "30"],
    ] {
        assert_eq!(calls(args, "main"), 1, "{args:?}");
    }
    assert_eq!(calls(&["--invert"], "bundle"), calls(&[], "bundle"));
    assert_eq!(calls(&["--collapse-recursion"], "bundle"), calls(&[], "bundle"));
}

#[test]
fn call_counts_that_are_the_weight_stay_in_the_total() {
    let log = std::fs::read(project("examples/shop.prof")).unwrap();
    let report = top(&log, &["--metric", "calls", "--hide", "^price$"]).clean();
    assert_eq!(
        (report.total("calls"), &report.function("[unknown]")["self"]["calls"]),
        (446, &json!(253))
    );
}

#[test]
fn no_idle_takes_idle_cost_out_of_a_call_graph() {
    let called = "events: Ir\nfn=main\n1 10\ncfn=(idle)\ncalls=1 1\n1 90\nfn=(idle)\n1 90\n";
    let apart = "events: Ir\nfn=main\n1 10\nfn=(idle)\n1 90\n";
    for graph in [called, apart] {
        let report = top(graph, &["--no-idle"]).ok();
        assert_eq!((report.total("Ir"), report.cost("main", "Ir")), (10, (10, 10)));
        assert!(!report.text().contains("(idle)"));
    }
}

#[test]
fn each_focus_pattern_that_matches_nothing_is_named() {
    let run = folded("m;f 1\nm;g 2\nm 4\n", &["--focus", "f", "--focus", "nope", "--focus", "g"]);
    assert_eq!(run.warns("`nope`").stacks(), "m;f 1 / m;g 2");
}

#[test]
fn a_metric_without_weight_prunes_nothing() {
    let report =
        top("events: A B\nfn=f\n1 5 0\nfn=g\n1 3 0\n", &["-m", "B", "--min-percent", "1"]).ok();
    assert_eq!([report.cost("f", "A"), report.cost("g", "A")], [(5, 5), (3, 3)]);
}

#[test]
fn own_code_that_cannot_be_found_is_refused() {
    folded("main;memcpy 3\n", &["--app-only"]).fails("no file or module").fails("--app takes");
    folded("f (node:fs:1) 3\n", &["--app-only"]).fails("every frame is of a library");
}
