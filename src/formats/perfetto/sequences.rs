//! What the packets of one writer leave for its later ones: defaults, definitions and a thread.

use hashbrown::HashMap;

use super::clocks::{BOOTTIME, Clocks, MONOTONIC};
use super::interned::Interned;
use super::proto::{TracePacket, TracePacketDefaults};
use super::tracks::Task;
use crate::base::budget::Budget;
use crate::base::error::Result;

const STATE_CLEARED: u32 = 1;
const NEEDS_STATE: u32 = 2;

#[derive(Default)]
pub(super) struct Sequences {
    clocks: Clocks,
    by_id: HashMap<u32, Box<Sequence>>,
}

#[derive(Default)]
pub(super) struct Sequence {
    pub(super) interned: Interned,
    pub(super) defaults: TracePacketDefaults,
    /// The thread of events that name no track, and of Chrome's samples.
    pub(super) task: Option<Task>,
    /// The time of the present packet, in nanoseconds on the trace's clock.
    pub(super) time: Option<i64>,
    /// The times of the present packet's samples, if it is one of Chrome's.
    pub(super) sample_times: Vec<i64>,
    /// The running time of older versions of Chrome, whose events give steps from it.
    reference_microseconds: i64,
    /// Whether the trace has every packet since the state was last cleared.
    is_state_whole: bool,
    has_had_weight: bool,
    /// Packets were lost after some that had weight.
    has_gap: bool,
}

impl Sequences {
    /// Applies a packet to its sequence, but for the definitions, which one reading has no use for.
    pub(super) fn enter(
        &mut self,
        packet: &mut TracePacket,
        budget: &Budget,
    ) -> Result<&mut Sequence> {
        let id = packet.sequence_id;
        let mut is_new = false;
        let sequence = self.by_id.entry(id).or_insert_with(|| {
            is_new = true;
            Box::default()
        });
        if is_new {
            budget.hold(size_of::<Sequence>())?;
        }
        sequence.update_state(packet);
        if let Some(snapshot) = &packet.clock_snapshot {
            self.clocks.learn(snapshot, id, budget)?;
            sequence.time = None;
        } else {
            sequence.update_times(packet, |clock, stamp| self.clocks.convert(clock, id, stamp));
        }
        Ok(sequence)
    }
}

impl Sequence {
    fn update_state(&mut self, packet: &mut TracePacket) {
        // The service says of each sequence's first packet that one before it may be missing.
        self.has_gap |= packet.previous_packet_dropped && self.has_had_weight;
        if packet.sequence_flags & STATE_CLEARED != 0 || packet.incremental_state_cleared {
            self.interned.clear();
            self.defaults = TracePacketDefaults::default();
            self.is_state_whole = true;
        } else if packet.previous_packet_dropped {
            self.is_state_whole = false;
        }
        self.interned.may_have_gaps = !self.is_state_whole;
        if let Some(defaults) = packet.defaults.take() {
            self.defaults = *defaults;
        }
        let of_track = packet.track_descriptor.as_ref().and_then(|track| track.thread.as_ref());
        if let Some(thread) = packet.thread_descriptor.as_deref().or(of_track) {
            self.task = Some(Task::described_by(thread));
            self.reference_microseconds =
                thread.reference_timestamp_us.unwrap_or(self.reference_microseconds);
        }
    }

    fn update_times(&mut self, packet: &TracePacket, mut convert: impl FnMut(u32, i64) -> i64) {
        let clock = match (packet.timestamp_clock_id, self.defaults.timestamp_clock_id) {
            (0, 0) => BOOTTIME,
            (0, clock) | (clock, _) => clock,
        };
        self.time = packet.timestamp.map(|timestamp| convert(clock, timestamp));
        let mut from_microseconds = |time: i64| convert(MONOTONIC, time.saturating_mul(1_000));
        let mut step = |microseconds: i64| {
            self.reference_microseconds = self.reference_microseconds.saturating_add(microseconds);
            self.reference_microseconds
        };
        if let Some(event) = &packet.track_event {
            let own = event.timestamp_delta_us.map(&mut step).or(event.timestamp_absolute_us);
            self.time = own.map(&mut from_microseconds).or(self.time);
        }
        if let Some(samples) = &packet.streaming_profile_packet {
            let steps = samples.timestamp_deltas_us.iter().copied();
            self.sample_times = steps.map(step).map(from_microseconds).collect();
        }
    }

    /// Whether the packet depends on earlier ones that the trace has lost, as the oldest packets of
    /// a ring buffer do.
    pub(super) fn lacks_state_for(&self, packet: &TracePacket) -> bool {
        packet.sequence_flags & NEEDS_STATE != 0 && !self.is_state_whole
    }

    /// Whether packets were lost between an earlier one that had weight and this one.
    pub(super) fn take_gap(&mut self, packet: &TracePacket) -> bool {
        self.has_had_weight |= packet.has_weight();
        std::mem::take(&mut self.has_gap)
    }
}
