use crate::support::{Folder, folded, golden_inputs, top};

const SHELL: &str = include_str!("../../../golden/dtrace-report/shell-calltime.txt");
const TCL: &str = include_str!("../../../golden/dtrace-report/tcl-top.txt");
const HISTOGRAMS: &str = include_str!("../../../golden/dtrace-report/python-cpudist.txt");

#[test]
fn commands_join_the_total_and_inclusive_time_is_as_given() {
    let report = top(SHELL, &[]).clean();
    assert_eq!((report.total("time"), report.total("calls")), (9031 + 900, 9));
    assert_eq!(report.cost("pack", "time"), (700, 9720));
    assert_eq!(report.function("tar")["module"], "cmd");
}

#[test]
fn what_a_top_table_leaves_out_is_unlisted() {
    let unlisted = top(TCL, &[]).clean().function("[unlisted]");
    assert_eq!([&unlisted["self"]["time"], &unlisted["self"]["calls"]], [250, 12]);
}

#[test]
fn histograms_count_each_call_once_and_give_no_time() {
    assert_eq!(folded(HISTOGRAMS, &[]).clean().stacks(), "main (shop.py) 1 / price (shop.py) 8");
}

#[test]
fn histograms_of_the_top_functions_may_differ_by_section() {
    let input = "Top 1 elapsed times (us),\n PID=7, gc, Full GC\n 8 |@@ 2\n\n\
        Top 1 exclusive method elapsed times (us),\n PID=7, method, A.leaf\n 2 |@@ 5\n\n\
        Top 1 inclusive method elapsed times (us),\n PID=7, method, A.main\n 64 |@@ 1\n 128 | 0\n";
    assert_eq!(folded(input, &[]).clean().stacks(), "A.leaf 5 / A.main 1");
    assert_eq!(folded(input, &["--metric", "other_events"]).ok().stacks(), "Full GC 2");
}

#[test]
fn files_and_names_may_hold_spaces_numbers_and_types() {
    let input = "FILE TYPE NAME CALLS\nmy page.js obj-new Scope 2 3\ncmd func total 4\n";
    let report = top(input, &[]).clean();
    assert_eq!(report.function("Scope 2")["file"], "my page.js");
    assert_eq!(report.function("total")["file"], "cmd");
    assert_eq!(report.total("calls"), 7);
}

#[test]
fn a_table_may_have_no_types_or_unknown_ones() {
    let stacks = |input| folded(input, &[]).clean().stacks();
    assert_eq!(stacks("FILE  FUNC  CALLS\na.py  f  3\n"), "f (a.py) 3");
    assert_eq!(stacks("FILE  TYPE  NAME  CALLS\na.py  class  A  3\n"), "A (a.py) 3");
}

#[test]
fn lost_or_moved_line_breaks_change_nothing() {
    for golden in golden_inputs().iter().filter(|golden| golden.format == "dtrace-report") {
        let words: Vec<&str> = str::from_utf8(&golden.bytes).unwrap().split_whitespace().collect();
        let expected = top(&golden.bytes, &[]).ok().json()["functions"].clone();
        for length in [11, words.len()] {
            let lines: Vec<String> = words.chunks(length).map(|line| line.join(" ")).collect();
            assert_eq!(top(lines.join("\n"), &[]).ok().json()["functions"], expected, "{lines:?}");
        }
    }
}

#[test]
fn text_around_a_report_is_no_row_even_if_it_reads_like_one() {
    let input =
        format!("It ran for 3\n\n{SHELL}\nNote that main ran once.\nThe func main took 5\n");
    let on_one_line = input.split_whitespace().collect::<Vec<_>>().join(" ");
    for input in [input, on_one_line] {
        let report = top(input, &[]).warns("no part of a table");
        assert_eq!(report.json()["functions"], top(SHELL, &[]).json()["functions"]);
    }
}

