//! Keeping the secrets of URLs out of a profile. Whatever any reader makes passes through here.

use std::borrow::Cow;

use crate::base::error::Result;
use crate::base::url::{cleaned_address, cleaned_text, may_have_url};
use crate::model::{LabelValue, Profile, ProfileBuilder, Site, Symbol};

/// Cleans every text of a profile. Functions, threads and labels that then coincide become one.
pub(crate) fn clean_urls(mut profile: Profile) -> Result<Profile> {
    let has_changed = clean_in_place(&mut profile);
    let is_clean = |address: &str| cleaned_address(address) == address;
    let is_clean_symbol = |symbol: Symbol<'_>| {
        cleaned_text(symbol.name) == symbol.name && is_clean(symbol.file) && is_clean(symbol.module)
    };
    let has_clean_code = || {
        !profile.strings.iter().any(may_have_url)
            || profile.symbols().all(|(_, symbol)| is_clean_symbol(symbol))
                && profile.frames.ids().all(|frame| is_clean(profile.site(frame).file))
    };
    if !has_changed && has_clean_code() {
        return Ok(profile);
    }

    let mut builder = ProfileBuilder::like(&profile);
    let functions = profile.symbols().map(|(_, symbol)| {
        let name = cleaned_text(symbol.name);
        let file = cleaned_address(symbol.file);
        let module = cleaned_address(symbol.module);
        builder.function(Symbol { name: &name, file: &file, module: &module, ..symbol })
    });
    let functions = functions.collect();
    let mut translation = builder.translate_with(&profile, functions);
    for (id, frame) in profile.frames.iter() {
        let site = profile.site(id);
        if let Cow::Owned(file) = cleaned_address(site.file) {
            let function = translation.functions[frame.function];
            translation.frames[id] = builder.frame_at(function, Site { file: &file, ..site });
        }
    }
    builder.absorb_translated(&mut profile, &translation)?;
    builder.finish()
}

/// Cleans the texts that are not interned, and says whether any has changed.
fn clean_in_place(profile: &mut Profile) -> bool {
    let mut has_changed = false;
    let mut clean = |text: &mut String| {
        if let Cow::Owned(cleaned) = cleaned_text(text) {
            *text = cleaned;
            has_changed = true;
        }
    };
    for thread in profile.threads.values_mut() {
        clean(&mut thread.name);
        clean(&mut thread.process);
    }
    for label in profile.label_sets.values_mut().flatten() {
        if let LabelValue::Text(text) = &mut label.value {
            clean(text);
        }
    }
    profile.mappings.values_mut().for_each(|mapping| clean(&mut mapping.file));
    profile.about.comments.iter_mut().for_each(&mut clean);
    profile.about.named_ranges.iter_mut().for_each(|range| clean(&mut range.name));
    has_changed
}
