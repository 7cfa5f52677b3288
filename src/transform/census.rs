//! Which metrics of several profiles are the same, and which is the default of them all.
//!
//! Every answer is worked out from all the profiles at once, so none depends on their order.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::model::{Id, Metric, MetricId, MetricRecipe, Profile, Unit};

/// A metric as one profile has it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Column {
    name: String,
    unit: Unit,
    is_default: bool,
    /// For `samples`, the event that they are samples of.
    event: Option<String>,
}

impl Column {
    pub(super) fn all_of(profile: &Profile) -> Vec<Self> {
        // It is the one event that has no count of samples under its own name.
        let is_counted_plainly = |name: &&str| {
            !name.ends_with(Metric::SAMPLES)
                && profile.find_metric(&Metric::samples_of(name)).is_none()
        };
        let event = profile.metrics().map(|metric| metric.name.as_str()).find(is_counted_plainly);
        let column = |(id, metric): (MetricId, &Metric)| Self {
            name: metric.name.clone(),
            unit: metric.unit,
            is_default: id == profile.default_metric,
            event: event.filter(|_| metric.name == Metric::SAMPLES).map(str::to_owned),
        };
        profile.metrics.iter().map(column).collect()
    }
}

/// How many profiles there are with each list of metrics.
#[derive(Debug, Default)]
pub(super) struct Census(Vec<(Vec<Column>, usize)>);

impl Census {
    /// Counts a profile in, unless its default metric cannot stand with those before it.
    pub(super) fn add(&mut self, columns: &[Column]) -> Result<()> {
        if let Some((_, count)) = self.0.iter_mut().find(|(known, _)| known == columns) {
            *count += 1;
            return Ok(());
        }
        self.0.push((columns.to_vec(), 1));
        if self.agreement().is_some() {
            return Ok(());
        }
        let error = Naming::of(self).disagreement(columns);
        self.0.pop();
        Err(error)
    }

    /// `None` if there are no profiles, or their defaults are unlike, which [`Self::add`] refuses.
    pub(super) fn agreement(&self) -> Option<Agreement<'_>> {
        let naming = Naming::of(self);
        let defaults = naming.defaults();
        let first = defaults.iter().min_by_key(|metric| naming.rank(metric))?;
        if defaults.iter().all(|metric| naming.is_in_all(&metric.name, metric.unit)) {
            let namesakes = self.columns().filter(|it| naming.is(it, &first.name, first.unit));
            let default = Metric::new(&first.name, finest(first.unit, namesakes.map(|it| it.unit)));
            return Some(Agreement { naming, default, basis: Basis::Name });
        }
        let mut units = defaults.iter().map(|metric| metric.unit);
        let default = match units.try_fold(first.unit, Unit::common_with)? {
            Unit::Count => return None,
            Unit::Bytes => Metric::new("bytes", Unit::Bytes),
            time => Metric::new(Metric::TIME, time),
        };
        Some(Agreement { naming, default, basis: Basis::OwnDefaults })
    }

    fn lists(&self) -> impl Iterator<Item = &[Column]> {
        self.0.iter().map(|(columns, _)| columns.as_slice())
    }

    fn columns(&self) -> impl Iterator<Item = &Column> {
        self.lists().flatten()
    }
}

/// With several perf events, `samples` are those of the first, and the others' are named after
/// their event. Recordings differ in which comes first, so among them it goes by the alphabet.
struct Naming<'a> {
    census: &'a Census,
    /// The events that some profile has beside others.
    events: BTreeSet<&'a str>,
    first_event: Option<&'a str>,
}

impl<'a> Naming<'a> {
    fn of(census: &'a Census) -> Self {
        let mut events = BTreeSet::new();
        for columns in census.lists() {
            let own_first = columns.iter().find_map(|column| column.event.as_deref());
            let counted = |column: &'a Column| Metric::event_in(&column.name);
            for event in columns.iter().filter_map(counted) {
                events.extend([event].into_iter().chain(own_first));
            }
        }
        let firsts = census.columns().filter_map(|column| column.event.as_deref());
        Self { census, first_event: firsts.filter(|event| events.contains(event)).min(), events }
    }

