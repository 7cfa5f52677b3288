//! Large input below the limits, and refusals above them.

use crate::support::{Folder, convert, folded, top};

#[test]
fn a_stack_of_100000_frames_reaches_every_writer() {
    let stack: String = (0..100_000).map(|depth| format!("f{};", depth % 50_000)).collect();
    let folder = Folder::with(&[("in", &format!("{stack}leaf 7\n"))]);
    folder.run("in -o a.folded -o a.callgrind -o a.json -o a.pb.gz -o a.svg").clean();
    assert_eq!(folder.read("a.folded"), folder.read("in"));
    assert_eq!(folder.read("a.svg").matches("(7 samples").count(), 100_002);
    for output in ["a.callgrind", "a.json", "a.pb.gz"] {
        let report = folder.run(&format!("top {output} --json --limit 1")).clean();
        assert_eq!(report.cost("leaf", "samples"), (7, 7), "{output}");
    }
    assert_eq!(
        folder
            .run("top in --collapse-recursion --invert --min-percent 1 --json --limit 1")
            .clean()
            .total("samples"),
        7
    );
}

#[test]
fn a_deeper_stack_than_the_limit_is_refused() {
    folded("f;".repeat(1_000_001) + "g 1\n", &[]).fails("line 1: over the limit of 1000000 frames");
}

#[test]
fn sums_that_overflow_are_an_error() {
    assert_eq!(top("a;b 9223372036854775807\n", &[]).clean().total("samples"), i64::MAX);
    folded("a;b 9223372036854775807\na;c 1\n", &[])
        .fails("line 2: a weight or a sum of weights overflows");
    folded("a;b 9223372036854775808\n", &[]).fails("overflows");
    let folder = Folder::with(&[
        ("a", "9223372036854775807 m.lua,f,1\n"),
        ("b", "app 1 1.0: 1 cpu-clock: 401000 f (/a)\n"),
    ]);
    folder.run("a b -t folded").fails("cannot merge the inputs from a to b: a weight or a sum");
}

#[test]
fn output_that_grows_with_the_square_of_the_depth_is_refused() {
    let spans: Vec<String> = (0..100_000)
        .map(|depth| {
            format!(r#"{{"ph":"X","name":"f","ts":{depth},"dur":{}}}"#, 200_000 - 2 * depth)
        })
        .collect();
    let trace = format!("[{}]", spans.join(","));
    for format in ["folded", "pprof", "speedscope"] {
        assert!(convert(&trace, format, &[]).stderr.contains("frames spelled out"), "{format}");
    }
    assert_eq!(folded(&trace, &["--collapse-recursion"]).clean().stacks(), "f 200000");
}

#[test]
fn compression_within_compression_has_a_bound() {
    let layers =
        |count| (0..count).fold(b"a;b 1\n".to_vec(), |bytes, _| crate::support::gzip(bytes));
    assert_eq!(folded(layers(3), &[]).clean().stacks(), "a;b 1");
    let megabyte = crate::support::gzip(format!("a;b 1\n#{}\n", " x".repeat(1 << 19)));
    let bomb = megabyte.repeat(100);
    folded(crate::support::gzip(bomb), &[]).fails("growth by decompression");
    folded(layers(4), &[]).fails("layers of compression");
}

#[test]
fn a_deeper_tree_than_the_limit_is_refused() {
    let text = r#"{"head":{"hitCount":0,"functionName":"f","children":["#.to_owned()
        + &r#"{"children":["#.repeat(1_000_001);
    folded(text, &[]).fails("over the limit of 1000000 frames");
}

#[test]
fn one_sample_repeated_through_many_blocks_has_an_exact_total() {
    let sample = "app 7 1.0: 3000000007 cycles:\n\t          4011a0 f (/a)\n\t          401100 main (/a)\n\n";
    assert_eq!(folded(sample.repeat(200_000), &[]).clean().stacks(), "app;main;f 600000001400000");
}

#[test]
fn helpers_that_stop_early_lose_nothing() {
    // With twelve jobs, a helper stops at some 23,000 threads.
    let text: String =
        (0..300_000).map(|tid| format!("a {tid} 1.0: 3 cycles: 401000 f (/a)\n")).collect();
    assert_eq!(folded(text, &["--jobs", "12"]).clean().stacks(), "a;f 900000");
}

#[test]
fn json_that_is_read_whole_has_a_bound_on_its_values() {
    let text = format!(r#"{{"gc_samples":0,"raw":[{}1]}}"#, "1,".repeat(60_000_000));
    folded(text, &[]).fails("60000000 values");
}

/// One sample of period 3 for each function, in an event that it shares with few others.
fn many_events(functions: usize) -> String {
    (0..functions).map(|at| format!("a 1 1.0: 3 e{}: 401000 f{at} (/a)\n", at % 2_000)).collect()
}

#[test]
fn outputs_with_a_value_for_every_metric_have_a_bound() {
    let folder = Folder::with(&[("in", &many_events(40_000))]);
    for command in ["in -t pprof", "in -t callgrind", "top in --json --limit 0"] {
        folder.run(command).fails("150000000 values (rows times metrics) in one output");
    }
}

#[cfg(target_os = "linux")]
mod under_a_cap {
    use super::many_events;
    use crate::support::{BINARY, Folder, Run};

    fn run(folder: &Folder, megabytes: u32, args: &str) -> Run {
        let script = format!(r#"ulimit -v {megabytes}000; exec "$0" {args}"#);
        // As many of glibc's arenas as on a machine with 64 cores, each 64 MB of address space.
        let mut shell = folder.command("sh");
        Run::of(shell.env("MALLOC_ARENA_MAX", "512").args(["-c", &script, BINARY]), b"")
    }

    #[test]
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
    fn many_jobs_do_not_use_up_the_address_space() {
        let folder = Folder::with(&[]);
        let text: String = (0..5_000).map(|at| format!("main;f{at} 2\n")).collect();
        (0..64).for_each(|at| folder.write(&format!("in/{at}"), &text));
        assert_eq!(run(&folder, 200, "top in --json --jobs 64").clean().total("samples"), 640_000);
    }

    #[test]
    fn running_out_of_memory_is_an_error_that_keeps_the_output() {
        let long_line = format!("a;b 1\na;{} 1\n", "x".repeat(100 << 20));
        let folder = Folder::with(&[("in", &long_line), ("out.folded", "old")]);
        run(&folder, 100, "in -o out.folded").fails("out of memory");
        assert_eq!(folder.files(), ["in", "out.folded"]);
        assert_eq!(folder.read("out.folded"), "old");
    }
}
