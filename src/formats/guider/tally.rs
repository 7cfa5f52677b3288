//! Weights that are held back until it is known that no better table repeats them.

use std::collections::BTreeMap;

use super::frames::{self, Run};
use super::title::Measure;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::formats::shared::metric_names::metric_named;
use crate::model::{ProfileBuilder, SampleKey, ThreadId};

/// No real backtrace is deeper, so only frames past this count against the limit on repetition.
const USUAL_DEPTH: usize = 2_000;

#[derive(Default)]
pub(super) struct Tally {
    /// In the order of the report, whose first measure is the default.
    measures: Vec<(Measure, BTreeMap<SampleKey, i64>)>,
    unusual_frames: usize,
}

impl Tally {
    pub(super) fn is_empty(&self) -> bool {
        self.measures.is_empty()
    }

    /// The weights of a measure. Asking for them shows that the report has a table of it.
    pub(super) fn weights(&mut self, measure: &Measure) -> Result<&mut BTreeMap<SampleKey, i64>> {
        let at =
            self.measures.iter().position(|(known, _)| known == measure).unwrap_or_else(|| {
                self.measures.push((measure.clone(), BTreeMap::new()));
                self.measures.len() - 1
            });
        limits::METRICS.check(self.measures.len())?;
        Ok(&mut self.measures[at].1)
    }

    /// Adds weight to the stack of a function and its callers, each innermost first.
    pub(super) fn add(
        &mut self,
        (measure, thread): (&Measure, ThreadId),
        [function, callers]: [&[Run]; 2],
        weight: i64,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        if weight == 0 {
            return Ok(());
        }
        let runs = function.iter().chain(callers);
        let stack = frames::stack_of(runs.clone(), profile)?;
        self.unusual_frames += frames::depth(runs).saturating_sub(USUAL_DEPTH);
        limits::STACKS.check(self.unusual_frames)?;
        let sum = self.weights(measure)?.entry(SampleKey::new(stack, thread)).or_default();
        *sum = sum.checked_add(weight).ok_or_else(Error::overflow)?;
        Ok(())
    }

    pub(super) fn add_to(self, profile: &mut ProfileBuilder) -> Result<()> {
        for (measure, weights) in self.measures {
            let metric = profile.declare(metric_named(&measure.name, measure.unit));
            weights
                .into_iter()
                .try_for_each(|(key, weight)| profile.add(key, &[(metric, weight)]))?;
        }
        Ok(())
    }
}
