//! Gathering lines until a count shows which of them are a record.

use super::record::{self, Record};
use super::{Banner, COUNT_INDENTS};
use crate::base::error::{Position, Result};
use crate::base::warning::{Warning, WarningKind};
use crate::formats::shared::bpf_stack::{self, HeldLines};
use crate::input::lines::Line;
use crate::input::number;
use crate::model::ProfileBuilder;

/// A line that waits for the count that ends its record.
struct Pending {
    indent: usize,
    text: String,
    position: Position,
}

#[derive(Default)]
pub(super) struct Parser {
    banner: Option<Banner>,
    pending: Vec<Pending>,
    held: HeldLines,
    /// The indentation of the previous count. A last line with no ending is a count only at this depth.
    count_indent: Option<usize>,
    /// The indentation of the previous record's frames.
    frame_indent: Option<usize>,
    /// Whether a record has had `[Missed User Stack]` or the like for its frames.
    has_missed_stacks: bool,
}

impl Parser {
    pub(super) fn read_line(&mut self, line: Line<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        let text = line.text();
        let position = line.position;
        let (indent, content) = bpf_stack::split_indent(&text);
        let banner = Banner::parse(content);
        // Cut short, the address that starts a frame can be all digits.
        let may_be_count = indent > 0 && (line.terminated || self.expects_count_at(indent));
        if may_be_count && let Some(count) = number::weight(content.as_bytes())? {
            self.count_indent = Some(indent);
            self.add_record(count, indent, profile)?;
        } else if banner.is_some() || bpf_stack::is_chatter(content) {
            if line.terminated {
                self.drop_pending(profile);
            }
            self.banner = banner.or(self.banner);
        } else if let Some(count) = missing_stacks(content) {
            self.report_missing_stacks(count, position, profile);
        } else if !bpf_stack::report_notice(content, position, profile) {
            let follows_stack = self.pending.last().is_some_and(|it| record::ends_stack(&it.text));
            if follows_stack && line.terminated {
                self.drop_pending(profile);
            }
            self.held.add(content, profile.budget())?;
            self.pending.push(Pending { indent, text: content.to_owned(), position });
        }
        Ok(())
    }

    pub(super) fn finish(mut self, profile: &mut ProfileBuilder) {
        match self.pending.iter().find(|line| self.is_of_stack(line)) {
            Some(first) => {
                let message = "skipped the last stack, which is cut off before its count";
                profile.warn(Warning::cut_off(message).at(first.position));
            }
            None => self.drop_pending(profile),
        }
    }

    /// Whether a line is plainly the tool's, and no other program's.
    fn is_of_stack(&self, line: &Pending) -> bool {
        record::names_thread(&line.text)
            || match self.frame_indent {
                Some(indent) => line.indent == indent,
                None => self.banner.is_some() && COUNT_INDENTS.contains(&line.indent),
            }
    }

    /// Gives up the lines that no count has followed.
    fn drop_pending(&mut self, profile: &mut ProfileBuilder) {
        for line in std::mem::take(&mut self.pending) {
            if self.is_of_stack(&line) {
                // Its weight is missing even if it is the first record or the last.
                profile.warn(stray(line.position));
            } else {
                profile.note_stray(stray(line.position));
            }
        }
        self.held.release();
    }

    /// Most tools keep the weight of a stack that they could not store, and `wakeuptime` does not.
    fn report_missing_stacks(&self, count: u64, position: Position, profile: &mut ProfileBuilder) {
        let warning = if self.has_missed_stacks {
            Warning::note("the tool could not store a stack, whose weight is under `[Missed ...]`")
        } else {
            Warning::new(WarningKind::Lost, "the tool lost a stack while recording")
        };
        profile.warn(warning.times(count).at(position));
    }

    fn expects_count_at(&self, indent: usize) -> bool {
        let follows = |line: &Pending| {
            line.indent > 0 && COUNT_INDENTS.iter().any(|step| line.indent + step == indent)
                || line.text.starts_with("waker: ")
        };
        self.count_indent.map_or_else(|| self.pending.iter().any(follows), |usual| usual == indent)
    }

    fn add_record(
        &mut self,
        count: i64,
        indent: usize,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        // `wakeuptime` of libbpf-tools prints its frames and its count at one depth.
        let frame_indents = COUNT_INDENTS.iter().flat_map(|&step| indent.checked_sub(step));
        let is_used = |at: &usize| self.pending.iter().any(|line| line.indent == *at);
        let frame_indent = frame_indents.chain([indent]).find(is_used);
        let mut record = Record::default();
        for line in &self.pending {
            let is_placed = line.indent == indent || Some(line.indent) == frame_indent;
            if is_placed || record::names_thread(&line.text) {
                profile.note_record();
                record.read_line(&line.text, line.indent == indent);
                self.has_missed_stacks |= line.text.starts_with("[Missed ");
            } else {
                profile.note_stray(stray(line.position));
            }
        }
        profile.note_record();
        record.add(count, self.banner, profile)?;
        self.frame_indent = frame_indent.or(self.frame_indent);
        self.pending.clear();
        self.held.release();
        Ok(())
    }
}

/// The number in `WARNING: 5 stack traces could not be displayed.`
fn missing_stacks(line: &str) -> Option<u64> {
    line.strip_prefix("WARNING: ")?.split_once(" stack traces ")?.0.parse().ok()
}

fn stray(position: Position) -> Warning {
    Warning::skipped("skipped a line that belongs to no counted stack").at(position)
}
