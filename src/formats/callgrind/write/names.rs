//! The name, file and object under which each function is written.

use std::borrow::Cow;

use hashbrown::{HashMap, HashSet};
use percent_encoding::percent_decode_str;

use super::dictionary::{Dictionary, NameEntry};
use crate::base::text::{from_bytes, printable};
use crate::formats::callgrind::marks::{CYCLE_CLOSER, NO_NAME, ROOT, UNKNOWN_CALLER, split_level};
use crate::model::labels::distinguish;
use crate::model::{FrameId, FunctionId, Id, Profile, Table};

const ADDED: [&str; 3] = [CYCLE_CLOSER, ROOT, UNKNOWN_CALLER];
const SEPARATORS: [char; 2] = ['/', '\\'];

/// Where a function is, as entries of the dictionaries.
pub(super) struct Place {
    pub(super) object: NameEntry,
    pub(super) file: NameEntry,
    /// The line of its definition.
    pub(super) line: u32,
}

/// The added functions have the ids after the profile's last.
pub(super) struct Names {
    pub(super) objects: Dictionary,
    pub(super) files: Dictionary,
    /// Starts with the name of each function, in the order of their ids.
    pub(super) functions: Dictionary,
    /// The entry of each `f'2` that has been used.
    stand_ins: HashMap<(FunctionId, u32), NameEntry>,
    pub(super) places: Table<FunctionId, Place>,
    /// Zero for a line of another file than the function's. `fi=` could name that file, but
    /// `callgrind_annotate` would then split the function in two.
    pub(super) lines: Table<FrameId, u32>,
    pub(super) has_objects: bool,
    /// Some function is really named like `f'2`, and so is written at the first level: `f'2'1`.
    pub(super) has_names_like_levels: bool,
}

impl Names {
    pub(super) fn of(profile: &Profile) -> Self {
        let homes = home_files(profile);
        let mut objects = Paths::default();
        let mut files = Paths::default();
        let mut place = |module, file, line| Place {
            object: objects.entry(module),
            file: files.entry(file),
            line,
        };
        let mut places: Table<FunctionId, Place> =
            profile.symbols().map(|(id, it)| place(it.module, homes[id], it.line)).collect();
        for _ in ADDED {
            places.push(place("", "", 0));
        }
        let lines = profile.frames.iter().map(|(id, frame)| {
            if profile.running_file(id) == homes[frame.function] { frame.line } else { 0 }
        });
        let mut functions = Dictionary::default();
        let mut has_names_like_levels = false;
        for mut name in unique_names(profile) {
            if split_level(&name).is_some() {
                name.push_str("'1");
                has_names_like_levels = true;
            }
            functions.add(name);
        }
        Self {
            has_objects: objects.dictionary.len() > 1,
            objects: objects.dictionary,
            files: files.dictionary,
            functions,
            stand_ins: HashMap::new(),
            places,
            lines: lines.collect(),
            has_names_like_levels,
        }
    }

    pub(super) fn cycle_closer(&self) -> FunctionId {
        FunctionId::from_index(self.places.len() - 3)
    }

    pub(super) fn root(&self) -> FunctionId {
        FunctionId::from_index(self.places.len() - 2)
    }

    pub(super) fn unknown_caller(&self) -> FunctionId {
        FunctionId::from_index(self.places.len() - 1)
    }

    /// The name of a function, or of its stand-in at a level of recursion.
    pub(super) fn entry(&mut self, function: FunctionId, level: Option<u32>) -> NameEntry {
        let own = NameEntry::from_index(function.index());
        let Some(level) = level else { return own };
        *self.stand_ins.entry((function, level)).or_insert_with(|| {
            let name = self.functions.name(own);
            let bare = split_level(name).map_or(name, |(bare, _)| bare);
            self.functions.add(format!("{bare}'{level}"))
        })
    }
}

/// Each function's own file, or else the one in which most of its frames run.
fn home_files(profile: &Profile) -> Table<FunctionId, &str> {
    let mut homes: Table<FunctionId, &str> = profile.symbols().map(|(_, it)| it.file).collect();
    let elsewhere: Vec<(FunctionId, &str)> = profile
        .frames
        .iter()
        .map(|(id, frame)| (frame.function, profile.running_file(id)))
        .filter(|&(function, file)| homes[function].is_empty() && !file.is_empty())
        .collect();
    let mut runs: Vec<_> = elsewhere.chunk_by(|a, b| a == b).collect();
    runs.sort_by_key(|run| run.len());
    for (function, file) in runs.into_iter().map(|run| run[0]) {
        homes[function] = file;
    }
    homes
}

