//! The source text that a report embeds: the lines that ran, and a few around each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use hashbrown::HashMap;

use crate::base::warning::{Warning, Warnings};
use crate::model::{FunctionId, Profile};
use crate::transform::SourceTree;

/// `web/details.js` shows as many on each side of a hot line.
const CONTEXT_LINES: u32 = 2;
/// A minified script is one line, and the report is not meant to hold all of it.
const MOST_LINE_CHARACTERS: usize = 200;

/// Some lines of one source file.
#[derive(Default)]
pub(super) struct Excerpt<'a> {
    /// The file as the profile names it, or empty.
    pub(super) file: &'a str,
    /// If the profile does not name it, the functions whose class it holds.
    pub(super) functions: BTreeSet<FunctionId>,
    pub(super) lines: BTreeMap<u32, String>,
}

/// An excerpt of each of the profile's files that the tree has.
pub(super) fn excerpts<'a>(
    profile: &'a Profile,
    tree: &SourceTree,
    warnings: &mut Warnings,
) -> Vec<Excerpt<'a>> {
    let mut excerpts = Vec::new();
    for (path, mut claimants) in wanted_lines(profile, tree) {
        // Of several files that end alike, the text belongs at most to the one with this very path.
        if claimants.len() > 1 {
            claimants.retain(|file, _| file.is_empty() || Path::new(file) == path);
        }
        match SourceTree::read_lines(path) {
            Ok(text) => excerpts.extend(claimants.into_values().map(|it| it.with_text(&text))),
            Err(error) => warnings.push(Warning::note(format!(
                "the report lacks the source of {}: {error}",
                path.display()
            ))),
        }
    }
    excerpts
}

/// For each local file, and each name that leads to it, an excerpt whose lines have no text yet.
fn wanted_lines<'a, 't>(
    profile: &'a Profile,
    tree: &'t SourceTree,
) -> BTreeMap<&'t Path, BTreeMap<&'a str, Excerpt<'a>>> {
    let mut paths = HashMap::new();
    let mut wanted: BTreeMap<&Path, BTreeMap<&str, Excerpt<'_>>> = BTreeMap::new();
    for (id, frame) in profile.frames.iter().filter(|&(id, _)| profile.running_line(id) > 0) {
        let file = profile.running_file(id);
        let line = profile.running_line(id);
        let find = || tree.find_source(file, profile.symbol(frame.function).name);
        let Some(path) = *paths.entry((file, frame.function)).or_insert_with(find) else {
            continue;
        };
        let excerpt = wanted.entry(path).or_default().entry(file).or_default();
        excerpt.file = file;
        excerpt.functions.extend(file.is_empty().then_some(frame.function));
        let around = line.saturating_sub(CONTEXT_LINES)..=line.saturating_add(CONTEXT_LINES);
        excerpt.lines.extend(around.map(|number| (number, String::new())));
    }
    wanted
}

impl Excerpt<'_> {
    fn with_text(self, text: &[String]) -> Self {
        let line = |number: u32| {
            let line = text.get(number.checked_sub(1)? as usize)?;
            Some((number, shortened(line)))
        };
        Self { lines: self.lines.into_keys().filter_map(line).collect(), ..self }
    }
}

fn shortened(line: &str) -> String {
    match line.char_indices().nth(MOST_LINE_CHARACTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}
