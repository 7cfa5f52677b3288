//! `top` and `info`.

use serde_json::json;

use crate::support::{Folder, run, top};

const LUAU: &str =
    "1500 m.lua,lex,9;m.lua,parse,5;m.lua,main,1\n500 GC,GC,;m.lua,parse,5;m.lua,main,1\n";

#[test]
fn top_is_aligned_and_in_readable_units() {
    let expected = "\
Total: 2.00 ms time (luau)
25.00% GC

By self cost
     Self       %  Inclusive       %  Function  Position
  1.50 ms  75.00%    1.50 ms  75.00%  lex       m.lua:9
   500 µs  25.00%     500 µs  25.00%  GC

By inclusive cost
  Self      %  Inclusive        %  Function  Position
  0 µs  0.00%    2.00 ms  100.00%  main      m.lua:1
  0 µs  0.00%    2.00 ms  100.00%  parse     m.lua:5
";
    assert_eq!(run(LUAU, &["top", "-", "--limit", "2"]).clean().text(), expected);
}

#[test]
fn json_has_the_agreed_shape() {
    let expected = json!({"format": "luau", "default_metric": "time", "warnings": [], "metrics": [{"name": "time", "unit": "microseconds", "total": 2000}],
        "functions": [{"name": "lex", "file": "m.lua", "line": 9, "self": {"time": 1500}, "inclusive": {"time": 1500}}]});
    assert_eq!(run(LUAU, &["top", "-", "--json", "--limit", "1"]).clean().json(), expected);
}

#[test]
fn sorting() {
    let first =
        |order| top(LUAU, &["--sort", order]).clean().json()["functions"][0]["name"].clone();
    assert_eq!(["self", "inclusive", "name"].map(first), ["lex", "main", "GC"]);
    top(LUAU, &["--sort", "calls"]).fails("does not count them");
}

#[test]
fn callers_and_callees_count_recursion_once() {
    let report = top("m;f;f;f;g 4\nm;f 1\nn;f;f 2\n", &["--function", "^f$"]).clean().json();
    let recursion = json!({"name": "f", "weight": 0, "recursive": true});
    let expected = json!([{"name": "f",
        "callers": [{"name": "m", "weight": 5}, {"name": "n", "weight": 2}, recursion],
        "callees": [{"name": "g", "weight": 4}, recursion]}]);
    assert_eq!(report["matches"], expected);
    top(LUAU, &["--function", "absent"]).fails("no function matches");
}

#[test]
fn lines_need_an_input_that_has_them() {
    top(LUAU, &["--lines"]).fails("this input has none");
    let text =
        run("main (a.py:1);f (a.py:7) 3\nmain (a.py:1);f (a.py:8) 1\n", &["top", "-", "--lines"])
            .clean()
            .text();
    assert!(text.contains("3   75.00%  a.py:7"), "{text}");
}

#[test]
fn markdown_is_a_table() {
    let text = run("a|b;c 1\n", &["top", "-", "--markdown", "--sort", "name"]).clean().text();
    assert!(text.contains("| ---: | ------: | --------: | ------: | -------- |\n|    0 |   0.00% |         1 | 100.00% | a\\|b     |\n"), "{text}");
}

#[test]
fn a_mostly_idle_profile_says_so() {
    assert!(run("a;f 1\n(idle) 3\n", &["top", "-"]).text().contains("75.00% idle; --no-idle"));
    assert!(!run("a;f 1\n(idle) 1\n", &["top", "-"]).text().contains("--no-idle"));
}

