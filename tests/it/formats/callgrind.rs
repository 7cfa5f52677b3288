use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::support::{Folder, convert, folded, golden_inputs, run, top};

const VALGRIND: &str = include_str!("../../../golden/callgrind/valgrind.out");
const XDEBUG: &str = include_str!("../../../golden/callgrind/xdebug.out");

fn written(input: impl AsRef<[u8]>) -> String {
    convert(input, "callgrind", &[]).clean().text()
}

/// A written file as a viewer sees it, in its first event.
#[derive(Default)]
pub struct View {
    own: BTreeMap<String, i64>,
    /// The count and cost from each caller to each callee.
    pub calls: BTreeMap<(String, String), (i64, i64)>,
}

impl View {
    pub fn of(text: &str) -> Self {
        let (mut view, mut names) = (Self::default(), BTreeMap::new());
        let (mut function, mut callee, mut count) = (String::new(), String::new(), None);
        let mut name = |text: &str| {
            let (id, name) = text.split_once(')').unwrap();
            assert_eq!(names.contains_key(id), name.is_empty(), "{id} must be defined once");
            names.entry(id.to_owned()).or_insert(name.trim().to_owned()).clone()
        };
        let field = |text: &str, at| text.split(' ').nth(at).unwrap().parse::<i64>().unwrap();
        for line in text.lines() {
            match line.split_once('=') {
                Some(("fn", text)) => function = name(text),
                Some(("cfn", text)) => callee = name(text),
                Some(("calls", text)) => count = Some(field(text, 0)),
                _ if !line.starts_with(|c: char| c.is_ascii_digit()) => {}
                _ => match count.take() {
                    Some(count) => {
                        assert!(count > 0);
                        let sums =
                            view.calls.entry((function.clone(), callee.clone())).or_default();
                        *sums = (sums.0 + count, sums.1 + field(line, 1));
                    }
                    None => *view.own.entry(function.clone()).or_default() += field(line, 1),
                },
            }
        }
        view
    }

    /// Self and inclusive cost.
    pub fn cost(&self, name: &str) -> (i64, i64) {
        let own = self.own.get(name).copied().unwrap_or(0);
        let into = self.calls.iter().filter(|(key, _)| key.1 == name).map(|(_, sums)| sums.1);
        let out = self.calls.iter().filter(|(key, _)| key.0 == name).map(|(_, sums)| sums.1);
        (own, into.reduce(|a, b| a + b).unwrap_or(own + out.sum::<i64>()))
    }

    pub fn call(&self, caller: &str, callee: &str) -> (i64, i64) {
        self.calls[&(caller.to_owned(), callee.to_owned())]
    }
}

#[test]
fn the_layout_is_the_one_that_viewers_accept() {
    let expected = format!(
        "# callgrind format\nversion: 1\ncreator: profconv {}\n\
         desc: Note: call counts are not measured\npositions: line\n\
         event: samples : samples (count)\nevents: samples\nsummary: 10\n\n\
         fl=(1) ???\nfn=(1) a\n0 6\ncfi=(2) b.py\ncfn=(2) b (b.py:3)\ncalls=1 3\n0 4\n\n\
         fl=(2)\nfn=(2)\n3 4\n\ntotals: 10\n",
        env!("CARGO_PKG_VERSION")
    );
    assert_eq!(written("a 6\na;b (b.py:3) 4\n"), expected);
}

#[test]
fn recursion_counts_once_and_shows_as_a_call_of_a_stand_in() {
    let view = View::of(&written("main;f;f;f 10\nmain;f 1\n"));
    assert_eq!((view.cost("f"), view.call("f", "f'2")), ((11, 11), (1, 10)));
    let view = View::of(&written("a;b;a;b 10\n"));
    assert_eq!([view.cost("(root)"), view.cost("a"), view.cost("b")], [(0, 10), (0, 10), (10, 10)]);
    assert_eq!([view.call("b", "a'2"), view.call("a", "b'2")], [(1, 10), (1, 10)]);
}

#[test]
fn a_recursive_call_within_another_shows_and_no_stand_in_exceeds_its_function() {
    let view = View::of(&written("f;f;g;f 10\n"));
    assert_eq!([view.call("f", "f'2"), view.call("g", "f'3")], [(1, 10), (1, 10)]);
}

