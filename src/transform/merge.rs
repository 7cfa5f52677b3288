//! Adding profiles together.

use std::collections::BTreeMap;

use super::metric_matching::{Column, MetricLists};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::warning::Warning;
use crate::model::{Clock, Id, MetricId, Profile, ProfileBuilder, Table, Thread, ThreadId};

/// Sums profiles one at a time, in any formats whose default metrics measure the same thing.
///
/// Times are converted to the finest unit among them. The order of adding changes no figure.
#[derive(Debug, Default)]
pub struct Merger {
    state: State,
    lists: MetricLists,
}

#[derive(Debug, Default)]
enum State {
    #[default]
    Nothing,
    /// A lone profile is passed on as it is.
    One(Box<Profile>),
    Several(Box<Sum>),
    /// A profile was only partly added.
    Spoilt,
}

impl Merger {
    /// A merger that holds nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a profile.
    ///
    /// # Errors
    /// If its default metric is unlike those of the profiles before it, in which case the merger is
    /// unchanged; or if the sum passes a limit, after which every call fails.
    pub fn add(&mut self, profile: Profile) -> Result<()> {
        let columns = Column::all_of(&profile);
        self.lists.add(&columns)?;
        let mut sum = match std::mem::replace(&mut self.state, State::Spoilt) {
            State::Nothing => {
                self.state = State::One(Box::new(profile));
                return Ok(());
            }
            State::One(first) => Box::new(Sum::of(*first)?),
            State::Several(sum) => sum,
            State::Spoilt => return Err(spoilt()),
        };
        sum.add(profile, columns)?;
        self.state = State::Several(sum);
        Ok(())
    }

    /// The sum.
    ///
    /// # Errors
    /// If nothing was added, or the sum passes a limit.
    pub fn finish(self) -> Result<Profile> {
        self.finish_with(PartialMetrics::Keep)
    }

    pub(crate) fn finish_with(self, partial: PartialMetrics) -> Result<Profile> {
        let (sum, matching) = match (self.state, self.lists.matching()) {
            (State::One(profile), _) => return Ok(*profile),
            (State::Several(sum), Some(matching)) => (*sum, matching),
            (State::Spoilt, _) => return Err(spoilt()),
            _ => return Err(Error::new(ErrorKind::Empty, "there is no profile among the inputs")),
        };
        let Sum { mut builder, columns, .. } = sum;
        let mut sums = matching.sums(&columns);
        if let Some(warning) = matching.choice_of_default() {
            builder.warn(warning);
        }
        for (name, holders) in matching.partial_metrics() {
            let message = match partial {
                PartialMetrics::Keep => format!("the metric `{name}` covers only {holders}"),
                PartialMetrics::Drop => {
                    sums.retain(|sum| sum.metric.name != name);
                    format!("left out the metric `{name}`, which only {holders} have")
                }
            };
            builder.warn(Warning::note(message));
        }
        builder.redefine_metrics(&sums)?;
        builder.about().events.retain(|event| sums.iter().any(|sum| sum.metric.name == *event));
        builder.finish()
    }
}

/// What becomes of a metric that only some of the profiles have.
#[derive(Clone, Copy)]
pub(crate) enum PartialMetrics {
    Keep,
    /// Divided by the number of all the profiles, its sum would be no mean.
    Drop,
}

fn spoilt() -> Error {
    Error::new(ErrorKind::Limit, "an earlier profile took the sum past a limit")
}

/// The profiles so far. Unequal columns are kept apart, under numbers for names, until it is
/// known which belong together.
#[derive(Debug)]
struct Sum {
    builder: ProfileBuilder,
    /// One for each of the builder's metrics.
    columns: Vec<Column>,
    /// The time of each thread's latest sample.
    latest: BTreeMap<Thread, i64>,
}

impl Sum {
    fn of(first: Profile) -> Result<Self> {
        let mut builder = ProfileBuilder::new();
        builder.keep_order();
        *builder.about() = first.about.clone();
        builder.about().duration = Some(0);
        let mut sum = Self { builder, columns: Vec::new(), latest: BTreeMap::new() };
        let columns = Column::all_of(&first);
        sum.add(first, columns)?;
        Ok(sum)
    }

    fn add(&mut self, mut profile: Profile, columns: Vec<Column>) -> Result<()> {
        let mut clock = profile.about.clock;
        for (id, column) in profile.metrics.ids().zip(columns) {
            let known = self.columns.iter().position(|known| *known == column);
            let index = known.unwrap_or(self.columns.len());
            profile.metrics[id].name = index.to_string();
            if known.is_none() {
                self.builder.declare(profile.metrics[id].blank());
                self.columns.push(column);
            }
            if profile.about.clock == Clock::Intervals(id) {
                clock = Clock::Intervals(MetricId::from_index(index));
            }
        }
        if !self.continues_each_thread(&profile) || clock != self.builder.about().clock {
            self.builder.about().clock = Clock::OrderOnly;
        }
        for warning in profile.warnings() {
            self.builder.warn(warning.clone());
        }
        self.builder.about().merge(&profile.about);
        self.builder.absorb(profile)
    }

    /// Whether each thread's samples come after those that the sum has of it. Where they do not,
    /// the recordings have clocks of their own, and only the order of their samples can be kept.
    fn continues_each_thread(&mut self, profile: &Profile) -> bool {
        let Some(timeline) = &profile.timeline else { return false };
        let mut spans: Table<ThreadId, (i64, i64)> =
            Table::filled((i64::MAX, i64::MIN), profile.threads.len());
        timeline.for_each(|moment| {
            let (first, last) = &mut spans[profile.samples.key(moment.row).thread];
            *first = moment.time.min(*first);
            *last = moment.time.max(*last);
        });
        profile.threads.values().zip(spans.values()).all(|(thread, &(first, last))| {
            self.latest.insert(thread.clone(), last).is_none_or(|latest| latest < first)
        })
    }
}
