//! From the sums of a file to functions, frames and a call graph.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};

use super::Creator;
use super::events::meaning;
use super::inclusive::add_inclusive_costs;
use super::sums::{Event, EventId, Function, NameId, Place, Row, Sums};
use crate::base::error::{Error, Result};
use crate::base::limits::NameBudget;
use crate::formats::callgrind::{ROOT, UNKNOWN_CALLER};
use crate::formats::shared::metric_names::metric_named;
use crate::input::number;
use crate::model::{
    Call, FrameId, FunctionId, Metric, MetricId, ProfileBuilder, Site, Symbol, UNLISTED,
};

struct Column {
    event: EventId,
    metric: MetricId,
    factor: i64,
    counts_calls: bool,
}

impl Column {
    fn cost(&self, row: &Row) -> Result<i64> {
        row.cost(self.event).checked_mul(self.factor).ok_or_else(Error::overflow)
    }
}

pub(super) fn assemble(sums: &Sums, profile: &mut ProfileBuilder) -> Result<()> {
    let column = |(event, stated): (EventId, &Event)| {
        let meaning = meaning(&stated.name, stated.long_name.as_deref(), sums.creator);
        let metric = profile.declare(metric_named(&meaning.name, meaning.unit));
        let counts_calls = profile.so_far().metrics[metric].counts_calls();
        Column { event, metric, factor: meaning.factor, counts_calls }
    };
    let columns: Vec<Column> = sums.events.iter().map(column).collect();
    let functions = functions(sums, profile)?;
    let mut assembler =
        Assembler { sums, profile, columns, functions, names: NameBudget::default() };
    assembler.own_costs()?;
    let entries = assembler.calls()?;
    let inclusive = assembler
        .columns
        .iter()
        .filter(|it| !it.counts_calls && !sums.events[it.event].is_self_only);
    let metrics: BTreeSet<MetricId> = inclusive.map(|column| column.metric).collect();
    add_inclusive_costs(profile, &metrics, &entries, sums.creator)
}

struct Assembler<'a> {
    sums: &'a Sums,
    profile: &'a mut ProfileBuilder,
    columns: Vec<Column>,
    /// All but those that our writer adds.
    functions: HashMap<Function, FunctionId>,
    names: NameBudget,
}

impl Assembler<'_> {
    fn own_costs(&mut self) -> Result<()> {
        let sums = self.sums;
        let mut has_lines = HashSet::new();
        for (place, row) in &sums.own {
            if let Some(frame) = self.frame(place)? {
                has_lines.insert(self.functions[&place.function]);
                self.add_own(frame, row)?;
            }
        }
        let silent: Vec<FunctionId> =
            self.functions.values().copied().filter(|id| !has_lines.contains(id)).collect();
        for function in silent {
            let frame = self.profile.frame_at(function, Site::default());
            self.add_own(frame, &Row::default())?;
        }
        if self.columns.iter().any(|column| sums.unlisted.cost(column.event) != 0) {
            let frame = self.profile.frame(Symbol::native(UNLISTED));
            self.add_own(frame, &sums.unlisted)?;
        }
        Ok(())
    }

    fn add_own(&mut self, frame: FrameId, row: &Row) -> Result<()> {
        self.columns.iter().try_for_each(|column| {
            self.profile.add_own_cost(frame, column.metric, column.cost(row)?)
        })
    }

    /// Adds the calls, and returns the costs of those that come from our added functions.
    fn calls(&mut self) -> Result<BTreeMap<(MetricId, FunctionId), i64>> {
        let sums = self.sums;
        // We write `calls=1` where nobody counted, and the true counts as an event.
        let is_ours = sums.creator == Creator::Profconv;
        let is_counted = !is_ours && sums.calls.values().any(|row| row.count > 0);
        let counts = is_counted.then(|| self.profile.declare(Metric::calls()));
        let has_count_event = self.columns.iter().any(|column| column.counts_calls);
        let mut entries: BTreeMap<_, i64> = BTreeMap::new();
        for (call, row) in &sums.calls {
            let Some(&callee) = self.functions.get(&call.callee) else { continue };
            let site = self.frame(&call.site)?;
            for column in &self.columns {
                let cost = column.cost(row)?;
                match site {
                    _ if column.counts_calls && (!is_ours || cost == 0) => {}
                    Some(site) => {
                        let is_recursive = self.functions[&call.site.function] == callee;
                        let cost = if is_recursive && !column.counts_calls { 0 } else { cost };
                        self.profile.add_call_cost(Call { site, callee }, column.metric, cost)?;
                    }
                    None => {
                        let sum = entries.entry((column.metric, callee)).or_default();
                        *sum = sum.saturating_add(cost);
                    }
                }
            }
            if let Some((metric, site)) = counts.zip(site).filter(|_| row.count > 0) {
                self.profile.add_call_cost(Call { site, callee }, metric, row.count)?;
                if !has_count_event {
                    let frame = self.profile.frame_at(callee, Site::default());
                    self.profile.add_own_cost(frame, metric, row.count)?;
                }
            }
        }
        Ok(entries)
    }

    fn frame(&mut self, place: &Place) -> Result<Option<FrameId>> {
        let Some(&function) = self.functions.get(&place.function) else { return Ok(None) };
        let file =
            if place.file == place.function.file { "" } else { self.sums.names.text(place.file) };
        self.names.spend(file.len())?;
        self.profile.check_limits()?;
        Ok(Some(self.profile.frame_at(function, Site { file, ..Site::at_line(place.line) })))
    }
}

