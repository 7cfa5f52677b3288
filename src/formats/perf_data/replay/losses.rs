//! What the kernel and perf say that they left out of a recording.

use crate::base::error::Position;
use crate::base::warning::{Warning, WarningKind, Warnings};

#[derive(Default)]
pub(super) struct Losses {
    /// Records that were dropped because a buffer was full.
    overflowed: u64,
    /// Samples that the processor dropped.
    dropped: u64,
    /// The sum of all losses, which perf adds at the end since Linux 6.0.
    summed: u64,
    first: Option<Position>,
    pub(super) throttlings: u64,
    /// Processes of which perf listed only some mappings.
    pub(super) partial_map_lists: u64,
}

impl Losses {
    pub(super) fn add_overflow(&mut self, records: u64, offset: u64) {
        self.overflowed = self.overflowed.saturating_add(records);
        self.first.get_or_insert(Position::Byte(offset));
    }

    pub(super) fn add_dropped(&mut self, samples: u64, offset: u64) {
        self.dropped = self.dropped.saturating_add(samples);
        self.first.get_or_insert(Position::Byte(offset));
    }

    pub(super) fn add_summed(&mut self, samples: u64, offset: u64) {
        self.summed = self.summed.saturating_add(samples);
        self.first.get_or_insert(Position::Byte(offset));
    }

    pub(super) fn report(&self, warnings: &mut Warnings) {
        if let Some(first) = self.first {
            let count = self.overflowed.max(self.summed).saturating_add(self.dropped);
            let lost = Warning::new(WarningKind::Lost, "perf lost a sample while recording");
            warnings.push(lost.times(count).at(first));
        }
        let throttled = "the kernel throttled sampling, so busy stretches may weigh too little; \
                         record at a lower frequency";
        warnings.push(Warning::note(throttled).times(self.throttlings));
        let partial = "perf gave up listing the libraries of a process, so some code has no module; \
                       record with a longer `--proc-map-timeout`";
        warnings.push(Warning::note(partial).times(self.partial_map_lists));
    }
}
