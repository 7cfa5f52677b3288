use serde_json::Value;

use super::callgrind::View;
use crate::support::{convert, folded, top};

const REPORT: &str = include_str!("../../../golden/gprof/cycle.txt");
const HEADING: &str = " time   seconds   seconds    calls  ms/call  ms/call  name\n";

fn tables() -> (&'static str, &'static str) {
    REPORT.split_once("Call graph").unwrap()
}

#[test]
fn the_call_graph_alone_says_as_much_as_both_tables() {
    let report = top(REPORT, &[]).warns("lower bounds");
    let costs = ["main", "spin", "depth"].map(|name| report.cost(name, "time"));
    assert_eq!(costs, [(0, 90_000), (80_000, 80_000), (0, 40_000)]);
    assert_eq!(top(tables().1, &[]).ok().json()["functions"], report.json()["functions"]);
}

#[test]
fn a_cycle_belongs_to_the_member_that_enters_it() {
    assert_eq!(top(REPORT, &[]).cost("even", "time"), (10_000, 40_000));
    let expected =
        "main;depth;spin 40000 / main;even 10000 / main;even;odd;spin 30000 / main;spin 10000";
    assert_eq!(folded(REPORT, &[]).ok().stacks(), expected);
}

#[test]
fn recursive_calls_are_counted_on_their_edge() {
    let view = View::of(&convert(REPORT, "callgrind", &[]).ok().text());
    assert_eq!(
        [view.call("main", "depth"), view.call("depth", "depth'2")],
        [(1, 40_000), (3, 30_000)]
    );
}

#[test]
fn the_flat_profile_alone_has_no_inclusive_cost() {
    let flat = tables().0;
    assert_eq!(folded(flat, &[]).warns("self time only").stacks(), "even 10000 / spin 80000");
    for input in [flat.to_owned(), convert(flat, "callgrind", &[]).clean().text()] {
        let spin = top(input, &[]).function("spin");
        assert!(spin["self"]["calls"] == 8 && spin["inclusive"]["time"].is_null(), "{spin}");
    }
}

#[test]
fn names_are_whole_and_counts_optional() {
    let rows = " 75.00 0.03 0.03 2 15.00 15.00 Box<int, 2>::operator[](int) const\n 25.00 0.04 0.01 mcount\n";
    let stacks = folded([HEADING, rows].concat(), &[]).ok().stacks();
    assert_eq!(stacks, "Box<int, 2>::operator[](int) const 30000 / mcount 10000");
}

#[test]
fn cycles_are_not_seconds() {
    let input = "  %  cycles  cycles  calls  /call  /call  name\n (K) (K)\n100.00 1.25 1.25 1 1.25 1.25 f\n";
    assert_eq!(top(input, &[]).clean().total("cycles"), 1250);
}

#[test]
fn explanations_are_no_damage_but_bad_rows_are() {
    let row = " 50.00 0.01 0.01 f\n";
    top([HEADING, row, "\n %  the percentage of the total running time\n"].concat(), &[]).clean();
    let garbled = [HEADING, row, "oops\n", " 50.00 0.02 0.01 g\n"].concat();
    top(&garbled, &[]).fails("line 3");
    assert_eq!(top(garbled, &["--salvage"]).warns("line 3").total("time"), 20_000);
    top(&REPORT[..REPORT.find("1/8").unwrap()], &[]).warns("cut off");
    top([HEADING, row].concat(), &[]).warns("cut off");
}

#[test]
fn a_lost_heading_row_or_entry_is_damage() {
    top(REPORT.replace("index % time", "@@"), &[]).fails("lost its heading");
    top(REPORT.replace("seconds   seconds", "@@"), &[]).fails("lost its heading");
    let spin = REPORT.lines().find(|line| line.starts_with(" 89.03")).unwrap();
    top(REPORT.replace(&format!("{spin}\n"), ""), &[]).fails("cumulative column");
    let entry = REPORT.split_inclusive("-\n").find(|entry| entry.contains("\n[4]")).unwrap();
    top(REPORT.replace(entry, ""), &[]).fails("missing entry [4]");
}

#[test]
fn static_functions_of_one_name_stay_apart() {
    let flat = " 75.00 0.03 0.03 1 30.00 30.00 save\n 25.00 0.04 0.01 1 10.00 10.00 save\n";
    let graph = "\nindex % time self children called name\n\
        [1] 100.0 0.00 0.04 main [1]\n0.03 0.00 1/1 save [2]\n0.01 0.00 1/1 save [3]\n---\n\
        0.03 0.00 1/1 main [1]\n[2] 75.0 0.03 0.00 1 save [2]\n---\n\
        0.01 0.00 1/1 main [1]\n[3] 25.0 0.01 0.00 1 save [3]\n---\n\
        \nIndex by function name\n\n [1] main  [3] save (b.c)  [2] save (a.c)\n";
    let saves = |input: String| {
        let report = top(input, &[]).clean().json();
        let functions = report["functions"].as_array().unwrap().iter();
        let row = |it: &Value| (it["self"]["time"].as_i64().unwrap(), it["file"].to_string());
        functions.filter(|it| it["name"] == "save").map(row).collect::<Vec<_>>()
    };
    assert_eq!(saves([HEADING, flat].concat()), [(30_000, "null".into()), (10_000, "null".into())]);
    let with_files = [(30_000, "\"a.c\"".into()), (10_000, "\"b.c\"".into())];
    assert_eq!(saves([HEADING, flat, graph].concat()), with_files);
}

#[test]
fn the_lines_of_a_function_are_one_function() {
    let rows =
        " 75.00 0.03 0.03 fib (a.c:16 @ 128d)\n 25.00 0.04 0.01 9 1.00 1.00 fib (a.c:14 @ 1270)\n";
    let fib = top([HEADING, rows].concat(), &[]).clean().function("fib");
    assert_eq!([&fib["self"]["time"], &fib["self"]["calls"]], [40_000, 9]);
}

#[test]
fn seconds_and_cycles_are_not_summed() {
    let seconds = include_str!("../../../golden/gprof/cycle.txt");
    let cycles = seconds.replace("seconds   seconds", "cycles   cycles");
    top(seconds.to_owned() + &cycles, &[]).fails("another in cycles");
}
