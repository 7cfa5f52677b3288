//! A thread's tables of samples and allocations, row by row.

use super::document::{Process, Thread};
use super::table::{Cell, Key, ONE, Table};
use crate::base::error::{Error, Result};

/// What the weights of a table are. The first that a file has gives the default metric.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum WeightType {
    Samples,
    Milliseconds,
    Bytes,
    /// Memory in the metric of this name. A negative weight is a free, and is no cost.
    AllocatedBytes(&'static str),
    AllocatedObjects,
}

/// One table of one thread.
pub(super) struct Track<'a> {
    table: &'a Table,
    pub(super) weight_type: WeightType,
    process: &'a Process,
}

pub(super) struct Row {
    /// A row of the stack table.
    pub(super) stack: Option<u32>,
    /// The weight, in millionths.
    pub(super) weight: i128,
    /// The time in nanoseconds, on the file's one clock.
    pub(super) time: Option<i64>,
}

impl<'a> Track<'a> {
    /// The tables of a thread that have rows.
    pub(super) fn all_of(thread: &'a Thread, process: &'a Process) -> Result<Vec<Self>> {
        let of_samples = match thread.samples.weight_type.as_deref() {
            None | Some("samples") => WeightType::Samples,
            Some("tracing-ms") => WeightType::Milliseconds,
            Some("bytes") => WeightType::Bytes,
            Some(_) => {
                return Err(Error::unsupported("weightType is not samples, tracing-ms or bytes"));
            }
        };
        let of_scripts = if process.meta.is_from_vernier() {
            WeightType::AllocatedObjects
        } else {
            WeightType::AllocatedBytes("js_allocations")
        };
        let mut tracks = Vec::new();
        for (table, weight_type) in [
            (&thread.samples, of_samples),
            (&thread.js_allocations, of_scripts),
            (&thread.native_allocations, WeightType::AllocatedBytes("native_allocations")),
        ] {
            let length = table.len(Key::Stack);
            let lengths = [Key::Weight, Key::Time, Key::TimeDeltas].map(|key| table.len(key));
            let is_even = lengths.iter().all(|&other| other == 0 || other == length);
            if !is_even || table.stated_length.is_some_and(|stated| stated > length as u64) {
                let cause = "a thread's stacks, weights and times differ in number from each \
                             other or from its `length`";
                return Err(Error::malformed(cause));
            }
            if length > 0 {
                tracks.push(Self { table, weight_type, process });
            }
        }
        Ok(tracks)
    }

    pub(super) fn for_each(&self, mut visit: impl FnMut(Row) -> Result<()>) -> Result<()> {
        let has_deltas = self.table.len(Key::Time) == 0;
        let mut times = self.table.cells(if has_deltas { Key::TimeDeltas } else { Key::Time });
        let mut weights = self.table.cells(Key::Weight);
        let is_timed = self.process.meta.times_are_milliseconds();
        let mut now = 0;
        for stack in self.table.cells(Key::Stack) {
            let mut weight = weights.next().unwrap_or(Cell::Absent).millionths()?.unwrap_or(ONE);
            if matches!(self.weight_type, WeightType::AllocatedBytes(_)) {
                weight = weight.max(0);
            }
            let time = times.next().and_then(|cell| cell.millionths().ok()?).filter(|_| is_timed);
            let time = time.and_then(|time| {
                now = if has_deltas { now + time } else { time };
                i64::try_from(now).ok()?.checked_add(self.process.clock_offset)
            });
            visit(Row { stack: stack.index(), weight, time })?;
        }
        Ok(())
    }
}
