//! Which metrics of several profiles are the same, and which is the default of them all.
//!
//! Every answer is worked out from all the profiles at once, so none depends on their order.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::model::{Id, Measure, Metric, MetricId, MetricSum, Profile, Unit};

/// A metric as one profile has it, without its weight.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Column {
    pub(super) metric: Metric,
    is_default: bool,
}

impl Column {
    pub(super) fn all_of(profile: &Profile) -> Vec<Self> {
        let column = |(id, metric): (MetricId, &Metric)| Self {
            metric: metric.blank(),
            is_default: id == profile.default_metric,
        };
        profile.metrics.iter().map(column).collect()
    }
}

/// The distinct lists of metrics among some profiles, each with the number that have it.
#[derive(Debug, Default)]
pub(super) struct MetricLists(Vec<(Vec<Column>, usize)>);

impl MetricLists {
    /// Counts a profile in, unless its default metric cannot stand with those before it.
    pub(super) fn add(&mut self, columns: &[Column]) -> Result<()> {
        if let Some((_, count)) = self.0.iter_mut().find(|(known, _)| known == columns) {
            *count += 1;
            return Ok(());
        }
        self.require_same_privileges(columns)?;
        self.0.push((columns.to_vec(), 1));
        if self.matching().is_some() {
            return Ok(());
        }
        let error = Namesakes::of(self).refusal(columns);
        self.0.pop();
        Err(error)
    }

    /// Refuses `cycles:u` beside `cycles`, which share a name and count different code.
    fn require_same_privileges(&self, newcomer: &[Column]) -> Result<()> {
        for Column { metric, .. } in newcomer {
            let namesakes = self.columns().filter(|known| known.metric.name == metric.name);
            let mut known = namesakes.filter_map(|known| known.metric.privilege);
            if let Some(own) = metric.privilege
                && let Some(other) = known.find(|&other| other != own)
            {
                return Err(Error::unsupported(format!(
                    "its metric {metric} counts {own}, and the other's {other}; \
                     record both with the same event modifiers"
                )));
            }
        }
        Ok(())
    }

    /// `None` if there are no profiles, or their defaults are unlike, which [`Self::add`] refuses.
    pub(super) fn matching(&self) -> Option<Matching<'_>> {
        let namesakes = Namesakes::of(self);
        let defaults = namesakes.defaults();
        let (default, basis) = if defaults.iter().all(|metric| namesakes.is_in_all(metric)) {
            let first = defaults.iter().min_by_key(|it| it.event.as_ref().unwrap_or(&it.name))?;
            (first.clone(), Basis::SharedMetric)
        } else {
            (sum_of_like_metrics(&defaults)?, Basis::OwnDefaults)
        };
        Some(Matching { namesakes, default, basis })
    }

    fn lists(&self) -> impl Iterator<Item = &[Column]> {
        self.0.iter().map(|(columns, _)| columns.as_slice())
    }

    fn columns(&self) -> impl Iterator<Item = &Column> {
        self.lists().flatten()
    }
}

/// The metric that differently named ones add up to: they must all be times or all be sizes, and
/// none may state something that another contradicts.
fn sum_of_like_metrics(metrics: &[Metric]) -> Option<Metric> {
    let mut units = metrics.iter().map(|metric| metric.unit);
    let unit = units.try_fold(metrics.first()?.unit, Unit::common_with)?;
    let stated: Vec<&Metric> =
        metrics.iter().filter(|it| it.measure != Measure::Unstated).collect();
    let measure = stated.first().map_or(Measure::Unstated, |metric| metric.measure);
    match unit {
        Unit::Count => None,
        // Memory that was allocated and memory that is in use differ only in name.
        Unit::Bytes => (stated.len() <= 1).then(|| Metric::new("bytes", unit, measure)),
        _ => stated.iter().all(|it| it.measure == measure).then(|| Metric::time(unit, measure)),
    }
}

/// The metrics of all the profiles, grouped by the name that they would have in a sum.
struct Namesakes<'a> {
    lists: &'a MetricLists,
    /// The event whose samples are plainly `samples`. Recordings differ in which event comes
    /// first, so among their first events it goes by the alphabet.
    first_event: Option<&'a str>,
    by_name: BTreeMap<String, Vec<&'a Metric>>,
}

impl<'a> Namesakes<'a> {
    fn of(lists: &'a MetricLists) -> Self {
        let metrics = || lists.columns().map(|column| &column.metric);
        let plain_samples = metrics().filter(|metric| metric.name == Metric::SAMPLES);
        let first_event = plain_samples.filter_map(|metric| metric.event.as_deref()).min();
        let mut namesakes = Self { lists, first_event, by_name: BTreeMap::new() };
        for metric in metrics() {
            let name = namesakes.name_of(metric);
            namesakes.by_name.entry(name).or_default().push(metric);
        }
        namesakes
    }

    fn name_of(&self, metric: &Metric) -> String {
        match metric.event.as_deref() {
            None => metric.name.clone(),
            Some(event) if Some(event) == self.first_event => Metric::SAMPLES.to_owned(),
            Some(event) => Metric::samples_of(event).name,
        }
    }

