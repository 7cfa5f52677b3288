//! Finding and reading the source files of a listing.

use std::path::{Path, PathBuf};

use hashbrown::HashMap;

use crate::base::text::from_bytes;
use crate::model::Symbol;
use crate::transform::SourceTree;

/// A larger file is no source that a person reads, and is left unread.
const LARGEST_FILE: u64 = 32 << 20;

/// Reads each file once.
pub(super) struct SourceFiles<'a> {
    tree: Option<&'a SourceTree>,
    read: HashMap<PathBuf, Vec<String>>,
}

impl<'a> SourceFiles<'a> {
    pub(super) fn new(tree: Option<&'a SourceTree>) -> Self {
        Self { tree, read: HashMap::new() }
    }

    /// The lines of a file that `function` runs in. There are none if it cannot be read.
    pub(super) fn lines_of(&mut self, file: &str, function: &Symbol<'_>) -> &[String] {
        let path = match file {
            "" => self.tree.and_then(|tree| file_of_class(function.name, tree)),
            _ => self
                .tree
                .and_then(|tree| tree.find(file))
                .map(Path::to_owned)
                .or_else(|| local_path(file)),
        };
        match path {
            Some(path) => self.read.entry(path).or_insert_with_key(|path| read_lines(path)),
            None => &[],
        }
    }
}

/// The path that a file name or a `file:` URL stands for.
fn local_path(file: &str) -> Option<PathBuf> {
    match file.split_once("://") {
        None => Some(file.into()),
        Some(("file", path)) => {
            Some(percent_encoding::percent_decode_str(path).decode_utf8().ok()?.as_ref().into())
        }
        Some(_) => None,
    }
}

/// The JVM's profilers give no files, but `a.b.Shop$Item.price` is by convention in `a/b/Shop.java`.
fn file_of_class(method: &str, tree: &SourceTree) -> Option<PathBuf> {
    let (class, _) = method.split('(').next()?.rsplit_once('.')?;
    let stem = class.split('$').next()?.replace('.', "/");
    let mut found =
        ["java", "kt", "scala"].iter().filter_map(|it| tree.find(&format!("{stem}.{it}")));
    found.next().map(Path::to_owned)
}

fn read_lines(path: &Path) -> Vec<String> {
    // A pipe or a device could block or never end.
    let is_source =
        path.metadata().is_ok_and(|it| it.is_file() && (1..=LARGEST_FILE).contains(&it.len()));
    let bytes = is_source.then(|| std::fs::read(path).ok()).flatten().unwrap_or_default();
    from_bytes(&bytes).trim_start_matches('\u{feff}').lines().map(str::to_owned).collect()
}
