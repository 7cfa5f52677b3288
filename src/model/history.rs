//! Where a profile came from and what was done to it, for outputs that say so.

use std::path::PathBuf;

/// What a person needs to know of a profile that someone else converted.
#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    /// The files that were summed, as they were named. Standard input is not among them.
    pub(crate) inputs: Vec<PathBuf>,
    /// Each selection and reshaping in a few words, such as `only stacks through /parse/`.
    pub(crate) filters: Vec<String>,
    /// The stacks are upside down, so that each root is a function that was running.
    pub(crate) is_inverted: bool,
}