/// KCachegrind would otherwise join `a` and `b` in a cycle, and show other costs for them.
#[test]
fn the_cheaper_of_two_opposite_calls_goes_to_a_stand_in() {
    let stacks = "main;a;b;a 10\nmain;b;a 3\nmain;b 1\n";
    for text in [written(stacks), written(written(stacks))] {
        let view = View::of(&text);
        assert_eq!([view.cost("a"), view.cost("b")], [(13, 13), (1, 14)]);
        assert_eq!(
            [view.call("a", "b"), view.call("(cycle-closing calls)", "a")],
            [(1, 10), (1, 3)]
        );
        assert_eq!(view.cost("(cycle-closing calls)"), (0, 0));
        for options in [&[][..], &["--function", "^a$"]] {
            let [copy, source] = [text.as_str(), stacks].map(|it| top(it, options).clean().json());
            assert_eq!(
                [&copy["functions"], &copy["matches"]],
                [&source["functions"], &source["matches"]]
            );
        }
    }
}

#[test]
fn a_name_that_looks_like_a_level_stays_a_name() {
    let stacks = "f;f'2;f'2;f 3\nf 4\n";
    assert_eq!(top(written(stacks), &[]).json()["functions"], top(stacks, &[]).json()["functions"]);
    let released = "creator: profconv 0.1.0\nevents: E\nfn=f\n1 4\nfn=f'2\n1 3\ntotals: 7\n";
    assert_eq!(top(released, &[]).clean().cost("f'2", "E"), (3, 3));
}

#[test]
fn recursive_calls_keep_their_counts_and_costs_through_callgrind() {
    for text in [written(VALGRIND), written(written(VALGRIND))] {
        let view = View::of(&text);
        assert_eq!([view.call("main", "even"), view.call("odd", "even'2")], [(1, 90), (1, 60)]);
    }
}

#[test]
fn callers_add_up_to_their_function() {
    let stacks = "main;f;f;g;f 10\nmain;g;f 5\n";
    for input in [stacks.to_owned(), written(stacks)] {
        let report = top(input, &["--function", "^f$"]).clean().json();
        let caller = |it: &Value| (it["name"].to_string(), it["weight"].as_i64().unwrap());
        let callers = report["matches"][0]["callers"].as_array().unwrap().iter().map(caller);
        let expected = [("\"main\"", 10), ("\"g\"", 5), ("\"f\"", 0)];
        assert_eq!(callers.collect::<Vec<_>>(), expected.map(|(name, it)| (name.to_owned(), it)));
    }
}

#[test]
fn namesakes_have_just_the_end_of_the_path_that_differs() {
    let files = ["/srv/a/x/i.py", "/srv/b/x/i.py", "/srv/b/y/i.py", "/srv/b/y/t.py"];
    let input: String = files.iter().map(|file| format!("fl={file}\nfn=f\n1 1\n")).collect();
    let input = format!("events: E\n{input}");
    let view = View::of(&written(&input));
    for name in ["f [a/x/i.py]", "f [b/x/i.py]", "f [y/i.py]", "f [t.py]"] {
        assert_eq!(view.cost(name), (1, 1), "{name}");
    }
    assert_eq!(top(written(&input), &[]).json()["functions"], top(input, &[]).json()["functions"]);
}

#[test]
fn a_file_url_is_written_as_its_path() {
    for (url, path) in [
        ("file:///srv/my%20app/a.js", "/srv/my app/a.js"),
        ("file:///C:/app/a.js", "C:/app/a.js"),
        ("file://localhost/a.js", "/a.js"),
    ] {
        let text = written(format!("f ({url}:3) 1\n"));
        assert!(text.contains(&format!(") {path}\n")), "{text}");
    }
}

#[test]
fn idle_time_comes_back_exactly() {
    let stacks = "a;wait;(idle) 90\nb;wait;copy 6\na;wait 1\nb 3\n";
    for args in [&[][..], &["--no-idle"]] {
        let expected = top(stacks, args).ok().json()["functions"].clone();
        for text in [written(stacks), written(written(stacks))] {
            assert_eq!(top(text, args).clean().json()["functions"], expected);
        }
    }
    let view = View::of(&written(stacks));
    assert_eq!([view.cost("a"), view.cost("wait")], [(0, 91), (1, 97)]);
}

#[test]
fn caveats_and_measures_travel_with_the_file() {
    let cut = &VALGRIND[..VALGRIND.rfind("5 4\n").unwrap()];
    let text = convert(cut, "callgrind", &[]).warns("cut off").text();
    assert!(text.contains("desc: profconv: incomplete: "), "{text}");
    top(text, &[]).warns("cut off");

    let table = |clock| {
        format!(
            "Exclusive function {clock} times (us),\nFILE TYPE NAME TOTAL\na func f 5\n- total - 5\n"
        )
    };
    let folder = Folder::with(&[("cpu", &written(table("on-CPU"))), ("wall", &table("elapsed"))]);
    folder.run("top cpu wall").fails("CPU time");
}

