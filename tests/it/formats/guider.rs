use crate::support::{folded, top};

const UTOP: &str = include_str!("../../../golden/guider/utop.txt");
const FUNCREC: &str = include_str!("../../../golden/guider/funcrec.txt");
const STACKTOP: &str = include_str!("../../../golden/guider/stacktop.txt");
const BTRACE: &str = include_str!("../../../golden/guider/btrace.txt");
const STRACE: &str = include_str!("../../../golden/guider/strace.txt");
const EVENTS: &str = include_str!("../../../golden/guider/events.txt");
const JSON: &str = include_str!("../../../golden/guider/utop.json");

fn table(title: &str, rows: &str) -> String {
    format!("{title}\n=====\n Usage | Function\n=====\n{rows}\n-----\n")
}

#[test]
fn the_summary_is_read_and_the_tables_that_repeat_it_are_not() {
    let report = top(UTOP, &[]).ok();
    assert_eq!(report.total("samples"), 1200);
    assert_eq!(report.cost("main", "samples"), (0, 1140));
}

#[test]
fn repeated_frames_are_spelled_out_and_a_function_keeps_what_its_backtraces_lack() {
    let rows = "100.0% | f[/a] <Cnt: 5>\n60.0% | <- f[/a] * 2\n<- main[/a] <Cnt: 3>";
    let input = table("[Top Usercall Summary] [Sample: 5]", rows);
    assert_eq!(folded(input, &[]).clean().stacks(), "f 2 / main;f;f;f 3");
}

#[test]
fn intervals_are_summed_and_missing_rows_are_unlisted() {
    let input = table("[Top Usercall Info] [Sample: 5]", "\x1b[33m80.0%\x1b[0m | f[/a] <Cnt: 4>");
    assert_eq!(folded(input.repeat(2), &[]).clean().stacks(), "[unlisted] 2 / f 8");
}

#[test]
fn the_rows_of_an_unknown_table_are_no_functions() {
    let input = table("[Top Usercall Info] [Sample: 4]", "100.0% | f[/a] <Cnt: 4>")
        + &table("[Disk Usage]", "50.0% | sda");
    assert_eq!(folded(input, &[]).clean().stacks(), "f 4");
}

#[test]
fn waiting_is_idle() {
    assert_eq!(top(UTOP, &["--no-idle"]).ok().total("samples"), 1100);
}

#[test]
fn names_keep_their_brackets() {
    let rows = "100.0% | V<int>::operator[](int)[[vdso]] <Cnt: 1>\n\
        100.0% | <- g[abi:cxx11](char * p)[/a] <- cut[/usr/l\n<- main[/a] <Cnt: 1>";
    let stacks = folded(table("[Top Usercall Info] [Sample: 1]", rows), &[]).clean().stacks();
    assert_eq!(stacks, "main;cut;g[abi:cxx11](char * p);V<int>::operator[](int) 1");
}

#[test]
fn python_frames_have_files_and_native_ones_have_modules() {
    let rows = "100.0% | read[/lib/libc.so.6] <Cnt: 2>\n100.0% | <- <module>[/bin/tool] <Cnt: 2>";
    let stacks = folded(table("[Top Pycall Info] [Sample: 2]", rows), &[]).clean().stacks();
    assert_eq!(stacks, "<module> (/bin/tool);read 2");
}

#[test]
fn system_calls_are_counted_in_every_layout() {
    let rows = "50.0% | read<Tot: 0.1, Avg: 0.1> <Cnt: 1,000>\n\
        25.0% | brk <Cnt: 501, Tot: 0.1, Err: 0>\n25.0% | write [Cnt: 499, Tot: 0.1]";
    let report =
        folded(table("[Top Syscall Info] [Sample: 2,000]", rows), &["--metric", "syscalls"]);
    assert_eq!(report.clean().stacks(), "brk 501 / read 1000 / write 499");
}

