//! Selecting and grouping by label, on a profile that is built through the library.

use std::time::Duration;

use profconv::{Label, LabelValue, NewSample, OutputFormat, ProfileBuilder, StackId, Symbol, Unit};

use crate::support::folded;

/// `main;load` has weights 1 (cart, 8 bytes), 2 (search, 80 bytes) and 4 (no label).
pub fn labelled() -> Vec<u8> {
    let mut builder = ProfileBuilder::new();
    let metric = builder.metric("objects", Unit::Count);
    let stack = ["main", "load"].into_iter().fold(StackId::ROOT, |stack, name| {
        let frame = builder.frame(Symbol::native(name));
        builder.stack(stack, frame)
    });
    for (weight, facts) in [(1, Some(("/cart", 8))), (2, Some(("/search", 80))), (4, None)] {
        let labels = facts.into_iter().flat_map(|(endpoint, value)| {
            let size = LabelValue::Number { value, unit: "bytes".to_owned() };
            [Label::text("endpoint", endpoint), Label { key: "size".to_owned(), value: size }]
        });
        let time = Some(Duration::from_secs(weight as u64));
        let values = &[(metric, weight)];
        let sample =
            NewSample { stack, labels: labels.collect(), time, values, ..Default::default() };
        builder.add_detailed_sample(sample).unwrap();
    }
    let mut bytes = Vec::new();
    profconv::write(&builder.finish().unwrap(), OutputFormat::Pprof, &mut bytes).unwrap();
    bytes
}

fn stacks(args: &str) -> String {
    folded(labelled(), &args.split(' ').collect::<Vec<_>>()).clean().stacks()
}

#[test]
fn patterns_of_one_key_are_alternatives_and_all_keys_must_match() {
    assert_eq!(stacks("--label endpoint=cart"), "main;load 1");
    assert_eq!(stacks("--label endpoint=cart --label endpoint=^/s"), "main;load 3");
    assert_eq!(stacks("--label endpoint=/ --label size=80"), "main;load 2");
    assert_eq!(stacks("--ignore-label endpoint=cart"), "main;load 6");
}

#[test]
fn a_number_must_match_whole() {
    assert_eq!(stacks("--label size=8"), "main;load 1");
}

#[test]
fn roots_keep_the_total_and_leave_unlabelled_samples_alone() {
    assert_eq!(
        stacks("--label-root endpoint --label-root size"),
        "endpoint=/cart;size=8;main;load 1 / endpoint=/search;size=80;main;load 2 / main;load 4"
    );
}

#[test]
fn a_key_or_a_value_that_is_not_there_is_refused_with_those_that_are() {
    for option in [["--label", "url=x"], ["--ignore-label", "url=x"], ["--label-root", "url"]] {
        folded(labelled(), &option).fails("the profile has: endpoint, size");
    }
    folded(labelled(), &["--label", "endpoint=pay"]).fails("it can be /cart, /search");
}

#[test]
fn the_library_gives_back_each_sample_with_its_stack_and_labels() {
    let profile = profconv::read_bytes(&labelled()).unwrap();
    assert_eq!(profile.formats(), ["pprof"]);
    assert_eq!(profile.duration(), Some(Duration::from_secs(3)));
    let sample = profile.samples().find(|sample| sample.weight() == 2).unwrap();
    assert_eq!(sample.stack().map(|it| it.function.name).collect::<Vec<_>>(), ["load", "main"]);
    assert_eq!(sample.labels()[0], Label::text("endpoint", "/search"));
    assert_eq!(profile.samples().flat_map(|sample| sample.values()).sum::<i64>(), 7);
}
