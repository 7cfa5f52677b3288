//! Selecting and grouping samples by their labels.

use std::collections::BTreeSet;

use super::Pattern;
use super::select::{Graph, retain};
use crate::base::error::{Error, Result};
use crate::base::text::first_few;
use crate::base::warning::Warning;
use crate::model::{
    FrameId, LabelSetId, LabelValue, Profile, ProfileBuilder, SampleKey, StackId, Symbol, Table,
};

/// Keeps the samples whose label `key` matches any of the patterns.
pub(crate) fn keep(profile: Profile, key: &str, patterns: &[Pattern]) -> Result<Profile> {
    let matches = matching_sets(&profile, key, patterns)?;
    if !matches.values().any(|&matches| matches) {
        return Err(Error::unsupported(no_match(&profile, key, patterns)));
    }
    retain(profile, Graph::Drop, |sample| matches[sample.labels])
}

pub(super) fn ignore(mut profile: Profile, key: &str, pattern: &Pattern) -> Result<Profile> {
    let patterns = std::slice::from_ref(pattern);
    let matches = matching_sets(&profile, key, patterns)?;
    if !matches.values().any(|&matches| matches) {
        profile.warnings.push(Warning::note(no_match(&profile, key, patterns)));
    }
    retain(profile, Graph::Keep, |sample| !matches[sample.labels])
}

/// Puts a frame `KEY=VALUE` under the stack of each sample that has the label.
pub(super) fn add_roots(mut profile: Profile, key: &str) -> Result<Profile> {
    require_key(&profile, key)?;
    let mut builder = ProfileBuilder::like(&profile);
    let translation = builder.translate(&profile);
    let mut root_of = |set: LabelSetId| {
        let values: Vec<String> = values_in(&profile, set, key).map(ToString::to_string).collect();
        let name = format!("{key}={}", values.join(","));
        (!values.is_empty()).then(|| builder.frame(Symbol::native(&name)))
    };
    let roots: Table<LabelSetId, Option<FrameId>> =
        profile.label_sets.ids().map(&mut root_of).collect();
    let mut stacks = hashbrown::HashMap::new();
    let mut frames = Vec::new();
    for (_, SampleKey { stack, labels, .. }) in profile.samples.rows() {
        stacks.entry((stack, roots[labels])).or_insert_with(|| {
            frames.clear();
            frames.extend(profile.stacks.frames_leaf_first(stack).map(|id| translation.frames[id]));
            frames.extend(roots[labels]);
            builder.extend_stack(StackId::ROOT, frames.iter().rev().copied())
        });
    }
    builder.move_samples(&mut profile, &translation, |sample| {
        Some(stacks[&(sample.stack, roots[sample.labels])].into())
    })?;
    builder.copy_graph(&profile, &translation)?;
    builder.finish()
}

pub(crate) fn has_match(profile: &Profile, key: &str, pattern: &Pattern) -> bool {
    let matches = matching_sets(profile, key, std::slice::from_ref(pattern));
    matches.is_ok_and(|sets| sets.values().any(|&matches| matches))
}

pub(crate) fn values_in<'a>(
    profile: &'a Profile,
    set: LabelSetId,
    key: &'a str,
) -> impl Iterator<Item = &'a LabelValue> {
    profile.label_sets[set].iter().filter(move |label| label.key == key).map(|label| &label.value)
}

/// A pattern may match any part of a text, but must match the whole of a number.
fn matching_sets(
    profile: &Profile,
    key: &str,
    patterns: &[Pattern],
) -> Result<Table<LabelSetId, bool>> {
    require_key(profile, key)?;
    let anchored: Vec<Pattern> = patterns.iter().map(Pattern::anchored).collect::<Result<_>>()?;
    let matches = |value: &LabelValue| match value {
        LabelValue::Text(text) => patterns.iter().any(|pattern| pattern.matches(text)),
        LabelValue::Number { value, .. } => {
            anchored.iter().any(|it| it.matches(&value.to_string()))
        }
    };
    Ok(profile.label_sets.ids().map(|set| values_in(profile, set, key).any(matches)).collect())
}

pub(crate) fn require_key(profile: &Profile, key: &str) -> Result<()> {
    let keys: BTreeSet<&str> = profile.label_sets.values().flatten().map(|it| &*it.key).collect();
    if keys.contains(key) {
        return Ok(());
    }
    let known = if keys.is_empty() { "none".to_owned() } else { first_few(&Vec::from_iter(keys)) };
    Err(Error::unsupported(format!("no sample has a label `{key}`; the profile has: {known}")))
}

fn no_match(profile: &Profile, key: &str, patterns: &[Pattern]) -> String {
    let values = profile.label_sets.ids().flat_map(|set| values_in(profile, set, key));
    let values: BTreeSet<String> = values.map(ToString::to_string).collect();
    let values: Vec<&str> = values.iter().map(String::as_str).collect();
    let patterns: Vec<String> = patterns.iter().map(ToString::to_string).collect();
    format!(
        "no label `{key}` matches `{}`; it can be {}",
        patterns.join("` or `"),
        first_few(&values)
    )
}
