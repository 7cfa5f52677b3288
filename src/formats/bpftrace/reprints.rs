//! Noticing a map that is printed again without `clear()`, whose sum would count events twice.

use hashbrown::HashMap;

use crate::base::budget::Budget;
use crate::base::error::{Error, Position, Result};
use crate::input::memo::Digest;

/// After `clear()` an entry is about as likely to fall as to rise, so this many repeats without a
/// fall are no chance.
const TELLING_REPEATS: u64 = 12;

/// What the entries of one map show, where they come more than once.
#[derive(Default)]
pub(super) struct Reprints {
    last_values: HashMap<Digest, i64>,
    repeats: u64,
    first_repeat: Option<Position>,
    has_fallen: bool,
}

impl Reprints {
    pub(super) fn note(
        &mut self,
        entry: Digest,
        value: i64,
        at: Position,
        budget: &Budget,
    ) -> Result<()> {
        match self.last_values.insert(entry, value) {
            Some(last) => {
                self.repeats += 1;
                self.first_repeat.get_or_insert(at);
                self.has_fallen |= value < last;
                Ok(())
            }
            None => budget.hold(2 * size_of::<(Digest, i64)>()),
        }
    }

    /// Forgets the entries of one run of bpftrace, as another run starts.
    pub(super) fn start_run(&mut self) {
        self.last_values = HashMap::new();
    }

    pub(super) fn check(&self, map: &str) -> Result<()> {
        match self.first_repeat {
            Some(position) if self.repeats >= TELLING_REPEATS && !self.has_fallen => {
                let cause = format!(
                    "the map {map} is printed again with running totals, so a sum would count events \
                     twice; keep only its last printing, or follow print() with clear()"
                );
                Err(Error::malformed(cause).at(position))
            }
            _ => Ok(()),
        }
    }
}
