//! What holds for any profile. Expected values are worked out here from the generated samples.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;

use profconv::{
    FlameGraph, Merger, OutputFormat, Pattern, Profile, ProfileBuilder, ReadOptions, StackId,
    Symbol, ThreadId, Transform, Unit, WriteOptions,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

/// Runs a property on the same cases every time.
pub fn check<S: Strategy>(cases: u32, strategy: &S, property: impl Fn(S::Value)) {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(strategy, |value| {
        property(value);
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("{error}"));
}

/// Few, so that stacks recurse.
const NAMES: [&str; 6] = ["main", "f", "f2", "ns::g<int>(int)", "worker 7", "é (x)"];

type Samples = Vec<(Vec<&'static str>, i64)>;

fn samples() -> impl Strategy<Value = Samples> {
    let stack = proptest::collection::vec(proptest::sample::select(&NAMES[..]), 1..8);
    proptest::collection::vec((stack, 1..1_000_000_i64), 1..20)
}

fn build(samples: &Samples, unit: Unit) -> Profile {
    let mut builder = ProfileBuilder::new();
    let time = builder.metric("time", unit);
    for (names, weight) in samples {
        let stack = names.iter().fold(StackId::ROOT, |caller, name| {
            let frame = builder.frame(Symbol::native(name));
            builder.stack(caller, frame)
        });
        builder.add_sample(stack, ThreadId::default(), &[(time, *weight)]).unwrap();
    }
    builder.finish().unwrap()
}

fn written(profile: &Profile, format: OutputFormat) -> Vec<u8> {
    let mut out = Vec::new();
    // By default a picture leaves out its narrowest frames.
    let mut look = FlameGraph::default();
    look.min_width = 0.0;
    WriteOptions::new().flame_graph(look).write(profile, format, &mut out).unwrap();
    out
}

fn through(profile: &Profile, format: OutputFormat) -> Profile {
    ReadOptions::new()
        .tolerance(profconv::Tolerance::Strict)
        .read_from(Cursor::new(written(profile, format)), "written")
        .unwrap()
}

fn stacks(profile: &Profile) -> BTreeMap<String, i64> {
    let text = String::from_utf8(written(profile, OutputFormat::Folded)).unwrap();
    let entry = |line: &str| {
        line.rsplit_once(' ')
            .map(|(stack, weight)| (stack.replace('\u{2800}', " "), weight.parse().unwrap()))
            .unwrap()
    };
    text.lines().map(entry).collect()
}

fn expected_stacks(
    samples: impl IntoIterator<Item = (Vec<&'static str>, i64)>,
) -> BTreeMap<String, i64> {
    let mut sums = BTreeMap::new();
    samples
        .into_iter()
        .for_each(|(names, weight)| *sums.entry(names.join(";")).or_default() += weight);
    sums
}

fn costs(profile: &Profile) -> BTreeMap<&str, (i64, i64)> {
    profile
        .functions()
        .map(|(symbol, cost)| (symbol.name, (cost.own.unwrap_or(0), cost.inclusive.unwrap())))
        .collect()
}

fn expected_costs(samples: &Samples) -> BTreeMap<&'static str, (i64, i64)> {
    let mut sums: BTreeMap<_, (i64, i64)> = BTreeMap::new();
    for (names, weight) in samples {
        sums.entry(*names.last().unwrap()).or_default().0 += weight;
        BTreeSet::from_iter(names)
            .into_iter()
            .for_each(|name| sums.entry(*name).or_default().1 += weight);
    }
    sums
}

#[test]
fn stacks_survive_pprof_speedscope_and_folded() {
    check(100, &samples(), |samples| {
        for format in [OutputFormat::Pprof, OutputFormat::Speedscope, OutputFormat::Folded] {
            assert_eq!(
                stacks(&through(&build(&samples, Unit::Microseconds), format)),
                expected_stacks(samples.clone()),
                "{format}"
            );
        }
    });
}

#[test]
fn totals_and_self_costs_survive_every_format_that_is_read() {
    let units = [Unit::Count, Unit::Bytes, Unit::Nanoseconds, Unit::Milliseconds];
    let readable = OutputFormat::ALL.iter().filter(|format| format.format().is_readable());
    check(30, &(samples(), proptest::sample::select(units.to_vec())), |(samples, unit)| {
        let scale = unit.nanoseconds().unwrap_or(1);
        let expected = expected_costs(&samples).into_iter();
        let expected: Vec<_> = expected.map(|(name, (own, _))| (name, own * scale)).collect();
        for &format in readable.clone() {
            let copy = through(&build(&samples, unit), format);
            // Folded stacks name no unit, and the others may come back in a finer one.
            let scale = copy.default_metric().unit.nanoseconds().unwrap_or(scale);
            let own = costs(&copy).into_iter().map(|(name, (own, _))| (name, own * scale));
            assert_eq!(own.collect::<Vec<_>>(), expected, "{format} in {unit:?}");
        }
    });
}

#[test]
fn costs_survive_callgrind() {
    check(200, &samples(), |samples| {
        let profile = build(&samples, Unit::Microseconds);
        assert_eq!(costs(&profile), expected_costs(&samples));
        let graph = through(&profile, OutputFormat::Callgrind);
        assert_eq!(costs(&graph), expected_costs(&samples));
        assert_eq!(costs(&through(&graph, OutputFormat::Callgrind)), expected_costs(&samples));
        let own = |costs: BTreeMap<&str, (i64, i64)>| -> Vec<_> {
            costs
                .into_iter()
                .filter(|(_, cost)| cost.0 > 0)
                .map(|(name, cost)| (name.to_owned(), cost.0))
                .collect()
        };
        assert_eq!(
            own(costs(&through(&graph, OutputFormat::Pprof))),
            own(expected_costs(&samples))
        );
    });
}

#[test]
fn pprof_to_pprof_changes_no_byte() {
    for input in crate::support::golden_inputs() {
        let first = through(&profconv::read(&input.path).unwrap(), OutputFormat::Pprof);
        assert!(
            written(&through(&first, OutputFormat::Pprof), OutputFormat::Pprof)
                == written(&first, OutputFormat::Pprof),
            "{}",
            input.path.display()
        );
    }
}

#[test]
fn reshaping_conserves_weight() {
    let pattern = |text| Pattern::new(text).unwrap();
    let transforms = vec![
        Transform::Hide(pattern("^f")),
        Transform::App(pattern("main|g")),
        Transform::Rename(pattern("^[fg]$"), "h".to_owned()),
        Transform::CollapseRecursion,
        Transform::Invert,
        Transform::MinPercent(15.0),
        Transform::MergeThreads,
    ];
    check(
        200,
        &(samples(), proptest::collection::vec(proptest::sample::select(transforms), 1..4)),
        |(samples, transforms)| {
            let reshaped =
                transforms.iter().try_fold(build(&samples, Unit::Count), Profile::apply).unwrap();
            assert_eq!(
                stacks(&reshaped).values().sum::<i64>(),
                samples.iter().map(|(_, weight)| weight).sum::<i64>()
            );
        },
    );
}

#[test]
fn collapsing_matches_its_definition() {
    check(200, &samples(), |samples| {
        let collapse = |names: &[&'static str]| {
            names.iter().fold(Vec::new(), |mut path, &name| {
                path.truncate(path.iter().position(|&open| open == name).unwrap_or(usize::MAX));
                path.push(name);
                path
            })
        };
        let collapsed = build(&samples, Unit::Count).apply(&Transform::CollapseRecursion).unwrap();
        assert_eq!(
            stacks(&collapsed),
            expected_stacks(samples.iter().map(|(names, weight)| (collapse(names), *weight)))
        );
    });
}

#[test]
fn focus_and_ignore_add_up_to_the_whole() {
    check(
        100,
        &(samples(), proptest::sample::select(&["^f$", "f", "main|7", "absent"][..])),
        |(samples, pattern)| {
            let pattern = Pattern::new(pattern).unwrap();
            let parts = [Transform::Focus(pattern.clone()), Transform::Ignore(pattern)]
                .map(|part| stacks(&build(&samples, Unit::Count).apply(&part).unwrap()));
            assert!(parts[0].keys().all(|stack| !parts[1].contains_key(stack)));
            assert_eq!(
                parts.into_iter().flatten().collect::<BTreeMap<_, _>>(),
                expected_stacks(samples)
            );
        },
    );
}

#[test]
fn the_order_of_merging_changes_no_figure() {
    let units = [Unit::Milliseconds, Unit::Nanoseconds, Unit::Microseconds];
    check(
        100,
        &([samples(), samples(), samples()], Just(vec![0, 1, 2]).prop_shuffle()),
        |(parts, order): (_, Vec<usize>)| {
            let mut merger = Merger::new();
            order.iter().for_each(|&at| merger.add(build(&parts[at], units[at])).unwrap());
            let in_nanoseconds = parts.iter().zip(units).flat_map(|(part, unit)| {
                part.iter().map(move |(names, weight)| {
                    (names.clone(), weight * unit.nanoseconds().unwrap())
                })
            });
            assert_eq!(stacks(&merger.finish().unwrap()), expected_stacks(in_nanoseconds));
        },
    );
}

#[test]
fn dividing_rounds_every_function_and_every_subtree_up_or_down() {
    check(300, &(samples(), 2..9_i64), |(samples, divisor)| {
        let divided = build(&samples, Unit::Count)
            .apply(&Transform::Divide((divisor as u64).try_into().unwrap()))
            .unwrap();
        let (exact, rounded) = (expected_stacks(samples.clone()), stacks(&divided));
        let sum = |stacks: &BTreeMap<String, i64>, counts: &dyn Fn(&str) -> bool| -> i64 {
            stacks
                .iter()
                .filter(|(stack, _)| counts(&format!(";{stack};")))
                .map(|(_, weight)| weight)
                .sum()
        };
        let is_fair = |counts: &dyn Fn(&str) -> bool| {
            (sum(&rounded, counts) * divisor - sum(&exact, counts)).abs() < divisor
        };
        assert_eq!(sum(&rounded, &|_| true), (sum(&exact, &|_| true) + divisor / 2) / divisor);
        assert!(NAMES.iter().all(|name| is_fair(&|stack| stack.ends_with(&format!(";{name};")))));
        for (names, _) in &samples {
            assert!((1..=names.len()).all(|depth| is_fair(&|stack| {
                stack.starts_with(&format!(";{};", names[..depth].join(";")))
            })));
        }
    });
}
