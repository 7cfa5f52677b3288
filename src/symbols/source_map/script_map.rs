//! A map together with where it is: in a file of its own, or within its script.

use std::path::Path;
use std::rc::Rc;

use bstr::ByteSlice;
use data_url::DataUrl;

use super::{Original, SourceMap, paths};
use crate::base::error::{Error, Result};

const MAP_COMMENTS: [&str; 2] = ["//# sourceMappingURL=", "//@ sourceMappingURL="];
/// The comment that names a map is last, or before a few others such as `sourceURL`.
const LINES_SEARCHED: usize = 3;
const DEPENDENCIES: &str = "node_modules/";

/// The map of one script.
#[derive(Clone)]
pub(crate) struct ScriptMap {
    pub(crate) map: Rc<SourceMap>,
    /// Where the map is as seen from the script, or empty if it is beside it or within it.
    reference: Rc<str>,
}

impl ScriptMap {
    /// The URL or path of a source of the script at `url`.
    pub(crate) fn source_of(&self, url: &str, original: Original) -> Option<String> {
        let source = self.map.source_path(original)?;
        let resolved = match &*self.reference {
            "" => paths::resolve(url, &source),
            reference => paths::resolve(&paths::resolve(url, reference), &source),
        };
        if !url.contains(DEPENDENCIES) || resolved.contains(DEPENDENCIES) {
            return Some(resolved);
        }
        // A dependency's map may name the folders that it was built in. It is still a dependency.
        let path = paths::split_origin(&source).1.trim_start_matches(['.', '/']);
        Some(paths::resolve(url, &path.replace(':', "")))
    }
}

/// Reads a map, or the one that a script holds or names. `None` for a script without one.
pub(super) fn load(file: &Path) -> Result<Option<ScriptMap>> {
    let read = || {
        let bytes = std::fs::read(file)?;
        let is_map = file.extension().is_some_and(|ending| ending == "map" || ending == "json")
            || bytes.starts_with(b"{\"");
        if is_map { decoded(&bytes, "").map(Some) } else { map_of_script(&bytes, file) }
    };
    read().map_err(|error: Error| error.in_file(file))
}

fn map_of_script(script: &[u8], file: &Path) -> Result<Option<ScriptMap>> {
    let lines = script.lines().rev().filter(|line| !line.trim_ascii().is_empty());
    let comment = lines
        .take(LINES_SEARCHED)
        .find_map(|line| MAP_COMMENTS.iter().find_map(|opener| line.rsplit_once_str(opener)));
    let Some((_, url)) = comment else {
        return Ok(None);
    };
    let url = String::from_utf8_lossy(url.trim_ascii());
    if let Ok(inline) = DataUrl::process(&url) {
        let invalid = |_| Error::malformed("not a source map: the inline map is bad Base64");
        return decoded(&inline.decode_to_vec().map_err(invalid)?.0, "").map(Some);
    }
    let reference = url.split('?').next().unwrap_or_default();
    let named = file.with_file_name(reference);
    if paths::is_absolute(reference) || !named.is_file() {
        return Ok(None);
    }
    decoded(&std::fs::read(&named)?, reference).map(Some).map_err(|error| error.in_file(&named))
}

fn decoded(json: &[u8], reference: &str) -> Result<ScriptMap> {
    Ok(ScriptMap { map: Rc::new(SourceMap::decode(json)?), reference: reference.into() })
}
