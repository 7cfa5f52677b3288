use crate::support::{folded, top};

const THREADS: &str = include_str!("../../../golden/instruments-text/time-profiler.txt");

/// A deep copy of rows that are written with `|` for a tab.
fn copy(rows: &[&str]) -> String {
    format!("Weight|Self Weight||Symbol Name\n{}\n", rows.join("\n")).replace('|', "\t")
}

#[test]
fn rounding_is_not_taken_for_self_weight() {
    let run = top(THREADS, &[]).clean();
    assert_eq!(run.cost("main", "time"), (4_000, 1_245_000));
    assert_eq!(top(THREADS, &["--main-thread"]).ok().cost("emit", "time"), (41_000, 41_000));
}

#[test]
fn numbers_follow_the_users_language() {
    let text = copy(&["1,50 s  100,0 %|500,00 ms| |a", "1.000,00 ms  66,6 %|1,00 s| | b"]);
    assert_eq!(folded(text, &[]).clean().stacks(), "a 500 / a;b 1000");
}

#[test]
fn cycles_and_bytes_are_not_time() {
    let cycles = copy(&["2.50 Mc  100.0%|-| |a", "2.50 Mc  100.0%|2.50 Mc| | b"]);
    assert_eq!(top(cycles, &[]).clean().total("cycles"), 2_500_000);
    let bytes =
        "Bytes Used\tCount\t\tSymbol Name\n1.50 KB  100.0%\t3\t \ta\n512 Bytes  33.3%\t1\t \t b";
    assert_eq!(folded(bytes, &["--metric", "size"]).clean().stacks(), "a 1024 / a;b 512");
}

#[test]
fn the_weight_of_missing_rows_is_unlisted() {
    let text = copy(&["9.00 ms  100.0%|2.00 ms| |a", "3.00 ms  33.3%|3.00 ms| | b"]);
    assert_eq!(folded(text, &[]).warns("missing").stacks(), "a 2 / a;[unlisted] 4 / a;b 3");
}

#[test]
fn an_inverted_tree_is_refused() {
    folded(copy(&["9.00 ms  100.0%|9.00 ms| |b", "9.00 ms  100.0%|0 s| | a"]), &[])
        .fails("inverted");
}

#[test]
fn rows_that_lost_their_indentation_are_refused() {
    folded(copy(&["9.00 ms|2.00 ms| |a", "7.00 ms|7.00 ms| |b"]), &[]).fails("indentation");
    let bytes = "Bytes Used\t\tSymbol Name\n3 KB  100.0%\t \ta\n1 KB  33.3%\t \tb\n";
    folded(bytes, &[]).fails("indentation");
}

#[test]
fn other_text_is_damage_only_between_rows() {
    let rows = ["9.00 ms  100.0%|2.00 ms| |a", "7.00 ms  77.7%|7.00 ms| | b"];
    folded(copy(&[rows[0], "oops", rows[1]]), &[]).fails("line 3");
    let framed = format!("My trace:\n{}Thanks\n", copy(&rows));
    assert_eq!(folded(framed, &[]).warns("2 times").stacks(), "a 2 / a;b 7");
}
