//! The source text that a report embeds: the lines that ran, and a few around each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use bstr::ByteSlice;

use crate::base::text::from_bytes;
use crate::base::warning::{Warning, Warnings};
use crate::model::Profile;
use crate::transform::SourceTree;

/// `web/details.js` shows as many on each side of a hot line.
const CONTEXT_LINES: u32 = 2;
/// A minified script is one line, and the report is not meant to hold all of it.
const MOST_LINE_CHARACTERS: usize = 200;

/// A file of the profile, and some of its lines by number.
pub(super) type Excerpt<'a> = (&'a str, BTreeMap<u32, String>);

/// An excerpt of each of the profile's files that the tree has.
pub(super) fn excerpts<'a>(
    profile: &'a Profile,
    tree: &SourceTree,
    warnings: &mut Warnings,
) -> Vec<Excerpt<'a>> {
    let wanted = wanted_lines(profile);
    let mut claimants: BTreeMap<&Path, Vec<&str>> = BTreeMap::new();
    for &file in wanted.keys() {
        if let Some(path) = tree.find(file) {
            claimants.entry(path).or_default().push(file);
        }
    }
    let mut excerpts = Vec::new();
    for (path, files) in claimants {
        // Of several files that end alike, the text belongs at most to the one with this very path.
        let is_owner = |file: &&&str| files.len() == 1 || Path::new(file) == path;
        let Some(&file) = files.iter().find(is_owner) else { continue };
        match std::fs::read(path) {
            Ok(text) => excerpts.push((file, excerpt(&text, &wanted[file]))),
            Err(error) => warnings.push(Warning::note(format!(
                "the report lacks the source of {}: {error}",
                path.display()
            ))),
        }
    }
    excerpts
}

fn wanted_lines(profile: &Profile) -> BTreeMap<&str, BTreeSet<u32>> {
    let mut wanted: BTreeMap<&str, BTreeSet<u32>> = BTreeMap::new();
    for frame in profile.frames.ids() {
        let line = profile.running_line(frame);
        if line > 0 {
            let around = line.saturating_sub(CONTEXT_LINES)..=line.saturating_add(CONTEXT_LINES);
            wanted.entry(profile.running_file(frame)).or_default().extend(around);
        }
    }
    wanted
}

fn excerpt(text: &[u8], wanted: &BTreeSet<u32>) -> BTreeMap<u32, String> {
    let lines = (1..=u32::MAX).zip(text.lines()).filter(|(number, _)| wanted.contains(number));
    lines.map(|(number, line)| (number, shortened(&from_bytes(line)))).collect()
}

fn shortened(line: &str) -> String {
    match line.char_indices().nth(MOST_LINE_CHARACTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}
