//! Giving minified JavaScript its original names, files and lines.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use sourcemap::DecodedMap;

use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::text::base_name;
use crate::base::warning::Warning;
use crate::model::{FunctionId, Profile, ProfileBuilder, Site, Symbol, Table};

/// As minifiers write `function a(`, `a=(` and the others.
const BETWEEN_NAME_AND_PARAMETERS: [&str; 3] = ["", "=", "=function"];

pub(super) fn apply(mut profile: Profile, path: &Path) -> Result<Profile> {
    let maps = maps_for(&profile, path)?;
    let mut builder = ProfileBuilder::like(&profile);
    let originals: Table<FunctionId, _> =
        profile.symbols().map(|(_, symbol)| original(&symbol, maps.get(symbol.file)?)).collect();
    limits::NAME_BYTES
        .check(originals.values().flatten().map(Symbol::text_bytes).sum::<usize>())?;
    if originals.values().all(Option::is_none) {
        builder.warn(Warning::note(format!(
            "no function of the profile is covered by {}",
            path.display()
        )));
    }
    let functions = profile
        .symbols()
        .map(|(id, symbol)| builder.function(originals[id].unwrap_or(symbol)))
        .collect();
    let mut translation = builder.translate_with(&profile, functions);
    // A running line of the bundle, without a column, is no line of the source.
    for (id, frame) in
        profile.frames.iter().filter(|(_, frame)| originals[frame.function].is_some())
    {
        let site = Site { file: "", line: 0, ..profile.site(id) };
        translation.frames[id] = builder.frame_at(translation.functions[frame.function], site);
    }
    drop(originals);
    builder.absorb_translated(&mut profile, &translation)?;
    builder.finish()
}

/// The name of the script that a URL or a path ends in.
fn script_name(url: &str) -> &str {
    base_name(url.split(['?', '#']).next().unwrap_or(url))
}

/// The map for each of the profile's scripts that has one.
fn maps_for(profile: &Profile, path: &Path) -> Result<BTreeMap<String, Rc<DecodedMap>>> {
    let mut scripts: Vec<&str> = profile
        .symbols()
        .filter(|(_, symbol)| symbol.column > 0)
        .map(|(_, symbol)| symbol.file)
        .collect();
    scripts.sort_unstable();
    scripts.dedup();
    let mut maps = BTreeMap::new();
    if !path.is_dir() {
        let map = load(path)?;
        let own_name = path.file_name().unwrap_or_default().to_string_lossy();
        let stated_name = match &*map {
            DecodedMap::Regular(map) => map.get_file(),
            DecodedMap::Index(index) => index.get_file(),
            DecodedMap::Hermes(map) => map.get_file(),
        };
        let names = [own_name.strip_suffix(".map"), stated_name.map(script_name)];
        let covered = scripts.into_iter().filter(|url| names.contains(&Some(script_name(url))));
        maps.extend(covered.map(|url| (url.to_owned(), Rc::clone(&map))));
        return Ok(maps);
    }
    let files: Vec<PathBuf> = walkdir::WalkDir::new(path)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .map(walkdir::DirEntry::into_path)
        .collect();
    // One bundle can have many URLs, which differ in their queries.
    let mut loaded = BTreeMap::new();
    for url in scripts {
        // Of several `index.js.map`, the one whose folders agree with the URL for longest.
        let wanted = format!("{}.map", url.split(['?', '#']).next().unwrap_or(url));
        let agreement = |file: &PathBuf| {
            let parts = file.iter().rev().zip(wanted.rsplit(['/', '\\']));
            parts.take_while(|(ours, theirs)| ours == theirs).count()
        };
        if let Some(file) =
            files.iter().rev().max_by_key(|file| agreement(file)).filter(|file| agreement(file) > 0)
        {
            let map = match loaded.entry(file) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(load(file)?),
            };
            maps.insert(url.to_owned(), Rc::clone(map));
        }
    }
    Ok(maps)
}

fn load(path: &Path) -> Result<Rc<DecodedMap>> {
    let bytes = std::fs::read(path).map_err(|error| Error::from(error).in_file(path))?;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    sourcemap::decode_slice(bytes)
        .map(Rc::new)
        .map_err(|error| Error::malformed(format!("not a source map: {error}")).in_file(path))
}

/// V8 places a function at its opening parenthesis, and the mapping at or before that is its own.
fn original<'a>(symbol: &Symbol<'a>, map: &'a DecodedMap) -> Option<Symbol<'a>> {
    let (line, column) = (symbol.line.checked_sub(1)?, symbol.column.checked_sub(1)?);
    let token = map.lookup_token(line, column)?;
    let minified = symbol.name.rsplit([' ', '.']).next().unwrap_or(symbol.name);
    let length = minified.encode_utf16().count() as u32;
    let name_before = |between: &str| {
        let start = column.checked_sub(length + between.len() as u32)?;
        map.lookup_token(line, start).filter(|token| token.get_dst_col() == start)?.get_name()
    };
    // At an arrow function the nearest name is a parameter's, so it is the last resort, and only
    // for a name that has evidently been shortened.
    let name = BETWEEN_NAME_AND_PARAMETERS.iter().find_map(|between| name_before(between));
    let name =
        name.filter(|_| !minified.starts_with('(')).or(token.get_name().filter(|_| length <= 3));
    let (line, column) =
        (token.get_src_line().saturating_add(1), token.get_src_col().saturating_add(1));
    Some(Symbol {
        name: name.unwrap_or(symbol.name),
        column,
        ..symbol.defined_at(token.get_source()?, line)
    })
}
