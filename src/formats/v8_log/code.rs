//! The function that a piece of V8's code belongs to.

use crate::model::{FrameId, ProfileBuilder, Symbol, UNKNOWN};

#[derive(Clone, Copy)]
pub(super) struct Code {
    pub(super) frame: FrameId,
    pub(super) is_javascript: bool,
}

impl Code {
    /// Takes `name file:line:column`. The name is empty if the function has none.
    pub(super) fn javascript(label: &str, profile: &mut ProfileBuilder) -> Self {
        let positioned = split_number(label)
            .and_then(|(rest, column)| split_number(rest).map(|(rest, line)| (rest, line, column)));
        let symbol = match positioned {
            Some((rest, line, column)) => {
                let (name, file) = split_name(rest);
                Symbol { column, ..Symbol::script(name, file, line) }
            }
            None => Symbol::script(label.trim(), "", 0),
        };
        Self { frame: profile.frame(symbol), is_javascript: true }
    }

    /// The top level of a script, which old versions label with its file alone.
    pub(super) fn script(label: &str, profile: &mut ProfileBuilder) -> Self {
        if label.is_empty() || split_number(label).is_some() {
            return Self::javascript(label, profile);
        }
        Self::javascript(&format!(" {label}:1:1"), profile)
    }

    /// V8's own code, of a kind such as `Builtin`, `BytecodeHandler` or `RegExp`.
    pub(super) fn of_engine(kind: &str, name: &str, profile: &mut ProfileBuilder) -> Self {
        match kind {
            "RegExp" => Self::native(Symbol::native(&format!("RegExp: {name}")), profile),
            _ => Self::native(Symbol::native(name).in_module(&format!("[{kind}]")), profile),
        }
    }

    /// Some function of a binary, which the log does not name.
    pub(super) fn of_library(path: &str, profile: &mut ProfileBuilder) -> Self {
        Self::native(Symbol::native(UNKNOWN).in_module(path), profile)
    }

    pub(super) fn native(symbol: Symbol<'_>, profile: &mut ProfileBuilder) -> Self {
        Self { frame: profile.frame(symbol), is_javascript: false }
    }
}

fn split_number(text: &str) -> Option<(&str, u32)> {
    let (rest, digits) = text.rsplit_once(':')?;
    Some((rest, digits.parse().ok()?))
}

/// Splits `name file`, where both may hold spaces. The file starts at the first word that starts
/// an absolute path or a URL, and failing that the name is one word, or two for an accessor.
fn split_name(text: &str) -> (&str, &str) {
    let spaces = || text.match_indices(' ').map(|(at, _)| at);
    let starts_location = |&at: &usize| {
        let word = text[at + 1..].split(' ').next().unwrap_or_default();
        at == 0 || word.starts_with(['/', '\\']) || word.trim_end_matches(':').contains(':')
    };
    let is_accessor = text.starts_with("get ") || text.starts_with("set ");
    let after_name = || spaces().take(1 + usize::from(is_accessor)).last();
    match spaces().find(starts_location).or_else(after_name) {
        Some(at) => (&text[..at], &text[at + 1..]),
        None => ("", text),
    }
}

#[cfg(test)]
mod tests {
    use super::split_name;

    #[test]
    fn names_and_files_may_both_have_spaces() {
        for (name, file) in [
            ("", "my app.js"),
            ("night shift", "/srv/my shop/a.js"),
            ("on: load", r"C:\Program Files\a.js"),
            ("get size", "node:internal/util"),
            ("get size", "events.js"),
            ("get", "events.js"),
            ("InnerArraySort", "native array.js"),
            ("run", ""),
        ] {
            assert_eq!(split_name(&format!("{name} {file}")), (name, file));
        }
    }
}
