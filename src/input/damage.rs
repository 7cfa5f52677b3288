//! The one rule for damaged input: the edges of a recording are salvaged, and never its middle.

use crate::base::advice::Advice;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::warning::{Warning, WarningKind};

/// How much damage a reading puts up with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tolerance {
    /// None: whatever would be skipped or repaired is an error.
    Strict,
    /// Other text around the data, a cut tail, and repairs that keep the weight. Anything
    /// unreadable within the data is an error, since nobody can tell how much is missing.
    #[default]
    Edges,
    /// Any: what is whole is kept, with a warning.
    Salvage,
}

impl Tolerance {
    /// Refuses the first of an input's warnings that is not put up with.
    pub(crate) fn check(self, warnings: &[Warning]) -> Result<()> {
        let is_refused = |warning: &&Warning| match self {
            Self::Strict => warning.kind.is_damage(),
            Self::Edges => warning.kind == WarningKind::Skipped,
            Self::Salvage => false,
        };
        let Some(damage) = warnings.iter().find(is_refused) else { return Ok(()) };
        let what = Warning { file: None, position: None, ..damage.clone() };
        let error = if self == Self::Strict {
            Error::new(ErrorKind::Strict, format!("refused as damaged: {what}"))
        } else {
            let cause = format!("damaged, so its figures would be wrong: reading it {what}");
            Error::new(ErrorKind::Damaged, cause).advise(Advice::Salvage)
        };
        Err(damage.position.into_iter().fold(error, Error::at))
    }
}
