use crate::support::{folded, top};

fn words(words: &[u64], width: usize, is_big_endian: bool) -> Vec<u8> {
    let encode = |word: &u64| {
        if is_big_endian {
            word.to_be_bytes()[8 - width..].to_vec()
        } else {
            word.to_le_bytes()[..width].to_vec()
        }
    };
    words.iter().flat_map(encode).collect()
}

const CPU: &[u64] = &[0, 3, 0, 250, 0, 4, 2, 0x20, 0x10, 1, 3, 0x30, 0x30, 0x10, 0, 1, 0];

#[test]
fn cpu_profiles_of_any_machine_agree() {
    for (width, is_big_endian) in [(4, false), (4, true), (8, false), (8, true)] {
        let run = folded(words(CPU, width, is_big_endian), &[]).clean();
        assert_eq!(run.stacks(), "0x10;0x20 1000 / 0x10;0x30 250");
    }
}

#[test]
fn modules_come_from_the_memory_map() {
    let map = b"build=/srv\n20-30 r-xp 00000000 08:02 17  $build/my app\n";
    let report = top([&words(CPU, 8, false)[..], map].concat(), &[]).clean();
    assert_eq!(report.function("0x20")["module"], "/srv/my app");
    assert!(report.function("0x30")["module"].is_null());
}

#[test]
fn a_cut_cpu_profile_keeps_its_complete_records() {
    let run = folded(&words(CPU, 8, false)[..100], &[]);
    assert_eq!(run.warns("cut off").stacks(), "0x10;0x20 1000");
    let run = folded(words(&[&CPU[..9], &[1, u64::MAX]].concat(), 8, false), &[]);
    assert_eq!(run.warns("impossible length").stacks(), "0x10;0x20 1000");
}

#[test]
fn java_profiles_name_their_addresses() {
    let samples = words(&[0, 3, 1, 10, 0, 2, 3, 7, 7, 8, 0, 1, 0], 4, false);
    let names = b" 0x7 a.B.fib (B.java:12)\n 0x8 VM\n";
    let run = folded([&samples[..], names].concat(), &[]).clean();
    assert_eq!(run.stacks(), "VM;a.B.fib;a.B.fib 20");
    let locks = "--- contentionz 1 ---\nformat = java\nresolution = microseconds\n\
        sampling period = 100\n 7 2 @ 0x3\n\n 0x3 a.B.lock (B.java:5)\n";
    assert_eq!(top(locks, &[]).clean().cost("a.B.lock", "delay"), (700, 700));
}

#[test]
fn sampled_heaps_are_scaled_up() {
    // 1 / (1 - e^-1) = 1.58198
    for (kind, objects, bytes) in
        [("heap_v2/1000", 15, 15_819), ("heap/2000", 15, 15_819), ("growthz", 10, 10_000)]
    {
        let input =
            format!("heap profile: 10: 10000 [10: 10000] @ {kind}\n10: 10000 [10: 10000] @ 0x1\n");
        let report = top(input, &[]).clean();
        assert_eq!((report.total("objects"), report.total("space")), (objects, bytes));
    }
}

#[test]
fn cycles_are_time_only_with_a_clock_rate() {
    let timed = "--- mutex:\ncycles/second=2000000000\nsampling period=5\n100 2 @ 0x1\n# 0x0 f\n";
    let report = top(timed, &[]).clean();
    assert_eq!((report.total("contentions"), report.total("delay")), (10, 250));
    assert_eq!(top("--- contention:\n100 2 @ 0x1\n", &[]).clean().total("cycles"), 100);
}

#[test]
fn damaged_text_gives_one_warning() {
    let heading = "goroutine profile: total 3\n";
    for (input, warning) in [
        (format!("starting\n{heading}3 @ 0x1\n"), "before the heading"),
        (format!("{heading}oops\n3 @ 0x1\n"), "not figures"),
        ("goroutine profile: total 5\n3 @ 0x1\n".to_owned(), "heading's total"),
    ] {
        assert_eq!(folded(input, &[]).warns(warning).stacks(), "0x1 3");
    }
    folded(format!("{heading}3 @ 0x1\n").repeat(2), &[]).fails("second profile");
}

#[test]
fn a_row_that_ends_in_part_of_an_address_is_cut() {
    let input = "--- contention:\n7 1 @ 0x401200 0x7f0000001000\n5 1 @ 0x401300 0x401100";
    assert_eq!(top(input, &[]).clean().total("cycles"), 12);
    for lost in ["0", "1100", " 0x401300 0x401100"] {
        let cut = input.strip_suffix(lost).unwrap();
        assert_eq!(top(cut, &[]).warns("cut off").total("cycles"), 7);
    }
}

#[test]
fn a_java_name_that_is_cut_short_is_not_believed() {
    let binary = words(&[0, 3, 1, 10, 0, 2, 2, 7, 8, 0, 1, 0], 4, false);
    let text = b"--- contentionz 1 ---\n 20 2 @ 0x7 0x8\n\n".to_vec();
    for rows in [binary, text] {
        let with = |names: &str| folded([&rows, names.as_bytes()].concat(), &[]);
        assert_eq!(with(" 0x7 a.B.fib (B.java:12)\n 0x8 VM").clean().stacks(), "VM;a.B.fib 20");
        assert_eq!(with(" 0x7 a.B.f").warns("cut off").stacks(), "0x8;0x7 20");
        assert_eq!(with(" 0x8 VM\n 0x7 a.B.fib (B.j").warns("cut off").stacks(), "VM;0x7 20");
    }
}

#[test]
fn a_garbled_setting_is_reported() {
    folded("--- contention:\nxsampling period = 10\n40 3 @ 0x10\n", &[]).warns("line 2");
}

#[test]
fn a_second_cpu_profile_in_one_file_is_not_passed_over() {
    folded(words(CPU, 8, false).repeat(2), &[]).fails("a second profile");
}
