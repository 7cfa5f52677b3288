//! The name, file and object under which each function is written.

use hashbrown::{HashMap, HashSet};

use super::push_number;
use crate::base::text::printable;
use crate::formats::callgrind::{NO_NAME, ROOT, UNKNOWN_CALLER};
use crate::model::labels::distinguish;
use crate::model::{FrameId, FunctionId, Id, Profile, Symbol, Table};

/// Where a function is, as entries of the dictionaries.
pub(super) struct Place {
    pub(super) object: usize,
    pub(super) file: usize,
    /// The line of its definition.
    pub(super) line: u32,
}

/// The two added functions have the ids after the profile's last.
pub(super) struct Names {
    pub(super) objects: Dictionary,
    pub(super) files: Dictionary,
    pub(super) functions: Dictionary,
    pub(super) places: Table<FunctionId, Place>,
    /// Zero for a line of another file than the function's. `fi=` could name that file, but
    /// `callgrind_annotate` would then split the function in two.
    pub(super) lines: Table<FrameId, u32>,
    pub(super) has_objects: bool,
}

impl Names {
    pub(super) fn of(profile: &Profile) -> Self {
        let homes = home_files(profile);
        let (mut objects, mut files) = (Entries::default(), Entries::default());
        let mut place = |module, file, line| Place {
            object: objects.entry(module),
            file: files.entry(file),
            line,
        };
        let mut places: Table<FunctionId, Place> =
            profile.symbols().map(|(id, it)| place(it.module, homes[id], it.line)).collect();
        for _ in [ROOT, UNKNOWN_CALLER] {
            places.push(place("", "", 0));
        }
        let lines = profile.frames.iter().map(|(id, frame)| {
            if profile.running_file(id) == homes[frame.function] { frame.line } else { 0 }
        });
        Self {
            has_objects: objects.names.len() > 1,
            objects: Dictionary::new(objects.names),
            files: Dictionary::new(files.names),
            functions: Dictionary::new(unique_names(profile)),
            places,
            lines: lines.collect(),
        }
    }

    pub(super) fn root(&self) -> FunctionId {
        FunctionId::from_index(self.places.len() - 2)
    }

    pub(super) fn unknown_caller(&self) -> FunctionId {
        FunctionId::from_index(self.places.len() - 1)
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
    distinguish(&mut names, |id, name| with(name, &position(&profile.symbol(id))));
    distinguish(&mut names, |id, name| with(name, profile.symbol(id).module));
    let mut added = [ROOT, UNKNOWN_CALLER].map(str::to_owned);
    number_repeats(added.iter_mut().chain(names.values_mut()), " #");
    names.values_mut().map(std::mem::take).chain(added).collect()
}

fn position(symbol: &Symbol<'_>) -> String {
    match *symbol {
        Symbol { file, line: 0, .. } => file.to_owned(),
        Symbol { file, line, column: 0, .. } => format!("{file}:{line}"),
        Symbol { file, line, column, .. } => format!("{file}:{line}:{column}"),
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

/// Collects the distinct names for a [`Dictionary`].
#[derive(Default)]
struct Entries<'a> {
    known: HashMap<&'a str, usize>,
    names: Vec<String>,
}

impl<'a> Entries<'a> {
    fn entry(&mut self, name: &'a str) -> usize {
        *self.known.entry(name).or_insert_with(|| {
            self.names.push(one_line(name));
            self.names.len() - 1
        })
    }
}

/// Name compression: `(7) name` the first time, and `(7)` from then on.
pub(super) struct Dictionary {
    names: Vec<String>,
    /// Zero until a name is used. They are dense because KCachegrind sizes arrays by them.
    numbers: Vec<u32>,
    last_number: u32,
}

impl Dictionary {
    fn new(names: Vec<String>) -> Self {
        Self { numbers: vec![0; names.len()], names, last_number: 0 }
    }

    #[inline]
    pub(super) fn push_reference(&mut self, entry: usize, text: &mut Vec<u8>) {
        let is_new = self.numbers[entry] == 0;
        if is_new {
            self.last_number += 1;
            self.numbers[entry] = self.last_number;
        }
        text.push(b'(');
        push_number(text, self.numbers[entry]);
        text.push(b')');
        if is_new {
            text.push(b' ');
            text.extend_from_slice(self.names[entry].as_bytes());
        }
    }
}
