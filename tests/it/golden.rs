//! Every input under `golden/` against its reviewed reading. `SNAPSHOTS=overwrite` rewrites those.

use std::fmt::Write;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Golden, folded, golden_inputs, run, top};

fn fields(object: &Value, keys: &[&str]) -> String {
    let present = keys.iter().filter(|&&key| !object[key].is_null());
    present.map(|&key| format!("{key}={}", object[key])).collect::<Vec<_>>().join(" ")
}

/// All that profconv makes of an input. It is read from stdin, so its name is no help.
fn reading(input: &Golden) -> String {
    let info = run(&input.bytes, &["info", "-", "--json"]).ok().json();
    assert_eq!(info["format"], input.format, "{}", input.path.display());
    let functions = top(&input.bytes, &["--sort", "name"]).ok().json();
    let mut text = fields(&info, &["format", "default_metric", "duration_nanoseconds"]) + "\n";
    let sections: [(&Value, &str, &[&str]); 4] = [
        (&info, "metrics", &["name", "unit", "total"]),
        (&info, "warnings", &["kind", "message", "count", "line", "byte"]),
        (&info, "threads", &["pid", "tid", "name", "weight"]),
        (
            &functions,
            "functions",
            &["name", "module", "file", "line", "column", "self", "inclusive"],
        ),
    ];
    for (report, section, keys) in sections {
        writeln!(text, "\n# {section}").unwrap();
        report[section]
            .as_array()
            .unwrap()
            .iter()
            .for_each(|item| writeln!(text, "{}", fields(item, keys)).unwrap());
    }
    text + "\n# stacks\n" + &folded(&input.bytes, &[]).ok().text()
}

pub fn assert_matches_file(actual: String, path: PathBuf) {
    let expected = snapbox::Data::read_from(&path, Some(snapbox::data::DataFormat::Text)).raw();
    snapbox::Assert::new().action_env("SNAPSHOTS").eq(actual, expected);
}

#[test]
fn every_input_reads_as_reviewed() {
    for input in golden_inputs() {
        assert_matches_file(reading(&input), format!("{}.expected", input.path.display()).into());
    }
}
