//! Reading the entries of maps, line by line.

use std::collections::BTreeMap;

use super::entry::{self, Entry, split_opening};
use super::reprints::Reprints;
use crate::base::error::{Error, Position, Result};
use crate::base::warning::Warning;
use crate::formats::shared::bpf_stack::{self, FrameLine, HeldLines};
use crate::input::lines::Line;
use crate::input::log_prefix;
use crate::model::{Metric, MetricId, ProfileBuilder, SampleKey, StackId, Thread, Unit};

#[derive(Default)]
enum State {
    #[default]
    BetweenEntries,
    InKeys(Entry),
    /// The value is on the lines after the keys. The sum is that of a histogram's rows so far.
    InValue(Entry, Option<i64>),
}

/// A map that has shown a stack.
struct Map {
    metric: MetricId,
    reprints: Reprints,
}

/// The sum of equal entries that have no frames.
struct Stackless {
    first: Position,
    entries: u64,
    weight: i64,
}

#[derive(Default)]
pub(super) struct Parser {
    state: State,
    held: HeldLines,
    /// Whether other lines came between the last entry and this one.
    follows_gap: bool,
    maps: BTreeMap<String, Map>,
    /// By map and keys. They count if their map turns out to be one of stacks.
    stackless: BTreeMap<(String, String), Stackless>,
}

impl Parser {
    pub(super) fn read_line(&mut self, line: Line<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        let text = line.text();
        let (indent, content) = bpf_stack::split_indent(&text);
        if bpf_stack::report_notice(content, line.position, profile) {
            return Ok(());
        }
        match std::mem::take(&mut self.state) {
            State::InValue(entry, sum) => match entry::bucket_count(content)? {
                Some(count) => {
                    let sum = sum.unwrap_or(0).checked_add(count).ok_or_else(Error::overflow)?;
                    self.state = State::InValue(entry, Some(sum));
                    Ok(())
                }
                None if sum.is_none() => self.close(entry, content, line, profile),
                None => {
                    self.add(entry, sum.unwrap_or(0), profile)?;
                    // A blank line ends every histogram, and so is no gap.
                    if content.is_empty() {
                        return Ok(());
                    }
                    if content.starts_with(['[', '(']) && line.terminated {
                        profile.warn(broken_entry(line.position));
                        return Ok(());
                    }
                    self.read_line(line, profile)
                }
            },
            State::InKeys(entry) if split_opening(content).is_some() => {
                profile.warn(broken_entry(entry.position));
                self.read_line(line, profile)
            }
            State::InKeys(entry) if content.starts_with([',', ']', ')']) => {
                self.read_keys(entry, content, line, profile)
            }
            State::InKeys(mut entry) => {
                let is_frame =
                    indent > entry.indent || FrameLine::parse(content).is_plainly_frame();
                if is_frame && !content.is_empty() {
                    self.held.add(content, profile.budget())?;
                    entry.frames.push(content.to_owned());
                } else if !content.is_empty() {
                    profile.note_stray(stray(line));
                }
                self.state = State::InKeys(entry);
                Ok(())
            }
            State::BetweenEntries => match split_opening(content) {
                Some((map, keys)) => {
                    profile.note_record();
                    self.held.release();
                    self.read_keys(Entry::new(map, indent, line.position), keys, line, profile)
                }
                None => self.read_other(content, line, profile),
            },
        }
    }

    /// Reads a line that is in no entry.
    fn read_other(
        &mut self,
        text: &str,
        line: Line<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        self.follows_gap = true;
        if text.starts_with("Attach") {
            self.maps.values_mut().for_each(|map| map.reprints.end_run());
        }
        if text.starts_with('@') && text.contains(':') {
            profile.warn(map_without_stacks(line.position));
        } else if text.starts_with([',', ']']) && text.contains("]:") && !self.maps.is_empty() {
            // Its weight is missing even if no good entry follows.
            profile.warn(broken_entry(line.position));
        } else if !bpf_stack::is_chatter(text) && entry::bucket_count(text)?.is_none() {
            profile.note_stray(stray(line));
        }
        Ok(())
    }

