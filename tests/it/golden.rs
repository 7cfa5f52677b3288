//! Every input under `golden/` against its reviewed reading. `SNAPSHOTS=overwrite` rewrites those.

use std::fmt::Write;
use std::io::Read;
use std::path::PathBuf;

use flate2::read::GzDecoder;
use serde_json::Value;
use snapbox::data::DataFormat;

use crate::formats::svg::{Frame, frames};
use crate::support::{Golden, convert, folded, golden_inputs, project, run, top};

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

fn assert_matches_file(actual: String, path: PathBuf) {
    let expected = snapbox::Data::read_from(&path, Some(DataFormat::Text)).raw();
    snapbox::Assert::new().action_env("SNAPSHOTS").eq(actual, expected);
}

#[test]
fn every_input_reads_as_reviewed() {
    for input in golden_inputs() {
        assert_matches_file(reading(&input), format!("{}.expected", input.path.display()).into());
    }
}

/// The SVG is compared by its frames, without its style and script.
#[test]
fn every_writer_writes_as_reviewed() {
    for (case, input) in [("hotshot", "hotshot/lines.prof"), ("threads", "trace-event/spans.json")]
    {
        let input = std::fs::read(project("golden").join(input)).unwrap();
        let written = |format| convert(&input, format, &[]).clean();
        let golden = |ending| project("golden/outputs").join(format!("{case}.{ending}"));
        for (format, ending) in
            [("callgrind", "callgrind"), ("folded", "folded"), ("speedscope", "speedscope.json")]
        {
            assert_matches_file(
                written(format).text().replace(env!("CARGO_PKG_VERSION"), "VERSION"),
                golden(ending),
            );
        }
        let describe = |frame: &Frame| {
            format!("y={} x={} width={} {}\n", frame.y, frame.x, frame.width, frame.title)
        };
        assert_matches_file(
            frames(&written("svg").text()).iter().map(describe).collect(),
            golden("svg.txt"),
        );
        let mut protobuf = Vec::new();
        GzDecoder::new(&written("pprof").stdout[..]).read_to_end(&mut protobuf).unwrap();
        let expected = snapbox::Data::read_from(&golden("pb"), Some(DataFormat::Binary));
        snapbox::Assert::new()
            .action_env("SNAPSHOTS")
            .eq(snapbox::Data::binary(protobuf), expected);
    }
}
