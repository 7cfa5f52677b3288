//! Several inputs as one profile.

use crate::support::{Folder, gzip};

const PERF: &str = "app 7 1.0: 500 cpu-clock: 401000 f (/a)\n";

#[test]
fn directories_are_read_to_any_depth_and_other_files_are_skipped() {
    let folder = Folder::with(&[
        ("d/a", "m;f 1\n"),
        ("d/deep/b", "m;f 2\nm;g 4\n"),
        ("d/README", "Some notes.\n"),
        ("d/build.log", "All done.\n"),
        ("c", "m 8\n"),
    ]);
    assert_eq!(folder.run("d c -t folded").warns("d/build.log").stacks(), "m 8 / m;f 3 / m;g 4");
    folder.run("d --strict -t folded").fails("d/build.log");
    folder.run("c d/README -t folded").fails("not a profile");
}

#[test]
fn time_converts_to_the_finer_unit() {
    let folder = Folder::with(&[("lua", "3 m.lua,g,1\n"), ("perf", PERF)]);
    for order in ["lua perf", "perf lua"] {
        let report =
            folder.run(&format!("top {order} --json")).warns("`samples` covers only 1 of the 2");
        assert_eq!((report.total("time"), report.cost("g", "time").0), (3_500, 3_000));
        assert_eq!(report.json()["metrics"][0]["unit"], "nanoseconds");
    }
}

#[test]
fn time_and_counts_are_not_added() {
    let folder = Folder::with(&[("stacks", "m;f 1\n"), ("perf", PERF)]);
    folder.run("stacks perf -t folded").fails("cpu-clock (nanoseconds) is unlike samples (count)");
    assert_eq!(folder.run("top stacks perf --json --metric samples").ok().total("samples"), 2);
}

#[test]
fn an_average_is_rounded_once() {
    let folder = Folder::with(&[
        ("d/1", "a;x 1\nb;x 1\nc;y 1\nd;y 1\nz 9\n"),
        ("d/2", "z 1\n"),
        ("d/notes", "Not a profile.\n"),
    ]);
    let report = folder.run("top d --average --json").ok();
    assert_eq!(
        [report.total("samples"), report.cost("x", "samples").0, report.cost("y", "samples").0],
        [7, 1, 1]
    );
}

#[test]
fn a_file_limit_counts_profiles_in_sorted_order() {
    let folder = Folder::with(&[
        ("d/0.txt", "Notes.\n"),
        ("d/b", "m;f 2\n"),
        ("d/a", "m;f 1\n"),
        ("d/c", "m;f 4\n"),
    ]);
    assert_eq!(folder.run("d --file-limit 2 -t folded").warns("0.txt").stacks(), "m;f 3");
}

#[test]
fn each_input_keeps_its_own_main_thread() {
    let folder = Folder::with(&[
        ("lua", "3 m.lua,g,1\n"),
        (
            "perf",
            "a 7/7 1.0: 500 cpu-clock: 401000 f (/a)\na 7/8 1.0: 9 cpu-clock: 401000 f (/a)\n",
        ),
    ]);
    assert_eq!(folder.run("top lua perf --main-thread --json").ok().total("time"), 3_500);
}

