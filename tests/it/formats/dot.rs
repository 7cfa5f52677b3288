//! Call graphs for Graphviz.

use crate::support::{Folder, convert};

/// Each box and arrow with its exact figures, and captions in place of numbers.
fn figures(dot: &str) -> Vec<String> {
    let statements = dot.lines().filter(|line| line.starts_with('n') && !line.starts_with("node"));
    let caption = |id: &str| {
        let (_, label) = dot.split_once(&format!("\n{id} [label=\"")).unwrap();
        label.split("\\n").next().unwrap().to_owned()
    };
    let describe = |statement: &str| {
        let (subject, attributes) = statement.strip_suffix(']').unwrap().split_once(" [").unwrap();
        let names: Vec<String> = subject.split(" -> ").map(caption).collect();
        let last = attributes.rsplit('"').next().unwrap().split_whitespace();
        let exact = last.filter(|it| !it.starts_with("penwidth") && !it.starts_with("weight"));
        format!("{} {}", names.join(">"), exact.collect::<Vec<_>>().join(" "))
    };
    statements.map(describe).collect()
}

fn graph(input: &str, args: &[&str]) -> String {
    convert(input, "dot", args).clean().text()
}

#[test]
fn recursion_counts_once() {
    assert!(graph("f;f 1\n", &[]).contains("n0 -> n0 [label=\" recursive"));
    assert_eq!(
        figures(&graph("m 1\nm;a;b;a;b 4\nm;a 2\n", &[])),
        [
            "m self=1 inclusive=7",
            "a self=2 inclusive=6",
            "b self=4 inclusive=4",
            "m>a cost=6",
            "a>b cost=4",
            "b>a cost=0"
        ]
    );
}

#[test]
fn an_arrow_across_functions_that_are_left_out_is_dashed() {
    let dot = graph("m;x;f 40\nm;y;f;x;f;y;f 30\nm;f 25\nm;z 5\n", &["--nodes", "2"]);
    assert_eq!(
        figures(&dot),
        [
            "m self=0 inclusive=100",
            "f self=95 inclusive=95",
            "m>f style=dashed cost=70",
            "m>f cost=25",
            "f>f style=dashed cost=0"
        ]
    );
    assert!(
        dot.contains("Showing 2 of 5 functions; the self cost of the others is 5 samples (5.0%)")
    );
}

#[test]
fn a_long_chain_of_wrappers_does_not_crowd_out_the_work() {
    let wrappers: String = (0..200).map(|at| format!("w{at};")).collect();
    let stacks: String = (0..50).map(|at| format!("{wrappers}work{at} 1\n")).collect();
    let drawn = figures(&graph(&stacks, &[]));
    let boxes = drawn.iter().filter(|line| !line.contains('>'));
    assert_eq!(boxes.clone().count(), 80);
    assert_eq!(boxes.filter(|line| line.starts_with("work")).count(), 50);
    assert_eq!(figures(&graph(&stacks, &["--nodes", "0"])).len(), 250 + 249);
}

const CALL_GRAPH: &str = "events: Ir\nfn=main\n1 2\ncfn=via\ncalls=1 3\n2 30\n\
                          fn=via\ncfn=f\ncalls=7 5\n3 30\nfn=f\n5 30\n";

#[test]
fn a_call_graph_keeps_its_own_figures() {
    let drawn = figures(&graph(CALL_GRAPH, &[]));
    assert!(drawn.contains(&"f self=30 inclusive=30 calls=7".to_owned()), "{drawn:?}");
    assert!(drawn.contains(&"via>f cost=30 calls=7".to_owned()), "{drawn:?}");
    let pruned = graph(CALL_GRAPH, &["--nodes", "2"]);
    assert_eq!(figures(&pruned)[2], "main>f style=dashed cost=30");
    assert!(pruned.contains(" ≈30") && pruned.contains("estimated"));
}

#[test]
fn a_difference_shows_what_is_gone() {
    let folder = Folder::with(&[("old", "m;gone 3\nm;slow 1\n"), ("new", "m;slow 6\n")]);
    folder.run("diff old new -o d.dot").ok();
    let dot = folder.read("d.dot");
    assert_eq!(
        figures(&dot)[1..],
        [
            "slow self=6 inclusive=6 old_self=1 old_inclusive=1",
            "gone self=0 inclusive=0 old_self=3 old_inclusive=3",
            "m>slow cost=6 old_cost=1",
            "m>gone cost=0 old_cost=3"
        ]
    );
    assert!(dot.contains("self 6 (+5)") && dot.contains("self 0 (-3)"));
}

#[test]
fn names_stay_text_and_private_parts_stay_out() {
    let dot = graph("a\"b\\N&lt 1\nload (/home/ada/a.py:9) 1\n", &["--title", "\"] x ["]);
    assert!(dot.contains(r#"label="a\"b\\N&amp;lt\n"#) && dot.contains(r#"label="\"] x [\l"#));
    assert!(dot.contains("~/a.py") && !dot.contains("/ada"));
}
