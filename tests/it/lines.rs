//! `top --lines` and `list`.

use serde_json::{Value, json};

use crate::support::{Folder, run, top};

/// `walk` calls itself at line 4, and `hash` at line 5.
const PERF: &str = "\
app 7 1.0: 10 cycles:
\t4010 hash (/app)\n  /build/src/hash.c:2
\t4020 walk (/app)\n  /build/src/walk.c:5
\t4030 walk (/app)\n  /build/src/walk.c:4
\t4030 walk (/app)\n  /build/src/walk.c:4

app 7 2.0: 6 cycles:
\t4040 walk (/app)\n  /build/src/walk.c:3
\t4030 walk (/app)\n  /build/src/walk.c:4

app 7 3.0: 4 cycles:
\t4020 walk (/app)\n  /build/src/walk.c:5

";

const WALK: &str =
    "void walk(node *n) {\n\tif (!n) return;\n\tn->seen++;\n\twalk(n->next);\n\thash(n);\n}\n";

/// Each line as `[line, self, inclusive]`.
fn costs(lines: &Value, metric: &str) -> Value {
    let cost = |it: &Value| json!([it["line"], it["self"][metric], it["inclusive"][metric]]);
    lines.as_array().unwrap().iter().map(cost).collect()
}

#[test]
fn lines_have_an_inclusive_cost_that_counts_recursion_once() {
    let lines = |args: &[&str]| costs(&top(PERF, args).clean().json()["lines"], "cycles");
    assert_eq!(lines(&["--lines"]), json!([[2, 10, 10], [3, 6, 6], [5, 4, 14], [4, 0, 16]]));
    assert_eq!(lines(&["--lines", "--sort", "inclusive"])[0], json!([4, 0, 16]));
}

#[test]
fn a_line_of_a_call_graph_costs_what_it_calls() {
    let callgrind = "events: Ir\nfl=a.c\nfn=main\n3 5\ncfn=f\ncalls=1 10\n4 70\n\
                     fn=f\n11 70\ncfn=f\ncalls=2 10\n12 40\n";
    let lines = costs(&top(callgrind, &["--lines"]).ok().json()["lines"], "Ir");
    let of = |line: u32| lines.as_array().unwrap().iter().find(|it| it[0] == line).unwrap().clone();
    assert_eq!([of(11), of(3)], [json!([11, 70, 70]), json!([3, 5, 5])]);
    // The costs of recursive calls overlap, so line 12 has no sum.
    assert_eq!([&of(4)[2], &of(12)[2]], [&json!(70), &Value::Null]);
}

#[test]
fn instantiations_share_their_line() {
    let sample = |cycles, name, place| {
        format!("app 7 1.0: {cycles} cycles:\n\t40 {name} (/app)\n  {place}\n\n")
    };
    let perf = sample(2, "max<int>", "a.h:21")
        + &sample(4, "max<float>", "a.h:21")
        + &sample(5, "main", "a.c:3");
    let first = &top(perf, &["--lines"]).clean().json()["lines"][0];
    assert_eq!(
        [&first["name"], &first["other_names"], &first["self"]["cycles"]],
        [&json!("max<float>"), &json!(["max<int>"]), &json!(6)]
    );
}

#[test]
fn a_line_with_no_file_is_given_in_words() {
    let recording = std::fs::read(crate::support::project("golden/jfr/shop.jfr.gz")).unwrap();
    let text = run(recording, &["top", "-", "--lines"]).ok().text();
    assert!(text.contains("  line ") && !text.contains(" :"), "{text}");
}

#[test]
fn list_puts_the_costs_beside_the_source() {
    let folder = Folder::with(&[("perf.txt", PERF), ("tree/src/walk.c", WALK)]);
    let text = folder.run("list perf.txt ^walk$ --source tree").clean().text();
    let expected = "  Self       %  Inclusive       %  Line  Source
                                      1  void walk(node *n) {
                                      2      if (!n) return;
     6  30.00%          6  30.00%     3      n->seen++;
                       16  80.00%     4      walk(n->next);
     4  20.00%         14  70.00%     5      hash(n);
                                      6  }
";
    assert!(text.ends_with(expected), "{text}");
    let walk = folder.run("list perf.txt walk --source tree --json").clean().function("walk");
    assert_eq!([&walk["self"]["cycles"], &walk["inclusive"]["cycles"]], [10, 20]);
    assert_eq!(walk["lines"][3]["text"], "\twalk(n->next);");
    folder.run("list perf.txt absent").fails("no function matches");
}

#[test]
fn list_finds_a_file_by_its_path_or_goes_without() {
    let folder = Folder::with(&[("perf.txt", PERF), ("src/walk.c", WALK)]);
    let bare = folder.run("list perf.txt walk --json").clean().function("walk");
    assert_eq!(costs(&bare["lines"], "cycles"), json!([[3, 6, 6], [4, 0, 16], [5, 4, 14]]));
    assert!(bare["lines"][0].get("text").is_none());
    assert!(
        folder.run("list perf.txt walk").text().contains("Source not found: /build/src/walk.c")
    );
    folder.write("perf.txt", PERF.replace("/build/", ""));
    assert!(folder.run("list perf.txt walk").clean().text().contains("hash(n);"));
}

#[test]
fn list_finds_a_java_method_by_its_class() {
    let text: String = (1..=40).map(|line| format!("statement {line}\n")).collect();
    let folder = Folder::with(&[("src/Shop.java", &text)]);
    folder.write(
        "app.jfr",
        std::fs::read(crate::support::project("golden/jfr/shop.jfr.gz")).unwrap(),
    );
    let found = folder.run("list app.jfr Shop.crunch --source src").clean().text();
    assert!(found.contains("17  statement 17"), "{found}");
    assert!(
        folder.run("list app.jfr Shop.crunch").text().contains("Source not found: Shop.crunch")
    );
}