#[test]
fn info_lists_what_the_filters_take() {
    let perf = "web 10/10 1.0: 1 cycles: 401000 f (/a)\nio 10/11 3.5: 3 cycles: 401000 f (/a)\nstray words\n";
    let info = run(perf, &["info", "-", "--json", "--quiet"]).clean().json();
    assert_eq!(info["duration_nanoseconds"], 2_500_000_000_i64);
    assert_eq!(
        info["processes"],
        json!([{"pid": 10, "name": "web", "weight": 4, "totals": {"cycles": 4, "samples": 2}}])
    );
    assert_eq!(
        info["threads"][0],
        json!({"pid": 10, "tid": 11, "name": "io", "weight": 3, "totals": {"cycles": 3, "samples": 1}})
    );
    let warning = &info["warnings"][0];
    assert_eq!(
        [&warning["kind"], &warning["count"], &warning["line"]],
        [&json!("surrounding"), &json!(1), &json!(3)]
    );
    assert!(run(perf, &["info", "-"]).text().contains("1  25.00%   10   10  web   main"));
}

#[test]
fn a_call_does_not_cost_the_calls_below_it() {
    let log = std::fs::read(crate::support::project("examples/shop.prof")).unwrap();
    let report = top(log, &["-m", "calls", "--function", "^main$"]).clean().json();
    let callees = report["matches"][0]["callees"].as_array().unwrap();
    assert_eq!(callees.len(), 3);
    assert!(callees.iter().all(|callee| callee["calls"] == 1 && callee.get("weight").is_none()));
}

#[test]
fn calls_have_no_table_of_lines() {
    let log = std::fs::read(crate::support::project("examples/shop.prof")).unwrap();
    top(log, &["-m", "calls", "--lines"]).fails("whole functions");
}

#[test]
fn every_report_carries_its_caveats() {
    let cut = "m (a.py:1);f (a.py:2) 10\nm (a.py:1) 4\nm (a.py:1);sa";
    let folder = Folder::with(&[("in", cut)]);
    for report in ["top in", "tree in", "list in f", "info in", "diff in in"] {
        let run = |style: &str| folder.run(&format!("{report} --quiet {style}")).clean();
        assert!(run("--wide").text().contains("\nWarning: in: "), "{report}");
        assert!(run("--markdown").text().contains("\n- Warning: in: "), "{report}");
        assert_eq!(run("--json").json()["warnings"][0]["kind"], "cut-off", "{report}");
    }
}

#[test]
fn markdown_drops_home_folders_and_arguments() {
    let stacks = "process 7:\"python /home/ada/shop.py --token=hunter2\";f (/home/ada/shop.py:3)";
    let folder =
        Folder::with(&[("old", &format!("{stacks} 5\n")), ("new", &format!("{stacks} 9\n"))]);
    for report in [
        "top new",
        "top new --lines",
        "top new --function .",
        "top new --by file",
        "tree new",
        "list new .",
        "diff old new",
    ] {
        assert!(folder.run(report).text().contains("ada"), "{report}");
        let text = folder.run(&format!("{report} --markdown")).ok().text();
        assert!(!text.contains("ada") && !text.contains("hunter2"), "{report}: {text}");
    }
    assert!(
        run("f 1\n(idle) 3\n", &["top", "-", "--markdown"]).text().contains("--no-idle leaves")
    );
}

/// Each group as `[name, self, inclusive]`.
fn groups(input: impl AsRef<[u8]>, by: &str, metric: &str) -> serde_json::Value {
    let report = top(input, &["--by", by]).clean().json();
    let groups = report["groups"].as_array().unwrap().iter();
    groups.map(|it| json!([it["name"], it["self"][metric], it["inclusive"][metric]])).collect()
}

#[test]
fn sums_by_module_and_thread_count_each_sample_once() {
    let perf = "web 1/1 1.0: 5 cycles:\n\t1 cmp (/app)\n\t2 qsort (/libc)\n\t3 main (/app)\n\n\
                io 1/2 2.0: 2 cycles:\n\t4 read (/libc)\n\n";
    assert_eq!(groups(perf, "module", "cycles"), json!([["/app", 5, 5], ["/libc", 2, 7]]));
    assert_eq!(groups(perf, "thread", "cycles"), json!([["web", 5, 5], ["io", 2, 2]]));
    assert_eq!(groups(perf, "thread", "samples"), json!([["web", 1, 1], ["io", 1, 1]]));
    top(perf, &["--by", "file"]).fails("names no file");
    top(perf, &["--by", "label:route"]).fails("no sample has a label `route`");
    assert_eq!(top(perf, &["--by", "colour"]).code, 2);
}

