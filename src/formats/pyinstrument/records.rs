//! The samples of a session, in order: each is a stack from the root, and its seconds.
//!
//! ```text
//! [["MainThread\u0000<thread>\u00001399", "main\u0000app.py\u00001\u0001l5"], 0.00099]
//! ```

use serde::de::Error as _;
use serde_json::value::RawValue;

use super::entry::Entry;
use crate::base::error::Result;
use crate::formats::shared::idle_stacks::IdleStacks;
use crate::input::json::{Json, Record};
use crate::input::memo::{Digest, Memo};
use crate::input::number;
use crate::model::{Clock, Measure, Metric, ProfileBuilder, SampleKey, StackId, Unit};

pub(super) fn read(json: &mut Json<'_>, profile: &mut ProfileBuilder) -> Result<()> {
    let time = profile.declare(Metric::time(Unit::Nanoseconds, Measure::WallTime));
    let samples = profile.declare(Metric::samples());
    profile.about().clock = Clock::Intervals(time);
    let mut parser = Parser::default();
    let mut now = 0_i64;
    json.expect(b'[')?;
    while json.next_element()? {
        let (key, length) = json.with_record(|record| parser.sample(record, profile))?;
        let added = profile.add_at(key, now, &[(time, length), (samples, 1)]);
        added.map_err(|error| error.at(json.position()))?;
        now = now.saturating_add(length);
    }
    profile.note_time(now);
    Ok(())
}

#[derive(Default)]
struct Parser {
    entries: Memo<Entry>,
    idle_stacks: IdleStacks,
}

impl Parser {
    /// The sample's key, and its length in nanoseconds.
    fn sample(
        &mut self,
        record: &Record<'_>,
        profile: &mut ProfileBuilder,
    ) -> serde_json::Result<(SampleKey, i64)> {
        let text = record.text();
        let (entries, seconds): (Vec<&RawValue>, &RawValue) = serde_json::from_str(&text)?;
        let mut key = SampleKey::from(StackId::ROOT);
        for entry in entries {
            key = self.entry(entry.get(), profile)?.on_top_of(key, &mut self.idle_stacks, profile);
        }
        let length = number::decimal(seconds.get().as_bytes(), 9).filter(|&length| length >= 0);
        Ok((key, length.ok_or_else(|| serde_json::Error::custom("a sample has no valid time"))?))
    }

    fn entry(&mut self, json: &str, profile: &mut ProfileBuilder) -> serde_json::Result<Entry> {
        let digest = Digest::of(json.as_bytes());
        if let Some(entry) = self.entries.get(digest) {
            return Ok(entry);
        }
        let entry = Entry::parse(&serde_json::from_str::<String>(json)?, profile);
        self.entries.insert(digest, entry);
        Ok(entry)
    }
}
