//! One line of a call trace from btrace.

use super::frames::split_path;
use super::title::parse_task;
use crate::base::text::last_open_bracket;
use crate::input::number;
use crate::model::Thread;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    /// `main/0x55e321d15478 [/srv/till]`: a caller of the next entry.
    Caller,
    /// `0.0077 fib(0x2,0x0)/0x55c16e07b138 [/srv/till]`, or with the arguments after the address.
    Entry,
    /// `0.0078 fib[RET]=0x3(3)/0.000099 -> main/0x55c16e07a000 [/srv/till]`
    Return,
}

/// What stands before the indentation of an entry or a return: `0.007710 till(4711) `.
pub(super) struct Stamp<'a> {
    /// In microseconds.
    pub(super) time: i64,
    pub(super) task: Option<(&'a str, i64)>,
    /// The length of its text.
    pub(super) width: usize,
}

pub(super) struct TraceLine<'a> {
    pub(super) stamp: Option<Stamp<'a>>,
    /// Where the name starts.
    pub(super) column: usize,
    /// More than one blank stands between the stamp and the name.
    pub(super) is_indented: bool,
    pub(super) step: Step,
    pub(super) name: &'a str,
    pub(super) path: &'a str,
}

impl<'a> TraceLine<'a> {
    pub(super) fn parse(line: &'a str) -> Option<Self> {
        let (stamp, rest) = match parse_stamp(line.trim_start()) {
            Some((stamp, rest)) => (Some(stamp), rest),
            None => (None, line),
        };
        let call = rest.trim_start();
        let column = line.len() - call.len();
        let is_indented = call.len() < rest.len();
        let (step, name, path) = match (&stamp, call.split_once("[RET]")) {
            (Some(_), Some((name, result))) if result.contains('/') => (Step::Return, name, ""),
            (Some(_), _) => {
                let (call, path) = split_path(call);
                let name = match strip_address(call) {
                    Some(call) => strip_arguments(call).unwrap_or(call),
                    None => strip_address(strip_arguments(call)?)?,
                };
                (Step::Entry, name, path)
            }
            (None, _) => {
                let (call, path) = split_path(call);
                (Step::Caller, strip_address(call)?, path)
            }
        };
        Some(Self { stamp, column, is_indented, step, name, path })
    }
}

impl Stamp<'_> {
    pub(super) fn thread(&self) -> Thread {
        let thread = |(name, tid)| Thread { tid: Some(tid), ..Thread::named(name) };
        self.task.map(thread).unwrap_or_default()
    }
}

/// Whether a line among the calls tells of a signal or an exit.
pub(super) fn is_notice(line: &str) -> bool {
    let text = parse_stamp(line).map_or(line, |(_, text)| text.trim_start());
    text.starts_with("--- ") || text.starts_with("+++ ")
}

/// Splits a line into its stamp and the rest.
pub(super) fn parse_stamp(line: &str) -> Option<(Stamp<'_>, &str)> {
    let (time, rest) = line.split_once(' ')?;
    let (seconds, fraction) = time.split_once('.')?;
    let is_time = fraction.len() == 6 && number::is_digits(seconds.as_bytes());
    let time = number::decimal(time.as_bytes(), 6).filter(|_| is_time)?;
    let (task, rest) = split_task(rest).map_or((None, rest), |(task, rest)| (Some(task), rest));
    Some((Stamp { time, task, width: line.len() - rest.len() }, rest))
}

/// `worker(4712) ` or `till(4711)/worker(4712) `. Arguments are in hexadecimal, and ids are not.
fn split_task(text: &str) -> Option<((&str, i64), &str)> {
    let end = text.find(") ").filter(|&end| !text[..end].contains("[RET]"))?;
    let thread = text[..=end].rsplit_once(")/").map_or(&text[..=end], |(_, thread)| thread);
    Some((parse_task(thread.trim_start())?, &text[end + 2..]))
}

fn strip_address(text: &str) -> Option<&str> {
    let (rest, address) = text.rsplit_once("/0x")?;
    number::is_hex(address.as_bytes()).then_some(rest)
}

fn strip_arguments(text: &str) -> Option<&str> {
    let inner = text.strip_suffix(')')?;
    Some(&inner[..last_open_bracket(inner.as_bytes())?])
}