    fn name<'c>(&self, column: &'c Column) -> Cow<'c, str> {
        let event = column.event.as_deref().or(Metric::event_in(&column.name));
        match event.filter(|event| self.events.contains(event)) {
            None => column.name.as_str().into(),
            Some(event) if self.first_event == Some(event) => Metric::SAMPLES.into(),
            Some(event) => Metric::samples_of(event).into(),
        }
    }

    /// The place of a metric in the alphabet, where `samples` stand as their event.
    fn rank<'m>(&'m self, metric: &'m Metric) -> &'m str {
        self.first_event.filter(|_| metric.name == Metric::SAMPLES).unwrap_or(&metric.name)
    }

    fn metric(&self, column: &Column) -> Metric {
        Metric::new(&self.name(column), column.unit)
    }

    /// The distinct defaults.
    fn defaults(&self) -> Vec<Metric> {
        let mut defaults = Vec::new();
        for column in self.census.columns().filter(|column| column.is_default) {
            let metric = self.metric(column);
            if !defaults.contains(&metric) {
                defaults.push(metric);
            }
        }
        defaults
    }

    fn is(&self, column: &Column, name: &str, unit: Unit) -> bool {
        column.unit.common_with(unit).is_some() && self.name(column) == name
    }

    fn is_in_all(&self, name: &str, unit: Unit) -> bool {
        self.census.lists().all(|columns| columns.iter().any(|it| self.is(it, name, unit)))
    }

    /// The units in which each name occurs.
    fn units(&self) -> Units<'a> {
        let mut units = Units::new();
        for column in self.census.columns() {
            let known = units.entry(self.name(column)).or_default();
            known.extend(Some(column.unit).filter(|unit| !known.contains(unit)));
        }
        units
    }

    fn disagreement(&self, newcomer: &[Column]) -> Error {
        let own = newcomer.iter().find(|column| column.is_default).unwrap_or(&newcomer[0]);
        let own = self.metric(own);
        let others = self.defaults().into_iter().filter(|other| *other != own);
        let other = others.min_by_key(|other| other.unit.common_with(own.unit).is_some());
        // `--metric` goes by the name that each profile has for it.
        let is_common = |column: &&Column| {
            let is_same = |it: &Column| {
                it.name == column.name && self.is(it, &self.name(column), column.unit)
            };
            self.census.lists().all(|columns| columns.iter().any(is_same))
        };
        let common = newcomer.iter().find(is_common);
        let advice = common.map(|column| format!("; both have the metric `{}`", column.name));
        let (other, advice) = (other.as_ref().unwrap_or(&own), advice.unwrap_or_default());
        Error::unsupported(format!("its metric {own} is unlike {other}{advice}"))
    }
}

type Units<'a> = BTreeMap<Cow<'a, str>, Vec<Unit>>;

/// The finest of those that measure what `unit` does.
fn finest(unit: Unit, others: impl Iterator<Item = Unit>) -> Unit {
    others.fold(unit, |finest, other| finest.common_with(other).unwrap_or(finest))
}

/// What makes up the default metric of several profiles.
#[derive(PartialEq)]
enum Basis {
    /// Each has every other's default, so the first in the alphabet serves for all.
    Name,
    /// Their defaults have different names, but are all times or all sizes.
    OwnDefaults,
}

pub(super) struct Agreement<'a> {
    naming: Naming<'a>,
    default: Metric,
    basis: Basis,
}

impl Agreement<'_> {
    /// The metrics that a profile's columns become, the default first.
    pub(super) fn recipes(&self, columns: &[Column]) -> Vec<MetricRecipe> {
        let recipe = |Metric { name, unit, .. }| MetricRecipe { name, unit, sources: Vec::new() };
        let (mut recipes, units) = (vec![recipe(self.default.clone())], self.naming.units());
        for (index, column) in columns.iter().enumerate() {
            let target = self.target(column, &units);
            let known = recipes.iter().position(|recipe| recipe.name == target.name);
            let at = known.unwrap_or(recipes.len());
            recipes.extend(known.is_none().then(|| recipe(target)));
            recipes[at].sources.push(MetricId::from_index(index));
        }
        recipes
    }

    pub(super) fn choice_of_default(&self) -> Option<Warning> {
        let name = &self.default.name;
        let differ =
            self.basis == Basis::Name && self.naming.defaults().iter().any(|it| it.name != *name);
        differ.then(|| {
            Warning::note(format!("the inputs differ in their default metric; `{name}` is shown"))
        })
    }

    /// A warning for each metric that only some of the profiles have.
    pub(super) fn gaps(&self) -> Vec<Warning> {
        let (mut holders, mut all) = (BTreeMap::<String, usize>::new(), 0);
        let units = self.naming.units();
        for (columns, count) in &self.naming.census.0 {
            all += count;
            for column in columns {
                *holders.entry(self.target(column, &units).name).or_default() += count;
            }
        }
        let gap = |(name, holders)| {
            Warning::note(format!("the metric `{name}` covers only {holders} of the {all} inputs"))
        };
        holders.into_iter().filter(|&(_, holders)| holders < all).map(gap).collect()
    }

    fn target(&self, column: &Column, units: &Units<'_>) -> Metric {
        let Self { naming, default, basis } = self;
        let is_default = match basis {
            Basis::Name => naming.is(column, &default.name, default.unit),
            Basis::OwnDefaults => column.is_default,
        };
        if is_default {
            return default.clone();
        }
        let name = naming.name(column);
        let namesakes = || units.get(&*name).into_iter().flatten().copied();
        let unit = finest(column.unit, namesakes());
        let is_taken = name == default.name || namesakes().any(|it| it.common_with(unit).is_none());
        Metric::new(&if is_taken { format!("{name} ({unit})").into() } else { name }, unit)
    }
}