/// Some viewers tell functions apart by name alone, so no two may share one.
fn unique_names(profile: &Profile) -> Vec<String> {
    let mut names: Table<FunctionId, String> =
        profile.symbols().map(|(_, symbol)| one_line(&symbol.display_name())).collect();
    let with = |name: &str, detail: &str| {
        (!detail.is_empty()).then(|| format!("{name} [{}]", one_line(detail)))
    };
    let mut namesakes = Vec::new();
    distinguish(&mut names, |id, _| {
        namesakes.push(id);
        None
    });
    for (id, position) in short_positions(profile, &namesakes) {
        if let Some(longer) = with(&names[id], &position) {
            names[id] = longer;
        }
    }
    distinguish(&mut names, |id, name| with(name, profile.symbol(id).module));
    let mut added = ADDED.map(str::to_owned);
    number_repeats(added.iter_mut().chain(names.values_mut()), " #");
    names.values_mut().map(std::mem::take).chain(added).collect()
}

/// The position of each function, with just enough of its path to differ from its namesakes', since
/// viewers cut long names at the end.
fn short_positions(profile: &Profile, functions: &[FunctionId]) -> Vec<(FunctionId, String)> {
    let key = |id: FunctionId| {
        let symbol = profile.symbol(id);
        let backwards: Vec<u8> = local_path(symbol.file).bytes().rev().collect();
        ((symbol.name, symbol.line, symbol.column), backwards)
    };
    // Sorted so, the paths that share the longest ending are neighbours.
    let mut sorted: Vec<_> = functions.iter().map(|&id| (key(id), id)).collect();
    sorted.sort_unstable();
    let groups: Vec<_> = sorted.chunk_by(|a, b| a.0 == b.0).collect();
    let mut positions = Vec::new();
    for (at, group) in groups.iter().enumerate() {
        let ((place, backwards), first) = &group[0];
        let neighbours = groups[at.saturating_sub(1)..groups.len().min(at + 2)].iter();
        let rivals =
            neighbours.map(|it| &it[0].0).filter(|it| it.0 == *place && it.1 != *backwards);
        let shared = rivals.map(|(_, other)| shared_start(backwards, other)).max().unwrap_or(0);
        let path = local_path(profile.symbol(*first).file);
        let file = ending_longer_than(&path, shared);
        let position = match place {
            (_, 0, _) => file.to_owned(),
            (_, line, 0) => format!("{file}:{line}"),
            (_, line, column) => format!("{file}:{line}:{column}"),
        };
        positions.extend(group.iter().map(|&(_, id)| (id, position.clone())));
    }
    positions
}

fn shared_start(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// The fewest last components of a path that have more than `length` bytes, or else all of it.
fn ending_longer_than(path: &str, length: usize) -> &str {
    let mut endings = path.rmatch_indices(SEPARATORS).map(|(at, _)| &path[at + 1..]);
    endings.find(|ending| ending.len() > length).unwrap_or(path)
}

/// The path that a `file:` URL stands for, which is what a viewer can open. Other text is kept.
fn local_path(file: &str) -> Cow<'_, str> {
    let Some(rest) = file.strip_prefix("file://") else { return file.into() };
    let rest = rest.strip_prefix("localhost/").map_or(rest, |_| &rest["localhost".len()..]);
    let rest = rest.split(['?', '#']).next().unwrap_or(rest);
    let path = from_bytes(&Cow::from(percent_decode_str(rest))).into_owned();
    match path.as_bytes() {
        [b'/', drive, b':', ..] if drive.is_ascii_alphabetic() => path[1..].to_owned().into(),
        [b'/', ..] => path.into(),
        // The path starts with a host, as that of a Windows share does.
        _ => format!("//{path}").into(),
    }
}

/// Makes names distinct by numbering the second and later uses of each.
pub(super) fn number_repeats<'a>(names: impl Iterator<Item = &'a mut String>, separator: &str) {
    let mut taken: HashSet<&str> = HashSet::with_capacity(names.size_hint().0);
    let mut last_numbers: HashMap<String, usize> = HashMap::new();
    for name in names {
        if taken.contains(name.as_str()) {
            let stem = name.clone();
            let number = last_numbers.entry(stem.clone()).or_insert(1);
            while taken.contains(name.as_str()) {
                *number += 1;
                *name = format!("{stem}{separator}{number}");
            }
        }
        taken.insert(name.as_str());
    }
}

/// Viewers drop blanks around a name, and refuse an empty one.
fn one_line(name: &str) -> String {
    match printable(name).trim() {
        "" => NO_NAME.to_owned(),
        name => name.to_owned(),
    }
}

/// A [`Dictionary`] of files or objects, which has each once.
#[derive(Default)]
struct Paths<'a> {
    known: HashMap<&'a str, NameEntry>,
    dictionary: Dictionary,
}

impl<'a> Paths<'a> {
    fn entry(&mut self, path: &'a str) -> NameEntry {
        *self.known.entry(path).or_insert_with(|| self.dictionary.add(one_line(&local_path(path))))
    }
}
