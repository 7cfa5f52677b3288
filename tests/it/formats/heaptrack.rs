use crate::support::{convert, folded, top};

/// Kinds 0 and 1 are 16 and 256 bytes from `main;load`, and kind 2 is 32 bytes from `main`.
const TABLES: &str = "v 10400 3\nX ./app\nI 1000 400\ns 4 /app\ns 4 main\ns 4 load\ns 5 app.c\n\
    i 10 1 2 4 a\ni 20 1 3 4 1f\nt 1 0\nt 2 1\na 10 2\na 100 2\na 20 1\n";
const FOOTER: &str = "\n# strings: 4\n# ips: 2\n";

/// A whole file with these lines, which are separated by commas.
fn recording(events: &str) -> String {
    format!("{TABLES}{}\n{FOOTER}", events.replace(',', "\n"))
}

#[test]
fn the_peak_is_what_each_stack_held_when_the_heap_was_largest() {
    // The heap is 32, 288, 32, 64, 96 and 112 bytes. `main` alone is largest later.
    let report = top(recording("+ 2,+ 1,- 1,+ 2,+ 2,+ 0"), &[]).clean();
    assert_eq!(report.json()["default_metric"], "allocations");
    assert_eq!(report.cost("main", "peak"), (32, 288));
    assert_eq!(report.cost("main", "leaked"), (96, 112));
    assert_eq!(report.cost("main", "allocations"), (3, 5));
    assert_eq!(report.cost("load", "allocated"), (272, 272));
}

#[test]
fn of_two_equal_peaks_the_first_counts() {
    let report = top(recording("+ 0,+ 0,- 0,- 0,+ 2"), &[]).clean();
    assert_eq!(report.cost("main", "peak"), (0, 32));
}

#[test]
fn a_temporary_block_is_freed_before_anything_else_happens() {
    let report = top(recording("+ 0,+ 2,+ 1,c 5,- 1,- 0,- 2"), &[]).clean();
    assert_eq!(report.cost("main", "temporary"), (0, 1));
}

#[test]
fn inlined_calls_come_innermost_first_and_operator_new_is_hidden() {
    let text = recording(
        "s 1b operator new(unsigned long),i 30 1 3 4 5 2 4 6,i 40 1 5,t 3 0,t 4 3,a 8 4,+ 3",
    );
    assert_eq!(folded(&text, &[]).clean().stacks(), "main;load 1");
    assert_eq!(folded(&text, &["--no-inline"]).clean().stacks(), "main 1");
}

#[test]
fn lines_are_hexadecimal() {
    assert!(convert(recording("+ 0"), "callgrind", &[]).clean().text().contains("\n31 1 "));
}

#[test]
fn code_without_a_symbol_or_a_stack_keeps_its_weight() {
    let text = recording("i 30 1,t 3 1,a 8 3,a 8 0,+ 3,+ 4");
    assert_eq!(folded(text, &[]).clean().stacks(), "[unknown] 1 / main;[app] 1");
}

#[test]
fn older_strings_have_no_length() {
    for version in ["v 10000 2", "v 10200"] {
        let text = format!(
            "{version}\nX ./app\nI 1000 400\ns add one\ni 1 0 1\nt 1 0\na 8 1\n+ 0\n{FOOTER}"
        );
        assert_eq!(folded(text, &[]).clean().stacks(), "add one 1");
    }
    folded(recording("+ 0").replace("10400 3", "20000 4"), &[]).fails("version 4");
}

#[test]
fn a_command_of_several_lines_is_no_data() {
    let text = recording("+ 0").replace("./app", "python -c\ns = 1\n+ 1\nimport os");
    assert_eq!(folded(text.replace("I 1000 400\n", ""), &[]).clean().stacks(), "main;load 1");
    assert_eq!(folded(text, &[]).clean().stacks(), "main;load 1");
}

#[test]
fn a_raw_recording_is_refused_with_the_way_round() {
    folded("v 10400 3\nx 4 /app\nX ./app\nI 1000 400\nm 1 -\nt 7f00 0\n+ 8 1 5600\n", &[])
        .fails("heaptrack --interpret");
}

#[test]
fn a_cut_file_has_live_memory_and_no_leaks() {
    let report = top(format!("{TABLES}+ 0\n+ 2\n+ 1"), &[]).warns("cut off");
    assert_eq!(report.total("live"), 48);
    assert!(!report.text().contains("\"leaked\""));
}

#[test]
fn a_lost_line_ends_the_reading_since_numbers_shift() {
    for events in
        ["+ 0,+ 3,+ 2", "+ 0,- 1,+ 2", "+ 0,t 3 0,+ 2", "+ 0,i 30 1 5,+ 2", "+ 0,a 8 3,+ 2"]
    {
        folded(recording(events), &[]).fails("line 16").fails("--salvage");
        assert_eq!(
            folded(recording(events), &["--salvage"]).warns("missing").stacks(),
            "main;load 1"
        );
    }
}

#[test]
fn a_long_run_of_events_keeps_its_count_and_its_line_numbers() {
    let events = "+ 2,+ 0,- 0,".repeat(30_000);
    let report = top(recording(&events), &[]).clean();
    assert_eq!((report.total("temporary"), report.total("peak")), (30_000, 30_000 * 32 + 16));
    top(recording(&(events + "- 0,+ 0")), &[]).fails("line 90015");
}

#[test]
fn other_text_is_damage_only_within_the_data() {
    folded(recording("+ 0,hello,+ 0"), &[]).fails("line 16");
    assert_eq!(
        folded(recording("+ 0") + "+ 0\n$ ", &[]).warns("no record").stacks(),
        "main;load 1"
    );
    folded(recording("+ 0").repeat(2), &[]).fails("second recording");
}
