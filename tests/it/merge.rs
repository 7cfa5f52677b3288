//! Several inputs as one profile.

use crate::support::Folder;

const PERF: &str = "app 7 1.0: 500 cpu-clock: 401000 f (/a)\n";

#[test]
fn directories_are_read_to_any_depth_and_other_files_are_skipped() {
    let folder = Folder::with(&[
        ("d/a", "m;f 1\n"),
        ("d/deep/b", "m;f 2\nm;g 4\n"),
        ("d/README", "Some notes.\n"),
        ("c", "m 8\n"),
    ]);
    assert_eq!(folder.run("d c -t folded").warns("d/README").stacks(), "m 8 / m;f 3 / m;g 4");
    folder.run("d --strict -t folded").fails("d/README");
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
fn a_link_that_is_not_followed_is_warned_of() {
    let folder = Folder::with(&[("d/a", "m;f 1\n"), ("other/b", "m;f 2\n")]);
    std::os::unix::fs::symlink("../other", folder.path("d/latest")).unwrap();
    assert_eq!(folder.run("d -t folded").warns("d/latest").stacks(), "m;f 1");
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
