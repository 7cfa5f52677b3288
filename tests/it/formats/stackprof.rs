use crate::support::top;

const WALL: &str = include_str!("../../../golden/stackprof/wall.json");
const GRAPH: &str = r#"{"mode": "cpu", "interval": 10000, "samples": 10,
 "frames": {
  "80": {"name": "<main>", "file": "app.rb", "total_samples": 9, "samples": 1, "edges": {"88": 8},
    "lines": {"9": [9, 1]}},
  "88": {"name": "Object#fib", "file": "app.rb", "line": 2, "total_samples": 8, "samples": 8, "edges": {"88": 20},
    "lines": {"3": [5, 5], "4": [23, 3]}}}}"#;

#[test]
fn a_wall_sample_weighs_the_time_before_it() {
    let run = top(WALL, &[]).clean();
    assert_eq!(run.cost("Object#load", "time"), (2000, 6000));
    assert_eq!(run.cost("Object#load", "samples"), (2, 3));
}

#[test]
fn other_modes_ignore_the_wall_clock() {
    assert_eq!(top(WALL.replace("wall", "object"), &[]).warns("missed").total("objects"), 4000);
    assert_eq!(top(WALL.replace("wall", "custom"), &[]).json()["default_metric"], "samples");
}

#[test]
fn a_huge_run_is_not_spelled_out() {
    let run =
        top(WALL.replace("[2, 80, 88, 2,", "[2, 80, 88, 9000000000000,"), &[]).warns("missed");
    assert_eq!(run.total("samples"), 9_000_000_000_002);
}

#[test]
fn damage_in_raw_keeps_the_total() {
    let too_deep = WALL.replace("1, 1, 1, 1]", "1, 9, 1, 1]");
    top(&too_deep, &[]).fails("a break in `raw`");
    assert_eq!(top(too_deep, &["--salvage"]).ok().cost("[unknown]", "samples"), (1, 1));
    let missing = WALL.replace("88, 96, 1", "88, 97, 1");
    assert_eq!(top(missing, &[]).warns("missing").cost("[unknown]", "time"), (4000, 4000));
}

#[test]
fn without_raw_the_figures_are_the_files_own() {
    let run = top(GRAPH, &[]).ok();
    assert_eq!(run.total("time"), 100_000);
    assert_eq!(run.cost("<main>", "samples"), (1, 9));
    assert_eq!(run.cost("Object#fib", "samples"), (8, 8));
    assert_eq!(run.cost("[unknown]", "samples"), (1, 1));
}

#[test]
fn cpu_time_is_given_only_if_the_timer_kept_its_interval() {
    let cpu =
        WALL.replace("wall", "cpu").replace(r#""missed_samples": 3"#, r#""missed_samples": 0"#);
    let with_deltas = |deltas| top(cpu.replace("1010, 990, 4000, 1000", deltas), &[]).clean();
    assert_eq!(with_deltas("1010, 990, 90000, 1000").total("time"), 4000);
    assert_eq!(with_deltas("4010, 3990, 4000, 4000").json()["default_metric"], "samples");
    assert_eq!(top(GRAPH.replace("10000", "1000"), &[]).ok().json()["default_metric"], "samples");
}
