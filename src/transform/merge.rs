//! Adding profiles together.

use super::census::{Census, Column};
use crate::base::error::{Error, ErrorKind, Result};
use crate::model::{Clock, Profile, ProfileBuilder};

/// Sums profiles one at a time, in any formats whose default metrics measure the same thing.
///
/// Times are converted to the finest unit among them. The order of adding changes no figure.
#[derive(Debug, Default)]
pub struct Merger {
    state: State,
    census: Census,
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
        self.census.add(&columns)?;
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
        let (Sum { mut builder, columns }, agreement) = match (self.state, self.census.agreement())
        {
            (State::One(profile), _) => return Ok(*profile),
            (State::Several(sum), Some(agreement)) => (*sum, agreement),
            (State::Spoilt, _) => return Err(spoilt()),
            _ => return Err(Error::new(ErrorKind::Empty, "there is no profile among the inputs")),
        };
        let recipes = agreement.recipes(&columns);
        builder.redefine_metrics(&recipes)?;
        builder.about().events.retain(|event| recipes.iter().any(|recipe| recipe.name == *event));
        for warning in agreement.choice_of_default().into_iter().chain(agreement.gaps()) {
            builder.warn(warning);
        }
        builder.finish()
    }
}

fn spoilt() -> Error {
    Error::new(ErrorKind::Limit, "an earlier profile took the sum past a limit")
}

/// Unequal columns are kept apart, under numbers, until it is known which belong together.
#[derive(Debug)]
struct Sum {
    builder: ProfileBuilder,
    /// One for each of the builder's metrics.
    columns: Vec<Column>,
}

impl Sum {
    fn of(first: Profile) -> Result<Self> {
        let mut sum = Self { builder: ProfileBuilder::new(), columns: Vec::new() };
        sum.builder.keep_order();
        let about = sum.builder.about();
        // Each recording has a clock of its own, so they follow one another.
        (about.clock, about.duration, about.has_no_unit) = (Clock::OrderOnly, Some(0), true);
        about.has_labels_only = true;
        let columns = Column::all_of(&first);
        sum.add(first, columns).map(|()| sum)
    }

    fn add(&mut self, mut profile: Profile, columns: Vec<Column>) -> Result<()> {
        for (column, metric) in columns.into_iter().zip(profile.metrics.values_mut()) {
            let known = self.columns.iter().position(|known| *known == column);
            metric.name = known.unwrap_or(self.columns.len()).to_string();
            if known.is_none() {
                self.builder.metric(&metric.name, metric.unit);
                self.columns.push(column);
            }
        }
        for warning in profile.warnings() {
            self.builder.warn(warning.clone());
        }
        let (sum, more) = (self.builder.about(), &profile.about);
        sum.formats.extend(&more.formats);
        sum.formats.sort_unstable();
        sum.formats.dedup();
        sum.events.extend(more.events.iter().cloned());
        sum.events.sort_unstable();
        sum.events.dedup();
        sum.duration = sum.duration.zip(more.duration).map(|(sum, more)| sum.saturating_add(more));
        sum.thread_roots = sum.thread_roots.max(more.thread_roots);
        sum.has_no_unit &= more.has_no_unit;
        sum.has_labels_only &= more.has_labels_only;
        self.builder.absorb(profile)
    }
}
