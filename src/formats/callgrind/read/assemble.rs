//! From the sums of a file to frames, a call graph, and such stacks as the file has.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::call_tree::RecordId;
use super::creator::Creator;
use super::events::{Column, columns};
use super::functions::Functions;
use super::header::Header;
use super::inclusive::{RootCalls, add_inclusive_costs};
use super::names::Names;
use super::parser::File;
use super::sums::{self, CallId, EventId, Place, PlaceId, Sums};
use super::tables;
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::model::{
    Call, Entry, FrameId, FrameKind, FunctionId, Id, Metric, MetricId, ProfileBuilder, Site,
    StackId, Symbol, Table, UNLISTED,
};

/// About what an entry of the call graph takes.
const ENTRY_BYTES: usize = 32;
/// The functions of this many places are fetched together.
const PLACES_AT_ONCE: usize = 256;

pub(super) fn assemble(file: &File, profile: &mut ProfileBuilder) -> Result<()> {
    let File { header, names, sums } = file;
    let rows = sums.places.table.len() + sums.calls.table.len();
    profile.budget().hold((rows * ENTRY_BYTES).saturating_mul(header.events.len()))?;
    profile.about().is_of_one_thread = header.creator == Creator::Xdebug;
    let columns = columns(header, profile);
    let has_stacks = sums.call_tree.records.len() > 0;
    if sums.switches_fibers {
        profile.warn(if has_stacks {
            Warning::note(
                "Xdebug gives the Fiber methods that switch the time of other fibers, so they have \
                 none here, and that of the switches is in [unlisted]",
            )
        } else {
            Warning::estimated("a call that switches fibers has their time in its inclusive cost")
        });
    }
    let mut assembler =
        Assembler { header, names, sums, profile, columns, functions: Functions::new(file) };
    if sums.call_tree.has_lost_records {
        assembler.profile.warn(Warning::skipped("skipped calls whose records are missing"));
    }
    if has_stacks {
        assembler.add_call_tree()?;
    } else {
        assembler.add_call_graph()?;
    }
    assembler.add_idle_stacks()
}

struct Assembler<'a> {
    header: &'a Header,
    names: &'a Names,
    sums: &'a Sums,
    profile: &'a mut ProfileBuilder,
    columns: Table<EventId, Column>,
    functions: Functions<'a>,
}

