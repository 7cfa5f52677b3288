//! Sums by module, file, thread or label.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::str::FromStr;

use hashbrown::HashMap;
use serde::Serialize;

use super::TopOptions;
use crate::analysis::Cost;
use crate::analysis::report::costs::COST_COLUMNS;
use crate::analysis::report::csv::Sheet;
use crate::analysis::report::labels::metrics_by_key;
use crate::analysis::report::{Column, Costs, Grid};
use crate::analysis::tally::Tally;
use crate::base::error::{Error, Result};
use crate::model::{
    FrameId, LabelSetId, MetricId, Profile, SampleKey, Table, Thread, ThreadId, UNKNOWN, labels,
};
use crate::transform::by_label;

/// The group of the samples that lack the label.
const UNLABELLED: &str = "[no label]";

/// What a [`Top`](super::Top) report sums by.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Grouping {
    /// The binary or library.
    Module,
    /// The source file.
    File,
    /// The thread.
    Thread,
    /// The value of the label with this key. A sample with several values counts for each.
    Label(String),
}

impl FromStr for Grouping {
    type Err = Error;

    /// Takes `module`, `file`, `thread` or `label:KEY`.
    fn from_str(text: &str) -> Result<Self> {
        match (text, text.strip_prefix("label:")) {
            ("module", _) => Ok(Self::Module),
            ("file", _) => Ok(Self::File),
            ("thread", _) => Ok(Self::Thread),
            (_, Some(key)) if !key.is_empty() => Ok(Self::Label(key.to_owned())),
            _ => Err(Error::invalid_argument("expected module, file, thread or label:KEY")),
        }
    }
}

impl Grouping {
    fn noun(&self) -> &str {
        match self {
            Self::Module => "module",
            Self::File => "file",
            Self::Thread => "thread",
            Self::Label(key) => key,
        }
    }
}

/// A module, a file, a thread or a label's value, and what it costs.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct GroupRow<'a> {
    /// Its name. Weight that is in no group is under `[unknown]`, or `[no label]`.
    pub name: String,
    /// Its costs. For a thread or a label, self and inclusive cost are the same.
    #[serde(flatten)]
    pub costs: Costs<'a>,
}

/// The name of the group or groups that each part of a profile is in.
enum Membership {
    Frames(Table<FrameId, String>),
    Threads(Table<ThreadId, Vec<String>>),
    Labels(Table<LabelSetId, Vec<String>>),
}

pub(super) fn rows<'a>(
    profile: &'a Profile,
    grouping: &Grouping,
    options: &TopOptions,
) -> Result<Vec<GroupRow<'a>>> {
    let membership = Membership::of(profile, grouping)?;
    let all = membership.names(profile);
    if all == [UNKNOWN] {
        return Err(Error::unsupported(format!("this input names no {}", grouping.noun())));
    }
    let costs = membership.counter(profile, &all)(profile.default_metric);
    let shown = options.first_rows(all, costs);
    let counter = membership.counter(profile, &shown);
    let costs = Costs::of_rows(profile, &options.metrics(profile), shown.len(), counter)?;
    let row = |(&name, costs): (&&str, _)| GroupRow { name: name.to_owned(), costs };
    Ok(shown.iter().zip(costs).map(row).collect())
}

impl Membership {
    fn of(profile: &Profile, grouping: &Grouping) -> Result<Self> {
        let named = |name: &str| if name.is_empty() { UNKNOWN } else { name }.to_owned();
        Ok(match grouping {
            Grouping::Module => {
                let symbols = profile.frames.values().map(|frame| profile.symbol(frame.function));
                Self::Frames(symbols.map(|symbol| named(symbol.module)).collect())
            }
            Grouping::File => Self::Frames(
                profile.frames.ids().map(|id| named(profile.running_file(id))).collect(),
            ),
            Grouping::Thread => {
                let names = labels::of_threads(profile);
                let name = |(id, thread): (ThreadId, &Thread)| {
                    vec![named(if *thread == Thread::default() { "" } else { &names[id] })]
                };
                Self::Threads(profile.threads.iter().map(name).collect())
            }
            Grouping::Label(key) => {
                by_label::require_key(profile, key)?;
                let values = |set| {
                    let values = by_label::values_in(profile, set, key).map(ToString::to_string);
                    let values: BTreeSet<String> = values.collect();
                    if values.is_empty() {
                        vec![UNLABELLED.to_owned()]
                    } else {
                        Vec::from_iter(values)
                    }
                };
                Self::Labels(profile.label_sets.ids().map(values).collect())
            }
        })
    }

