use serde_json::json;

use crate::support::{Folder, folded, project, run, top};

const FRAMES: &str =
    "\t          40c7e4 f+0x2c (/bin/app)\n\t          401100 main+0x1 (/bin/app)\n\n";

fn sample(header: &str, leaf: &str) -> String {
    format!("{header}\n\t          40c7e4 {leaf}\n\n")
}

fn event(name: &str, period: u32, leaf: &str) -> String {
    sample(&format!("app 7 1.000000: {period} {name}:"), &format!("{leaf} (/bin/app)"))
}

#[test]
fn fields_are_found_from_the_right() {
    for name in ["Pool worker 2", "x", ":43", "db [io]", "Pool [2] 7/9", "dd", "a: b"] {
        let text = format!("{name} 41/43 [002] 77.250000: 100 cycles:u:\n{FRAMES}");
        let info = run(&text, &["info", "-", "--json"]).clean();
        let thread = &info.json()["threads"][0];
        assert_eq!(
            [&thread["name"], &thread["pid"], &thread["tid"]],
            [&json!(name), &json!(41), &json!(43)]
        );
        assert_eq!(info.total("cycles"), 100);
    }
}

#[test]
fn any_field_may_be_absent() {
    for (header, expected) in [
        ("app 41/43 [002] 77.250000: cycles:", "app;main;f 1"),
        ("app    43          5 cycles:", "app;main;f 5"),
        ("io worker 1 16626 cycles:", "io worker\u{2800}1;main;f 1"),
        ("app    43  9.500000:          5 ", "app;main;f 5"),
        ("app 43 [001] U 9.500000123: 5 cycles:", "app;main;f 5"),
        ("   43  9.500000: 5 cycles:", "main;f 5"),
        ("9.500000: 5 cycles:", "main;f 5"),
        ("cycles:", "main;f 1"),
        ("app    43 ", "app;main;f 1"),
        ("app", "app;main;f 1"),
        ("", "main;f 1"),
    ] {
        assert_eq!(
            folded(format!("{header}\n{FRAMES}"), &[]).clean().stacks(),
            expected,
            "{header}"
        );
    }
}

#[test]
fn samples_weigh_their_period() {
    let text = event("cycles", 1, "a").repeat(2) + &event("cycles", 98, "b");
    assert_eq!(folded(&text, &[]).clean().stacks(), "app;a 2 / app;b 98");
    assert_eq!(folded(&text, &["--metric", "samples"]).clean().stacks(), "app;a 2 / app;b 1");
}

#[test]
fn a_gap_is_not_cpu_time() {
    let text = ["1", "61"]
        .map(|second| format!("app 7 {second}.000000: 1000000 cpu-clock:\n{FRAMES}"))
        .concat();
    let report = top(text, &[]).clean().json();
    assert_eq!(
        report["metrics"][0],
        json!({"name": "cpu-clock", "unit": "nanoseconds", "total": 2_000_000})
    );
}

#[test]
fn events_are_kept_apart() {
    let text = event("cycles", 10, "a") + &event("cache-misses/freq=99/u", 3, "a");
    let report = top(&text, &[]).clean();
    assert_eq!(
        [report.total("cycles"), report.total("cache-misses"), report.total("samples")],
        [10, 3, 1]
    );
    assert_eq!(folded(&text, &[]).warns("not cache-misses").stacks(), "app;a 10");
    assert_eq!(folded(&text, &["--metric", "cache-misses"]).clean().stacks(), "app;a 3");
}

#[test]
fn modifiers_make_no_new_event_unless_the_run_is_sampled_twice() {
    let interleaved = |first, second| (event(first, 10, "a") + &event(second, 1, "a")).repeat(2);
    assert_eq!(top(interleaved("cycles:u", "cycles:k"), &[]).clean().total("cycles"), 22);
    let twice = top(interleaved("cycles", "cycles:ppp"), &[]).clean();
    assert_eq!([twice.total("cycles"), twice.total("cycles:ppp")], [20, 2]);
    let in_turn = event("cycles", 10, "a").repeat(2) + &event("cycles:ppp", 1, "a").repeat(2);
    assert_eq!(top(in_turn, &[]).clean().total("cycles"), 22);
}

