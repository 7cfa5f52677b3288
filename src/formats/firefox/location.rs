//! The one string in which a Gecko profile describes a frame.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::Symbol;

/// `draw (https://example.org/a.js:3:14)`, then perhaps `[2]`, an index into a table of sources.
static FUNCTION: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"^(.*?) \((.+?):([0-9]+)(?::([0-9]+))?\)(?:\[[0-9]+\])?$").ok());

/// A script's location with no name and no brackets, for code outside any function.
static TOP_LEVEL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"^()([a-z-]+:[^: ].*?):([0-9]+)(?::([0-9]+))?(?:\[[0-9]+\])?$").ok()
});

/// The address that stands for the name of native code whose symbols were not looked up.
pub(super) fn address(name: &str) -> Option<u64> {
    u64::from_str_radix(name.strip_prefix("0x")?, 16).ok()
}

pub(super) fn symbol(location: &str) -> Symbol<'_> {
    native(location).or_else(|| script(location)).unwrap_or(Symbol::native(location))
}

/// `nsThread::Run() (in libxul.so) + 12`
fn native(location: &str) -> Option<Symbol<'_>> {
    let (name, rest) = location.rsplit_once(" (in ")?;
    Some(Symbol::native(name).in_module(rest.split_once(')')?.0))
}

fn script(location: &str) -> Option<Symbol<'_>> {
    let parts =
        [&FUNCTION, &TOP_LEVEL].iter().find_map(|form| form.as_ref()?.captures(location))?;
    let text = |group| parts.get(group).map_or("", |part| part.as_str());
    let number = |group| text(group).parse().unwrap_or(0);
    // A module that a loader ran is written `loader.js -> module.js`.
    let file = text(2).rsplit(" -> ").next()?;
    Some(Symbol { column: number(4), ..Symbol::script(text(1), file, number(3)) })
}
