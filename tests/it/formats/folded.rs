use crate::support::{folded, top};

#[test]
fn equal_stacks_are_summed_and_lines_are_in_byte_order() {
    let text = "m;f;x 1\nm;f2 2\nm;f 3\nm;f (a) 4\nm;f 5\n";
    assert_eq!(folded(text, &[]).clean().stacks(), "m;f (a) 4 / m;f 8 / m;f2 2 / m;f;x 1");
}

#[test]
fn only_the_last_field_is_the_weight() {
    let written = folded("worker 7 3\n", &[]).clean();
    assert_eq!(written.stacks(), "worker\u{a0}7 3");
    assert_eq!(top(written.stdout, &[]).cost("worker 7", "samples"), (3, 3));
    assert_eq!(
        top("m;worker 7 3\nm;worker 8 4\n", &[]).clean().cost("worker 8", "samples"),
        (4, 4)
    );
}

#[test]
fn comments_are_read_and_not_written() {
    assert_eq!(folded("# rate: 99\n#private;f 2\n", &[]).clean().text(), "#private;f 2\n");
}

#[test]
fn fractions_are_rounded_last() {
    let text: String = (0..10).map(|leaf| format!("a;b{leaf} 0.4\n")).collect();
    assert_eq!(top(text, &[]).warns("10 times").total("samples"), 4);
    assert_eq!(top("a;b 2.0\n", &[]).clean().total("samples"), 2);
}

#[test]
fn a_label_gives_a_position() {
    let function = top("a;load (my app.py:8) 1\n", &[]).function("load (my app.py:8)");
    assert_eq!(
        (function["file"].as_str(), function["line"].as_i64()),
        (Some("my app.py"), Some(8))
    );
}

#[test]
fn a_banner_that_ends_in_a_number_is_no_stack() {
    assert_eq!(
        folded("Listening on port 8080\nSamples: 3\na;b 3\n", &[]).warns("2 times").stacks(),
        "a;b 3"
    );
}

#[test]
fn austin_says_that_its_counts_are_time() {
    let report = top("# austin: 3.3.0\n# mode: wall\n\nP1;T1;a.py:f:1 250\n", &[]).clean();
    assert_eq!(report.json()["metrics"][0]["unit"], "microseconds");
}

#[test]
fn program_output_among_the_stacks_is_never_silent() {
    assert_eq!(
        folded("a;b 1\nTotal: 500\nresult = 7\na;b 1\n", &[]).warns("2 times").stacks(),
        "a;b 2"
    );
    for line in ["listening on port 80", "Done in 12", "[INFO] loaded 12", "WARN: retry 3"] {
        assert_eq!(folded(format!("{line}\na;b 1\n"), &[]).warns("skipped").stacks(), "a;b 1");
    }
    let own_output = "A;b 1\nA;c 1\nINFO reply 45\nSign in 5\n";
    assert_eq!(folded(own_output, &[]).warns("like a sentence (1 time").text(), own_output);
    let doubtful = top("a;b 1\nParse the input file 80\n", &[]).warns("like a sentence");
    assert_eq!(doubtful.total("samples"), 81);
}

#[test]
fn a_selector_is_no_caption() {
    let text = "drawRect: 5\nmain;f 2\nsetObject:forKey: 1\n";
    assert_eq!(folded(text, &[]).clean().text(), text);
}

#[test]
fn joined_files_may_each_have_a_byte_order_mark() {
    assert_eq!(folded("\u{feff}a;b 1\n".repeat(2), &[]).clean().stacks(), "a;b 2");
}