#[test]
fn names_stay_names() {
    let text = written("(7) y;a\x01b\x1b 1\n(root) 2\n");
    assert!(text.contains("fn=(1) (7) y\n") && text.contains(" a\u{fffd}b\u{fffd}\n"), "{text}");
    assert_eq!(View::of(&text).cost("(root) #2"), (2, 2));
}

#[test]
fn functions_of_one_name_stay_apart_and_come_back() {
    let input = "events: E\nfl=x/i.js\nfn=f\n1 3\nfl=y/i.js\nfn=f\n1 4\nob=lib\nfn=f\n1 5\n";
    let text = written(input);
    let view = View::of(&text);
    let costs = ["f [x/i.js]", "f [y/i.js]", "f [y/i.js] [lib]"].map(|name| view.cost(name).0);
    assert_eq!(costs, [3, 4, 5]);
    assert_eq!(top(text, &[]).clean().json(), top(input, &[]).json());
}

#[test]
fn lines_objects_and_counts_are_written() {
    let text = written(VALGRIND);
    assert!(text.contains("events: Ir Dr calls\nsummary: 100 12 7\n"), "{text}");
    assert!(text.contains(") libc.so.6\ncfi=(1)\ncfn=(5) memcpy\ncalls=4 0\n7 25 4 4\n"), "{text}");
    // The line inlined from sum.h is no line of app.c.
    assert!(text.contains("\n20 4 2 0\n") && text.contains("\n0 6 0 0\n"), "{text}");
}

#[test]
fn a_metric_with_negative_values_is_left_out() {
    let input = "events: A B\nfn=f\n1 5 -3\n";
    let text = convert(input, "callgrind", &[]).warns("left out the metric `B`").text();
    assert!(text.contains("events: A\n"));
    convert(input, "callgrind", &["--metric", "B"]).fails("negative");
}

#[test]
fn samples_and_a_graph_add_up() {
    let (a, b) = ("a (m.py:1)", "b (m.py:5)");
    let graph = format!("events: samples\nfn={a}\n0 1\ncfn={b}\ncalls=2 0\n0 4\nfn={b}\n0 4\n");
    let folder = Folder::with(&[("graph", &graph), ("stacks", &format!("{a};{b} 10\n{b} 100\n"))]);
    let view = View::of(&folder.run("graph stacks -t callgrind").ok().text());
    assert_eq!([view.cost(a), view.cost(b)], [(1, 15), (114, 114)]);
}

#[test]
fn a_deep_stack_is_written_and_read() {
    let stack: Vec<String> = (0..100_000).map(|at| format!("f{}", at % 20_000)).collect();
    let text = written(stack.join(";") + " 3\n");
    assert!(run(text, &["top", "-"]).clean().text().contains("f19999"));
}

#[test]
fn levels_of_recursion_are_one_function() {
    let report = top(VALGRIND, &[]).clean();
    let costs = ["main", "even", "odd", "memcpy"].map(|name| report.cost(name, "Ir"));
    assert_eq!(costs, [(10, 100), (45, 90), (20, 80), (25, 25)]);
    assert_eq!(report.function("even")["self"]["calls"], 2);
    assert_eq!(report.function("odd")["line"], 10);
}

#[test]
fn xdebug_has_units_and_recursion_without_levels() {
    let report = top(XDEBUG, &[]).clean();
    assert_eq!((report.cost("walk", "time"), report.total("memory")), ((500, 550), 96));
    let old = "creator: xdebug 2.9.8\nevents: Time\nfl=a.php\nfn=f\n1 7\n";
    assert_eq!(top(old, &[]).json()["metrics"][0]["unit"], "microseconds");
}

#[test]
fn overlapping_calls_are_bounded_by_their_cycle() {
    let input = "events: E\nfn=main\n0 5\ncfn=a\ncalls=1 0\n0 10\n\
                 fn=a\n0 6\ncfn=b\ncalls=1 0\n0 7\nfn=b\n0 4\ncfn=a\ncalls=1 0\n0 3\n";
    let report = top(input, &[]).warns("upper bounds");
    assert_eq!([report.cost("a", "E"), report.cost("b", "E")], [(6, 10), (4, 7)]);
}