    /// The metric that this one joins. Unlike namesakes stay apart, under names that say why.
    fn target(&self, metric: &Metric) -> Metric {
        let mut name = self.name_of(metric);
        let namesakes = self.by_name.get(&name).map_or(&[][..], Vec::as_slice);
        let convertible =
            || namesakes.iter().filter(|it| it.unit.common_with(metric.unit).is_some());
        let unit =
            convertible().fold(metric.unit, |unit, it| unit.common_with(it.unit).unwrap_or(unit));
        let mut stated: BTreeSet<Measure> = convertible().map(|it| it.measure).collect();
        stated.remove(&Measure::Unstated);
        let measure = match stated.first() {
            Some(&only) if stated.len() == 1 => only,
            _ => metric.measure,
        };
        if stated.len() > 1 {
            name = format!("{name} ({measure})");
        } else if convertible().count() < namesakes.len() {
            name = format!("{name} ({unit})");
        }
        let event = convertible().find_map(|it| it.event.clone());
        let privilege = convertible().find_map(|it| it.privilege);
        Metric { event, privilege, ..Metric::new(&name, unit, measure) }
    }

    /// The distinct metrics that the profiles' defaults join.
    fn defaults(&self) -> Vec<Metric> {
        let mut defaults = Vec::new();
        for column in self.lists.columns().filter(|column| column.is_default) {
            let metric = self.target(&column.metric);
            if !defaults.contains(&metric) {
                defaults.push(metric);
            }
        }
        defaults
    }

    fn is_in_all(&self, target: &Metric) -> bool {
        let joins = |column: &Column| self.target(&column.metric) == *target;
        self.lists.lists().all(|columns| columns.iter().any(joins))
    }

    /// The error for a newcomer whose default is unlike the others', with a metric that all share.
    fn refusal(&self, newcomer: &[Column]) -> Error {
        let own = newcomer.iter().find(|column| column.is_default).unwrap_or(&newcomer[0]);
        let own = self.target(&own.metric);
        let defaults = self.defaults();
        let others = || defaults.iter().filter(|other| **other != own);
        let is_unlike =
            |other: &&Metric| sum_of_like_metrics(&[own.clone(), (*other).clone()]).is_none();
        let other = others().find(is_unlike).or(others().next()).unwrap_or(&own);
        let mut cause = format!("its metric {own} is unlike {other}");
        if own.unit.nanoseconds().and(other.unit.nanoseconds()).is_some() {
            cause += &format!(": one is {} and the other {}", own.measure, other.measure);
        }
        // A metric is chosen by the name that each profile has for it.
        let is_shared = |column: &&Column| {
            let target = self.target(&column.metric);
            let is_same = |it: &Column| {
                it.metric.name == column.metric.name && self.target(&it.metric) == target
            };
            self.lists.lists().all(|columns| columns.iter().any(is_same))
        };
        if let Some(shared) = newcomer.iter().find(is_shared) {
            cause += &format!("; both have the metric `{}`", shared.metric.name);
        }
        Error::unsupported(cause)
    }
}

/// What makes up the default metric of several profiles.
#[derive(PartialEq)]
enum Basis {
    /// Each profile has every other's default, so the first in the alphabet serves for all.
    SharedMetric,
    /// The defaults have different names, but are like each other.
    OwnDefaults,
}

/// How the metrics of several profiles become those of their sum.
pub(super) struct Matching<'a> {
    namesakes: Namesakes<'a>,
    default: Metric,
    basis: Basis,
}

impl Matching<'_> {
    /// The metrics that these columns become, the default first.
    pub(super) fn sums(&self, columns: &[Column]) -> Vec<MetricSum> {
        let mut sums = vec![MetricSum { metric: self.default.clone(), sources: Vec::new() }];
        for (index, column) in columns.iter().enumerate() {
            let metric = self.target(column);
            let source = MetricId::from_index(index);
            match sums.iter_mut().find(|sum| sum.metric.name == metric.name) {
                Some(sum) => sum.sources.push(source),
                None => sums.push(MetricSum { metric, sources: vec![source] }),
            }
        }
        sums
    }

    /// A warning if the default is not that of every profile.
    pub(super) fn choice_of_default(&self) -> Option<Warning> {
        let name = &self.default.name;
        let differ = self.basis == Basis::SharedMetric && self.namesakes.defaults().len() > 1;
        differ.then(|| {
            Warning::note(format!("the inputs differ in their default metric; `{name}` is shown"))
        })
    }

    /// The name of each metric that only some of the profiles have, and the words for how many do.
    pub(super) fn partial_metrics(&self) -> Vec<(String, String)> {
        let mut holders = BTreeMap::<String, usize>::new();
        let mut all = 0;
        for (columns, count) in &self.namesakes.lists.0 {
            all += count;
            for column in columns {
                *holders.entry(self.target(column).name).or_default() += count;
            }
        }
        let partial = holders.into_iter().filter(|&(_, holders)| holders < all);
        partial.map(|(name, holders)| (name, format!("{holders} of the {all} inputs"))).collect()
    }

    fn target(&self, column: &Column) -> Metric {
        if self.basis == Basis::OwnDefaults && column.is_default {
            return self.default.clone();
        }
        let mut metric = self.namesakes.target(&column.metric);
        if self.basis == Basis::OwnDefaults && metric.name == self.default.name {
            metric.name = format!("{} ({})", metric.name, metric.unit);
        }
        metric
    }
}
