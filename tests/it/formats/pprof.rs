//! Inputs are put together field by field, so that they owe nothing to the writer.

use std::io::Read;

use super::wire::{nested, number, varint};
use crate::support::{convert, folded, golden_inputs, gzip, project, run, top};

/// Fields 1, 2, 3 and so on, without the zeros.
fn numbers(values: &[i64]) -> Vec<u8> {
    (1..).zip(values).filter(|(_, value)| **value != 0).flat_map(|(n, &v)| number(n, v)).collect()
}

fn sample(locations: &[i64], values: &[i64], labels: &[&[i64]]) -> Vec<u8> {
    let packed = |values: &[i64]| values.iter().flat_map(|&it| varint(it)).collect::<Vec<_>>();
    let labels = labels.iter().flat_map(|label| nested(3, &numbers(label))).collect();
    nested(2, &[nested(1, &packed(locations)), nested(2, &packed(values)), labels].concat())
}

const STRINGS: &str = ",a,b,c,a.go,/bin/app,cpu,nanoseconds,samples,count,seconds,kilobytes,thread";

fn s(text: &str) -> i64 {
    STRINGS.split(',').position(|string| string == text).unwrap() as i64
}

/// Location 1 is `a`, 2 is `b`, 3 is `c` inlined into `b`, and 4 has only an address.
fn profile(types: &[(&str, &str)], rest: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = Vec::new();
    bytes.extend(types.iter().flat_map(|(name, unit)| nested(1, &numbers(&[s(name), s(unit)]))));
    bytes.extend(STRINGS.split(',').flat_map(|string| nested(6, string.as_bytes())));
    bytes.extend(nested(3, &numbers(&[1, 0, 0, 0, s("/bin/app")])));
    bytes.extend((1..=3).flat_map(|id| nested(5, &numbers(&[id, id, 0, s("a.go"), id * 10]))));
    for (id, functions) in (1..).zip([&[1][..], &[2], &[3, 2], &[]]) {
        let lines = functions.iter().flat_map(|&it| nested(4, &numbers(&[it, it * 10 + 1])));
        bytes.extend(nested(4, &[numbers(&[id, 1, 0x1000]), lines.collect()].concat()));
    }
    [bytes, rest.concat()].concat()
}

const CPU: &[(&str, &str)] = &[("cpu", "nanoseconds")];
const TWO: &[(&str, &str)] = &[("samples", "count"), ("cpu", "nanoseconds")];

fn gunzip(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    flate2::read::GzDecoder::new(bytes).read_to_end(&mut plain).unwrap();
    plain
}

fn holds(bytes: &[u8], part: &[u8]) -> bool {
    memchr::memmem::find(bytes, part).is_some()
}

#[test]
fn locations_and_their_lines_are_innermost_first() {
    let input = profile(CPU, &[sample(&[3, 1], &[5], &[]), sample(&[4, 1], &[2], &[])]);
    assert_eq!(folded(&input, &[]).clean().stacks(), "a;0x1000 2 / a;b;c 5");
    let report = top(gzip(input), &[]).clean();
    assert_eq!(report.function("0x1000")["module"], "/bin/app");
    assert_eq!(report.function("c")["line"], 30);
}

#[test]
fn the_default_is_the_named_type_or_the_last() {
    let weights = sample(&[1], &[2, 70], &[]);
    assert_eq!(folded(profile(TWO, std::slice::from_ref(&weights)), &[]).clean().stacks(), "a 70");
    let named = profile(TWO, &[weights, number(14, s("samples"))]);
    assert_eq!(folded(named, &[]).clean().stacks(), "a 2");
}

#[test]
fn units_are_converted_and_repeated_names_stay_apart() {
    let types = [("cpu", "seconds"), ("cpu", "seconds"), ("a", "kilobytes"), ("b", "thread")];
    let report = top(profile(&types, &[sample(&[1], &[1, 2, 3, 4], &[])]), &[]).clean();
    assert_eq!(["cpu", "cpu_2", "a", "b"].map(|name| report.total(name)), [1000, 2000, 3072, 4]);
}

#[test]
fn what_is_missing_keeps_its_weight() {
    assert_eq!(
        folded(profile(CPU, &[sample(&[], &[3], &[])]), &[]).clean().stacks(),
        "[unknown] 3"
    );
    let run = folded(profile(CPU, &[sample(&[9, 1], &[3], &[])]), &[]);
    assert_eq!(run.warns("is missing").stacks(), "a;[unknown] 3");
}

#[test]
fn a_sample_with_too_few_values_is_skipped() {
    let input = profile(TWO, &[sample(&[1], &[1], &[]), sample(&[2], &[1, 9], &[])]);
    assert_eq!(folded(input, &["--salvage"]).warns("one value for each").stacks(), "b 9");
}

#[test]
fn dropped_frames_give_their_weight_to_the_caller() {
    let input =
        profile(CPU, &[sample(&[3, 1], &[5], &[]), sample(&[2], &[1], &[]), number(7, s("b"))]);
    assert_eq!(folded(&input, &[]).clean().stacks(), "a 5 / b 1");
    assert_eq!(folded([input, number(8, s("b"))].concat(), &[]).clean().stacks(), "a;b;c 5 / b 1");
}

