//! Weights that are held back until it is known that no better table repeats them.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::base::error::{Error, Result};
use crate::base::warning::{Warning, Warnings};
use crate::model::{Measure, Metric, ProfileBuilder, SampleKey, Unit};

#[derive(Default)]
pub(super) struct Tally {
    /// In the order of the report.
    columns: Vec<(Metric, BTreeMap<SampleKey, i64>)>,
    column_named: HashMap<String, usize>,
    /// The name of a metric whose rows may hold each other, so that its total means nothing.
    overlapping: Option<String>,
    /// What is to be said of these weights if they become the profile.
    caveats: Warnings,
}

impl Tally {
    pub(super) fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    /// The metrics that say what kind of report this is from. Time is in several kinds.
    pub(super) fn kinds(&self) -> impl Iterator<Item = &str> {
        let names = self.columns.iter().map(|(metric, _)| metric.name.as_str());
        names.filter(|&name| name != Metric::TIME)
    }

    /// The weights of a metric. Asking for them shows that the report has a table of it.
    pub(super) fn weights(&mut self, metric: &Metric) -> &mut BTreeMap<SampleKey, i64> {
        let column = *self.column_named.entry_ref(&metric.name).or_insert_with(|| {
            self.columns.push((metric.clone(), BTreeMap::new()));
            self.columns.len() - 1
        });
        &mut self.columns[column].1
    }

    pub(super) fn add(&mut self, metric: &Metric, key: SampleKey, weight: i64) -> Result<()> {
        if weight != 0 {
            let sum = self.weights(metric).entry(key).or_default();
            *sum = sum.checked_add(weight).ok_or_else(Error::overflow)?;
        }
        Ok(())
    }

    pub(super) fn warn(&mut self, caveat: Warning) {
        self.caveats.push(caveat);
    }

    /// Keeps a metric from being the default, since its rows may hold each other.
    pub(super) fn note_overlap(&mut self, metric: &Metric) {
        self.overlapping = Some(metric.name.clone());
    }

    /// The default metric is time that adds up, or else that of the first table.
    pub(super) fn add_to(mut self, profile: &mut ProfileBuilder) -> Result<()> {
        self.columns.sort_by_key(|(metric, _)| {
            (self.overlapping.as_ref() == Some(&metric.name), metric.unit.nanoseconds().is_none())
        });
        for (metric, weights) in self.columns {
            let metric = profile.declare(metric);
            for (key, weight) in weights {
                profile.add(key, &[(metric, weight)])?;
            }
        }
        self.caveats.into_vec().into_iter().for_each(|caveat| profile.warn(caveat));
        Ok(())
    }
}

/// The number of system calls.
pub(super) fn system_calls() -> Metric {
    Metric::new("syscalls", Unit::Count, Measure::Event)
}

/// The time from entering a call to returning from it.
pub(super) fn elapsed_time() -> Metric {
    Metric::time(Unit::Microseconds, Measure::WallTime)
}

/// The number of times that a breakpoint was reached.
pub(super) fn hits() -> Metric {
    Metric::new("hits", Unit::Count, Measure::Event)
}
