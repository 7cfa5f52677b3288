//! Large input below the limits, and refusals above them.

use crate::support::{Folder, convert, folded, run};

#[test]
#[ignore = "large"]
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
#[ignore = "large"]
fn a_deeper_stack_than_the_limit_is_refused() {
    folded("f;".repeat(1_000_001) + "g 1\n", &[]).fails("line 1: over the limit of 1000000 frames");
}

#[test]
#[ignore = "large"]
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
#[ignore = "large"]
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
#[ignore = "large"]
fn a_deeper_tree_than_the_limit_is_refused() {
    let text = r#"{"head":{"hitCount":0,"functionName":"f","children":["#.to_owned()
        + &r#"{"children":["#.repeat(1_000_001)
        + r#"{"hitCount":1,"functionName":"g"}"#
        + &"]}".repeat(1_000_002)
        + "}";
    folded(text, &[]).fails("over the limit of 1000000 frames");
}

#[test]
#[ignore = "large"]
fn one_sample_repeated_through_many_blocks_has_an_exact_total() {
    let sample = "app 7 1.0: 3000000007 cycles:\n\t          4011a0 f (/a)\n\t          401100 main (/a)\n\n";
    assert_eq!(folded(sample.repeat(200_000), &[]).clean().stacks(), "app;main;f 600000001400000");
}

#[test]
#[ignore = "large"]
fn helpers_that_stop_early_lose_nothing() {
    // With twelve jobs, a helper stops at some 23,000 threads.
    let text: String =
        (0..300_000).map(|tid| format!("a {tid} 1.0: 3 cycles: 401000 f (/a)\n")).collect();
    assert_eq!(folded(text, &["--jobs", "12"]).clean().stacks(), "a;f 900000");
}

#[test]
#[ignore = "large"]
fn json_that_is_read_whole_has_a_bound_on_its_values() {
    let text = format!(r#"{{"gc_samples":0,"raw":[{}1]}}"#, "1,".repeat(60_000_000));
    folded(text, &[]).fails("60000000 values");
}

/// One sample of period 3 for each function, in an event that it shares with few others.
pub fn many_events(functions: usize) -> String {
    (0..functions).map(|at| format!("a 1 1.0: 3 e{}: 401000 f{at} (/a)\n", at % 2_000)).collect()
}

#[test]
#[ignore = "large"]
fn outputs_with_a_value_for_every_metric_have_a_bound() {
    let folder = Folder::with(&[("in", &many_events(40_000))]);
    for command in ["in -t pprof", "in -t callgrind", "top in --json --limit 0"] {
        folder.run(command).fails("150000000 values (rows times metrics) in one output");
    }
}

#[test]
#[ignore = "large"]
fn call_counts_do_not_keep_a_deep_stack_from_pprof() {
    let call = |at: usize| format!("fn=f{at}\ncfn=f{}\ncalls=2 1\n1 7\n", at + 1);
    let calls: String = (0..100_000).map(call).collect();
    let pprof = convert(format!("events: Ir\n{calls}fn=f100000\n1 7\n"), "pprof", &[]).ok();
    assert!(pprof.stderr.contains("call counts lose their callers"), "{}", pprof.stderr);
    let report = run(pprof.stdout, &["top", "-", "--json", "--function", "^f1$"]);
    let report = report.warns("stacks are estimated");
    assert_eq!((report.total("calls"), report.cost("f1", "Ir")), (200_000, (0, 7)));
    assert_eq!(report.function("f1")["self"]["calls"], 2);
}

#[test]
#[ignore = "large"]
fn a_long_name_that_is_used_many_times_is_refused() {
    let name = "n".repeat(1 << 20);
    let deep = format!(
        r#"{{"$schema":"speedscope","shared":{{"frames":[{{"name":"{name}"}}]}},
        "profiles":[{{"unit":"none","samples":[[{}0]],"weights":[1]}}]}}"#,
        "0,".repeat(300)
    );
    folded(deep, &[]).fails("bytes in one line");
}

#[test]
#[ignore = "large"]
fn a_flame_chart_has_a_bound_on_the_frames_that_it_walks() {
    let node =
        |id| format!(r#"{{"id":{id},"callFrame":{{"functionName":"f"}},"parent":{}}}"#, id - 1);
    let nodes: Vec<String> = (1..=50_000).map(node).collect();
    let (samples, deltas) = ("50000,49999,".repeat(50_000), "1,1,".repeat(50_000));
    let text = format!(
        r#"{{"nodes":[{}],"samples":[{samples}1],"timeDeltas":[{deltas}1]}}"#,
        nodes.join(",")
    );
    convert(text, "svg", &["--flame-chart"]).fails("frames spelled out");
}
