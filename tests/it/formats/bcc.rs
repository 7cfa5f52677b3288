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
    let noisy = top(OFF_CPU.replace("    main\n", "ready\n    main\n"), &[]).warns("line 7");
    assert_eq!(noisy.json(), top(OFF_CPU, &[]).json());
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