#[test]
fn a_sample_without_a_call_graph_is_one_line() {
    let text = "    app 7 1.000000: 5 cpu-clock:  40c7e4 f+0x2c (/bin/app)\n              dd 8 1.100000: 6 cpu-clock:  401000 add (/bin/dd)\n";
    assert_eq!(folded(text, &[]).clean().stacks(), "app;f 5 / dd;add 6");
    let bare = "             app     7            40c7e4 f\n              dd     8  ffffffff81000000 add\n";
    assert_eq!(folded(bare, &[]).clean().stacks(), "app;f 1 / dd;add 1");
}

#[test]
fn a_payload_is_no_frame() {
    let header =
        "app 7 [003] 8.125000: syscalls:sys_enter_write: fd: 0x1, buf: 0x7ffe10, count: 0x2a\n";
    let report = top(format!("{header}{header}{FRAMES}"), &[]).clean();
    assert_eq!(report.total("syscalls:sys_enter_write"), 2);
    assert_eq!([report.cost("[unknown]", "samples"), report.cost("f", "samples")], [(1, 1); 2]);
}

#[test]
fn names_and_modules_stay_whole() {
    for (frame, name, module) in [
        ("f+0x2c (/srv/Old Shop (2019)/app (deleted))", "f", "/srv/Old Shop (2019)/app"),
        ("f (/srv/half (open/app)", "f", "/srv/half (open/app"),
        ("Box<void (int)>::operator()+0x1 (/a)", "Box<void (int)>::operator()", "/a"),
        ("(anonymous namespace)::g (/a)", "(anonymous namespace)::g", "/a"),
        ("pkg.(*T).Run+0x2f (/a)", "pkg.(*T).Run", "/a"),
        ("a::operator++0x2f (/a)", "a::operator+", "/a"),
        ("Ptr::operator->() const (/a)", "Ptr::operator->() const", "/a"),
        ("RegExp: 1.5: x ([jit code cache])", "RegExp: 1.5: x", "[jit code cache]"),
    ] {
        assert_eq!(
            top(sample("app 7 1.0: 1 cycles:", frame), &[]).clean().function(name)["module"],
            module
        );
    }
}

#[test]
fn jit_names_give_positions_and_inlined_methods() {
    let text = sample("node 7 1.0: 1 cycles:", "JS:*fib /srv/a.js:5:13+0x1 (/tmp/perf-7.map)");
    let function = top(text, &[]).clean().function("JS:*fib /srv/a.js:5:13");
    assert_eq!([&function["file"], &function["line"]], [&json!("/srv/a.js"), &json!(5)]);
    let text = sample("java 7 1.0: 1 cycles:", "LCart;::total->LItem;::price (/tmp/perf-7.map)");
    assert_eq!(folded(text, &[]).clean().stacks(), "java;LCart:::total;LItem:::price 1");
}

#[test]
fn unknown_frames_stay_apart() {
    let text = ["[unknown] (/lib/a.so)", "[unknown] (/lib/b.so)", "[unknown] ([unknown])"]
        .map(|frame| sample("app 7 1.0: 1 cycles:", frame));
    assert_eq!(
        folded(text.concat(), &[]).clean().stacks(),
        "app;[a.so] 1 / app;[b.so] 1 / app;[unknown] 1"
    );
}

#[test]
fn an_inlined_frame_is_in_the_module_of_its_host() {
    let text = "app 7 1.0: 1 cycles:\n\t          40c7e4 mix+0x9 (inlined)\n\t          40c7e4 f+0x2c (/bin/app)\n";
    let report = top(text, &[]).clean();
    assert_eq!(report.function("mix")["module"], "/bin/app");
    assert_eq!([report.cost("mix", "cycles"), report.cost("f", "cycles")], [(1, 1), (0, 1)]);
}

