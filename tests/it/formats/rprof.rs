use crate::support::{convert, folded, run, top};

#[test]
fn names_may_hold_spaces_and_quotes() {
    let text = "sample.interval=20000\n\"add tax\" \"steps[[\"a b\"]]\" \"%in%\" \"1#2\" \n";
    assert_eq!(folded(text, &[]).clean().stacks(), "1#2;%in%;steps[[\"a b\"]];add tax 20000");
}

#[test]
fn a_line_belongs_to_the_name_after_it() {
    let text = "line profiling: sample.interval=20000\n#File 1: a.R\n\"c\" 1#3 \"f\" 1#9 \n1#12 \n";
    assert_eq!(folded(text, &[]).clean().stacks(), "[unknown] 20000 / f;c 20000");
    let callgrind = convert(text, "callgrind", &[]).clean().text();
    assert!(callgrind.contains("\n3 20000") && !callgrind.contains("\n9 "), "{callgrind}");
}

#[test]
fn memory_is_a_level_whose_rises_are_the_cost() {
    let text = "memory profiling: sample.interval=20000\n\
        :10:20:500:4:\"f\" \n:12:5:600:1:\"g\" \n:12:6:100:0:\n";
    let report = top(text, &[]).clean();
    assert_eq!(report.cost("f", "heap_growth"), (0, 0));
    assert_eq!(report.cost("g", "heap_growth"), (2 * 8 + 100, 116));
    assert_eq!(report.cost("[unknown]", "heap_growth"), (8, 8));
    assert_eq!(report.total("duplications"), 5);
}

#[test]
fn each_appended_run_has_its_own_interval_and_files() {
    let run_of = |interval, file| {
        format!("line profiling: sample.interval={interval}\n#File 1: {file}\n1#3 \"f\" \n")
    };
    let text = run_of(20_000, "a.R") + &run_of(50_000, "b.R");
    let report = top(&text, &[]).clean();
    assert_eq!((report.total("time"), report.total("samples")), (70_000, 2));
    assert!(convert(&text, "callgrind", &[]).text().contains("b.R"));
    top(run_of(20_000, "a.R") + &run_of(1_000, "a.R"), &[]).warns("may not have kept");
    top(run_of(1_000, "a.R") + &run_of(20_000, "a.R"), &[]).warns("different lengths");
}

#[test]
fn an_interval_below_a_kernel_tick_gives_no_time() {
    let info = run("sample.interval=1000\n\"f\" \n", &["info", "-", "--json"]).clean().json();
    assert_eq!(info["default_metric"], "samples");
    assert_eq!(info["metrics"].as_array().unwrap().len(), 1);
}

#[test]
fn only_the_edges_are_salvaged() {
    let text = "sample.interval=20000\n\"f\" \n\"g\" \"ma";
    assert_eq!(folded(text, &[]).warns("cut off").stacks(), "f 20000");
    folded(format!("{text}\n\"f\" \n"), &[]).fails("line 3").fails("--salvage");
}