#[test]
fn calls_that_cost_more_than_the_total_are_shown_as_given() {
    let input = "events: E\nfn=a\n0 1\ncfn=b\ncalls=1 0\n0 9\nfn=b\n0 2\n";
    assert_eq!(top(input, &[]).warns("more than the whole").cost("a", "E"), (1, 10));
}

#[test]
fn parts_are_summed_by_event_and_an_open_call_has_no_count() {
    let input = "events: A B\nfn=(1) f\n1 1 20\ntotals: 1 20\npart: 2\n\
                 events: B A\nfn=(2) g\ncfn=(1)\ncalls=0 0\n1 300 4\nfn=(1)\n1 300 4\n";
    let report = top(input, &[]).clean();
    assert_eq!([report.cost("f", "A"), report.cost("g", "B")], [(5, 5), (0, 300)]);
}

#[test]
fn a_callee_is_found_without_its_file() {
    let input = "events: E\nfl=a\nfn=f\ncfn=g\ncalls=1 0\n1 2\nfi=b\nfn=g\n1 2\n";
    assert_eq!(top(input, &[]).clean().function("g")["file"], "b");
}

#[test]
fn damage_is_reported_and_its_weight_kept() {
    let cut = &VALGRIND[..VALGRIND.rfind("5 4\n").unwrap()];
    assert_eq!(top(cut, &[]).warns("cut off").cost("[unlisted]", "Ir").0, 25);
    let garbled = VALGRIND.replace("10 20 2", "10 2x 2");
    top(&garbled, &[]).fails("line 31");
    assert_eq!(top(garbled, &["--salvage"]).ok().cost("[unlisted]", "Ir").0, 20);
    top(VALGRIND.replace("0x1140 10 20 2\n", ""), &[]).fails("the file's own totals");
    top(VALGRIND.replace("totals: 100 12", "") + VALGRIND, &[]).fails("end of a part");
    top(format!("$ cat out\n{VALGRIND}$ "), &[]).warns("2 times");
}

#[test]
fn every_golden_input_keeps_its_figures_through_callgrind() {
    for input in golden_inputs() {
        let (before, file) = (top(&input.bytes, &[]).ok(), convert(&input.bytes, "callgrind", &[]));
        if file.code != 0 || file.stderr.contains("negative") {
            assert!(file.stderr.contains("negative"), "{}", file.stderr);
            continue;
        }
        let figures = |report: Value| {
            let by_name = |item: &Value| (item["name"].to_string(), item.to_string());
            let metrics: BTreeMap<_, _> =
                report["metrics"].as_array().unwrap().iter().map(by_name).collect();
            let metric = report["default_metric"].as_str().unwrap();
            let cost = |it: &Value| it["self"][metric].as_i64().filter(|&cost| cost != 0);
            let mut costs: Vec<i64> =
                report["functions"].as_array().unwrap().iter().filter_map(cost).collect();
            costs.sort_unstable();
            (metrics, costs)
        };
        let after = top(&file.stdout, &[]).ok();
        assert_eq!(figures(after.json()), figures(before.json()), "{}", input.path.display());
    }
}

/// Folded text of a few functions that call each other freely.
pub fn recursive_stacks() -> impl Strategy<Value = String> {
    let line =
        ("[a-f](;[a-f]){0,7}", 1..1000).prop_map(|(stack, weight)| format!("{stack} {weight}\n"));
    prop::collection::vec(line, 1..12).prop_map(|lines| lines.concat())
}

pub fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn viewers_and_the_reader_get_the_costs_of_the_stacks(stacks in recursive_stacks()) {
        let (report, text) = (top(&stacks, &[]), written(&stacks));
        prop_assert_eq!(&top(&text, &[]).clean().json()["functions"], &report.json()["functions"]);
        for view in [View::of(&text), View::of(&written(&text))] {
            for name in ["a", "b", "c", "d", "e", "f"].into_iter().filter(|name| stacks.contains(name)) {
                prop_assert_eq!(view.cost(name), report.cost(name, "samples"));
            }
        }
    }
}

#[test]
fn the_cost_of_a_call_does_not_silently_become_self_cost() {
    let calls = "calls=1 -64 -5\n";
    let garbled = VALGRIND.replace(calls, "garbage\n");
    assert_eq!(top(garbled, &["--salvage"]).warns("line 33").total("Ir"), 100);
    top(VALGRIND.replace(calls, ""), &[]).fails("the file's own totals");
    let lost = XDEBUG.replace("calls=1 0 0\n8 55", "8 55");
    assert_eq!(top(lost, &["--salvage"]).warns("no `calls=`").total("time"), 1000);
}

