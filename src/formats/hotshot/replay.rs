//! Following a log's calls and lines, and giving each delta to what ran before its record.

use super::frames::Frames;
use super::ledger::Ledger;
use super::record::{Code, Record};
use crate::base::error::{Position, Result};
use crate::base::warning::Warning;
use crate::formats::shared::open_calls::still_open;
use crate::model::{FrameId, ProfileBuilder, StackId, UNKNOWN};

const NO_LINE: u32 = 0;

/// What a log's line records have been like so far. Its flags do not tell whether there are any.
#[derive(Clone, Copy, PartialEq)]
enum Lines {
    Absent,
    Untimed,
    Timed,
}

pub(super) struct Replay {
    frames: Frames,
    ledger: Ledger,
    /// The open calls, each at the line that it is running.
    stack: StackId,
    /// The line that the innermost call has moved to, if `stack` does not show that yet. Most lines
    /// take no time and make no call, and so need no stack of their own.
    pending_line: Option<u32>,
    depth: usize,
    lines: Lines,
    /// Whether any record has had a delta.
    is_timed: bool,
}

impl Replay {
    pub(super) fn new(ledger: Ledger) -> Self {
        Self {
            frames: Frames::default(),
            ledger,
            stack: StackId::ROOT,
            pending_line: None,
            depth: 0,
            lines: Lines::Absent,
            is_timed: false,
        }
    }

    #[inline(always)]
    pub(super) fn apply(
        &mut self,
        record: Record<'_>,
        position: impl Fn() -> Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        match record {
            Record::Enter { code, delta } => {
                self.spend(delta, profile)?;
                self.settle_line(profile);
                self.depth += 1;
                let frame = match self.frames.of_function(code) {
                    Some(frame) => frame,
                    None => self.undefined_function(code, position(), profile)?,
                };
                self.stack = profile.stack(self.stack, frame);
                self.ledger.count_call(self.stack, profile)?;
                // Until its first statement, a function is on the line of its definition.
                self.pending_line = (self.lines == Lines::Timed).then_some(code.line);
            }
            Record::Exit { delta } => {
                self.spend(delta, profile)?;
                self.pending_line = None;
                if self.depth > 0 {
                    self.depth -= 1;
                    self.stack = profile.so_far().stacks.node(self.stack).parent;
                } else {
                    let message = "a call began before the log, so its own time is not known";
                    profile.warn(Warning::repaired(message).at(position()));
                }
            }
            Record::Line { line, delta } => {
                self.lines = if delta.is_some() { Lines::Timed } else { Lines::Untimed };
                self.spend(delta, profile)?;
                self.pending_line = Some(line);
            }
            Record::File { number, path } => self.frames.define_file(number, path, profile)?,
            Record::Function { code, name } => {
                self.frames.define_function(code, name, profile)?;
            }
            Record::Start => self.start_log(position(), profile),
            Record::TickRate(rate) => self.ledger.set_tick_rate(rate.get()),
            Record::Other => {}
        }
        Ok(())
    }

    pub(super) fn finish(self, profile: &mut ProfileBuilder, end: Position) -> Result<()> {
        profile.warn(still_open(self.depth).at(end));
        if self.is_timed {
            self.ledger.close(profile);
            return Ok(());
        }
        self.ledger.close_untimed(profile)
    }

    #[inline(always)]
    fn spend(&mut self, delta: Option<u32>, profile: &mut ProfileBuilder) -> Result<()> {
        let Some(ticks) = delta else { return Ok(()) };
        self.is_timed = true;
        if ticks == 0 {
            return Ok(());
        }
        let running = if self.lines == Lines::Untimed {
            // Where lines have no deltas of their own, this one spans any number of them.
            self.frames.move_to_line(self.stack, NO_LINE, profile)
        } else {
            self.settle_line(profile);
            self.stack
        };
        self.ledger.spend(running, ticks, profile)
    }

    #[inline(always)]
    fn settle_line(&mut self, profile: &mut ProfileBuilder) {
        if let Some(line) = self.pending_line.take() {
            self.stack = self.frames.move_to_line(self.stack, line, profile);
        }
    }

    /// hotshot defines each function before its first call, so this call is damage. A run of zero
    /// bytes, for one, reads as calls to line 0 of the first file.
    #[cold]
    fn undefined_function(
        &mut self,
        code: Code,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<FrameId> {
        let message = "skipped bytes that read as a call to a function which the log never defines";
        profile.warn(Warning::skipped(message).at(position));
        self.frames.define_function(code, UNKNOWN.as_bytes(), profile)
    }

    /// Logs can be joined end to end, and each has its own numbers and its own clock.
    #[cold]
    fn start_log(&mut self, position: Position, profile: &mut ProfileBuilder) {
        let warning = Warning::repaired("a call was still open where the next log starts");
        profile.warn(warning.at(position).times(self.depth as u64));
        self.stack = StackId::ROOT;
        self.pending_line = None;
        self.depth = 0;
        self.lines = Lines::Absent;
        self.frames = Frames::default();
        self.ledger.start_log();
    }
}
