//! pprof to pprof keeps every metric, label and line. Both ends are handled by the messages here,
//! which share nothing with the product's.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use profconv::{OutputFormat, ReadOptions};
use proptest::collection::vec;
use prost::Message;

use crate::properties::check;

#[derive(Message)]
struct Profile {
    #[prost(message, repeated, tag = "1")]
    types: Vec<Pair>,
    #[prost(message, repeated, tag = "2")]
    samples: Vec<Sample>,
    #[prost(message, repeated, tag = "4")]
    locations: Vec<Location>,
    #[prost(message, repeated, tag = "5")]
    functions: Vec<Pair>,
    #[prost(string, repeated, tag = "6")]
    strings: Vec<String>,
}

/// A value type (type, unit), a line (function, line), a function (id, name), or a label (key,
/// text) with its number.
#[derive(Clone, Copy, Message)]
struct Pair {
    #[prost(int64, tag = "1")]
    first: i64,
    #[prost(int64, tag = "2")]
    second: i64,
    #[prost(int64, tag = "3")]
    number: i64,
}

#[derive(Message)]
struct Sample {
    #[prost(int64, repeated, tag = "1")]
    locations: Vec<i64>,
    #[prost(int64, repeated, tag = "2")]
    values: Vec<i64>,
    #[prost(message, repeated, tag = "3")]
    labels: Vec<Pair>,
}

#[derive(Message)]
struct Location {
    #[prost(int64, tag = "1")]
    id: i64,
    #[prost(message, repeated, tag = "4")]
    lines: Vec<Pair>,
}

const STRINGS: [&str; 10] =
    ["", "f", "g", "h", "cpu", "nanoseconds", "space", "bytes", "route", "size"];

fn pair(first: i64, second: i64) -> Pair {
    Pair { first, second, number: 0 }
}

/// The sum for each metric, list of lines and set of labels, spelled out.
fn meaning(profile: &Profile) -> BTreeMap<String, i64> {
    let text = |index: i64| &profile.strings[index as usize];
    let name =
        |id| text(profile.functions.iter().find(|function| function.first == id).unwrap().second);
    let lines =
        |id: &i64| &profile.locations.iter().find(|location| location.id == *id).unwrap().lines;
    let mut sums = BTreeMap::new();
    for sample in &profile.samples {
        let stack: Vec<_> = sample
            .locations
            .iter()
            .flat_map(lines)
            .map(|line| (name(line.first), line.second))
            .collect();
        let mut labels: Vec<_> = sample
            .labels
            .iter()
            .map(|label| (text(label.first), text(label.second), label.number))
            .collect();
        labels.sort();
        for (kind, value) in profile.types.iter().zip(&sample.values) {
            *sums
                .entry(format!("{} {} {stack:?} {labels:?}", text(kind.first), text(kind.second)))
                .or_default() += value;
        }
    }
    sums.retain(|_, sum| *sum != 0);
    sums
}

#[test]
fn every_metric_label_and_line_survives() {
    let locations = vec(vec((1..=3_i64, 0..50_i64), 1..3), 6);
    let samples = vec((vec(1..=6_i64, 1..6), 1..1_000_i64, -9..9_i64, 0..=3_i64, 0..3_i64), 1..15);
    check(200, &(locations, samples), |(locations, samples)| {
        let location = |(lines, id): (Vec<(i64, i64)>, i64)| Location {
            id,
            lines: lines.into_iter().map(|(function, line)| pair(function, line)).collect(),
        };
        let sample = |(locations, cpu, space, route, size)| {
            let labels = [
                (route > 0).then_some(pair(8, route)),
                (size > 0).then_some(Pair { number: size, ..pair(9, 0) }),
            ];
            Sample {
                locations,
                values: vec![cpu, space],
                labels: labels.into_iter().flatten().collect(),
            }
        };
        let original = Profile {
            types: vec![pair(4, 5), pair(6, 7)],
            samples: samples.into_iter().map(sample).collect(),
            locations: locations.into_iter().zip(1..).map(location).collect(),
            functions: (1..=3).map(|id| pair(id, id)).collect(),
            strings: STRINGS.map(String::from).into(),
        };
        let read = ReadOptions::new()
            .tolerance(profconv::Tolerance::Strict)
            .read_from(Cursor::new(original.encode_to_vec()), "original")
            .unwrap();
        let (mut compressed, mut plain) = (Vec::new(), Vec::new());
        profconv::write(&read, OutputFormat::Pprof, &mut compressed).unwrap();
        flate2::read::GzDecoder::new(&compressed[..]).read_to_end(&mut plain).unwrap();
        assert_eq!(meaning(&Profile::decode(&plain[..]).unwrap()), meaning(&original));
    });
}