#[test]
fn xdebug_gives_exact_stacks_and_the_lines_of_definitions() {
    let main = "{main} (index.php:1)";
    let walk = "walk (index.php:3)";
    let expected = format!(
        "{main} 450 / {main};{walk} 300 / {main};{walk};{walk} 200 / {main};{walk};{walk};php::strlen 50"
    );
    assert_eq!(folded(XDEBUG, &[]).clean().stacks(), expected);
    assert!(top(XDEBUG, &[]).function("php::strlen")["line"].is_null());
}

const FIBERS: &str = include_str!("../../../golden/callgrind/xdebug-fibers.out");

#[test]
fn time_in_a_fiber_counts_once_and_stays_with_its_callers() {
    let report = top(FIBERS, &[]).warns("Fiber methods that switch");
    let milliseconds = |name| report.cost(name, "time").1 / 1_000_000;
    assert_eq!(["job", "inner", "stuck", "{main}"].map(milliseconds), [30, 45, 3, 300]);
    assert_eq!(report.function("php::Fiber::suspend")["self"]["calls"], 4);

    // Without its exact stacks, the file still has its exact self costs.
    let summed = top(FIBERS.replace("calls=1 0 0", "calls=1 1 0"), &[]).ok();
    assert_eq!([report.total("time"), summed.total("time")], [379_138_130; 2]);
}

#[test]
fn calls_of_like_length_keep_their_order_beside_fibers() {
    let record = |name: &str, own: u32, callee: Option<(&str, u32)>| {
        let call = callee.map(|(name, cost)| format!("cfn={name}\ncalls=1 0 0\n1 {cost}\n"));
        format!("fn={name}\n1 {own}\n{}", call.unwrap_or_default())
    };
    // Rounding has made the second `f` take 11 in its own record, and 10 in its caller's.
    let records = [
        record("php::Fiber->__construct", 0, None),
        record("x", 10, None),
        record("f", 0, Some(("x", 10))),
        record("y", 11, None),
        record("f", 0, Some(("y", 11))),
        record("inner", 0, Some(("f", 10))),
        record("outer", 0, Some(("f", 10))),
    ];
    let input = format!("creator: xdebug 3.2.0\nevents: Time\n{}summary: 21\n", records.concat());
    assert_eq!(folded(input, &[]).clean().stacks(), "inner;f;y 11 / outer;f;x 10");
}

#[test]
fn an_overflow_has_its_line_on_any_number_of_threads() {
    let call = format!("cfn=g\ncalls=1 1\n1 {}\n", i64::MAX);
    let filler = "1 1\n".repeat(50_000);
    let input = format!("events: Ir\nfn=f\n{call}{filler}{call}{filler}");
    for jobs in ["1", "2"] {
        top(&input, &["--jobs", jobs]).fails("line 50008");
    }
}

#[test]
fn xdebugs_lost_records_and_aborted_runs_show() {
    top(XDEBUG.replace("php::strlen\n4 5 0\n", "php::strlen\n"), &[]).fails("records are missing");
    let aborted = &XDEBUG[..XDEBUG.find("fl=(2)\nfn=(3)").unwrap()];
    assert_eq!(top(aborted, &[]).warns("cut off").total("time"), 550);
    let appended = format!("{XDEBUG}\n==== NEW PROFILING FILE ====\n{XDEBUG}");
    assert_eq!(top(appended, &[]).clean().cost("walk", "time"), (1000, 1100));
}

#[test]
fn cachegrind_joins_inlined_lines_but_not_static_namesakes() {
    let input = "cmd: ./app\nevents: Ir\nfl=a.c\nfn=sum\n3 10\nfn=save\n9 1\n\
        fl=b.c\nfn=save\n2 2\nfl=/usr/include/v.h\nfn=sum\n70 30\nsummary: 43\n";
    let report = top(input, &[]).clean();
    assert_eq!((report.cost("sum", "Ir").0, &report.function("sum")["file"]), (40, &"a.c".into()));
    assert_eq!(report.json()["functions"].as_array().unwrap().len(), 3);
    top(input.replace("70 30\n", ""), &[]).fails("the file's own totals");
    top(input.replace("summary: 43\n", ""), &[]).warns("cut off");
}

#[test]
fn callers_in_a_name_are_no_part_of_it() {
    let input = VALGRIND.replace(") even'2", ") even'2'odd").replace(") odd", ") Odd<'_>'even");
    let report = top(input, &[]).clean();
    assert_eq!([report.cost("even", "Ir"), report.cost("Odd<'_>", "Ir")], [(45, 90), (20, 80)]);
}