#[test]
fn a_source_line_belongs_to_the_frame_above() {
    let at = |line| {
        format!(
            "app 7 1.0: {line} cycles:\n\t          40c7e4 f (/a)\n  f.c:{line}\n\t          401100 main (/a)\n  a[1100]\n\n"
        )
    };
    let text = at(12) + &at(13) + &at(12);
    assert_eq!(folded(&text, &[]).clean().stacks(), "app;main;f 37");
    let lines = &top(&text, &["--lines"]).clean().json()["lines"];
    assert_eq!(
        lines[0],
        json!({"name": "f", "file": "f.c", "line": 12, "self": {"cycles": 24, "samples": 2},
            "inclusive": {"cycles": 24, "samples": 2}})
    );
}

#[test]
fn the_edges_of_a_file_lose_nothing() {
    let text = format!(
        "# captured on: today\napp 7 1.0: 2 cycles:\n\napp 7 1.1: 3 cycles:\n{}",
        FRAMES.trim_end()
    );
    assert_eq!(folded(text, &[]).clean().stacks(), "app;[unknown] 2 / app;main;f 3");
    folded("# ========\n# captured on: today\n# ========\n", &[]).fails("no samples");
}

#[test]
fn other_records_are_not_samples() {
    let text = format!(
        "app 7 1.0: PERF_RECORD_COMM: app:7/7\napp 7 1.1: 3 cycles:\n{FRAMES}app 7 1.2: PERF_RECORD_LOST lost 9\n"
    );
    assert_eq!(
        folded(text, &[]).warns("lost a sample while recording (9 times").stacks(),
        "app;main;f 3"
    );
}

#[test]
fn a_sample_that_is_cut_off_is_left_out() {
    let whole = format!("app 7 1.0: 30 cycles:\n{FRAMES}");
    for cut in ["app 7 1.0: 3", "40c7e4 f+0x2c (/bi", "401100 ma"] {
        let text = whole.clone() + &whole[..whole.find(cut).unwrap() + cut.len()];
        assert_eq!(folded(text, &[]).warns("cut off").stacks(), "app;main;f 30", "{cut}");
    }
}

#[test]
fn the_idle_task_is_idle() {
    let text = sample("swapper 0 1.0: 9 cycles:", "[unknown] ([kernel.kallsyms])")
        + &event("cycles", 1, "a");
    assert_eq!(folded(text, &["--no-idle"]).clean().stacks(), "app;a 1");
}

/// The figures are those of `perf report --no-children -n` on the same recording.
#[test]
fn a_recording_agrees_with_perf_report() {
    let report = top(std::fs::read(project("golden/perf/threads.txt")).unwrap(), &[]).clean();
    assert_eq!(
        [
            report.total("samples"),
            report.cost("checksum", "samples").0,
            report.cost("fib", "samples").0
        ],
        [13, 7, 4]
    );
}

#[test]
fn a_header_may_start_like_a_frame() {
    for (sample, expected) in [
        (format!("   1001001 cycles: \n{FRAMES}"), "main;f 2002002"),
        (format!(" 4817    1001001 \n{FRAMES}"), "main;f 2002002"),
        (format!("dd          5 cycles: \n{FRAMES}"), "dd;main;f 10"),
        (" 4817          5 cycles:            40c7e4 f (/a)\n".to_owned(), "f 10"),
        ("cycles:  ffffffff816d92ca f\n".to_owned(), "f 2"),
    ] {
        assert_eq!(folded(sample.repeat(2), &[]).clean().stacks(), expected, "{sample}");
    }
}

#[test]
fn further_fields_are_no_part_of_a_name() {
    let text = "app 7 1.0: 5 cycles:  40c7e4 f+0x2c (/a) ilen: 3 insn: 48 01 c2\nPERF_RECORD_FINISHED_ROUND\n";
    assert_eq!(folded(text, &[]).clean().stacks(), "app;f 5");
    for header in ["app 4989 [000] K 6052.448762:", "app 4989 [000]"] {
        assert_eq!(
            top(format!("{header} sched:sched_switch: prev_comm=app\n"), &[])
                .clean()
                .total("sched:sched_switch"),
            1
        );
    }
}