#[test]
fn percentages_become_counts_that_keep_the_total() {
    let rows = "33.3% | a [/a]\n33.3% | b [/a]\n33.3% | c [/a]";
    let input = |total| table(&format!("[Top Usercall Info] [NrSamples: {total}]"), rows);
    assert_eq!(folded(input(30), &[]).clean().stacks(), "a 10 / b 10 / c 10");
    let rounded = folded(input(30_000), &[]).warns("rounded");
    assert_eq!(rounded.stacks(), "a 10000 / b 10000 / c 10000");
}

#[test]
fn a_cut_table_keeps_its_total_and_no_part_of_a_backtrace() {
    let cut = |before| folded(&UTOP[..UTOP.find(before).unwrap()], &[]).warns("cut off").stacks();
    assert_eq!(cut("<- _start"), "[unlisted] 150 / fib(int) 1050");
    assert_eq!(cut("050>"), "[unlisted] 1200");
}

#[test]
fn the_backtraces_of_a_damaged_row_go_to_no_other() {
    let rows = "50.0% | f[/a] <Cnt: 2>\n5#.0% | g[/a] <Cnt: 2>\n100.0% | <- main[/a] <Cnt: 2>";
    let input = table("[Top Usercall Summary] [Sample: 4]", rows);
    folded(&input, &[]).fails("line 6");
    assert_eq!(folded(input, &["--salvage"]).warns("skipped").stacks(), "[unlisted] 2 / f 2");
}

#[test]
fn a_repetition_past_the_limit_is_refused() {
    let rows = "100.0% | f[/a] <Cnt: 1>\n100.0% | <- f[/a] * 99999999999 <Cnt: 1>";
    folded(table("[Top Usercall Info] [Sample: 1]", rows), &[]).fails("over the limit");
}

#[test]
fn each_table_of_funcrec_is_a_metric() {
    let stacks = |metric| folded(FUNCREC, &["--metric", metric]).ok().stacks();
    assert_eq!(stacks("samples"), "checksum 30 / main;step;checksum 120 / memset 50");
    assert_eq!(stacks("kernel_samples"), "USER 180 / page_fault;clear_page 20");
    assert_eq!(stacks("alloc_free_page"), "main;memset 8192 / memset 4096");
}

#[test]
fn stacktop_is_read_in_both_layouts() {
    let expected = "do_syscall_64;core_sys_select;do_select 70 / do_syscall_64;pipe_read 25";
    assert_eq!(folded(STACKTOP, &[]).clean().stacks(), expected);
    let older = STACKTOP.replace("KSTACK(", "").replace("%) |", "% |");
    assert_eq!(folded(older, &[]).clean().stacks(), expected);
}

#[test]
fn a_report_without_stacks_is_refused_by_name() {
    let tasks = &STACKTOP[..STACKTOP.find("KSTACK").unwrap()];
    folded(tasks, &[]).fails("`[Top Info]` report, which has no call stacks; record them with");
}

#[test]
fn a_trace_has_the_times_that_its_returns_state() {
    let report = top(BTRACE, &[]).clean();
    assert_eq!((report.cost("fib", "time").1, report.cost("leaf", "time").1), (99, 9 + 9 + 22));
    assert_eq!((report.cost("main", "time"), report.total("calls")), ((0, 99 + 22), 6));
}

#[test]
fn only_functions_with_returns_take_time_or_callees() {
    let input = "0.000010 f(0x1)/0x10 [/a]\n0.000012 g(0x1)/0x20 [/a]\n\
        0.000015 g/0x20(0x2) [/a]\n0.000019 f[RET]=0x0(0)/0.000009 -> main/0x1 [/a]\n";
    assert_eq!(folded(input, &[]).clean().stacks(), "f 9");
    assert_eq!(folded(input, &["--metric", "calls"]).clean().stacks(), "f 1 / f;g 2");
}

#[test]
fn indentation_is_measured_from_the_end_of_the_stamp() {
    let lines = [
        "                 main/0x1 [/a]",
        "9.999999 till(7)   f(0x1)/0x10 [/a]",
        "10.000001 till(7)   g(0x1)/0x20 [/a]",
    ];
    assert_eq!(folded(lines.join("\n"), &[]).clean().stacks(), "main;f 1 / main;g 1");
}

