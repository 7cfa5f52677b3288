use crate::support::top;

const REPORT: &str = include_str!("../../../golden/sample/threads.txt");

#[test]
fn self_weight_is_what_the_children_leave() {
    let run = top(REPORT, &[]).clean();
    assert_eq!((run.total("samples"), run.total("time")), (20, 40));
    assert_eq!(run.cost("main", "samples"), (1, 10));
    assert_eq!(run.cost("parse(char const*)", "samples"), (4, 9));
    assert_eq!(top(REPORT, &["--main-thread"]).ok().total("samples"), 10);
}

#[test]
fn a_cut_does_not_turn_callees_into_self_weight() {
    let cut = REPORT.find("    +   ! 1 ???").unwrap();
    for (end, warning) in [(cut, "[unlisted]"), (cut + 14, "cut off")] {
        let run = top(&REPORT[..end], &[]).warns(warning);
        assert_eq!((run.total("samples"), run.cost("main", "samples")), (10, (0, 10)));
        assert_eq!(run.cost("read", "samples"), (0, 4));
    }
}

#[test]
fn a_lost_row_does_not_change_the_total() {
    let damaged = REPORT.replace("    10 Thread_44: worker", "garbled");
    top(&damaged, &[]).fails("--salvage");
    assert_eq!(top(damaged, &["--salvage"]).ok().total("samples"), 20);
}

#[test]
fn each_report_has_its_own_interval() {
    let both = format!("{REPORT}{}", REPORT.replace("2 milliseconds", "1 millisecond"));
    assert_eq!(top(both, &[]).clean().total("time"), 60);
}

#[test]
fn without_the_title_there_is_no_time() {
    let run = top(&REPORT[REPORT.find("Call graph:").unwrap()..], &[]).clean();
    assert_eq!(run.json()["default_metric"], "samples");
}

#[test]
fn a_garbled_title_or_heading_is_refused() {
    for (good, bad) in [("Analysis", "Anxlysis"), ("every 2", "every x"), ("Call graph", "Cxll")] {
        let garbled = REPORT.replace(good, bad);
        top(format!("{REPORT}{garbled}"), &[]).fails("--salvage");
        assert_eq!(top(garbled, &[]).code, 1, "{bad}");
    }
}

#[test]
fn lost_indentation_is_refused_by_name() {
    let flush: Vec<&str> = REPORT.lines().map(str::trim_start).collect();
    let bare: Vec<&str> = REPORT.lines().map(|it| it.trim_start_matches([' ', '+', '!'])).collect();
    for lines in [flush, bare] {
        top(lines.join("\n"), &[]).fails("indentation");
    }
}

#[test]
fn the_progress_that_sample_prints_is_part_of_its_format() {
    let text = format!("Sampling completed, processing symbols...\n{REPORT}");
    assert_eq!(top(text, &[]).clean().total("samples"), 20);
}

#[test]
fn no_break_spaces_from_a_web_page_indent_as_spaces_do() {
    let pasted = REPORT.replace("  ", "\u{a0} ");
    assert_eq!(top(pasted, &[]).clean().json(), top(REPORT, &[]).json());
}
