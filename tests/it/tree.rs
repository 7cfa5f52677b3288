//! `tree`.

use serde_json::json;

use crate::support::run;

const STACKS: &str = "main;serve;parse;lex 500\nmain;serve;parse 100\nmain;serve;render 380\n\
                      main;serve;log;write 6\nmain;serve;poll 4\nmain 10\n";

fn tree(input: &str, args: &[&str]) -> String {
    let text = run(input, &[&["tree", "-"], args].concat()).ok().text();
    text.split_once("Call tree\n").unwrap().1.to_owned()
}

#[test]
fn branches_come_heaviest_first_and_small_ones_are_summed() {
    let expected = "  Inclusive        %  Self       %  Function
      1,000  100.00%    10   1.00%  main
        990   99.00%     0   0.00%  serve
        600   60.00%   100  10.00%  ├─ parse
        500   50.00%   500  50.00%  │  lex
        380   38.00%   380  38.00%  ├─ render
         10    1.00%    10   1.00%  └─ [2 small branches of serve]
";
    assert_eq!(tree(STACKS, &[]), expected);
    assert!(tree(STACKS, &["--min-percent", "0.6"]).contains("│  write\n"));
}

#[test]
fn a_chain_is_not_indented_even_with_small_branches() {
    let stack = |depth: usize| (0..=depth).map(|at| format!("f{at}")).collect::<Vec<_>>().join(";");
    let twigs: String = (0..50).map(|depth| format!("{};twig 1\n", stack(depth))).collect();
    let text = tree(&format!("{twigs}{} 9950\n", stack(50)), &[]);
    assert!(text.contains("99.50%  f50\n") && !text.contains('─'), "{text}");
    assert!(
        text.ends_with("f50\n         50    0.50%     50   0.50%  [50 small branches below f0]\n"),
        "{text}"
    );
}

#[test]
fn json_lists_the_nodes_with_their_parents() {
    let report =
        run(STACKS, &["tree", "-", "--json", "--invert", "--ignore", "render"]).clean().json();
    let nodes = report["nodes"].as_array().unwrap();
    assert_eq!(
        nodes[..2],
        [
            json!({"name": "lex", "depth": 0, "self": {"samples": 0}, "inclusive": {"samples": 500}}),
            json!({"name": "parse", "depth": 1, "parent": 0, "self": {"samples": 0}, "inclusive": {"samples": 500}})
        ]
    );
    assert_eq!(nodes.iter().map(|it| it["self"]["samples"].as_i64().unwrap()).sum::<i64>(), 620);
}

#[test]
fn markdown_keeps_the_indentation() {
    assert!(
        run(STACKS, &["tree", "-", "--markdown"]).clean().text().contains("| │\u{a0}\u{a0}lex ")
    );
}

#[test]
fn a_call_graph_gives_a_tree_that_says_it_is_estimated() {
    let stats = std::fs::read(crate::support::project("golden/pstats/python3-cprofile.pstats"));
    let report = run(stats.unwrap(), &["tree", "-", "--json"]).ok().json();
    assert!(report["warnings"].as_array().unwrap().iter().any(|it| it["kind"] == "estimated"));
}