#[test]
fn damage_among_kernel_stacks_is_reported() {
    let first_line = STACKTOP.lines().find(|line| line.contains("70%")).unwrap();
    let garbled = STACKTOP.replace(first_line, "@@");
    top(&garbled, &[]).fails("line 7");
    assert_eq!(top(garbled, &["--salvage"]).warns("not a whole stack").total("percent"), 25);
    let cut = &STACKTOP[..STACKTOP.find("pipe_read").unwrap() + 14];
    assert_eq!(top(cut, &[]).warns("cut off").total("percent"), 70);
    let unclosed = &STACKTOP[..STACKTOP.trim_end().rfind('\n').unwrap() + 1];
    assert_eq!(top(unclosed, &[]).warns("cut off").total("percent"), 95);
}

#[test]
fn a_trace_outlives_its_title() {
    let garbled = BTRACE.replace("[Trace Breakcall History]", "@@");
    top(&garbled, &[]).fails("lost its title");
    assert_eq!(top(garbled, &["--salvage"]).warns("lost its title").total("time"), 99 + 22);
}

#[test]
fn a_table_without_its_title_joins_no_other() {
    let without = |title| {
        let garbled = UTOP.replace(title, "@@");
        top(&garbled, &[]).fails("--salvage");
        top(garbled, &["--salvage"]).ok().total("samples")
    };
    assert_eq!(without("[Top File Summary]"), 1200);
    assert_eq!(without("[Top Usercall Summary]"), 200);
}

#[test]
fn a_garbled_row_between_rules_is_reported() {
    let rows = "75.0% | f[/a] <Cnt: 3>\n-----\n@@";
    let input = table("[Top Usercall Summary] [Sample: 4]", rows);
    folded(&input, &[]).fails("line 7");
    assert_eq!(folded(input, &["--salvage"]).warns("line 7").stacks(), "[unlisted] 1 / f 3");
}

#[test]
fn a_lost_row_or_rule_is_damage() {
    let row = UTOP.lines().find(|line| line.contains("WAIT")).unwrap();
    top(UTOP.replace(row, ""), &[]).fails("as if a row were lost");
    top(UTOP.replacen("------------------------------", "", 2), &[]).fails("end of a table");
}

#[test]
fn progress_and_log_messages_hide_nothing() {
    let interval = table("[Top Usercall Info] [Sample: 4]", "100.0% | f[/a] <Cnt: 4>");
    let input = format!("{interval}[INFO] wait\n 33% /\x08\x08\x08\x08\x08\x08{interval}");
    assert_eq!(folded(input, &[]).clean().stacks(), "f 8");
}

#[test]
fn mtrace_weighs_stacks_in_bytes() {
    let rows = "100.0% | mmap<Cnt: 12,288>\n66.7% | <- grow[/a] <- main[/a]  <Cnt: 8,192>\n\
        33.3% | <- main[/a]  <Cnt: 4,096>";
    let input = table("[Trace Mmap Summary] [Sample: 12,288]", rows)
        + "[Leakage History] [Total: 12K]\n=====\n1.5 | 0x7f00 | 4096 | | main[/a]\n-----\n";
    assert_eq!(folded(&input, &[]).clean().stacks(), "main;grow;mmap 8192 / main;mmap 4096");
    assert_eq!(top(input, &[]).json()["metrics"][0]["unit"], "bytes");
}

#[test]
fn systop_ranks_by_time_and_shares_it_among_callers_by_count() {
    let rows = "80.0% | read<Tot: 0.000400, Avg: 0.0001, Max: 0.0002> <Cnt: 4>\n\
        75.0% | <- a[/a] <Cnt: 3>\n25.0% | <- b[/a] <Cnt: 1>\n\
        20.0% | poll<Tot: 1.500000, Avg: 1.5, Max: 1.5> <Cnt: 1>";
    let input = table("[Top Syscall Summary] [Sample: 5]", rows);
    let stacks = folded(&input, &[]).warns("by their counts").stacks();
    assert_eq!(stacks, "a;read 300 / b;read 100 / poll 1500000");
    let between_calls = input.replace("Function", "Function <Interval>");
    assert_eq!(folded(between_calls, &[]).clean().stacks(), "a;read 3 / b;read 1 / poll 1");
}

