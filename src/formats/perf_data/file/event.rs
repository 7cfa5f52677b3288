//! The events that were sampled. Each one's `perf_event_attr` says which fields its records have.

use hashbrown::HashMap;

use super::cursor::{ByteOrder, Cursor, Words};
use super::record::kind;
use crate::model::{Id, Table, id};

id!(pub(crate) EventId);

/// The bits of `sample_type`.
pub(super) mod field {
    pub const IP: u64 = 1 << 0;
    pub const TID: u64 = 1 << 1;
    pub const TIME: u64 = 1 << 2;
    pub const ADDR: u64 = 1 << 3;
    pub const READ: u64 = 1 << 4;
    pub const CALLCHAIN: u64 = 1 << 5;
    pub const ID: u64 = 1 << 6;
    pub const CPU: u64 = 1 << 7;
    pub const PERIOD: u64 = 1 << 8;
    pub const STREAM_ID: u64 = 1 << 9;
    pub const RAW: u64 = 1 << 10;
    pub const BRANCH_STACK: u64 = 1 << 11;
    pub const REGS_USER: u64 = 1 << 12;
    pub const STACK_USER: u64 = 1 << 13;
    pub const IDENTIFIER: u64 = 1 << 16;
    /// All that Linux 6.19 has. The others among them come after those that are read.
    pub const KNOWN: u64 = (1 << 25) - 1;
}

/// The bits of `read_format`.
pub(super) mod counter {
    pub const TIME_ENABLED: u64 = 1 << 0;
    pub const TIME_RUNNING: u64 = 1 << 1;
    pub const ID: u64 = 1 << 2;
    pub const GROUP: u64 = 1 << 3;
    pub const LOST: u64 = 1 << 4;
}

/// The bits of `branch_sample_type`.
pub(super) mod branch {
    pub const CALL_STACK: u64 = 1 << 11;
    pub const HW_INDEX: u64 = 1 << 17;
    pub const COUNTERS: u64 = 1 << 19;
}

/// The bit fields of `perf_event_attr`.
pub(super) mod flag {
    pub const INHERIT: u64 = 1 << 1;
    pub const EXCLUDE_USER: u64 = 1 << 4;
    pub const EXCLUDE_KERNEL: u64 = 1 << 5;
    pub const FREQUENCY: u64 = 1 << 10;
    pub const SAMPLE_ID_ALL: u64 = 1 << 18;
    pub const USE_CLOCKID: u64 = 1 << 25;
}

/// The size of the first version of `perf_event_attr`, which states its size as zero.
const FIRST_ATTR_BYTES: u32 = 64;

#[derive(Clone, Debug, Default)]
pub(crate) struct Event {
    /// As perf spells it, if the recording says.
    pub(super) stated_name: Option<String>,
    /// The unit that counts it, such as hardware, software or tracepoints.
    pub(super) source: u32,
    /// Which of that unit's events it is.
    pub(super) config: u64,
    period_or_frequency: u64,
    pub(super) fields: u64,
    pub(super) counter_fields: u64,
    pub(super) flags: u64,
    pub(super) branch_fields: u64,
    /// Has a bit for each user register that a sample holds.
    pub(crate) register_mask: u64,
}

impl Event {
    /// Takes one `perf_event_attr` of any version.
    pub(super) fn parse(bytes: &mut Cursor<'_>) -> Option<Self> {
        let mut start = *bytes;
        let source = start.u32()?;
        let size = start.u32()?.max(FIRST_ATTR_BYTES);
        let words = bytes.part(size)?.into_words();
        let word = |index| words.get(index).unwrap_or(0);
        // A compiler for a big-endian machine lays out bit fields from the top.
        let flags = if bytes.order == ByteOrder::Big { word(5).reverse_bits() } else { word(5) };
        Some(Self {
            stated_name: None,
            source,
            config: word(1),
            period_or_frequency: word(2),
            fields: word(3),
            counter_fields: word(4),
            flags,
            branch_fields: word(9),
            register_mask: word(10),
        })
    }

    #[inline]
    pub(super) fn has(&self, field: u64) -> bool {
        self.fields & field != 0
    }

