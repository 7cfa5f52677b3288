//! Go's text profiles and goroutine dumps.

use crate::support::{folded, top};

const FRAMES: &str = "#\t0x11\tmain.dial+0x33\t\tmy shop/main.go:6\n#\t0x21\tmain.main+0x13d\tmy shop/main.go:13\n\n";
const RUNNING: &str = "goroutine 1 [running]:\nmain.main()\n\t/srv/main.go:9 +0x1d\n\n";
const WAITING: &str = "goroutine 6 [chan receive, 5 minutes, locked to thread]:\n\
    main.(*Cart[...]).Wait(0x0?, {0x1, 0x2})\n\t/srv/main.go:6 +0x1e\n\
    created by main.main in goroutine 1\n\t/srv/main.go:8 +0x11b\n\n";

#[test]
fn counts_of_any_name_add_up_and_keep_their_labels() {
    let text = format!(
        "db.conns profile: total 7\n4 @ 0x12\n{FRAMES}3 @ 0x12\n# labels: {{\"a\":\"\\u00e9\\\"\", \"b\":\"\"}}\n{FRAMES}"
    );
    assert_eq!(top(text.repeat(2), &[]).clean().cost("main.dial", "db.conns"), (14, 14));
    assert_eq!(folded(&text, &["--label", "a=é\""]).ok().stacks(), "main.main;main.dial 3");
    let spaced = top(text.replace('\t', "  "), &[]).clean();
    assert_eq!(spaced.function("main.dial")["file"], "my shop/main.go");
}

#[test]
fn heap_figures_are_scaled_by_half_the_headings_rate() {
    let heap = format!(
        "heap profile: 1: 1000 [2: 2000] @ heap/2000\n1: 1000 [2: 2000] @ 0x12\n{FRAMES}# runtime.MemStats\n# Alloc = 7\n"
    );
    let report = top(&heap, &[]).clean();
    // An object as large as the rate is sampled with odds of 1 - 1/e.
    assert_eq!((report.total("inuse_space"), report.total("alloc_space")), (1581, 3163));
    assert_eq!(report.json()["default_metric"], "inuse_space");
    top(heap.repeat(2), &[]).fails("second profile");
}

#[test]
fn only_an_old_gos_mutex_figures_are_scaled() {
    let mutex = |count| {
        let text = format!(
            "--- mutex:\ncycles/second=2000000000\nsampling period=1000\n800 {count} @ 0x12\n{FRAMES}"
        );
        top(text, &[]).clean().total("delay")
    };
    assert_eq!((mutex(3000), mutex(3)), (400, 400_000));
}

#[test]
fn a_cut_record_is_unlisted() {
    let text = format!(
        "goroutine profile: total 9\n4 @ 0x12\n{FRAMES}3 @ 0x12\n#\t0x11\tmain.dial+0x33\ta.go:6\n"
    );
    assert_eq!(
        folded(&text, &[]).warns("ends early").stacks(),
        "[unlisted] 5 / main.main;main.dial 4"
    );
    folded(text.repeat(2), &[]).fails("--salvage");
}

#[test]
fn a_goroutines_state_is_a_label_and_its_creator_is_no_frame() {
    let stacks =
        folded(format!("{RUNNING}{WAITING}{WAITING}"), &["--label-root", "state"]).clean().stacks();
    assert_eq!(stacks, "state=chan receive;main.(*Cart[...]).Wait 2 / state=running;main.main 1");
}

#[test]
fn what_a_crash_prints_around_its_goroutines_is_no_sample() {
    let crash = "fatal error: stack overflow\n\nruntime stack:\nruntime.throw({0x1, 0x2})\n\tpanic.go:1 +0x4 fp=0x1 sp=0x2 pc=0x3\n\n\
        goroutine 1 gp=0xc0 m=0 mp=0x5 [running]:\nmain.f(...)\n\ta.go:1\n...52 frames elided...\nmain.main()\n\ta.go:2 +0x1\n\n\
        goroutine 2 [running]:\n\tgoroutine running on other thread; stack unavailable\n\nrax    0xca\nexit status 2\n";
    assert_eq!(folded(crash, &[]).clean().stacks(), "[unknown] 1 / main.main;[truncated];main.f 1");
}

#[test]
fn a_log_may_stand_between_dumps_but_not_within_one() {
    let log = "served f(x)\nlistening on :8080\n";
    let between = format!("{log}{RUNNING}{WAITING}").repeat(2);
    assert_eq!(top(between, &[]).warns("4 times").total("goroutine"), 4);
    top(format!("{RUNNING}{log}{WAITING}"), &[]).fails("line 5");
    top(format!("{RUNNING}{WAITING}{}", WAITING.split_once('\n').unwrap().1), &[])
        .fails("in no goroutine");
    let cut = format!("{RUNNING}{}", &WAITING[..WAITING.find("main.go").unwrap()]);
    assert_eq!(folded(cut, &[]).warns("cut off").stacks(), "main.main 1");
}
