//! Lining two profiles up, so that what is the same code in both is the same function.

use std::collections::{BTreeMap, BTreeSet};

use super::merge::shared_default;
use crate::error::{Error, Result};
use crate::formats::folded::safe_label;
use crate::model::{
    FunctionId, Metric, MetricId, MetricRecipe, Origin, Profile, ProfileBuilder, Site, StackId,
    Symbol, Table, Thread, ThreadId, ThreadRoots,
};
use crate::output::labels::{self, thread_name};

/// Two profiles as two metrics of one. The default is `after`.
pub(crate) struct Comparison {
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
        notes.push(format!("Folded counts have no unit, and are taken as {others}"));
        (own.name, own.unit) = (others.name.clone(), others.unit);
    }
    let Metric { name, unit, .. } = shared_default(old, new)?;
    for profile in [old, new] {
        let recipe = |id| MetricRecipe {
            name: profile.metrics[id].name.clone(),
            unit: profile.metrics[id].unit,
            sources: vec![id],
        };
        let mut recipes =
            vec![MetricRecipe { name: name.clone(), unit, ..recipe(profile.default_metric) }];
        // Estimating stacks can need the call counts.
        recipes.extend(
            profile.calls_metric().filter(|&calls| calls != profile.default_metric).map(recipe),
        );
        profile.redefine_metrics(&recipes)?;
    }
    Ok(notes)
}

impl Comparison {
    /// The profiles' metrics must have been through [`align_metrics`].
    pub(crate) fn new(sides: [Profile; 2], notes: Vec<String>) -> Result<Self> {
        let (metric, mut builder) = (sides[1].default_metric().clone(), ProfileBuilder::new());
        let [after, before] = ["after", "before"].map(|name| builder.metric(name, metric.unit));
        let (functions, roots) = (match_functions(&sides, &mut builder), Roots::of(&sides));
        builder.about().thread_roots = ThreadRoots::ByCommand;
        for ((mut side, functions), name) in
            sides.into_iter().zip(functions).zip(["before", "after"])
        {
            side.redefine_metrics(&[MetricRecipe {
                name: name.to_owned(),
                unit: metric.unit,
                sources: vec![side.default_metric],
            }])?;
            let mut translation = builder.translate_with(&side, functions);
            // Running lines move with every edit.
            for (id, frame) in side.frames.iter() {
                translation.frames[id] = builder
                    .frame_at(translation.functions[frame.function], Site::of_kind(frame.kind));
            }
            let threads: Table<ThreadId, _> = side
                .threads
                .values()
                .map(|thread| roots.thread(thread_name(thread), &mut builder))
                .collect();
            let mut places = Table::filled((StackId::ROOT, None), side.stacks.len());
            for (stack, node) in side.stacks.iter() {
                let (parent, thread) = places[node.parent];
                places[stack] = match roots.written_as_frame(&side, stack) {
                    Some(name) => (StackId::ROOT, Some(roots.thread(name, &mut builder))),
                    None => (builder.stack(parent, translation.frames[node.frame]), thread),
                };
            }
            let target = builder.metric(name, metric.unit);
            for (key, weight) in side.samples.weights(side.default_metric) {
                let (stack, thread) = places[key.stack];
                builder.add_sample(
                    stack,
                    thread.unwrap_or(threads[key.thread]),
                    &[(target, weight)],
                )?;
            }
            builder.copy_graph(&side, &translation)?;
        }
        Ok(Self { profile: builder.finish()?, before, after, metric, notes })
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
        builder.redefine_metrics(&[MetricRecipe {
            name: self.metric.name.clone(),
            unit: self.metric.unit,
            sources: vec![metric],
        }])?;
        builder.finish()
    }
}

/// The name as folded text would have it, so that a saved baseline matches its source.
fn plain_name(symbol: &Symbol<'_>) -> String {
    safe_label(&Symbol { name: symbol.bare_name(), ..*symbol }.display_name())
}

