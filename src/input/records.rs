//! Walking a binary input whose records say how long they are.

use super::Input;
use crate::base::error::{Position, Result};
use crate::base::warning::Warning;

/// What a reader made of the bytes at the start of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    /// It took a record of this length, which is not zero.
    Took(usize),
    /// The record goes on beyond the bytes.
    NeedsMore,
    /// No record starts here.
    NoRecord,
}

/// Why the records ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// The input ends with a whole record.
    Whole,
    /// The input ends within the record that starts here.
    CutOff(Position),
    /// There is more input here, which is no record.
    NoRecord(Position),
}

impl Ending {
    /// What it means in a format that has no marker to find the next record by.
    pub(crate) fn damage(self) -> Option<Warning> {
        match self {
            Self::Whole => None,
            Self::CutOff(at) => {
                Some(Warning::cut_off("skipped the last record, which is cut off").at(at))
            }
            Self::NoRecord(at) => {
                Some(Warning::skipped("skipped the rest of the file, from a bad record on").at(at))
            }
        }
    }
}

/// Offers `take` the bytes from each record on, with their position. The input is left at the
/// first byte that was not taken.
pub(crate) fn for_each(
    input: &mut Input,
    mut take: impl FnMut(&[u8], Position) -> Result<Step>,
) -> Result<Ending> {
    loop {
        let at = Position::Byte(input.offset());
        let step = match input.buffered() {
            [] => Step::NeedsMore,
            bytes => take(bytes, at).map_err(|error| error.at(at))?,
        };
        match step {
            Step::Took(length) => _ = input.advance(length),
            Step::NoRecord => return Ok(Ending::NoRecord(at)),
            Step::NeedsMore if input.extend_record().map_err(|error| error.at(at))? => {}
            Step::NeedsMore if input.buffered().is_empty() => return Ok(Ending::Whole),
            Step::NeedsMore => return Ok(Ending::CutOff(at)),
        }
    }
}
