//! Self and inclusive cost per source line.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};

use super::Cost;
use super::tally::Tally;
use crate::base::error::{Error, Result};
use crate::model::{FrameId, FunctionId, MetricId, Profile, Topology};

/// A line of a file, and the frames that run it.
pub(crate) struct SourceLine<'a> {
    pub(crate) file: &'a str,
    /// Zero for the part of a function's cost that has no line.
    pub(crate) line: u32,
    /// Several functions share a line if it is in a template, or is inlined.
    pub(crate) functions: Vec<FunctionId>,
    frames: Vec<FrameId>,
}

/// What becomes of a line that several functions run.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SharedLines {
    Joined,
    Apart,
}

/// The lines that the wanted functions run, in order of file and line.
pub(crate) fn of_functions<'a>(
    profile: &'a Profile,
    wanted: &[FunctionId],
    shared: SharedLines,
) -> Result<Vec<SourceLine<'a>>> {
    if profile.frames.ids().all(|frame| profile.running_line(frame) == 0) {
        return Err(Error::unsupported(
            "costs by line need the lines that were running, and this input has none \
             (for perf, compile with `-g` and give perf.data, or add `-F +srcline` to `perf script`; \
             for hotshot, record with `lineevents=1`)",
        ));
    }
    if profile.default_metric().counts_calls() {
        return Err(Error::unsupported("calls belong to whole functions, and not to lines"));
    }
    let wanted: BTreeSet<FunctionId> = wanted.iter().copied().collect();
    let mut lines = BTreeMap::new();
    for (id, frame) in profile.frames.iter().filter(|(_, it)| wanted.contains(&it.function)) {
        let file = profile.running_file(id);
        let line = profile.running_line(id);
        let is_joined = shared == SharedLines::Joined && !file.is_empty() && line != 0;
        let entry = lines.entry((file, line, (!is_joined).then_some(frame.function)));
        let entry =
            entry.or_insert(SourceLine { file, line, functions: Vec::new(), frames: Vec::new() });
        entry.frames.push(id);
        // Frames are sorted by function.
        if entry.functions.last() != Some(&frame.function) {
            entry.functions.push(frame.function);
        }
    }
    Ok(lines.into_values().collect())
}

/// Works out the costs of some lines, one metric at a time.
pub(crate) struct LineCosts<'a> {
    tally: Tally<'a>,
    /// In a call graph, the cost of the calls that each line makes.
    calls: HashMap<(usize, MetricId), i64>,
    metrics_of_calls: HashSet<MetricId>,
    /// The lines whose calls may lead back to them, so that a sum of those would count twice.
    reentered: HashSet<usize>,
}

impl<'a> LineCosts<'a> {
    pub(crate) fn new(profile: &'a Profile, lines: &[SourceLine<'_>]) -> Result<Self> {
        let mut rows: HashMap<FrameId, usize> = HashMap::new();
        for (row, line) in lines.iter().enumerate() {
            rows.extend(line.frames.iter().map(|&frame| (frame, row)));
        }
        let mut calls = HashMap::new();
        let mut metrics_of_calls = HashSet::new();
        for (call, metric, cost) in profile.graph.calls.iter() {
            metrics_of_calls.insert(metric);
            if let Some(&row) = rows.get(&call.site) {
                let sum: &mut i64 = calls.entry((row, metric)).or_default();
                *sum = sum.saturating_add(cost);
            }
        }
        let mut reentered = HashSet::new();
        if !calls.is_empty() {
            let graph = Topology::of(profile)?;
            for (id, edge) in graph.edges.iter() {
                let may_return =
                    |row: &&usize| graph.is_in_cycle(id) || lines[**row].functions.len() > 1;
                reentered.extend(rows.get(&edge.site).filter(may_return).copied());
            }
        }
        let tally = Tally::new(profile, lines.len(), |frame| rows.get(&frame).copied());
        Ok(Self { tally, calls, metrics_of_calls, reentered })
    }

    /// The cost of each line.
    pub(crate) fn of(&mut self, metric: MetricId) -> Vec<Cost> {
        let has_calls = self.metrics_of_calls.contains(&metric);
        self.tally.costs(metric, |row, own| {
            let is_known = has_calls && !self.reentered.contains(&row);
            let calls = self.calls.get(&(row, metric)).copied();
            is_known.then(|| own.unwrap_or(0).saturating_add(calls.unwrap_or(0)))
        })
    }
}