#[test]
fn strace_gives_each_call_its_own_callers_and_time() {
    let expected = "main;load;read 250 / main;save;write 50 / openat 7";
    assert_eq!(folded(STRACE, &[]).clean().stacks(), expected);
    assert_eq!(top(STRACE, &[]).total("syscalls"), 5);
    let on_a_terminal = &STRACE[STRACE.find("0.001000").unwrap()..STRACE.rfind("\n--").unwrap()];
    assert_eq!(folded(on_a_terminal, &[]).clean().stacks(), expected);
    top(STRACE.replace("0.002000 till", "@@"), &[]).fails("--salvage");
    top(&STRACE[..STRACE.find("<- save").unwrap()], &[]).warns("cut off");
}

#[test]
fn sysrec_and_probes_count_each_function_once() {
    let report = top(EVENTS, &[]).ok();
    assert_eq!((report.total("time"), report.total("syscalls")), (2_000_700, 1_203));
    assert_eq!(report.cost("vfs_read", "elapsed").0, 900);
    assert_eq!(report.function("vfs_read")["self"]["calls"], 12);
    assert_eq!(top(EVENTS, &["--thread", "worker"]).ok().total("time"), 200);
    top(EVENTS.replacen("0.000500", "@@", 1), &[]).fails("--salvage");
}

#[test]
fn json_is_read_whether_indented_or_not() {
    let expected = "[till] 1 / main;fib;fib;fib 6 / main;step;fib 3";
    let stacks = |input: &str| folded(input, &[]).clean().stacks();
    assert_eq!(stacks(JSON), expected);
    assert_eq!(stacks(&JSON.replace('\n', "").replace("}{", "}\n{")), expected);
    top(JSON.replacen("\"count\"", "@@", 1), &[]).fails("line 1");
    assert_eq!(top(&JSON[..JSON.len() - 30], &[]).warns("cut off").total("samples"), 7);
}

#[test]
fn a_system_call_in_json_is_counted_at_its_exit() {
    let call = |kind, seconds| {
        let backtrace = r#""backtrace": "\n  <- save[/a]\n  <- main[/a] ""#;
        format!(r#"{{"type": "{kind}", "timediff": {seconds}, "name": "write", {backtrace}}}"#)
    };
    let input = [call("enter", "9.5"), call("exit", "2e-05"), call("complete", "0.001")].join("\n");
    assert_eq!(folded(input, &[]).clean().stacks(), "main;save;write 1020");
}

#[test]
fn nuls_are_a_name_only_where_pytop_writes_them() {
    let input = |row| table("[Top Pycall Info] [Sample: 2]", row);
    let named = input("100.0% | \0\0\0[\0\0] <Cnt: 2>\n100.0% | <- f[a.py] <Cnt: 2>");
    assert_eq!(folded(named, &[]).clean().stacks(), "f (a.py);(anonymous) 2");
    folded(input("50.0% | f[a.py] <Cnt: 1>\n50.0% | g\0\0\0] <Cnt: 1>"), &[]).fails("NUL");
}

#[test]
fn probes_that_may_nest_give_no_default_time() {
    let (probes, _) = EVENTS.split_once("\n\n").unwrap();
    let outer = "ksys_read TOTAL(-) 0.001000 12 0.000075 0.000075 0.010000 0.001000\nvfs_read";
    let report = top(probes.replace("vfs_read", outer) + "\n", &[]).warns("overlap");
    assert_eq!(report.json()["default_metric"], "calls");
    assert_eq!(report.cost("ksys_read", "elapsed"), (1000, 1000));
}

#[test]
fn a_joined_report_of_another_kind_is_not_dropped() {
    for reports in [[BTRACE, UTOP], [UTOP, STRACE], [STACKTOP, FUNCREC]] {
        folded(reports.concat(), &[]).fails("of another kind");
    }
}

#[test]
fn a_trace_whose_lines_were_trimmed_is_refused() {
    let trimmed: Vec<_> = BTRACE.lines().map(str::trim_start).collect();
    folded(trimmed.join("\n") + "\n", &[]).fails("indentation");
}
