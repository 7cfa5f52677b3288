//! The URLs and paths of scripts, which come from another machine and are only ever text.

/// Whether a reference starts with a scheme, a drive or a slash.
pub(super) fn is_absolute(reference: &str) -> bool {
    let first = reference.split(['/', '\\']).next().unwrap_or(reference);
    first.is_empty() || first.ends_with(':')
}

/// Splits `https://host/a/b.js` before `/a/b.js`. A plain path has no origin.
pub(super) fn split_origin(url: &str) -> (&str, &str) {
    let Some((scheme, rest)) = url.split_once("://") else { return ("", url) };
    url.split_at(scheme.len() + "://".len() + rest.find('/').unwrap_or(rest.len()))
}

/// What a reference in the file at `base` stands for.
pub(super) fn resolve(base: &str, reference: &str) -> String {
    if is_absolute(reference) {
        return reference.to_owned();
    }
    let (origin, path) = split_origin(base);
    let mut parts: Vec<&str> = path.split(['/', '\\']).collect();
    parts.pop();
    for part in reference.split(['/', '\\']) {
        match (part, parts.last()) {
            ("." | "", _) | ("..", Some(&"")) => {}
            ("..", Some(&folder)) if folder != ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{origin}{}", parts.join("/"))
}

/// The decoded folders and file name of a URL, last first.
pub(super) fn parts_from_the_end(url: &str) -> Vec<String> {
    let (origin, path) = split_origin(url);
    let decoded =
        |part| percent_encoding::percent_decode_str(part).decode_utf8_lossy().into_owned();
    let parts = path.rsplit(['/', '\\']).filter(|part| !part.is_empty());
    parts.map(|part| if origin.is_empty() { part.to_owned() } else { decoded(part) }).collect()
}

#[cfg(test)]
mod tests {
    use super::resolve;

    #[test]
    fn references_are_resolved_as_a_browser_does() {
        assert_eq!(resolve("https://h/js/a.js", "../../src/./a.ts"), "https://h/src/a.ts");
        assert_eq!(resolve("file:///srv/out/a.js", "../a.ts"), "file:///srv/a.ts");
        assert_eq!(resolve("out/a.js", "../../a.ts"), "../a.ts");
        assert_eq!(resolve("https://h/a.js", "webpack://shop/./a.ts"), "webpack://shop/./a.ts");
    }
}
