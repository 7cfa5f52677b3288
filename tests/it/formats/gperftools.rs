use crate::support::{convert, folded, top};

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
        assert_eq!(run.stacks(), "0xf;0x20 1000 / 0xf;0x30 250");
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
    assert_eq!(run.warns("cut off").stacks(), "0xf;0x20 1000");
}

#[test]
fn a_damaged_record_is_no_cut_tail() {
    for damage in [&[1, u64::MAX][..], &[0, 0, 0, 0], &[1, 3, 0x30, 0, 0], &[1, 40]] {
        let input = words(&[&CPU[..9], damage, &CPU[9..]].concat(), 8, false);
        folded(&input, &[]).fails("byte 72").fails("--salvage");
        assert_eq!(folded(input, &["--salvage"]).warns("bad record").stacks(), "0xf;0x20 1000");
    }
}

#[test]
fn a_garbled_line_of_the_memory_map_is_refused() {
    let map = "0-20 r-xp 00000000 08:02 17 /app\n20-30 r-xp 0000xxxxxxx7 /a.so\n30-40: /b.so\n";
    folded([&words(CPU, 8, false)[..], map.as_bytes()].concat(), &[]).fails("memory map");
    folded(format!("--- contention:\n1 1 @ 0x21\nMAPPED_LIBRARIES:\n{map}"), &[]).fails("line 5");
}

#[test]
fn pprof_output_leaves_addresses_for_pprof_to_look_up() {
    let map = b"0-40 r-xp 00001000 08:02 17 /srv/app\n";
    let output = convert([&words(CPU, 8, false)[..], map].concat(), "pprof", &[]).clean().stdout;
    assert_eq!(top(&output, &[]).clean().function("0xf")["module"], "/srv/app");
    let mut protobuf = Vec::new();
    std::io::copy(&mut flate2::read::GzDecoder::new(&output[..]), &mut protobuf).unwrap();
    assert!(!String::from_utf8_lossy(&protobuf).contains("0x"), "an address has a function");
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
    let timed =
        "--- contention:\ncycles/second=2000000000\nsampling period=5\n100 2 @ 0x1\n# 0x0 f\n";
    let report = top(timed, &[]).clean();
    assert_eq!((report.total("contentions"), report.total("delay")), (10, 250));
    assert_eq!(top("--- contention:\n100 2 @ 0x1\n", &[]).clean().total("cycles"), 100);
}

#[test]
fn only_an_old_gos_mutex_figures_are_scaled() {
    let mutex = |rows: &str| top(format!("--- mutex:\nsampling period=100\n{rows}"), &[]);
    assert_eq!(mutex("7 300 @ 0x2\n9 100 @ 0x3\n").clean().total("contentions"), 400);
    assert_eq!(mutex("7 300 @ 0x2\n9 1 @ 0x3\n").clean().total("contentions"), 30_100);
    assert_eq!(mutex("7 300 @ 0x2\n").warns("Go 1.20").total("contentions"), 300);
}

#[test]
fn other_text_is_damage_only_within_the_profile() {
    let heading = "goroutine profile: total 3\n";
    let framed = folded(format!("starting\n{heading}3 @ 0x2\n"), &[]);
    assert_eq!(framed.warns("before the heading").stacks(), "0x1 3");
    folded(format!("{heading}oops\n3 @ 0x2\n"), &[]).fails("line 2");
    folded(format!("{heading}3 @ 0x2\n").repeat(2), &[]).fails("second profile");
}

#[test]
fn what_the_heading_holds_beyond_the_rows_is_unlisted() {
    let heap = |totals| format!("heap profile: {totals} @ heapprofile\n1: 10 [2: 20] @ 0x2\n");
    let report = top(heap("3: 50 [9: 90]"), &[]).warns("heading's total");
    assert_eq!(report.cost("[unlisted]", "inuse_space"), (40, 40));
    assert_eq!(report.cost("[unlisted]", "alloc_objects"), (7, 7));
    // Go adds one byte to keep the two totals apart.
    assert_eq!(top(heap("1: 10 [2: 21]"), &[]).clean().total("alloc_space"), 20);
}

#[test]
fn a_row_with_no_line_break_may_be_cut() {
    let input = "--- contention:\n7 1 @ 0x401200\n5 1 @ 0x401300 0x4011";
    assert_eq!(top(input, &[]).warns("cut off").total("cycles"), 7);
}

#[test]
fn a_java_name_that_is_cut_short_is_not_believed() {
    let binary = words(&[0, 3, 1, 10, 0, 2, 2, 7, 8, 0, 1, 0], 4, false);
    let text = b"--- contentionz 1 ---\n 20 2 @ 0x7 0x8\n\n".to_vec();
    for rows in [binary, text] {
        let with = |names: &str| folded([&rows, names.as_bytes()].concat(), &[]);
        assert_eq!(with(" 0x7 a.B.fib (B.java:12)\n 0x8 VM\n").clean().stacks(), "VM;a.B.fib 20");
        assert_eq!(with(" 0x8 VM\n").warns("symbols end").stacks(), "VM;0x7 20");
        assert_eq!(with(" 0x8 VM\n 0x7 a.B.fib (B.j").warns("cut off").stacks(), "VM;0x7 20");
    }
}

#[test]
fn a_garbled_setting_is_reported() {
    folded("--- contention:\nxsampling period = 10\n40 3 @ 0x10\n", &[]).fails("line 2");
}

#[test]
fn a_second_cpu_profile_in_one_file_is_not_passed_over() {
    folded(words(CPU, 8, false).repeat(2), &[]).fails("a second profile");
}
