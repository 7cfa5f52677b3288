//! Which function of the profile each of the file's names stands for.

use std::hint::black_box;

use super::creator::Creator;
use super::names::Names;
use super::parser::File;
use super::sums::{Named, NamedId};
use crate::formats::callgrind::marks::{ROOT, UNKNOWN_CALLER};
use crate::formats::shared::source_files::SourceFiles;
use crate::input::number;
use crate::model::{FunctionId, ProfileBuilder, StringId, Symbol, Table};

/// Adds each function to the profile when it is first asked for.
pub(super) struct Functions<'a> {
    file: &'a File,
    /// The function that has lines under a name, if only one has.
    only_one_named: Table<StringId, Namesakes>,
    /// Cachegrind names a function again under each file that it has inlined lines from.
    homes: Option<SourceFiles<'a>>,
    /// The answer for each name that has been asked for.
    known: Table<NamedId, Option<Option<FunctionId>>>,
}

#[derive(Clone, Copy, Default)]
enum Namesakes {
    #[default]
    None,
    One(NamedId),
    Several,
}

impl<'a> Functions<'a> {
    pub(super) fn new(file: &'a File) -> Self {
        let sums = &file.sums;
        let mut only_one_named: Table<StringId, Namesakes> = Table::default();
        for place in sums.places.table.values() {
            let known = only_one_named.grown_to(sums.functions.table[place.function].name);
            *known = match *known {
                Namesakes::One(other) if other != place.function => Namesakes::Several,
                Namesakes::None => Namesakes::One(place.function),
                same => same,
            };
        }
        let Names { functions: names, paths, .. } = &file.names;
        let lines = sums.places.table.iter().map(|(id, place)| {
            let name = &names[sums.functions.table[place.function].name];
            (name, &paths[place.file], sums.own_costs.get(id, Default::default()))
        });
        let homes = (file.header.creator == Creator::Cachegrind)
            .then(|| SourceFiles::of(lines.filter(|(name, ..)| !name.is_empty())));
        Self { file, only_one_named, homes, known: Table::filled(None, sums.functions.table.len()) }
    }

    /// Makes these functions quicker to [get](Self::get), which changes nothing else.
    pub(super) fn expect(&self, ids: impl Iterator<Item = NamedId>, profile: &ProfileBuilder) {
        let sums = &self.file.sums;
        let mut ids: Vec<NamedId> = ids.filter(|&id| self.known[id].is_none()).collect();
        ids.sort_unstable();
        ids.dedup();
        let look_up = |&id: &NamedId| {
            let name = sums.functions.table[id].name;
            let first_line = sums.first_lines.get(id).copied();
            black_box((first_line, self.only_one_named.get(name).copied()));
            name
        };
        let names: Vec<StringId> = ids.iter().map(look_up).collect();
        let names: Vec<&str> =
            names.into_iter().map(|name| &self.file.names.functions[name]).collect();
        profile.expect(names.into_iter().map(str::as_bytes));
    }

    /// `None` for a function that our writer adds.
    pub(super) fn get(
        &mut self,
        named: NamedId,
        profile: &mut ProfileBuilder,
    ) -> Option<FunctionId> {
        if let Some(known) = self.known[named] {
            return known;
        }
        // Some writers leave out `cfl=`, which seems to put the callee in the caller's file.
        let function = match self.only_one_named.get(self.file.sums.functions.table[named].name) {
            Some(&Namesakes::One(only)) if only != named => self.get(only, profile),
            _ => self.symbol(named).map(|symbol| profile.function(symbol)),
        };
        self.known[named] = Some(function);
        function
    }

    fn symbol(&self, id: NamedId) -> Option<Symbol<'a>> {
        let sums = &self.file.sums;
        let Named { name, file, object } = sums.functions.table[id];
        let Names { functions, paths, .. } = &self.file.names;
        let (name, file, object) = (&functions[name], &paths[file], &paths[object]);
        let file = self.homes.as_ref().map_or(file, |homes| homes.home(name, file));
        let line = sums.first_lines.get(id).copied().unwrap_or(0);
        match self.file.header.creator {
            Creator::Profconv if [ROOT, UNKNOWN_CALLER].contains(&name) => None,
            Creator::Profconv => Some(as_before_writing(name, file, line, object)),
            _ => Some(Symbol::of_any_language(name, file, line).in_module(object)),
        }
    }
}

/// Undoes what our writer appends to keep names apart: `run [a.js:3:5] [app]`.
fn as_before_writing<'a>(name: &'a str, file: &'a str, line: u32, object: &'a str) -> Symbol<'a> {
    let in_object = name.strip_suffix(']').and_then(|name| name.strip_suffix(object));
    let name = in_object
        .and_then(|it| it.strip_suffix(" ["))
        .filter(|_| !object.is_empty())
        .unwrap_or(name);
    let (name, column) = without_position(name, file, line).unwrap_or((name, 0));
    let symbol = Symbol::of_any_language(name, file, line).in_module(object);
    if column == 0 { symbol } else { Symbol { column, ..symbol } }
}

/// The name and the column in `run [a.js:3:5]`, if that is the function's line and the end of its file.
fn without_position<'a>(name: &'a str, file: &str, line: u32) -> Option<(&'a str, u32)> {
    let rest = name.strip_suffix(']')?;
    let line = format!(":{line}");
    let with_column = || {
        let (rest, column) = rest.rsplit_once(':')?;
        Some((rest.strip_suffix(&line)?, number::integer(column.as_bytes())?))
    };
    let without_column = if line == ":0" { Some(rest) } else { rest.strip_suffix(&line) };
    let without_path = |(rest, column): (&'a str, u32)| {
        let is_ending = |&(at, _): &(usize, &str)| {
            let path = &rest[at + 2..];
            let folder = file.strip_suffix(path).filter(|_| !path.is_empty() || line != ":0");
            folder.is_some_and(|folder| folder.is_empty() || folder.ends_with(['/', '\\']))
        };
        let (at, _) = rest.rmatch_indices(" [").take(4).find(is_ending)?;
        Some((&rest[..at], column))
    };
    without_column
        .map(|rest| (rest, 0))
        .and_then(without_path)
        .or_else(|| without_path(with_column()?))
}
