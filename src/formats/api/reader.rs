//! What a reader is, and what it is given.

use std::path::{Path, PathBuf};

use crate::base::error::Result;
use crate::input::{Input, Probe};
use crate::model::ProfileBuilder;

/// The reading half of a [`Format`](super::Format).
#[derive(Debug)]
pub(crate) struct Reader {
    /// Judges the start of an input. The surest reader gets it, and a tie is an error.
    pub(crate) detect: fn(&Probe<'_>) -> Match,
    pub(crate) read: fn(Context<'_>) -> Result<()>,
    pub(crate) syntax: Syntax,
    /// It is a second reading of files that another reader claims, so detection never picks it.
    pub(crate) is_forced_only: bool,
    /// Gives the file to open if a whole folder is one recording in this format.
    pub(crate) main_file: fn(&Path) -> Option<PathBuf>,
}

/// What a format's files are made of, which decides how the input layer prepares them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    Binary,
    /// Binary, though it may open with any amount of text.
    BinaryAfterText,
    Text,
    /// The reader starts at the document, after any other output.
    Json,
}

impl Reader {
    pub(crate) const fn new(
        syntax: Syntax,
        detect: fn(&Probe<'_>) -> Match,
        read: fn(Context<'_>) -> Result<()>,
    ) -> Self {
        Self { detect, read, syntax, is_forced_only: false, main_file: |_| None }
    }
}

/// Everything that a reader works with.
pub(crate) struct Context<'a> {
    /// The plain bytes. [`Input::plain_path`] gives the file itself, where there is one.
    pub(crate) input: &'a mut Input,
    /// Takes the frames, the weights and the warnings.
    pub(crate) profile: &'a mut ProfileBuilder,
    pub(crate) options: &'a ReaderOptions,
}

/// The options that only readers act on.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReaderOptions {
    /// Whether an output needs the time of each sample.
    pub(crate) time_order: bool,
    /// Whether an output keeps addresses and mappings. A frame that has no name keeps them anyway,
    /// so that it can be looked up.
    pub(crate) addresses: bool,
    /// Whether anything will show or match the source files and lines of compiled code.
    pub(crate) source_lines: bool,
    /// Whether inlined calls are frames. A reader need not heed this, as a transform follows.
    pub(crate) inlined_frames: bool,
    /// Whether symbols are demangled. A reader need not heed this either.
    pub(crate) demangle: bool,
    /// A folder that stands for the root of the machine that was profiled.
    pub(crate) symfs: Option<PathBuf>,
    /// A copy of that machine's `/proc/kallsyms`.
    pub(crate) kallsyms: Option<PathBuf>,
}

/// How sure a format is that an input is its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Match {
    No,
    /// Nothing speaks against it, and nothing for it. More of the input is probed first.
    LastResort,
    /// There is a hint of the format. More of the input is probed first.
    Maybe,
    /// The lines fit, but the grammar is so loose that those of other formats can fit it too.
    Plausible,
    /// The lines have a shape that is this format's alone.
    Likely,
    /// There is a magic number, or a heading that no other format has.
    Certain,
}

impl Match {
    /// This match if the evidence is there, and otherwise none.
    pub(crate) fn when(self, evidence: bool) -> Self {
        if evidence { self } else { Self::No }
    }
}
