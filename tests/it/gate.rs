//! The gate of `diff` never passes on what it did not measure.

use serde_json::json;

use crate::support::Folder;

const GATE: &str = "diff old new --fail-above 5";

fn pair(old: &str, new: &str) -> Folder {
    Folder::with(&[("old", old), ("new", new)])
}

/// One sample of `perf script`, with its frames from the innermost.
fn sample(task: &str, cycles: u32, module: &str, frames: &str) -> String {
    let frames = frames.split(' ').map(|name| format!("\t4010 {name} ({module})\n"));
    format!("{task} 1.000000: {cycles} cycles:\n{}\n", frames.collect::<String>())
}

fn work(cycles: u32) -> String {
    sample("app 7/7", cycles, "/app", "load main")
}

fn swapper(cycles: u32, frames: &str) -> String {
    sample("swapper 0/0", cycles, "[kernel.kallsyms]", frames)
}

/// Requires exit code 1, and the reason both on stderr and in the report.
#[track_caller]
fn is_inconclusive(folder: &Folder, options: &str, words: &str) {
    let run = folder.run(format!("{GATE} --json {options}").trim_end());
    assert_eq!(run.code, 1, "{}", run.stderr);
    assert!(run.stderr.contains(words), "{}", run.stderr);
    assert_eq!(run.json()["verdict"], "inconclusive");
    assert!(run.json()["doubts"].to_string().contains(words), "{}", run.text());
}

#[test]
fn the_verdict_opens_every_style() {
    let folder = pair("m;parse 100\nm;save 30\n", "m;parse 130\nm;save 30\n");
    let failed = "Failed: the total, idle aside, grew by 30.00%; the limit is 5%\n";
    let run = |style: &str| folder.run(&format!("{GATE} --focus parse {style}"));
    assert!(run("--wide").text().starts_with(failed));
    let markdown = run("--markdown").text();
    assert!(markdown.starts_with(&format!("## {failed}")), "{markdown}");
    assert!(markdown.contains("- Filters: ") && markdown.contains("parse"));
    let report = run("--json");
    assert_eq!(report.code, 3);
    assert!(report.text().starts_with("{\n  \"verdict\": \"failed\""));
    assert_eq!(
        report.json()["regressions"],
        json!([{"name": "[total]", "cost": "total", "old": 100.0, "new": 130.0, "percent": 30.0}])
    );
    let passed = folder.run("diff old new --fail-above 30 --json").clean().json();
    assert_eq!((&passed["verdict"], &passed["regressions"]), (&json!("passed"), &json!([])));
    assert!(folder.run("diff old new --json").json().get("verdict").is_none());
}

#[test]
fn damage_that_may_hide_weight_is_never_passed() {
    let whole = "m;a 10\nm;b 10\nm;c 10\n";
    is_inconclusive(&pair(whole, "m;a 10\nm;b 10\nm;c"), "", "weight may be missing");
    is_inconclusive(&pair("m;a 10\nm;b 10\nm;c", whole), "", "weight may be missing");
    is_inconclusive(&pair(whole, "m;a 10\nm;b 4,000\nm;c 10\n"), "--salvage", "weight may be");
    pair(whole, &format!("$ cat new\n{whole}")).run(GATE).ok();
}

#[test]
fn a_recorder_may_lose_one_sample_in_a_hundred() {
    let lossy = |lost: u32| {
        let notice = format!("app 7/7 1.000000: PERF_RECORD_LOST lost {lost}\n");
        pair(&work(1).repeat(99), &format!("{}{notice}{}", work(1).repeat(98), work(1)))
    };
    lossy(1).run(GATE).ok();
    is_inconclusive(&lossy(2), "", "1.98% of its samples");
}

#[test]
fn a_side_with_no_work_is_never_passed() {
    is_inconclusive(&pair("f 10\n", "(idle) 10\n"), "", "new: no `samples` is left");
    is_inconclusive(&pair("m;f 10\nm;g 1\n", "m;g 1\n"), "--ignore g", "new: no `samples`");
}

#[test]
fn a_filter_must_match_on_both_sides() {
    let folder = pair("m;parse 100\nm;gc 5\n", "m;parse 100\nm;cache 5\n");
    is_inconclusive(&folder, "--focus prase", "`prase` matches nothing on either side");
    is_inconclusive(&folder, "--focus parse --focus gc", "`gc` matches nothing on the new side");
    is_inconclusive(&folder, "--ignore cache", "`cache` matches nothing on the old side");
}

