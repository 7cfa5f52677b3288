//! Finding each script's own source map among the files that the user has named.
//!
//! A profile may come from another machine, so a map and a script are matched by how far their
//! paths agree from the end. Each must be the other's best match.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::paths;
use super::script_map::{self, ScriptMap};
use crate::base::error::{Error, Result};
use crate::base::text::base_name;

/// A script of the profile.
struct Script<'a> {
    url: &'a str,
    /// Its file name and folders, last first.
    parts: Vec<String>,
}

/// A map, or a script that may name or hold one.
struct Candidate {
    file: PathBuf,
    /// Where the script that it is for would be on this machine.
    script: PathBuf,
    /// The file name and folders of `script`, last first.
    parts: Vec<String>,
}

/// A map that matches a script better than it does any other.
struct Offer<'a> {
    candidate: &'a Candidate,
    map: ScriptMap,
    agreement: usize,
}

/// The map for each script that has one in `path`: a map, a script or a directory of them.
pub(crate) fn maps_for<'a>(urls: &[&'a str], path: &Path) -> Result<BTreeMap<&'a str, ScriptMap>> {
    let mut by_name: BTreeMap<String, Vec<Script<'a>>> = BTreeMap::new();
    for &url in urls {
        let parts = paths::parts_from_the_end(url);
        let name = parts.first().cloned().unwrap_or_default();
        by_name.entry(name).or_default().push(Script { url, parts });
    }
    let candidates = candidates(path, |name| by_name.contains_key(name))?;
    let mut matches: Vec<_> = candidates.iter().map(|it| (it, it.best_scripts(&by_name))).collect();
    // With the best matches first, a map that would lose is never read.
    matches.sort_by_key(|&(_, (agreement, _))| Reverse(agreement));

    let mut offers: BTreeMap<&str, Offer<'_>> = BTreeMap::new();
    for (candidate, (agreement, mut scripts)) in matches {
        let is_settled = |offer: &Offer<'_>| {
            offer.agreement > agreement || offer.candidate.script == candidate.script
        };
        scripts.retain(|script| !offers.get(script.url).is_some_and(is_settled));
        let Some(first) = scripts.first() else { continue };
        let Some(map) = script_map::load(&candidate.file)? else { continue };
        // One script can have several URLs, which differ in their hosts.
        if let Some(other) = scripts.iter().find(|other| other.parts != first.parts) {
            return Err(ambiguous(&candidate.file, "script", first.url, other.url));
        }
        for script in scripts {
            let offer = Offer { candidate, map: map.clone(), agreement };
            if let Some(rival) = offers.insert(script.url, offer) {
                let [first, second] =
                    [rival.candidate, candidate].map(|it| it.file.to_string_lossy());
                return Err(ambiguous(Path::new(script.url), "map", &first, &second));
            }
        }
    }
    Ok(offers.into_iter().map(|(url, offer)| (url, offer.map)).collect())
}

fn ambiguous(subject: &Path, partner: &str, first: &str, second: &str) -> Error {
    let cause = format!(
        "its {partner} could be {first} or {second}; keep the maps in folders named as the scripts' are"
    );
    Error::unsupported(cause).in_file(subject)
}

/// The files in `path` that are for a script of a wanted name. A script comes before its map.
fn candidates(path: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Candidate>> {
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
        let entry =
            entry.map_err(|error| Error::from(std::io::Error::from(error)).in_file(path))?;
        let was_named = entry.depth() == 0;
        let file = entry.into_path();
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let mut script_name = name.strip_suffix(".map").unwrap_or(&name).to_owned();
        if was_named && file.is_file() && !is_wanted(&script_name) {
            // A map that was named outright may have been renamed, and then says what it is for.
            let stated = script_map::load(&file)?.and_then(|loaded| loaded.map.script_name.clone());
            script_name = stated.map_or(script_name, |stated| base_name(&stated).to_owned());
        }
        if is_wanted(&script_name) && file.is_file() {
            let script = std::path::absolute(&file)?.with_file_name(script_name);
            let parts = paths::parts_from_the_end(&script.to_string_lossy());
            found.push(Candidate { file, script, parts });
        }
    }
    Ok(found)
}

impl Candidate {
    /// The scripts that this matches best, and how many parts of their paths agree with its own.
    fn best_scripts<'a, 'b>(
        &self,
        by_name: &'a BTreeMap<String, Vec<Script<'b>>>,
    ) -> (usize, Vec<&'a Script<'b>>) {
        let namesakes = self.parts.first().and_then(|name| by_name.get(name)).into_iter().flatten();
        let best = namesakes.clone().map(|script| self.agreement(script)).max().unwrap_or(0);
        let is_own =
            |script: &&Script<'_>| self.agreement(script) == best && !self.is_for_another(script);
        (best, namesakes.filter(is_own).collect())
    }

    fn agreement(&self, script: &Script<'_>) -> usize {
        self.parts.iter().zip(&script.parts).take_while(|(own, theirs)| own == theirs).count()
    }

    /// Whether there is evidence that a script only shares its name with the one that this is for.
    fn is_for_another(&self, script: &Script<'_>) -> bool {
        let is_local = matches!(paths::split_origin(script.url).0, "" | "file://");
        let mut local_path = PathBuf::from("/");
        local_path.extend(script.parts.iter().rev());
        if is_local && local_path.is_file() && self.script.is_file() {
            return std::fs::read(local_path).ok() != std::fs::read(&self.script).ok();
        }
        let is_dependency = |parts: &[String]| parts.iter().any(|part| part == "node_modules");
        if is_dependency(&self.parts) && !is_dependency(&script.parts) {
            return true;
        }
        // `out/a/index.js` is not `out/b/index.js`, unless the two are in the very same `out`, where
        // one folder may have been set aside for maps.
        let above = self.agreement(script) + 1;
        let own_above = self.parts.get(above..).unwrap_or_default();
        let script_above = script.parts.get(above..).unwrap_or_default();
        let are_siblings = !own_above.is_empty() && own_above.first() == script_above.first();
        are_siblings && (own_above != script_above || self.script.is_file())
    }
}
