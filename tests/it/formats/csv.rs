//! The `csv` writer, and `--csv`.

use crate::support::{Folder, convert, golden_inputs, run};

const LUAU: &str = "1500 m.lua,lex,9;m.lua,main,1\n500 m.lua,main,1\n";

#[test]
fn each_function_is_a_row_of_plain_numbers() {
    let expected = "function,module,file,line,column,self time (microseconds),inclusive time (microseconds)\r\n\
                    lex,,m.lua,9,,1500,1500\r\nmain,,m.lua,1,,500,2000\r\n";
    assert_eq!(convert(LUAU, "csv", &[]).clean().text(), expected);
    assert_eq!(run(LUAU, &["top", "-", "--csv"]).clean().text(), expected);
    assert_eq!(run(LUAU, &["top", "-", "--csv", "--limit", "1"]).text().lines().count(), 2);
}

#[test]
fn lines_and_groups_have_tables_of_their_own() {
    let stacks = "m (a.py:1);f (b.py:7) 3\n";
    let table = |option: &[&str]| run(stacks, &[&["top", "-", "--csv"], option].concat()).stacks();
    let costs = "self samples (count),inclusive samples (count)";
    assert_eq!(
        table(&["--lines"]),
        format!("function,file,line,{costs} / f (b.py:7),b.py,7,3,3 / m (a.py:1),a.py,1,0,3")
    );
    assert_eq!(table(&["--by", "file"]), format!("file,{costs} / b.py,3,3 / a.py,0,3"));
}

#[test]
fn names_stay_text() {
    for (name, cell) in [
        ("=cmd()", "'=cmd()"),
        ("-[NSView draw]", "'-[NSView draw]"),
        ("+x", "'+x"),
        ("@x", "'@x"),
        ("1e5", "'1e5"),
        ("'a", "''a"),
        ("f(a, \"b\")", "\"f(a, \"\"b\"\")\""),
        ("größe", "größe"),
    ] {
        let text = convert(format!("m;{name} 1\n"), "csv", &[]).clean().text();
        assert_eq!(text.lines().nth(1).unwrap(), format!("{cell},,,,,1,1"));
    }
}

#[test]
fn a_difference_has_signed_numbers() {
    let folder = Folder::with(&[("old", "m;gone 30\n"), ("new", "m;-f 10\n")]);
    let text = folder.run("diff old new --csv").clean().text();
    let rows: Vec<&str> = text.lines().collect();
    assert!(
        rows[0].starts_with("function,module,file,line,column,status,old self samples (count),")
    );
    assert_eq!(
        rows[1..],
        [
            "gone,,,,,removed,30,0,-30,30,0,-30",
            "'-f,,,,,added,0,10,10,0,10,10",
            "m,,,,,,0,0,0,30,10,-20"
        ]
    );
    folder.run("diff old new -o d.csv").clean();
    assert_eq!(folder.read("d.csv"), text);
}

#[test]
fn every_metric_keeps_its_total() {
    for input in golden_inputs() {
        let profile = profconv::read(&input.path).unwrap();
        let mut text = Vec::new();
        profconv::write(&profile, profconv::OutputFormat::Csv, &mut text).unwrap();
        let mut reader = csv::Reader::from_reader(&text[..]);
        let header = reader.headers().unwrap().clone();
        let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
        for metric in profile.metrics() {
            let at = header.iter().position(|title| title == format!("self {metric}")).unwrap();
            let sum: i64 = rows.iter().filter_map(|row| row[at].parse::<i64>().ok()).sum();
            assert_eq!(sum, metric.total, "{metric} of {}", input.path.display());
        }
    }
}
