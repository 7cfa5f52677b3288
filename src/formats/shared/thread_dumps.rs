//! Dumps of what every thread is doing, which count as one sample for each thread.
//!
//! Each dump is a recording of its own, so a log's text between two of them is no damage.

use crate::base::error::Result;
use crate::base::limits;
use crate::base::warning::Warning;
use crate::input::lines::{self, Line};
use crate::model::{FrameId, MetricId, ProfileBuilder, SampleKey, StackId, Symbol};

/// Stands where the producer says that it left frames out.
pub(crate) const TRUNCATED: &str = "[truncated]";

/// A stack that is being read, innermost frame first.
#[derive(Default)]
pub(crate) struct DumpedStack {
    /// The thread and the labels. The stack is filled in at the end.
    pub(crate) key: SampleKey,
    pub(crate) frames: Vec<FrameId>,
    /// An empty line has followed the last frame, which shows that no frame is cut off.
    pub(crate) is_whole: bool,
}

impl DumpedStack {
    pub(crate) fn new(key: SampleKey) -> Self {
        Self { key, ..Self::default() }
    }

    pub(crate) fn push(&mut self, frame: FrameId) -> Result<()> {
        self.frames.push(frame);
        self.is_whole = false;
        limits::STACK_DEPTH.check(self.frames.len())
    }

    pub(crate) fn push_truncation(&mut self, profile: &mut ProfileBuilder) -> Result<()> {
        self.push(profile.frame(Symbol::native(TRUNCATED)))
    }

    pub(crate) fn add(
        self,
        values: &[(MetricId, i64)],
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let stack = profile.extend_stack(StackId::ROOT, self.frames.into_iter().rev());
        profile.add(SampleKey { stack, ..self.key }, values)
    }
}

/// Reports a line that is no part of a dump.
pub(crate) fn skip_line(line: Line<'_>, profile: &mut ProfileBuilder) {
    if !line.terminated && line.bytes.starts_with(b"Thread ") {
        return profile.warn(cut_stack().at(line.position));
    }
    let warning = Warning::skipped("skipped a line that is no part of a dump").at(line.position);
    // Binary data is not a log's text, and may stand where a whole dump was.
    if lines::is_binary(line.bytes) { profile.warn(warning) } else { profile.note_stray(warning) }
}

/// The warning for an input that ends within a stack.
pub(crate) fn cut_stack() -> Warning {
    Warning::cut_off("the last stack is cut off, and is left out")
}
