use std::fmt::Write;

use profconv::{OutputFormat, ProfileBuilder, StackId, Symbol, Thread, Unit};
use proptest::prelude::*;

use super::callgrind::{recursive_stacks, seeded};
use crate::support::{Folder, Run, convert, folded, top};

/// A callgrind file of self costs, and of calls that were each made once.
fn graph(own: &[(&str, i64)], calls: &[(&str, &str, i64)]) -> String {
    let mut text = String::from("events: samples\n");
    own.iter().for_each(|(name, cost)| writeln!(text, "fn={name}\n0 {cost}").unwrap());
    for (caller, callee, cost) in calls {
        writeln!(text, "fn={caller}\ncfn={callee}\ncalls=1 0\n0 {cost}").unwrap();
    }
    text
}

fn estimate(input: impl AsRef<[u8]>) -> String {
    folded(input, &[]).warns("stacks are estimated").stacks()
}

/// `top` of the estimated stacks, which any option that works on stacks brings about.
fn top_of_stacks(input: impl AsRef<[u8]>) -> Run {
    top(input, &["--hide", "^no such function$"]).ok()
}

#[test]
fn a_flat_table_needs_no_estimate() {
    assert_eq!(
        folded(graph(&[("a", 1), ("b", 2)], &[]), &[]).warns("self time only").stacks(),
        "a 1 / b 2"
    );
}

#[test]
fn each_caller_gets_the_same_mix() {
    let calls = [("a", "x", 30), ("b", "x", 10), ("x", "p", 32)];
    assert_eq!(
        estimate(graph(&[("x", 8), ("p", 32)], &calls)),
        "a;x 6 / a;x;p 24 / b;x 2 / b;x;p 8"
    );
}

#[test]
fn a_function_can_be_both_a_root_and_a_callee() {
    assert_eq!(estimate(graph(&[("f", 10)], &[("main", "f", 3)])), "f 7 / main;f 3");
}

#[test]
fn a_cycle_is_unrolled_as_far_as_its_inclusive_costs_ask() {
    let stacks = "exec;main 5\nexec;main;import;exec;module 20\nexec;main;import 2\n";
    let file = convert(stacks, "callgrind", &[]).stdout;
    assert_eq!(estimate(file), folded(stacks, &[]).stacks());
}

#[test]
fn call_counts_stay_with_their_function() {
    let input = include_str!("../../../golden/callgrind/valgrind.out");
    let stacks = folded(input, &["--metric", "calls"]).ok().stacks();
    // `main` and `odd` each call `even` once. The 4 calls of `memcpy` divide as its cost, 10 to 15.
    assert_eq!(
        stacks,
        "main;even 1 / main;even;memcpy 2 / main;even;odd 1 / main;even;odd;even 1 / \
         main;even;odd;even;memcpy 2"
    );
}

#[test]
fn each_caller_keeps_its_count_of_calls_even_where_they_cost_nothing() {
    let input = "events: Ir\nfn=a\ncfn=f\ncalls=9 1\n1 5\nfn=b\ncfn=f\ncalls=2 1\n1 0\n\
                 fn=f\n1 5\ncfn=g\ncalls=70 1\n1 0\n";
    let stacks = folded(input, &["--metric", "calls"]).ok().stacks();
    assert_eq!(stacks, "a;f 9 / a;f;g 70 / b;f 2");
}

#[test]
fn negative_self_costs_are_exact() {
    let calls = [("main", "grow", 9), ("main", "free", -7)];
    let report = top_of_stacks(graph(&[("grow", 9), ("free", -7), ("main", 1)], &calls));
    assert_eq!(
        [report.cost("free", "samples"), report.cost("main", "samples")],
        [(-7, -7), (1, 3)]
    );
}

#[test]
fn samples_beside_a_graph_are_kept() {
    let graph = graph(&[("b", 4)], &[("a", "b", 4)]);
    let folder = Folder::with(&[("graph", &graph), ("stacks", "c;b;b 10\n")]);
    assert_eq!(folder.run("graph stacks -t folded").ok().stacks(), "a;b 4 / c;b;b 10");
}

#[test]
fn a_graph_does_not_join_the_thread_of_the_samples_beside_it() {
    let graph = graph(&[("b", 4)], &[("a", "b", 4)]);
    let mut samples = ProfileBuilder::new();
    let metric = samples.metric("samples", Unit::Count);
    let thread = samples.thread(Thread::named("worker"));
    let frame = samples.frame(Symbol::native("c"));
    let stack = samples.stack(StackId::ROOT, frame);
    samples.add_sample(stack, thread, &[(metric, 10)]).unwrap();
    let mut pprof = Vec::new();
    profconv::write(&samples.finish().unwrap(), OutputFormat::Pprof, &mut pprof).unwrap();
    let folder = Folder::with(&[("graph", &graph)]);
    folder.write("samples", pprof);
    folder.run("graph samples -o both.pb.gz").ok();
    assert_eq!(folder.run("both.pb.gz --thread worker -t folded").ok().stacks(), "c 10");
    assert_eq!(folder.run("top both.pb.gz --json").ok().total("samples"), 14);
}

#[test]
fn exponentially_many_paths_give_few_stacks() {
    let names: Vec<String> = (0..120).map(|at| format!("f{at}")).collect();
    let levels: Vec<&[String]> = names.chunks(2).collect();
    let mut calls = Vec::new();
    for pair in levels.windows(2) {
        for caller in pair[0] {
            calls.extend(pair[1].iter().map(|callee| (&**caller, &**callee, 1_i64 << 40)));
        }
    }
    let run = folded(graph(&[("f118", 1 << 41), ("f119", 1 << 41)], &calls), &[]).ok();
    let weight = |line: &str| line.rsplit_once(' ').unwrap().1.parse::<i64>().unwrap();
    assert_eq!(run.text().lines().map(weight).sum::<i64>(), 1 << 42);
    assert!(run.text().lines().count() < 10_000);
}

#[test]
fn a_long_cycle_needs_no_recursion() {
    let names: Vec<String> = (0..50_000).map(|at| format!("f{at}")).collect();
    let mut calls: Vec<_> = names.windows(2).map(|pair| (&*pair[0], &*pair[1], 5)).collect();
    calls.push(("f49999", "f0", 0));
    assert_eq!(folded(graph(&[("f49999", 5)], &calls), &[]).ok().stacks(), names.join(";") + " 5");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn self_costs_survive_any_recursion(stacks in recursive_stacks()) {
        let estimated = top_of_stacks(convert(&stacks, "callgrind", &[]).stdout);
        let leaves = stacks.lines().filter_map(|line| line.rsplit([' ', ';']).nth(1));
        let report = top(&stacks, &[]);
        prop_assert_eq!(estimated.total("samples"), report.total("samples"));
        for name in leaves {
            prop_assert_eq!(estimated.cost(name, "samples").0, report.cost(name, "samples").0);
        }
    }

    #[test]
    fn self_costs_survive_calls_that_contradict_them(
        own in prop::array::uniform5(1..1000_i64),
        calls in prop::collection::vec((0..5_usize, 0..5_usize, prop_oneof![0..2000_i64, Just(1 << 58)]), 0..14),
    ) {
        let names = ["a", "b", "c", "d", "e"];
        let own: Vec<_> = names.into_iter().zip(own).collect();
        let calls: Vec<_> = calls.into_iter().map(|(from, to, cost)| (names[from], names[to], cost)).collect();
        let estimated = top_of_stacks(graph(&own, &calls));
        for (name, cost) in own {
            prop_assert_eq!(estimated.cost(name, "samples").0, cost);
        }
    }
}
