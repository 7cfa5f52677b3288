use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{Folder, convert, golden_inputs, run, top};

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
fn recursion_counts_once() {
    let view = View::of(&written("main;f;f 10\n"));
    assert_eq!((view.cost("f"), view.call("f", "f")), ((10, 10), (1, 0)));
    let view = View::of(&written("a;b;a;b 10\n"));
    assert_eq!([view.cost("(root)"), view.cost("a"), view.cost("b")], [(0, 10), (0, 10), (10, 10)]);
}

#[test]
fn names_stay_names() {
    let text = written("(7) y;a\0b\x1b 1\n(root) 2\n");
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
    assert_eq!(top(garbled, &[]).warns("line 31").cost("[unlisted]", "Ir").0, 20);
}

#[test]
fn every_golden_input_keeps_its_figures_through_callgrind() {
    for input in golden_inputs() {
        let (before, file) = (top(&input.bytes, &[]).ok(), convert(&input.bytes, "callgrind", &[]));
        if file.code != 0 || file.stderr.contains("negative") {
            assert!(file.stderr.contains("negative"), "{}", file.stderr);
            continue;
        }
        let figures = |report: serde_json::Value| {
            let by_name = |item: &serde_json::Value| (item["name"].to_string(), item.to_string());
            let metrics: BTreeMap<_, _> =
                report["metrics"].as_array().unwrap().iter().map(by_name).collect();
            let metric = report["default_metric"].as_str().unwrap();
            let cost =
                |it: &serde_json::Value| it["self"][metric].as_i64().filter(|&cost| cost != 0);
            let mut costs: Vec<i64> =
                report["functions"].as_array().unwrap().iter().filter_map(cost).collect();
            costs.sort_unstable();
            (metrics, costs)
        };
        let after = top(&file.stdout, &[]).clean();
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
    assert_eq!(top(VALGRIND.replace(calls, "garbage\n"), &[]).warns("line 33").total("Ir"), 100);
    top(VALGRIND.replace(calls, ""), &[]).warns("exceed `totals:`");
    let lost = XDEBUG.replace("calls=1 0 0\n8 55", "8 55");
    assert_eq!(top(lost, &[]).warns("lost its `calls=`").total("time"), 1000);
}
