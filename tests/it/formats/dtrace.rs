use crate::support::{folded, top};

fn record(frames: &[&str], count: u32) -> String {
    frames.iter().map(|frame| format!("              {frame}\n")).collect::<String>()
        + &format!("{count:17}\n\n")
}

#[test]
fn stacks_are_leaf_first_and_offsets_are_dropped() {
    let text = record(&["app`g+0x4", "app`f+0x1c"], 3) + &record(&["app`g+0x8", "app`f+0x2c"], 4);
    assert_eq!(folded(&text, &[]).clean().stacks(), "f;g 7");
    assert_eq!(top(&text, &[]).function("g")["module"], "app");
    assert_eq!(folded("app`g+0x4\napp`f+0x1c\n3\n", &[]).clean().stacks(), "f;g 3");
}

#[test]
fn a_plus_and_an_address_are_part_of_a_frame() {
    assert_eq!(
        folded(record(&["app`operator+", "0x1f00"], 2), &[]).clean().stacks(),
        "0x1f00;operator+ 2"
    );
}

#[test]
fn notices_are_not_frames() {
    let banner = "dtrace: script 'a.d' matched 1 probe\nCPU     ID    FUNCTION:NAME\n  0  64091     :tick-60s \n^C\n\n";
    assert_eq!(folded(banner.to_owned() + &record(&["app`f"], 1), &[]).clean().stacks(), "f 1");
    let drops = "dtrace: 9 aggregation drops on CPU 0\n".to_owned() + &record(&["app`f"], 1);
    assert_eq!(folded(drops, &[]).warns("lost a firing of a probe (9 times").stacks(), "f 1");
    folded(banner, &[]).fails("no samples");
}

#[test]
fn program_output_is_no_weight() {
    let text = "listening on port 8080\n".to_owned() + &record(&["app`f"], 1);
    assert_eq!(folded(text, &[]).warns("line 1").stacks(), "f 1");
}

#[test]
fn keys_come_before_or_after_the_frames() {
    assert_eq!(folded("              app`f\n  My App   3\n", &[]).clean().stacks(), "My App;f 3");
    let text = "  bash      812\n".to_owned() + &record(&["bash`f"], 2);
    assert_eq!(folded(text, &[]).clean().stacks(), "bash\u{2800}812;f 2");
}

#[test]
fn a_count_without_frames_keeps_its_weight() {
    assert_eq!(
        folded(record(&[], 5) + &record(&["app`f"], 1), &[]).clean().stacks(),
        "[unknown] 5 / f 1"
    );
}

#[test]
fn frames_without_a_count_are_warned_of() {
    let text = record(&["app`f"], 1) + "              app`g\n";
    assert_eq!(folded(text, &[]).warns("line 4").stacks(), "f 1");
}

#[test]
fn the_kernel_is_on_top_in_either_order_of_keys() {
    let (kernel, user) =
        ("              zfs`sync\n              unix`trap\n", "              libc.so.1`fsync\n");
    for text in [format!("{kernel}\n{user}    2\n"), format!("{user}\n{kernel}    2\n")] {
        assert_eq!(folded(text, &[]).clean().stacks(), "fsync;trap;sync 2");
    }
}

#[test]
fn a_histogram_counts_its_events() {
    let text = "              app`f\n\n           value  ------ Distribution ------ count\n               8 |        0\n              16 |@@@@@@  3\n              32 |@@      1\n\n";
    assert_eq!(folded(text.repeat(2), &[]).clean().stacks(), "f 8");
}

#[test]
fn rust_names_are_decoded_before_they_are_escaped() {
    let text = record(&["app`Vec$LT$T$GT$::push", "app`_RINvCs1_3app3sumAhj4_EB2_"], 1);
    assert_eq!(folded(&text, &[]).clean().stacks(), "app::sum::<[u8: 4]>;Vec<T>::push 1");
    assert_eq!(
        folded(&text, &["--no-demangle"]).stacks(),
        "_RINvCs1_3app3sumAhj4_EB2_;Vec$LT$T$GT$::push 1"
    );
}

#[test]
fn a_sum_may_be_negative() {
    let text = "              app`g\n               -3\n\n".to_owned() + &record(&["app`h"], 4);
    assert_eq!(top(&text, &[]).clean().cost("g", "samples"), (-3, -3));
    folded(text, &[]).fails("negative");
}

#[test]
fn a_stack_that_lost_its_count_does_not_join_the_next() {
    let whole = record(&["app`a"], 1) + &record(&["app`b"], 2);
    let (stray, kernel) = ("              app`stray\n", "              unix`trap\n\n");
    let last = record(&["app`c"], 4);
    for (damaged, kept) in [
        (format!("{stray}\n{last}"), "c 4"),
        (format!("{kernel}{stray}\n{last}"), "c 4"),
        (format!("{stray}\n{kernel}{last}"), "c;trap 4"),
    ] {
        folded(format!("{whole}{damaged}"), &[]).fails("line 7");
        let run = folded(format!("{whole}{damaged}"), &["--salvage"])
            .warns("no count (1 time, at line 7)");
        assert_eq!(run.stacks(), format!("a 1 / b 2 / {kept}"));
    }
    let keyed = format!("  sh\n{last}  vi\n{stray}  cc\n{last}");
    assert_eq!(folded(keyed, &["--salvage"]).warns("no count").stacks(), "cc;c 4 / sh;c 4");
}

