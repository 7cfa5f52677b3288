//! One backtrace, whose frames may each take several lines.

use super::frame::Frame;
use crate::base::error::{Position, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::formats::shared::thread_dumps::{DumpedStack, cut_stack};
use crate::model::{FunctionId, ProfileBuilder, Site, Symbol};

/// Why GDB printed some frames.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// They are under a thread's heading.
    Thread,
    /// They are under a heading of eu-stack or systemd-coredump, which spell frames differently.
    ElfutilsThread,
    /// A plain `bt`.
    Backtrace,
    /// A single frame is the one that `up`, `thread` or a core file selected.
    Selection,
}

/// The latest frame, to which later lines may add.
struct OpenFrame {
    text: String,
    details: String,
    position: Position,
}

pub(super) struct Backtrace {
    pub(super) purpose: Purpose,
    pub(super) stack: DumpedStack,
    /// The number that the next frame should have.
    pub(super) next_number: u32,
    open: Option<OpenFrame>,
    /// The last frame that was read, unless it is a mark.
    callee: Option<(FunctionId, u32)>,
    /// With `set print address off` no frame has an address, and so its absence says nothing.
    shows_addresses: bool,
}

impl Backtrace {
    pub(super) fn new(purpose: Purpose, stack: DumpedStack) -> Self {
        Self { purpose, stack, next_number: 0, open: None, callee: None, shows_addresses: false }
    }

    pub(super) fn start_frame(
        &mut self,
        number: u32,
        text: &str,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        self.end_frame(profile)?;
        self.next_number = number.saturating_add(1);
        self.open = Some(OpenFrame { text: text.to_owned(), details: String::new(), position });
        Ok(())
    }

    pub(super) fn has_open_frame(&self) -> bool {
        self.open.is_some()
    }

    /// Adds a line into which GDB wrapped the frame, or one of eu-stack's details.
    pub(super) fn continue_frame(&mut self, text: &str) -> Result<()> {
        let Some(open) = &mut self.open else { return Ok(()) };
        let (whole, separator) = match self.purpose {
            Purpose::ElfutilsThread => (&mut open.details, "\n"),
            _ if open.text.ends_with('(') => (&mut open.text, ""),
            _ => (&mut open.text, " "),
        };
        whole.extend([separator, text]);
        limits::RECORD_BYTES.check(whole.len())
    }

    /// Whether the input, which has ended, left this backtrace whole. If not, that is reported.
    pub(super) fn survives_the_end(&self, profile: &mut ProfileBuilder) -> bool {
        let is_whole = match &self.open {
            Some(open) => self.parse(open).is_some(),
            None => self.next_number > 0 || self.stack.is_whole,
        };
        if !is_whole {
            let positions = self.open.iter().map(|open| open.position);
            profile.warn(positions.fold(cut_stack(), Warning::at));
        }
        is_whole
    }

    fn parse<'a>(&self, open: &'a OpenFrame) -> Option<Frame<'a>> {
        match self.purpose {
            Purpose::ElfutilsThread => Frame::of_elfutils(&open.text, &open.details),
            _ => Frame::of_gdb(&open.text),
        }
    }

    pub(super) fn end_frame(&mut self, profile: &mut ProfileBuilder) -> Result<()> {
        let Some(open) = self.open.take() else { return Ok(()) };
        let Some(frame) = self.parse(&open) else {
            profile.warn(Warning::skipped("skipped a frame that is not whole").at(open.position));
            return Ok(());
        };
        // GDB gives no address to the caller of an inlined function, since they share one.
        if let Some(((function, line), last)) = self.callee.zip(self.stack.frames.last_mut())
            && self.shows_addresses
            && !frame.has_address
            && !frame.is_mark
        {
            *last = profile.frame_at(function, Site { inlined: true, ..Site::at_line(line) });
        }
        let symbol = Symbol::native(frame.name).in_module(frame.module).defined_at(frame.file, 0);
        let function = profile.function(symbol);
        self.shows_addresses |= frame.has_address;
        self.callee = (!frame.is_mark).then_some((function, frame.line));
        self.stack.push(profile.frame_at(function, Site::at_line(frame.line)))
    }
}