#[test]
fn inlined_frames_may_be_all_that_has_or_lacks_a_module() {
    let without_modules = "app 7 1.0: 5 cycles:\n\t            11b0 mix (inlined)\n\t            11b0 f\n\t            1206 main";
    assert_eq!(folded(without_modules, &[]).clean().stacks(), "app;main;f;mix 5");
    let with_lines = "app 7 1.0: 5 cycles:\n\t            11b0 mix\n  a.h:2 (inlined)\n\t            11b0 f (/a)\n  a.c:9\n";
    assert_eq!(top(with_lines, &[]).clean().function("mix")["module"], "/a");
}

#[test]
fn a_cut_within_a_frames_padding_is_noticed() {
    let text = format!(
        "app 7 1.0: 30 cycles:\n{FRAMES}app 7 1.0: 1 cycles:\n\t          40c7e4 f (/bin/app)\n\t    "
    );
    assert_eq!(folded(text, &[]).warns("cut off").stacks(), "app;main;f 30");
}

#[test]
fn samples_need_neither_ids_nor_frames() {
    for (period, total) in [("        40 ", 120), ("", 3)] {
        let line = |command: &str| format!("{command:>16}  310.250000: {period}page-faults: \n");
        let text = ["web", "web", "io 2"].map(line).concat();
        assert_eq!(top(text, &[]).clean().total("page-faults"), total);
    }
}

#[test]
fn other_text_is_damage_only_among_the_samples() {
    let whole = event("cycles", 5, "g");
    let around = format!("starting\n{whole}{}\ndone\nme@box:~$ ", whole.trim_end());
    assert_eq!(folded(around, &[]).warns("3 times").stacks(), "app;g 10");
    folded(format!("{whole}starting\n{whole}"), &[]).fails("line 4");
    folded(format!("{whole}app 7 1.0: 5 cycles:\nstarting\n{FRAMES}"), &[]).fails("line 5");
    folded(format!("{whole}app 7 1.#### cycles\n{FRAMES}"), &[]).fails("--salvage");
}

#[test]
fn perfs_own_messages_are_no_damage() {
    let whole = event("cycles", 5, "g");
    let text = format!("{whole}Failed to open /lib/a.so, continuing without symbols\n{whole}");
    assert_eq!(folded(&text, &[]).clean().stacks(), "app;g 10");
    let lossy = format!("{text}Warning:\nProcessed 800 samples and lost 12.50%!\n\n");
    folded(lossy, &[]).warns("lost a sample while recording (100 times");
    let gappy = format!(
        "{text}Warning:\nProcessed 9 events and lost 1 chunks!\n\nCheck IO/CPU overload!\n"
    );
    folded(gappy, &[]).warns("lost chunks");
}

#[test]
fn a_hybrid_processors_event_is_the_sum_over_its_cores() {
    for spelling in ["cpu_KIND/cycles/P", "cpu_KIND/cycles:Pu/"] {
        let on = |kind, period, leaf| event(&spelling.replace("KIND", kind), period, leaf);
        let text = (on("atom", 1, "a") + &on("core", 10, "b")).repeat(2);
        assert_eq!(folded(&text, &[]).clean().stacks(), "app;a 2 / app;b 20");
        let report = top(&text, &[]).clean();
        assert_eq!([report.total("samples"), report.total("cpu_atom/cycles/")], [4, 2]);
    }
}

#[test]
fn events_that_count_different_code_are_not_compared() {
    let [all, user, precise] = ["cycles", "cycles:u", "cycles:ppp"].map(|name| event(name, 5, "a"));
    let folder = Folder::with(&[("all", &all), ("user", &user), ("precise", &precise)]);
    folder.run("diff all user").fails("user code alone");
    folder.run("top all user").fails("user code alone");
    folder.run("diff all precise").ok();
}

#[test]
fn time_off_the_processor_has_no_timestamp() {
    let text = event("cycles", 5, "a")
        + &sample("app 7 18446744069.414584: 2000 offcpu-time:", "wait (/a)");
    let report = top(&text, &["--metric", "offcpu-time"]).clean();
    assert_eq!(report.json()["metrics"][2]["unit"], "nanoseconds");
    assert_eq!(report.cost("wait", "offcpu-time"), (2000, 2000));
    assert_eq!(folded(&text, &["--metric", "offcpu-time"]).clean().stacks(), "app;wait 2000");
}