#[test]
fn lost_counts_are_found_among_many_records_and_among_pairs_of_stacks() {
    for kernel in ["", "              genunix`read\n\n"] {
        let whole = kernel.to_owned() + &record(&["app`f"], 2);
        let stray = format!("{kernel}              app`stray\n\n");
        let text = (whole.repeat(5) + &stray + &whole).repeat(3);
        let stack = if kernel.is_empty() { "f 36" } else { "f;read 36" };
        assert_eq!(folded(text, &["--salvage"]).warns("no count (3 times").stacks(), stack);
    }
}

#[test]
fn two_stacks_are_one_key_if_they_share_no_module() {
    for (kernel, name) in [("nt`Trap", "Trap"), ("0xffffff8000123456", "0xffffff8000123456")] {
        let text = record(&["0x10"], 1).repeat(9)
            + &format!("              {kernel}\n\n")
            + &record(&["0x10"], 2);
        assert_eq!(folded(text, &[]).clean().stacks(), format!("0x10 9 / 0x10;{name} 2"));
    }
}

#[test]
fn program_output_that_looks_like_a_key_or_a_count_is_neither() {
    let stacks = record(&["app`g", "app`f"], 3) + &record(&["app`f"], 4);
    for text in [
        format!("  requests served  5000\n\n{stacks}"),
        format!("   Compiling shop v0.1.0\n\n{stacks}"),
        format!("{stacks}  httpd                                   5000\n"),
    ] {
        assert_eq!(folded(&text, &[]).warns("1 time").stacks(), "f 4 / f;g 3", "{text}");
    }
    for line in ["42", "total   42", "               3x"] {
        folded(stacks.replacen("app`g\n", &format!("app`g\n{line}\n"), 1), &[]).fails("line 2");
    }
    let own_layout = "              app`f\n3\n\n".repeat(2);
    assert_eq!(folded(own_layout, &[]).clean().stacks(), "f 6");
}

#[test]
fn a_probes_id_is_no_count_when_its_row_is_cut() {
    let heading = "CPU     ID                    FUNCTION:NAME\n";
    for row in ["  1", "  1  714", "  1  71402                "] {
        let text = record(&["app`f"], 2) + heading + row;
        assert_eq!(folded(text, &[]).warns("cut off").stacks(), "f 2");
    }
}

#[test]
fn aggregations_in_a_layout_of_their_own_are_no_damage() {
    let usual = record(&["app`f"], 1).repeat(3);
    for (text, stacks) in [
        (format!("{usual}              app`g\n300\n\n"), "f 3 / g 300"),
        (format!("  httpd\n{usual}"), "f 2 / httpd;f 1"),
        (
            "              app`f\n  sh 9\n\n".repeat(2) + "  sched 5\n",
            "sched;[unknown] 5 / sh;f 18",
        ),
        (
            format!("{usual}              0xfffffffffb80\n\n{}", record(&["0xfffffd7fff20"], 2)),
            "0xfffffd7fff20;0xfffffffffb80 2 / f 3",
        ),
    ] {
        assert_eq!(folded(text, &[]).clean().stacks(), stacks);
    }
}

#[test]
fn a_bar_at_the_margin_ends_no_block() {
    let text = format!("  httpd\n8 |@@ 3\n\n{}", record(&["app`f"], 2)).repeat(3);
    for size in 1..text.len() {
        let options = profconv::ReadOptions::new()
            .tolerance(profconv::Tolerance::Salvage)
            .block_size(size.try_into().unwrap());
        let profile = options.read_from(std::io::Cursor::new(text.clone()), "in").unwrap();
        let mut stacks = Vec::new();
        profconv::write(&profile, profconv::OutputFormat::Folded, &mut stacks).unwrap();
        assert_eq!(stacks, b"httpd;f 6\n", "{size}");
    }
}

#[test]
fn a_number_that_frames_follow_at_once_is_a_key() {
    let keyed = |key: u32, count| format!("{key:17}\n{}\n", record(&["app`f"], count).trim_end());
    let text = keyed(512, 2) + &keyed(64, 5) + &keyed(4096, 1);
    assert_eq!(folded(text, &[]).clean().stacks(), "4096;f 1 / 512;f 2 / 64;f 5");
}

#[test]
fn blank_lines_may_have_been_lost() {
    let text = (record(&["app`f"], 2) + &record(&["app`g"], 3)).replace("\n\n", "\n");
    assert_eq!(folded(text, &[]).clean().stacks(), "f 2 / g 3");
}

#[test]
fn titled_aggregations_are_not_summed() {
    let text = format!("Calls:\n\n{}Bytes:\n\n{}", record(&["app`f"], 3), record(&["app`f"], 900));
    folded(text, &[]).fails("line 6").fails("each aggregation");
}

#[test]
fn a_helpers_note_gives_the_interpreters_frame_its_line() {
    let report = top(record(&["py`Eval+0x1", "  [ shop.py:7 (grow) ]"], 20), &["--lines"]).clean();
    assert_eq!(
        [report.cost("Eval", "samples"), report.cost("grow", "samples")],
        [(20, 20), (0, 20)]
    );
    let line = &report.json()["lines"][0];
    assert_eq!((line["file"].as_str(), line["line"].as_i64()), (Some("shop.py"), Some(7)));
}
