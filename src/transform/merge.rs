//! Adding profiles together.

use std::collections::BTreeMap;

use crate::error::{Error, ErrorKind, Result};
use crate::model::{Clock, Metric, MetricId, MetricRecipe, Profile, ProfileBuilder, Unit};
use crate::warning::Warning;

/// Sums profiles one at a time, in any formats whose default metrics measure the same thing.
///
/// Times are converted to the finest unit among them. The order of adding changes no figure.
#[derive(Debug, Default)]
pub struct Merger {
    sum: Sum,
    /// How many of the profiles had each metric.
    holders: BTreeMap<String, usize>,
    count: usize,
}

#[derive(Debug, Default)]
enum Sum {
    #[default]
    Nothing,
    /// A lone profile is passed on as it is.
    One(Box<Profile>),
    Several(Box<ProfileBuilder>),
}

impl Merger {
    /// A merger that holds nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a profile.
    ///
    /// # Errors
    /// If its default metric is unlike that of the profiles before it, in which case the merger is
    /// unchanged; or if a total overflows.
    pub fn add(&mut self, mut profile: Profile) -> Result<()> {
        let so_far = match &mut self.sum {
            Sum::Nothing => None,
            Sum::One(first) => Some(&mut **first),
            Sum::Several(builder) => Some(builder.so_far_mut()),
        };
        let agree = |so_far: &mut Profile| {
            agree_on_default(so_far, &mut profile);
            shared_default(so_far, &profile)
        };
        let shared = so_far.map(agree).transpose()?;
        self.count += 1;
        for metric in profile.metrics() {
            *self.holders.entry(metric.name.clone()).or_default() += 1;
        }
        let (mut builder, shared) = match (std::mem::take(&mut self.sum), shared) {
            (Sum::One(first), Some(shared)) => {
                let mut builder = ProfileBuilder::like(&first);
                builder.absorb(*first)?;
                (Box::new(builder), shared)
            }
            (Sum::Several(builder), Some(shared)) => (builder, shared),
            _ => {
                self.sum = Sum::One(Box::new(profile));
                return Ok(());
            }
        };
        let ours = recipes(builder.so_far(), &profile, &shared);
        if !ours
            .iter()
            .map(|new| (&new.name, new.unit))
            .eq(builder.so_far().metrics().map(|old| (&old.name, old.unit)))
        {
            builder.redefine_metrics(&ours)?;
        }
        profile.redefine_metrics(&recipes(&profile, builder.so_far(), &shared))?;
        combine_facts(&mut builder, &profile);
        builder.absorb(profile)?;
        self.sum = Sum::Several(builder);
        Ok(())
    }

    /// The sum.
    ///
    /// # Errors
    /// If nothing was added.
    pub fn finish(self) -> Result<Profile> {
        match self.sum {
            Sum::Nothing => {
                Err(Error::new(ErrorKind::Empty, "there is no profile among the inputs"))
            }
            Sum::One(profile) => Ok(*profile),
            Sum::Several(mut builder) => {
                let sum = builder.so_far();
                let is_partial = |(name, holders): &(&String, &usize)| {
                    **holders < self.count
                        && sum.find_metric(name).is_some_and(|id| id != sum.default_metric)
                };
                for (name, holders) in self.holders.iter().filter(is_partial).collect::<Vec<_>>() {
                    builder.warn(Warning::note(format!(
                        "the metric `{name}` covers only {holders} of the {} inputs",
                        self.count
                    )));
                }
                builder.finish()
            }
        }
    }
}

/// Two recordings of the same metrics need not have the same default. They get the one that comes
/// first in the alphabet, whichever of them is given first.
pub(crate) fn agree_on_default(first: &mut Profile, second: &mut Profile) {
    let names = [&*first, &*second].map(|profile| profile.default_metric().name.clone());
    if names[0] == names[1]
        || first.find_metric(&names[1]).is_none()
        || second.find_metric(&names[0]).is_none()
    {
        return;
    }
    let (profile, old, new) = if names[0] < names[1] {
        (second, &names[1], &names[0])
    } else {
        (first, &names[0], &names[1])
    };
    profile.default_metric = profile.find_metric(new).unwrap_or(profile.default_metric);
    // With several perf events, `samples` are those of the default.
    if let Some((plain, other)) =
        profile.find_metric(Metric::SAMPLES).zip(profile.find_metric(&format!("{new} samples")))
    {
        profile.metrics[plain].name = format!("{old} samples");
        profile.metrics[other].name = Metric::SAMPLES.to_owned();
    }
    profile.warnings.push(Warning::note(format!(
        "the inputs differ in their default metric; `{new}` is shown"
    )));
}

/// The metric that two profiles' defaults are summed or compared in.
pub(crate) fn shared_default(ours: &Profile, theirs: &Profile) -> Result<Metric> {
    let first = ours.default_metric();
    let second = theirs.default_metric();
    let name = match first.unit.common_with(second.unit) {
        Some(unit) if first.name == second.name => Some((first.name.as_str(), unit)),
        Some(Unit::Count) | None => None,
        Some(Unit::Bytes) => Some(("bytes", Unit::Bytes)),
        Some(time) => Some((Metric::TIME, time)),
    };
    name.map(|(name, unit)| Metric::new(name, unit)).ok_or_else(|| {
        let common = ours.metrics().find(|metric| theirs.find_metric(&metric.name).is_some());
        let advice = common
            .map(|metric| format!("; both have the metric `{}`", metric.name))
            .unwrap_or_default();
        Error::unsupported(format!("its metric {second} is unlike {first}{advice}"))
    })
}

/// The metrics of `own` as they have to be to meet those of `other`, the default first.
fn recipes(own: &Profile, other: &Profile, shared: &Metric) -> Vec<MetricRecipe> {
    let recipe = |id: MetricId| {
        let Metric { name, unit, .. } =
            if id == own.default_metric { shared } else { &own.metrics[id] };
        let namesake = other.find_metric(name).map_or(*unit, |theirs| other.metrics[theirs].unit);
        let (name, unit) = match unit.common_with(namesake) {
            _ if id == own.default_metric => (name.clone(), *unit),
            Some(finer) if *name != shared.name => (name.clone(), finer),
            _ => (format!("{name} ({unit})"), *unit),
        };
        MetricRecipe { name, unit, sources: vec![id] }
    };
    own.metrics_in_display_order().into_iter().map(recipe).collect()
}

fn combine_facts(builder: &mut ProfileBuilder, profile: &Profile) {
    for warning in profile.warnings() {
        builder.warn(warning.clone());
    }
    let (sum, more) = (builder.about(), &profile.about);
    sum.formats.extend(&more.formats);
    sum.formats.sort_unstable();
    sum.formats.dedup();
    sum.duration =
        sum.duration.zip(more.duration).map(|(first, second)| first.saturating_add(second));
    sum.thread_roots = sum.thread_roots.max(more.thread_roots);
    sum.has_no_unit &= more.has_no_unit;
    // Each recording has a clock of its own, so they follow one another.
    sum.clock = Clock::OrderOnly;
}