    /// The group of weight that came without samples, and so has no thread or label.
    fn remainder(&self) -> &'static str {
        if matches!(self, Self::Labels(_)) { UNLABELLED } else { UNKNOWN }
    }

    /// The names of all the groups, sorted.
    fn names(&self, profile: &Profile) -> Vec<&str> {
        let mut names: BTreeSet<&str> = match self {
            Self::Frames(names) => names.values().map(String::as_str).collect(),
            Self::Threads(names) => names.values().flatten().map(String::as_str).collect(),
            Self::Labels(names) => names.values().flatten().map(String::as_str).collect(),
        };
        if !matches!(self, Self::Frames(_)) && !profile.graph.own.is_empty() {
            names.insert(self.remainder());
        }
        Vec::from_iter(names)
    }

    /// A function from a metric to the costs of these groups.
    fn counter<'a>(
        &'a self,
        profile: &'a Profile,
        groups: &[&'a str],
    ) -> Box<dyn FnMut(MetricId) -> Vec<Cost> + 'a> {
        let rows: HashMap<&str, usize> = groups.iter().copied().zip(0..).collect();
        let groups_of: Box<dyn Fn(SampleKey) -> &'a [String]> = match self {
            Self::Frames(names) => {
                let row_of = |frame| rows.get(names[frame].as_str()).copied();
                let mut tally = Tally::new(profile, rows.len(), row_of);
                // A call graph does not say how much of a callee's cost stays within a group.
                return Box::new(move |metric| tally.costs(metric, |_, _| None));
            }
            Self::Threads(names) => Box::new(|key| &names[key.thread]),
            Self::Labels(names) => Box::new(|key| &names[key.labels]),
        };
        let mut listed: BTreeMap<MetricId, i64> = BTreeMap::new();
        for (_, metric, cost) in profile.graph.own.iter() {
            *listed.entry(metric).or_default() += cost;
        }
        Box::new(move |metric| {
            let mut sums = vec![0; rows.len()];
            for (key, weight) in profile.samples.weights(metric) {
                let own_rows = groups_of(key).iter().filter_map(|name| rows.get(name.as_str()));
                own_rows.for_each(|&row| sums[row] += weight);
            }
            if let Some(&row) = rows.get(self.remainder()) {
                sums[row] += listed.get(&metric).unwrap_or(&0);
            }
            let rolls_up = !profile.metrics[metric].counts_calls();
            let cost = |sum| Cost { own: Some(sum), inclusive: rolls_up.then_some(sum) };
            sums.into_iter().map(cost).collect()
        })
    }
}

/// Advice for a label that only the samples of another metric have.
pub(super) fn hint(profile: &Profile, grouping: &Grouping) -> Option<String> {
    let Grouping::Label(key) = grouping else { return None };
    let metric = *metrics_by_key(profile).get(key.as_str())?;
    let name = &profile.metrics[metric].name;
    (metric != profile.default_metric)
        .then(|| format!("This metric has no label {key}; --metric {name} has it"))
}

pub(super) fn grid(profile: &Profile, grouping: &Grouping, rows: &[GroupRow<'_>]) -> Grid {
    let whole = [Column::Number("Cost"), Column::Number("%")];
    let (figures, name): (&[Column], Column) = match grouping {
        Grouping::Module => (&COST_COLUMNS, Column::Path("Module")),
        Grouping::File => (&COST_COLUMNS, Column::Path("File")),
        Grouping::Thread => (&whole, Column::Thread("Thread")),
        Grouping::Label(_) => (&whole, Column::Text("Value")),
    };
    let cells = |row: &GroupRow<'_>| {
        let mut cells = row.costs.cells(profile);
        cells.truncate(figures.len());
        cells.push(row.name.clone());
        cells
    };
    Grid {
        title: format!("By {}", grouping.noun()),
        columns: [figures, &[name]].concat(),
        rows: rows.iter().map(cells).collect(),
    }
}

pub(super) fn write_rows(
    profile: &Profile,
    grouping: &Grouping,
    rows: &[GroupRow<'_>],
    sheet: &mut Sheet<'_>,
) -> io::Result<()> {
    sheet.header(&[grouping.noun()], profile)?;
    for row in rows {
        sheet.text(&row.name)?;
        sheet.end_with_costs(&row.costs, profile)?;
    }
    Ok(())
}