#[test]
fn the_time_of_day_is_no_part_of_the_command() {
    for time in ["   90.500000:", ""] {
        let at = |second| {
            format!(
                "app    41 2024-05-01 10:00:0{second}.500000 {time}        100 cycles:\n{FRAMES}"
            )
        };
        assert_eq!(folded(at(1) + &at(2), &[]).clean().stacks(), "app;main;f 200");
    }
}

#[test]
fn fields_after_the_frames_are_passed_over() {
    for trailer in [
        " 0x401100/0x401200/P/-/-/1/COND/-  0x401300/0x401000/M/-/-/4/CALL/- ",
        " 0x10(/a)/0x20(/a)/P/-/-/1 ",
        " ABI:2    AX:0x1    BX:0x7f ",
        "       1b2a3c000",
        "       1b2a3c000 4K N/A",
    ] {
        for module in [" (/a)", ""] {
            let flat = format!("app 7 1.0: 5 cycles:            40c7e4 f+0x2c{module}{trailer}\n");
            assert_eq!(folded(flat.repeat(2), &[]).clean().stacks(), "app;f 10", "{flat}");
        }
        let chain = format!("app 7 1.0: 5 cycles:\n{}\n{trailer}\n", FRAMES.trim_end());
        assert_eq!(folded(chain.repeat(2), &[]).clean().stacks(), "app;main;f 10", "{chain}");
    }
    let bare = "app\n\t          40c7e4 f\n ABI:2    AX:0x1 \n";
    assert_eq!(folded(bare.repeat(2), &[]).clean().stacks(), "app;f 2");
}

#[test]
fn a_sample_of_one_line_is_cut_within_its_address() {
    let whole = "app 7 1.0: 5 cycles:            40c7e4 f (/a)\n";
    let cut = format!("{whole}{}", &whole[..whole.find("7e4").unwrap()]);
    assert_eq!(folded(cut, &[]).warns("cut off").stacks(), "app;f 5");
}

#[test]
fn a_first_sample_that_is_cut_within_a_module_is_left_out() {
    folded("app 7 1.0: 5 cycles:\n\t          40c7e4 f+0x2c (/bin/a", &[]).fails("cut off");
}

#[test]
fn a_first_sample_without_its_header_does_not_set_the_layout() {
    let text = FRAMES.to_owned() + &event("cycles", 5, "g").repeat(2);
    assert_eq!(folded(text, &[]).warns("2 times, first at line 1").stacks(), "app;g 10");
}

#[test]
fn a_command_with_a_colon_is_no_event_where_headers_are_bare() {
    for commands in [["app", "tmux: server", "tmux: server"], ["tmux: server", "app", "app"]] {
        let text: String = commands.iter().map(|name| format!("{name} 7\n{FRAMES}")).collect();
        let text = text + &format!("app 7\n{FRAMES}");
        assert_eq!(top(text, &[]).clean().cost("f", "samples"), (4, 4));
    }
}

#[test]
fn a_sample_has_its_own_stack_whatever_it_shares_with_the_last() {
    // Innermost first. A name may end in another, and `*` marks an inlined frame.
    let stacks =
        ["f b a main", "f xb a main", "f c b a main", "g a main", "f b* a main", "f c b* a main"];
    let text = |stack: &str| {
        let line = |name: &str| match name.strip_suffix('*') {
            Some(name) => format!("\t          401100 {name} (inlined)\n"),
            None => format!("\t          401100 {name} (/bin/app)\n"),
        };
        format!("app 7 1.0: 1 cycles:\n{}\n", stack.split(' ').map(line).collect::<String>())
    };
    let expected = |stack: &str| {
        let frames: Vec<_> = stack.rsplit(' ').filter(|name| !name.ends_with('*')).collect();
        format!("app;{}", frames.join(";"))
    };
    for first in stacks {
        for second in stacks {
            let mut lines = [first, second].map(expected);
            lines.sort();
            let whole = match &lines {
                [a, b] if a == b => format!("{a} 2"),
                [a, b] => format!("{a} 1 / {b} 1"),
            };
            let read = folded(text(first) + &text(second), &["--no-inline"]);
            assert_eq!(read.clean().stacks(), whole);
        }
    }
}