#[test]
fn labels_are_listed_and_summed() {
    use profconv::{Label, NewSample, ProfileBuilder, StackId, Symbol, Unit};

    let mut builder = ProfileBuilder::new();
    let metric = builder.metric("hits", Unit::Count);
    let frame = builder.frame(Symbol::native("serve"));
    let stack = builder.stack(StackId::ROOT, frame);
    let label = Label::text;
    for (labels, weight) in [
        (vec![label("route", "/cart"), label("user", "a")], 7),
        (vec![label("route", "/cart"), label("user", "b")], 2),
        (vec![label("route", "/pay")], 4),
        (vec![], 1),
    ] {
        let values = &[(metric, weight)];
        builder
            .add_detailed_sample(NewSample { stack, labels, values, ..NewSample::default() })
            .unwrap();
    }
    let mut bytes = Vec::new();
    profconv::write(&builder.finish().unwrap(), profconv::OutputFormat::Pprof, &mut bytes).unwrap();
    assert_eq!(
        groups(&bytes, "label:route", "hits"),
        json!([["/cart", 9, 9], ["/pay", 4, 4], ["[no label]", 1, 1]])
    );
    let listed = &run(&bytes, &["info", "-", "--json"]).clean().json()["labels"];
    assert_eq!(listed[0], json!({"key": "route", "value": "/cart", "weight": 9}));
    assert_eq!(listed.as_array().unwrap().len(), 4);
    assert!(run(&bytes, &["info", "-"]).text().contains("4  28.57%  route  /pay"));
}

#[test]
fn a_report_goes_to_a_file_that_is_no_recording() {
    let folder = Folder::with(&[("in", "f (a.py:1) 3\n"), ("other.folded", "g 1\n")]);
    for report in ["top in", "tree in", "list in f", "info in"] {
        for (name, style) in [("r.txt", "--wide"), ("r.md", "--markdown"), ("r.json", "--json")] {
            assert_eq!(folder.run(&format!("{report} -o {name}")).clean().text(), "");
            assert_eq!(folder.read(name), folder.run(&format!("{report} {style}")).text());
        }
        folder.run(&format!("{report} -o in --force")).fails("also an input");
        folder.run(&format!("{report} -o other.folded")).fails("--force");
    }
    folder.run("top in -o other.folded --force").clean();
    assert_eq!(folder.run("tree in -o r.csv").code, 2);
}

#[test]
fn a_label_of_another_metric_is_shown_in_that_one() {
    use profconv::{Label, NewSample, ProfileBuilder, StackId, Symbol, Unit};

    let mut builder = ProfileBuilder::new();
    let samples = builder.metric("samples", Unit::Count);
    let space = builder.metric("space", Unit::Bytes);
    let frame = builder.frame(Symbol::native("serve"));
    let stack = builder.stack(StackId::ROOT, frame);
    let class = |name| vec![Label::text("class", name)];
    for (labels, value) in
        [(vec![], (samples, 5)), (class("Cart"), (space, 30)), (class("Item"), (space, 10))]
    {
        let sample = NewSample { stack, labels, values: &[value], ..NewSample::default() };
        builder.add_detailed_sample(sample).unwrap();
    }
    let mut bytes = Vec::new();
    profconv::write(&builder.finish().unwrap(), profconv::OutputFormat::Pprof, &mut bytes).unwrap();
    assert!(run(&bytes, &["info", "-"]).text().contains("30 B  75.00%  space   class  Cart"));
    for option in [["--by", "label:class"], ["--label", "class=Cart"]] {
        let text = run(&bytes, &["top", "-", option[0], option[1]]).ok().text();
        assert!(text.contains("--metric space has"), "{text}");
    }
}
