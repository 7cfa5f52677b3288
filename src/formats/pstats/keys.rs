//! Giving each key of the file its frame, which takes about as long as decoding the file.

use super::entry::Key;
use crate::base::error::Result;
use crate::base::relay::Consumer;
use crate::base::text::from_bytes;
use crate::model::{FrameId, Interner, ProfileBuilder, Symbol, Table, id};

id!(
    /// One place where the file has a key.
    pub(super) Mention
);
id!(KeyId);

pub(super) struct Keys<'a, 'p> {
    profile: &'p mut ProfileBuilder,
    distinct: Table<KeyId, Key<'a>>,
    index: Interner<KeyId>,
    frames: Table<KeyId, FrameId>,
    mentions: Table<Mention, KeyId>,
}

impl<'p> Keys<'_, 'p> {
    pub(super) fn new(profile: &'p mut ProfileBuilder) -> Self {
        Self {
            profile,
            distinct: Table::default(),
            index: Interner::default(),
            frames: Table::default(),
            mentions: Table::default(),
        }
    }

    pub(super) fn into_frames(self) -> Table<Mention, FrameId> {
        self.mentions.into_values().map(|id| self.frames[id]).collect()
    }
}

impl<'a> Consumer for Keys<'a, '_> {
    type Batch = Vec<Key<'a>>;

    fn consume(&mut self, keys: Vec<Key<'a>>) -> Result<()> {
        let Self { profile, distinct, index, frames, mentions } = self;
        index.expect(keys.iter(), |id| distinct[id].peek());
        let known = distinct.len();
        for key in keys {
            mentions.push(index.intern(distinct, key));
        }
        let new = distinct.values().skip(known);
        profile.expect(new.clone().flat_map(Key::texts));
        for key in new {
            frames.push(profile.frame(Symbol::script(
                &key.name(),
                &from_bytes(key.file),
                key.line,
            )));
        }
        Ok(())
    }
}
