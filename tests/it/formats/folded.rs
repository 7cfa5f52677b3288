use crate::support::{folded, run, top};

#[test]
fn equal_stacks_are_summed_and_lines_are_in_byte_order() {
    let text = "m;f;x 1\nm;f2 2\nm;f 3\nm;f (a) 4\nm;f 5\n";
    assert_eq!(folded(text, &[]).clean().stacks(), "m;f (a) 4 / m;f 8 / m;f2 2 / m;f;x 1");
}

#[test]
fn only_the_last_field_is_the_weight() {
    let written = folded("worker 7 3\n", &[]).clean();
    assert_eq!(written.stacks(), "worker\u{2800}7 3");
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
fn fractions_keep_their_shares() {
    let seconds = folded("m;a 0.4\nm;b 0.35\nm;c 5e-05\nm;d 2\n", &[]).warns("in millionths");
    assert_eq!(seconds.stacks(), "m;a 400000 / m;b 350000 / m;c 50 / m;d 2000000");
    let tiny = folded("m;a 0.0000004\nm;b 0.0000001\n", &[]).warns("in billionths");
    assert_eq!(tiny.stacks(), "m;a 400 / m;b 100");
    let huge = folded("m;a 9000000000000000.5\nm;b 1.5\n", &[]).clean();
    assert_eq!(huge.stacks(), "m;a 9000000000000001 / m;b 1");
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
fn a_shells_line_or_a_logs_is_no_stack() {
    for line in [
        "$ ./profile.sh 30",
        "(venv) me@box:~/app$ sleep 30",
        "[root@box app]# head -n 30",
        "PS C:\\app> run 30",
        "+ sleep 30",
        "2026-03-04 10:11:12 listening on 30",
    ] {
        assert_eq!(folded(format!("{line}\na;b 3\n"), &[]).warns("line 1").stacks(), "a;b 3");
        assert_eq!(folded(format!("a;b 3\n{line}\n"), &[]).warns("line 2").stacks(), "a;b 3");
        folded(format!("a;b 3\n{line}\na;b 3\n"), &[]).fails("line 2").fails("--salvage");
    }
    let report = run("a;b 3\nme@box:~$ ", &["info", "-", "--json"]).json();
    assert_eq!(report["warnings"][0]["kind"], "surrounding");
    assert_eq!(top("$ (jquery.js:9) 2\n", &[]).clean().total("samples"), 2);
}

#[test]
fn austin_says_that_its_counts_are_time() {
    let report =
        top("# austin: 3.3.0\n# mode: wall\n\nP1;T1;a.py:f:1 250\n", &["--from", "folded"])
            .warns("looks like austin");
    assert_eq!(report.json()["metrics"][0]["unit"], "microseconds");
    let report =
        top("# austin: 3.7.0\n# mode: memory\n\nP1;T1;a.py:f:1 4096\n", &["--from", "folded"])
            .warns("looks like austin");
    assert_eq!(report.json()["metrics"][0]["unit"], "bytes");
}

#[test]
fn any_words_are_a_name() {
    for text in ["Compile the main module 5\n", "Sign in 5\nTotal: 2\na;b 1\ndrawRect: 4\n"] {
        assert_eq!(folded(text, &[]).clean().text(), text);
    }
}

#[test]
fn a_stack_with_a_broken_count_is_damage_even_at_an_edge() {
    folded("m;a 4,000\nm;b 1\n", &[]).fails("line 1");
    folded("m;b 1\nm;a -4\n", &[]).fails("line 2");
    for cut in ["m;b 1\nm;a", "m;b 1\nm;a\n"] {
        assert_eq!(folded(cut, &[]).warns("cut off").stacks(), "m;b 1");
    }
}

#[test]
fn a_table_that_ends_in_numbers_is_not_folded() {
    top("Version: 3.2.0\n1\t0\tload\t4\t0\n2\t1\t0.0019\t391500\n", &[]).fails("no known format");
    top("1 2 3\n4 5 6\n", &[]).fails("no known format");
}

#[test]
fn the_no_break_space_of_the_first_release_is_a_space() {
    assert_eq!(top("m;worker\u{a0}7 3\n", &[]).clean().cost("worker 7", "samples"), (3, 3));
}

#[test]
fn a_method_is_one_function_in_every_tier() {
    let text = "M.main_[0];T.trim_[j] 30\nM.main_[j];T.trim_[i] 28\nM.main_[1];read_[k] 7\n";
    assert_eq!(folded(text, &[]).clean().stacks(), "M.main;T.trim 58 / M.main;read_[k] 7");
    let runs = "m;A$$Lambda$7/0x00007f3c.run 1\nm;A$$Lambda$9/0x00007f99.run 2\n";
    assert_eq!(folded(runs, &[]).clean().stacks(), "m;A$$Lambda.run 3");
}

#[test]
fn a_python_function_is_one_at_every_line() {
    let text = "tid:7;a.py:<module>:9;a.py:price:6 93\ntid:7;a.py:<module>:9;a.py:price:7 46\n";
    let report = top(text, &["--lines"]).clean();
    assert_eq!(report.cost("price", "samples"), (139, 139));
    assert_eq!(report.function("price")["file"], "a.py");
    assert_eq!(report.json()["lines"][0]["line"], 6);
}

#[test]
fn joined_files_may_each_have_a_byte_order_mark() {
    assert_eq!(folded("\u{feff}a;b 1\n".repeat(2), &[]).clean().stacks(), "a;b 2");
}
