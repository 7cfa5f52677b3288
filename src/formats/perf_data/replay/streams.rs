//! Drawing records from the files of a recording, and handing them on in order of time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Recording, Replay, unwinder};
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::formats::perf_data::file::{RawRecord, Stream, TimeOrder, Timed, kind};
use crate::symbols::native::is_this_machine;

/// What a recording has that only perf can decode.
pub(crate) struct Undecodable(pub(crate) &'static str);

const HARDWARE_TRACE: Undecodable =
    Undecodable("a hardware trace, such as that of Intel PT or Arm SPE");

impl Replay {
    /// Reads the streams to their ends. There are several in the directory of `--threads`.
    /// `on_samples` is called once it is clear that the recording can be decoded.
    pub(crate) fn run(
        mut self,
        mut streams: Vec<Stream<'_>>,
        on_samples: impl FnOnce(),
    ) -> Result<Result<Recording, Undecodable>> {
        let mut on_samples = Some(on_samples);
        let mut order = TimeOrder::default();
        let has_rounds = streams.len() == 1;
        // The stream that is furthest behind in time is read next.
        let mut turns: BinaryHeap<_> = (0..streams.len()).map(|at| Reverse((0, at))).collect();
        while let Some(mut turn) = turns.peek_mut() {
            let Reverse((reached, at)) = &mut *turn;
            let Some(record) = streams[*at].next(&mut self.warnings)? else {
                std::collections::binary_heap::PeekMut::pop(turn);
                continue;
            };
            match record.kind {
                kind::FINISHED_ROUND if has_rounds => self.apply_all(order.end_round())?,
                kind::AUXTRACE_INFO | kind::AUXTRACE if !self.has_samples => {
                    return Ok(Err(HARDWARE_TRACE));
                }
                kind::FIRST_OF_PERF.. => {
                    if self.description.add_record(&record).is_none() {
                        self.skip(&record, "skipped a damaged description of the recording");
                    }
                    self.list_build_ids();
                }
                _ => {
                    if record.kind == kind::SAMPLE && !self.has_samples {
                        if let Err(undecodable) = self.prepare_for_samples() {
                            return Ok(Err(undecodable));
                        }
                        on_samples.take().into_iter().for_each(|call| call());
                    }
                    *reached = self.enqueue(record, &mut order)?.max(*reached);
                }
            }
        }
        self.apply_all(order.finish())?;
        let late = "a record is far out of order, so a sample may have the wrong names";
        self.warnings.push(Warning::repaired(late).times(order.late_count));
        self.finish().map(Ok)
    }

    fn list_build_ids(&mut self) {
        for listed in self.description.build_ids.drain(..) {
            self.machine.modules.list_build_id(listed);
        }
    }

    fn prepare_for_samples(&mut self) -> Result<(), Undecodable> {
        self.has_samples = true;
        self.list_build_ids();
        let description = &self.description;
        self.machine.modules.kernel.release.clone_from(&description.release);
        if let (Some(name), Some(release)) = (&description.host_name, &description.release) {
            self.unwinder.search.is_from_this_machine = is_this_machine(name, release);
        }

        let events = description.events.all.values();
        let registers = events.clone().fold(0, |mask, event| mask | event.register_mask);
        self.unwinder.architecture =
            unwinder::architecture(description.architecture.as_deref(), registers);
        if events.clone().any(|event| event.has_unknown_fields()) {
            Err(Undecodable("samples with fields that are newer than this program"))
        } else if self.unwinder.architecture.is_none()
            && events.clone().any(|event| event.copies_stacks())
        {
            Err(Undecodable("DWARF stacks of a processor other than x86-64 and AArch64"))
        } else {
            Ok(())
        }
    }

    /// Lets a record of the kernel wait for its turn. Gives its time, or zero if it has none.
    #[inline]
    fn enqueue(&mut self, record: RawRecord, order: &mut TimeOrder) -> Result<u64> {
        let events = &self.description.events;
        let Some(event) = events.of_record(record.kind, record.words()) else {
            self.skip(&record, "skipped a record of an event that the recording does not list");
            return Ok(0);
        };
        // The records in which perf describes what was already running have no time.
        let time = events.all[event].time_of(record.kind, record.words()).unwrap_or(0);
        if time == 0 || time == u64::MAX {
            self.apply(&record, event)?;
            return Ok(0);
        }
        order.push(time, event, record);
        if order.is_full() {
            self.apply_all(order.make_room())?;
        }
        Ok(time)
    }

    fn apply_all(&mut self, records: Vec<Timed>) -> Result<()> {
        records.into_iter().try_for_each(|Timed { event, record, .. }| self.apply(&record, event))
    }
}