fn functions(sums: &Sums, profile: &mut ProfileBuilder) -> Result<HashMap<Function, FunctionId>> {
    let sites = sums.own.keys().chain(sums.calls.keys().map(|call| &call.site));
    let defined: BTreeSet<Function> = sites.map(|place| place.function).collect();
    let mut only_one_named: HashMap<NameId, Option<Function>> = HashMap::new();
    for &function in &defined {
        only_one_named.entry(function.name).and_modify(|it| *it = None).or_insert(Some(function));
    }
    let (mut ids, names) = (HashMap::new(), NameBudget::default());
    for named in defined.iter().copied().chain(sums.calls.keys().map(|call| call.callee)) {
        if ids.contains_key(&named) {
            continue;
        }
        // Some writers leave out `cfl=`, which seems to put the callee in the caller's file.
        let function = only_one_named.get(&named.name).copied().flatten().unwrap_or(named);
        let [name, file, object] =
            [function.name, function.file, function.object].map(|id| sums.names.text(id));
        names.spend(name.len() + file.len() + object.len())?;
        let line = sums.first_lines.get(&function).copied().unwrap_or(0);
        let symbol = match sums.creator {
            Creator::Profconv if [ROOT, UNKNOWN_CALLER].contains(&name) => continue,
            Creator::Profconv => as_before_writing(name, file, line, object),
            _ => Symbol::of_any_language(name, file, line).in_module(object),
        };
        ids.insert(named, profile.function(symbol));
    }
    Ok(ids)
}

/// Undoes what our writer appends to keep names apart: `run [a.js:3:5] [app]`.
fn as_before_writing<'a>(name: &'a str, file: &'a str, line: u32, object: &'a str) -> Symbol<'a> {
    let without = |name: &'a str, detail: &str| {
        name.strip_suffix(']')?
            .strip_suffix(detail)?
            .strip_suffix(" [")
            .filter(|_| !detail.is_empty())
    };
    let name = without(name, object).unwrap_or(name);
    let position = if line == 0 { file.to_owned() } else { format!("{file}:{line}") };
    let with_column = || {
        let (_, column) = name.strip_suffix(']')?.rsplit_once(':')?;
        Some((without(name, &format!("{position}:{column}"))?, number::integer(column.as_bytes())?))
    };
    let symbol = |name| Symbol::of_any_language(name, file, line).in_module(object);
    match without(name, &position).map(|name| (name, 0)).or_else(with_column) {
        Some((name, column)) => Symbol { column, ..symbol(name) },
        None => symbol(name),
    }
}
