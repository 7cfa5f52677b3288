//! What the first lines say about a folded file: whether it is one, and what its counts are.
//!
//! Any line can end in a number, so detection asks for more than reading does.

use std::collections::HashSet;

use bstr::ByteSlice;

use super::line::{has_several_frames, is_comment, is_stack, split_count};
use crate::formats::api::Match;
use crate::input::Probe;
use crate::model::labels::{SPACE_STAND_IN, is_count};
use crate::model::{Measure, Metric, Unit};

fn data_lines<'a>(probe: &Probe<'a>) -> impl Iterator<Item = &'a [u8]> + Clone + use<'a> {
    probe.lines().filter(|line| !line.is_empty() && !is_comment(line))
}

/// The frames of a line, if it is a stack and a count.
fn stack_of(line: &[u8]) -> Option<&[u8]> {
    split_count(line).map(|(stack, _)| stack).filter(|stack| is_stack(stack))
}

pub(super) fn detect(probe: &Probe<'_>) -> Match {
    let stacks = || data_lines(probe).map(stack_of);
    let is_deep = |stack: &Option<&[u8]>| stack.is_some_and(has_several_frames);
    // Anything may come before the first stack of several frames.
    let data: Vec<_> = stacks().skip_while(|stack| !is_deep(stack)).collect();
    let deep = data.iter().filter(|stack| is_deep(stack)).count();
    let counted = data.iter().flatten().count();
    if deep > 0 && (counted * 2 >= data.len() || deep >= 3 && counted * 10 >= data.len()) {
        return Match::Plausible;
    }
    let lines = stacks().count();
    let is_one_name =
        |stack: &&[u8]| !stack.contains(&b' ') && !stack.ends_with(b":") || stack.ends_with(b")");
    let names = stacks().flatten().filter(is_one_name).count();
    Match::LastResort.when(deep > 0 || names * 3 > lines * 2 || is_as_we_write(probe))
}

/// Whether it is nothing but stacks in byte order, none of which is a row of numbers.
fn is_as_we_write<'a>(probe: &Probe<'a>) -> bool {
    let is_row =
        |stack: &[u8]| stack.contains(&b' ') && stack.fields_with(|c| c == ' ').all(is_count);
    let is_ours = |line| stack_of(line).is_some_and(|stack| !is_row(stack));
    let unmarked = |line: &'a [u8]| line.strip_prefix(SPACE_STAND_IN.as_bytes()).unwrap_or(line);
    data_lines(probe).next().is_some()
        && data_lines(probe).all(is_ours)
        && data_lines(probe).map(unmarked).is_sorted()
}

/// How the lines of one file are to be read.
pub(super) struct Layout {
    /// Each line has two counts, before and after.
    pub(super) is_differential: bool,
    /// What the counts are, if a header says so.
    pub(super) metric: Option<Metric>,
}

impl Layout {
    pub(super) fn of(probe: &Probe<'_>) -> Self {
        Self { is_differential: is_differential(probe), metric: austin_metric(probe) }
    }
}

/// In `m;worker 7 3` and `m;worker 8 4` the first number is all that tells two names apart, so it
/// is a count only if no stack would then come twice.
fn is_differential(probe: &Probe<'_>) -> bool {
    let mut stacks = HashSet::new();
    for text in data_lines(probe).filter_map(stack_of) {
        let stack = split_count(text).filter(|(_, before)| is_count(before));
        if !stack.is_some_and(|(stack, _)| stacks.insert(stack)) {
            return false;
        }
    }
    stacks.len() > 1 && stacks.into_iter().any(has_several_frames)
}

/// Austin starts its output with lines such as `# austin: 3.7.0` and `# mode: wall`.
fn austin_metric(probe: &Probe<'_>) -> Option<Metric> {
    let value_of = |key: &str| {
        probe.lines().take(20).find_map(|line| line.trim_ascii().strip_prefix(key.as_bytes()))
    };
    value_of("# austin: ")?;
    match value_of("# mode: ")?.to_str().ok()? {
        "wall" => Some(Metric::time(Unit::Microseconds, Measure::WallTime)),
        "cpu" => Some(Metric::time(Unit::Microseconds, Measure::CpuTime)),
        "memory" => Some(Metric::new("memory", Unit::Bytes, Measure::Allocation)),
        _ => None,
    }
}
