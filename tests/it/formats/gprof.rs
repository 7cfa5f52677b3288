use super::callgrind::View;
use crate::support::{convert, folded, top};

const REPORT: &str = include_str!("../../../golden/gprof/cycle.txt");
const HEADING: &str = " time   seconds   seconds    calls  ms/call  ms/call  name\n";

fn tables() -> (&'static str, &'static str) {
    REPORT.split_once("Call graph").unwrap()
}

#[test]
fn the_call_graph_alone_says_as_much_as_both_tables() {
    let report = top(REPORT, &[]).clean();
    let costs = ["main", "spin", "depth"].map(|name| report.cost(name, "time"));
    assert_eq!(costs, [(0, 90_000), (80_000, 80_000), (0, 40_000)]);
    assert_eq!(top(tables().1, &[]).clean().json(), report.json());
}

#[test]
fn a_cycle_belongs_to_the_member_that_enters_it() {
    assert_eq!(top(REPORT, &[]).cost("even", "time"), (10_000, 40_000));
    let expected =
        "main;depth;spin 40000 / main;even 10000 / main;even;odd;spin 30000 / main;spin 10000";
    assert_eq!(folded(REPORT, &[]).warns("estimated").stacks(), expected);
}

#[test]
fn recursive_calls_are_counted_on_their_edge() {
    let view = View::of(&convert(REPORT, "callgrind", &[]).ok().text());
    assert_eq!([view.call("main", "depth"), view.call("depth", "depth")], [(1, 40_000), (3, 0)]);
}

#[test]
fn the_flat_profile_alone_has_no_inclusive_cost() {
    let flat = tables().0;
    assert_eq!(folded(flat, &[]).clean().stacks(), "even 10000 / spin 80000");
    for input in [flat.to_owned(), convert(flat, "callgrind", &[]).clean().text()] {
        let spin = top(input, &[]).function("spin");
        assert!(spin["self"]["calls"] == 8 && spin["inclusive"]["time"].is_null(), "{spin}");
    }
}

#[test]
fn names_are_whole_and_counts_optional() {
    let rows = " 75.00 0.03 0.03 2 15.00 15.00 Box<int, 2>::operator[](int) const\n 25.00 0.04 0.01 mcount\n";
    let stacks = folded([HEADING, rows].concat(), &[]).clean().stacks();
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
    assert_eq!(
        top([HEADING, row, "oops\n", row].concat(), &[]).warns("line 3").total("time"),
        20_000
    );
    top(&REPORT[..REPORT.find("1/8").unwrap()], &[]).warns("cut off");
}
