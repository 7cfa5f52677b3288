//! A name changes nothing but itself, in every output.

use serde_json::json;

use crate::formats::svg::frames;
use crate::support::{convert, run, top};

const NAMES: &[&str] = &[
    "a<b>&\"c\"",
    "</title><script>alert(1)</script>",
    "]]> -- &nbsp;",
    "\u{1b}[2J\u{9b}1m\u{7}",
    "nul\0\u{ffff}",
    "two\nlines\r",
    "fn=(9) x\ncalls=1 1\n1 99",
    "(7) y",
    "sum<[u8; 4]>",
    "worker 7",
    "# hash",
    "a|b`c*[d](e)",
    "  ",
    "计算\u{202e}",
];

/// Each name is a span of 1 µs within `root`, which has as much again of its own.
fn trace() -> String {
    let mut events = vec![json!({"ph": "X", "name": "root", "ts": 0, "dur": NAMES.len() * 2})];
    events.extend(
        NAMES
            .iter()
            .enumerate()
            .map(|(at, name)| json!({"ph": "X", "name": name, "ts": at, "dur": 1})),
    );
    json!(events).to_string()
}

#[test]
fn json_and_pprof_keep_the_true_name() {
    for input in [
        trace().into_bytes(),
        convert(trace(), "speedscope", &[]).stdout,
        convert(trace(), "pprof", &[]).stdout,
    ] {
        let report = top(input, &[]).clean();
        assert!(!report.text().contains(|c: char| c.is_control() && c != '\n'));
        NAMES.iter().for_each(|name| assert_eq!(report.cost(name, "time"), (1, 1)));
    }
}

#[test]
fn text_formats_keep_every_function_and_weight() {
    for (format, metric) in [("folded", "samples"), ("callgrind", "time")] {
        let written = convert(trace(), format, &[]).clean();
        assert!(!written.text().contains(|c: char| c.is_control() && c != '\n'), "{format}");
        let report = top(written.stdout, &[]).clean();
        assert_eq!(
            report.json()["functions"].as_array().unwrap().len(),
            NAMES.len() + 1,
            "{format}"
        );
        assert_eq!(report.cost("root", metric), (14, 28), "{format}");
    }
    assert!(convert(trace(), "folded", &[]).text().contains("root;sum<[u8: 4]> 1\n"));
}

#[test]
fn markup_stays_text_in_a_flame_graph() {
    let svg = convert(trace(), "svg", &["--width", "3000"]).clean().text();
    assert!(!svg.contains("<script>alert"));
    let drawn = frames(&svg);
    assert_eq!(drawn.iter().filter(|frame| frame.width == 1).count(), NAMES.len());
    assert!(drawn.iter().any(|frame| frame.title.starts_with("a<b>&\"c\" (1 µs")));
}

#[test]
fn tables_keep_one_row_a_function() {
    for style in [&[][..], &["--markdown"]] {
        let text = run(trace(), &[&["top", "-", "--sort", "name"], style].concat()).clean().text();
        assert!(!text.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'));
        assert_eq!(text.lines().filter(|line| line.contains("3.57%")).count(), NAMES.len());
        if !style.is_empty() {
            assert!(!text.contains('<'));
            assert!(
                text.lines().filter(|line| line.starts_with('|')).all(|line| line
                    .replace("\\|", "")
                    .matches('|')
                    .count()
                    == 6)
            );
        }
    }
}

#[test]
fn json_has_no_bare_controls() {
    for json in [convert(trace(), "speedscope", &[]).text(), top(trace(), &[]).text()] {
        assert!(json.contains("\\u009b") && !json.contains(|c: char| c.is_control() && c != '\n'));
    }
}
