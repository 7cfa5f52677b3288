//! Reading the entries that are whole.

use std::ops::Range;

use super::entry::{Caller, Calls, Entry, Figures, Key, marks_sampling};
use super::keys::{Keys, Mention};
use super::marshal::{Stop, Unmarshaller, Value};
use crate::base::budget::Budget;
use crate::base::error::{Error, Position, Result};
use crate::base::relay::Relay;
use crate::base::warning::{Warning, Warnings};
use crate::model::{FrameId, Id, ProfileBuilder, Table};

/// The last bytes of a whole file: the end of the last entry's callers, and that of all entries.
const ENDING: &[u8] = b"00";
/// What is fetched to look up this many keys should fit a core's own cache.
const KEYS_AT_ONCE: usize = 768;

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
    pub(super) fn read(bytes: &[u8], jobs: usize, profile: &mut ProfileBuilder) -> Result<Self> {
        let budget = profile.budget().clone();
        let mut data = Unmarshaller::in_dictionary(bytes, budget.clone()).ok_or_else(|| {
            Error::malformed("this is no marshalled dictionary").at(Position::Byte(0))
        })?;
        let (statistics, warnings) = std::thread::scope(|scope| {
            let mut reader = Reader {
                statistics: Self::default(),
                warnings: Warnings::default(),
                keys: Relay::scoped(Keys::new(profile), jobs, scope),
                waiting: Vec::new(),
                mentions: 0,
                budget,
            };
            let outcome = reader.read_entries(&mut data).and_then(|()| reader.pass_on());
            let keys = reader.keys.finish(outcome).map_err(|error| error.at(data.position()))?;
            Ok::<_, Error>((
                Self { frames: keys.into_frames(), ..reader.statistics },
                reader.warnings,
            ))
        })?;
        warnings.into_vec().into_iter().for_each(|warning| profile.warn(warning));
        Ok(statistics)
    }

    pub(super) fn callers(&self, row: &Row) -> &[(Mention, Calls)] {
        &self.callers[row.callers.clone()]
    }

    pub(super) fn frame(&self, key: Mention) -> FrameId {
        self.frames[key]
    }
}

struct Reader<'a, 'p> {
    statistics: Statistics,
    warnings: Warnings,
    keys: Relay<Keys<'a, 'p>>,
    /// The latest keys, which are still to be passed on.
    waiting: Vec<Key<'a>>,
    mentions: usize,
    budget: Budget,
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
            self.warnings.push(last_warning.at(position));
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
            self.warnings.push(warning.at(position));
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
                    self.budget.reserve(&mut self.statistics.callers, 1)?;
                    self.statistics.callers.push((key, calls));
                }
                passed_over => {
                    // Many entries can refer to one long list, so even this much work is counted.
                    self.budget.hold(size_of::<Caller<'_>>())?;
                    if passed_over.is_none() {
                        let warning = Warning::skipped("skipped a caller that is malformed");
                        self.warnings.push(warning.at(position));
                    }
                }
            }
        }
        let callers = start..self.statistics.callers.len();
        self.budget.reserve(&mut self.statistics.rows, 1)?;
        self.statistics.rows.push(Row { position, key, figures, callers });
        Ok(())
    }

    fn mention(&mut self, key: Key<'a>) -> Result<Mention> {
        if self.waiting.len() == KEYS_AT_ONCE {
            self.pass_on()?;
        }
        self.waiting.push(key);
        self.mentions += 1;
        Ok(Mention::from_index(self.mentions - 1))
    }

    fn pass_on(&mut self) -> Result<()> {
        // A reference of five bytes can stand for any key, so the file counts as if spelled out.
        let sizes = self.waiting.iter().map(|key| size_of::<Key<'_>>() + key.text_bytes());
        self.budget.hold(sizes.fold(0, usize::saturating_add))?;
        self.keys.send(std::mem::replace(&mut self.waiting, Vec::with_capacity(KEYS_AT_ONCE)))
    }
}
