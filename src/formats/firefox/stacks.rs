//! The stack table: each row is a frame and an earlier row, its caller.

use super::document::{Process, Thread};
use super::frames::{self, Frame};
use super::table::{Key, Table};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::model::{FrameKind, ProfileBuilder, Site, StackId, Symbol, UNKNOWN};

/// Gecko starts every stack with this label.
const ROOT_LABEL: &str = "(root)";

pub(super) struct Stacks(Vec<Row>);

/// A sample is idle if its innermost frame with a category is. An event loop can run work within
/// an idle frame, so only a stack that is sampled marks its last frame as idle.
#[derive(Clone, Copy)]
struct Row {
    as_caller: StackId,
    as_sample: StackId,
    is_idle: bool,
    depth: u32,
}

impl Row {
    const ROOT: Self =
        Self { as_caller: StackId::ROOT, as_sample: StackId::ROOT, is_idle: false, depth: 0 };

    fn calling(self, frame: Frame, profile: &mut ProfileBuilder) -> Self {
        let Frame { function, line, inlined, category } = frame;
        if self.depth == 0 && profile.so_far().symbol(function).name == ROOT_LABEL {
            return self;
        }
        let mut stack_of_kind = |kind| {
            let frame =
                profile.frame_at(function, Site { file: "", line, inlined, kind, address: None });
            profile.stack(self.as_caller, frame)
        };
        let is_idle = category.map_or(self.is_idle, |kind| kind == FrameKind::Idle);
        let as_caller = stack_of_kind(
            category.filter(|kind| !matches!(kind, FrameKind::Idle | FrameKind::Ordinary)),
        );
        let as_sample = if is_idle { stack_of_kind(Some(FrameKind::Idle)) } else { as_caller };
        Self { as_caller, as_sample, is_idle, depth: self.depth + 1 }
    }
}

impl Stacks {
    pub(super) fn read(
        thread: &Thread,
        process: &Process,
        profile: &mut ProfileBuilder,
    ) -> Result<Self> {
        let frames = frames::read(thread, process, profile)?;
        let table = &thread.stack_table;
        let mut rows = Vec::new();
        for index in 0..table.len(Key::Frame) {
            let frame = table.index(Key::Frame, index).and_then(|frame| *frames.get(frame)?);
            let frame = frame.unwrap_or_else(|| unknown_frame(profile));
            let row = caller(table, &rows)?.calling(frame, profile);
            limits::STACK_DEPTH.check(row.depth)?;
            profile.check_limits()?;
            rows.push(row);
        }
        Ok(Self(rows))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn sampled(&self, index: usize) -> Option<StackId> {
        self.0.get(index).map(|row| row.as_sample)
    }
}

/// The caller of the row that comes after `earlier`.
fn caller(table: &Table, earlier: &[Row]) -> Result<Row> {
    let index = earlier.len();
    let caller = match (table.index(Key::Prefix, index), table.index(Key::PrefixOffset, index)) {
        (Some(prefix), _) => earlier.get(prefix),
        (None, Some(0)) => Some(&Row::ROOT),
        (None, Some(offset)) => index.checked_sub(offset).and_then(|prefix| earlier.get(prefix)),
        (None, None) => (index < table.len(Key::Prefix)).then_some(&Row::ROOT),
    };
    caller.copied().ok_or_else(|| {
        Error::malformed(format!("the caller of stack {index} is not an earlier row of its table"))
    })
}

fn unknown_frame(profile: &mut ProfileBuilder) -> Frame {
    profile.warn(Warning::repaired("a stack names a missing frame, which is now [unknown]"));
    let function = profile.function(Symbol::native(UNKNOWN));
    Frame { function, line: 0, inlined: false, category: None }
}
