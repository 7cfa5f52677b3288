//! Where the time of a DevTools trace goes: the browser's work, and the page's own measures.

use serde_json::{Value, json};

use super::cpuprofile::frame;
use super::devtools::{lines, start};
use crate::support::{folded, run};

const FUNCTIONS: [&str; 5] = ["a", "b", "(program)", "(garbage collector)", "(idle)"];

/// Samples 10 µs apart, each given by the start of its function's name, and some other events.
fn trace(samples: &str, others: impl IntoIterator<Item = Value>) -> String {
    let node = |(id, name)| json!({"id": id, "callFrame": frame(name)});
    let nodes: Vec<Value> = FUNCTIONS.into_iter().enumerate().map(node).collect();
    let id = |start| FUNCTIONS.iter().position(|name| name.trim_matches('(').starts_with(start));
    let samples: Vec<usize> = samples.split(' ').map(|start| id(start).unwrap()).collect();
    let mut deltas = vec![10; samples.len()];
    deltas[0] = 0;
    let data = json!({"cpuProfile": {"nodes": nodes, "samples": samples}, "timeDeltas": deltas, "endTime": samples.len() * 10});
    let chunk =
        json!({"name": "ProfileChunk", "ph": "P", "pid": 1, "id": "0x1", "args": {"data": data}});
    lines(&[start(1, 1, "0x1"), chunk].into_iter().chain(others).collect::<Vec<_>>())
}

fn span((name, start, end): (&str, i32, i32)) -> Value {
    json!({"name": name, "ph": "X", "pid": 1, "tid": 1, "ts": start, "dur": end - start})
}

fn time(samples: &str, spans: &[(&str, i32, i32)]) -> String {
    folded(trace(samples, spans.iter().copied().map(span)), &[]).clean().stacks()
}

#[test]
fn forced_layout_is_under_its_script_and_the_samples_stay() {
    let spans =
        [("Layout", 12, 35), ("FunctionCall", 0, 40), ("Paint", 43, 58), ("PaintImage", 44, 46)];
    assert_eq!(
        time("a a a a p p", &spans),
        "(program) 5 / Paint 13 / Paint;PaintImage 2 / a 17 / a;Layout 23"
    );
    let text = trace("a a a a p p", spans.map(span));
    assert_eq!(folded(text, &["--metric", "samples"]).clean().stacks(), "(program) 2 / a 4");
}

#[test]
fn work_belongs_to_the_script_that_was_sampled_within_it() {
    assert_eq!(time("a b", &[("Layout", 6, 14)]), "a 6 / b 6 / b;Layout 8");
}

#[test]
fn work_after_a_script_has_returned_is_not_the_scripts() {
    let spans = [("FunctionCall", 0, 3), ("Paint", 4, 9)];
    assert_eq!(time("a i", &spans), "(idle) 10 / Paint 5 / a 5");
}

#[test]
fn a_script_that_the_parser_runs_keeps_its_time() {
    let spans = [("ParseHTML", 0, 40), ("EvaluateScript", 10, 30), ("Layout", 22, 24)];
    assert_eq!(time("p a a p", &spans), "ParseHTML 20 / a 18 / a;Layout 2");
    assert_eq!(time("p a p", &[("ParseHTML", 0, 30)]), "ParseHTML 20 / a 10");
}

#[test]
fn garbage_collection_is_on_the_stack_that_it_interrupted() {
    assert_eq!(time("a g a", &[("MinorGC", 8, 15)]), "a 23 / a;MinorGC 7");
    assert_eq!(
        time("a g a i g", &[]),
        "(garbage collector) 10 / (idle) 10 / a 20 / a;(garbage collector) 10"
    );
    let own_task = [("RunTask", 0, 4), ("RunTask", 5, 20), ("MajorGC", 6, 20)];
    assert_eq!(time("a g", &own_task), "MajorGC 14 / a 6");
}

#[test]
fn work_may_come_as_a_beginning_and_an_end() {
    let mark = |(phase, name, ts)| json!({"name": name, "ph": phase, "pid": 1, "tid": 1, "ts": ts});
    let marks = [("B", "Layout", 2), ("B", "other", 3), ("E", "other", 4), ("E", "Layout", 9)];
    assert_eq!(folded(trace("a", marks.map(mark)), &[]).clean().stacks(), "a 3 / a;Layout 7");
}

#[test]
fn spans_in_any_order_are_merged_across_runs() {
    let count = 17_000;
    let spans = (0..count).rev().map(|at| span(("Layout", at * 10 + 2, at * 10 + 5)));
    let text = trace(&vec!["a"; count as usize].join(" "), spans);
    assert_eq!(folded(text, &[]).clean().stacks(), "a 119000 / a;Layout 51000");
}

#[test]
fn measures_are_listed_and_selected() {
    let measure = |(id, name, start, end)| {
        [("b", start), ("e", end)].map(|(phase, ts)| {
            json!({"cat": "blink.user_timing", "name": name, "id2": {"local": id}, "ph": phase, "pid": 1, "ts": ts})
        })
    };
    let ranges = [(1, "pay", 10, 30), (2, "pay", 20, 25), (1, "pay", 40, 50), (3, "all", 0, 60)];
    let text = trace("i a a i b i", ranges.into_iter().flat_map(measure));
    assert_eq!(folded(&text, &["--measure", "pay"]).clean().stacks(), "a 20 / b 10");
    folded(&text, &["--measure", "paid"]).fails("no measure `paid`; the input has all, pay");
    assert_eq!(
        run(&text, &["info", "-", "--json"]).clean().json()["measures"][1],
        json!({"name": "pay", "count": 3, "start_nanoseconds": 10_000, "duration_nanoseconds": 35_000})
    );
}
