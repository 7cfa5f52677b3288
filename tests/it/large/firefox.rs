//! Firefox profiles that are too large to be parsed whole.

use crate::support::{folded, top};

const META: &str = r#""meta":{"preprocessedProfileVersion":50,"interval":1}"#;

#[test]
#[ignore = "large"]
fn a_samply_file_of_400_megabytes_is_read() {
    let rows = 1_000_000;
    let column = |cell: &str| format!("[{}{cell}]", format!("{cell},").repeat(rows - 1));
    let thread = format!(
        r#"{{"samples":{{"length":{rows},"stack":{},"timeDeltas":{},"weight":{},"threadCPUDelta":{}}},
        "stackTable":{{"frame":[0,1],"prefix":[null,0]}},"frameTable":{{"func":[0,1]}},
        "funcTable":{{"name":[0,1]}},"stringArray":["main","parse"]}}"#,
        column("1"),
        column("1.000125"),
        column("1"),
        column("1000"),
    );
    let input = format!(r#"{{{META},"threads":[{}]}}"#, vec![thread; 23].join(","));
    assert!(input.len() > 400_000_000);
    assert_eq!(top(input, &[]).clean().cost("parse", "time"), (23_000_000, 23_000_000));
}

#[test]
#[ignore = "large"]
fn threads_count_against_the_budget_however_short_their_text() {
    let input = format!(r#"{{{META},"threads":[{}{{}}]}}"#, "{},".repeat(10_000_000));
    folded(input, &[]).fails("held in memory");
}
