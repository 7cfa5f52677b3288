//! The profiler's own frames, which a file can ask to have left out with all that they call.

use hashbrown::HashMap;
use regex::Regex;

use super::proto;
use super::strings::Strings;
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::model::{FunctionId, Id, ProfileBuilder, StackId};

/// Parsing a pattern takes thousands of times its size. Real ones have under a kilobyte or two.
const MOST_PATTERN_BYTES: usize = 32 << 10;

pub(super) struct DroppedFrames {
    drop: Regex,
    keep: Option<Regex>,
    matches: HashMap<FunctionId, bool>,
    /// For each stack so far, where it is cut.
    cuts: Vec<Cut>,
}

#[derive(Clone, Copy)]
enum Cut {
    /// Nothing of the program has been seen yet, and a stack is never cut to nothing.
    NotYet,
    Nowhere,
    At(StackId),
}

impl DroppedFrames {
    pub(super) fn new(
        tables: &proto::Tables,
        strings: &Strings<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<Option<Self>> {
        let whole_name = |pattern: &str| {
            (!pattern.is_empty()).then(|| Regex::new(&format!("^(?:{pattern})$"))).transpose()
        };
        let drop = strings.get(tables.drop_frames)?;
        let keep = strings.get(tables.keep_frames)?;
        let is_short = drop.len().max(keep.len()) <= MOST_PATTERN_BYTES;
        let patterns = is_short.then(|| (whole_name(&drop), whole_name(&keep)));
        let Some((Ok(drop), Ok(keep))) = patterns else {
            profile.warn(Warning::note("kept all frames, as `drop_frames` is no valid pattern"));
            return Ok(None);
        };
        Ok(drop.map(|drop| Self { drop, keep, matches: HashMap::new(), cuts: vec![Cut::NotYet] }))
    }

    pub(super) fn prune(&mut self, stack: StackId, profile: &ProfileBuilder) -> StackId {
        let profile = profile.so_far();
        for new in (self.cuts.len()..profile.stacks.len()).map(StackId::from_index) {
            let parent = profile.stacks.node(new).parent;
            let function = profile.leaf_function(new);
            let matches = *self.matches.entry(function).or_insert_with(|| {
                let name = without_parameters(profile.symbol(function).name);
                self.drop.is_match(name) && !self.keep.as_ref().is_some_and(|it| it.is_match(name))
            });
            self.cuts.push(match (self.cuts[parent.index()], matches) {
                (Cut::NotYet, false) => Cut::Nowhere,
                (Cut::Nowhere, true) => Cut::At(parent),
                (cut, _) => cut,
            });
        }
        match self.cuts[stack.index()] {
            Cut::At(caller) => caller,
            Cut::NotYet | Cut::Nowhere => stack,
        }
    }
}

fn without_parameters(name: &str) -> &str {
    let opens_parameters = |&at: &usize| {
        !name[at..].starts_with("(anonymous namespace)") && !name[..at].ends_with("operator")
    };
    name.match_indices('(').map(|(at, _)| at).find(opens_parameters).map_or(name, |at| &name[..at])
}
