//! Which function each row is about. Static functions may share a name, and only the numbers of
//! the call graph's entries, or being two rows of the flat profile, tell them apart.

use std::collections::VecDeque;

use hashbrown::HashMap;

use super::report::Report;
use super::rows::{FlatRow, Index, Label};
use crate::formats::shared::source_files::SourceFiles;
use crate::input::number;
use crate::model::{FrameId, ProfileBuilder, Site, Symbol};

pub(super) struct Functions<'a> {
    pub(super) homes: Homes<'a>,
    /// The function of each entry of the call graph, by the entry's number.
    pub(super) of_entry: HashMap<i64, FrameId>,
    /// The function of each row of the flat profile.
    pub(super) of_flat_row: Vec<FrameId>,
}

impl<'a> Functions<'a> {
    pub(super) fn of(report: &'a Report, profile: &mut ProfileBuilder) -> Self {
        let files: HashMap<i64, &str> =
            report.files.iter().map(|(index, file)| (*index, file.as_str())).collect();
        let mut namesakes = Namesakes { homes: Homes::of(report), counts: HashMap::new() };
        let mut of_entry = HashMap::new();
        // The entries that no flat row has claimed yet, by the figures that both tables have.
        let mut unclaimed: HashMap<_, VecDeque<FrameId>> = HashMap::new();
        let mut first_named: HashMap<&str, FrameId> = HashMap::new();
        for primary in report.entries.iter().map(|entry| &entry.primary) {
            let name = primary.label.name.as_str();
            if name.is_empty() {
                continue;
            }
            let file = files.get(&primary.index).copied().unwrap_or_default();
            let frame = namesakes.next(name, file, profile);
            of_entry.insert(primary.index, frame);
            unclaimed.entry((name, primary.own, primary.calls)).or_default().push_back(frame);
            first_named.entry(name).or_insert(frame);
        }
        let mut rows_named: HashMap<&str, usize> = HashMap::new();
        report.flat.iter().for_each(|row| *rows_named.entry(&row.name).or_default() += 1);
        let mut of_flat_row = Vec::new();
        for FlatRow { name, own, calls, .. } in &report.flat {
            let name = name.as_str();
            let same = unclaimed.get_mut(&(name, *own, *calls)).and_then(VecDeque::pop_front);
            let only = first_named.get(name).copied().filter(|_| rows_named[name] == 1);
            of_flat_row.push(same.or(only).unwrap_or_else(|| namesakes.next(name, "", profile)));
        }
        Self { homes: namesakes.homes, of_entry, of_flat_row }
    }

    /// The entry's function that a label refers to, if the report has that entry.
    pub(super) fn entry_of(&self, label: &Label) -> Option<FrameId> {
        let Some(Index::Entry(index)) = label.index else { return None };
        self.of_entry.get(&index).copied()
    }
}

/// Hands out a function for each row.
struct Namesakes<'a> {
    homes: Homes<'a>,
    /// The number of functions so far, by name and file.
    counts: HashMap<(&'a str, &'a str), usize>,
}

impl<'a> Namesakes<'a> {
    /// A function that differs from all before it, if need be by a module `#2`, `#3` and so on.
    fn next(&mut self, name: &'a str, file: &'a str, profile: &mut ProfileBuilder) -> FrameId {
        if split_position(name).is_some() {
            return self.homes.frame_named(name, profile);
        }
        let count = self.counts.entry((name, file)).or_default();
        *count += 1;
        let module = if *count > 1 { format!("#{count}") } else { String::new() };
        profile.frame(Symbol::native(name).defined_at(file, 0).in_module(&module))
    }
}

/// For `gprof -l`, the file of the function that each line belongs to.
pub(super) struct Homes<'a>(SourceFiles<'a>);

impl<'a> Homes<'a> {
    fn of(report: &'a Report) -> Self {
        let flat = report.flat.iter().map(|row| (&row.name, row.own));
        let graph = report.entries.iter().map(|it| (&it.primary.label.name, it.primary.own));
        let lines = flat.chain(graph).filter_map(|(label, cost)| {
            split_position(label).map(|(name, file, _)| (name, file, cost))
        });
        Self(SourceFiles::of(lines))
    }

    /// The first function of a name, or the function or line at the position that the name has.
    pub(super) fn frame_named(&self, label: &str, profile: &mut ProfileBuilder) -> FrameId {
        match split_position(label) {
            Some((name, file, line)) if is_line(label) => {
                let function =
                    profile.function(Symbol::native(name).defined_at(self.0.home(name, file), 0));
                profile.frame_at(function, Site { file, ..Site::at_line(line) })
            }
            Some((name, file, line)) => profile.frame(Symbol::native(name).defined_at(file, line)),
            None => profile.frame(Symbol::native(label)),
        }
    }
}

/// Whether a label is that of one line of a function, from `gprof -l`.
pub(super) fn is_line(label: &str) -> bool {
    label.contains(" @ ") && split_position(label).is_some()
}

/// The name, file and line in `fib (app.c:16 @ 128d)`, or in `fib (app.c:14)`, which is how
/// `--inline-file-names` gives a definition.
fn split_position(label: &str) -> Option<(&str, &str, u32)> {
    let rest = label.strip_suffix(')')?;
    let rest = rest.rsplit_once(" @ ").map_or(rest, |(rest, _address)| rest);
    let (rest, line) = rest.rsplit_once(':')?;
    let (name, file) = rest.rsplit_once(" (")?;
    Some((name, file, number::integer(line.as_bytes())?))
}
