//! Giving the functions of a profile their short names.

use std::borrow::Cow;

use hashbrown::HashMap;

use super::compare::forget_overlapping_costs;
use crate::base::error::Result;
use crate::model::{FunctionId, Origin, Profile, ProfileBuilder, Symbol, Table};
use crate::symbols::short_name;

/// Overloads and instances that come to share a name, a module and a file become one function,
/// which starts where the first of them does.
pub(super) fn shorten(mut profile: Profile) -> Result<Profile> {
    let names: Table<FunctionId, Cow<'_, str>> = profile
        .symbols()
        .map(|(_, symbol)| match symbol.origin {
            Origin::Script => symbol.name.into(),
            Origin::Native | Origin::AsWritten => short_name(symbol.name),
        })
        .collect();
    let mut first_starts = HashMap::new();
    for (id, symbol) in profile.symbols().filter(|(id, symbol)| names[*id] != symbol.name) {
        let start = (symbol.line, symbol.column);
        let first = first_starts.entry((&*names[id], symbol.module, symbol.file)).or_insert(start);
        *first = start.min(*first);
    }
    let mut builder = ProfileBuilder::like(&profile);
    let rename = |(id, symbol): (FunctionId, Symbol<'_>)| {
        let name = &*names[id];
        let first_start = first_starts.get(&(name, symbol.module, symbol.file)).copied();
        let (line, column) = first_start.unwrap_or((symbol.line, symbol.column));
        builder.function(Symbol { name, line, column, ..symbol })
    };
    let functions = profile.symbols().map(rename).collect();
    drop(first_starts);
    drop(names);
    forget_overlapping_costs(&mut profile, &functions)?;
    let translation = builder.translate_with(&profile, functions);
    builder.absorb_translated(&mut profile, &translation)?;
    builder.finish()
}