    fn read_keys(
        &mut self,
        mut entry: Entry,
        text: &str,
        line: Line<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        self.held.add(text, profile.budget())?;
        match entry.read_keys(text) {
            None => self.state = State::InKeys(entry),
            Some("") => self.state = State::InValue(entry, None),
            Some(value) => self.close(entry, value, line, profile)?,
        }
        Ok(())
    }

    /// Ends an entry, at the text that should be its value.
    fn close(
        &mut self,
        entry: Entry,
        value: &str,
        line: Line<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        match entry::weight(value)? {
            Some(weight) => self.add(entry, weight, profile)?,
            None if !line.terminated => profile.warn(cut_off(entry.position)),
            None if entry.frames.is_empty() && !self.maps.contains_key(&entry.map) => {
                profile.warn(map_without_stacks(entry.position));
            }
            None => {
                let message = "skipped a stack whose value is not a number";
                profile.warn(Warning::skipped(message).at(entry.position));
            }
        }
        Ok(())
    }

    fn add(&mut self, entry: Entry, weight: i64, profile: &mut ProfileBuilder) -> Result<()> {
        profile.note_record();
        if entry.frames.is_empty() {
            let name = entry.thread_name();
            profile.budget().hold(entry.map.len() + name.len() + 2 * size_of::<Stackless>())?;
            let blank = Stackless { first: entry.position, entries: 0, weight: 0 };
            let sum = self.stackless.entry((entry.map, name)).or_insert(blank);
            sum.weight = sum.weight.checked_add(weight).ok_or_else(Error::overflow)?;
            sum.entries += 1;
            return Ok(());
        }
        let map = self.maps.entry(entry.map.clone()).or_insert_with(|| {
            let name = if entry.map == "@" { Metric::SAMPLES } else { &entry.map };
            Map { metric: profile.metric(name, Unit::Count), reprints: Reprints::default() }
        });
        if std::mem::take(&mut self.follows_gap) {
            map.reprints.note_gap();
        }
        map.reprints.note(entry.digest(), weight, entry.position, profile.budget())?;
        let key = entry.intern(profile);
        profile.add(key, &[(map.metric, weight)])
    }

    pub(super) fn finish(mut self, profile: &mut ProfileBuilder) -> Result<()> {
        match std::mem::take(&mut self.state) {
            State::BetweenEntries => {}
            State::InValue(entry, Some(sum)) => self.add(entry, sum, profile)?,
            State::InKeys(entry) | State::InValue(entry, None) => {
                profile.warn(cut_off(entry.position))
            }
        }
        for (name, map) in &mut self.maps {
            map.reprints.check(name)?;
        }
        for ((map, keys), Stackless { first, entries, weight }) in self.stackless {
            match self.maps.get(&map) {
                Some(map) => {
                    let thread = profile.thread(Thread::named(keys));
                    profile.add(SampleKey::new(StackId::ROOT, thread), &[(map.metric, weight)])?;
                }
                None => profile.warn(map_without_stacks(first).times(entries)),
            }
        }
        profile.about().has_no_unit = true;
        if self.maps.len() > 1 {
            let names = profile.so_far().metrics().map(|metric| metric.name.clone()).collect();
            profile.about().events = names;
        }
        Ok(())
    }
}

/// The warning for a line that has no place, which at the very end means that it is cut.
fn stray(line: Line<'_>) -> Warning {
    if line.terminated || log_prefix::is_prompt(line.bytes) {
        broken_entry(line.position)
    } else {
        cut_off(line.position)
    }
}

fn broken_entry(position: Position) -> Warning {
    Warning::skipped("skipped text that is not a whole entry of a map").at(position)
}

fn cut_off(position: Position) -> Warning {
    Warning::cut_off("skipped the last entry, which is cut off before its value").at(position)
}

fn map_without_stacks(position: Position) -> Warning {
    Warning::note("left out an entry of a map that has no stacks").at(position)
}