#[test]
fn a_flat_table_cannot_be_focused() {
    let table = |parse: u32| {
        format!(
            "Exclusive function elapsed times (us),\n   FILE TYPE NAME TOTAL\n   \
             a.py func load 200\n   a.py func parse {parse}\n   - total - {}\n",
            parse + 200
        )
    };
    is_inconclusive(&pair(&table(700), &table(7000)), "--focus load", "flat table");
}

#[test]
fn normalized_totals_are_judged_only_in_part() {
    let folder = pair("m;parse 100\nm;load 100\n", "m;parse 300\nm;load 100\n");
    is_inconclusive(&folder, "--normalize", "normalized");
    is_inconclusive(&folder, "--normalize --focus ^m$", "normalized");
    // The share of parse goes from a half to three quarters.
    assert!(folder.run(&format!("{GATE} --normalize --focus parse")).stderr.contains("by 50.00%"));
}

#[test]
fn a_metric_that_is_zero_is_not_replaced() {
    let heap = |objects: u32| {
        let figures = format!("{objects}: {} [100: 6400] @", objects * 64);
        format!("heap profile: {figures} heapprofile\n{figures} 0x401000 0x402000\n")
    };
    is_inconclusive(&pair(&heap(0), &heap(50)), "", "zero throughout");
    is_inconclusive(&pair(&heap(0), &heap(0)), "", "zero throughout");
    pair(&heap(0), &heap(50)).run(&format!("{GATE} --metric alloc_space")).ok();
}

#[test]
fn counts_far_from_the_other_side_are_in_another_unit() {
    is_inconclusive(&pair("app;main;load 1000000\n", &work(9_999)), "", "100 times apart");
    is_inconclusive(&pair("app;main;load 10\n", &work(1_001)), "", "100 times apart");
    is_inconclusive(&pair("f 1000\n", "f 9\n"), "", "100 times apart");
    pair("app;main;load 1000000\n", &work(10_000)).run(GATE).ok();
    assert_eq!(pair("f 1\n", "f 900\n").run(GATE).code, 3);
}

#[test]
fn sums_of_unequal_numbers_of_files_are_not_compared() {
    let folder = Folder::with(&[("old/1", "f 100\n"), ("old/2", "f 102\n"), ("new/1", "f 130\n")]);
    folder.run("diff old new").warns("the sum of 2 profiles");
    is_inconclusive(&folder, "", "the sum of 2 profiles");
    assert!(folder.run(&format!("{GATE} --average")).stderr.contains("by 28.71%"));
}

#[test]
fn a_whole_baseline_is_not_compared_with_one_thread() {
    let new = work(2000) + &sample("app 7/8", 3000, "/app", "parse");
    let folder = pair("app;main;load 1000\napp;parse 3000\n", &new);
    folder.run(&format!("{GATE} --main-thread")).fails("which process or thread");
}

#[test]
fn idle_is_the_idle_loop_and_not_what_interrupts_it() {
    let grows = |more: &dyn Fn(u32) -> String| {
        pair(&(work(1000) + &more(100)), &(work(1000) + &more(7000))).run(GATE).code == 3
    };
    for (frames, is_work) in [
        ("intel_idle cpuidle_enter do_idle", false),
        ("menu_select do_idle cpu_startup_entry", false),
        ("mwait_idle_with_hints", false),
        ("[unknown]", false),
        ("tcp_v4_rcv __do_softirq asm_common_interrupt cpuidle_enter do_idle", true),
        ("tick_sched_timer asm_sysvec_apic_timer_interrupt native_safe_halt do_idle", true),
        ("net_rx_action el1h_64_irq arch_cpu_idle do_idle", true),
        ("tcp_v4_rcv", true),
    ] {
        assert_eq!(grows(&|cycles| swapper(cycles, frames)), is_work, "{frames}");
    }
    for (stack, is_work) in [
        ("swapper;cpu_startup_entry;do_idle;menu_select", false),
        ("swapper/3;do_idle", false),
        ("swapper", false),
        ("swapper;do_idle;asm_common_interrupt;tcp_v4_rcv", true),
        ("app;main;do_idle;parse", true),
        ("app;main;cpu_idle", true),
        ("app;main;swapper", true),
    ] {
        let [old, new] = [100, 7000].map(|count| format!("app;load 1000\n{stack} {count}\n"));
        assert_eq!(pair(&old, &new).run(GATE).code == 3, is_work, "{stack}");
    }
}
