//! Failures, as data: a kind, a cause, and where known a file and a position.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use super::advice::Advice;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A place in an input, counted after decompression and decoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Position {
    /// A line, counted from 1.
    Line(u64),
    /// A line and a byte within it, both counted from 1.
    LineColumn(u64, u64),
    /// A byte offset, counted from 0.
    Byte(u64),
    /// A byte offset, counted from 0, in what a compressed file holds.
    DecompressedByte(u64),
}

impl Position {
    /// This position, counted in the decompressed bytes of a compressed input.
    pub(super) fn after_decompression(self) -> Self {
        match self {
            Self::Byte(offset) => Self::DecompressedByte(offset),
            other => other,
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::LineColumn(line, column) => write!(f, "line {line}, column {column}"),
            Self::Byte(offset) => write!(f, "byte {offset}"),
            Self::DecompressedByte(offset) => write!(f, "byte {offset} of the decompressed data"),
        }
    }
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The operating system refused a read or a write.
    Io(io::ErrorKind),
    /// The input is in no format that can be read.
    NotAProfile,
    /// The input breaks its format's rules beyond repair.
    Malformed,
    /// Part of the input is unreadable, and the rest can be [salvaged](crate::Tolerance::Salvage).
    Damaged,
    /// The profile holds no weight.
    Empty,
    /// Something is larger than a stated limit, or a sum overflows.
    Limit,
    /// The profile cannot support what was asked of it.
    Unsupported,
    /// Strict reading met something that would have been skipped or repaired.
    Strict,
    /// The caller passed something invalid, such as a pattern that does not compile.
    InvalidArgument,
}

/// Why a profile could not be read, transformed or written.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    cause: String,
    file: Option<PathBuf>,
    position: Option<Position>,
    advice: Option<Advice>,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            cause: cause.into(),
            file: None,
            position: None,
            advice: None,
        }))
    }

    pub(crate) fn malformed(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Malformed, cause)
    }

    pub(crate) fn not_a_profile(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotAProfile, cause)
    }

    pub(crate) fn unsupported(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, cause)
    }

    pub(crate) fn invalid_argument(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, cause)
    }

    pub(crate) fn overflow() -> Self {
        Self::new(ErrorKind::Limit, "a weight or a sum of weights overflows 64 bits")
    }

    /// Sets the position, unless a more exact one is already there.
    pub(crate) fn at(mut self, position: Position) -> Self {
        self.0.position.get_or_insert(position);
        self
    }

    /// Says that the position is in what a compressed file holds.
    pub(crate) fn after_decompression(mut self) -> Self {
        self.0.position = self.0.position.map(Position::after_decompression);
        self
    }

    pub(crate) fn advise(mut self, advice: Advice) -> Self {
        self.0.advice = Some(advice);
        self
    }

    /// Says what was being done, before the cause.
    pub(crate) fn within(mut self, doing: impl fmt::Display) -> Self {
        self.0.cause = format!("{doing}: {}", self.0.cause);
        self
    }

    /// Names the file at fault, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, file: &Path) -> Self {
        self.0.file.get_or_insert_with(|| file.to_owned());
        self
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file at fault, where there is one.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// Where in the input the fault lies, where that is known.
    pub fn position(&self) -> Option<Position> {
        self.0.position
    }

    /// What the caller can do about it, where there is something.
    pub fn advice(&self) -> Option<Advice> {
        self.0.advice
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = self.file() {
            write!(f, "{}: ", file.display())?;
        }
        if let Some(position) = self.position() {
            write!(f, "{position}: ")?;
        }
        f.write_str(&self.0.cause)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        // One of ours may have travelled through a `Read` or a `Write`.
        error
            .downcast::<Self>()
            .unwrap_or_else(|error| Self::new(ErrorKind::Io(error.kind()), error.to_string()))
    }
}
