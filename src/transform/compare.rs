//! Two profiles as one, with a metric for each.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::matching::{match_functions, match_threads};
use super::metric_matching::{Column, MetricLists};
use super::reshape::min_percent;
use crate::base::error::{Error, Result};
use crate::model::{
    FunctionId, Measure, Metric, MetricId, MetricSum, Origin, Profile, ProfileBuilder, Site,
    Symbol, Table, ThreadId, ThreadRoots, Topology,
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
    /// Whether each function changed by more than noise, where several runs have shown the noise.
    pub(crate) beyond_noise: Option<Table<FunctionId, bool>>,
    /// What a gate found, in one line.
    pub(crate) verdict: Option<String>,
}

/// The runs of both sides as one profile, with a metric for each run.
pub(crate) struct Runs {
    pub(crate) profile: Profile,
    /// The metrics of the old runs, and those of the new.
    pub(crate) metrics: [Vec<MetricId>; 2],
}

/// Brings the default metrics of two profiles to one name and unit. Returns what was assumed.
pub(crate) fn align_metrics(old: &mut Profile, new: &mut Profile) -> Result<Vec<String>> {
    let notes = if old.about.has_no_unit { assume_unit(old, new) } else { assume_unit(new, old) };
    let notes = Vec::from_iter(notes);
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

/// Takes counts with no unit to be of the other profile's metric, and returns a note if it did.
fn assume_unit(profile: &mut Profile, other: &Profile) -> Option<String> {
    let own = &mut profile.metrics[profile.default_metric];
    let others = other.default_metric();
    if !profile.about.has_no_unit || own.name == others.name {
        return None;
    }
    *own = Metric { total: own.total, magnitude: own.magnitude, ..others.clone() };
    Some(format!("One side's counts have no unit, and are taken as {others}"))
}

impl Overlay {
    /// The profiles' metrics must have been through [`align_metrics`].
    pub(crate) fn new(sides: [Profile; 2], notes: Vec<String>) -> Result<Self> {
        let metric = sides[1].default_metric().clone();
        let mut builder = ProfileBuilder::new();
        let after = builder.metric("after", metric.unit);
        let before = builder.metric("before", metric.unit);
        let [old_functions, new_functions] = match_functions(&sides)
            .map(|symbols| symbols.into_values().map(|it| builder.function(it)).collect());
        let [old_threads, new_threads] = match_threads(&sides, &mut builder);
        builder.about().thread_roots = ThreadRoots::ByCommand;
        builder.about().history = sides[1].about.history.clone();
        let [old, new] = sides;
        add_as_metric(&mut builder, before, old, old_functions, old_threads)?;
        add_as_metric(&mut builder, after, new, new_functions, new_threads)?;
        let profile = builder.finish()?;
        Ok(Self { profile, before, after, metric, notes, beyond_noise: None, verdict: None })
    }

    /// Folds into its parent each subtree that is small on both sides. There must be no call graph.
    pub(crate) fn pruned(self, percent: Option<f64>) -> Result<Self> {
        let Some(percent) = percent else { return Ok(self) };
        let profile = min_percent(self.profile, percent, &[self.before, self.after])?;
        Ok(Self { profile, ..self })
    }

    /// Records that these functions alone changed by more than noise. Pruning must come first.
    pub(crate) fn set_beyond_noise<'a>(&mut self, functions: impl Iterator<Item = Symbol<'a>>) {
        let functions: HashSet<Symbol<'_>> = functions.map(without_origin).collect();
        let marks = self.profile.symbols().map(|(_, it)| functions.contains(&without_origin(it)));
        self.beyond_noise = Some(marks.collect());
    }

    /// New minus old, as one signed metric.
    pub(crate) fn difference(&self) -> Result<Profile> {
        let mut builder = ProfileBuilder::new();
        let metric = builder.metric(&self.metric.name, self.metric.unit);
        let translation = builder.translate(&self.profile);
        let stacks = builder.copy_stacks(&self.profile, &translation);
        let samples = &self.profile.samples;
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

impl Runs {
    /// `sums` are the sums of each side's runs, after [`align_metrics`]. Functions are matched as
    /// an [`Overlay`] of those matches them.
    pub(crate) fn new(sums: &[Profile; 2], runs: [Vec<Profile>; 2]) -> Result<Self> {
        let unit = sums[1].default_metric().unit;
        let shown = match_functions(sums);
        let mut builder = ProfileBuilder::new();
        let mut metrics = [Vec::new(), Vec::new()];
        for (side, runs) in runs.into_iter().enumerate() {
            let in_sum = sums[side].symbols().map(|(id, it)| (without_origin(it), shown[side][id]));
            let in_sum: HashMap<Symbol<'_>, Symbol<'_>> = in_sum.collect();
            for (number, run) in runs.into_iter().enumerate() {
                let metric = builder.metric(&format!("run {number} of side {side}"), unit);
                let functions = run.symbols().map(|(_, symbol)| {
                    builder.function(in_sum.get(&without_origin(symbol)).copied().unwrap_or(symbol))
                });
                let functions = functions.collect();
                let threads = Table::filled(ThreadId::default(), run.threads.len());
                add_as_metric(&mut builder, metric, run, functions, threads)?;
                metrics[side].push(metric);
            }
        }
        Ok(Self { profile: builder.finish()?, metrics })
    }
}

/// A symbol as a key. Where its name came from is no part of what a function is.
fn without_origin(symbol: Symbol<'_>) -> Symbol<'_> {
    Symbol { origin: Origin::default(), ..symbol }
}

/// Adds a profile's default metric as `metric`, given what its functions and threads become.
fn add_as_metric(
    builder: &mut ProfileBuilder,
    metric: MetricId,
    mut profile: Profile,
    functions: Table<FunctionId, FunctionId>,
    threads: Table<ThreadId, ThreadId>,
) -> Result<()> {
    let target = &builder.so_far().metrics[metric];
    profile.redefine_metrics(&[MetricSum {
        metric: Metric::new(&target.name, target.unit, Measure::Unstated),
        sources: vec![profile.default_metric],
    }])?;
    forget_overlapping_costs(&mut profile, &functions)?;
    let mut translation = builder.translate_with(&profile, functions);
    translation.threads = threads;
    // Running lines move with every edit.
    for (id, frame) in profile.frames.iter() {
        let function = translation.functions[frame.function];
        translation.frames[id] = builder.frame_at(function, Site::of_kind(frame.kind));
    }
    builder.absorb_translated(&mut profile, &translation)
}

/// The inclusive costs of functions that become one add up only if none runs within another.
/// `functions` gives the function that each of the profile's becomes.
pub(super) fn forget_overlapping_costs(
    profile: &mut Profile,
    functions: &Table<FunctionId, FunctionId>,
) -> Result<()> {
    if profile.graph.inclusive.is_empty() {
        return Ok(());
    }
    let mut groups: BTreeMap<FunctionId, Vec<FunctionId>> = BTreeMap::new();
    functions.iter().for_each(|(member, &group)| groups.entry(group).or_default().push(member));
    groups.retain(|_, members| members.len() > 1);
    // A flat table does not say who calls whom, so any of its groups may overlap.
    if !groups.is_empty() && !profile.graph.calls.is_empty() {
        let graph = Topology::of(profile)?;
        let mut steps_left = MOST_SEARCH_STEPS;
        groups.retain(|&group, members| {
            may_reach(&graph, members, |callee| functions[callee] == group, &mut steps_left)
        });
    }
    profile.graph.inclusive.retain(|function| !groups.contains_key(&functions[function]));
    Ok(())
}

/// Whether calls lead from any of `starts` to a target, or the search runs out of steps.
fn may_reach(
    graph: &Topology<'_>,
    starts: &[FunctionId],
    is_target: impl Fn(FunctionId) -> bool,
    steps_left: &mut u32,
) -> bool {
    let mut pending: Vec<_> = starts.iter().map(|&function| graph.node(function)).collect();
    let mut seen = HashSet::new();
    while let Some(caller) = pending.pop() {
        for callee in graph.outgoing[caller].iter().map(|&edge| graph.edges[edge].callee) {
            if is_target(graph.function(callee)) || *steps_left == 0 {
                return true;
            }
            *steps_left -= 1;
            pending.extend(seen.insert(callee).then_some(callee));
        }
    }
    false
}