/// One function of the builder for each name and file, placed where the new profile has it.
fn match_functions(
    sides: &[Profile; 2],
    builder: &mut ProfileBuilder,
) -> [Table<FunctionId, FunctionId>; 2] {
    // A frame of a saved baseline is best understood as the function that has that very label.
    let mut by_label = BTreeMap::new();
    for side in sides {
        let labels = labels::of_functions(side);
        let scripts = side.symbols().filter(|(_, symbol)| symbol.origin == Origin::Script);
        by_label.extend(scripts.map(|(id, symbol)| (safe_label(&labels[id]), symbol)));
    }
    let symbols = sides.each_ref().map(|side| {
        let source = |symbol: &Symbol<'_>| {
            (symbol.origin == Origin::AsWritten).then(|| by_label.get(&safe_label(symbol.name)))?
        };
        side.symbols()
            .map(|(_, symbol)| source(&symbol).map_or(symbol, |&source| source))
            .collect::<Vec<_>>()
    });

    // Labels of native code leave the file out, and so do most recordings of it.
    let is_fileless =
        |symbol: &&Symbol<'_>| symbol.file.is_empty() && symbol.origin != Origin::Script;
    let fileless: BTreeSet<String> =
        symbols.iter().flatten().filter(is_fileless).map(plain_name).collect();
    let key = |symbol: &Symbol<'_>| {
        let name = plain_name(symbol);
        let is_fileless =
            symbol.file.is_empty() || symbol.origin == Origin::Native && fileless.contains(&name);
        (name, if is_fileless { String::new() } else { safe_label(symbol.file) })
    };
    let mut shown = BTreeMap::new();
    for side in &symbols {
        let mut own: BTreeMap<_, Symbol<'_>> = BTreeMap::new();
        for symbol in side {
            let origin =
                if symbol.origin == Origin::AsWritten { Origin::Script } else { symbol.origin };
            let is_ambiguous = own.get(&key(symbol)).is_some_and(|twin| twin.line != symbol.line);
            let line = if is_ambiguous { 0 } else { symbol.line };
            own.insert(
                key(symbol),
                Symbol { name: symbol.bare_name(), origin, line, column: 0, ..*symbol },
            );
        }
        shown.append(&mut own);
    }
    symbols
        .each_ref()
        .map(|side| side.iter().map(|symbol| builder.function(shown[&key(symbol)])).collect())
}

/// How threads line up. Their ids never matter, and their names only if both sides have them.
struct Roots {
    /// Names that a folded baseline may have as its outermost frames.
    names: BTreeSet<String>,
    are_kept: bool,
}

impl Roots {
    fn of(sides: &[Profile; 2]) -> Self {
        let shows_roots =
            |side: &&Profile| labels::thread_roots(side).values().any(Option::is_some);
        let threads = sides.iter().filter(shows_roots).flat_map(|side| side.threads.values());
        let mut roots = Self {
            names: threads.map(|thread| safe_label(thread_name(thread))).collect(),
            are_kept: false,
        };
        let has_roots = |side: &Profile| {
            shows_roots(&side)
                || side
                    .stacks
                    .iter()
                    .any(|(stack, _)| roots.written_as_frame(side, stack).is_some())
        };
        roots.are_kept = sides.iter().all(has_roots);
        roots
    }

    /// The name of the thread, if this stack is an outermost frame that stands for one.
    fn written_as_frame<'a>(&self, side: &'a Profile, stack: StackId) -> Option<&'a str> {
        let symbol = side.symbol(side.leaf_function(stack));
        if side.stacks.node(stack).parent != StackId::ROOT || symbol.origin != Origin::AsWritten {
            return None;
        }
        // We write `worker [7/9]`, py-spy `thread (9): worker`, and FlameGraph's scripts `worker-7/9`.
        let is_ids = |text: &str| text.split('/').all(|id| id.parse::<i64>().is_ok() || id == "?");
        let ours = || {
            symbol
                .name
                .strip_suffix(']')?
                .rsplit_once(" [")
                .filter(|(_, ids)| is_ids(ids))
                .map(|(name, _)| name)
        };
        let flame_graphs = || {
            symbol
                .name
                .rsplit_once('-')
                .filter(|(_, ids)| ids.contains('/') && is_ids(ids))
                .map(|(name, _)| name)
        };
        let py_spys = || {
            Some(
                symbol
                    .name
                    .strip_prefix("thread (")?
                    .split_once(')')?
                    .1
                    .strip_prefix(": ")
                    .unwrap_or("thread"),
            )
        };
        let known = self.names.contains(&safe_label(symbol.name)).then_some(symbol.name);
        known.or_else(ours).or_else(py_spys).or_else(flame_graphs)
    }

    fn thread(&self, name: &str, builder: &mut ProfileBuilder) -> ThreadId {
        if self.are_kept {
            builder.thread(Thread::named(safe_label(name)))
        } else {
            ThreadId::default()
        }
    }
}
