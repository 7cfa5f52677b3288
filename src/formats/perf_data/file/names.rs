//! Names for events that a recording does not name, as when perf was killed or is old.

use super::event::{Event, EventId, Events, flag};
use crate::model::Id;

const HARDWARE: [&str; 10] = [
    "cycles",
    "instructions",
    "cache-references",
    "cache-misses",
    "branches",
    "branch-misses",
    "bus-cycles",
    "stalled-cycles-frontend",
    "stalled-cycles-backend",
    "ref-cycles",
];
const SOFTWARE: [&str; 12] = [
    "cpu-clock",
    "task-clock",
    "page-faults",
    "context-switches",
    "cpu-migrations",
    "minor-faults",
    "major-faults",
    "alignment-faults",
    "emulation-faults",
    "dummy",
    "bpf-output",
    "cgroup-switches",
];
const CACHES: [&str; 7] = ["L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"];
/// By operation, the names for all accesses and for misses.
const CACHE_OPERATIONS: [[&str; 2]; 3] =
    [["loads", "load-misses"], ["stores", "store-misses"], ["prefetches", "prefetch-misses"]];

impl Events {
    /// A name that no earlier event of the same kind has, since their sum would count a run twice.
    pub(crate) fn name(&self, id: EventId) -> String {
        let event = &self.all[id];
        let name = event.name();
        let is_twin = |other: &&Event| {
            other.source == event.source && other.config == event.config && other.name() == name
        };
        match self.all.values().take(id.index()).filter(is_twin).count() {
            0 => name,
            twins => format!("{name}#{}", twins + 1),
        }
    }
}

impl Event {
    /// The name with its modifiers, as `perf script` prints it.
    fn name(&self) -> String {
        if let Some(name) = &self.stated_name {
            return name.clone();
        }
        let name = self.standard_name().unwrap_or_else(|| match self.source {
            2 => format!("tracepoint-{}", self.config),
            4 => format!("r{:x}", self.config),
            source => format!("event-{source}-{:#x}", self.config),
        });
        let modifier = match self.flags & (flag::EXCLUDE_USER | flag::EXCLUDE_KERNEL) {
            flag::EXCLUDE_KERNEL => ":u",
            flag::EXCLUDE_USER => ":k",
            _ => "",
        };
        name + modifier
    }

    /// The name of an event that every kernel knows.
    fn standard_name(&self) -> Option<String> {
        // On a hybrid processor the upper half says which kind of core counts it.
        let number = self.config as u32;
        match self.source {
            0 => HARDWARE.get(number as usize).map(|&name| name.to_owned()),
            1 => SOFTWARE.get(number as usize).map(|&name| name.to_owned()),
            3 => {
                let [cache, operation, outcome, _] = number.to_le_bytes().map(usize::from);
                let access = CACHE_OPERATIONS.get(operation)?.get(outcome)?;
                Some(format!("{}-{access}", CACHES.get(cache)?))
            }
            _ => None,
        }
    }

    /// Whether it is the event of `perf record --off-cpu`, whose periods are nanoseconds of waiting.
    pub(super) fn is_off_cpu(&self) -> bool {
        self.stated_name.as_deref() == Some("offcpu-time")
    }
}
