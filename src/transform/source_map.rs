//! Giving generated JavaScript its original names, files and lines.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::base::error::Result;
use crate::base::url::cleaned_address;
use crate::base::warning::Warning;
use crate::model::{FunctionId, Origin, Profile, ProfileBuilder, Site, Symbol, Table};
use crate::symbols::source_map::{Original, Place, ScriptMap, maps_for};

pub(super) fn apply(mut profile: Profile, path: &Path) -> Result<Profile> {
    let scripts = profile.symbols().map(|(_, symbol)| symbol).filter(|symbol| symbol.column > 0);
    let urls: BTreeSet<&str> = scripts.map(|symbol| symbol.file).collect();
    let maps = maps_for(&Vec::from_iter(urls), path)?;
    let mut builder = ProfileBuilder::like(&profile);
    let mut originals: Table<FunctionId, Option<FunctionId>> = Table::default();
    for (_, symbol) in profile.symbols() {
        let map = maps.get(symbol.file);
        originals.push(map.and_then(|map| original_function(symbol, map, &mut builder)));
        // A long path in a map costs its length for each function that it is given to.
        builder.check_limits()?;
    }
    if originals.values().all(Option::is_none) {
        let message = format!("no function of the profile is covered by {}", path.display());
        builder.warn(Warning::note(message));
    }
    let or_unchanged = |(id, symbol)| originals[id].unwrap_or_else(|| builder.function(symbol));
    let functions = profile.symbols().map(or_unchanged).collect();
    let mut translation = builder.translate_with(&profile, functions);

    let mut lines = BTreeMap::new();
    for (id, frame) in profile.frames.iter().filter(|(_, frame)| frame.line > 0) {
        let url = profile.symbol(frame.function).file;
        let Some(map) = maps.get(url) else { continue };
        let line =
            *lines.entry((url, frame.line)).or_insert_with(|| map.map.only_line(frame.line - 1));
        let (file, line) = match line.and_then(|line| Some((source(map, url, line)?, line))) {
            Some((file, original)) => (file, original.place.line.saturating_add(1)),
            // A line of a bundle that holds several lines of source is none of them.
            None if originals[frame.function].is_some() => (String::new(), 0),
            None => continue,
        };
        let site = Site { file: &file, line, ..profile.site(id) };
        translation.frames[id] = builder.frame_at(translation.functions[frame.function], site);
        builder.check_limits()?;
    }
    builder.absorb_translated(&mut profile, &translation)?;
    builder.finish()
}

/// Bundlers put queries on their sources, which change from build to build.
fn source(map: &ScriptMap, url: &str, original: Original) -> Option<String> {
    Some(cleaned_address(&map.source_of(url, original)?).into_owned())
}

fn original_function(
    symbol: Symbol<'_>,
    map: &ScriptMap,
    builder: &mut ProfileBuilder,
) -> Option<FunctionId> {
    let place = Place { line: symbol.line.checked_sub(1)?, column: symbol.column.checked_sub(1)? };
    let original = map.map.definition(place)?;
    let file = source(map, symbol.file, original)?;
    // Another tool's label holds the generated position, which must not stay in the name.
    let name = symbol.bare_name();
    Some(builder.function(Symbol {
        name: map.map.function_name(name, place).unwrap_or(name),
        file: &file,
        line: original.place.line.saturating_add(1),
        column: original.place.column.saturating_add(1),
        origin: Origin::Script,
        ..symbol
    }))
}
