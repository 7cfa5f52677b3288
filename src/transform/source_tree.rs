//! Finding a profile's source files under local directories.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::app_code::is_library_file;
use super::rename::{Part, renamed};
use crate::base::error::{Error, Result};
use crate::base::text::from_bytes;
use crate::base::warning::Warning;
use crate::model::Profile;

/// A larger file is no source that a person reads, and is left unread.
const LARGEST_FILE: u64 = 32 << 20;

/// The files below some directories, in which a profile's paths and URLs can be looked up.
#[derive(Clone, Debug)]
pub struct SourceTree {
    by_name: Arc<HashMap<String, Vec<SourceFile>>>,
}

#[derive(Debug)]
struct SourceFile {
    /// It is absolute.
    path: PathBuf,
    /// The number of the path's components that are below the directory.
    depth: usize,
}

impl SourceTree {
    /// Lists the files below these directories, except those in hidden ones.
    ///
    /// # Errors
    /// If one of them is no directory.
    pub fn new(directories: &[PathBuf]) -> Result<Self> {
        let mut by_name: HashMap<String, Vec<SourceFile>> = HashMap::new();
        for directory in directories {
            let root = directory.read_dir().and_then(|_| directory.canonicalize());
            let root = root.map_err(|error| Error::from(error).in_file(directory))?;
            let entries = WalkDir::new(root).into_iter().filter_entry(|entry| {
                entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
            });
            for entry in entries.flatten().filter(|entry| entry.file_type().is_file()) {
                let namesakes = by_name.entry(entry.file_name().to_string_lossy().into_owned());
                let namesakes = namesakes.or_default();
                if namesakes.iter().all(|known| known.path != entry.path()) {
                    namesakes.push(SourceFile { depth: entry.depth(), path: entry.into_path() });
                }
            }
        }
        Ok(Self { by_name: Arc::new(by_name) })
    }

    /// The file whose path has the longest ending in common with this path or URL. There is none
    /// if two fit equally, or if only the base name agrees and the folders above it differ.
    pub fn find(&self, file: &str) -> Option<&Path> {
        self.best_match(file).map(|(path, _)| path)
    }

    /// The source of a function that ran in `file`. The JVM's profilers give no files, but
    /// `a.b.Shop$Item.price` is by convention in `a/b/Shop.java`.
    pub(crate) fn find_source(&self, file: &str, function: &str) -> Option<&Path> {
        if !file.is_empty() {
            return self.find(file);
        }
        let (class, _) = function.split('(').next()?.rsplit_once('.')?;
        let stem = class.split('$').next()?.replace('.', "/");
        ["java", "kt", "scala"].iter().find_map(|ending| self.find(&format!("{stem}.{ending}")))
    }

    /// The lines of a source file, which need not be in any tree.
    pub(crate) fn read_lines(path: &Path) -> io::Result<Vec<String>> {
        let about = path.metadata()?;
        // A pipe or a device could block or never end, and so could a file of /proc, whose size is 0.
        if !about.is_file() || about.len() == 0 {
            return Ok(Vec::new());
        }
        if about.len() > LARGEST_FILE {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let bytes = std::fs::read(path)?;
        Ok(from_bytes(&bytes).trim_start_matches('\u{feff}').lines().map(str::to_owned).collect())
    }

    /// The file that [`Self::find`] gives, and the number of components that agree.
    fn best_match(&self, file: &str) -> Option<(&Path, usize)> {
        let wanted = components_from_the_end(file);
        let mut matches = Vec::new();
        for candidate in self.by_name.get(*wanted.first()?)? {
            let pairs = candidate.path.iter().rev().zip(&wanted);
            let agreeing = pairs.take_while(|(ours, theirs)| ours == *theirs).count();
            let is_whole = agreeing == wanted.len() || agreeing >= candidate.depth;
            // A library's `index.js` is not the project's.
            let is_alike =
                !is_library_file(file) || is_library_file(&candidate.path.to_string_lossy());
            if is_alike && (is_whole || agreeing > 1) {
                matches.push((agreeing, agreeing >= candidate.depth, candidate.path.as_path()));
            }
        }
        matches.sort_unstable();
        match matches[..] {
            [.., second, best] if (second.0, second.1) == (best.0, best.1) => None,
            [.., (agreeing, _, path)] => Some((path, agreeing)),
            [] => None,
        }
    }
}

/// The base name and then each folder above it, without a URL's origin, query or fragment.
fn components_from_the_end(file: &str) -> Vec<&str> {
    let path = match file.split_once("://") {
        Some((_, rest)) => rest.split(['?', '#']).next().and_then(|it| it.split_once('/')),
        None => Some(("", file)),
    };
    let components = path.unwrap_or_default().1.rsplit(['/', '\\']);
    components.take_while(|part| *part != "..").filter(|part| !matches!(*part, "" | ".")).collect()
}

/// Gives each of the profile's files the local path at which the tree has it.
pub(super) fn localise(mut profile: Profile, tree: &SourceTree) -> Result<Profile> {
    let mut files: Vec<&str> = profile.frames.ids().map(|id| profile.running_file(id)).collect();
    files.extend(profile.symbols().map(|(_, symbol)| symbol.file));
    files.sort_unstable();
    files.dedup();
    // Two files of the profile must not become one, so only the better match gets the local file.
    let mut claims: HashMap<&Path, Vec<(usize, &str)>> = HashMap::new();
    for file in files {
        if let Some((path, agreeing)) = tree.best_match(file) {
            claims.entry(path).or_default().push((agreeing, file));
        }
    }
    let mut local_paths: HashMap<String, String> = HashMap::new();
    for (path, mut claimants) in claims {
        claimants.sort_unstable_by(|a, b| b.cmp(a));
        let (most, best) = claimants[0];
        let is_same = |file| components_from_the_end(file) == components_from_the_end(best);
        if claimants.iter().all(|&(agreeing, file)| agreeing < most || is_same(file)) {
            let winners = claimants.iter().filter(|&&(_, file)| is_same(file));
            let local = path.to_string_lossy();
            local_paths.extend(winners.map(|&(_, file)| (file.to_owned(), local.to_string())));
        }
    }
    if local_paths.is_empty() {
        let unplaced = profile.symbols().filter(|(_, symbol)| symbol.file.is_empty());
        let has_class =
            unplaced.map(|(_, it)| it.name).any(|it| tree.find_source("", it).is_some());
        if !has_class {
            profile.warnings.push(Warning::note("no file of the profile is among the sources"));
        }
        return Ok(profile);
    }
    renamed(profile, |part, text| match local_paths.get(text) {
        Some(local) if part == Part::File => local.clone().into(),
        _ => text.into(),
    })
}
