//! Warnings as the comments of an output, so that a file which travels alone still carries them.

use crate::base::warning::{Warning, WarningKind};
use crate::model::Profile;

const INCOMPLETE: &str = "profconv: incomplete: ";
const ESTIMATED: &str = "profconv: estimated: ";
const REPAIRED: &str = "profconv: repaired: ";

/// A comment for each warning that bears on the figures: those of the profile, and those that
/// writing it has given. File names are left out, so that equal inputs give equal bytes.
pub(crate) fn to_comments(profile: &Profile, written: &[Warning]) -> Vec<String> {
    let mut comments = Vec::new();
    for warning in profile.warnings().iter().chain(written) {
        let start = match warning.kind {
            WarningKind::CutOff | WarningKind::Skipped | WarningKind::Lost => INCOMPLETE,
            WarningKind::Estimated => ESTIMATED,
            WarningKind::Repaired => REPAIRED,
            WarningKind::Surrounding | WarningKind::Note => continue,
        };
        let comment = format!("{start}{}", warning.message);
        if !comments.contains(&comment) {
            comments.push(comment);
        }
    }
    comments
}

/// What a comment from [`to_comments`] means for whoever reads the file.
pub(crate) enum Caveat {
    /// The file is whole, but its figures are not, or are estimates.
    StillHolds(Warning),
    /// The input was mended with no loss, so the figures need no warning.
    Settled,
}

/// `None` for any other comment.
pub(crate) fn from_comment(comment: &str) -> Option<Caveat> {
    if let Some(message) = comment.strip_prefix(INCOMPLETE) {
        return Some(Caveat::StillHolds(Warning::cut_off(message.to_owned())));
    }
    if let Some(message) = comment.strip_prefix(ESTIMATED) {
        return Some(Caveat::StillHolds(Warning::estimated(message.to_owned())));
    }
    comment.starts_with(REPAIRED).then_some(Caveat::Settled)
}
