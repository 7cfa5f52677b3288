//! Counting the events that were dropped, by the gaps in each thread's sequence numbers.

use hashbrown::HashMap;

#[derive(Default)]
struct Writer {
    sequence: u32,
    dropped: u64,
    /// Only then may what it dropped have been samples.
    writes_weight: bool,
}

#[derive(Default)]
pub(super) struct Losses {
    writers: HashMap<u64, Writer>,
    /// What the threads that are gone have dropped.
    settled: u64,
}

impl Writer {
    /// Takes the number of the last event that is not in the trace, and gives how many are missing.
    #[inline]
    fn reach(&mut self, sequence: u32) -> u64 {
        // A step backwards is a new thread that has the id of an old one.
        let gap = u64::try_from(sequence.wrapping_sub(self.sequence) as i32).unwrap_or(0);
        self.dropped = self.dropped.saturating_add(gap);
        self.sequence = sequence;
        gap
    }

    fn dropped_weight(&self) -> u64 {
        if self.writes_weight { self.dropped } else { 0 }
    }
}

impl Losses {
    pub(super) fn writers(&self) -> usize {
        self.writers.len()
    }

    /// Takes an event, and says whether samples may be missing just before it.
    #[inline]
    pub(super) fn note_event(&mut self, writer: u64, sequence: u32, has_weight: bool) -> bool {
        let writer = self.writers.entry(writer).or_default();
        let gap = writer.reach(sequence.wrapping_sub(1));
        writer.sequence = sequence;
        writer.writes_weight |= has_weight;
        gap > 0 && writer.writes_weight
    }

    /// Takes the number that a thread is known to have reached, and says the same.
    pub(super) fn note_bound(&mut self, writer: u64, sequence: u32) -> bool {
        let is_behind = |writer: &&mut Writer| sequence.wrapping_sub(writer.sequence) as i32 > 0;
        let writer = self.writers.get_mut(&writer).filter(is_behind);
        writer.is_some_and(|writer| writer.reach(sequence) > 0 && writer.writes_weight)
    }

    /// Forgets a thread, whose index may be given to another.
    pub(super) fn remove(&mut self, writer: u64) {
        let dropped = self.writers.remove(&writer).map_or(0, |writer| writer.dropped_weight());
        self.settled = self.settled.saturating_add(dropped);
    }

    pub(super) fn remove_all(&mut self) {
        self.settled = self.total();
        self.writers = HashMap::new();
    }

    pub(super) fn total(&self) -> u64 {
        self.writers.values().map(Writer::dropped_weight).fold(self.settled, u64::saturating_add)
    }
}
