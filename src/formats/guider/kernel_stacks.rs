//! stacktop: the table of tasks, with the kernel stacks of each under it.
//!
//! ```text
//!   rsyslogd ( 2780/ 2702/   4/C  0)|   0(  0/  0/  0)|  244(  5/  0/  2/  0)|
//!        KSTACK( 99%) | do_syslog+0x446/0x4c0 <- kmsg_read+0x3f/0x50 <-
//!                       vfs_read+0x91/0x130
//! ```

use super::frames::{self, Run};
use super::tally::Tally;
use super::title::Code;
use crate::base::error::{Position, Result};
use crate::base::warning::Warning;
use crate::input::lines::Line;
use crate::input::number;
use crate::model::{Measure, Metric, ProfileBuilder, SampleKey, Thread, ThreadId, Unit};

#[derive(Default)]
pub(super) struct KernelStacks {
    /// The rows are processes, so the second id of each is its parent's.
    lists_processes: bool,
    /// The row that the next stack is under. Most have none, so it is parsed only then.
    task_row: String,
    thread: Option<ThreadId>,
    /// A percentage, and a stack whose last line is still to come.
    wrapped: Option<(i64, String)>,
    /// A rule closes each task that has stacks, and has not come yet.
    awaits_rule: bool,
}

impl KernelStacks {
    pub(super) fn read_line(
        &mut self,
        text: &str,
        line: &Line<'_>,
        tally: &mut Tally,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let (share, stack) = match (self.wrapped.take(), parse_first_line(text)) {
            (Some((share, start)), None) if continues_stack(text) => (share, start + " " + text),
            (unfinished, first_line) => {
                if unfinished.is_some() {
                    let warning = Warning::skipped("skipped a stack that lacks its last line");
                    profile.warn(warning.at(line.position));
                }
                let Some((share, stack)) = first_line else {
                    self.other_line(text, line.position, profile);
                    return Ok(());
                };
                (share, stack.to_owned())
            }
        };
        self.awaits_rule = true;
        profile.note_record();
        if stack.ends_with("<-") || !line.terminated {
            self.wrapped = Some((share, stack));
            return Ok(());
        }
        let frames: Vec<Run> = stack.split("<-").map(|label| parse_frame(label, profile)).collect();
        let metric = Metric::new("percent", Unit::Count, Measure::Unstated);
        let thread = self.thread.unwrap_or_else(|| self.parse_task(profile));
        self.thread = Some(thread);
        let stack = frames::stack_of(frames.iter(), profile)?;
        tally.add(&metric, SampleKey::new(stack, thread), share)
    }

    pub(super) fn is_whole(&self) -> bool {
        self.wrapped.is_none() && !self.awaits_rule
    }

    /// Reads a line of the tables about the system and its tasks, among which the stacks stand.
    fn other_line(&mut self, text: &str, position: Position, profile: &mut ProfileBuilder) {
        let is_rule = text.starts_with("--") || text.starts_with("==");
        let is_row = is_rule || text.starts_with('[') || text.contains('|');
        if text.contains(" <- ") || !is_row && (self.awaits_rule || text.contains("+0x")) {
            let warning = Warning::skipped("skipped a line that is not a whole stack");
            profile.note_stray(warning.at(position));
        } else if is_row {
            profile.note_record();
        }
        self.awaits_rule &= !is_rule;
        let Some((task, _)) = text.split_once(")|") else { return };
        self.lists_processes |= task.contains("PPID");
        task.clone_into(&mut self.task_row);
        self.thread = None;
    }

    /// The thread of a row that starts `rsyslogd ( 2780/ 2702/   4/C  0`.
    fn parse_task(&self, profile: &mut ProfileBuilder) -> ThreadId {
        let Some((name, ids)) = self.task_row.rsplit_once('(') else { return ThreadId::default() };
        let mut ids = ids.split('/').map(|id| number::integer(id.trim().as_bytes()));
        let first = ids.next().flatten();
        let second = ids.next().flatten();
        let (pid, tid) = if self.lists_processes { (first, None) } else { (second, first) };
        profile.thread(Thread { pid, tid, ..Thread::named(name.trim()) })
    }
}

fn continues_stack(text: &str) -> bool {
    let is_frames = text.contains("<-") || !text.contains(' ') || text.contains("+0x");
    is_frames && !text.contains('|') && !text.starts_with("--")
}

/// `KSTACK( 99%) | do_syslog+0x446/0x4c0`, or in the older layout `99% | do_syslog+0x446/0x4c0`.
fn parse_first_line(text: &str) -> Option<(i64, &str)> {
    let (share, stack) = text.split_once('|').filter(|(_, stack)| !stack.contains('|'))?;
    let share = share.trim_start_matches("KSTACK(").trim_end_matches([' ', ')']).trim_start();
    let share: u8 = number::integer(share.strip_suffix('%')?.as_bytes())?;
    Some((share.into(), stack.trim()))
}

fn parse_frame(label: &str, profile: &mut ProfileBuilder) -> Run {
    let name = label.split_once("+0x").map_or(label, |(name, _)| name).trim();
    Run::once(frames::frame(if name == "N/A" { "" } else { name }, "", Code::Kernel, profile))
}
