//! What the first lines say about a folded file. Any line can end in a number, so this is where
//! stacks are told from prose.

use std::collections::HashSet;

use bstr::ByteSlice;

use super::{is_comment, split_count};
use crate::formats::api::Match;
use crate::input::Probe;
use crate::model::Unit;

/// Whether a line could hardly be anything but a stack.
fn is_plainly_stack(stack: &[u8]) -> bool {
    let joins_frames = |at: usize| stack.get(at + 1).is_some_and(|next| *next != b' ');
    memchr::memchr_iter(b';', stack).any(joins_frames)
        || !stack.is_empty() && !stack.contains(&b' ') && !stack.ends_with(b":")
        || stack.ends_with(b")")
}

/// Whether it reads like the start of `Total: 5` or `result = 5`, as no function's name does.
pub(super) fn is_caption(stack: &[u8]) -> bool {
    (stack.ends_with(b":") && !is_selector(stack) || stack.ends_with(b" ="))
        && !is_plainly_stack(stack)
}

/// Whether it reads like the start of `listening on 80` or `[INFO] loaded 12`. A span of a trace can
/// have such a name too.
pub(super) fn is_log_line(stack: &[u8]) -> bool {
    const LEVELS: [&str; 7] = ["TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR", "FATAL"];
    const LEAD_INS: [&str; 9] = ["at", "for", "in", "is", "of", "on", "to", "took", "was"];
    let Some(((first, _), (_, last))) = stack.split_once_str(" ").zip(stack.rsplit_once_str(" "))
    else {
        return false;
    };
    let tag = first.trim_with(|c| "[]:".contains(c));
    let is_tagged = tag != first && LEVELS.iter().any(|level| level.as_bytes() == tag);
    let is_ruled = matches!(first, b"---" | b"===" | b"***" | b"==>");
    (is_tagged || is_ruled || LEAD_INS.iter().any(|word| word.as_bytes() == last))
        && !is_plainly_stack(stack)
}

/// Objective-C's `drawRect:` or `setObject:forKey:`.
fn is_selector(word: &[u8]) -> bool {
    word.first().is_some_and(u8::is_ascii_lowercase)
        && word.iter().any(u8::is_ascii_uppercase)
        && !word.contains(&b' ')
}

/// Whether it reads like `Listening on port 8080`, or a line of a log.
pub(super) fn is_sentence(stack: &[u8]) -> bool {
    let is_plain_word = |word: &&[u8]| {
        let letters = word.trim_end_with(|c| ",.:;!?".contains(c));
        !letters.is_empty() && letters.iter().all(u8::is_ascii_lowercase)
    };
    let words = || stack.split_str(" ").filter(|word| !word.is_empty());
    let is_capitalised = stack.first().is_some_and(u8::is_ascii_uppercase);
    let is_wordy = || match (words().count(), words().skip(1).filter(is_plain_word).count()) {
        (_, 2..) => true,
        (count, 1) => is_capitalised || count >= 4,
        (count, 0) => count >= 4,
    };
    is_caption(stack)
        || is_log_line(stack)
        || !is_plainly_stack(stack) && stack.find_byteset(b"<(").is_none() && is_wordy()
}

fn data_lines<'a>(probe: &Probe<'a>) -> impl Iterator<Item = &'a [u8]> + Clone + use<'a> {
    probe.lines().filter(|line| !line.is_empty() && !is_comment(line))
}

pub(super) fn detect(probe: &Probe<'_>) -> Match {
    if memchr::memchr_iter(0, probe.bytes).count() * 8 > probe.bytes.len() {
        return Match::No;
    }
    let stacks = data_lines(probe).map(|line| split_count(line).map(|(stack, _)| stack));
    let is_deep =
        |stack: &Option<&[u8]>| stack.is_some_and(|s| s.contains(&b';') && is_plainly_stack(s));
    let is_stack = |stack: &Option<&[u8]>| stack.is_some_and(|stack| !is_sentence(stack));
    // Anything may come before the first deep stack.
    let from_first_deep = stacks.clone().skip_while(|stack| !is_deep(stack));
    let (deep, counted, all) = from_first_deep.fold((0, 0, 0), |(deep, counted, all), stack| {
        (deep + u64::from(is_deep(&stack)), counted + u64::from(is_stack(&stack)), all + 1)
    });
    if deep > 0 && (counted * 2 >= all || deep >= 3 && counted * 10 >= all) {
        return Match::Plausible;
    }
    let (counted, all) = (stacks.clone().filter(is_stack).count(), stacks.count());
    Match::LastResort.when(counted > 0 && counted * 3 > all * 2 || deep > 0 && counted >= 2)
}

/// How the lines of one file are to be read.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// Sentences before this offset are program output, even if they end in a number.
    pub(super) banner_end: u64,
    /// Each line has two counts, before and after.
    pub(super) is_differential: bool,
    /// What the counts are, if a header says so.
    pub(super) metric: Option<(&'static str, Unit)>,
}

impl Layout {
    pub(super) fn of(probe: &Probe<'_>) -> Self {
        let stacks = || data_lines(probe).filter_map(split_count).map(|(stack, _)| stack);
        let has_line = |start: &str| {
            probe.lines().take(20).any(|line| line.trim_ascii().starts_with_str(start))
        };
        let is_austin_time =
            has_line("# austin:") && (has_line("# mode: wall") || has_line("# mode: cpu"));

        let roots: HashSet<&[u8]> =
            stacks().filter_map(|stack| Some(stack.split_once_str(";")?.0)).collect();
        let data = || stacks().skip_while(|stack| is_sentence(stack) && !roots.contains(stack));

        let mut seen = HashSet::new();
        // With `worker 7 3` and `worker 8 4` the first number is all that tells two names apart.
        let is_differential = data()
            .all(|stack| split_count(stack).is_some_and(|(rest, _)| seen.insert(rest)))
            && seen.len() > 1
            && seen.iter().any(|stack| stack.contains(&b';'));

        Self {
            banner_end: data().next().map_or(0, |stack| probe.offset_of(stack)),
            is_differential,
            metric: is_austin_time.then_some((crate::model::Metric::TIME, Unit::Microseconds)),
        }
    }
}
