//! Giving the functions of a profile their demangled names.

use super::compare::forget_overlapping_costs;
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::model::{FunctionId, Origin, Profile, ProfileBuilder, Symbol, Table};
use crate::symbols::demangle::Demangler;

/// Functions whose names become equal, such as instances of one generic, become one.
pub(crate) fn demangle(mut profile: Profile) -> Result<Profile> {
    let mut demangler = Demangler::new();
    let plain_name = |(_, symbol): (_, Symbol<'_>)| match symbol.origin {
        Origin::Script => None,
        Origin::Native | Origin::AsWritten => demangler.plain_name(symbol.name),
    };
    let names: Table<FunctionId, Option<String>> = profile.symbols().map(plain_name).collect();
    let message = "left a symbol mangled, since its name would be very long";
    profile.warnings.push(Warning::note(message).times(demangler.too_long));
    if names.values().all(Option::is_none) {
        return Ok(profile);
    }
    let mut builder = ProfileBuilder::like(&profile);
    let rename = |(id, symbol): (FunctionId, Symbol<'_>)| {
        builder.function(Symbol { name: names[id].as_deref().unwrap_or(symbol.name), ..symbol })
    };
    let functions = profile.symbols().map(rename).collect();
    drop(names);
    forget_overlapping_costs(&mut profile, &functions)?;
    let translation = builder.translate_with(&profile, functions);
    builder.absorb_translated(&mut profile, &translation)?;
    builder.finish()
}