#[test]
fn a_bad_line_within_a_report_is_an_error() {
    let input = SHELL.replacen("   -  ", "tar: done\n   -  ", 1);
    top(&input, &[]).fails("line 10");
    assert_eq!(top(input, &["--salvage"]).warns("line 10").total("time"), 9031 + 900);
    top(SHELL.replace("pack                         9720", "pack  @@"), &[]).fails("--salvage");
}

#[test]
fn dtraces_own_messages_are_no_damage_unless_records_are_lost() {
    let with = |notice: &str| SHELL.replacen("\nElapsed", &format!("dtrace: {notice}\nElapsed"), 1);
    top(with("pid 7 has exited"), &[]).clean();
    top(with("12 dynamic variable drops"), &[]).warns("12 times");
}

#[test]
fn on_cpu_and_elapsed_time_are_never_summed() {
    let on_cpu = SHELL.replace("function elapsed", "function on-CPU");
    let folder = Folder::with(&[("elapsed", SHELL), ("on-cpu", &on_cpu)]);
    folder.run("top elapsed on-cpu").fails("CPU time");
}

#[test]
fn a_figure_that_is_cut_short_is_not_believed() {
    let cut = &SHELL[..SHELL.find("700").unwrap() + 1];
    assert_eq!(top(cut, &[]).warns("last line").total("time"), 9031 + 200);
}

#[test]
fn reports_are_summed_only_if_they_share_a_clock() {
    assert_eq!(top(SHELL.repeat(2), &[]).warns("further report").total("calls"), 18);
    top([SHELL, TCL].concat(), &[]).fails("on-CPU time and one of elapsed time");
}

#[test]
fn a_cut_in_a_title_or_heading_is_noticed() {
    let start = SHELL.find("Inclusive").unwrap();
    let heading = start + SHELL[start..].find("TYPE").unwrap();
    for end in [start + 3, start + 16, start + 30, heading] {
        assert_eq!(top(&SHELL[..end], &[]).warns("start of a table").total("time"), 9031 + 900);
    }
    top(SHELL.trim_end(), &[]).clean();
    top(format!("{SHELL}\nInclusive time is mostly tar"), &[]).warns("no part of a table");
}

#[test]
fn a_histogram_without_its_empty_last_bucket_is_cut() {
    let input = "Exclusive function on-CPU times (us),\n a.py, func, f\n 1 |@ 3\n 2 | 0\n\n\
        a.py, func, g\n 1 | 0\n 2 |@@@@ 12\n 4 | 0";
    assert_eq!(top(input, &[]).clean().total("calls"), 15);
    for (lost, warning, calls) in [
        (" 4 | 0", "last bucket", 15),
        ("2\n 4 | 0", "last line", 3),
        ("2 |@@@@ 12\n 4 | 0", "last bucket", 3),
    ] {
        let cut = input.strip_suffix(lost).unwrap();
        assert_eq!(top(cut, &[]).warns(warning).total("calls"), calls);
    }
}

#[test]
fn histograms_after_a_lost_title_are_not_counted_again() {
    let garbled = HISTOGRAMS.replace("Inclusive function on-CPU times (us),\n", "");
    folded(&garbled, &[]).fails("lost its name or title");
    let stacks = folded(garbled, &["--salvage"]).ok().stacks();
    assert_eq!(stacks, "main (shop.py) 1 / price (shop.py) 8");
}

#[test]
fn filters_keep_the_given_inclusive_time_or_leave_it_unknown() {
    for filter in [["--hide", "tar"], ["--min-percent", "1"], ["--app", "backup"]] {
        assert_eq!(top(SHELL, &filter).clean().cost("pack", "time"), (700, 9720), "{filter:?}");
    }
    for filter in [["--ignore", "main"], ["--ignore", "tar"], ["--focus", "pack"]] {
        let pack = top(SHELL, &filter).ok().function("pack");
        assert!(pack["self"]["time"] == 700 && pack["inclusive"]["time"].is_null(), "{pack}");
    }
}

#[test]
fn stacks_from_a_table_say_that_they_are_self_time_only() {
    folded(SHELL, &[]).warns("self time only");
    folded(SHELL, &["--hide", "tar"]).warns("self time only");
}
