//! Noticing a map that is printed again without `clear()`, whose sum would count events twice.
//!
//! bpftrace prints a map's entries together and in rising order, so a printing can start only
//! after a gap or with a lower value. An entry that repeats with neither since its first time is
//! the same stack in another process.

use hashbrown::HashMap;

use crate::base::budget::Budget;
use crate::base::error::{Error, Position, Result};
use crate::input::memo::Digest;

/// `print(@, 10)` drops entries without clearing them. After `clear()` an entry is about as likely
/// to fall as to rise, so this many repeats without a fall are no chance.
const TELLING_REPEATS: u64 = 12;

type Values = HashMap<Digest, i64>;

/// What the printings of one map show.
#[derive(Default)]
pub(super) struct Reprints {
    previous_printing: Values,
    /// The entries of this printing, up to the last place where another could have started.
    printing: Values,
    /// The entries since that place.
    latest: Values,
    last_value: i64,
    most_held: usize,
    first_reprint: Option<Position>,
    repeats: u64,
    has_fallen: bool,
    has_vanished: bool,
}

impl Reprints {
    pub(super) fn note(
        &mut self,
        entry: Digest,
        value: i64,
        at: Position,
        budget: &Budget,
    ) -> Result<()> {
        if value < std::mem::replace(&mut self.last_value, value) {
            self.note_gap();
        }
        if self.printing.contains_key(&entry) {
            self.first_reprint.get_or_insert(at);
            self.end_printing();
        }
        add(&mut self.latest, entry, value);
        let held = self.previous_printing.len() + self.printing.len() + self.latest.len();
        if held > self.most_held {
            self.most_held = held;
            budget.hold(2 * size_of::<(Digest, i64)>())?;
        }
        Ok(())
    }

    /// Says that another printing may start with the next entry.
    pub(super) fn note_gap(&mut self) {
        for (entry, value) in std::mem::take(&mut self.latest) {
            add(&mut self.printing, entry, value);
        }
    }

    fn end_printing(&mut self) {
        for (entry, earlier) in &self.previous_printing {
            let value = self.printing.get(entry);
            self.repeats += u64::from(value.is_some());
            self.has_fallen |= value.is_some_and(|value| value < earlier);
            self.has_vanished |= value.is_none();
        }
        self.previous_printing = std::mem::take(&mut self.printing);
    }

    /// Forgets the entries of one run of bpftrace, as it ends.
    pub(super) fn end_run(&mut self) {
        self.note_gap();
        self.end_printing();
        self.previous_printing = Values::new();
    }

    pub(super) fn check(&mut self, map: &str) -> Result<()> {
        self.end_run();
        let is_cleared = self.has_fallen || self.has_vanished && self.repeats < TELLING_REPEATS;
        match self.first_reprint {
            Some(position) if !is_cleared => {
                let cause = format!(
                    "the map {map} is printed again with no entry lower, as running totals are, so a sum \
                     could count events twice; keep only its last printing, or follow print() with clear()"
                );
                Err(Error::malformed(cause).at(position))
            }
            _ => Ok(()),
        }
    }
}

fn add(values: &mut Values, entry: Digest, value: i64) {
    let sum = values.entry(entry).or_default();
    *sum = sum.saturating_add(value);
}