#[test]
fn a_cut_file_keeps_its_complete_samples() {
    let input = profile(CPU, &[sample(&[1], &[5], &[]), sample(&[2], &[1], &[])]);
    assert_eq!(folded(&input[..input.len() - 1], &[]).warns("cut off").stacks(), "a 5");
    let go = std::fs::read(project("golden/pprof/go-cpu.pb")).unwrap();
    folded(&go[..100], &[]).fails("may be cut off");
}

#[test]
fn joined_profiles_are_refused() {
    folded(profile(CPU, &[sample(&[1], &[5], &[])]).repeat(2), &[]).fails("defined twice");
}

#[test]
fn written_samples_are_leaf_first_with_every_value() {
    let input = profile(TWO, &[sample(&[2, 1], &[0, -7], &[])]);
    let output = gunzip(&convert(input, "pprof", &[]).clean().stdout);
    assert!(holds(&output, &sample(&[2, 1], &[0, -7], &[])));
    assert!(holds(&output, &nested(6, b"nanoseconds")));
    // Function 2 runs at line 21.
    assert!(holds(&output, &nested(4, &numbers(&[2, 21]))));
}

#[test]
fn labels_survive_and_do_not_become_threads() {
    let labelled = |label: &[i64]| sample(&[1], &[1], &[label]);
    let labels = [labelled(&[s("thread"), s("b")]), labelled(&[s("c"), 0, 64, s("kilobytes")])];
    let once = convert(profile(CPU, &labels), "pprof", &[]).clean().stdout;
    assert_eq!(folded(&once, &[]).clean().stacks(), "a 2");
    assert!(["thread", "kilobytes"].iter().all(|it| holds(&gunzip(&once), it.as_bytes())));
    assert_eq!(convert(&once, "pprof", &[]).clean().stdout, once);
}

#[test]
fn the_chosen_metric_becomes_the_default() {
    let input = profile(TWO, &[sample(&[1], &[2, 70], &[])]);
    let output = convert(input, "pprof", &["--metric", "samples"]).clean().stdout;
    assert_eq!(folded(&output, &[]).clean().stacks(), "a 2");
    assert_eq!(top(&output, &[]).total("cpu"), 70);
}

#[test]
fn every_golden_input_reads_back_with_the_same_stacks() {
    for input in golden_inputs() {
        let output = run(&input.bytes, &["-", "-t", "pprof"]).ok().stdout;
        let expected = folded(&input.bytes, &[]).ok().text();
        assert_eq!(folded(output, &[]).ok().text(), expected, "{}", input.path.display());
    }
}

#[test]
fn a_stack_of_100_000_frames_survives() {
    let input = format!("{}leaf 3\n", "f;g;".repeat(50_000));
    assert_eq!(folded(convert(&input, "pprof", &[]).clean().stdout, &[]).clean().text(), input);
}

#[test]
fn addresses_mappings_and_the_period_survive() {
    // The mapping is at 0x1000..0x3000 of /bin/app with the build id `b`, and is not symbolised.
    let mapping = nested(3, &numbers(&[2, 0x1000, 0x3000, 0x200, s("/bin/app"), s("b")]));
    let location = nested(4, &numbers(&[5, 2, 0x1234]));
    let period = [nested(11, &numbers(&[s("cpu"), s("nanoseconds")])), number(12, 10_000_000)];
    let start = number(9, 1_700_000_000_000_000_000);
    let rest = [mapping, location, period.concat(), start, sample(&[5, 3], &[7], &[])];
    let output = convert(profile(CPU, &rest), "pprof", &[]).clean().stdout;

    let copy = profconv::read_bytes(&output).unwrap();
    let frames: Vec<_> = copy.samples().next().unwrap().stack().collect();
    let places: Vec<_> =
        frames.iter().map(|it| (it.function.name, it.address, it.inlined)).collect();
    let (outer, inner) = (("b", Some(0x1000), false), ("c", Some(0x1000), true));
    assert_eq!(places, [("0x1234", Some(0x1234), false), inner, outer]);
    let since_1970 = copy.start().unwrap().duration_since(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(since_1970.as_secs(), 1_700_000_000);
    let output = gunzip(&output);
    assert!(holds(&output, &[number(2, 0x1000), number(3, 0x3000), number(4, 0x200)].concat()));
    assert!(holds(&output, &number(12, 10_000_000)));
    // The address has no line, so that pprof looks it up; our own field 1001 follows at once.
    assert!(holds(&output, &[number(3, 0x1234), number(1001, 0)].concat()));
}

#[test]
fn a_file_that_was_made_from_a_damaged_input_says_so() {
    let salvaged = convert("a;b 1\n???\na;c 2\n", "pprof", &["--salvage"]).ok().stdout;
    assert_eq!(folded(&salvaged, &[]).warns("skipped a line").stacks(), "a;b 1 / a;c 2");
    folded(&salvaged, &["--strict"]).fails("skipped a line");
}
