//! Encoding samples, which are most of a file.

use std::cmp::Ordering;
use std::io;
use std::ops::Range;

use prost::Message;

use super::tables::TableWriter;
use super::{proto, threads};
use crate::formats::shared::locations::Locations;
use crate::input::protobuf::{field_length, start_field};
use crate::model::{Id, Label, LabelSetId, Profile, RowId, StackId, Table, ThreadId, push_varint};

/// About what a location or a value takes in a sample.
const NUMBER_BYTES: usize = 3;

pub(super) struct SampleWriter<'a> {
    profile: &'a Profile,
    locations: Locations,
    /// The fields of a sample that hold these labels.
    thread_labels: Table<ThreadId, Vec<u8>>,
    other_labels: Table<LabelSetId, Vec<u8>>,
}

impl<'a> SampleWriter<'a> {
    /// Adds to the tables whatever the samples refer to.
    pub(super) fn new(profile: &'a Profile, tables: &mut TableWriter<'a>) -> Self {
        let mut encode = |labels: &[Label]| {
            proto::Sample { labels: tables.labels(labels), ..Default::default() }.encode_to_vec()
        };
        Self {
            profile,
            thread_labels: profile
                .threads
                .values()
                .map(|it| encode(&threads::to_labels(it)))
                .collect(),
            other_labels: profile.label_sets.values().map(|it| encode(it)).collect(),
            locations: Locations::of(profile, |frames| tables.location(frames)),
        }
    }

    /// Cuts the rows into stretches that each take about this many bytes.
    pub(super) fn stretches(&self, bytes: usize) -> Vec<Range<usize>> {
        let Profile { stacks, samples, metrics, .. } = self.profile;
        let depths = stacks.depths();
        let mut stretches = Vec::new();
        let mut start = 0;
        let mut size = 0;
        for (row, key) in samples.rows() {
            size += (depths[key.stack] as usize + metrics.len()) * NUMBER_BYTES;
            size += self.thread_labels[key.thread].len() + self.other_labels[key.labels].len();
            let end = row.index() + 1;
            if size >= bytes || end == samples.len() {
                stretches.push(start..end);
                (start, size) = (end, 0);
            }
        }
        stretches
    }

    pub(super) fn encode(&self, rows: Range<usize>, out: &mut Vec<u8>) -> io::Result<()> {
        let Profile { samples, metrics, .. } = self.profile;
        let mut list = LocationList::default();
        let mut values = Vec::new();
        for row in rows.map(RowId::from_index) {
            let key = samples.key(row);
            list.move_to(key.stack, &self.locations);
            values.clear();
            metrics.ids().for_each(|id| push_varint(samples.value(row, id) as u64, &mut values));
            let labels = [&self.thread_labels[key.thread], &self.other_labels[key.labels]];
            let length = field_length(list.backwards.len()) + field_length(values.len());
            start_field(
                proto::SAMPLE_FIELD,
                length + labels[0].len() + labels[1].len(),
                &mut *out,
            )?;
            start_field(proto::SAMPLE_LOCATIONS_FIELD, list.backwards.len(), &mut *out)?;
            out.extend(list.backwards.iter().rev());
            start_field(proto::SAMPLE_VALUES_FIELD, values.len(), &mut *out)?;
            out.extend_from_slice(&values);
            labels.into_iter().filter(|it| !it.is_empty()).for_each(|it| out.extend_from_slice(it));
        }
        Ok(())
    }
}

/// The encoded locations of one stack after another. Rows are in depth-first order, so each shares
/// most of them with the last.
#[derive(Default)]
struct LocationList {
    /// A sample lists its leaf first. With the bytes the other way round, the end is what changes.
    backwards: Vec<u8>,
    /// The stack of each location from the outermost on, and where its bytes start.
    open: Vec<(StackId, usize)>,
    /// The stacks that are about to be opened and their locations, innermost first.
    new: Vec<(StackId, u32)>,
}

impl LocationList {
    fn move_to(&mut self, mut stack: StackId, locations: &Locations) {
        // A stack has a higher id than its callers, so the higher of two is not shared.
        loop {
            let (last, start) = self.open.last().copied().unwrap_or((StackId::ROOT, 0));
            match last.cmp(&stack) {
                Ordering::Equal => break,
                Ordering::Greater => {
                    self.open.pop();
                    self.backwards.truncate(start);
                }
                Ordering::Less => {
                    let (location, caller) = locations.innermost(stack);
                    self.new.push((stack, location));
                    stack = caller;
                }
            }
        }
        while let Some((stack, location)) = self.new.pop() {
            let start = self.backwards.len();
            self.open.push((stack, start));
            push_varint(location, &mut self.backwards);
            self.backwards[start..].reverse();
        }
    }
}
