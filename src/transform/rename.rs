//! Giving functions new names and places. Those that then coincide become one.

use std::borrow::Cow;

use super::Pattern;
use super::compare::forget_overlapping_costs;
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::model::{Origin, Profile, ProfileBuilder, Site, Symbol};

/// The part of a function that a text is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Name,
    /// The file of its definition, or of a running line.
    File,
    Module,
}

/// The profile with every name, file and module replaced by what `rewrite` makes of it.
pub(super) fn renamed(
    mut profile: Profile,
    mut rewrite: impl FnMut(Part, &str) -> Cow<'_, str>,
) -> Result<Profile> {
    let mut builder = ProfileBuilder::like(&profile);
    let new_function = |(_, symbol): (_, Symbol<'_>)| {
        let name = rewrite(Part::Name, symbol.name);
        let file = rewrite(Part::File, symbol.file);
        let module = rewrite(Part::Module, symbol.module);
        let name = Symbol::native(&name).name;
        let mut new = Symbol { name, file: &file, module: &module, ..symbol };
        if symbol.origin == Origin::AsWritten && name != symbol.name {
            // Another tool's label holds its position, which may have been rewritten with it.
            new = Symbol::as_written(name).in_module(&module);
        }
        builder.function(new)
    };
    let functions = profile.symbols().map(new_function).collect();
    forget_overlapping_costs(&mut profile, &functions)?;
    let mut translation = builder.translate_with(&profile, functions);
    for (id, frame) in profile.frames.iter() {
        let site = profile.site(id);
        if !site.file.is_empty() {
            let site = Site { file: &rewrite(Part::File, site.file), ..site };
            translation.frames[id] = builder.frame_at(translation.functions[frame.function], site);
        }
    }
    builder.absorb_translated(&mut profile, &translation)?;
    builder.finish()
}

/// Replaces every match of the pattern in names, files and modules.
pub(super) fn rename(profile: Profile, pattern: &Pattern, replacement: &str) -> Result<Profile> {
    let mut has_matched = false;
    let mut profile = renamed(profile, |_, text| {
        has_matched |= pattern.matches(text);
        pattern.replace(text, replacement)
    })?;
    if !has_matched {
        let message = format!("the rename pattern `{pattern}` matches no function, file or module");
        profile.warnings.push(Warning::note(message));
    }
    Ok(profile)
}
