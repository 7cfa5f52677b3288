//! The format's own samples, each of which names an entry of `stackFrames`.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::event::{Event, Key, ThreadKey};
use super::threads::Threads;
use crate::base::error::{Position, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::formats::v8::node::{Text, or_empty};
use crate::formats::v8::recording::{Metrics, Recording};
use crate::formats::v8::tree::Tree;
use crate::input::json::Json;
use crate::model::{FrameKind, ProfileBuilder, Site, Symbol, Table};

#[derive(Default)]
pub(super) struct StackSamples {
    /// Frames have ids of any type, and the tree takes numbers.
    numbers: HashMap<Key, i64>,
    tree: Tree,
    /// Each thread's times and frame numbers.
    samples: BTreeMap<ThreadKey, Vec<(i64, i64)>>,
    count: usize,
    first: Option<Position>,
}

#[derive(Deserialize)]
struct StackFrame<'a> {
    #[serde(borrow)]
    name: Option<Text<'a>>,
    parent: Option<&'a RawValue>,
}

impl StackSamples {
    pub(super) fn has_any(&self) -> bool {
        !self.samples.is_empty()
    }

    fn number(&mut self, key: Key) -> i64 {
        let next = self.numbers.len() as i64;
        *self.numbers.entry(key).or_insert(next)
    }

    /// Returns false if the sample has no time.
    pub(super) fn add(&mut self, sample: &Event<'_>, position: Position) -> Result<bool> {
        let Some(time) = sample.time() else { return Ok(false) };
        let number = self.number(Key::of(sample.sf));
        self.first.get_or_insert(position);
        self.samples.entry(sample.thread()).or_default().push((time, number));
        self.count += 1;
        self.check_limits(position).map(|()| true)
    }

    fn check_limits(&self, position: Position) -> Result<()> {
        limits::ARRAY_ENTRIES
            .check(self.count)
            .and(limits::THREADS.check(self.samples.len()))
            .and(limits::TREE_NODES.check(self.numbers.len()))
            .map_err(|error| error.at(position))
    }

    pub(super) fn read_samples(
        &mut self,
        json: &mut Json<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        json.expect(b'[')?;
        while json.next_element()? {
            let position = json.position();
            let mut add = |text: &str| {
                serde_json::from_str(text).map_or(Ok(false), |sample| self.add(&sample, position))
            };
            if !json.with_record(|record| Ok(add(&record.text())))?? {
                profile.warn(Warning::skipped("skipped a sample that has no time").at(position));
            }
        }
        Ok(())
    }

    pub(super) fn read_frames(
        &mut self,
        json: &mut Json<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        json.expect(b'{')?;
        while let Some(id) = json.next_key()? {
            json.with_record(|record| {
                serde_json::from_str(&record.text())
                    .map(|frame| self.add_frame(&id, &frame, profile))
            })?;
            self.check_limits(json.position())?;
        }
        Ok(())
    }

    fn add_frame(&mut self, id: &str, frame: &StackFrame<'_>, profile: &mut ProfileBuilder) {
        // Hermes writes `name(url:line:column)`.
        let label = Symbol::as_written(or_empty(&frame.name));
        let symbol = match label.file {
            "" => Symbol::native(label.name),
            file => Symbol {
                column: label.column,
                ..Symbol::script(label.bare_name(), file, label.line)
            },
        };
        let function = profile.function(symbol);
        let site = Site {
            kind: symbol.name.starts_with("[GC").then_some(FrameKind::Gc),
            ..Site::default()
        };
        let number = self.number(Key::from_text(id));
        let slot = self.tree.slot(number);
        self.tree.define(slot, Some(profile.frame_at(function, site)));
        if frame.parent.is_some() {
            let number = self.number(Key::of(frame.parent));
            let parent = self.tree.slot(number);
            self.tree.link(parent, slot);
        }
    }

    pub(super) fn finish(mut self, threads: &Threads, profile: &mut ProfileBuilder) -> Result<()> {
        let position = self.first.unwrap_or(Position::Line(1));
        let mut recordings = Vec::new();
        for (thread, mut samples) in self.samples {
            samples.sort_by_key(|&(time, _)| time);
            let mut recording = Recording::new(profile);
            // A recording has a row for each node of its tree, so each gets only the nodes it uses.
            let (mut own_numbers, mut shared_slots) = (HashMap::new(), Table::default());
            for (time, number) in samples {
                let next = own_numbers.len() as i64;
                let own = *own_numbers.entry(number).or_insert(next);
                *shared_slots.grown_to(recording.tree.slot(own)) = self.tree.slot(number);
                recording.add_at(time, own);
            }
            recording.close(position, profile)?;
            recordings.push((recording, shared_slots, threads.intern(&thread, profile)?));
        }
        let placed = self.tree.place(profile).map_err(|error| error.at(position))?;
        let metrics = Metrics::declare(recordings.iter().map(|(recording, ..)| recording), profile);
        recordings.into_iter().try_for_each(|(recording, shared_slots, thread)| {
            let placed = shared_slots.values().map(|&slot| placed[slot]).collect();
            recording.add_placed(&placed, profile, thread, metrics, position)
        })
    }
}
