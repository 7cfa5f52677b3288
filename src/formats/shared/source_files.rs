//! The file that a function belongs to, for inputs that give only the file of each running line.
//!
//! Inlining puts lines of many headers into one function, while static functions of one name may
//! be in several C files. So a name is one function, unless it has lines in several such files.

use std::collections::BTreeMap;

use hashbrown::HashMap;

/// The endings of files that a C or C++ compiler takes one at a time.
const COMPILED_ENDINGS: [&str; 8] = ["c", "cc", "cpp", "cxx", "c++", "C", "m", "mm"];
/// The starts of paths whose code is mostly inlined into that of others.
const LIBRARY_FOLDERS: [&str; 3] = ["/usr/", "/rustc/", "library/"];

/// The home of each name that is one function.
pub(crate) struct SourceFiles<'a>(HashMap<&'a str, &'a str>);

impl<'a> SourceFiles<'a> {
    /// `lines` gives a function's name, a file that it runs in, and a cost there.
    pub(crate) fn of(lines: impl Iterator<Item = (&'a str, &'a str, i64)>) -> Self {
        let mut costs: HashMap<&str, BTreeMap<&str, i64>> = HashMap::new();
        for (name, file, cost) in lines {
            let sum = costs.entry(name).or_default().entry(file).or_default();
            *sum = sum.saturating_add(cost);
        }
        costs.retain(|_, files| files.keys().filter(|file| is_compiled(file)).count() <= 1);
        Self(costs.into_iter().map(|(name, files)| (name, likeliest_home(&files))).collect())
    }

    /// The file of the function that has a line in `running_file`.
    pub(crate) fn home<'b>(&self, name: &str, running_file: &'b str) -> &'b str
    where
        'a: 'b,
    {
        self.0.get(name).copied().unwrap_or(running_file)
    }
}

fn likeliest_home<'a>(costs: &BTreeMap<&'a str, i64>) -> &'a str {
    let rank = |(file, cost): &(&&str, &i64)| {
        let is_library = LIBRARY_FOLDERS.iter().any(|folder| file.starts_with(folder));
        (is_compiled(file), !file.is_empty(), !is_library, **cost)
    };
    costs.iter().max_by_key(rank).map_or("", |(file, _)| file)
}

fn is_compiled(file: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(_, ending)| COMPILED_ENDINGS.contains(&ending))
}