impl Assembler<'_> {
    fn add_call_graph(&mut self) -> Result<()> {
        let sums = self.sums;
        let idle: HashSet<PlaceId> = sums.idle_frames.iter().map(|frame| frame.place).collect();
        let sites = sums.calls.table.values().map(|call| call.site);
        let sites: HashSet<PlaceId> = sites.filter(|site| idle.contains(site)).collect();
        let has_own_costs = |place| sums.has_own_costs.get(place).is_some_and(|&has| has);
        let is_idle_only = |id| idle.contains(&id) && !has_own_costs(id) && !sites.contains(&id);
        let mut frames: Table<PlaceId, Option<FrameId>> = Table::default();
        for (id, place) in sums.places.table.iter() {
            if id.index().is_multiple_of(PLACES_AT_ONCE) {
                let next = sums.places.table.values().skip(id.index()).take(PLACES_AT_ONCE);
                self.functions.expect(next.map(|place| place.function), self.profile);
            }
            let frame = if is_idle_only(id) { None } else { self.frame(place, None) };
            frames.push(frame);
            if let Some(frame) = frame.filter(|_| has_own_costs(id)) {
                self.add_own(frame, |event| sums.own_costs.get(id, event))?;
            }
        }
        let root_calls = self.add_calls(&frames)?;

        // A function that has no line of self costs has none, which is not the same as unknown.
        let listed = frames.iter().filter(|&(place, _)| has_own_costs(place));
        let listed = listed.filter_map(|(_, &frame)| Some(self.function_of(frame?)));
        let is_listed = Table::marking(self.profile.so_far().function_count(), listed);
        for function in is_listed.ids().filter(|&function| !is_listed[function]) {
            let frame = self.frame_at(function, Site::default());
            self.add_own(frame, |_| 0)?;
        }
        if let Some(frame) = self.unlisted_frame() {
            let unlisted = &self.header.unlisted;
            self.add_own(frame, |event| unlisted.get(event).copied().unwrap_or(0))?;
        }
        let with_inclusive = self.columns.values().filter(|column| column.has_inclusive_costs);
        let metrics: BTreeSet<MetricId> = with_inclusive.map(|column| column.metric).collect();
        add_inclusive_costs(self.profile, &metrics, &root_calls, self.header.creator)
    }

    /// `None` if the file's totals hold nothing beyond its lines.
    fn unlisted_frame(&mut self) -> Option<FrameId> {
        let is_needed = self.header.unlisted.values().any(|&cost| cost != 0);
        is_needed.then(|| self.profile.frame(Symbol::native(UNLISTED)))
    }

    fn add_own(&mut self, frame: FrameId, cost: impl Fn(EventId) -> i64) -> Result<()> {
        for (event, column) in self.columns.iter() {
            self.profile.add_own_cost(frame, column.metric, column.scale(cost(event))?)?;
        }
        Ok(())
    }

    /// Adds the calls, and returns the costs of those that come from our added functions.
    fn add_calls(&mut self, frames: &Table<PlaceId, Option<FrameId>>) -> Result<RootCalls> {
        let sums = self.sums;
        // We write `calls=1` where nobody counted, and the true counts as an event.
        let is_ours = self.header.creator == Creator::Profconv;
        let is_counted = !is_ours && sums.call_counts.values().any(|&count| count > 0);
        let counts = is_counted.then(|| self.profile.declare(Metric::calls()));
        let has_count_event = self.columns.values().any(|column| column.counts_calls);
        let outer_re_entries: HashSet<&sums::Call> = sums
            .calls
            .table
            .values()
            .filter(|it| it.entry == Entry::Again && !it.is_nested)
            .collect();
        let mut root_calls = RootCalls::new();
        let mut times_called: Table<FunctionId, i64> = Table::default();
        for (row, stated) in sums.calls.table.iter() {
            let Some(callee) = self.functions.get(stated.callee, self.profile) else { continue };
            let Some(site) = frames[stated.site] else {
                self.add_root_call(row, callee, &mut root_calls)?;
                continue;
            };
            let call = Call { site, callee, entry: stated.entry };
            // The outermost re-entries hold the cost of those within them.
            let outer = sums::Call { is_nested: false, ..*stated };
            if !(stated.is_nested && outer_re_entries.contains(&outer)) {
                self.add_call(row, call)?;
            }
            if let Some((metric, count @ 1..)) = counts.zip(Some(sums.call_counts[row])) {
                self.profile.add_call_cost(call, metric, count)?;
                tables::add(times_called.grown_to(callee), count)?;
            }
        }
        if let Some(metric) = counts.filter(|_| !has_count_event) {
            for (function, &count) in times_called.iter().filter(|(_, count)| **count > 0) {
                let frame = self.frame_at(function, Site::default());
                self.profile.add_own_cost(frame, metric, count)?;
            }
        }
        Ok(root_calls)
    }

    fn add_call(&mut self, row: CallId, call: Call) -> Result<()> {
        let is_ours = self.header.creator == Creator::Profconv;
        for (event, column) in self.columns.iter() {
            let cost = column.scale(self.sums.call_costs.get(row, event))?;
            if !column.counts_calls || is_ours && cost != 0 {
                self.profile.add_call_cost(call, column.metric, cost)?;
            }
        }
        Ok(())
    }

    fn add_root_call(&self, row: CallId, callee: FunctionId, calls: &mut RootCalls) -> Result<()> {
        for (event, column) in self.columns.iter().filter(|(_, column)| !column.counts_calls) {
            let sum = calls.entry((column.metric, callee)).or_default();
            *sum = sum.saturating_add(column.scale(self.sums.call_costs.get(row, event))?);
        }
        Ok(())
    }

    /// Adds a sample for each of Xdebug's records, callers first.
    fn add_call_tree(&mut self) -> Result<()> {
        let sums = self.sums;
        let records = &sums.call_tree.records;
        let calls = self.profile.declare(Metric::calls());
        let mut callers: Table<RecordId, StackId> = Table::filled(StackId::ROOT, records.len());
        let mut frames: HashMap<_, Option<FrameId>> = HashMap::new();
        let mut values = Vec::new();
        for (id, record) in records.iter().rev() {
            let mut on_top = |stack, function, line| {
                let file = sums.functions.table[function].file;
                let new = || self.frame(&Place { function, file, line }, None);
                let frame = *frames.entry((function, line)).or_insert_with(new);
                self.profile.extend_stack(stack, frame)
            };
            if record.caller != id {
                let caller = &records[record.caller];
                callers[id] = on_top(callers[record.caller], caller.function, record.line);
            }
            let definition = sums.first_lines.get(record.function).copied().unwrap_or(0);
            let stack = on_top(callers[id], record.function, definition);
            values.clear();
            for (column, cost) in self.columns.values().zip(record.costs) {
                values.push((column.metric, column.scale(cost)?));
            }
            values.push((calls, 1));
            self.profile.add(stack, &values)?;
        }
        if let Some(frame) = self.unlisted_frame() {
            let stack = self.profile.stack(StackId::ROOT, frame);
            for (column, &cost) in self.columns.values().zip(self.header.unlisted.values()) {
                self.profile.add(stack, &[(column.metric, column.scale(cost)?)])?;
            }
        }
        Ok(())
    }

    fn add_idle_stacks(&mut self) -> Result<()> {
        let mut path = vec![StackId::ROOT];
        for idle in &self.sums.idle_frames {
            let place = &self.sums.places.table[idle.place];
            if !(1..=path.len()).contains(&idle.depth) {
                self.profile.warn(Warning::skipped("skipped the callers of an idle sample"));
            }
            path.truncate(idle.depth.max(1));
            let callers = path[path.len() - 1];
            let frame = self.frame(place, None);
            path.push(self.profile.extend_stack(callers, frame));
            for &(event, cost) in &idle.costs {
                let frame = self.frame(place, Some(FrameKind::Idle));
                let stack = self.profile.extend_stack(callers, frame);
                let column = &self.columns[event];
                self.profile.add(stack, &[(column.metric, column.scale(cost)?)])?;
            }
        }
        Ok(())
    }

    /// `None` for a place in a function that our writer adds.
    fn frame(&mut self, place: &Place, kind: Option<FrameKind>) -> Option<FrameId> {
        let function = self.functions.get(place.function, self.profile)?;
        let is_own_file = place.file == self.sums.functions.table[place.function].file
            && self.header.creator != Creator::Cachegrind;
        let file = if is_own_file { "" } else { &self.names.paths[place.file] };
        Some(self.frame_at(function, Site { file, kind, ..Site::at_line(place.line) }))
    }

    /// Where the idle samples are listed, nothing else is idle, whatever its name.
    fn frame_at(&mut self, function: FunctionId, site: Site<'_>) -> FrameId {
        let frame = self.profile.frame_at(function, site);
        let is_idle_by_name =
            site.kind.is_none() && self.profile.so_far().frames[frame].kind == FrameKind::Idle;
        if is_idle_by_name && !self.sums.idle_frames.is_empty() {
            return self
                .profile
                .frame_at(function, Site { kind: Some(FrameKind::Ordinary), ..site });
        }
        frame
    }

    fn function_of(&self, frame: FrameId) -> FunctionId {
        self.profile.so_far().frames[frame].function
    }
}
