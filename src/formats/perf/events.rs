//! Events and their metrics. Each spelling of an event is counted apart while reading; which
//! spellings are one event can only be told once the whole input has been seen.

use std::collections::BTreeMap;

use super::header::Header;
use crate::base::error::Result;
use crate::base::text;
use crate::formats::shared::perf_events::{self, Spelling, interim_metrics};
use crate::input::memo::Memo;
use crate::input::number;
use crate::model::{MetricId, ProfileBuilder};

#[derive(Clone, Default)]
pub(super) struct Events {
    /// The index in `spellings` for the text of an event.
    known: Memo<usize>,
    spellings: Vec<(Spelling, [MetricId; 2])>,
}

impl Events {
    /// Notes a sample at an offset of the input, and gives its values.
    #[inline]
    pub(super) fn count(
        &mut self,
        header: &Header<'_>,
        offset: u64,
        profile: &mut ProfileBuilder,
    ) -> Result<[(MetricId, i64); 2]> {
        let at = self.known.get_or_insert_with(header.event, || {
            let text = text::from_bytes(header.event).into_owned();
            let metrics = interim_metrics(&text, profile);
            self.spellings.push((
                Spelling { text, has_periods: false, samples: 0, stretch: offset..offset },
                metrics,
            ));
            self.spellings.len() - 1
        });
        let (spelling, [weight, samples]) = &mut self.spellings[at];
        let period = header.period.map_or(Ok(None), number::weight)?;
        spelling.has_periods |= period.is_some();
        spelling.samples += 1;
        spelling.stretch.end = offset;
        Ok([(*weight, period.unwrap_or(1)), (*samples, 1)])
    }
}

/// The spellings of all workers, in the order of the input.
fn combine(workers: impl Iterator<Item = Events>) -> Vec<Spelling> {
    let mut all: BTreeMap<String, Spelling> = BTreeMap::new();
    for (more, _) in workers.flat_map(|events| events.spellings) {
        let sum = all.entry(more.text.clone()).or_insert(Spelling { samples: 0, ..more.clone() });
        sum.has_periods |= more.has_periods;
        sum.samples += more.samples;
        sum.stretch =
            sum.stretch.start.min(more.stretch.start)..sum.stretch.end.max(more.stretch.end);
    }
    let mut spellings: Vec<Spelling> = all.into_values().collect();
    spellings.sort_by_key(|spelling| spelling.stretch.start);
    spellings
}

/// Replaces the interim metrics by one for each event, and one for each event's samples.
pub(super) fn name_metrics(
    workers: impl Iterator<Item = Events>,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    perf_events::name_metrics(&combine(workers), profile)
}
