//! Checking that the filters of a comparison apply to both its sides, as a gate requires.

use super::side::Side;
use crate::analysis::gate::Doubt;
use crate::base::redact;
use crate::pipeline::{Pipeline, Reshaping, Selection};
use crate::transform::{Pattern, by_label};

/// Each pattern over frames, with the word for what it does.
fn frame_patterns(pipeline: &Pipeline) -> Vec<(&'static str, &Pattern)> {
    let Selection { focus, ignore, .. } = &pipeline.selection;
    let Reshaping { hide, app, .. } = &pipeline.reshaping;
    let mut patterns = Vec::new();
    for (purpose, list) in
        [("focus", &focus[..]), ("ignore", ignore), ("hide", hide), ("app", app.as_slice())]
    {
        patterns.extend(list.iter().map(|pattern| (purpose, pattern)));
    }
    patterns
}

/// A doubt for each filter that would not treat both sides as was meant.
pub(super) fn doubts(pipeline: &Pipeline, sides: [&Side; 2]) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    for (purpose, pattern) in frame_patterns(pipeline) {
        let matches = sides.map(|side| pattern.matching_frames(&side.sum).values().any(|&it| it));
        doubts.extend(unmatched(&format!("the {purpose} pattern `{pattern}`"), matches));
    }
    for (key, pattern) in &pipeline.selection.ignored_labels {
        let matches = sides.map(|side| by_label::has_match(&side.sum, key, pattern));
        doubts.extend(unmatched(&format!("the label `{key}={pattern}`"), matches));
    }
    let selects_stacks =
        !pipeline.selection.focus.is_empty() || !pipeline.selection.ignore.is_empty();
    let is_flat = |side: &&Side| !side.sum.graph.is_empty() && side.sum.graph.calls.is_empty();
    if let Some(side) = sides.into_iter().find(is_flat).filter(|_| selects_stacks) {
        doubts.push(Doubt::new(format!(
            "{} is a flat table, so a filter cannot follow a function into what it calls",
            redact::path(&side.name.to_string_lossy())
        )));
    }
    doubts
}

fn unmatched(filter: &str, matches: [bool; 2]) -> Option<Doubt> {
    let place = match matches {
        [true, true] => return None,
        [false, false] => "on either side",
        [false, true] => "on the old side",
        [true, false] => "on the new side",
    };
    Some(Doubt::new(format!("{filter} matches nothing {place}")))
}
