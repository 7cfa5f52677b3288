//! Giving the functions of a profile their demangled names.

use crate::base::error::Result;
use crate::base::limits::NameBudget;
use crate::model::{FunctionId, Origin, Profile, ProfileBuilder, Symbol, Table};
use crate::symbols::demangle::{Bounded, plain_name};

/// Functions whose names become equal, such as instances of one generic, become one.
pub(crate) fn demangle(mut profile: Profile) -> Result<Profile> {
    let budget = NameBudget::default();
    let plain = |(_, symbol): (_, Symbol<'_>)| {
        let mut text = Bounded::default();
        let name = (symbol.origin != Origin::Script).then(|| plain_name(symbol.name, &mut text));
        budget.spend(text.attempted).map(|()| name.flatten())
    };
    let names: Table<FunctionId, Option<String>> =
        profile.symbols().map(plain).collect::<Result<_>>()?;
    if names.values().all(Option::is_none) {
        return Ok(profile);
    }
    let mut builder = ProfileBuilder::like(&profile);
    let rename = |(id, symbol): (FunctionId, Symbol<'_>)| {
        builder.function(Symbol { name: names[id].as_deref().unwrap_or(symbol.name), ..symbol })
    };
    let functions = profile.symbols().map(rename).collect();
    let translation = builder.translate_with(&profile, functions);
    builder.absorb_translated(&mut profile, &translation)?;
    builder.finish()
}
