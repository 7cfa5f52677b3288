//! Telling text that surrounds a recording from text within it.
//!
//! A reader reports each good record, and each line that its grammar has no place for. Such a
//! stray line is damage only if there are good records on both sides of it. Before the first or
//! after the last it is a banner, a prompt or a program's own output.

use super::builder::ProfileBuilder;
use crate::base::warning::{Warning, WarningKind, Warnings};

/// A place in the input: a block, and the number of records that its worker had seen by then.
/// A record's own number is odd, and that of the strays after it is the next even one.
type Order = (u64, u64);

#[derive(Clone, Debug, Default)]
pub(super) struct Strays {
    now: Order,
    first_record: Option<Order>,
    last_record: Option<Order>,
    /// Runs of stray lines that may yet turn out to be at an edge, each as one counted warning.
    undecided: Vec<(Order, Warning)>,
    within: Warnings,
}

impl Strays {
    pub(super) fn start_block(&mut self, block: u64) {
        self.now.0 = block;
    }

    /// Adds what another worker saw in its share of the same input.
    pub(super) fn join(&mut self, worker: Self) {
        self.first_record = self.first_record.into_iter().chain(worker.first_record).min();
        self.last_record = self.last_record.max(worker.last_record);
        self.undecided.extend(worker.undecided);
        worker.within.into_vec().into_iter().for_each(|warning| self.within.push(warning));
    }

    fn is_within(&self, order: Order) -> bool {
        self.first_record.is_some_and(|first| first < order) && Some(order) < self.last_record
    }

    fn push(&mut self, warning: Warning) {
        // Settling what can be settled keeps the list as short as the number of blocks.
        while self.undecided.last().is_some_and(|&(order, _)| self.is_within(order)) {
            self.undecided.pop().into_iter().for_each(|(_, run)| self.within.push(run));
        }
        match self.undecided.last_mut() {
            Some((order, run)) if *order == self.now && run.message == warning.message => {
                run.count += warning.count;
            }
            _ => self.undecided.push((self.now, warning)),
        }
    }

    fn into_warnings(mut self) -> Vec<Warning> {
        for (order, mut run) in std::mem::take(&mut self.undecided) {
            // Where no record was reported, nothing shows the text to be harmless.
            if self.first_record.is_some() && !self.is_within(order) {
                run.kind = WarningKind::Surrounding;
            }
            self.within.push(run);
        }
        self.within.into_vec()
    }
}

impl ProfileBuilder {
    /// Says that the reader has just passed a good record, or a heading of its format.
    #[inline]
    pub(crate) fn note_record(&mut self) {
        let strays = &mut self.strays;
        let order = (strays.now.0, strays.now.1 + 1);
        strays.first_record.get_or_insert(order);
        strays.last_record = Some(order);
        strays.now.1 += 2;
    }

    /// Says that another recording starts, in an input that holds several and is read on one thread.
    /// The text since the last record then surrounds the two, and is within neither.
    pub(crate) fn start_recording(&mut self) {
        if self.strays.first_record.is_some() {
            self.settle_strays();
        }
        self.note_record();
    }

    /// Reports text that is no part of the format. A warning of the kind `Skipped` stays that only
    /// if the text is between good records.
    #[cold]
    pub(crate) fn note_stray(&mut self, warning: Warning) {
        match warning.kind {
            WarningKind::Skipped => self.strays.push(warning),
            _ => self.warn(warning),
        }
    }

    /// Turns the stray text into warnings, once the whole input has been read.
    pub(crate) fn settle_strays(&mut self) {
        for warning in std::mem::take(&mut self.strays).into_warnings() {
            self.warn(warning);
        }
    }
}
