use crate::support::{folded, run, top};

const OFF_CPU: &str = include_str!("../../../golden/bcc/offcputime.txt");
const STACKCOUNT: &str = include_str!("../../../golden/bcc/stackcount.txt");

#[test]
fn the_banner_gives_the_unit() {
    assert_eq!(top(OFF_CPU, &[]).clean().cost("schedule", "time"), (1520, 1520));
    let without_banner = OFF_CPU.split_once('\n').unwrap().1;
    assert_eq!(top(without_banner, &[]).clean().total("samples"), 1520);
}

#[test]
fn addresses_offsets_and_threads_are_not_frames() {
    assert_eq!(folded(STACKCOUNT, &[]).clean().stacks(), "main;vfs_read 5");
    let old = "Tracing off-CPU time (us) by kernel stack\n    schedule\n    sshd\n        7\n";
    assert_eq!(folded(old, &[]).clean().stacks(), "schedule 7");
}

#[test]
fn a_wakers_stack_is_read_either_way_round() {
    for frames in ["wake\n    ret_from_fork", "ret_from_fork\n    wake"] {
        let text =
            format!("    target:          a\n    {frames}\n    waker:           b\n        9\n");
        assert_eq!(folded(text, &["--metric", "time"]).clean().stacks(), "ret_from_fork;wake 9");
    }
}

#[test]
fn the_waker_stands_on_the_blocked_stack() {
    let text = "    waker:           b 2\n    write\n    wake\n    --               --\n    \
        schedule\n    read\n    target:          a 1\n        9\n";
    for text in [text.to_owned(), text.replace("--", "-")] {
        assert_eq!(folded(text, &[]).clean().stacks(), "read;schedule;--;write;wake 9");
    }
}

#[test]
fn damage_costs_only_its_own_lines() {
    let cut = &OFF_CPU[..OFF_CPU.find("[Missed").unwrap()];
    assert_eq!(top(cut, &[]).warns("cut off").total("time"), 1500);
    let noisy = OFF_CPU.replace("    main\n", "ready\n    main\n");
    top(&noisy, &[]).fails("line 7");
    assert_eq!(top(&noisy, &["--salvage"]).warns("line 7").total("time"), 1520);
    for count in ["        15OO\n", ""] {
        top(OFF_CPU.replace("        1500\n", count), &[]).fails("--salvage");
    }
    assert_eq!(top(format!("{OFF_CPU}done\n"), &[]).warns("line 17").total("time"), 1520);
}

#[test]
fn dtrace_stacks_are_not_claimed() {
    let is_bcc = |text: &str| run(text, &["info", "-", "--json"]).text().contains("\"bcc\"");
    assert!(is_bcc("  read\n  main\n    3\n"));
    assert!(!is_bcc("  libc`read\n  app`main\n    3\n"));
    assert!(!is_bcc("  read+0x4\n  main+0x1c\n    3\n"));
    assert!(!is_bcc("dtrace: script 'a.d' matched 1 probe\n  read\n  main\n    3\n"));
    assert!(!is_bcc("              read\n              main\n                3\n"));
}

#[test]
fn an_address_is_no_count_when_its_line_is_cut() {
    let cut_after = |address: &str| &STACKCOUNT[..STACKCOUNT.find(address).unwrap() + 6];
    assert_eq!(folded(cut_after("401034"), &[]).warns("cut off").stacks(), "main;vfs_read 2");
    folded(cut_after("401028"), &[]).fails("no samples");
}

#[test]
fn libbpf_tools_print_numbers_addresses_and_modules() {
    let text = "Sampling at 49 Hertz of all threads by user + kernel for 5 secs.\n    \
        #0  0xffffffff81000a01 vfs_read+0x1\n    #1  0x00007f0000001000 (/lib/z.so+0x1000)\n    \
        #2  0x0000000000401028 main+0x28 (/bin/app+0x1028)\n    -                app (41)\n        12\n";
    assert_eq!(folded(text, &[]).clean().stacks(), "main;[z.so];vfs_read 12");
    assert_eq!(top(text, &[]).function("main")["module"], "/bin/app");
    let wakeup = "Tracing blocked time (us) by kernel stack\n\n\ttarget:          a\n\t\
        ffffffff81000a01 wake+0x1\n\t          waker: b\n\t9\n";
    assert_eq!(folded(wakeup, &["--thread", "b"]).clean().stacks(), "wake 9");
}

#[test]
fn code_without_a_symbol_keeps_its_module() {
    let text = "    [unknown] [libz.so.1]\n    main+0x20 [app]\n    -                app (41)\n        3\n";
    assert_eq!(top(text, &[]).clean().function("[unknown]")["module"], "libz.so.1");
}

#[test]
fn stacks_that_could_not_be_stored_are_lost_unless_their_weight_is_there() {
    let kind = |text: &str| {
        let text = format!("{text}WARNING: 3 stack traces could not be displayed.\n");
        run(text, &["info", "-", "--json"]).json()["warnings"][0]["kind"].clone()
    };
    assert_eq!([kind(OFF_CPU), kind(STACKCOUNT)], ["note", "lost"]);
}

#[test]
fn a_pasted_banner_gives_the_unit_too() {
    let pasted = OFF_CPU.replacen(" (us)", "\u{a0}(us)", 1);
    assert_eq!(top(pasted, &[]).clean().total("time"), 1520);
}
