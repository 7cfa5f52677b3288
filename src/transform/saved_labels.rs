//! Finding the functions that the labels of saved stacks and pictures stand for.

use hashbrown::HashMap;

use crate::base::redact;
use crate::model::labels::{self, safe_label};
use crate::model::{FrameId, Origin, Profile, Symbol};
use crate::symbols::without_kind_mark;

/// The frames of one profile, by their labels.
pub(super) struct FramesByLabel {
    exact: HashMap<String, FrameId>,
    /// A picture has no home folders, and FlameGraph shows a mark such as `_[k]` as a colour.
    as_drawn: HashMap<String, FrameId>,
}

impl FramesByLabel {
    pub(super) fn of(profile: &Profile) -> Self {
        let labels = labels::of_functions(profile);
        let mut frames = Self { exact: HashMap::new(), as_drawn: HashMap::new() };
        for (id, frame) in profile.frames.iter() {
            let label = &labels[frame.function];
            frames.exact.insert(safe_label(label), id);
            frames.as_drawn.insert(as_drawn(label), id);
        }
        frames
    }

    pub(super) fn find(&self, saved: &Symbol<'_>) -> Option<FrameId> {
        let find = |label: &String| {
            self.exact.get(&safe_label(label)).or_else(|| self.as_drawn.get(&as_drawn(label)))
        };
        spellings(saved).iter().find_map(find).copied()
    }
}

/// The labels that a symbol may have been taken from, the fullest first.
fn spellings(saved: &Symbol<'_>) -> Vec<String> {
    let Symbol { name, file, line, column, module, .. } = saved;
    let fullest = match saved.origin {
        Origin::Script if *column != 0 => Some(format!("{name} ({file}:{line}:{column})")),
        Origin::Native if !module.is_empty() => Some(format!("{module}`{name}")),
        _ => None,
    };
    fullest.into_iter().chain([labels::label(saved)]).collect()
}

/// FlameGraph also writes angle brackets as round ones.
fn as_drawn(label: &str) -> String {
    safe_label(&redact::name(without_kind_mark(label))).replace('<', "(").replace('>', ")")
}
