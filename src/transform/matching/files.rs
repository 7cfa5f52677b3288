//! Telling which source files of two profiles are the same.
//!
//! ```text
//! /ci/base/src/app.js                 /ci/head/src/app.js
//! http://localhost:41001/app.js?v=1   http://localhost:43002/app.js?v=2
//! ```
//!
//! Ports and queries never matter. A file that only one side has is paired with the other side's
//! that shares its longest ending, if there is exactly one.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use crate::base::error::Result;
use crate::model::labels::safe_label;
use crate::model::{Id, Profile, ProfileBuilder, Symbol, id};

id!(
    /// A file, which both sides may have under different paths.
    pub(super) FileId
);

/// The most components at the end of a path that are compared.
const LONGEST_ENDING: usize = 32;

/// The id of every file of the old and of the new profile.
pub(super) struct FileMatching<'a>([HashMap<&'a str, FileId>; 2]);

impl<'a> FileMatching<'a> {
    pub(super) fn of(sides: &'a [Profile; 2]) -> Self {
        Self::between(sides.each_ref())
    }

    fn between(sides: [&'a Profile; 2]) -> Self {
        let paths: [BTreeMap<&str, String>; 2] = sides.map(|side| {
            let files: BTreeSet<&str> = side.symbols().map(|(_, symbol)| symbol.file).collect();
            let named = files.into_iter().filter(|file| !file.is_empty());
            named.map(|file| (file, plain_path(file))).collect()
        });
        let [old, new]: [BTreeSet<&str>; 2] =
            paths.each_ref().map(|side| side.values().map(String::as_str).collect());
        let new_paths = moved_files(&old, &new);

        let mut ids: HashMap<&str, FileId> = HashMap::new();
        let mut sides = [HashMap::new(), HashMap::new()];
        for (side, paths) in sides.iter_mut().zip(&paths) {
            for (&file, path) in paths {
                let path = new_paths.get(path.as_str()).copied().unwrap_or(path);
                let next = FileId::from_index(ids.len());
                side.insert(file, *ids.entry(path).or_insert(next));
            }
        }
        Self(sides)
    }

    /// The id of a file of side 0 or 1. A function with no file has none.
    pub(super) fn id(&self, side: usize, file: &str) -> Option<FileId> {
        self.0[side].get(file).copied()
    }
}

/// A run with the paths that `other` has for its files, so that the two add up by function.
pub(crate) fn adopt_paths(mut run: Profile, other: &Profile) -> Result<Profile> {
    let adopted = paths_in_other(&run, other);
    if adopted.is_empty() {
        return Ok(run);
    }
    let mut builder = ProfileBuilder::like(&run);
    let functions = run.symbols().map(|(_, symbol)| {
        let file = adopted.get(symbol.file).map_or(symbol.file, String::as_str);
        builder.function(Symbol { file, ..symbol })
    });
    let functions = functions.collect();
    let translation = builder.translate_with(&run, functions);
    builder.absorb_translated(&mut run, &translation)?;
    builder.finish()
}

/// For each file that `other` has under another path, that path.
fn paths_in_other(run: &Profile, other: &Profile) -> HashMap<String, String> {
    let FileMatching([own, others]) = FileMatching::between([run, other]);
    let mut paths: HashMap<FileId, &str> = HashMap::new();
    for (&file, &id) in &others {
        paths.entry(id).and_modify(|least| *least = file.min(least)).or_insert(file);
    }
    let moved = own.into_iter().filter(|(file, _)| !others.contains_key(file));
    moved.filter_map(|(file, id)| Some((file.to_owned(), (*paths.get(&id)?).to_owned()))).collect()
}

/// A path with forward slashes, or a URL without its port, query and fragment.
fn plain_path(file: &str) -> String {
    let file = safe_label(file).replace('\\', "/");
    let Some((scheme, rest)) = file.split_once("://") else { return file };
    let rest = rest.split(['?', '#']).next().unwrap_or(rest);
    let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let host = match host.rsplit_once(':') {
        Some((name, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => name,
        _ => host,
    };
    if scheme == "file" { format!("{host}{path}") } else { format!("{scheme}://{host}{path}") }
}

/// Two paths that end alike.
struct Pair<'a> {
    paths: [&'a str; 2],
    /// The number of components that they share.
    shared: usize,
}

impl<'a> Pair<'a> {
    /// The folders in which the shared ending starts.
    fn roots(&self) -> [&'a str; 2] {
        self.paths.map(|path| &path[..path.len() - ending(path, self.shared).map_or(0, str::len)])
    }
}

/// The new path of each old file that has one.
fn moved_files<'a>(old: &BTreeSet<&'a str>, new: &BTreeSet<&'a str>) -> HashMap<&'a str, &'a str> {
    let pairs = pairs_by_ending([old.difference(new), new.difference(old)].map(Iterator::copied));
    let mut files_by_roots: HashMap<[&str; 2], usize> = HashMap::new();
    for pair in &pairs {
        *files_by_roots.entry(pair.roots()).or_default() += 1;
    }
    for path in old.intersection(new) {
        let unmoved = Pair { paths: [path, path], shared: 1 };
        *files_by_roots.entry(unmoved.roots()).or_default() += 1;
    }
    // Within folders that already match, `a/index.js` and `b/index.js` are two files.
    let is_chance = |pair: &Pair<'a>| {
        let [old, new] = pair.roots();
        let mut outer = folders_above(old).zip(folders_above(new));
        pair.shared == 1
            && files_by_roots[&[old, new]] == 1
            && outer.any(|(old, new)| files_by_roots.contains_key(&[old, new]))
    };
    pairs.iter().filter(|pair| !is_chance(pair)).map(|pair| pair.paths.into()).collect()
}

/// Pairs paths by the longest ending that exactly one of each side has.
fn pairs_by_ending<'a>(sides: [impl Iterator<Item = &'a str>; 2]) -> Vec<Pair<'a>> {
    let mut unpaired: [BTreeSet<&str>; 2] = sides.map(Iterator::collect);
    let mut pairs = Vec::new();
    for shared in (1..=LONGEST_ENDING).rev() {
        let mut by_ending: BTreeMap<&str, [Vec<&str>; 2]> = BTreeMap::new();
        for (side, paths) in unpaired.iter().enumerate() {
            for &path in paths {
                if let Some(ending) = ending(path, shared).filter(|it| !it.is_empty()) {
                    by_ending.entry(ending).or_default()[side].push(path);
                }
            }
        }
        for [old, new] in by_ending.values() {
            if let (&[old], &[new]) = (&old[..], &new[..]) {
                unpaired[0].remove(old);
                unpaired[1].remove(new);
                pairs.push(Pair { paths: [old, new], shared });
            }
        }
    }
    pairs
}

/// The last components of a path, if it has that many.
fn ending(path: &str, components: usize) -> Option<&str> {
    let starts = path.rmatch_indices('/').map(|(at, _)| at + 1).chain([0]);
    starts.map(|start| &path[start..]).nth(components - 1)
}

/// For `/a/b/c/`, the folders `/a/b/`, `/a/` and `/`.
fn folders_above(folder: &str) -> impl Iterator<Item = &str> {
    folder.rmatch_indices('/').skip(1).take(LONGEST_ENDING).map(|(at, _)| &folder[..=at])
}
