//! Finding and reading the source files of a listing.

use std::path::{Path, PathBuf};

use hashbrown::HashMap;

use crate::model::Symbol;
use crate::transform::SourceTree;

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
        let in_tree = self.tree.and_then(|tree| tree.find_source(file, function.name));
        let Some(path) = in_tree.map(Path::to_owned).or_else(|| local_path(file)) else {
            return &[];
        };
        let read = |path: &PathBuf| SourceTree::read_lines(path).unwrap_or_default();
        self.read.entry(path).or_insert_with_key(read)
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
