//! Call graphs that are large enough to be read in batches and written in pieces.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::io::Read;

use flate2::bufread::GzDecoder;

use crate::formats::pstats::{dict, entry, timed};
use crate::support::{convert, folded};

const FUNCTIONS: usize = 20_000;

/// A tree, in which a function is far from its caller both by number and by name.
fn caller(function: usize) -> Option<usize> {
    (function > 0).then(|| function * 7_919 % 20_011 % function)
}

fn name(function: usize) -> String {
    format!("a_long_shared_start_{}_{function}", function % 7)
}

fn own(function: usize) -> i32 {
    function as i32 % 90 + 1
}

fn inclusive_costs() -> Vec<i32> {
    let mut costs: Vec<i32> = (0..FUNCTIONS).map(own).collect();
    for function in (1..FUNCTIONS).rev() {
        costs[caller(function).unwrap()] += costs[function];
    }
    costs
}

fn callgrind() -> Vec<u8> {
    let mut text = String::from("events: ns\nfl=a.py\n");
    for (function, cost) in inclusive_costs().into_iter().enumerate() {
        writeln!(text, "fn={}\n1 {}", name(function), own(function)).unwrap();
        if let Some(caller) = caller(function) {
            writeln!(text, "fn={}\ncfn={}\ncalls=1 1\n2 {cost}", name(caller), name(function))
                .unwrap();
        }
    }
    text.into_bytes()
}

fn pstats() -> Vec<u8> {
    let entry = |(function, cost): (usize, i32)| {
        let callers = Vec::from_iter(caller(function).map(|caller| timed(&name(caller), 1, cost)));
        entry(&name(function), [1, 1, own(function), cost], &callers)
    };
    dict(&inclusive_costs().into_iter().enumerate().map(entry).collect::<Vec<_>>())
}

/// The weight of each stack, without the positions in its labels.
fn stacks_of(folded: &str) -> BTreeMap<Vec<String>, i32> {
    let stack = |line: &str| {
        let (labels, weight) = line.rsplit_once(' ').unwrap();
        let names = labels.split(';').map(|label| label.split(' ').next().unwrap().to_owned());
        (names.collect(), weight.parse().unwrap())
    };
    folded.lines().map(stack).collect()
}

#[test]
fn a_tree_reaches_pprof_with_its_exact_stacks() {
    let stack = |function| {
        let mut names: Vec<String> =
            std::iter::successors(Some(function), |&it| caller(it)).map(name).collect();
        names.reverse();
        (names, own(function))
    };
    let expected: BTreeMap<_, _> = (0..FUNCTIONS).map(stack).collect();
    for input in [callgrind(), pstats()] {
        let pprof = convert(&input, "pprof", &["--jobs", "3"]).ok().stdout;
        assert!(pprof == convert(&input, "pprof", &["--jobs", "1"]).ok().stdout);

        // This decoder checks the sum, and stops after one member as some viewers do.
        let mut decoder = GzDecoder::new(&pprof[..]);
        let mut plain = Vec::new();
        decoder.read_to_end(&mut plain).unwrap();
        assert!(decoder.into_inner().is_empty());
        assert!(stacks_of(&folded(plain, &[]).ok().text()) == expected);
    }
}
