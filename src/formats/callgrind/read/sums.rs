//! What a file says, summed by line and by call, under the names that it uses.

use super::call_tree::{CallTree, FiberRole};
use super::cost_lines::{Batch, CostLine, Meaning, StatedCall};
use super::tables::{Costs, Distinct, Owned, add};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::relay::Consumer;
use crate::model::{Entry, Id, StringId, Table, id};

id!(pub(super) EventId);
id!(pub(super) NamedId);
id!(pub(super) PlaceId);
id!(pub(super) CallId);

/// A function as the file names it, with its levels of recursion joined.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Named {
    pub(super) name: StringId,
    pub(super) file: StringId,
    pub(super) object: StringId,
}

/// A line within a function. Inlined code is in another file than the function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub(super) function: NamedId,
    pub(super) file: StringId,
    pub(super) line: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Call {
    pub(super) site: PlaceId,
    pub(super) callee: NamedId,
    pub(super) entry: Entry,
    /// A re-entry that a re-entered function makes. Its cost is summed over all the levels.
    pub(super) is_nested: bool,
}

impl Owned for Named {
    type Owner = StringId;

    fn owner(&self) -> StringId {
        self.name
    }
}

impl Owned for Place {
    type Owner = NamedId;

    fn owner(&self) -> NamedId {
        self.function
    }
}

impl Owned for Call {
    type Owner = PlaceId;

    fn owner(&self) -> PlaceId {
        self.site
    }
}

/// One frame of our list of idle stacks.
pub(super) struct IdleFrame {
    pub(super) place: PlaceId,
    pub(super) depth: usize,
    pub(super) costs: Vec<(EventId, i64)>,
}

pub(super) struct Sums {
    pub(super) functions: Distinct<NamedId, Named>,
    pub(super) places: Distinct<PlaceId, Place>,
    pub(super) calls: Distinct<CallId, Call>,
    pub(super) own_costs: Costs<PlaceId>,
    /// Whether a place has a line of self costs, even if they are zero.
    pub(super) has_own_costs: Table<PlaceId, bool>,
    pub(super) call_costs: Costs<CallId>,
    pub(super) call_counts: Table<CallId, i64>,
    /// The lowest line at which each function is entered, or zero.
    pub(super) first_lines: Table<NamedId, u32>,
    pub(super) call_tree: CallTree,
    pub(super) switches_fibers: bool,
    pub(super) idle_frames: Vec<IdleFrame>,
}

impl Sums {
    pub(super) fn new(budget: &Budget) -> Self {
        Self {
            functions: Distinct::new(budget),
            places: Distinct::new(budget),
            calls: Distinct::new(budget),
            own_costs: Costs::new(budget),
            has_own_costs: Table::default(),
            call_costs: Costs::new(budget),
            call_counts: Table::default(),
            first_lines: Table::default(),
            call_tree: CallTree::default(),
            switches_fibers: false,
            idle_frames: Vec::new(),
        }
    }

    fn add_line(&mut self, line: &CostLine, costs: &[(EventId, i64)]) -> Result<()> {
        if line.starts_run {
            self.call_tree.end_run();
        }
        match &line.meaning {
            &Meaning::Own { is_definition, role } => {
                let place = self.place(line)?;
                let function = self.places.table[place].function;
                *self.has_own_costs.grown_to(place) = true;
                if line.is_in_call_tree {
                    self.call_tree.add_record(line.function.name, function, role, costs);
                }
                if is_definition {
                    self.note_first_line(function, line.line);
                }
                if role == Some(FiberRole::Switches) {
                    self.switches_fibers = true;
                    return Ok(());
                }
                self.own_costs.add(place, costs)
            }
            Meaning::Call(call) => {
                let callee = self.callee(call)?;
                let site = self.place(line)?;
                let &StatedCall { entry, is_nested, count, .. } = call;
                let row = self.calls.id(Call { site, callee, entry, is_nested })?;
                if line.is_in_call_tree {
                    self.call_tree.add_call(call.callee.name, line.line, costs);
                }
                self.call_costs.add(row, costs)?;
                add(self.call_counts.grown_to(row), count)
            }
            Meaning::IdleCall(call) => self.callee(call).map(drop),
            &Meaning::IdleFrame { depth } => {
                let place = self.place(line)?;
                self.idle_frames.push(IdleFrame { place, depth, costs: costs.to_vec() });
                Ok(())
            }
        }
    }

    fn place(&mut self, line: &CostLine) -> Result<PlaceId> {
        let function = self.functions.id(line.function)?;
        self.places.id(Place { function, file: line.file, line: line.line })
    }

    fn callee(&mut self, call: &StatedCall) -> Result<NamedId> {
        let callee = self.functions.id(call.callee)?;
        self.note_first_line(callee, call.first_line);
        Ok(callee)
    }

    fn note_first_line(&mut self, function: NamedId, line: u32) {
        let lowest = self.first_lines.grown_to(function);
        if *lowest == 0 || line != 0 && line < *lowest {
            *lowest = line;
        }
    }
}

impl Consumer for Sums {
    type Batch = Batch;

    fn consume(&mut self, Batch { lines, costs }: Batch) -> Result<()> {
        let names = lines.iter().map(|line| match &line.meaning {
            Meaning::Call(call) => call.callee.name,
            _ => line.function.name,
        });
        self.functions.index.expect(names, |id| {
            let first_line = self.first_lines.get(id).copied().unwrap_or(0);
            self.functions.table[id].file.index() as u8 ^ first_line as u8
        });
        let mut later = &costs[..];
        for line in &lines {
            let own;
            (own, later) = later.split_at(line.cost_count);
            self.add_line(line, own).map_err(|error| error.at(line.position))?;
        }
        Ok(())
    }
}