    /// How many of these one-word fields its records have.
    #[inline]
    pub(super) fn count_of(&self, fields: u64) -> usize {
        (self.fields & fields).count_ones() as usize
    }

    /// The period of every sample, unless perf was asked for a frequency.
    pub(super) fn fixed_period(&self) -> Option<u64> {
        (self.flags & flag::FREQUENCY == 0).then_some(self.period_or_frequency.max(1))
    }

    pub(crate) fn has_periods(&self) -> bool {
        self.has(field::PERIOD | field::READ) || self.fixed_period().is_some()
    }

    pub(crate) fn has_unknown_fields(&self) -> bool {
        self.has(!field::KNOWN)
    }

    /// Whether its samples hold a copy of the stack, as `--call-graph dwarf` asks.
    pub(crate) fn copies_stacks(&self) -> bool {
        self.has(field::STACK_USER) && self.has(field::REGS_USER)
    }

    /// Whether each thread has a counter of its own under the event's ids.
    pub(crate) fn counts_by_thread(&self) -> bool {
        self.flags & flag::INHERIT != 0
    }

    /// Whether its records of lost samples repeat what other records have said.
    pub(crate) fn sums_up_losses(&self) -> bool {
        self.counter_fields & counter::LOST != 0
    }

    /// Whether its times are from a clock that programs can read too, as `perf record -k` asks.
    pub(crate) fn uses_public_clock(&self) -> bool {
        self.flags & flag::USE_CLOCKID != 0
    }

    /// The time of one of its records. It is near the start of a sample, and near the end of others.
    #[inline]
    pub(crate) fn time_of(&self, record_kind: u32, body: Words<'_>) -> Option<u64> {
        use field::{CPU, ID, IDENTIFIER, IP, STREAM_ID, TID, TIME};
        if !self.has(TIME) || self.flags & flag::SAMPLE_ID_ALL == 0 {
            None
        } else if record_kind == kind::SAMPLE {
            body.get(self.count_of(IDENTIFIER | IP | TID))
        } else {
            body.before_end(self.count_of(TIME | ID | STREAM_ID | CPU | IDENTIFIER))
        }
    }

    #[inline]
    fn id_of(&self, record_kind: u32, body: Words<'_>) -> Option<u64> {
        use field::{ADDR, CPU, ID, IDENTIFIER, IP, STREAM_ID, TID, TIME};
        let is_sample = record_kind == kind::SAMPLE;
        match (self.has(IDENTIFIER), self.has(ID)) {
            _ if !is_sample && self.flags & flag::SAMPLE_ID_ALL == 0 => None,
            (true, _) if is_sample => body.get(0),
            (true, _) => body.before_end(1),
            (false, true) if is_sample => body.get(self.count_of(IP | TID | TIME | ADDR)),
            (false, true) => body.before_end(self.count_of(ID | STREAM_ID | CPU)),
            (false, false) => None,
        }
    }
}

/// The events of a recording, in the order in which they were asked for.
#[derive(Default)]
pub(crate) struct Events {
    pub(crate) all: Table<EventId, Event>,
    /// The kernel gives an event one id for each processor or thread that it is opened on.
    by_id: HashMap<u64, EventId>,
}

impl Events {
    pub(super) fn add(&mut self, event: Event, ids: Words<'_>) {
        let event = self.all.push(event);
        self.by_id.extend(ids.iter().map(|id| (id, event)));
    }

    pub(crate) fn with_id(&self, id: u64) -> Option<EventId> {
        self.by_id.get(&id).copied()
    }

    /// The event that a record of the kernel belongs to. `None` if a sample names no known event.
    #[inline]
    pub(crate) fn of_record(&self, record_kind: u32, body: Words<'_>) -> Option<EventId> {
        let first = EventId::from_index(0);
        // perf sees to it that all events have their id in the same place.
        let layout = self.all.get(first)?;
        if self.all.len() == 1 {
            return Some(first);
        }
        match layout.id_of(record_kind, body) {
            // The records that perf makes up itself have no id.
            None | Some(0) => Some(first),
            Some(id) => self.with_id(id).or((record_kind != kind::SAMPLE).then_some(first)),
        }
    }
}
