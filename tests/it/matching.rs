//! Which functions of two profiles `diff` takes to be the same.

use crate::support::Folder;

/// A function's name, file, line and cost.
type Function = (&'static str, &'static str, u32, u32);

/// Each row of the difference, as `name file:line old new`, sorted.
fn changes(old: &[Function], new: &[Function]) -> Vec<String> {
    let luau = |functions: &[Function]| -> String {
        let line = |(name, file, line, cost): &Function| format!("{cost} {file},{name},{line}\n");
        functions.iter().map(line).collect()
    };
    changes_of_texts(&luau(old), &luau(new))
}

fn changes_of_texts(old: &str, new: &str) -> Vec<String> {
    let report = Folder::with(&[("old", old), ("new", new)]).run("diff old new --json").ok().json();
    let row = |row: &serde_json::Value| {
        let text = |key: &str| row[key].as_str().unwrap_or_default().to_owned();
        let place = text("file") + &text("module");
        let line = row["line"].as_u64().unwrap_or(0);
        format!("{} {place}:{line} {} {}", text("name"), row["self"]["old"], row["self"]["new"])
    };
    let mut rows: Vec<String> = report["functions"].as_array().unwrap().iter().map(row).collect();
    rows.sort();
    rows
}

#[test]
fn checkout_folders_ports_and_queries_do_not_matter() {
    for (old, new) in [
        ("/ci/base/src/a.lua", "/ci/head/src/a.lua"),
        ("/ci/base/a.lua", "/builds/17/head/a.lua"),
        ("src/a.lua", "C:\\work\\src\\a.lua"),
        ("http://localhost:41001/a.lua", "http://localhost:43002/a.lua"),
        ("https://shop.test/a.lua?v", "https://shop.test/a.lua?t"),
    ] {
        let shown = new.trim_end_matches("?t");
        assert_eq!(changes(&[("f", old, 1, 4)], &[("f", new, 1, 5)]), [format!("f {shown}:1 4 5")]);
    }
}

#[test]
fn files_of_one_name_match_by_their_longest_ending() {
    let old = [
        ("f", "/base/a/init.lua", 1, 1),
        ("f", "/base/b/init.lua", 1, 2),
        ("f", "/base/init.lua", 1, 3),
    ];
    let new = [
        ("f", "/head/a/init.lua", 1, 2),
        ("f", "/head/b/init.lua", 1, 1),
        ("f", "/head/init.lua", 1, 3),
    ];
    assert_eq!(changes(&old, &new), ["f /head/a/init.lua:1 1 2", "f /head/b/init.lua:1 2 1"]);
}

#[test]
fn files_in_two_folders_of_one_checkout_stay_two() {
    let old = [("f", "/base/a/init.lua", 1, 7), ("m", "/base/main.lua", 1, 1)];
    let new = [("f", "/head/b/init.lua", 1, 7), ("m", "/head/main.lua", 1, 1)];
    assert_eq!(changes(&old, &new), ["f /base/a/init.lua:1 7 0", "f /head/b/init.lua:1 0 7"]);
}

#[test]
fn namesakes_stay_apart_when_their_lines_move() {
    let old = [("draw", "a", 10, 1), ("draw", "a", 80, 9)];
    for (first, second) in [(10, 80), (13, 95), (80, 150)] {
        let new = [("draw", "a", first, 9), ("draw", "a", second, 1)];
        let mut expected = [format!("draw a:{first} 1 9"), format!("draw a:{second} 9 1")];
        expected.sort();
        assert_eq!(changes(&old, &new), expected);
    }
}

#[test]
fn a_neighbour_shows_which_namesake_is_new() {
    let old = [("load", "a", 20, 1), ("draw", "a", 30, 5)];
    let new = [("draw", "a", 3, 2), ("load", "a", 28, 1), ("draw", "a", 38, 6)];
    assert_eq!(changes(&old, &new), ["draw a:3 0 2", "draw a:38 5 6"]);
}

#[test]
fn namesakes_that_cannot_be_paired_are_one() {
    let new = [("draw", "a", 3, 2), ("draw", "a", 38, 6)];
    assert_eq!(changes(&[("draw", "a", 30, 5)], &new), ["draw a:0 5 8"]);
    // These are the lines that were running, as py-spy gives them.
    let moved = changes_of_texts("f (a.py:3) 1\nf (a.py:4) 5\n", "f (a.py:4) 5\nf (a.py:9) 2\n");
    assert_eq!(moved, ["f a.py:0 6 7"]);
}

#[test]
fn native_namesakes_are_told_apart_by_their_modules() {
    let perf = |folder: &str, [first, second]: [u32; 2]| {
        format!(
            "app 7 1.0: {first} cycles: 4010 init (/{folder}/liba.so)\n\
             app 7 2.0: {second} cycles: 4010 init (/{folder}/libb.so)\n"
        )
    };
    assert_eq!(
        changes_of_texts(&perf("base", [1, 9]), &perf("head", [9, 1])),
        ["init /head/liba.so:0 1 9", "init /head/libb.so:0 9 1"]
    );
    assert!(changes_of_texts("app;init 10\n", &perf("head", [9, 1])).is_empty());
}
