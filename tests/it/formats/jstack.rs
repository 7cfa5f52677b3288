//! Java thread dumps: what counts as a sample, and where a log's text may stand.

use crate::support::{folded, top};

const START: &str =
    "2026-03-04 10:11:12\nFull thread dump OpenJDK 64-Bit Server VM (17 mixed mode):\n\n";
const MAIN: &str = "\"main\" #1 prio=5 tid=0x7f nid=0x10 runnable\n   java.lang.Thread.State: RUNNABLE\n\
    \tat Shop.fib(Shop.java:4)\n\t- locked <0x69> (a java.lang.Object)\n\tat Shop.main(Shop.java:9)\n\n";
const END: &str =
    "\"VM Thread\" os_prio=0 tid=0x7f nid=0x11 runnable\n\nJNI global refs: 4, weak refs: 0\n\n";

#[test]
fn dumps_add_up_and_a_deadlock_report_does_not() {
    let report = "Found one Java-level deadlock:\n=====\n\"main\":\n\tat Shop.fib(Shop.java:4)\n\nFound 1 deadlock.\n";
    let dumps = format!("{START}{MAIN}{END}{report}").repeat(3);
    assert_eq!(folded(dumps, &[]).clean().stacks(), "Shop.main;Shop.fib 3");
}

#[test]
fn the_state_is_a_label() {
    let waiting = MAIN.replace("RUNNABLE", "WAITING (parking)").replace("fib", "nap");
    let dump = format!("{START}{MAIN}{END}{START}{waiting}{END}");
    assert_eq!(folded(dump, &["--label", "state=WAITING"]).ok().stacks(), "Shop.main;Shop.nap 1");
}

#[test]
fn a_log_may_stand_between_dumps_but_not_within_one() {
    let log = "java.io.IOException: gone\n\tat Shop.save(Shop.java:7)\n";
    let between = folded(format!("{log}{START}{MAIN}{END}{log}{START}{MAIN}{END}{log}"), &[]);
    assert_eq!(between.warns("6 times").stacks(), "Shop.main;Shop.fib 2");
    let within = format!("{START}{MAIN}{log}{MAIN}{END}");
    folded(&within, &[]).fails("line 10").fails("--salvage");
    assert_eq!(folded(within, &["--salvage"]).ok().stacks(), "Shop.main;Shop.fib 2");
    folded(log, &[]).fails("no known format");
}

#[test]
fn a_cut_thread_is_left_out_and_a_cut_in_the_middle_is_damage() {
    let cut = format!("{START}{MAIN}{}", &MAIN[..MAIN.find("\t- locked").unwrap()]);
    assert_eq!(folded(&cut, &[]).warns("cut off").stacks(), "Shop.main;Shop.fib 1");
    folded(format!("{cut}{START}{MAIN}{END}"), &[]).fails("breaks off");
}

#[test]
fn every_spelling_of_a_frame_gives_the_same_name() {
    for dump in [
        "\"a \"b\" c\" #3 daemon prio=5\n\tat a.Shop$$Lambda$1/0x0800.run(app@1.0/Shop.java:4)\n",
        "\"a\" Id=3 RUNNABLE\n\tat app//a.Shop$$Lambda$7/1234.run(Unknown Source)\n",
        "#21 \"\" virtual\n      app@1.0/a.Shop$$Lambda/0x0800.run(Shop.java:4)\n",
        "Thread 12: (state = IN_JAVA)\n - a.Shop$$Lambda$1+0x0800.run() @bci=4, line=4 (Compiled frame)\n",
    ] {
        assert_eq!(top(dump, &[]).clean().cost("a.Shop$$Lambda.run", "samples"), (1, 1), "{dump}");
    }
}

#[test]
fn a_virtual_thread_stands_on_its_carrier() {
    let dump = "\"worker\" #2 daemon\n   Carrying virtual thread #9\n\tat A.resume(A.java:1)\n\tat A.run(A.java:2)\n\
        \x20  Mounted virtual thread #9\n\tat B.fib(B.java:1)\n\tat B.run(B.java:2)\n\t...\n";
    assert_eq!(folded(dump, &[]).clean().stacks(), "A.run;A.resume;[truncated];B.run;B.fib 1");
}
