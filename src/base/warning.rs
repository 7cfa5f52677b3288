//! What was skipped, repaired or estimated, counted rather than repeated.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::advice::Advice;
use super::error::Position;

/// What a [`Warning`] means for the figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum WarningKind {
    /// The input ends early. All that was complete is kept.
    CutOff,
    /// Other text before or after the data, such as a banner, was left out.
    Surrounding,
    /// Something unreadable within the data was left out, so weight may be missing.
    Skipped,
    /// The recorder says that it lost samples. The count is their number.
    Lost,
    /// The input contradicts itself or has calls left open, and was mended with no loss of weight.
    Repaired,
    /// Some figures are worked out rather than measured.
    Estimated,
    /// The figures are whole, but may not be what was expected.
    Note,
}

impl WarningKind {
    /// Whether strict reading fails on this kind.
    pub fn is_damage(self) -> bool {
        !matches!(self, Self::Estimated | Self::Note)
    }
}

/// One kind of trouble, with how often it occurred and where it first did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// What it means for the figures.
    pub kind: WarningKind,
    /// What happened, worded for one occurrence.
    pub message: Cow<'static, str>,
    /// The number of occurrences.
    pub count: u64,
    /// The file that it concerns.
    pub file: Option<PathBuf>,
    /// The first occurrence.
    pub position: Option<Position>,
    /// What the caller can do about it.
    pub advice: Option<Advice>,
}

impl Warning {
    pub(crate) fn new(kind: WarningKind, message: impl Into<Cow<'static, str>>) -> Self {
        Self { kind, message: message.into(), count: 1, file: None, position: None, advice: None }
    }

    pub(crate) fn cut_off(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(WarningKind::CutOff, message)
    }

    pub(crate) fn surrounding(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(WarningKind::Surrounding, message)
    }

    pub(crate) fn skipped(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(WarningKind::Skipped, message)
    }

    pub(crate) fn repaired(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(WarningKind::Repaired, message)
    }

    pub(crate) fn estimated(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(WarningKind::Estimated, message)
    }

    pub(crate) fn note(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(WarningKind::Note, message)
    }

    pub(crate) fn at(self, position: Position) -> Self {
        Self { position: Some(position), ..self }
    }

    pub(crate) fn advise(self, advice: Advice) -> Self {
        Self { advice: Some(advice), ..self }
    }

    pub(crate) fn times(self, count: u64) -> Self {
        Self { count, ..self }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}: ", file.display())?;
        }
        f.write_str(&self.message)?;
        match (self.count, self.position) {
            (1, None) => Ok(()),
            (1, Some(position)) => write!(f, " (1 time, at {position})"),
            (count, None) => write!(f, " ({count} times)"),
            (count, Some(position)) => write!(f, " ({count} times, first at {position})"),
        }
    }
}

/// A list in which equal warnings are one, with a count.
#[derive(Clone, Debug, Default)]
pub(crate) struct Warnings(Vec<Warning>);

impl Warnings {
    /// A warning that occurred no times is ignored, so that callers can pass any count.
    pub(crate) fn push(&mut self, new: Warning) {
        if new.count == 0 {
            return;
        }
        // A file's warnings are adjacent, so merging many files stays linear.
        let mut same_file = self.0.iter_mut().rev().take_while(|old| old.file == new.file);
        let is_cut = new.kind == WarningKind::CutOff;
        match same_file.find(|old| old.kind == new.kind && (is_cut || old.message == new.message)) {
            // A file is cut once, however many layers notice.
            Some(old) if old.message != new.message => {}
            Some(old) => {
                old.count = old.count.saturating_add(new.count);
                old.position = old.position.into_iter().chain(new.position).min();
            }
            None => self.0.push(new),
        }
    }

    /// Adds warnings that are known to differ, without the cost of comparing them.
    pub(crate) fn append(&mut self, distinct: Vec<Warning>) {
        self.0.extend(distinct);
    }

    /// Names the file, and puts the list in an order that no thread schedule can change.
    pub(crate) fn attribute_to(&mut self, file: &Path) {
        self.0.sort_by(|a, b| (a.position, &a.message).cmp(&(b.position, &b.message)));
        for warning in &mut self.0 {
            warning.file = Some(file.to_owned());
        }
    }

    /// Says that the positions are in what a compressed file holds.
    pub(crate) fn after_decompression(&mut self) {
        for warning in &mut self.0 {
            warning.position = warning.position.map(Position::after_decompression);
        }
    }

    #[cfg(feature = "symbols")]
    pub(crate) fn retain(&mut self, keeps: impl FnMut(&Warning) -> bool) {
        self.0.retain(keeps);
    }

    pub(crate) fn as_slice(&self) -> &[Warning] {
        &self.0
    }

    pub(crate) fn into_vec(self) -> Vec<Warning> {
        self.0
    }
}

/// A warning as scripts see it. Unknown fields are left out.
impl Serialize for Warning {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("kind", &self.kind)?;
        fields.serialize_entry("message", &self.message)?;
        fields.serialize_entry("count", &self.count)?;
        if let Some(file) = &self.file {
            fields.serialize_entry("file", &file.to_string_lossy())?;
        }
        match self.position {
            Some(Position::Line(line)) => fields.serialize_entry("line", &line)?,
            Some(Position::LineColumn(line, column)) => {
                fields.serialize_entry("column", &column)?;
                fields.serialize_entry("line", &line)?;
            }
            Some(Position::DecompressedByte(offset)) => {
                fields.serialize_entry("decompressed_byte", &offset)?
            }
            Some(Position::Byte(offset)) => fields.serialize_entry("byte", &offset)?,
            None => {}
        }
        fields.end()
    }
}
