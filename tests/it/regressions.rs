//! `diff --fail-on-regression`: the gate that knows noise.

use std::path::Path;

use profconv::{CompareOptions, Outcome, Pipeline};
use serde_json::{Value, json};

use crate::support::Folder;

const GATE: &str = "diff old new --fail-on-regression 10";

/// Five runs a side. Each stack has its old and its new count, to which a run adds -2 to 2.
fn runs(stacks: &[(&str, i32, i32)]) -> Folder {
    let folder = Folder::with(&[]);
    for run in 0..5 {
        let text = |pick: fn(&(&str, i32, i32)) -> i32| -> String {
            let present = stacks.iter().filter(|stack| pick(stack) != 0);
            present.map(|stack| format!("{} {}\n", stack.0, pick(stack) + run - 2)).collect()
        };
        folder.write(&format!("old/{run}.folded"), text(|stack| stack.1));
        folder.write(&format!("new/{run}.folded"), text(|stack| stack.2));
    }
    folder
}

fn names(findings: &Value) -> Vec<&str> {
    findings.as_array().unwrap().iter().map(|found| found["name"].as_str().unwrap()).collect()
}

#[track_caller]
fn regressions(folder: &Folder, options: &str) -> Vec<String> {
    let run = folder.run(format!("{GATE} --json {options}").trim_end());
    let found: Vec<String> =
        names(&run.json()["regressions"]).into_iter().map(Into::into).collect();
    assert_eq!(run.code, if found.is_empty() { 0 } else { 3 }, "{}", run.stderr);
    found
}

#[test]
fn the_function_is_named_with_its_interval() {
    let folder = runs(&[("main;parse", 100, 115), ("main;render", 900, 901)]);
    // Each mean has a variance of 0.5, so the margin is 2.306 * sqrt(0.5 + 1.15^2 * 0.5) = 2.485.
    let expected = "\
Failed: parse +15% ±2%; the limit is 10%
Limit: 10% on the total and on each function with 1% of it
Runs: 5 old, 5 new
Total: 1,000 to 1,016 samples (+16, +1.60%)

Regressions
  Function    Change  Old mean  New mean
  parse     +15% ±2%       100       115

Other changes beyond noise
  Function       Change  Old mean  New mean
  [total]   +1.6% ±0.5%     1,000     1,016

Within noise
  Function       Change  Old mean  New mean
  render    +0.1% ±0.3%       900       901
";
    assert_eq!(folder.run(GATE).text(), expected);
    let report = folder.run(&format!("{GATE} --json")).json();
    assert_eq!(report["runs"], json!({"old": 5, "new": 5}));
    assert!((report["regressions"][0]["margin"].as_f64().unwrap() - 2.485).abs() < 0.001);
    assert!(folder.run(&format!("{GATE} --markdown")).text().starts_with("## Failed: parse +15%"));
    assert_eq!(folder.run("diff old new --fail-on-regression 15").code, 0);
}

#[test]
fn growth_within_noise_passes() {
    let folder = runs(&[("main;small", 15, 17), ("main;large", 900, 900)]);
    assert!(regressions(&folder, "").is_empty());
    assert!(folder.run(GATE).clean().text().contains("small       +13% ±16%"));
}

#[test]
fn the_total_is_judged_too() {
    assert_eq!(regressions(&runs(&[("f", 100, 150)]), ""), ["[total]", "f"]);
}

#[test]
fn small_functions_are_left_out() {
    let folder = runs(&[("main;small", 20, 40), ("main;large", 9000, 9000)]);
    assert!(regressions(&folder, "").is_empty());
    assert_eq!(regressions(&folder, "--min-share 0.3"), ["small"]);
}

#[test]
fn a_faster_function_does_not_blame_the_others() {
    let stacks =
        [("a", 5000, 500), ("b", 500, 500), ("c", 500, 500), ("d", 500, 500), ("e", 500, 500)];
    let report = runs(&stacks).run(&format!("{GATE} --json")).clean().json();
    assert_eq!(names(&report["beyond_noise"]), ["[total]", "a"]);
    assert_eq!(runs(&stacks).run(&format!("{GATE} --normalize")).code, 2);
}

#[test]
fn a_cost_in_shared_callees_is_charged_to_the_innermost_caller() {
    let folder = runs(&[("main;serve;parse;malloc", 200, 300), ("main;render;malloc", 3000, 3000)]);
    assert_eq!(regressions(&folder, ""), ["parse"]);
    let folder = runs(&[("main;serve;parse", 200, 300), ("main;render", 3000, 3000)]);
    assert_eq!(regressions(&folder, ""), ["parse"]);
}

#[test]
fn a_new_function_fails_unless_it_replaces_another() {
    assert_eq!(regressions(&runs(&[("m;f", 1000, 1000), ("m;audit", 0, 60)]), ""), ["audit"]);
    let renamed = runs(&[("m;f", 1000, 1000), ("m;load", 60, 0), ("m;wrapper;fetch", 0, 60)]);
    assert!(regressions(&renamed, "").is_empty());
}

#[test]
fn idle_time_is_not_judged() {
    assert!(regressions(&runs(&[("f", 500, 500), ("(idle)", 100, 900)]), "").is_empty());
}