#[test]
fn the_order_of_events_does_not_choose_the_metric() {
    let [cycles, misses] =
        ["a 1 1.0: 100 cycles: 401000 f (/a)\n", "a 1 1.0: 8 misses: 401000 g (/a)\n"];
    let folder = Folder::with(&[
        ("one", &[cycles, cycles, misses].concat()),
        ("two", &[misses, cycles].concat()),
    ]);
    for order in ["one two", "two one"] {
        let report = folder.run(&format!("top {order} --json")).ok();
        assert_eq!(report.json()["default_metric"], "cycles");
        assert_eq!(
            ["cycles", "samples", "misses samples"].map(|metric| report.total(metric)),
            [300, 3, 2]
        );
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_count_no_run_twice() {
    use std::os::unix::fs::symlink;
    let folder = Folder::with(&[("d/night/a", "m;f 1\n"), ("other/b", "m;f 2\n")]);
    for (target, link) in
        [("../other", "d/more"), ("night", "d/latest"), ("night/a", "d/a"), (".", "d/loop")]
    {
        symlink(target, folder.path(link)).unwrap();
    }
    std::fs::hard_link(folder.path("other/b"), folder.path("d/hard")).unwrap();
    assert_eq!(folder.run("d -t folded").clean().stacks(), "m;f 3");
    assert_eq!(folder.run("d other/b -t folded").clean().stacks(), "m;f 3");
}

/// perf text with one sample of each of these events, of period 10, in a function of its name.
fn events(names: &[&str]) -> String {
    let sample = |name| format!("app 7/7 1.0: 10 {name}: 401000 in_{name} (/a)\n");
    names.iter().map(sample).collect()
}

fn recordings() -> Folder {
    Folder::with(&[
        ("ci", &events(&["cycles", "instructions", "instructions"])),
        ("ic", &events(&["instructions", "instructions", "instructions", "cycles"])),
        ("c", &events(&["cycles"])),
        ("i", &events(&["instructions"])),
    ])
}

#[test]
fn samples_of_different_events_stay_apart_whichever_metric_is_shown() {
    let folder = recordings();
    for inputs in ["ci ic", "ic ci"] {
        assert_eq!(
            folder.run(&format!("{inputs} -m samples -t folded")).ok().stacks(),
            "app;in_cycles 2"
        );
        folder.run(&format!("diff {inputs} -m samples --fail-above 0")).ok();
        for metric in ["", " -m cycles", " -m instructions"] {
            let report = folder.run(&format!("top {inputs} --json{metric}")).ok();
            assert_eq!((report.total("samples"), report.total("instructions samples")), (2, 5));
        }
    }
    let report = folder.run("top ci i --json -m instructions").ok();
    assert_eq!((report.total("samples"), report.total("instructions samples")), (1, 3));
    folder.run("top ci i -m samples").fails("instructions samples (count) is unlike samples");
    folder.run("top c i -m samples").fails("instructions samples (count) is unlike samples");
}

#[test]
fn order_decides_neither_a_refusal_nor_a_warning() {
    let folder = recordings();
    for inputs in ["ic i ci", "ic ci i", "i ci ic", "ci ic c", "c ci ic"] {
        folder.run(&format!("info {inputs}")).fails("is unlike");
    }
    for inputs in ["c ci", "ci c"] {
        let run = folder.run(&format!("{inputs} -t folded")).ok();
        assert!(run.stderr.contains("has cycles and not instructions"), "{}", run.stderr);
    }
    for inputs in ["ci ic", "ic ci"] {
        folder.run(&format!("top {inputs}")).warns("`cycles` is shown");
    }
}

#[test]
fn defaults_of_time_add_up_in_any_order() {
    let (first, second) = (
        events(&["cpu-clock", "task-clock", "task-clock"]),
        events(&["task-clock", "task-clock", "task-clock", "cpu-clock"]),
    );
    let folder = Folder::with(&[("a", &first), ("b", &second), ("lua", "3 m.lua,g,1\n")]);
    for inputs in ["a b lua", "a lua b", "lua b a"] {
        assert_eq!(folder.run(&format!("top {inputs} --json")).ok().total("time"), 10 + 30 + 3_000);
    }
}

#[test]
fn a_refusal_suggests_only_a_metric_that_would_work() {
    let folder = recordings();
    folder.write(
        "no-periods",
        "app 7/7 1.0: cpu-clock: 401000 f (/a)\napp 7/7 1.0: cycles: 401000 f (/a)\n",
    );
    folder.write("periods", PERF);
    folder.run("top no-periods periods").fails("both have the metric `samples`");
    folder.run("top no-periods periods -m samples").ok();
    folder.run("top ci i -m samples").fails("both have the metric `instructions`");
    assert!(!folder.run("top ci ic periods -m samples").stderr.contains("metric `samples`"));
}

#[test]
fn a_conversion_beside_its_source_is_not_counted() {
    let folder = Folder::with(&[("d/a.txt", PERF), ("d/b.txt", PERF)]);
    folder.run("d --out-dir d -t pprof -t speedscope -t callgrind").ok();
    assert_eq!(folder.run("top d --json").warns("6 times").total("cpu-clock"), 1_000);
}

#[test]
fn files_that_may_be_one_run_are_not_summed() {
    for (command, other) in
        [("d -o d/all.pb.gz", "all.pb.gz"), ("d -m samples -o d/a.folded", "a.folded")]
    {
        let folder = Folder::with(&[("d/a.txt", PERF)]);
        folder.run(command).clean();
        folder.run("top d -m samples").fails(other).fails("count a run twice");
    }
    let folder = Folder::with(&[("d/a.txt", PERF)]);
    folder.write("d/a.txt.gz", gzip(PERF));
    folder.run("top d").fails("count a run twice");
    assert_eq!(folder.run("top d/a.txt d/a.txt.gz --json").clean().total("samples"), 2);
}

#[test]
fn an_unreadable_run_fails_the_sum_unless_it_is_salvaged() {
    for name in ["d/run2.txt", "d/x.cpuprofile", "d/x.pb.gz"] {
        let folder = Folder::with(&[("d/run1.txt", "m;f 1\n"), (name, "Killed\n")]);
        folder.run("d -t folded").fails(name).fails("--salvage");
        assert_eq!(folder.run("d -t folded --salvage --quiet").warns(name).stacks(), "m;f 1");
    }
    let folder = Folder::with(&[("d/run1.txt", "m;f 1\n"), ("d/README.txt", "Some notes.\n")]);
    assert_eq!(folder.run("d -t folded --strict").clean().stacks(), "m;f 1");
}

#[test]
fn an_average_leaves_out_what_only_some_runs_measured() {
    let report = recordings().run("top c ci --average --json").ok();
    assert!(report.stderr.contains("left out the metric `instructions`"), "{}", report.stderr);
    assert_eq!(report.json()["metrics"].as_array().unwrap().len(), 2);
    assert_eq!(report.total("cycles"), 10);
}

#[test]
fn metrics_that_measure_different_things_are_not_summed() {
    use profconv::{Measure, Merger, ProfileBuilder, StackId, ThreadId, Unit};
    let sum = |metrics: [(&str, Unit, Measure); 2]| {
        let mut merger = Merger::new();
        for (name, unit, measure) in metrics {
            let mut builder = ProfileBuilder::new();
            let metric = builder.metric_of(name, unit, measure);
            builder.add_sample(StackId::ROOT, ThreadId::default(), &[(metric, 2)])?;
            merger.add(builder.finish()?)?;
        }
        merger.finish().map(|profile| profile.default_metric().total)
    };
    let cpu = ("time", Unit::Milliseconds, Measure::CpuTime);
    assert_eq!(sum([cpu, ("cpu", Unit::Microseconds, Measure::CpuTime)]).unwrap(), 2_002);
    assert_eq!(sum([cpu, ("time", Unit::Milliseconds, Measure::Unstated)]).unwrap(), 4);
    let error = sum([cpu, ("time", Unit::Milliseconds, Measure::WallTime)]).unwrap_err();
    assert!(error.to_string().contains("one is wall time and the other CPU time"), "{error}");
    let memory = |name| (name, Unit::Bytes, Measure::Allocation);
    assert!(sum([memory("alloc_space"), memory("inuse_space")]).is_err());
}

#[test]
fn folded_output_under_another_name_is_not_summed_with_its_sources() {
    let stacks = |count: u32| format!("@[\n    load+1\n]: {count}\n");
    for command in ["d -o d/all.folded", "d/b.txt -o d/all.folded"] {
        let folder = Folder::with(&[("d/a.txt", &stacks(2)), ("d/b.txt", &stacks(3))]);
        folder.run(command).clean();
        folder.run("top d").fails("all.folded").fails("count a run twice");
        folder.write("d/all.folded", "load 4\n");
        assert_eq!(folder.run("d -t folded").clean().stacks(), "load 9");
    }
}
