//! The tables of `sysrec`, `rec -K` and `rec -U`: the seconds and the count of each system call or
//! probed function, in all and by thread. They have no callers.
//!
//! ```text
//!             till(     40)                                                                   |
//!                        write(  1)   0.000400   20   0   0.000010   0.000030   0.000020 |
//!
//! vfs_read       TOTAL(      -)   0.000400   20   0.000030   0.000010   0.001000   0.000100
//!                 till(     40)   0.000400   20   0.000030   0.000010   0.001000   0.000100
//! ```

use std::collections::BTreeMap;

use super::figure::Figure;
use super::frames;
use super::table::is_rule;
use super::tally::{self, Tally};
use super::title::Code;
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::input::lines::Line;
use crate::input::number;
use crate::model::{
    FrameId, Measure, Metric, ProfileBuilder, SampleKey, StackId, Thread, ThreadId, Unit,
};

/// The number of figures that end a row. The first two are the time and the count.
const FIGURES: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EventKind {
    /// Each thread has a line, followed by a row for each of its system calls.
    SystemCall,
    /// Each function has a row, followed by a row for each thread that ran it.
    Probe(Code),
}

pub(super) struct EventTable {
    kind: EventKind,
    /// The thread that the next system calls are of, or `None` while they are totals.
    thread: Option<ThreadId>,
    /// The probed function that the next threads ran.
    function: Option<FrameId>,
    /// The microseconds and the count of each function, over all threads.
    totals: BTreeMap<FrameId, [i64; 2]>,
    by_thread: BTreeMap<(FrameId, ThreadId), [i64; 2]>,
    is_ruled_off: bool,
}

impl EventTable {
    pub(super) fn new(kind: EventKind) -> Self {
        Self {
            kind,
            thread: None,
            function: None,
            totals: BTreeMap::new(),
            by_thread: BTreeMap::new(),
            is_ruled_off: false,
        }
    }

    pub(super) fn is_ruled_off(&self) -> bool {
        self.is_ruled_off
    }

    pub(super) fn read_line(
        &mut self,
        text: &str,
        line: &Line<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let text = text.trim_end_matches([' ', '|']);
        let is_heading = text.contains("TID)") && text.contains(" Count ");
        let is_decoration = is_heading || text == "None" || is_rule(text, '=');
        if is_rule(text, '-') {
            self.is_ruled_off = true;
        } else if is_decoration || self.take_row(text, profile).is_some() {
            self.is_ruled_off = false;
        } else {
            let warning = Warning::skipped("skipped a line that is no row of its table");
            let is_cut = !line.terminated && !self.is_ruled_off;
            if !is_cut {
                profile.note_stray(warning.at(line.position));
            }
            return Ok(());
        }
        profile.note_record();
        profile.budget().hold(size_of::<(FrameId, ThreadId, [i64; 2])>())
    }

    /// `None` if the line is no row.
    fn take_row(&mut self, text: &str, profile: &mut ProfileBuilder) -> Option<()> {
        if text == "[ TOTAL ]" {
            self.thread = None;
            return Some(());
        }
        let (label, cells) = text.rsplit_once(')')?;
        let (name, id) = label.rsplit_once('(')?;
        let id = number::integer(id.trim().as_bytes());
        let mut task = || Some(profile.thread(Thread { tid: Some(id?), ..Thread::named(name) }));
        if self.kind == EventKind::SystemCall && cells.is_empty() {
            self.thread = Some(task()?);
            return Some(());
        }
        let figures = parse_figures(cells)?;
        let (function, thread) = match (self.kind, id) {
            (EventKind::SystemCall, _) => {
                (frames::frame(name, "", Code::Native, profile), self.thread)
            }
            (EventKind::Probe(_), Some(_)) => (self.function?, task()),
            (EventKind::Probe(code), None) => {
                let name = name.strip_suffix("TOTAL")?.trim_end();
                (*self.function.insert(frames::frame(name, "", code, profile)), None)
            }
        };
        let sums = match thread {
            Some(thread) => self.by_thread.entry((function, thread)).or_default(),
            None => self.totals.entry(function).or_default(),
        };
        *sums = [0, 1].map(|at| sums[at].saturating_add(figures[at]));
        Some(())
    }

    /// Adds the table's weight, and returns whether the table was whole.
    pub(super) fn finish(
        mut self,
        tally: &mut Tally,
        profile: &mut ProfileBuilder,
    ) -> Result<bool> {
        let [time_metric, count_metric] = match self.kind {
            EventKind::SystemCall => [tally::elapsed_time(), tally::system_calls()],
            // A probe times all that its function calls, so this is no self time.
            EventKind::Probe(_) => {
                [Metric::new("elapsed", Unit::Microseconds, Measure::WallTime), Metric::calls()]
            }
        };
        if self.kind != EventKind::SystemCall && self.totals.len() > 1 {
            tally.note_overlap(&time_metric);
            tally.warn(Warning::note(
                "`elapsed` includes what a function calls, so probes that nest overlap in its total",
            ));
        }
        for (&(function, _), figures) in &self.by_thread {
            if let Some(rest) = self.totals.get_mut(&function) {
                *rest = [0, 1].map(|at| (rest[at] - figures[at]).max(0));
            }
        }
        // Guider lists no thread whose name it does not know. Time alone is left by rounding.
        let unlisted = self.totals.into_iter().filter(|(_, [_, count])| *count > 0);
        let unlisted = unlisted.map(|(function, rest)| ((function, ThreadId::default()), rest));
        for ((function, thread), [time, count]) in self.by_thread.into_iter().chain(unlisted) {
            let key = SampleKey::new(profile.stack(StackId::ROOT, function), thread);
            tally.add(&time_metric, key, time)?;
            tally.add(&count_metric, key, count)?;
        }
        Ok(self.is_ruled_off)
    }
}

/// The microseconds and the count of a row that has all its figures.
fn parse_figures(cells: &str) -> Option<[i64; 2]> {
    let cells: Vec<&str> = cells.split_whitespace().collect();
    let [seconds, count, ..] = <[&str; FIGURES]>::try_from(cells).ok()?;
    let time = number::decimal(seconds.as_bytes(), 6).filter(|&time| time >= 0)?;
    Some([time, Figure::parse(count)?.value])
}
