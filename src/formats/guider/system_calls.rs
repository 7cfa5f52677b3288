//! strace: every system call, with its callers and the seconds that it took.
//!
//! ```text
//! 0.001000 till(40) write(3>/dev/null, 0x5000, 0x4)
//!                      <- write[/usr/lib/libc.so.6] <- grow[/srv/till]
//!                      <- main[/srv/till]
//!                      = 4(0x4) [0.000020]
//! ```

use super::frames::{self, Run};
use super::table::is_rule;
use super::tally::{self, Tally};
use super::title::Code;
use super::trace_line::{self, is_notice};
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::input::lines::Line;
use crate::input::number;
use crate::model::{ProfileBuilder, SampleKey, Thread};

#[derive(Default)]
pub(super) struct SystemCalls {
    /// The call whose result has not come yet.
    open: Option<SystemCall>,
    /// Within a report the calls lie between two rules, and on a terminal between none.
    has_opening_rule: bool,
    has_closing_rule: bool,
}

pub(super) struct SystemCall {
    pub(super) thread: Thread,
    pub(super) name: String,
    /// `<- grow[/srv/till] <- main[/srv/till]`, or empty.
    pub(super) backtrace: String,
}

impl SystemCalls {
    pub(super) fn is_ruled_off(&self) -> bool {
        self.has_closing_rule
    }

    pub(super) fn read_line(
        &mut self,
        text: &str,
        line: &Line<'_>,
        tally: &mut Tally,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        if let Some(call) = parse_call(text) {
            if let Some(unfinished) = self.open.replace(call) {
                unfinished.add_to(tally, None, profile)?;
            }
        } else if let Some(call) = self.open.as_mut().filter(|_| text.starts_with("<-")) {
            call.backtrace.extend([" ", text]);
        } else if is_rule(text, '=') {
            self.has_opening_rule = true;
        } else if is_rule(text, '-') {
            self.has_closing_rule = true;
        } else if is_notice(text) || text == "??" {
            return Ok(());
        } else if self.open.is_none() || !text.starts_with("= ") {
            let warning = Warning::skipped("skipped a line that is no part of a system call");
            let is_cut = !line.terminated && self.has_opening_rule && !self.has_closing_rule;
            if !is_cut {
                profile.note_stray(warning.at(line.position));
            }
            return Ok(());
        }
        profile.note_record();
        let Some(time) = parse_time(text) else { return Ok(()) };
        self.open.take().map_or(Ok(()), |call| call.add_to(tally, Some(time), profile))
    }

    /// Adds the last call, and returns whether the trace was whole.
    pub(super) fn finish(self, tally: &mut Tally, profile: &mut ProfileBuilder) -> Result<bool> {
        let is_whole = self.has_closing_rule || !self.has_opening_rule;
        if let Some(call) = self.open.filter(|_| is_whole) {
            call.add_to(tally, None, profile)?;
        }
        Ok(is_whole)
    }
}

impl SystemCall {
    /// Counts the call. `time` is in microseconds, and `None` if the call has no result.
    pub(super) fn add_to(
        self,
        tally: &mut Tally,
        time: Option<i64>,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        if time.is_none() && !self.name.starts_with("exit") {
            tally.warn(Warning::repaired("a system call has no result, so it takes no time"));
        }
        let call = Run::once(frames::frame(&self.name, "", Code::Native, profile));
        let callers = frames::parse_backtrace(&self.backtrace, Code::Native, profile);
        let stack = frames::stack_of([call].iter().chain(&callers), profile)?;
        let key = SampleKey::new(stack, profile.thread(self.thread));
        tally.add(&tally::elapsed_time(), key, time.unwrap_or(0))?;
        tally.add(&tally::system_calls(), key, 1)
    }
}

pub(super) fn starts_call(line: &str) -> bool {
    parse_call(line.trim_start()).is_some()
}

fn parse_call(line: &str) -> Option<SystemCall> {
    let (stamp, call) = trace_line::parse_stamp(line)?;
    let (name, _arguments) = call.split_once('(')?;
    let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_<>".contains(&byte));
    stamp.task.filter(|_| is_name && !name.is_empty())?;
    Some(SystemCall { thread: stamp.thread(), name: name.to_owned(), backtrace: String::new() })
}

/// The microseconds in `= 4(0x4) [0.000020]` or `= -1 ENOENT (No such file) [0.000020]`.
fn parse_time(line: &str) -> Option<i64> {
    // Arguments may stand on either side of the result, and may hold any text.
    let mut after_equals = line.rsplit("= ").take(line.matches("= ").count());
    after_equals.find_map(|result| {
        let (value, rest) = result.split_once(" [")?;
        value.trim_start_matches('-').bytes().next().filter(u8::is_ascii_digit)?;
        let (seconds, _) = rest.split_once(']')?;
        number::decimal(seconds.as_bytes(), 6).filter(|&time| time >= 0 && seconds.contains('.'))
    })
}
