//! Work under a cap on address space.

use super::limits::many_events;
use crate::support::{Folder, Run, binary};

fn run(folder: &Folder, megabytes: u32, args: &str) -> Run {
    let script = format!(r#"ulimit -v {megabytes}000; exec "$0" {args}"#);
    // As many of glibc's arenas as on a machine with 64 cores, each 64 MB of address space.
    let mut shell = folder.command("sh");
    Run::of(shell.env("MALLOC_ARENA_MAX", "512").args(["-c", &script, binary()]), b"")
}

#[test]
#[ignore = "large"]
fn memory_follows_the_values_and_not_samples_times_events() {
    // Full columns would take 100,000 x 4,000 x 8 bytes.
    let folder = Folder::with(&[("in", &many_events(100_000))]);
    let info = run(&folder, 400, "info in --json --jobs 12").clean();
    assert_eq!((info.total("e1999"), info.total("e1999 samples")), (150, 50));
    let stacks = run(&folder, 400, "in -t folded --metric e7 --focus f..07").clean().stacks();
    assert!(stacks.starts_with("a;f2007 3 / a;f4007 3 / a;f6007 3 / a;f8007 3"), "{stacks}");
    let top = run(&folder, 400, "top in --sort name --limit 1").clean().text();
    assert!(top.contains("Total: 150 e0, 50 samples"), "{top}");
    run(&folder, 400, "in -t folded").warns("not e1, e2, e3, e4, e5 or 1994 others");
}

#[test]
#[ignore = "large"]
fn many_jobs_do_not_use_up_the_address_space() {
    let folder = Folder::with(&[]);
    let text: String = (0..5_000).map(|at| format!("main;f{at} 2\n")).collect();
    (0..64).for_each(|at| folder.write(&format!("in/{at}"), &text));
    assert_eq!(run(&folder, 200, "top in --json --jobs 64").clean().total("samples"), 640_000);
}

#[test]
#[ignore = "large"]
fn running_out_of_memory_is_an_error_that_keeps_the_output() {
    let long_line = format!("a;b 1\na;{} 1\n", "x".repeat(100 << 20));
    let folder = Folder::with(&[("in", &long_line), ("out.folded", "old")]);
    run(&folder, 100, "in -o out.folded").fails("out of memory");
    assert_eq!(folder.files(), ["in", "out.folded"]);
    assert_eq!(folder.read("out.folded"), "old");
}

#[test]
#[ignore = "large"]
fn threads_that_share_a_large_tree_do_not_each_pay_for_it() {
    let frames: Vec<String> =
        (0..50_000).map(|at| format!(r#""{at}":{{"name":"f{at}"}}"#)).collect();
    let sample =
        |tid| format!(r#"{{"ts":1,"tid":{tid},"sf":49999}},{{"ts":4,"tid":{tid},"sf":7}}"#);
    let samples: Vec<String> = (0..2_000).map(sample).collect();
    let trace =
        format!(r#"{{"stackFrames":{{{}}},"samples":[{}]}}"#, frames.join(","), samples.join(","));
    let folder = Folder::with(&[("in", &trace)]);
    assert_eq!(run(&folder, 400, "in -t folded --merge-threads").clean().stacks(), "f49999 6000");
}

#[test]
#[ignore = "large"]
fn entries_without_frames_are_summed_as_they_come() {
    let text = "@[\n f+1\n]: 1\n".to_owned() + &"@[]: 2\n".repeat(600_000);
    let folder = Folder::with(&[("in", &text)]);
    assert_eq!(run(&folder, 100, "in -t folded").clean().stacks(), "[unknown] 1200000 / f 1");
}
