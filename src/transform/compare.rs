//! Two profiles as one, with a metric for each.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::matching::{match_functions, match_threads};
use super::metric_matching::{Column, MetricLists};
use super::reshape::min_percent;
use crate::base::error::{Error, Result};
use crate::model::{
    FunctionId, Measure, Metric, MetricId, MetricSum, Profile, ProfileBuilder, Site, Table,
    ThreadRoots, Topology,
};

/// After this many, functions are taken to overlap, so that a comparison stays quick.
const MOST_SEARCH_STEPS: u32 = 50_000_000;

/// Two profiles as two metrics of one. The default is `after`.
#[derive(Clone, Debug)]
pub(crate) struct Overlay {
    pub(crate) profile: Profile,
    pub(crate) before: MetricId,
    pub(crate) after: MetricId,
    /// What both measure.
    pub(crate) metric: Metric,
    /// What had to be assumed.
    pub(crate) notes: Vec<String>,
}

/// Brings the default metrics of two profiles to one name and unit. Returns what was assumed.
pub(crate) fn align_metrics(old: &mut Profile, new: &mut Profile) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    let (unitless, other) =
        if old.about.has_no_unit { (&mut *old, &*new) } else { (&mut *new, &*old) };
    let (own, others) = (&mut unitless.metrics[unitless.default_metric], other.default_metric());
    if unitless.about.has_no_unit && own.name != others.name {
        notes.push(format!("One side's counts have no unit, and are taken as {others}"));
        *own = Metric { total: own.total, magnitude: own.magnitude, ..others.clone() };
    }
    let mut lists = MetricLists::default();
    let columns = [&*old, &*new].map(Column::all_of);
    columns.iter().try_for_each(|columns| lists.add(columns))?;
    let Some(matching) = lists.matching() else { return Ok(notes) };
    for (profile, columns) in [old, new].into_iter().zip(columns) {
        if let Some(warning) = matching.choice_of_default() {
            profile.warnings.push(warning);
        }
        let mut sums = matching.sums(&columns);
        let default = sums[0].metric.name.clone();
        // Estimating stacks can need the call counts.
        sums.retain(|sum| sum.metric.name == default || sum.metric.counts_calls());
        profile.redefine_metrics(&sums)?;
    }
    Ok(notes)
}

impl Overlay {
    /// The profiles' metrics must have been through [`align_metrics`].
    pub(crate) fn new(sides: [Profile; 2], notes: Vec<String>) -> Result<Self> {
        let (metric, mut builder) = (sides[1].default_metric().clone(), ProfileBuilder::new());
        let [after, before] = ["after", "before"].map(|name| builder.metric(name, metric.unit));
        let (functions, threads) =
            (match_functions(&sides, &mut builder)?, match_threads(&sides, &mut builder));
        builder.about().thread_roots = ThreadRoots::ByCommand;
        builder.about().history = sides[1].about.history.clone();
        for (((mut side, functions), threads), name) in
            sides.into_iter().zip(functions).zip(threads).zip(["before", "after"])
        {
            side.redefine_metrics(&[MetricSum {
                metric: Metric::new(name, metric.unit, Measure::Unstated),
                sources: vec![side.default_metric],
            }])?;
            forget_overlapping_costs(&mut side, &functions)?;
            let mut translation = builder.translate_with(&side, functions);
            translation.threads = threads;
            // Running lines move with every edit.
            for (id, frame) in side.frames.iter() {
                translation.frames[id] = builder
                    .frame_at(translation.functions[frame.function], Site::of_kind(frame.kind));
            }
            builder.absorb_translated(&mut side, &translation)?;
        }
        Ok(Self { profile: builder.finish()?, before, after, metric, notes })
    }

    /// Folds into its parent each subtree that is small on both sides. There must be no call graph.
    pub(crate) fn pruned(self, percent: Option<f64>) -> Result<Self> {
        let Some(percent) = percent else { return Ok(self) };
        let profile = min_percent(self.profile, percent, &[self.before, self.after])?;
        Ok(Self { profile, ..self })
    }

    /// New minus old, as one signed metric.
    pub(crate) fn difference(&self) -> Result<Profile> {
        let mut builder = ProfileBuilder::new();
        let metric = builder.metric(&self.metric.name, self.metric.unit);
        let translation = builder.translate(&self.profile);
        let (stacks, samples) =
            (builder.copy_stacks(&self.profile, &translation), &self.profile.samples);
        for (row, key) in samples.rows() {
            let change = samples
                .value(row, self.after)
                .checked_sub(samples.value(row, self.before))
                .ok_or_else(Error::overflow)?;
            builder.add_sample(
                stacks[key.stack],
                translation.threads[key.thread],
                &[(metric, change)],
            )?;
        }
        builder.redefine_metrics(&[MetricSum {
            metric: self.metric.blank(),
            sources: vec![metric],
        }])?;
        builder.finish()
    }
}

/// The inclusive costs of functions that become one add up only if none runs within another.
pub(super) fn forget_overlapping_costs(
    side: &mut Profile,
    functions: &Table<FunctionId, FunctionId>,
) -> Result<()> {
    let mut groups: BTreeMap<FunctionId, Vec<FunctionId>> = BTreeMap::new();
    functions.iter().for_each(|(member, &group)| groups.entry(group).or_default().push(member));
    groups.retain(|_, members| members.len() > 1);
    // A flat table does not say who calls whom.
    if !groups.is_empty() && !side.graph.calls.is_empty() {
        let (graph, mut steps) = (Topology::of(side)?, 0..MOST_SEARCH_STEPS);
        groups.retain(|&group, members| {
            let (mut pending, mut seen) = (members.clone(), HashSet::new());
            while let Some(caller) = pending.pop() {
                for callee in graph.outgoing[caller].iter().map(|&edge| graph.edges[edge].callee) {
                    if functions[callee] == group || steps.next().is_none() {
                        return true;
                    }
                    pending.extend(seen.insert(callee).then_some(callee));
                }
            }
            false
        });
    }
    side.graph.inclusive.retain(|&(function, _), _| !groups.contains_key(&functions[function]));
    Ok(())
}