#[test]
fn a_subfolder_is_one_run_and_the_counts_may_differ() {
    let folder = Folder::with(&[("old/README.md", "How these were recorded.\n")]);
    for run in 0..3 {
        folder.write(&format!("old/{run}/a.folded"), format!("f (/ci/{run}/a.js:1) 60\n"));
        folder.write(&format!("old/{run}/b.folded"), format!("f (/ci/{run}/a.js:1) 40\n"));
    }
    (0..4).for_each(|run| folder.write(&format!("new/{run}.folded"), "f (/ci/x/a.js:1) 105\n"));
    let report = folder.run(&format!("{GATE} --json")).clean().json();
    assert_eq!(report["runs"], json!({"old": 3, "new": 4}));
    assert_eq!(report["total"], json!({"old": 100, "new": 105, "change": 5}));
    assert_eq!(report["beyond_noise"][1]["percent"], 5.0);
}

#[test]
fn a_lack_of_evidence_never_passes() {
    let few = Folder::with(&[("old/1", "f 9\n"), ("old/2", "f 9\n"), ("new", "f 9\n")]).run(GATE);
    assert_eq!(few.code, 1);
    assert!(few.text().starts_with("Inconclusive: too few runs"), "{}", few.text());

    let wild = Folder::with(&[]);
    for (run, (old, new)) in [(100, 400), (50, 90), (150, 110)].into_iter().enumerate() {
        wild.write(&format!("old/{run}"), format!("f {old}\n"));
        wild.write(&format!("new/{run}"), format!("f {new}\n"));
    }
    let run = wild.run(GATE);
    assert!(run.code == 1 && run.stderr.contains("vary too much"), "{}", run.stderr);
}

#[test]
fn a_small_function_that_grew_several_times_over_is_not_passed_as_noise() {
    let folder = Folder::with(&[]);
    for (run, (old, new)) in [(100, 500), (140, 800), (60, 650)].into_iter().enumerate() {
        folder.write(&format!("old/{run}"), format!("small {old}\nlarge 9900\n"));
        folder.write(&format!("new/{run}"), format!("small {new}\nlarge 9900\n"));
    }
    let run = folder.run(GATE);
    assert!(run.code == 1 && run.stderr.contains("to judge small"), "{}", run.stderr);
}

#[test]
fn the_picture_colours_only_what_is_beyond_noise() {
    let folder = runs(&[("main;parse", 100, 115), ("main;render", 900, 901)]);
    let is_red = |options: &str, name: &str| {
        folder.run(&format!("diff old new {options} -o d.svg"));
        let frames = crate::formats::svg::frames(&folder.read("d.svg"));
        let fill = frames.iter().find(|frame| frame.title.starts_with(name)).unwrap().fill;
        fill[0] > fill[2]
    };
    assert!(is_red("--average", "render"));
    assert!(!is_red("--fail-on-regression 10", "render"));
    assert!(is_red("--fail-on-regression 10", "parse"));
    assert!(folder.read("d.svg").contains("Failed: parse +15%"));
}

/// A seeded generator (SplitMix64).
struct Random(u64);

impl Random {
    /// Uniform between 0 and 1.
    fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// A count of samples with this mean, by the normal approximation of Poisson's law.
    fn samples(&mut self, mean: f64) -> u64 {
        let normal = (0..12).map(|_| self.uniform()).sum::<f64>() - 6.0;
        (mean + normal * mean.sqrt()).round().max(0.0) as u64
    }
}

/// Ten runs of 3,000 samples, on machines up to 10% faster or slower. Of 30 functions, `parse` has
/// 10% and is slower by a factor. The others have from 1.2% to 5%.
fn record(folder: &Path, slowdown: f64, random: &mut Random) {
    std::fs::create_dir_all(folder).unwrap();
    for run in 0..10 {
        let samples = 3000.0 * (0.9 + 0.2 * random.uniform());
        let mut text = format!("main;parse {}\n", random.samples(samples * 0.1 * slowdown));
        for function in 0..29 {
            let share = 0.9 * f64::from(function + 9) / 667.0;
            text += &format!("main;f{function} {}\n", random.samples(samples * share));
        }
        std::fs::write(folder.join(format!("{run}.folded")), text).unwrap();
    }
}

/// In how many trials an unchanged build does not pass, and in how many `parse` is named.
fn simulate(trials: usize) -> (usize, usize) {
    let folder = Folder::with(&[]);
    let mut random = Random(2026);
    let mut options = CompareOptions::default();
    options.gate.regression_limit = Some(10.0);
    let mut verdict_on = |slowdown| {
        record(&folder.path("old"), 1.0, &mut random);
        record(&folder.path("new"), slowdown, &mut random);
        let compared =
            Pipeline::default().compare(&folder.path("old"), &folder.path("new"), &options);
        compared.unwrap().verdict().unwrap().clone()
    };
    let false_alarms = (0..trials).filter(|_| verdict_on(1.0).outcome != Outcome::Passed).count();
    let mut names_parse = || verdict_on(1.2).regressions.iter().any(|found| found.name == "parse");
    (false_alarms, (0..trials).filter(|_| names_parse()).count())
}

#[test]
fn a_simulation_has_few_false_alarms_and_finds_the_function() {
    let (false_alarms, named) = simulate(40);
    assert!(false_alarms <= 2 && named >= 36, "{false_alarms} false alarms, {named} named, of 40");
}

#[test]
#[ignore = "large"]
fn a_long_simulation_agrees() {
    let (false_alarms, named) = simulate(500);
    println!("{false_alarms} false alarms, {named} named, of 500");
    assert!(false_alarms <= 25 && named >= 450);
}
