//! Reading the entries that are whole, and giving each function a frame.

use std::ops::Range;

use super::entry::{Caller, Calls, Entry, Figures, Key, marks_sampling};
use super::marshal::{Stop, Unmarshaller, Value};
use crate::base::error::{Error, Position, Result};
use crate::base::text::from_bytes;
use crate::base::warning::Warning;
use crate::model::{FrameId, Id, Interner, ProfileBuilder, Symbol, Table, id};

/// The last bytes of a whole file: the end of the last entry's callers, and that of all entries.
const ENDING: &[u8] = b"00";
/// Keys are quicker to look up this many at a time.
const KEYS_AT_ONCE: usize = 256;

id!(
    /// One place where the file has a key.
    pub(super) Mention
);
id!(KeyId);

/// What is kept of an entry.
pub(super) struct Row {
    pub(super) position: Position,
    pub(super) key: Mention,
    pub(super) figures: Figures,
    callers: Range<usize>,
}

/// All entries are needed before any is added, since the last says what the counts are of.
#[derive(Default)]
pub(super) struct Statistics {
    pub(super) rows: Vec<Row>,
    pub(super) is_sampled: bool,
    callers: Vec<(Mention, Calls)>,
    frames: Table<Mention, FrameId>,
}

impl Statistics {
    pub(super) fn read(bytes: &[u8], profile: &mut ProfileBuilder) -> Result<Self> {
        let mut data =
            Unmarshaller::in_dictionary(bytes, profile.budget().clone()).ok_or_else(|| {
                Error::malformed("this is no marshalled dictionary").at(Position::Byte(0))
            })?;
        let mut reader = Reader { profile, statistics: Self::default(), keys: Keys::default() };
        reader.read_entries(&mut data)?;
        reader.look_up_keys().map_err(|error| error.at(data.position()))?;
        Ok(reader.statistics)
    }

    pub(super) fn callers(&self, row: &Row) -> &[(Mention, Calls)] {
        &self.callers[row.callers.clone()]
    }

    pub(super) fn frame(&self, key: Mention) -> FrameId {
        self.frames[key]
    }
}

#[derive(Default)]
struct Keys<'a> {
    /// The latest mentions, which have no frame yet.
    waiting: Vec<Key<'a>>,
    distinct: Table<KeyId, Key<'a>>,
    index: Interner<KeyId>,
    frames: Table<KeyId, FrameId>,
}

struct Reader<'a, 'p> {
    profile: &'p mut ProfileBuilder,
    statistics: Statistics,
    keys: Keys<'a>,
}

impl<'a> Reader<'a, '_> {
    fn read_entries(&mut self, data: &mut Unmarshaller<'a>) -> Result<()> {
        let has_ending = data.rest().ends_with(ENDING);
        loop {
            let position = data.position();
            let last_warning = match data.next_entry() {
                Ok(Some([key, _])) if marks_sampling(data, key) => {
                    self.statistics.is_sampled = true;
                    continue;
                }
                Ok(Some(pair)) => {
                    self.add(data, pair, position).map_err(|error| error.at(position))?;
                    continue;
                }
                Ok(None) if data.rest().trim_ascii().is_empty() => return Ok(()),
                Ok(None) if data.rest().contains(&0) => {
                    Warning::skipped("skipped data after the end of the statistics")
                }
                Ok(None) => Warning::surrounding("skipped text after the end of the statistics"),
                Err(Stop::CutOff) if has_ending => {
                    Warning::skipped("skipped the rest, as an object runs past the end of the file")
                }
                Err(Stop::CutOff) => {
                    Warning::cut_off("the file is cut off; kept the complete functions")
                }
                Err(Stop::Malformed(cause)) => {
                    Warning::skipped(format!("skipped the rest, as {cause}"))
                }
                Err(Stop::OverLimit(error)) => return Err(error.at(position)),
            };
            self.profile.warn(last_warning.at(position));
            return Ok(());
        }
    }

    fn add(
        &mut self,
        data: &Unmarshaller<'a>,
        pair: [Value<'a>; 2],
        position: Position,
    ) -> Result<()> {
        let Some(Entry { key, figures, callers }) = Entry::of(data, pair) else {
            let warning = Warning::skipped("skipped an entry that is no function's figures");
            self.profile.warn(warning.at(position));
            return Ok(());
        };
        if key.is_invented() && figures.own == 0.0 {
            return Ok(());
        }
        let key = self.mention(key)?;
        let start = self.statistics.callers.len();
        for pair in data.items(callers).chunks_exact(2) {
            match Caller::of(data, pair[0], pair[1]) {
                Some(Caller { key, calls }) if !key.is_invented() => {
                    let key = self.mention(key)?;
                    self.profile.budget().reserve(&mut self.statistics.callers, 1)?;
                    self.statistics.callers.push((key, calls));
                }
                passed_over => {
                    // Many entries can refer to one long list, so even this much work is counted.
                    self.profile.budget().hold(size_of::<Caller<'_>>())?;
                    if passed_over.is_none() {
                        let warning = Warning::skipped("skipped a caller that is malformed");
                        self.profile.warn(warning.at(position));
                    }
                }
            }
        }
        let callers = start..self.statistics.callers.len();
        self.profile.budget().reserve(&mut self.statistics.rows, 1)?;
        self.statistics.rows.push(Row { position, key, figures, callers });
        Ok(())
    }

    fn mention(&mut self, key: Key<'a>) -> Result<Mention> {
        if self.keys.waiting.len() == KEYS_AT_ONCE {
            self.look_up_keys()?;
        }
        self.keys.waiting.push(key);
        Ok(Mention::from_index(self.statistics.frames.len() + self.keys.waiting.len() - 1))
    }

    fn look_up_keys(&mut self) -> Result<()> {
        let Keys { waiting, distinct, index, frames } = &mut self.keys;
        // A reference of five bytes can stand for any key, so the file counts as if spelled out.
        let sizes = waiting.iter().map(|key| size_of::<Key<'_>>() + key.text_bytes());
        self.profile.budget().hold(sizes.fold(0, usize::saturating_add))?;
        index.expect(waiting.iter(), |id| distinct[id].peek());
        let known = distinct.len();
        let ids: Vec<KeyId> = waiting.drain(..).map(|key| index.intern(distinct, key)).collect();
        let new = distinct.values().skip(known);
        self.profile.expect(new.clone().flat_map(Key::texts));
        for key in new {
            let (name, file) = (key.name(), from_bytes(key.file));
            frames.push(self.profile.frame(Symbol::script(&name, &file, key.line)));
        }
        for id in ids {
            self.statistics.frames.push(frames[id]);
        }
        Ok(())
    }
}
