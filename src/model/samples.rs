//! Samples, summed by stack, thread and labels: one row each, one column per metric.

use std::fmt;

use hashbrown::HashMap;

use super::column::{Column, MOST_ROWS_PER_VALUE};
use super::metric::MetricId;
use super::stacks::StackId;
use super::table::{Table, id};
use super::thread::ThreadId;

id!(pub(crate) RowId);
id!(
    /// The default id is the empty set.
    pub(crate) LabelSetId
);

/// A fact about some samples, such as the endpoint that they served or the class they allocated.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label {
    /// What the fact is about.
    pub key: String,
    /// The fact.
    pub value: LabelValue,
}

/// The value of a [`Label`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LabelValue {
    /// Any text.
    Text(String),
    /// A quantity.
    Number {
        /// How many units.
        value: i64,
        /// The unit as the producer spells it, or empty.
        unit: String,
    },
}

impl fmt::Display for LabelValue {
    /// A number is shown without its unit.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Number { value, .. } => value.fmt(f),
        }
    }
}

impl Label {
    /// A label whose value is text.
    pub fn text(key: impl Into<String>, value: impl Into<String>) -> Self {
        Self { key: key.into(), value: LabelValue::Text(value.into()) }
    }

    pub(super) fn bytes(&self) -> usize {
        let (LabelValue::Text(text) | LabelValue::Number { unit: text, .. }) = &self.value;
        size_of::<Self>() + self.key.len() + text.len()
    }
}

/// What samples must share to be summed into one row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SampleKey {
    pub(crate) stack: StackId,
    pub(crate) thread: ThreadId,
    pub(crate) labels: LabelSetId,
}

impl SampleKey {
    #[inline]
    pub(crate) fn new(stack: StackId, thread: ThreadId) -> Self {
        Self { stack, thread, labels: LabelSetId::default() }
    }
}

impl From<StackId> for SampleKey {
    #[inline]
    fn from(stack: StackId) -> Self {
        Self::new(stack, ThreadId::default())
    }
}

/// The weights of a profile's stacks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Samples {
    pub(super) keys: Table<RowId, SampleKey>,
    pub(super) columns: Table<MetricId, Column>,
    /// How many values are not zero.
    pub(super) filled: usize,
}

impl Samples {
    pub(crate) fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub(crate) fn key(&self, row: RowId) -> SampleKey {
        self.keys[row]
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = (RowId, SampleKey)> {
        self.keys.iter().map(|(row, &key)| (row, key))
    }

    #[inline]
    pub(crate) fn value(&self, row: RowId, metric: MetricId) -> i64 {
        self.columns[metric].get(row)
    }

    /// The rows whose value for a metric is not zero.
    pub(crate) fn weights(&self, metric: MetricId) -> impl Iterator<Item = (SampleKey, i64)> {
        self.columns[metric].iter().map(|(row, value)| (self.keys[row], value))
    }

    /// Every value that is not zero, metric by metric.
    pub(crate) fn values(&self) -> impl Iterator<Item = (RowId, MetricId, i64)> {
        let columns = self.columns.iter();
        columns.flat_map(|(id, column)| column.iter().map(move |(row, value)| (row, id, value)))
    }

    #[inline(always)]
    pub(super) fn add(&mut self, row: RowId, metric: MetricId, value: i64) {
        self.filled += usize::from(self.columns[metric].add(row, value));
    }

    /// The most values that the columns can be storing, in whichever order they were filled.
    #[inline]
    pub(super) fn most_stored(&self) -> usize {
        let all = self.len().saturating_mul(self.columns.len());
        all.min(self.filled.saturating_mul(MOST_ROWS_PER_VALUE))
    }
}

/// Keeps rows distinct. Most stacks have one row, which is found without hashing.
#[derive(Clone, Debug, Default)]
pub(super) struct RowInterner {
    first_row: Table<StackId, Option<(ThreadId, LabelSetId, RowId)>>,
    later_rows: HashMap<SampleKey, RowId>,
}

impl RowInterner {
    /// The row, if it is the first of its stack.
    #[inline(always)]
    pub(super) fn first(
        &self,
        stack: StackId,
        thread: ThreadId,
        labels: LabelSetId,
    ) -> Option<RowId> {
        let (known_thread, known_labels, row) = (*self.first_row.get(stack)?)?;
        (known_thread == thread && known_labels == labels).then_some(row)
    }

    #[inline]
    pub(super) fn find(&self, key: SampleKey) -> Option<RowId> {
        self.first(key.stack, key.thread, key.labels).or_else(|| self.later_rows.get(&key).copied())
    }

    pub(super) fn insert(&mut self, samples: &mut Samples, key: SampleKey) -> RowId {
        let row = samples.keys.push(key);
        match self.first_row.grown_to(key.stack) {
            first @ None => *first = Some((key.thread, key.labels, row)),
            Some(_) => drop(self.later_rows.insert(key, row)),
        }
        row
    }
}
