//! The format's own samples, each of which names an entry of `stackFrames`. Hermes writes these.
//!
//! ```text
//! "samples":[{"ts":"1000","pid":5,"tid":"5","weight":"1","sf":2}],
//! "stackFrames":{"2":{"name":"main(app.js:5:6)","funcLine":"3","funcColumn":"1","parent":1}}
//! ```

use std::collections::BTreeMap;

use hashbrown::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::event::{self, Event, Key, ThreadKey};
use super::threads::Threads;
use super::{document, producers};
use crate::base::error::{Error, Position, Result};
use crate::formats::v8::node::{Text, or_empty};
use crate::formats::v8::tree::{self, Slot, Tree};
use crate::input::json::Json;
use crate::model::{
    FrameId, Measure, Metric, ProfileBuilder, SampleKey, Symbol, Unit, round_keeping_total,
};

/// Weights are read in thousandths.
const WHOLE_WEIGHT: i64 = 1_000;

#[derive(Default)]
pub(super) struct StackSamples {
    /// Frames have ids of any type.
    slots: HashMap<Key, Slot>,
    tree: Tree,
    threads: BTreeMap<ThreadKey, Vec<Sample>>,
    first_position: Option<Position>,
}

struct Sample {
    time: i64,
    frame: Slot,
    weight: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StackFrame<'a> {
    #[serde(borrow)]
    name: Option<Text<'a>>,
    parent: Option<&'a RawValue>,
    func_line: Option<&'a RawValue>,
    func_column: Option<&'a RawValue>,
}

impl StackFrame<'_> {
    /// Hermes writes `name(url:line:column)` with the running position, and the definition apart.
    fn intern(&self, profile: &mut ProfileBuilder) -> FrameId {
        let label = Symbol::as_written(or_empty(&self.name));
        if label.file.is_empty() {
            return producers::frame_of(Symbol::native(label.name), 0, profile);
        }
        let number = |json: Option<&RawValue>| json?.get().trim_matches('"').parse().ok();
        let (line, column, running_line) = match number(self.func_line) {
            Some(line) => (line, number(self.func_column).unwrap_or(0), label.line),
            None => (label.line, label.column, 0),
        };
        let symbol = Symbol { column, ..Symbol::script(label.bare_name(), label.file, line) };
        producers::frame_of(symbol, running_line, profile)
    }
}

impl StackSamples {
    pub(super) fn has_any(&self) -> bool {
        !self.threads.is_empty()
    }

    fn slot(&mut self, id: Key) -> Slot {
        *self.slots.entry(id).or_insert_with(|| self.tree.unnamed_slot())
    }

    pub(super) fn add(
        &mut self,
        sample: &Event<'_>,
        at: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let (Some(time), Some(weight)) = (sample.time(), sample.weight()) else {
            profile.warn(event::unusable(at));
            return Ok(());
        };
        let frame = self.slot(sample.stack_frame());
        self.first_position.get_or_insert(at);
        let samples = self.threads.entry(sample.thread()).or_default();
        profile.budget().reserve(samples, 1)?;
        samples.push(Sample { time, frame, weight });
        self.tree.check_size()
    }

    pub(super) fn read_samples(
        &mut self,
        json: &mut Json<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        json.expect(b'[')?;
        while json.next_element()? {
            let position = json.position();
            let added = json
                .with_record(|record| Ok(self.add(&document::parse(record)?, position, profile)))?;
            added.map_err(|error| error.at(position))?;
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
                self.add_frame(&id, &serde_json::from_str(&record.text())?, profile);
                Ok(())
            })?;
            self.tree.check_size().map_err(|error| error.at(json.position()))?;
        }
        Ok(())
    }

    fn add_frame(&mut self, id: &str, frame: &StackFrame<'_>, profile: &mut ProfileBuilder) {
        let slot = self.slot(Key::from_text(id));
        self.tree.define(slot, Some(frame.intern(profile)));
        if let Some(parent) = frame.parent {
            let parent = self.slot(Key::of(parent.get().as_bytes()));
            self.tree.link(parent, slot);
        }
    }

    /// Each sample lasts until the next on its thread. Weights that differ are the first metric.
    pub(super) fn finish(mut self, threads: &Threads, profile: &mut ProfileBuilder) -> Result<()> {
        let position = self.first_position.unwrap_or(Position::Line(1));
        let placed = self.tree.place(profile).map_err(|error| error.at(position))?;
        self.threads.values_mut().for_each(|samples| samples.sort_by_key(|sample| sample.time));
        let all = || self.threads.values().flatten();
        let has_weights = all().any(|sample| sample.weight != WHOLE_WEIGHT);
        let weight = has_weights.then(|| profile.metric("weight", Unit::Count));
        let has_fractions = all().any(|sample| sample.time % 1_000 != 0);
        let unit = if has_fractions { Unit::Nanoseconds } else { Unit::Microseconds };
        let has_lengths = self.threads.values().any(|samples| samples.len() > 1);
        let time = has_lengths.then(|| profile.declare(Metric::time(unit, Measure::WallTime)));
        let count = profile.declare(Metric::samples());
        let thousandths: Vec<i128> = all().map(|sample| sample.weight.into()).collect();
        let mut weights = round_keeping_total(&thousandths, WHOLE_WEIGHT.into()).into_iter();

        let mut values = Vec::new();
        for (key, samples) in &self.threads {
            let thread = threads.intern(key, profile);
            for (index, sample) in samples.iter().enumerate() {
                let end = samples.get(index + 1).unwrap_or(sample).time;
                let length = end.checked_sub(sample.time).ok_or_else(Error::overflow)?;
                values.clear();
                values.extend(weight.zip(weights.next()));
                values.extend(time.map(|time| (time, length / unit.nanoseconds().unwrap_or(1))));
                values.push((count, 1));
                let node = placed[sample.frame];
                profile.add_at(SampleKey::new(node.stack, thread), sample.time, &values)?;
                if !node.is_whole {
                    profile.warn(tree::missing_node().at(position));
                }
            }
        }
        Ok(())
    }
}
