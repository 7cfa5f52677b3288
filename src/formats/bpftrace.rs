use std::collections::BTreeMap;

use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use super::shared::bpf_stack::{self, FrameLine};
use crate::base::error::{Error, Position, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::input::lines::{Line, Lines};
use crate::input::{Probe, number};
use crate::model::{Metric, MetricId, ProfileBuilder, SampleKey, StackId, Thread, Unit};

pub(super) const FORMAT: Format = Format {
    name: "bpftrace",
    summary: "bpftrace maps keyed by kstack or ustack",
    page: include_str!("../../formats/bpftrace.md"),
    keeps: &[Detail::Stacks, Detail::Threads],
    reader: Some(Reader::new(Syntax::Text, detect, read)),
    writer: None,
};

/// `@bytes[app,` gives the map's name and what follows the bracket.
fn split_opening(line: &str) -> Option<(&str, &str)> {
    let (map, keys) = line.split_once('[')?;
    let is_name = map.strip_prefix('@')?.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name.then_some((map, keys))
}

/// `, app]: 12` gives the last keys and the value.
fn split_closing(text: &str) -> Option<(&str, &str)> {
    text.rsplit_once("]:").map(|(keys, value)| (keys, value.trim_start()))
}

fn detect(probe: &Probe<'_>) -> Match {
    let lines = probe.lines().flat_map(str::from_utf8).map(|line| bpf_stack::split_indent(line).1);
    let opens_stack = |line| {
        split_opening(line).is_some_and(|(_, keys)| keys.is_empty() || keys.ends_with([',', '(']))
    };
    let mut pairs = lines.clone().zip(lines.skip(1));
    let is_followed =
        |next: &str| FrameLine::parse(next).is_plainly_frame() || next.starts_with(']');
    Match::Certain.when(pairs.any(|(line, next)| opens_stack(line) && is_followed(next)))
}

/// An entry of a map, as far as it has been read:
///
/// ```text
/// @[
///     vfs_read+1
/// ,
///     main+24
/// , app]: 12
/// ```
struct Entry {
    map: String,
    indent: usize,
    position: Position,
    /// The keys that are not stacks.
    keys: Vec<String>,
    frames: Vec<String>,
    /// Where in `frames` each stack starts.
    stack_starts: Vec<usize>,
}

struct Stackless {
    first: Position,
    entries: u64,
    weight: i64,
}

#[derive(Default)]
struct Parser {
    entry: Option<Entry>,
    /// The maps that have shown a stack.
    metrics: BTreeMap<String, MetricId>,
    /// Entries with no frames, by map and keys. They count if their map turns out to be one of stacks.
    stackless: BTreeMap<(String, String), Stackless>,
    /// Set among the buckets of a histogram, which has had its warning.
    in_histogram: bool,
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let (mut lines, mut parser) = (Lines::new(input), Parser::default());
    while let Some(line) = lines.next_line()? {
        parser.read_line(line, profile).map_err(|error| error.at(line.position))?;
    }
    parser.finish(profile)
}

impl Parser {
    fn read_line(&mut self, line: Line<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        let text = line.text();
        let (indent, content) = bpf_stack::split_indent(&text);
        if let Some((map, keys)) = split_opening(content) {
            let (map, position) = (map.to_owned(), line.position);
            let (frames, stack_starts) = Default::default();
            let entry = Entry { map, indent, position, keys: Vec::new(), frames, stack_starts };
            if let Some(unfinished) = self.entry.replace(entry) {
                profile.warn(stray(unfinished.position));
            }
            return self.read_keys(keys, line, profile);
        }
        match &mut self.entry {
            Some(_) if content.starts_with([',', ']', ')']) => {
                self.read_keys(content, line, profile)?
            }
            Some(_) if content.is_empty() => {}
            Some(entry)
                if indent > entry.indent || FrameLine::parse(content).is_plainly_frame() =>
            {
                entry.frames.push(content.to_owned());
                limits::STACK_DEPTH.check(entry.frames.len())?;
            }
            None if bpf_stack::is_chatter(content) => {}
            None if self.in_histogram && content.ends_with('|') => {}
            None if content.starts_with('@') && content.contains(':') => {
                profile.warn(map_without_stacks(line.position));
            }
            _ if line.terminated => profile.warn(stray(line.position)),
            _ => profile.warn(cut_off(line.position)),
        }
        Ok(())
    }

    /// Reads what stands before, between or after an entry's stacks.
    fn read_keys(
        &mut self,
        text: &str,
        line: Line<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let Some(mut entry) = self.entry.take() else { return Ok(()) };
        let (keys, value) = split_closing(text).unzip();
        let keys = keys.unwrap_or(text).split(',').map(str::trim);
        let keys = keys.filter(|key| !matches!(*key, "" | "(" | ")"));
        entry.keys.extend(keys.take(limits::STACK_DEPTH.most as usize + 1).map(str::to_owned));
        limits::STACK_DEPTH.check(entry.stack_starts.len() + entry.keys.len())?;
        let Some(value) = value else {
            entry.stack_starts.push(entry.frames.len());
            self.entry = Some(entry);
            return Ok(());
        };
        self.in_histogram = value.is_empty();
        match weight(value)? {
            Some(weight) if entry.frames.is_empty() => {
                let blank = Stackless { first: entry.position, entries: 0, weight: 0 };
                let sum = self.stackless.entry((entry.map, entry.keys.join(", "))).or_insert(blank);
                sum.weight = sum.weight.checked_add(weight).ok_or_else(Error::overflow)?;
                sum.entries += 1;
                limits::SYMBOLS.check(self.stackless.len())?;
            }
            Some(weight) => {
                let name = if entry.map == "@" { Metric::SAMPLES } else { &entry.map };
                let known = self.metrics.entry(entry.map.clone());
                let metric = *known.or_insert_with(|| profile.metric(name, Unit::Count));
                profile.check_limits()?;
                entry.add(metric, weight, profile)?;
            }
            None if !line.terminated => profile.warn(cut_off(entry.position)),
            None if entry.frames.is_empty() => profile.warn(map_without_stacks(entry.position)),
            None => {
                let message = "skipped a stack whose value is not a number";
                profile.warn(Warning::skipped(message).at(entry.position));
            }
        }
        Ok(())
    }

    fn finish(self, profile: &mut ProfileBuilder) -> Result<()> {
        if let Some(unfinished) = self.entry {
            profile.warn(cut_off(unfinished.position));
        }
        for ((map, keys), Stackless { first, entries, weight }) in self.stackless {
            match self.metrics.get(&map) {
                Some(&metric) => {
                    let thread = profile.thread(Thread::named(keys));
                    profile.add(SampleKey::new(StackId::ROOT, thread), &[(metric, weight)])?;
                }
                None => profile.warn(map_without_stacks(first).times(entries)),
            }
        }
        profile.about().has_no_unit = true;
        if self.metrics.len() > 1 {
            let names = profile.so_far().metrics().map(|metric| metric.name.clone()).collect();
            profile.about().events = names;
        }
        Ok(())
    }
}

impl Entry {
    fn add(&self, metric: MetricId, weight: i64, profile: &mut ProfileBuilder) -> Result<()> {
        let frames: Vec<_> = self.frames.iter().map(|line| FrameLine::parse(line)).collect();
        let ends = self.stack_starts.iter().copied().skip(1).chain([frames.len()]);
        let mut stacks: Vec<_> =
            self.stack_starts.iter().zip(ends).map(|(&start, end)| &frames[start..end]).collect();
        // The first stack is the innermost, as in `@[kstack, ustack]`, unless another is the kernel's.
        stacks.sort_by_cached_key(|stack| bpf_stack::kernel_depth(stack) == 0);
        let stack = (stacks.iter().rev())
            .fold(StackId::ROOT, |base, stack| bpf_stack::extend(base, stack, 0, profile));
        let thread = profile.thread(Thread::named(self.keys.join(", ")));
        profile.add(SampleKey::new(stack, thread), &[(metric, weight)])
    }
}

/// `12`, or the total of `stats()`: `count 3, average 4, total 12` or `{ ..., .total = 12 }`.
fn weight(value: &str) -> Result<Option<i64>> {
    let total = value.rsplit_once("total").map(|(_, total)| total.trim_matches([' ', '=', '}']));
    let value = total.unwrap_or(value);
    let (sign, digits) = value.strip_prefix('-').map_or((1, value), |digits| (-1, digits));
    Ok(number::weight(digits.as_bytes())?.map(|size| sign * size))
}

fn stray(position: Position) -> Warning {
    Warning::skipped("skipped text that is not a whole entry of a map").at(position)
}

fn cut_off(position: Position) -> Warning {
    Warning::cut_off("skipped the last entry, which is cut off before its value").at(position)
}

fn map_without_stacks(position: Position) -> Warning {
    Warning::note("left out an entry of a map that has no stacks").at(position)
}
