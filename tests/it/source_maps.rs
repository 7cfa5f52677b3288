//! `--source-map`: which map a script gets, and what the map makes of it.

use serde_json::{Value, json};

use crate::support::Folder;

/// One microsecond in each function, which is given by its name, its URL and its column on line 1.
fn profile(functions: &[(&str, &str, u32)]) -> Value {
    let node = |(id, &(name, url, column))| json!({"id": id, "callFrame": {"functionName": name, "url": url, "lineNumber": 0, "columnNumber": column}});
    let nodes: Vec<Value> = functions.iter().enumerate().map(node).collect();
    let samples: Vec<usize> = (0..nodes.len()).collect();
    json!({"nodes": nodes, "startTime": 0, "endTime": samples.len() + 1, "samples": samples, "timeDeltas": vec![1; samples.len()]})
}

/// A map of the start of a script to the start of one source.
fn map_to(source: &str) -> String {
    json!({"version": 3, "sources": [source], "mappings": "AAAA"}).to_string()
}

fn folder(functions: &[(&str, &str, u32)], files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(files);
    folder.write("p.json", profile(functions).to_string());
    folder
}

fn stacks(folder: &Folder, path: &str) -> String {
    folder.run(&format!("p.json -t folded --source-map {path}")).clean().stacks()
}

#[test]
fn names_files_and_lines_are_restored() {
    // function a(){}var b=c=>c
    let url = "https://h/js/app.min.js?v=2";
    // Column 9 is `total` on line 5; 18 is `double` and 20 is `value`, both on line 8.
    let map = json!({"version": 3, "sourceRoot": "../src", "sources": ["cart.js"], "names": ["total", "double", "value"], "mappings": "SAISA,SAGHC,EAASC"});
    let files = [("maps/js/app.min.js.map", &*map.to_string()), ("maps/app.min.js.map", "stale")];
    let folder = folder(&[("a", url, 10), ("b", url, 20)], &files);
    for path in ["maps", "maps/js/app.min.js.map"] {
        let expected = "double (https://h/src/cart.js:8) 1 / total (https://h/src/cart.js:5) 1";
        assert_eq!(stacks(&folder, path), expected);
    }
    folder.run("p.json -t folded --source-map maps/app.min.js.map").fails("not a source map");
}

#[test]
fn a_map_applies_to_its_own_script_alone() {
    let functions = [("f", "/srv/out/a/i.js", 0), ("g", "/srv/out/b/i.js", 0)];
    let map = map_to("../../a.ts");
    let files = [("out/a/i.js.map", &*map), ("flat/i.js.map", &*map)];
    let both = folder(&functions, &files);
    for path in ["out", "out/a/i.js.map"] {
        assert_eq!(stacks(&both, path), "f (/srv/a.ts:1) 1 / g (/srv/out/b/i.js:1) 1");
    }
    both.run("p.json -t folded --source-map flat").fails("its script could be");
    let other_alone = folder(&functions[1..], &files).run("p.json -t folded --source-map out");
    assert_eq!(other_alone.warns("no function").stacks(), "g (/srv/out/b/i.js:1) 1");
}

#[test]
fn sources_are_relative_to_their_map() {
    let functions = [("f", "/srv/cart/dist/i.js", 0), ("f", "/srv/find/dist/i.js", 0)];
    let map = map_to("../i.ts");
    let folder =
        folder(&functions, &[("m/cart/dist/i.js.map", &map), ("m/find/dist/i.js.map", &map)]);
    assert_eq!(stacks(&folder, "m"), "f (/srv/cart/i.ts:1) 1 / f (/srv/find/i.ts:1) 1");
}

#[test]
fn a_script_may_hold_or_name_its_map() {
    let inline = format!("f()\n//# sourceMappingURL=data:application/json,{}\n", map_to("a.ts"));
    let files = [
        ("d/a.js", &*inline),
        ("d/b.js", "g()\n//# sourceMappingURL=maps/7f.map"),
        ("d/maps/7f.map", &map_to("b.ts")),
    ];
    let folder = folder(&[("f", "/srv/a.js", 0), ("g", "/srv/b.js", 0)], &files);
    assert_eq!(stacks(&folder, "d"), "f (/srv/a.ts:1) 1 / g (/srv/maps/b.ts:1) 1");
    assert_eq!(stacks(&folder, "d/a.js"), "f (/srv/a.ts:1) 1 / g (/srv/b.js:1) 1");
}

#[test]
fn a_dependency_stays_one_whatever_its_map_says() {
    let files = [("i.js.map", &*map_to("webpack://lib/./src/i.ts"))];
    let folder = folder(&[("f", "/srv/node_modules/lib/i.js", 0)], &files);
    assert_eq!(stacks(&folder, "i.js.map"), "f (/srv/node_modules/lib/src/i.ts:1) 1");
}

#[test]
fn sections_are_placed_at_their_offsets() {
    let section = |column, source| json!({"offset": {"line": 0, "column": column}, "map": {"sources": [source], "mappings": "AAAA"}});
    let map = json!({"version": 3, "sections": [section(0, "a.ts"), section(50, "b.ts")]});
    let folder = folder(&[("f", "i.js", 49), ("g", "i.js", 50)], &[("i.js.map", &map.to_string())]);
    assert_eq!(stacks(&folder, "i.js.map"), "f (a.ts:1) 1 / g (b.ts:1) 1");
}

#[test]
fn a_running_line_is_mapped_if_it_has_one_source_line() {
    let mut text = profile(&[("f", "i.js", 0)]);
    text["nodes"][0]["positionTicks"] = json!([{"line": 2, "ticks": 2}, {"line": 3, "ticks": 1}]);
    text["samples"] = json!([0, 0, 0]);
    text["timeDeltas"] = json!([1, 1, 1]);
    // Line 2 is all from line 6 of the source. Line 3 is from lines 7 and 8.
    let map = json!({"version": 3, "sources": ["i.ts"], "mappings": "AAAA;AAKA,EAAE;AACA,EACA"});
    let folder = Folder::with(&[("p.json", &text.to_string()), ("i.js.map", &map.to_string())]);
    let report = folder.run("top p.json --lines --json --source-map i.js.map").clean().json();
    let lines = report["lines"].as_array().unwrap().iter().filter(|row| row["line"].is_u64());
    let lines: Vec<_> =
        lines.map(|row| json!([row["file"], row["line"], row["self"]["samples"]])).collect();
    assert_eq!(lines, [json!(["i.ts", 6, 2])]);
}
